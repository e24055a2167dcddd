"""Spells the paths of a session on Windows as POSIX ones, so that each falls in its zone."""

from __future__ import annotations

import re

from gatepost.core.action import Form, Input
from gatepost.reports.records import Answer, Record, RecordedCall

_PATHS = (Form.READ, Form.EDIT, Form.REPLACE, Form.REMOVE)
_DRIVE = re.compile(r"([A-Za-z]):[\\/]")
_START = r"""(?<![^\s"'=(<>])"""
# A backslash before a double quote or a space is the shell's.
_NATIVE = re.compile(_START + r"""[A-Za-z]:(?=[\\/])(?:\\+(?![\s"])|[^\s\\"'`;|&<>()])+""")
_TEMPORARY = re.compile(_START + r"/c/Users/[^/\n\"']+/AppData/Local/Temp(?![\w.-])", re.I)
_USERS = re.compile(_START + r"/c/Users(?![\w.-])", re.I)


def with_posix_paths(record: Record) -> Record:
    if not isinstance(record, RecordedCall | Answer) or not _DRIVE.match(record.action.cwd):
        return record
    action = record.action._replace(
        cwd=_path(record.action.cwd), inputs=tuple(map(_input, record.action.inputs))
    )
    if isinstance(record, Answer):
        return record._replace(action=action)
    shown = record.shown._replace(text=_text(record.shown.text))  # it names what the session made
    return record._replace(action=action, shown=shown)


def _input(each: Input) -> Input:
    if each.form in _PATHS:
        return Input(each.form, _path(each.text))
    return Input(each.form, _text(each.text)) if each.form in (Form.SHELL, Form.PATCH) else each


def _path(path: str) -> str:
    """As Git Bash spells it, but for the homes and their temporary folders."""
    path = re.sub(r"\\+", "/", path)
    return _known_folders(f"/{path[0].lower()}{path[2:]}" if _DRIVE.match(path) else path)


def _text(text: str) -> str:
    return _known_folders(_NATIVE.sub(lambda found: _path(found[0]), text))


def _known_folders(text: str) -> str:
    return _USERS.sub("/Users", _TEMPORARY.sub("/tmp", text))
