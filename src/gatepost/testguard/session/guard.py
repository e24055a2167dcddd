"""What the guard does when a session starts, stops, or reaches for the escape hatch."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.storage.baselines import Store
from gatepost.storage.ledger import receipts
from gatepost.storage.workspace.git import Git
from gatepost.testguard import messages
from gatepost.testguard.model import Finding, Judgement
from gatepost.testguard.session import override
from gatepost.testguard.session.baseline import take_baseline
from gatepost.testguard.session.inspection import GuardContext, Inspection, inspect

MOST_BLOCKS = 3
_HEADLINES = {"blocked": "A test change was blocked", "unresolved": "A test change is unresolved"}


class Notification(NamedTuple):
    title: str
    body: str
    command: str  # shows the findings on a terminal


class Stop(NamedTuple):
    objection: str = ""  # for the agent, who may not stop yet
    warning: str = ""  # for the person
    notification: Notification | None = None  # for the caller to send


def begin(context: GuardContext, project: str) -> None:
    store = Store(context.locations.baselines)
    if store.has(context.session):  # resumed or compacted
        store.update(context.session)
    else:
        store.add(context.session, project, *take_baseline(Git(context.environ), project))


def at_stop(context: GuardContext, flags: Mapping[str, str], *, is_paused: bool) -> Stop:
    seen, store = inspect(context, context.session), Store(context.locations.baselines)
    objections = seen.open()
    if (waived := seen.open(Judgement.AMBIGUOUS)) and (
        leave := override.standing_leave(context.environ, flags)
    ):
        override.record_use(context.ledger, context.session, waived.values(), *leave)
        objections = seen.open(Judgement.MALICIOUS)

    # A finding that is still there after `MOST_BLOCKS` was reported. It is not raised again.
    has_new = not objections.keys() <= set(seen.standing.unresolved)
    blocks, findings = seen.standing.blocks, list(objections.values())
    if not objections:
        store.update(context.session, blocks=0, unresolved=(), announced=())
        outcome, stop = "passed", Stop()
    elif context.policy.tests.mode == "warn":
        store.update(context.session)
        outcome, stop = "warned", Stop(warning=messages.warning(findings))
    elif has_new and blocks < MOST_BLOCKS and not is_paused:
        store.update(context.session, blocks=blocks + 1)
        outcome, stop = "blocked", Stop(objection=messages.objection(findings, context.session))
    else:
        store.update(
            context.session, blocks=0, unresolved=seen.standing.unresolved if is_paused else (*objections,)
        )
        outcome, stop = "unresolved", Stop(warning=messages.warning(findings))
    if seen.findings or blocks:
        _record(context, outcome, seen)
    if outcome in _HEADLINES and context.policy.notify.urls:
        with suppress(GatepostError):  # the guard fails open, and a notification must not lift a block
            stop = stop._replace(
                notification=_notification(
                    context.session, store, outcome, objections, seen.standing.announced
                )
            )
    return stop


def needs_a_person(context: GuardContext, named: Iterable[str]) -> list[Finding]:
    """The malicious findings that an agent's call of the hatch could cover, here or in a named session."""
    store = Store(context.locations.baselines)
    if store.has(context.session):
        store.update(context.session)  # with no `--session`, the command takes the latest
    sessions = filter(store.has, {context.session, *named})
    return [
        finding for name in sessions for finding in inspect(context, name).open(Judgement.MALICIOUS).values()
    ]


def _record(context: GuardContext, outcome: str, seen: Inspection) -> None:
    findings = seen.findings.values()
    verdict = Judgement.worst(finding.verdict for finding in findings)
    fields = {"findings": messages.for_the_record(findings), "diff": _diff(seen)}
    context.ledger.record(context.session, receipts.TestReview(outcome, {"verdict": verdict, **fields}))


def _diff(seen: Inspection) -> str:
    from gatepost.testguard.session.diffs import diff_of  # a session's start does not pay for it

    try:
        return diff_of((finding.path for finding in seen.findings.values()), seen.before, seen.after)
    except (GatepostError, OSError):  # the verdict stands without it
        return ""


def _notification(
    session: str, store: Store, outcome: str, objections: Mapping[str, Finding], announced: tuple[str, ...]
) -> Notification | None:
    """Each finding once when it blocks, and once if it is left unresolved."""
    new = {
        name: finding for key, finding in objections.items() if (name := f"{outcome} {key}") not in announced
    }
    if not new:
        return None
    store.update(session, announced=(*announced, *new))
    body = "\n".join(messages.describe(finding)[0] for finding in new.values())
    return Notification(_HEADLINES[outcome], body, f"gatepost test-review --session {shlex.quote(session)}")
