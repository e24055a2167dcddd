"""Builds an analysis from transcript records, in one pass."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from gatepost.core.action import Decision
from gatepost.core.redact import redact
from gatepost.core.text import shorten
from gatepost.policy.settings import Policy
from gatepost.reports import diagnoses, fixes
from gatepost.reports.allow_rules import allow_rules
from gatepost.reports.answers import Answers
from gatepost.reports.counting import count_in
from gatepost.reports.exposures import ExposureFinder
from gatepost.reports.hermes_config import advise
from gatepost.reports.host_stats import BlockedCall, HostStats
from gatepost.reports.records import Answer, ProviderError, Record, RecordedCall, Session, Shown, Skipped
from gatepost.reports.replay import Replayer
from gatepost.reports.results import Analysis, Exposure
from gatepost.reports.tally import Tally
from gatepost.storage.scratch import SeenKeys

_LATEST = 32_503_680_000  # the year 3000; no clock says more


class Period(NamedTuple):
    since: float | None = None
    until: float | None = None

    def holds(self, time: float) -> bool:
        """A record with no time is in no bounded period."""
        if self == (None, None):
            return True
        return time > 0 and (self.since or 0) <= time < (self.until or _LATEST)


@dataclass
class Analyzer:
    """Of one or more periods at once. `policy_file` is where a new rule would go."""

    replayer: Replayer
    policy_file: str
    periods: list[Period]
    files: int = 0
    skipped: Counter[str] = field(default_factory=Counter)
    on_decision: Callable[[RecordedCall, Decision], None] = lambda call, decision: None

    def __post_init__(self) -> None:
        name = "the default policy" if self.replayer.policy == Policy() else self.policy_file
        self._tallies = {period: Tally(self.replayer, name) for period in self.periods}
        self._finder = ExposureFinder(os.environ, self.replayer.policy.secrets.ignore)
        self._answers = Answers(self.replayer.policy, self.replayer.own, os.environ)
        self._exposed: list[Exposure] = []

    def take(self, records: Iterable[Record]) -> None:
        session: Session | None = None
        with closing(SeenKeys()) as seen:
            for record in records:
                if isinstance(record, Skipped):
                    count_in(self.skipped, shorten(redact(record.what), 200), record.times)
                elif isinstance(record, Session):
                    session = record
                    if not record.is_from_ledger:
                        seen.is_new("transcript", record.id)
                    for tally in self._tallies_at(record.time):
                        tally.add_session(record)
                elif isinstance(record, ProviderError):
                    if seen.is_new(record.session, record.time or record.source, record.text):
                        for tally in self._tallies_at(record.time):
                            tally.add_error(record)
                elif isinstance(record, Answer):
                    self._answers.add(record)
                elif self._is_new(record, session, seen):
                    self._take_call(record, session)

    def _is_new(self, call: RecordedCall, latest: Session | None, seen: SeenKeys) -> bool:
        """Resuming a session copies its calls into another, with their ids and times."""
        action = call.action
        if latest and latest.is_from_ledger and seen.has("transcript", action.session):
            return False
        name = action.call_id or call.source
        is_new = seen.is_new(action.session, name) and (not call.began or seen.is_new(name, call.began))
        self.skipped["a repeated call"] += not is_new
        return is_new

    def _take_call(self, call: RecordedCall, session: Session | None) -> None:
        if not 0 < call.began < _LATEST:
            call = call._replace(began=0, ended=0)
        if call.was_approved or (call.block and call.block.is_deliberate):
            self._answers.add(Answer(call.action, call.began, call.was_approved))
        if not (tallies := self._tallies_at(call.began)):
            return
        self._exposed += self._finder.find(call)
        shown = call.shown
        call = call._replace(output=self._finder.without_values(call.output), shown=Shown())
        for tally in tallies:
            if session and session.id == call.action.session:  # it may have begun before the period
                tally.add_session(session)
            self.on_decision(call, tally.add_call(call, shown))

    def _tallies_at(self, time: float) -> list[Tally]:
        return [tally for period, tally in self._tallies.items() if period.holds(time)]

    def needs_of(self, host: str) -> HostStats:
        return self._tallies[self.periods[-1]].stats[host]

    def conclude(self, hermes_config: Path | None = None) -> Analysis:
        """Of the last period, with the one before it for comparison."""
        analysis = self._conclude(self.periods[-1], hermes_config)
        if len(self.periods) > 1:
            analysis.before = self._conclude(self.periods[-2], None)
        analysis.exposed = self._exposed  # of both periods, since a leak does not get better
        return self._finder.without_values(analysis)

    def _conclude(self, period: Period, hermes_config: Path | None) -> Analysis:
        tally = self._tallies[period]
        findings = tally.finish()
        advice = advise(hermes_config, tally.stats["hermes"])
        held = sum((stats.held for stats in tally.stats.values()), Counter[BlockedCall]())
        learned = self._answers.fixes(self.policy_file, lambda answer: period.holds(answer.time))
        rules = allow_rules(
            held, tally.blocked_calls, self.replayer, self.policy_file, self._answers.was_refused
        )
        known = {fix.change for fix in learned}
        found = [*advice.fixes, *learned, *(fix for fix in rules if fix.change not in known)]
        for host, stats in tally.stats.items():
            found += fixes.for_host(host, stats, tally.unchallenged[host])
        return Analysis(
            sessions=tally.sessions,
            tool_calls=tally.hosts.total(),
            blocked=tally.blocked,
            seconds_lost=diagnoses.seconds_lost(findings),
            root_cause=diagnoses.root_cause(findings, diagnoses.why_nobody_was_there(tally.stats.values())),
            findings=findings,
            fixes=fixes.ranked(found, advice.left),
            no_fix=fixes.beyond_fixing(findings, tally.stats),
            traps=advice.traps,
            replay=tally.replay,
            timeline=tally.timeline.buckets(),
            hosts=dict(tally.hosts),
            files=self.files,
            skipped=dict((+self.skipped).most_common()),
            since=period.since,
            until=period.until,
        )
