"""Overrides of the guard, by flag, variable or command. Each leaves a receipt."""

from __future__ import annotations

from collections.abc import Collection, Mapping

from gatepost.storage.ledger import receipts
from gatepost.storage.snapshots.baselines import BaselineStore
from gatepost.testguard.messages import for_the_record
from gatepost.testguard.model import Finding
from gatepost.testguard.session.inspection import GuardContext, Inspection

_FLAG = "--allow-test-change"
_VARIABLE = "GATEPOST_ALLOW_TEST_CHANGE"
_AGENT_GUARDS_VARIABLE = "AGENT_GUARD_ALLOW_TEST_CHANGE"
_OFF = ("", "0", "false", "no", "off")


def blanket_override(context: GuardContext, flags: Mapping[str, str]) -> tuple[str, str] | None:
    """The flag or variable that allows every ambiguous finding, and its reason. None loosens a team's."""
    if context.policy.is_the_teams:
        return None
    given = {_FLAG: flags.get(_FLAG, "")} | {
        n: context.environ.get(n, "") for n in (_VARIABLE, _AGENT_GUARDS_VARIABLE)
    }
    for name, value in given.items():
        if (reason := value.strip()).lower() not in _OFF:
            return name, f"{name}=1" if reason == "1" else reason
    return None


def record_use(
    context: GuardContext, session: str, findings: Collection[Finding], by: str, reason: str
) -> None:
    use = receipts.AllowedEscapeHatch(
        reason=reason,
        by=by,
        files=sorted({finding.path for finding in findings}),
        verdicts=sorted({finding.verdict for finding in findings}),
        findings=for_the_record(findings),
        project=context.ledger.project_of(session, None) or context.project,
    )
    context.ledger.record(session, use)


def allow(context: GuardContext, session: str, inspection: Inspection, by: str, reason: str) -> None:
    """Covers the findings that were seen, and no later ones. The receipt comes first."""
    record_use(context, session, inspection.open().values(), by, reason)
    BaselineStore(context.locations).update(session, allowed=(*inspection.state.allowed, *inspection.open()))
