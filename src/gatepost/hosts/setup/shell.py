"""Writes the gate's shell for a host, names it in Claude Code's settings, and gives the user's own back."""

from __future__ import annotations

import os
import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from gatepost.core.digest import digest_of
from gatepost.core.locations import locate
from gatepost.hosts.setup import json_text, shell_script
from gatepost.hosts.setup.changes import Change, UnusableFile, backups, read
from gatepost.hosts.setup.command import supervised_command
from gatepost.hosts.setup.hosts import CLAUDE
from gatepost.hosts.setup.model import Object
from gatepost.hosts.setup.shell_script import Record
from gatepost.hosts.supervision import SHELL_NAMES, SHELL_VARIABLE, demands_folder, is_our_shell
from gatepost.supervisor import presence
from gatepost.supervisor.launch import CALL

_USUAL_FOLDERS = "/bin:/usr/bin:/usr/local/bin"


def obstacle() -> str:
    """Why an install leaves the shell alone."""
    return presence.obstacle() or ("" if any(_found_shells()) else "neither bash nor zsh was found")


def named_in(settings: object, variable: str = SHELL_VARIABLE) -> str | None:
    variables = settings.get("env") if isinstance(settings, dict) else None
    value = variables.get(variable) if isinstance(variables, dict) else None
    return value if isinstance(value, str) else None


def is_ours(shell: str | None) -> bool:
    """Even if its file is gone or damaged."""
    folder = rf"({re.escape(locate(os.environ).state)}|.*/gatepost)/shell/(\w+/)?(bash|zsh)"
    return shell is not None and (re.fullmatch(folder, shell) is not None or is_our_shell(shell))


def record_of(shell: str | None) -> Record | None:
    return shell_script.record_in(read(Path(shell)) or "") if shell and is_our_shell(shell) else None


def with_ours(path: Path, settings: Object) -> tuple[Object, Change]:
    """The settings of the file at `path`, and the shell that they then name. Raises ValueError."""
    if not isinstance(variables := settings.get("env") or {}, dict):
        raise ValueError("env must be an object")
    replaced = _replaced(path, settings)
    change = script_for(path, _candidates(path, settings, replaced), replaced, shell_script.CLAUDE)
    return {**settings, "env": {**variables, SHELL_VARIABLE: str(change.path)}}, change


def script_for(path: Path, candidates: Iterable[str | None], replaced: Object, host: str) -> Change:
    """The shell for the settings file at `path`. It starts the first candidate that is bash or zsh."""
    state = locate(os.environ).state
    real = next(filter(None, map(_usable, (*candidates, *_found_shells()))))
    kind = _kind(real)
    interpreter = shutil.which(kind, path=_USUAL_FOLDERS) or real
    supervised = supervised_command(CALL)
    text = shell_script.script(
        Record(real, replaced), kind, interpreter, supervised, state, demands_folder(state), host
    )
    # Each settings file has its own, since each may replace another shell.
    is_usual = path == Path.home() / ".claude" / CLAUDE.user_file
    shell = Path(state, "shell", "" if is_usual else digest_of(str(path))[:12], kind)
    return Change(shell, read(shell), text, is_program=True)


def without_ours(path: Path, settings: Object) -> tuple[Object, list[Change]]:
    if not (shell := named_in(settings)) or not is_ours(shell):
        return settings, []
    replaced = _replaced(path, settings)
    if own := replaced.get("env"):
        variables = settings["env"] | own
    else:
        variables = {name: value for name, value in settings["env"].items() if name != SHELL_VARIABLE}
    restored = {**settings, "env": variables or replaced.get("env")}
    if not variables and "env" not in replaced:
        del restored["env"]
    return restored, retirement(path, shell)


def retirement(path: Path, shell: str) -> list[Change]:
    """For a shell that the settings file at `path` no longer names."""
    # A project's settings may have been copied from elsewhere, and name a shell that is still in use.
    folder = Path(shell).parent
    is_its_own = folder.name == digest_of(str(path))[:12] or (
        folder.name == "shell" and path in CLAUDE.files(None)
    )
    if not is_its_own or not (record := record_of(shell)):
        return []
    text = read(Path(shell)) or ""
    return [Change(Path(shell), text, shell_script.retired(text, record.real), is_program=True)]


def _replaced(path: Path, settings: Object) -> Object:
    """What the file said before it named our shell. If that shell is gone, a backup still knows."""
    if is_ours(shell := named_in(settings)):
        if record := record_of(shell):
            return record.replaced
        earlier = (_parsed(backup) for backup in reversed(backups(path)))
        settings = next((each for each in earlier if not is_ours(named_in(each))), {})
    if not isinstance(variables := settings.get("env"), dict):
        return {"env": variables} if "env" in settings else {}
    return {"env": {name: value for name, value in variables.items() if name == SHELL_VARIABLE}}


def _candidates(path: Path, settings: Object, replaced: Object) -> Iterator[str | None]:
    """In the order in which Claude Code would choose, were we not there."""
    users = [_parsed(each) for each in CLAUDE.files(None) if each != path]
    yield named_in(replaced)
    for each in users:
        yield named_in(_replaced(CLAUDE.files(None)[0], each))
    yield os.environ.get(SHELL_VARIABLE)
    yield from (named_in(each, "SHELL") for each in (settings, *users))
    yield os.environ.get("SHELL")
    if record := record_of(named_in(settings)):
        yield record.real


def _found_shells() -> Iterator[str | None]:
    names = SHELL_NAMES if "bash" in os.environ.get("SHELL", "") else reversed(SHELL_NAMES)
    return (_usable(shutil.which(name, path=path)) for name in names for path in (None, _USUAL_FOLDERS))


def _usable(shell: str | None) -> str | None:
    found = shutil.which(shell) if shell and _kind(shell) else None
    return found if found and os.path.isabs(found) and not is_ours(found) else None


def _kind(shell: str) -> str:
    return next((name for name in SHELL_NAMES if name in os.path.basename(shell)), "")


def _parsed(path: Path) -> Object:
    with suppress(ValueError, UnusableFile):
        if isinstance(settings := json_text.parse(read(path) or ""), dict):
            return settings
    return {}
