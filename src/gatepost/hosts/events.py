"""What every host's payload is turned into, and what every host's answer is made from."""

from __future__ import annotations

from collections.abc import Mapping
from enum import Enum
from typing import NamedTuple, Protocol

from gatepost.core.action import Action
from gatepost.gate.pipeline import Result
from gatepost.hosts.payloads import Json


class EventType(Enum):
    SESSION_START = "session start"
    PROMPT = "prompt"
    BEFORE_TOOL = "before a tool"
    AFTER_TOOL = "after a tool"
    STOP = "stop"
    OTHER = "other"


class Event(NamedTuple):
    type: EventType
    session: str
    cwd: str
    action: Action | None = None
    result: Result | None = None
    host: str = ""
    prompt: str = ""  # what the user has just asked for
    began_in: str = ""  # the session's first directory, if the host tells
    can_ask: bool = False  # a person is there, and the host will show them our "ask"
    is_attended: bool | None = None  # whether a person is there, if the host tells
    can_tell: bool = True  # the answer can carry a message to the agent
    task: str = ""  # links the calls that a tool makes to the call of that tool
    payload: Json | None = None  # as it came, for what is read only if the call asks

    def with_action(self, action: Action, host: str, call_id: str = "") -> Event:
        return self._replace(action=action._replace(host=host, session=self.session, call_id=call_id))


TOOL_EVENTS = (EventType.BEFORE_TOOL, EventType.AFTER_TOOL)


class Permission(Enum):
    PASS = "pass"  # the gate has no objection, and leaves the call to the host's own permissions
    ALLOW = "allow"
    ASK = "ask"
    DENY = "deny"


class Reply(NamedTuple):
    """Only the reply to a tool call has a permission, and that is never left out."""

    permission: Permission | None = None
    reason: str = ""
    context: str = ""  # for the agent; at a stop, it keeps the agent going
    warning: str = ""  # for the person

    @property
    def both(self) -> str:
        """For a host that has one channel for both."""
        return "\n".join(filter(None, (self.context, self.warning)))


class Host(Protocol):
    """A host's module."""

    @property
    def EVENT_TYPES(self) -> Mapping[str, EventType]:
        """By the host's names for its events. The first for each moment is the one to install."""

    @property
    def LONGEST_WAIT(self) -> float:
        """Seconds that a hook may wait for an answer, well within the installed deadline."""

    @property
    def DEFAULT_DEADLINE(self) -> float:
        """Seconds that the host gives a hook whose entry sets none."""

    def read(self, name: str, payload: Json, environ: Mapping[str, str]) -> Event:
        """Raises PayloadError."""

    def answer(self, name: str, reply: Reply) -> Json: ...


def answer_for(host: Host, name: str, reply: Reply) -> Json:
    """In the host's own shape. A host runs a call that gets no answer, so only a permit may leave it so."""
    if host.EVENT_TYPES.get(name) is EventType.BEFORE_TOOL and reply.permission is None:
        reply = reply._replace(
            permission=Permission.DENY, reason="gatepost: refused, because no decision was made."
        )
    return host.answer(
        name, reply._replace(permission=None) if reply.permission is Permission.PASS else reply
    )
