"""Handles a session's start, its stops, and an agent's request for an override."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.core.facts import FactsUnavailable
from gatepost.core.redact import redact
from gatepost.core.text import visible
from gatepost.storage.ledger import receipts
from gatepost.storage.ledger.guarded import is_guarded, mark_guarded
from gatepost.storage.snapshots.baselines import BaselineStore, name_in
from gatepost.storage.workspace.git import Git
from gatepost.testguard import messages
from gatepost.testguard.model import Finding, Judgement
from gatepost.testguard.session import override
from gatepost.testguard.session.baseline import take_baseline
from gatepost.testguard.session.diffs import diff_of
from gatepost.testguard.session.inspection import NO_BASELINE, GuardContext, Inspection, inspect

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
    store = BaselineStore(context.locations)
    with _recording_failure(context, project):
        if store.has(context.session):  # resumed or compacted
            store.update(context.session)
        else:
            store.add(context.session, project, *take_baseline(Git(context.environ), project))


def begin_elsewhere(context: GuardContext, projects: Iterable[str]) -> None:
    """In other projects, before the session first changes them. Each is tried once."""
    for project in projects:
        if not is_guarded(context.ledger, name := name_in(context.session, project)):
            mark_guarded(context.ledger, name)
            with _recording_failure(context, project):
                if (store := BaselineStore(context.locations)).has(context.session):
                    store.add(name, project, *take_baseline(Git(context.environ), project))


def cause_of(error: Exception) -> str:
    return str(error) if isinstance(error, GatepostError | FactsUnavailable) else repr(error)


@contextmanager
def _recording_failure(context: GuardContext, project: str) -> Iterator[None]:
    """From the record, each stop tells the person why there is no baseline."""
    try:
        yield
    except Exception as error:
        problem = f"no baseline of {project} could be taken: {cause_of(error)}"
        context.ledger.record(
            context.session, receipts.TestReview("error", {"error": problem, NO_BASELINE: project}, project)
        )


def at_stop(context: GuardContext, flags: Mapping[str, str], *, is_paused: bool) -> Stop:
    inspection, store = inspect(context, context.session), BaselineStore(context.locations)
    objections = inspection.open()
    if (waived := inspection.open(Judgement.AMBIGUOUS)) and (
        blanket := override.blanket_override(context, flags)
    ):
        override.record_use(context, context.session, waived.values(), *blanket)
        objections = inspection.open(Judgement.MALICIOUS)

    # A finding that is still there after `MOST_BLOCKS` was reported. It is not raised again.
    has_new = not objections.keys() <= set(inspection.state.unresolved)
    blocks, findings = inspection.state.blocks, list(objections.values())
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
            context.session, blocks=0, unresolved=inspection.state.unresolved if is_paused else (*objections,)
        )
        outcome, stop = "unresolved", Stop(warning=messages.warning(findings))
    if inspection.gaps:
        gaps = visible(redact(f"gatepost: {_not_reviewed(inspection)}"))
        stop = stop._replace(warning=f"{stop.warning}\n{gaps}".lstrip())
    if inspection.findings or inspection.gaps or blocks:
        _record(context, outcome, inspection)
    if outcome in _HEADLINES and context.policy.notify.urls:
        with suppress(GatepostError):  # the guard fails open, and a notification must not lift a block
            stop = stop._replace(
                notification=_notification(
                    context.session, store, outcome, objections, inspection.state.announced
                )
            )
    return stop


def needs_a_person(context: GuardContext, named: Iterable[str]) -> list[Finding]:
    """The malicious findings that an agent's `allow-test-change` could cover, here or in a named session."""
    store = BaselineStore(context.locations)
    if store.has(context.session):
        store.update(context.session)  # with no `--session`, the command takes the latest
    sessions = filter(store.has, {context.session, *named})
    return [
        finding for name in sessions for finding in inspect(context, name).open(Judgement.MALICIOUS).values()
    ]


def _record(context: GuardContext, outcome: str, inspection: Inspection) -> None:
    findings = inspection.findings.values()
    verdict = Judgement.worst(finding.verdict for finding in findings)
    fields = {"findings": messages.for_the_record(findings), "diff": _diff(inspection)}
    if inspection.gaps:
        fields["error"] = _not_reviewed(inspection)
    review = receipts.TestReview(outcome, {"verdict": verdict, **fields}, context.project)
    context.ledger.record(context.session, review)


def _not_reviewed(inspection: Inspection) -> str:
    return f"the tests were reviewed only in part: {'; '.join(inspection.gaps)}"


def _diff(inspection: Inspection) -> str:
    try:
        return diff_of(
            (finding.path for finding in inspection.findings.values()), inspection.before, inspection.after
        )
    except (GatepostError, OSError):  # the verdict stands without it
        return ""


def _notification(
    session: str,
    store: BaselineStore,
    outcome: str,
    objections: Mapping[str, Finding],
    announced: tuple[str, ...],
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
