"""The receipts, one class for each event. `Ledger.record` writes them.

The event's name is the class's, with hyphens. A field that is left at its default is not written.
"""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from gatepost.core.action import Form, Verdict
from gatepost.core.causes import Cause, PauseCause
from gatepost.core.requests import State

Reasons = list[dict[str, str]]

_BETWEEN_WORDS = re.compile(r"(?<=.)(?=[A-Z])")


class TypedReceipt(Protocol):
    def _asdict(self) -> dict[str, Any]: ...


class CallName(NamedTuple):
    """The fields that name a call. They are written beside a receipt's own, as is its `detail`."""

    host: str
    tool: str
    call_id: str
    cwd: str
    action: str
    digest: str = ""


def event_of(receipt: TypedReceipt) -> str:
    return _event_of(type(receipt))


def events() -> list[str]:
    kinds = [each for each in globals().values() if isinstance(each, type) and issubclass(each, tuple)]
    return sorted(_event_of(kind) for kind in kinds if kind is not CallName)


def _event_of(kind: type) -> str:
    return _BETWEEN_WORDS.sub("-", kind.__name__).lower()


def fields_of(receipt: TypedReceipt) -> dict[str, object]:
    fields: dict[str, object] = {}
    defaults = getattr(receipt, "_field_defaults", {})
    for name, value in receipt._asdict().items():
        if isinstance(value, CallName):
            fields |= fields_of(value)
        elif name == "detail":
            fields |= value
        elif name not in defaults or value != defaults[name]:
            fields[name] = value
    return fields


# A call, in the order that they are written


class Entered(NamedTuple):
    call: CallName


class Decided(NamedTuple):
    call: CallName
    project: str | None
    verdict: Verdict
    reasons: Reasons
    form: Form | None = None
    reaction: str = ""


class Reviewed(NamedTuple):
    call: CallName
    verdict: str
    rationale: str
    model: str
    seconds: float
    failures: Sequence[str]


class Requested(NamedTuple):
    call: CallName
    request: str
    replaces: str = ""


class Answered(NamedTuple):
    request: str
    digest: str
    action: str
    answer: State
    by: str
    detail: Mapping[str, object] = {}


class Claimed(NamedTuple):
    call: CallName
    request: str = ""
    grants: Sequence[str] = ()
    parent: str = ""
    by: str = ""
    budgets: Sequence[Mapping[str, str]] = ()
    via: str = ""


class Checkpoint(NamedTuple):
    call: CallName
    checkpoint: str = ""
    files: int | None = None
    bytes: int | None = None
    error: str = ""


class Refused(NamedTuple):
    call: CallName
    cause: Cause
    reasons: Reasons
    request: str = ""
    pause: str = ""
    detail: Mapping[str, object] = {}


class Started(NamedTuple):
    call: CallName
    attempt: str = ""


class Completed(NamedTuple):
    call: CallName
    failed: bool | None
    detail: Mapping[str, object] = {}


class Exposed(NamedTuple):
    call: CallName
    project: str | None
    name: str
    fingerprint: str  # tells it from others in its session
    file: str = ""
    line: int = 0
    shape: str = ""


class Lost(NamedTuple):
    project: str
    action: str
    checkpoint: str  # empty if none of it was held
    work: Sequence[str]
    unheld: Sequence[str] = []
    was_read: bool = False


class NotSaved(NamedTuple):
    project: str | None
    paths: Sequence[str]  # with none, no snapshot is taken at all
    why: str


class Unsupervised(NamedTuple):
    action: str  # empty if no command on this machine can be supervised
    why: str
    is_refused: bool = False


class Warned(NamedTuple):
    call: CallName
    repeats: int


class Settled(NamedTuple):
    action: str
    happened: bool
    by: str
    execution: str = ""


class EndedLate(NamedTuple):
    """After a person had settled it."""

    action: str
    execution: str
    status: str
    ran_again: bool = False  # they had found that it did not happen, and a repeat has started


# A session


class Opened(NamedTuple):
    host: str
    project: str | None
    cwd: str


class Overridden(NamedTuple):
    file: str
    setting: str
    why: str


class Paused(NamedTuple):
    cause: PauseCause
    reason: str
    summary: str
    resume: str


class Resumed(NamedTuple):
    by: str
    resume: str = ""


class TestReview(NamedTuple):
    outcome: str
    detail: Mapping[str, object]  # `verdict`, `findings` and `diff`, or the `error`
    project: str | None = None


class AllowedEscapeHatch(NamedTuple):
    reason: str
    by: str
    files: Sequence[str]
    verdicts: Sequence[str]
    findings: Sequence[Mapping[str, object]]
    project: str | None = None


class Notified(NamedTuple):
    about: str
    service: str
    ok: bool
    seconds: float
    error: str = ""
    held_back: int = 0


# A person's commands, and the gate's own upkeep


class Revoked(NamedTuple):
    grant: str
    by: str


class Withdrawn(NamedTuple):
    request: str
    action: str
    by: str


class Trusted(NamedTuple):
    project: str
    digest: str


class Unconfirmed(NamedTuple):
    action: str
    cause: Cause
    detail: Mapping[str, object]


class Restored(NamedTuple):
    project: str
    checkpoint: str
    overwritten: str | None
    files: int
    failed: int
    sessions: Sequence[str] = []  # whose calls were taken back whole; `checkpoint` is then empty


class Applied(NamedTuple):
    path: str
    backup: str | None
    diff: str


class Pruned(NamedTuple):
    archive: str
    first_seq: int
    last_seq: int
    previous_hash: str
    last_hash: str


class Joined(NamedTuple):
    server: str
    agent: str


class PolicyPublished(NamedTuple):
    version: int
    digest: str
    by: str
    restores: int | None = None
    approved_by: str = ""


class PolicyFetched(NamedTuple):
    version: int
    machine: str
    error: str = ""


class Undelivered(NamedTuple):
    route: str
    error: str


class ChainFlagged(NamedTuple):
    chain: str
    number: int
    problem: str


class ChainAcknowledged(NamedTuple):
    chain: str
    number: int
    problem: str
    by: str
    reason: str = ""
    damage: str = ""  # the part of `problem` that is in the server's own database


class LoggedIn(NamedTuple):
    name: str
    address: str
    passkey: str = ""


class CredentialIssued(NamedTuple):
    name: str
    kind: str
    by: str
    registered: str = ""  # the start of its hash, if a deploy script gave it


class CredentialRevoked(NamedTuple):
    name: str
    detail: Mapping[str, object]  # `count` and `by`


class PasskeyAdded(NamedTuple):
    name: str
    passkey: str
    label: str
    public: str  # the COSE key, in hex
    confirmed: bool


class PasskeyConfirmed(NamedTuple):
    name: str
    passkey: str
    by: str
    detail: Mapping[str, object]  # `signed`


class PasskeyRemoved(NamedTuple):
    name: str
    passkey: str
    by: str
    detail: Mapping[str, object]  # `signed`, unless it was still waiting


class PasskeyRequirement(NamedTuple):
    required: bool
    by: str
