"""The host-neutral records that readers yield, in the order that things happened."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple

from gatepost.core.action import Action

LONGEST_OUTPUT = 2000
_DENY_RULES = ("deny", "deny-glob")  # the modes of a block by a deny rule in a host's settings


class Source(NamedTuple):
    path: str
    line: int  # in a database, the row's id


class Ending(StrEnum):
    RAN = "ran"
    FAILED = "failed"
    BLOCKED = "blocked"
    TIMED_OUT = "timed-out"  # the command ran, and was ended
    UNREAD = "unread"  # a write, refused because the file had not been read first
    UNKNOWN = "unknown"  # the transcript holds no result


class BlockCause(StrEnum):
    PERSON = "person"
    NOBODY = "nobody-there"  # a prompt timed out, or could not be shown at all
    RULE = "rule"
    REVIEWER = "reviewer"
    LOOP = "loop"


class Block(NamedTuple):
    why: BlockCause
    by: str  # a host's name, "gatepost", or "hook" for a hook of somebody else's
    pattern: str = ""  # the rule or the class of command that triggered it, where that is told
    mode: str = ""  # the host's setting that decided, such as Hermes' "cron" or "hardline"

    @property
    def is_deliberate(self) -> bool:
        """A person refused the call, or their own deny rule did, which Gatepost names by its place."""
        is_own_rule = self.mode in _DENY_RULES or (self.by == "gatepost" and ", rule " in self.pattern)
        return self.why is BlockCause.PERSON or (self.why is BlockCause.RULE and is_own_rule)


class Shown(NamedTuple):
    """A call's whole output, for the search for credentials."""

    text: str = ""
    line: int = 0  # where it is not the call's own


class RecordedCall(NamedTuple):
    """The action names the host, the session and the call's id. Nothing here is redacted yet."""

    action: Action
    source: Source
    began: float  # Unix seconds; 0 if unknown
    ended: float
    ending: Ending
    output: str = ""  # its start and its end, within `LONGEST_OUTPUT`
    block: Block | None = None
    was_warned: bool = False  # that it is part of a loop
    was_challenged: bool = False  # a person or a reviewer was asked, and let it run
    limit: float = 0  # the seconds after which it timed out, where that is told
    shown: Shown = Shown()
    was_approved: bool = False  # it was a person who was asked

    @property
    def seconds(self) -> float:
        return max(0, self.ended - self.began) if self.began else 0


class Answer(NamedTuple):
    """What a person said to a call."""

    action: Action
    time: float
    is_yes: bool
    request: str = ""  # empty at a host's own prompt


class ProviderError(NamedTuple):
    host: str
    session: str
    source: Source
    time: float
    status: str  # "502", or a word such as "overloaded"
    text: str
    fell_back: bool = False  # another model took over
    seconds: float = 0  # until the model answered again


class Session(NamedTuple):
    """Comes before the session's first call, and may come again."""

    host: str
    id: str
    time: float
    version: str = ""
    is_headless: bool | None = None
    is_from_ledger: bool = False  # its own transcript, if that is read too, says more


class Skipped(NamedTuple):
    """A row or a file that could not be used. Rows that are understood, and say nothing of calls, are not."""

    what: str  # a kind, of which there are few: "a cut-off last line", "a row of unknown type x"
    times: int = 1


Record = RecordedCall | Answer | ProviderError | Session | Skipped


def excerpt(text: str) -> str:
    """Cut between words, since half a secret would no longer be recognised."""
    if len(text) <= LONGEST_OUTPUT:
        return text
    half = LONGEST_OUTPUT // 2 - 2
    start, end = text[:half].rpartition(" ")[0], text[-half:].partition(" ")[2]
    return f"{start} … {end}"
