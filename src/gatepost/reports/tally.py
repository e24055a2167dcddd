"""Aggregates one period's records into counts and evidence."""

from __future__ import annotations

import re
from collections import Counter, defaultdict
from dataclasses import replace

from gatepost.core.action import Action, Decision, Form, Verdict
from gatepost.core.redact import redact
from gatepost.core.text import shorten
from gatepost.gate import messages
from gatepost.reports import diagnoses
from gatepost.reports.counting import MOST_KEYS, Timeline, count_in
from gatepost.reports.host_stats import BlockedCall, HostStats
from gatepost.reports.records import (
    Block,
    BlockCause,
    Ending,
    ProviderError,
    RecordedCall,
    Session,
    Shown,
    Source,
)
from gatepost.reports.replay import ASSUMPTIONS, Replayer, ReplayInput, SessionReplay, destructive_reason
from gatepost.reports.results import Diagnosis, Evidence, Replay
from gatepost.reports.retries import RetryTracker
from gatepost.storage.scratch import SeenKeys

_EVIDENCE = 3
_REPLAYS_SHOWN = 5
_PATTERNS_SHOWN = 10
_OPEN_SESSIONS = 200
_LONGEST_KEPT = 4000  # no rule is made from a longer call
_SAYS_NOTHING = re.compile(r"""(?:[\s{}\[\],"']|null)*+""")
_HAS_RUN = (Ending.RAN, Ending.FAILED, Ending.TIMED_OUT)


class Tally:
    def __init__(self, replayer: Replayer, policy_name: str) -> None:
        self.sessions = self.blocked = 0
        self.hosts: Counter[str] = Counter()
        self.unchallenged: Counter[str] = Counter()  # by host
        self.stats: defaultdict[str, HostStats] = defaultdict(HostStats)
        self.replay = Replay(policy_name, ASSUMPTIONS)
        self.timeline = Timeline()
        self.blocked_calls: dict[BlockedCall, ReplayInput] = {}  # one of each, to try fixes on
        self._replayer, self._seen = replayer, SeenKeys()
        self._findings: dict[tuple[str, BlockCause | None], Diagnosis] = {}
        self._patterns: defaultdict[tuple[str, BlockCause | None], Counter[str]] = defaultdict(Counter)
        self._trackers: dict[str, RetryTracker] = {}  # the most recently active last
        self._replays: dict[str, SessionReplay] = {}

    def add_session(self, session: Session) -> None:
        self._tracker(session.id)
        stats = self.stats[session.host]
        stats.has_headless_sessions |= bool(session.is_headless)
        if session.version and len(stats.versions) < MOST_KEYS:
            stats.versions.add(session.version)

    def add_error(self, error: ProviderError) -> None:
        self._tracker(error.session)
        self.stats[error.host].provider_errors += not error.fell_back
        kind = "provider-error-with-fallback" if error.fell_back else "provider-error"
        text = _said(error.text) or "An error with no message" + f" ({error.status})" * bool(error.status)
        evidence = Evidence(*_place(error.source), error.session, error.time, "", _brief(text))
        self._note((kind, None), error.session, error.seconds, error.status, evidence)

    def add_call(self, call: RecordedCall, shown: Shown) -> Decision:
        action = call.action
        tracker = self._tracker(action.session)
        if action.session not in self._replays:
            self._replays[action.session] = SessionReplay(self._replayer, action.cwd)
        replayed, decision = self._replays[action.session].take(call, shown)
        self.hosts[action.host] += 1
        self.replay.judged += 1
        if call.began:
            self.timeline.add(call.began, call.block is not None)
        if call.block:
            self._add_block(call, call.block, replayed, decision, tracker)
        else:
            self._add_unblocked(call, decision)
        tracker.follow(call)
        return decision

    def finish(self) -> list[Diagnosis]:
        while self._trackers:
            self._close_oldest()
        self._seen.close()
        return diagnoses.in_order(
            [
                replace(
                    diagnosis,
                    seconds_lost=round(diagnosis.seconds_lost, 3),
                    patterns=dict(self._patterns[key].most_common(_PATTERNS_SHOWN)),
                )
                for key, diagnosis in self._findings.items()
            ]
        )

    def _add_block(
        self,
        call: RecordedCall,
        block: Block,
        replayed: ReplayInput,
        decision: Decision,
        tracker: RetryTracker,
    ) -> None:
        action, passes = call.action, decision.verdict is Verdict.ALLOW
        self.blocked += 1
        self._note_call("blocked", call, block.pattern or _subject(call, decision), why=block.why)
        if kind := tracker.retry_kind(call, self._replayer.marks(replayed, decision)):
            self._note_call(kind, call, action.tool)
        if block.is_deliberate:
            self.replay.refused_on_purpose += 1
            _sample(self.replay.refused, call, call.output)
        elif passes:
            self.replay.would_pass += 1
            _sample(self.replay.passing, call, call.output)
        else:
            self.replay.would_stay_blocked += 1
        commands = [text for form, text in action.inputs if form is Form.SHELL]
        if sum(len(text) for _, text in action.inputs) <= _LONGEST_KEPT:
            held = BlockedCall(action.tool, commands[0] if len(commands) == 1 else "", block, passes)
            count_in(self.stats[action.host].held, held)
            if held.command and len(self.blocked_calls) < MOST_KEYS:
                self.blocked_calls.setdefault(held, replayed)

    def _add_unblocked(self, call: RecordedCall, decision: Decision) -> None:
        stats = self.stats[call.action.host]
        if call.ending is Ending.TIMED_OUT:
            stats.timeouts += 1
            stats.longest_timeout = max(stats.longest_timeout, call.limit or call.seconds)
            self._note_call("command-timeout", call, _subject(call, decision))
        elif call.ending is Ending.UNREAD:
            self._note_call("write-before-read", call, call.action.tool)
        elif not call.was_challenged and any(form is Form.SHELL for form, _ in call.action.inputs):
            stats.longest_command = max(stats.longest_command, call.seconds)
        if call.ending not in _HAS_RUN:
            return
        if decision.verdict is not Verdict.ALLOW:
            self.replay.would_stop += 1
            _sample(self.replay.stopping, call, messages.why(decision))
        if not call.was_challenged and (reason := destructive_reason(decision)):
            self.unchallenged[call.action.host] += 1
            self._note_call("unchallenged", call._replace(output=reason.message, ended=0), reason.rule)

    def _note_call(self, kind: str, call: RecordedCall, pattern: str, why: BlockCause | None = None) -> None:
        found = self._findings.get((kind, why))
        evidence = None if found and len(found.evidence) >= _EVIDENCE else _evidence(call, call.output)
        self._note((kind, why), call.action.session, call.seconds, pattern, evidence)

    def _note(
        self,
        key: tuple[str, BlockCause | None],
        session: str,
        seconds: float,
        pattern: str,
        evidence: Evidence | None,
    ) -> None:
        if key not in self._findings:
            self._findings[key] = diagnoses.new_diagnosis(*key)
        diagnosis = self._findings[key]
        diagnosis.count += 1
        diagnosis.sessions += self._seen.is_new(key, session)
        diagnosis.seconds_lost += seconds
        if pattern:
            count_in(self._patterns[key], _brief(pattern, 120))
        if evidence and len(diagnosis.evidence) < _EVIDENCE:
            diagnosis.evidence.append(replace(evidence, session=_brief(session)))

    def _tracker(self, session: str) -> RetryTracker:
        tracker = self._trackers.pop(session, None)
        if tracker is None:
            tracker = RetryTracker()
            self.sessions += self._seen.is_new(session)
            if len(self._trackers) >= _OPEN_SESSIONS:
                self._close_oldest()
        self._trackers[session] = tracker
        return tracker

    def _close_oldest(self) -> None:
        session = next(iter(self._trackers))
        self._replays.pop(session, None)
        for loop in self._trackers.pop(session).unstopped_loops():
            action = loop.call.action
            self.stats[action.host].unstopped_loops += 1
            text = f"{loop.repeats} such calls, from this one on: {loop.call.output}"
            evidence = _evidence(loop.call, text)
            self._note(("unstopped-loop", None), action.session, loop.seconds, action.tool, evidence)


