"""What every host's payload is turned into, and what every host's answer is made from."""

from __future__ import annotations

import os
from enum import Enum

from gatepost.action import Action
from gatepost.errors import GatepostError
from gatepost.lean import NamedTuple

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping
    from typing import Protocol
else:
    Protocol = object

Json = dict[str, object]


class Moment(Enum):
    SESSION_START = "session start"
    PROMPT = "prompt"
    BEFORE_TOOL = "before a tool"
    AFTER_TOOL = "after a tool"
    STOP = "stop"
    OTHER = "other"


class Event(NamedTuple):
    moment: Moment
    session: str
    cwd: str
    action: Action | None = None
    began_in: str = ""  # the session's first directory, if the host tells
    can_ask: bool = False  # a person is there, and the host will show them our "ask"
    failed: bool = False  # the tool call that has just ended


class Permission(Enum):
    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"


class Reply(NamedTuple):
    """The empty reply leaves everything to the host."""

    permission: Permission | None = None
    reason: str = ""
    context: str = ""  # for the agent
    warning: str = ""  # for the person


class Host(Protocol):
    """A host's module."""

    @property
    def MOMENTS(self) -> Mapping[str, Moment]: ...

    @property
    def LONGEST_WAIT(self) -> float:
        """Seconds that a hook may wait for an answer, well within the host's own deadline."""

    def read(self, name: str, payload: Json, environ: Mapping[str, str]) -> Event:
        """Raises PayloadError."""

    def answer(self, name: str, reply: Reply) -> Json: ...


class PayloadError(GatepostError):
    pass


def text_at(source: Json, key: str, default: str | None = None) -> str:
    value = source.get(key)
    if value is None and default is not None:
        return default
    if not isinstance(value, str):
        raise PayloadError(f"the payload's {key} is {'missing' if value is None else 'not text'}")
    return value


def object_at(source: Json, key: str) -> Json:
    value = source.get(key)
    if not isinstance(value, dict):
        raise PayloadError(f"the payload's {key} is {'missing' if value is None else 'not an object'}")
    return value


def directory_at(source: Json, key: str = "cwd") -> str:
    return os.path.abspath(text_at(source, key, "") or ".")
