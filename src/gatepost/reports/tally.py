"""One period's records, taken in one at a time and counted."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import replace

from gatepost.core.action import Decision, Form, Verdict
from gatepost.core.redact import redact
from gatepost.core.text import shorten
from gatepost.gate import messages
from gatepost.reports import diagnoses
from gatepost.reports.counting import MOST_KEYS, Timeline, count_in
from gatepost.reports.needs import Held, Needs
from gatepost.reports.past import ASSUMPTIONS
from gatepost.reports.records import Block, Call, Ending, ProviderError, Session, Source, Why
from gatepost.reports.replay import Judge, Replayed, destructive_reason
from gatepost.reports.results import Evidence, Finding, Replay
from gatepost.reports.retries import Course
from gatepost.storage.scratch import SeenKeys

_EVIDENCE = 3
_REPLAYS_SHOWN = 5
_PATTERNS_SHOWN = 10
_OPEN_SESSIONS = 200
_LONGEST_KEPT = 4000  # no rule is made from a longer call
_HAS_RUN = (Ending.RAN, Ending.FAILED, Ending.TIMED_OUT)


class Tally:
    def __init__(self, judge: Judge, policy_name: str) -> None:
        self.sessions = self.blocked = 0
        self.hosts: Counter[str] = Counter()
        self.unchallenged: Counter[str] = Counter()  # by host
        self.needs: defaultdict[str, Needs] = defaultdict(Needs)
        self.replay = Replay(policy_name, ASSUMPTIONS)
        self.timeline = Timeline()
        self.blocked_calls: dict[Held, Replayed] = {}  # one of each, to try fixes on
        self._judge, self._seen = judge, SeenKeys()
        self._findings: dict[tuple[str, Why | None], Finding] = {}
        self._patterns: defaultdict[tuple[str, Why | None], Counter[str]] = defaultdict(Counter)
        self._courses: dict[str, Course] = {}  # the most recently active last

    def add_session(self, session: Session) -> None:
        self._course(session.id)
        needs = self.needs[session.host]
        needs.has_headless_sessions |= bool(session.is_headless)
        if session.version and len(needs.versions) < MOST_KEYS:
            needs.versions.add(session.version)

    def add_error(self, error: ProviderError) -> None:
        self._course(error.session)
        self.needs[error.host].provider_errors += not error.fell_back
        kind = "provider-error-with-fallback" if error.fell_back else "provider-error"
        evidence = Evidence(*_place(error.source), error.session, error.time, "", _brief(error.text))
        self._note((kind, None), error.session, error.seconds, error.status, evidence)

    def add_call(self, call: Call) -> None:
        action = call.action
        course = self._course(action.session)
        course.began_in = course.began_in or action.cwd
        replayed = Replayed(action, course.began_in)
        decision = self._judge.decide(replayed)
        self.hosts[action.host] += 1
        self.replay.judged += 1
        if call.began:
            self.timeline.add(call.began, call.block is not None)
        if call.block:
            self._add_block(call, call.block, replayed, decision, course)
        else:
            self._add_unblocked(call, decision)
        course.follow(call)

    def finish(self) -> list[Finding]:
        while self._courses:
            self._close_oldest()
        self._seen.close()
        return diagnoses.in_order(
            [
                replace(
                    finding,
                    seconds_lost=round(finding.seconds_lost, 3),
                    patterns=dict(self._patterns[key].most_common(_PATTERNS_SHOWN)),
                )
                for key, finding in self._findings.items()
            ]
        )

    def _add_block(
        self, call: Call, block: Block, replayed: Replayed, decision: Decision, course: Course
    ) -> None:
        action, passes = call.action, decision.verdict is Verdict.ALLOW
        self.blocked += 1
        self._note_call("blocked", call, block.pattern or _subject(call, decision), why=block.why)
        if kind := course.retry_kind(call, self._judge.marks(replayed, decision)):
            self._note_call(kind, call, action.tool)
        self.replay.would_pass += passes
        self.replay.would_stay_blocked += not passes
        if passes:
            _sample(self.replay.passing, call, call.output)
        commands = [text for form, text in action.inputs if form is Form.SHELL]
        if sum(len(text) for _, text in action.inputs) <= _LONGEST_KEPT:
            held = Held(action.tool, commands[0] if len(commands) == 1 else "", block, passes)
            count_in(self.needs[action.host].held, held)
            if held.command and len(self.blocked_calls) < MOST_KEYS:
                self.blocked_calls.setdefault(held, replayed)

    def _add_unblocked(self, call: Call, decision: Decision) -> None:
        needs = self.needs[call.action.host]
        if call.ending is Ending.TIMED_OUT:
            needs.timeouts += 1
            needs.longest_timeout = max(needs.longest_timeout, call.limit or call.seconds)
            self._note_call("command-timeout", call, _subject(call, decision))
        elif call.ending is Ending.UNREAD:
            self._note_call("write-before-read", call, call.action.tool)
        elif not call.was_challenged and any(form is Form.SHELL for form, _ in call.action.inputs):
            needs.longest_command = max(needs.longest_command, call.seconds)
        if call.ending not in _HAS_RUN:
            return
        if decision.verdict is not Verdict.ALLOW:
            self.replay.would_stop += 1
            _sample(self.replay.stopping, call, messages.why(decision))
        if not call.was_challenged and (reason := destructive_reason(decision)):
            self.unchallenged[call.action.host] += 1
            self._note_call("unchallenged", call._replace(output=reason.message, ended=0), reason.rule)

    def _note_call(self, kind: str, call: Call, pattern: str, why: Why | None = None) -> None:
        found = self._findings.get((kind, why))
        evidence = None if found and len(found.evidence) >= _EVIDENCE else _evidence(call, call.output)
        self._note((kind, why), call.action.session, call.seconds, pattern, evidence)

    def _note(
        self,
        key: tuple[str, Why | None],
        session: str,
        seconds: float,
        pattern: str,
        evidence: Evidence | None,
    ) -> None:
        if key not in self._findings:
            self._findings[key] = diagnoses.new_finding(*key)
        finding = self._findings[key]
        finding.count += 1
        finding.sessions += self._seen.is_new(key, session)
        finding.seconds_lost += seconds
        if pattern:
            count_in(self._patterns[key], _brief(pattern, 120))
        if evidence and len(finding.evidence) < _EVIDENCE:
            finding.evidence.append(replace(evidence, session=_brief(session)))

    def _course(self, session: str) -> Course:
        course = self._courses.pop(session, None)
        if course is None:
            course = Course()
            self.sessions += self._seen.is_new(session)
            if len(self._courses) >= _OPEN_SESSIONS:
                self._close_oldest()
        self._courses[session] = course
        return course

    def _close_oldest(self) -> None:
        for loop in self._courses.pop(next(iter(self._courses))).unstopped_loops():
            action = loop.call.action
            self.needs[action.host].unstopped_loops += 1
            text = f"{loop.repeats} such calls, from this one on: {loop.call.output}"
            evidence = _evidence(loop.call, text)
            self._note(("unstopped-loop", None), action.session, loop.seconds, action.tool, evidence)


def _subject(call: Call, decision: Decision) -> str:
    """Where the host names no pattern: the program and its subcommand, or the tool."""
    steps = [reason.step for reason in decision.reasons if reason.step] + list(decision.steps)
    for step in steps:
        if step.argv and step.argv[0] != "cd":
            return " ".join([step.argv[0], *(word for word in step.argv[1:2] if word.isalpha())])
    return call.action.tool


def _sample(shown: list[Evidence], call: Call, text: str) -> None:
    if len(shown) < _REPLAYS_SHOWN:
        evidence = _evidence(call, text)
        if all(each.call != evidence.call for each in shown):
            shown.append(evidence)


def _evidence(call: Call, text: str) -> Evidence:
    summary = shorten(messages.summary(call.action), 300)
    return Evidence(*_place(call.source), _brief(call.action.session), call.began, summary, _brief(text))


def _place(source: Source) -> tuple[str, int]:
    """Hosts name files after the session and its directory."""
    return redact(source.path), source.line


def _brief(text: str, limit: int = 300) -> str:
    return shorten(redact(text.strip()), limit)