def _subject(call: RecordedCall, decision: Decision) -> str:
    """Where the host names no pattern: the program and its subcommand, or the tool."""
    steps = [reason.step for reason in decision.reasons if reason.step] + list(decision.steps)
    for step in steps:
        if step.argv and step.argv[0] != "cd":
            return " ".join([step.argv[0], *(word for word in step.argv[1:2] if word.isalpha())])
    return call.action.tool


def _sample(shown: list[Evidence], call: RecordedCall, text: str) -> None:
    if len(shown) < _REPLAYS_SHOWN:
        evidence = _evidence(call, text)
        if all(each.call != evidence.call for each in shown):
            shown.append(evidence)


def _evidence(call: RecordedCall, text: str) -> Evidence:
    session = _brief(call.action.session)
    return Evidence(*_place(call.source), session, call.began, _name(call.action), _brief(_said(text)))


def _name(action: Action) -> str:
    """A call whose arguments are empty, or could not be read, is known by its tool."""
    summary = messages.summary(action)
    is_command = any(form is Form.SHELL for form, _ in action.inputs)
    if _said(summary if is_command else summary.removeprefix(redact(action.tool))):
        return shorten(summary, 300)
    return f"{_brief(action.tool) or 'A call'} (no readable arguments)"


def _said(text: str) -> str:
    return "" if _SAYS_NOTHING.fullmatch(text) else text


def _place(source: Source) -> tuple[str, int]:
    """Hosts name files after the session and its directory."""
    return redact(source.path), source.line


def _brief(text: str, limit: int = 300) -> str:
    return shorten(redact(text.strip()), limit)
