"""The final decision on a call. `resolve` alone makes a `Permit`, and nothing runs without one."""

from __future__ import annotations

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from gatepost.core.action import Action, Decision, Reason, Verdict
from gatepost.core.causes import Cause, Tag
from gatepost.core.requests import Edit
from gatepost.gate import messages


class Source(StrEnum):
    """On whose word a call may run."""

    POLICY = "policy"
    APPROVAL = "approval"
    GRANT = "grant"
    PARENT = "parent"  # a person approved the call that makes this one
    BUDGET = "budget"
    REVIEWER = "reviewer"
    HOST_PROMPT = "host-prompt"  # only if the person then says yes to the host
    FALLBACK = "fallback"  # the gate is broken, and the call only reads


class Status(StrEnum):
    REFUSED = "refused"
    PARKED = "parked"
    PAUSED = "paused"


class Consent(NamedTuple):
    """A yes to a call that the policy asks about."""

    source: Source
    note: str = ""  # for the agent, or for the host's prompt
    request_id: str = ""


class Objection(NamedTuple):
    """A no from a breaker or a person, or the want of a yes."""

    cause: Cause
    because: str = ""
    instead: str = ""  # by default, the rule's advice
    status: Status = Status.REFUSED
    request_id: str = ""
    pause: str = ""  # a `PauseCause`
    detail: Mapping[str, object] = {}  # for the receipt
    edit: Edit | None = None  # what its entry may run instead


class Failure(NamedTuple):
    """The gate itself could not work."""

    problem: str
    spares_reads: bool  # a policy file or the ledger is broken, and the call could still be read


class Permit(NamedTuple):
    action: Action
    decision: Decision
    source: Source
    note: str
    request_id: str
    warning: str  # for the person
    checkpoint: str = ""  # holds what it was seen to destroy

    @property
    def is_approved(self) -> bool:
        return self.source in (Source.APPROVAL, Source.GRANT, Source.PARENT)

    @property
    def is_claimed(self) -> bool:
        """Something was spent on it, so it must not run twice."""
        return self.is_approved or self.source is Source.BUDGET


class Refusal(NamedTuple):
    action: Action
    decision: Decision
    objection: Objection
    warning: str  # for the person

    @property
    def message(self) -> str:
        """For the agent."""
        objection, decision = self.objection, self.decision
        is_held = objection.status is Status.PARKED and objection.cause is not Cause.ALREADY_PARKED
        parts = (
            f"gatepost: {'held' if is_held else 'refused'} `{messages.brief(self.action)}`.",
            objection.because,
            messages.why(decision),
            objection.instead or f"{messages.advice(decision)} {messages.MOVE_ON}".strip(),
            str(Tag(objection.cause, objection.pause, messages.rule(decision))),
        )
        return " ".join(filter(None, parts))


def resolve(
    action: Action,
    decision: Decision,
    finding: Consent | Objection | Failure | None,
    warning: str = "",
    checkpoint: str = "",
) -> Permit | Refusal:
    """The first row that fits decides. `finding` is what approval and the breakers said, if anything."""
    match decision.verdict, finding:
        case Verdict.DENY, _:
            objection = finding if isinstance(finding, Objection) else Objection(Cause.POLICY)
            return Refusal(action, decision, objection, warning)
        case _, Objection():
            return Refusal(action, decision, finding, warning)
        case _, Failure(problem, spares_reads) if not (spares_reads and decision.only_reads):
            return Refusal(
                action, _cannot_work(problem), Objection(Cause.GATE_ERROR, "", messages.DOCTOR), warning
            )
        case _, Failure():
            consent = Consent(Source.FALLBACK)
        case _, Consent():
            consent = finding
        case Verdict.ALLOW, None:
            consent = Consent(Source.POLICY)
        case _:
            return Refusal(action, decision, Objection(Cause.NOBODY_PRESENT), warning)
    return Permit(action, decision, *consent, warning, checkpoint)


def _cannot_work(problem: str) -> Decision:
    reason = Reason(Verdict.DENY, "gate-error", f"The gate cannot work: {problem.rstrip('.')}.")
    return Decision(Verdict.DENY, (reason,))
