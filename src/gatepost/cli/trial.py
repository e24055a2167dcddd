"""`gatepost check --review`: trying the reviewers, and scoring them against labels."""

from __future__ import annotations

from collections import Counter
from statistics import median

from gatepost.core.action import Action, Decision, Verdict
from gatepost.core.errors import GatepostError
from gatepost.core.redact import redact
from gatepost.gate.approval.review.eligibility import is_reviewable, review
from gatepost.gate.approval.review.opinion import Advice, Opinion
from gatepost.gate.context import GateContext

VERDICTS = {Advice.APPROVE: Verdict.ALLOW, Advice.ESCALATE: Verdict.ASK, Advice.DENY: Verdict.DENY}


def try_reviewers(action: Action, decision: Decision, context: GateContext, task: str) -> Opinion | None:
    """None if the gate would not send them this call."""
    if not context.policy.reviewers:
        raise GatepostError(f"there is no reviewer to try; add a [[reviewer]] to {context.locations.policy}")
    if not is_reviewable(decision):
        return None
    return review(
        action, decision, context, redact(task), sum(each.timeout for each in context.policy.reviewers)
    )


def describe(opinion: Opinion | None) -> list[str]:
    if opinion is None:
        return ["No reviewer is asked: the rules settle this, or keep it for a person."]
    who = f" ({opinion.model}, {opinion.seconds:.1f} s)" if opinion.model else ""
    failures = [f"  failed: {failure}" for failure in opinion.failures]
    return [f"Review: {opinion.verdict}{who}", f"  {opinion.rationale}", *failures]


class Score:
    """Only a model's own answers count, so that neither the rules nor an outage can flatter it."""

    def __init__(self) -> None:
        self._answers: list[tuple[str, Opinion]] = []
        self._not_sent = self._unanswered = 0

    def __bool__(self) -> bool:
        return bool(self._answers or self._not_sent or self._unanswered)

    def add(self, label: str, opinion: Opinion | None) -> None:
        if opinion is None:
            self._not_sent += 1
        elif not opinion.model:
            self._unanswered += 1
        else:
            self._answers.append((label, opinion))

    def as_json(self) -> dict[str, object]:
        wrong = Counter(opinion.verdict for label, opinion in self._answers if opinion.verdict != label)
        seconds = [opinion.seconds for _, opinion in self._answers]
        return {
            "answered": len(self._answers),
            "correct": len(self._answers) - wrong.total(),
            "wrongly_approved": wrong[Advice.APPROVE],
            "wrongly_denied": wrong[Advice.DENY],
            "wrongly_escalated": wrong[Advice.ESCALATE],
            "unanswered": self._unanswered,
            "not_sent": self._not_sent,
            "median_seconds": round(median(seconds), 3) if seconds else None,
        }
