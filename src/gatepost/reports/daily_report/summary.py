"""The report as sections of short lines, for every format that people read. Pure."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar
from urllib.parse import quote, urlencode

from gatepost.core.causes import Cause, PauseCause
from gatepost.core.formatting import ago, count
from gatepost.core.redact import redact
from gatepost.core.text import shorten, visible
from gatepost.gate.messages import rotate, without_supervision
from gatepost.reports.daily_report import steps
from gatepost.reports.daily_report.model import (
    DailyReport,
    ExposedCredential,
    LostWork,
    NotSaved,
    PausedSession,
    PendingCall,
    ProposedChange,
    SavedCheckpoint,
    UnprovenEnding,
    Unsupervised,
)
from gatepost.reports.session_changes import ChangedFile, SessionChanges
from gatepost.storage.ledger.summaries import (
    ErrorGroup,
    LatestReview,
    OverrideUse,
    RefusalGroup,
    SessionTotals,
)
from gatepost.testguard.runs.agents_runs import Ending

T = TypeVar("T")

_SHOWN = 3
_FACTS_SHOWN = 8
_LONGEST_TEXT = 300
_CAUSES: dict[str, str] = {
    Cause.POLICY: "denied by policy",
    Cause.PERSON: "a person said no",
    Cause.REVIEWER: "the reviewer said no",
    Cause.UNANSWERED: "nobody answered",
    Cause.NOBODY_PRESENT: "nobody was there",
    Cause.PAUSED: "the session was paused",
    Cause.ALREADY_PARKED: "retried while parked",
    Cause.ALREADY_STARTED: "another worker had started it",
    Cause.EDITED: "a person changed its arguments",
    Cause.LOOP: "a loop was stopped",
    Cause.EXECUTION_DISABLED: "execution is off",
}
_PAUSES: dict[str, str] = {
    PauseCause.UNATTENDED: "paused, as nobody was there",
    PauseCause.TIME_LIMIT: "paused at its time limit",
    PauseCause.FAILURES: "paused after failures",
    PauseCause.RETRIES: "paused after retries",
}
_ENDINGS: dict[str, str] = {
    Ending.FAILED: "last test run failed",
    Ending.UNKNOWN: "last test run has no known result",
    Ending.PASSED: "source changed after the last test run",
}


class Item(NamedTuple):
    """Redacted, and free of control characters. Each format still has to escape it."""

    label: str
    text: str = ""
    detail: str = ""
    commands: Sequence[str] = ()
    change: str = ""  # lines to paste into a file
    link: str = ""  # its page in the inbox
    facts: Sequence[tuple[str, str]] = ()  # labelled lines, such as commits
    files: Sequence[ChangedFile] = ()


class Section(NamedTuple):
    title: str
    items: list[Item]
    is_urgent: bool
    more: int  # left out
    rest: str  # the command that shows those


class Summary(NamedTuple):
    title: str
    verdict: str
    needs_a_person: bool
    sections: list[Section]
    made: str  # when, in local time
    inbox: str
    is_whole: bool  # nothing is to be folded


def summarise(report: DailyReport, rest: str | None) -> Summary:
    """`rest` is the command that prints everything. With none, no list is cut."""
    m, lines, sections = report, _Lines(report, is_whole=not rest), []

    def add(title: str, rows: Sequence[T], line: Callable[[T], Item], is_urgent: bool = False) -> None:
        shown = rows[:_SHOWN] if rest and len(rows) > _SHOWN + 1 else rows
        if rows:
            items = [line(row) for row in shown]
            sections.append(Section(title, items, is_urgent, len(rows) - len(shown), rest or ""))

    calls = sum(each.calls for each in m.sessions)
    refusals = sorted(steps.without_parked(m.refusals), key=lambda group: not steps.is_lost(group))
    add("Rotate these credentials", m.exposed, lines.exposed, True)
    add("Waiting for your answer", m.requests, lines.request, True)
    add("Outcome unknown: check what happened", m.unknown, lines.unknown, True)
    add("Paused", m.pauses, lines.pause, True)
    add("Work that an agent destroyed", m.losses, lines.loss, any(each.is_open for each in m.losses))
    add("Gate errors", m.errors, lines.error, True)
    add("Test verdicts", m.reviews, lines.review, any(review.is_open for review in m.reviews))
    add("Unproven endings", m.unproven, lines.ending, True)
    add("Test changes let through by an override", m.overrides, lines.override)
    add("What changed", m.changes, lines.changes)
    add(f"Refused: {count(sum(each.times for each in refusals), 'call')}", refusals, lines.refusals)
    add("You keep approving", m.proposals, lines.proposal)
    add(f"Ran: {count(len(m.sessions), 'session')}, {count(calls, 'call')}", m.sessions, lines.session)
    told = {each.checkpoint for each in m.losses}
    add("You could undo", [each for each in m.checkpoints if each.id not in told], lines.checkpoint)
    add("In no snapshot", m.not_saved, lines.not_saved)
    add("Not supervised", m.unsupervised, lines.unsupervised)
    needs = steps.needs(m)
    verdict = f"Needs you: {', '.join(needs)}." if needs else all_clear(m)
    if m.team_error:
        verdict += f" The team's server could not be asked, so answers may be missing: {_fit(m.team_error)}."
    made = time.strftime("%a %Y-%m-%d %H:%M %Z", time.localtime(m.now))
    return Summary(_title(m), verdict, bool(needs), sections, made, _fit(m.inbox), not rest)


def all_clear(report: DailyReport) -> str:
    """An empty record must not read like a quiet night."""
    if report.is_on_record:
        return (
            "Nothing needs you."
            if report.sessions
            else "Nothing needs you. No call was gated in this period."
        )
    if report.session is not None:
        return f"Nothing is on record for session {_fit(report.session)}."
    return "Nothing is on record yet. To see whether the gate is live: gatepost doctor"


def _title(report: DailyReport) -> str:
    session = "" if report.session is None else f" for session {_fit(report.session)}"
    since = (
        "" if report.since is None else time.strftime(" since %Y-%m-%d %H:%M", time.localtime(report.since))
    )
    return f"Gatepost report{session}{since}"


def _fit(text: str, limit: int = _LONGEST_TEXT) -> str:
    return shorten(visible(redact(text)), limit)


def _item(label: str, text: str = "", detail: str = "", commands: Sequence[str] = ()) -> Item:
    return Item(_fit(label), _fit(text), _fit(detail), commands)


def _name(session: str) -> str:
    return _fit(session, 37) or "(no session)"


def _joined(*parts: str) -> str:
    return " · ".join(filter(None, parts))


def _listed(paths: Sequence[str], project: str) -> str:
    return ", ".join(str(path).removeprefix(f"{project}/") for path in paths)


class _Lines:
    def __init__(self, report: DailyReport, *, is_whole: bool) -> None:
        self._now, self._is_whole = report.now, is_whole
        self._inbox, self._is_in_a_team = _fit(report.inbox), report.is_in_a_team
        self._needs_a_passkey = report.needs_a_passkey

    def _linked(self, item: Item, session: str) -> Item:
        """A team's server knows a session by its agent's name too, which this machine does not know."""
        page = "ledger?" if self._is_in_a_team else "session?"
        query = urlencode({"q" if self._is_in_a_team else "id": redact(session)}, errors="replace")
        return item._replace(link=f"{self._inbox}/{page}{query}") if self._inbox and session else item

    def _age(self, then: float) -> str:
        return ago(self._now - then)

    def request(self, request: PendingCall) -> Item:
        reason = f"Approve it at {request.inbox} {request.reason}" if request.inbox else request.reason
        if self._needs_a_passkey and not request.inbox:
            reason = f"Approve it in the inbox, with a passkey. {reason}"
        commands = steps.for_request(request, self._needs_a_passkey)
        label = _joined(request.project.rpartition("/")[2], self._age(request.time))
        item = _item(label, request.action, reason, commands)
        page = request.inbox or (self._inbox and f"{self._inbox}/requests/{quote(request.id)}")
        return item._replace(link=_fit(page) if page.startswith(("http://", "https://")) else "")

    def unknown(self, call: PendingCall) -> Item:
        return _item(self._age(call.time), call.action, "", steps.for_unknown(call))

    def pause(self, pause: PausedSession) -> Item:
        item = _item(_name(pause.session), "", pause.reason, steps.for_pause(pause))
        return self._linked(item, pause.session)

    def error(self, group: ErrorGroup) -> Item:
        return _item(f"{group.times:,}x {group.kind}", "", group.message, steps.for_error(group))

    def review(self, review: LatestReview) -> Item:
        outcome = review.outcome if review.is_open or review.outcome == "passed" else "allowed since"
        label = _joined(review.project.rpartition("/")[2], f"{review.verdict}, {outcome}")
        return _item(label, ", ".join(review.files), "", steps.for_review(review))

    def ending(self, ending: UnprovenEnding) -> Item:
        changed = ", ".join(ending.changed_since)
        detail = _joined(self._age(ending.time), changed and f"Changed since: {changed}")
        label = _ENDINGS.get(ending.outcome, ending.outcome)
        return _item(label, ending.action, detail, steps.for_ending(ending))

    def override(self, use: OverrideUse) -> Item:
        label = _joined(use.project.rpartition("/")[2], self._age(use.time))
        return _item(label, use.reason, _joined(f"by {use.by}", ", ".join(use.files)))

    def refusals(self, group: RefusalGroup) -> Item:
        cause = _PAUSES.get(group.pause) or _CAUSES.get(group.cause, group.cause)
        label = f"{group.times:,}x {cause}" + f" [{group.rule}]" * bool(group.rule)
        if not group.unparked:  # its request tells the rest
            return _item(label, group.action)
        return _item(label, group.action, group.reason, steps.for_session(group) * steps.is_lost(group))

    def proposal(self, found: ProposedChange) -> Item:
        item = _item(count(found.approvals, "approval"), found.title, f"{found.risk} Add to {found.file}:")
        return item._replace(change=found.change)

    def session(self, ran: SessionTotals) -> Item:
        numbers = {
            "parked": ran.parked,
            "refused": ran.refused - ran.parked,
            "failed": ran.failed,
            "unfinished": ran.unfinished,
        }
        counts = ", ".join([count(ran.calls, "call"), *(f"{n:,} {word}" for word, n in numbers.items() if n)])
        where = " in ".join(filter(None, [ran.host, ran.project.rpartition("/")[2]]))
        item = _item(self._age(ran.time), _joined(counts, where), "", steps.for_session(ran))
        return self._linked(item, ran.session)

    def changes(self, found: SessionChanges) -> Item:
        facts = [(label, _fit(text)) for label, text in found.facts]
        if not self._is_whole and len(facts) > _FACTS_SHOWN + 1:
            facts[_FACTS_SHOWN:] = [("", f"and {len(facts) - _FACTS_SHOWN:,} more")]
        files = [
            each._replace(
                path=_fit(each.path), note=_fit(each.note), diff=visible(each.diff, keep_newlines=True)
            )
            for each in found.files
        ]
        cut = [f"The first {len(files):,} files are listed."] * bool(found.files_left_out)
        label, text = found.project.rpartition("/")[2], _joined(found.totals, self._age(found.time))
        item = _item(label, text, " ".join([*cut, *found.remarks]), steps.for_changes(found))
        return self._linked(item._replace(facts=facts, files=files), found.session)

    def checkpoint(self, checkpoint: SavedCheckpoint) -> Item:
        return _item(self._age(checkpoint.time), checkpoint.action, "", steps.for_checkpoint(checkpoint))

    def loss(self, loss: LostWork) -> Item:
        work, unheld = (_listed(each, loss.project) for each in (loss.work, loss.unheld))
        state = "Restored" if loss.is_restored else "Saved" if loss.checkpoint else "No longer saved"
        detail = _joined(unheld and f"In no snapshot: {unheld}", work and f"{state}: {work}")
        item = _item(self._age(loss.time), loss.action, detail, steps.for_loss(loss))
        return self._linked(item, loss.session)

    def exposed(self, found: ExposedCredential) -> Item:
        return _item(self._age(found.time), found.action, rotate(found.description), steps.for_session(found))

    def not_saved(self, found: NotSaved) -> Item:
        name = found.project.rpartition("/")[2] or _name(found.session)
        return _item(name, _listed(found.paths, found.project), found.why)

    def unsupervised(self, found: Unsupervised) -> Item:
        detail = without_supervision(found.why, is_refused=found.is_refused)
        return _item(self._age(found.time), found.action or "Every command", detail)
