"""Whether a system call would change a file on this machine at all. Programs try much that cannot work."""

from __future__ import annotations

import os
import re
import stat

from gatepost.supervisor import processes
from gatepost.supervisor.operations import (
    CHANGE_MODE,
    CREATE,
    DELETE,
    OVERWRITE,
    REMOVE_FOLDER,
    REPLACE,
    WRITE,
)

_IN_PLACE = (WRITE, OVERWRITE, CHANGE_MODE)
_OF_A_PROCESS = re.compile(r"/proc/\d+/")


def has_an_effect(thread: int, verb: str, path: str) -> bool:
    if (
        _OF_A_PROCESS.match(path)
        or not processes.shares_our_view(thread, path)
        or _is_out_of_reach(verb, path)
        or processes.sees_as_read_only(thread, _needed_for(verb, path))
    ):
        return False
    try:
        mode = os.lstat(path).st_mode
    except OSError:
        return verb in (WRITE, OVERWRITE, CREATE, REPLACE) and not _is_a_browsers_habit(thread, path)
    if stat.S_ISDIR(mode) and verb in (DELETE, REMOVE_FOLDER):
        return verb == REMOVE_FOLDER and not holds_anything(path)
    holds_no_data = stat.S_ISSOCK(mode) or stat.S_ISFIFO(mode) or (stat.S_ISCHR(mode) and verb in _IN_PLACE)
    return not holds_no_data and verb not in (CREATE, REMOVE_FOLDER)


def holds_anything(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(entries)
    except OSError:
        return False


def _needed_for(verb: str, path: str) -> str:
    """What must be writable for the change: the file, or its folder."""
    return path if verb in _IN_PLACE and os.path.lexists(path) else os.path.dirname(path)


def _is_out_of_reach(verb: str, path: str) -> bool:
    """The kernel will refuse it. Programs often try a system folder first, and then the user's own."""
    needed = _needed_for(verb, path)
    try:
        is_anothers = os.lstat(needed).st_uid != os.geteuid()  # an owner can get round a mode
    except OSError:
        return False
    return is_anothers and not os.access(needed, os.W_OK, follow_symlinks=False)


def _is_a_browsers_habit(thread: int, path: str) -> bool:
    """At each start, Chromium makes an empty folder beside its own file."""
    folder, name = os.path.split(path)
    return name == "extensions" and processes.file(thread) in (f"{folder}/chromium", f"{folder}/chrome")
