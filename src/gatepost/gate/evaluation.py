"""A call with its decision: the policy's, then the fixed rules that need the ledger, then its checkpoint."""

from __future__ import annotations

from typing import NamedTuple

from gatepost.core.action import Action, Decision, Kind, Reason, Verdict
from gatepost.gate import messages
from gatepost.gate.context import GateContext
from gatepost.policy.decide import ALLOWS_TEST_CHANGE
from gatepost.policy.defaults import DEFAULTS, REUSED_ID
from gatepost.policy.nested import is_nested
from gatepost.policy.settings import MEGABYTE
from gatepost.storage.ledger import executions, receipts
from gatepost.storage.snapshots import checkpoints
from gatepost.storage.snapshots.capture import capture
from gatepost.storage.snapshots.model import SnapshotError
from gatepost.storage.workspace.git import Git
from gatepost.testguard.session.guard import needs_a_person


class Evaluation(NamedTuple):
    action: Action
    decision: Decision
    call: receipts.CallName
    checkpoint: receipts.Checkpoint | None = None  # once saving has been tried

    @staticmethod
    def of(action: Action, decision: Decision) -> Evaluation:
        return Evaluation(action, decision, messages.name_of(action, action.request_digest(decision.scripts)))

    @property
    def needs_checkpoint(self) -> bool:
        return bool(self.decision.checkpoint) and self.checkpoint is None


def evaluate(action: Action, context: GateContext, decision: Decision | None = None) -> Evaluation:
    """`decision` is the policy's on this very action, if the caller has just had to ask for it."""
    decision = decision or context.decide(action)
    for rule in (_malicious_test_change, _edited, _reused_id, _unidentified_arguments):
        if decision.verdict is not Verdict.DENY and (reasons := rule(action, decision, context)):
            decision = _with_reasons(decision, reasons)
    return Evaluation.of(action, decision)


def _with_reasons(decision: Decision, reasons: list[Reason]) -> Decision:
    verdict = Verdict.strictest([decision.verdict, *(reason.verdict for reason in reasons)])
    return decision._replace(verdict=verdict, reasons=(*reasons, *decision.reasons), charges=())


def save(evaluation: Evaluation, context: GateContext) -> Evaluation:
    """Saves what the call would destroy. If that fails, the call is judged again, as a loss for good."""
    action, call, limits = evaluation.action, evaluation.call, context.policy.checkpoints
    names = {"project": context.project or "", "action": call.action, "session": action.session}
    if is_nested(action):  # one `undo` brings back all that its call destroyed
        names |= {"name": action.parent, "action": action.during or call.action}
    try:
        contents = capture(
            evaluation.decision.checkpoint, Git(context.environ), limits.max_megabytes * MEGABYTE
        )
        saved = checkpoints.save(context.store, contents, limits, **names).id if contents else ""
    except SnapshotError as error:
        again = evaluate(action, context, context.decide(action, cannot_save=str(error)))
        return again._replace(checkpoint=receipts.Checkpoint(call, error=str(error)))
    size = sum(map(len, contents.values()))
    return evaluation._replace(checkpoint=receipts.Checkpoint(call, saved, len(contents), size))


def reuses_an_id(decision: Decision) -> bool:
    return any(reason.rule == REUSED_ID for reason in decision.reasons)


def with_reused_id(action: Action, decision: Decision, first: str) -> Decision:
    """For a call whose id has started as `first` on another machine."""
    return _with_reasons(decision, [_id_has_started(action, first)])


def with_unfit_edit(decision: Decision, why: str) -> Decision:
    """So that its approver learns why the call is back."""
    return _with_reasons(decision, [Reason(Verdict.ASK, "edited", f"An earlier edit did not fit: {why}.")])


def first_under_id(action: Action, decision: Decision, context: GateContext) -> executions.Execution | None:
    """The call that has started under this one's id, where that matters."""
    if not action.execution or not action.call_id or decision.only_reads:
        return None
    return executions.under_id(context.ledger, action.session, action.call_id)


def _malicious_test_change(_: Action, decision: Decision, context: GateContext) -> list[Reason]:
    """An agent may allow ambiguous findings. It must never reach the prompt for a malicious one."""
    if not (calls := [step.argv for step in decision.steps if ALLOWS_TEST_CHANGE in step.effects]):
        return []
    # Any word may name a session, however the option is spelled.
    found = needs_a_person(context, {word.removeprefix("--session=") for argv in calls for word in argv})
    message = "The change at {0.path}:{0.line} is malicious, and only a person can allow that."
    return [Reason(Verdict.DENY, "test-guard", message.format(finding)) for finding in found[:1]]


def _edited(action: Action, decision: Decision, _: GateContext) -> list[Reason]:
    """However harmless or cheap an edit has made the call, it runs on that approval, and so only once."""
    is_unasked = action.edit_key and (decision.verdict is Verdict.ALLOW or decision.charges)
    return [Reason(Verdict.ASK, "edited", "An approver has changed its arguments.")] if is_unasked else []


def _reused_id(action: Action, decision: Decision, context: GateContext) -> list[Reason]:
    first = None if reuses_an_id(decision) else first_under_id(action, decision, context)
    return [_id_has_started(action, first.summary)] if first else []


def _id_has_started(action: Action, first: str) -> Reason:
    message = f"The call id {action.call_id} has already started, as `{first}`."
    return Reason(Verdict.ASK, REUSED_ID, message, DEFAULTS[REUSED_ID].advice)


def _unidentified_arguments(action: Action, decision: Decision, _: GateContext) -> list[Reason]:
    """An approval or a claim is for one exact call, so it cannot be had for what has no value to go by."""
    changes = any(
        effect.kind not in (Kind.READ, Kind.RUN, Kind.UNKNOWN_PROGRAM) for effect in decision.effects
    )
    if decision.verdict is not Verdict.ASK and not (action.call_id and changes):
        return []
    return [
        Reason(
            Verdict.DENY,
            "unidentified-argument",
            f"The argument {name!r} is a {kind}, which cannot be compared by value.",
            f"The application must pass plain data, or leave it out with ignore=[{name!r}].",
        )
        for name, kind in action.opaque
    ]
