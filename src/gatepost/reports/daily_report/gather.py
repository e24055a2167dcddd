"""Reads the ledger and the checkpoints for the report. Creates neither."""

from __future__ import annotations

import os
from collections.abc import Mapping

from gatepost.core.locations import locate
from gatepost.core.requests import Request, State
from gatepost.gate.approval.store import queue_of
from gatepost.gate.context import GateContext
from gatepost.gate.messages import exposed_credential
from gatepost.gate.notifications.address import inbox_address
from gatepost.reports.answers import Answers
from gatepost.reports.daily_report.endings import unproven_endings
from gatepost.reports.daily_report.model import (
    DailyReport,
    ExposedCredential,
    LostWork,
    NotSaved,
    PausedSession,
    PendingCall,
    ProposedChange,
    SavedCheckpoint,
    Unsupervised,
)
from gatepost.reports.readers.ledger_answers import answers_in
from gatepost.reports.records import Answer
from gatepost.reports.session_changes import read_changes
from gatepost.storage.ledger import Ledger, LedgerError, executions
from gatepost.storage.ledger.history import ParsedReceipt, question_receipts
from gatepost.storage.ledger.session_state import all_pauses
from gatepost.storage.ledger.summaries import ErrorGroup, PeriodReceipts, begin_snapshot, last_test_run
from gatepost.storage.snapshots import checkpoints
from gatepost.storage.snapshots.model import Checkpoint, SnapshotError
from gatepost.storage.snapshots.store import Store

_MOST_RECEIPTS_FOR_PROPOSALS = 100_000  # `analyze` reads them all


def gather(environ: Mapping[str, str], since: float | None, session: str | None, now: float) -> DailyReport:
    """What waits and what is paused is gathered whatever its age."""
    report, locations = DailyReport(now, since, session), locate(environ)
    if not _exists(locations.ledger):
        return report
    with Ledger(locations.ledger) as ledger:
        begin_snapshot(ledger)
        receipts = PeriodReceipts(ledger, since, session, now)
        report = _with_state(_with_receipts(report, receipts), ledger)
        questions = (
            question_receipts(ledger, _MOST_RECEIPTS_FOR_PROPOSALS) if receipts.has_questions() else []
        )
        runs = list(filter(None, (last_test_run(ledger, each.session) for each in report.sessions)))
    if questions:
        report = _with_proposals(report, questions, environ)
    policy = GateContext(environ, "/").known_policy()
    report = report._replace(inbox=inbox_address(policy, locations), is_in_a_team=bool(policy.team.url))
    report = report._replace(needs_a_passkey=policy.approvals.require_passkey)
    store = Store(locations.checkpoints)
    try:
        report = report._replace(unproven=unproven_endings(runs, store))
        report = report._replace(changes=read_changes(environ, [each.session for each in report.sessions]))
        return _with_checkpoints(report, checkpoints.listed(store))
    except SnapshotError as error:
        return report._replace(errors=[ErrorGroup("checkpoint", str(error)), *report.errors])


def _exists(path: str) -> bool:
    """A ledger that we may not look at, or whose disk is gone, is not an absent one."""
    try:
        os.stat(path)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not os.path.islink(path):
            return False
        raise LedgerError(path, error.strerror) from error
    return True


def _with_receipts(report: DailyReport, receipts: PeriodReceipts) -> DailyReport:
    reviews, overrides = receipts.tests()
    losses, not_saved, unsupervised, exposed = [], [], [], []
    for event, session, time, fields in receipts.of_events("lost", "not-saved", "unsupervised", "exposed"):
        start = (session, time, fields.get("project") or "")
        if event == "lost":
            what = (fields.get("work", []), fields.get("unheld", []), fields.get("was_read", False))
            losses.append(LostWork(*start, fields.get("action", ""), fields.get("checkpoint", ""), *what))
        elif event == "exposed":
            which = (fields.get("name", ""), fields.get("file", ""), fields.get("line", 0))
            exposed.append(
                ExposedCredential(*start, fields.get("action", ""), *which, exposed_credential(fields))
            )
        elif event == "unsupervised":
            how = (fields.get("action", ""), fields.get("why", ""), fields.get("is_refused", False))
            unsupervised.append(Unsupervised(session, time, *how))
        else:
            not_saved.append(NotSaved(*start, fields.get("paths", []), fields.get("why", "")))
    return report._replace(
        losses=losses,
        exposed=exposed,
        not_saved=not_saved,
        unsupervised=unsupervised,
        is_on_record=receipts.exist,
        sessions=receipts.sessions(),
        refusals=receipts.refusals(),
        reviews=reviews,
        overrides=overrides,
        errors=receipts.errors(),
    )


def _with_proposals(
    report: DailyReport, receipts: list[ParsedReceipt], environ: Mapping[str, str]
) -> DailyReport:
    def is_recent(answer: Answer) -> bool:
        return answer.time >= (report.since or 0) and report.session in (None, answer.action.session)

    context = GateContext(environ, "/")
    answers = Answers(context.known_policy(), context.own_files, environ)
    for answer in answers_in(receipts):
        answers.add(answer)
    fixes = answers.fixes(context.locations.policy, is_recent)
    return report._replace(
        proposals=[ProposedChange(f.id, f.title, f.approvals, f.file, f.change, f.risk) for f in fixes]
    )


def _with_state(report: DailyReport, ledger: Ledger) -> DailyReport:
    try:
        requests = [
            _waiting(r, r.server)
            for r in queue_of(ledger).in_state(State.PENDING)
            if report.session in (None, *r.reach.sessions)
        ]
    except (KeyError, TypeError, ValueError) as error:
        raise LedgerError(ledger.path, "a request is damaged") from error
    unknown = [PendingCall(e.id, e.session, e.began, e.summary) for e in executions.unknown(ledger)]
    paused = [PausedSession(p.session, p.token, p.reason) for p in all_pauses(ledger)]
    return report._replace(
        requests=requests,
        unknown=[each for each in unknown if report.session in (None, each.session)],
        pauses=[each for each in paused if report.session in (None, each.session)],
    )


def _waiting(request: Request, server: str) -> PendingCall:
    reason = request.preview.reasons[0]["message"] if request.preview.reasons else ""
    page = server and f"{server.rstrip('/')}/requests/{request.id}"
    call = (request.id, request.session, request.changed, request.preview.summary)
    return PendingCall(*call, reason, page, request.project or "")


def _with_checkpoints(report: DailyReport, saved: list[Checkpoint]) -> DailyReport:
    kept, restored = {each.id for each in saved}, {each.id for each in saved if each.is_restored}
    losses = [
        each._replace(
            checkpoint=each.checkpoint * (each.checkpoint in kept), is_restored=each.checkpoint in restored
        )
        for each in report.losses
    ]
    undoable = [
        SavedCheckpoint(each.id, each.session, each.time, each.project, each.action)
        for each in saved
        if each.time >= (report.since or 0) and report.session in (None, each.session)
    ]
    return report._replace(losses=sorted(losses, key=lambda each: not each.is_open), checkpoints=undoable)
