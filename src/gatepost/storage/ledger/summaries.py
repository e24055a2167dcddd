"""Sums up a period's receipts in SQL, so that few rows reach Python."""

from __future__ import annotations

import json
from bisect import bisect_left
from collections.abc import Callable
from typing import Any, NamedTuple

from gatepost.core.causes import Cause
from gatepost.core.formatting import seconds_of
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.history import IS_AN_ASK

_OVERRIDE = "allowed-escape-hatch"
_IS_A_CALL = """event = 'decided' AND NOT instr(fields, '"host":"supervisor"')"""  # and not a part of one
_UNATTENDED = f"('{Cause.NOBODY_PRESENT}', '{Cause.UNANSWERED}')"
_CLOCK_SLACK = 300
_IS_WHOLE = "json_valid(CAST(fields AS TEXT))"


class SessionTotals(NamedTuple):
    session: str
    host: str
    project: str
    time: float  # of its last receipt
    calls: int
    refused: int
    failed: int
    unfinished: int  # started by the gate, with no end on record
    parked: int = 0  # those of `refused` that left a request for a person


class RefusalGroup(NamedTuple):
    """The refusals of one cause and rule. The example is the newest, and a parked one only if all are."""

    cause: str
    pause: str  # a `PauseCause`, where the cause is a pause and the receipt says which
    rule: str
    times: int
    sessions: int
    unparked: int  # left no request behind
    session: str
    action: str
    reason: str


class LatestReview(NamedTuple):
    """The test guard's latest review of a session."""

    session: str
    time: float
    outcome: str
    verdict: str
    files: list[str]
    is_open: bool
    project: str = ""


class LastTestRun(NamedTuple):
    session: str
    time: float
    action: str
    call_id: str
    outcome: str


class OverrideUse(NamedTuple):
    session: str
    time: float
    by: str
    reason: str
    files: list[str]
    project: str = ""


class ErrorGroup(NamedTuple):
    kind: str  # "gate", "test-guard", "checkpoint", "settings", "install", "team" or "ledger"
    message: str
    times: int = 1


def begin_snapshot(ledger: Ledger) -> None:
    """Until it is closed, the ledger reads as of one moment. It takes no lock that a hook would wait for."""
    ledger.execute("BEGIN")


def last_test_run(ledger: Ledger, session: str) -> LastTestRun | None:
    """Of any age."""
    rows = ledger.execute(
        f"""SELECT time, {_field("action")}, {_field("call_id")}, {_field("tests")} AS outcome FROM receipts
        WHERE session = ? AND event = 'completed' AND instr(fields, '"tests":') AND outcome != ''
        ORDER BY seq DESC LIMIT 1""",
        [storable(session)],
    )
    return next((LastTestRun(session, seconds_of(time), *rest) for time, *rest in rows), None)


def _is_parked() -> str:
    return f"({_field('cause')} IN {_UNATTENDED} AND {_field('request')} != '')"


def _field(path: str) -> str:
    """As text, and empty where it is missing. One damaged row must not fail the query."""
    found = f"CASE WHEN {_IS_WHOLE} THEN json_extract(CAST(fields AS TEXT), '$.{path}') END"
    return f"CAST(ifnull({found}, '') AS TEXT)"


class PeriodReceipts:
    def __init__(self, ledger: Ledger, since: float | None, session: str | None, now: float) -> None:
        self._ledger = ledger
        [(last,)] = ledger.execute("SELECT ifnull(max(seq), 0) FROM receipts")
        first = 0 if since is None else first_seq(self._time_at, last, since, now)
        if session is None:
            # Left to itself, SQLite groups by walking the whole index of sessions.
            self._period = "receipts NOT INDEXED WHERE seq >= ?"
            self._values: list[object] = [first]
            self.exist = last > 0
        else:
            self._period, self._values = "receipts WHERE seq >= ? AND session = ?", [first, storable(session)]
            self.exist = bool(
                ledger.execute("SELECT 1 FROM receipts WHERE session = ? LIMIT 1", self._values[1:])
            )

    def sessions(self) -> list[SessionTotals]:
        """The latest to be active comes first."""
        rows = self._select(
            f"""SELECT CAST(name AS TEXT), {_field("host")}, {_field("project")}, ended,
                calls, refused, failed, max(0, started - completed), parked
            FROM (
                SELECT session AS name, max(time) AS ended, max(seq) AS last,
                    coalesce(
                        max(CASE WHEN event = 'opened' OR {_IS_A_CALL} THEN seq END),
                        max(CASE WHEN event = 'decided' THEN seq END)
                    ) AS named,
                    sum({_IS_A_CALL}) AS calls, sum(event = 'refused') AS refused,
                    sum(CASE WHEN event = 'refused' THEN {_is_parked()} ELSE 0 END) AS parked,
                    sum(event = 'completed' AND instr(fields, '"failed":true') > 0) AS failed,
                    sum(event = 'started') AS started, sum(event = 'completed') AS completed
                FROM {self._period} GROUP BY session HAVING sum(event = 'decided') OR refused OR completed
            ) LEFT JOIN receipts ON seq = named ORDER BY last DESC"""
        )
        return [
            SessionTotals(name, host, project, seconds_of(at), *counts)
            for name, host, project, at, *counts in rows
        ]

    def refusals(self) -> list[RefusalGroup]:
        """The commonest comes first. Those that the gate's own failure caused are among the `errors`."""
        rows = self._select(
            f"""SELECT cause, pause, rule, times, sessions, unparked,
                CAST(session AS TEXT), {_field("action")}, {_field("reasons[0].message")}
            FROM (
                SELECT {_field("cause")} AS cause, {_field("pause")} AS pause,
                    {_field("reasons[0].rule")} AS rule, count(*) AS times,
                    count(DISTINCT session) AS sessions, sum({_field("request")} = '') AS unparked,
                    coalesce(max(CASE WHEN NOT {_is_parked()} THEN seq END), max(seq)) AS last
                FROM {self._period} AND event = 'refused' GROUP BY cause, pause, rule
            ) JOIN receipts ON seq = last
            WHERE cause NOT IN ('', '{Cause.GATE_ERROR}') ORDER BY times DESC, last DESC"""
        )
        return [RefusalGroup(*row) for row in rows]

    def tests(self) -> tuple[list[LatestReview], list[OverrideUse]]:
        """Each session's last review, the open ones first, and every override, newest first."""
        names = ", ".join(map(_field, ("outcome", "verdict", "by", "reason", "findings", "project")))
        rows = self._select(
            f"""SELECT CAST(session AS TEXT), time, event, {names} FROM {self._period}
            AND event IN ('test-review', '{_OVERRIDE}') AND {_IS_WHOLE} ORDER BY seq DESC"""
        )
        reviews: dict[str, LatestReview] = {}
        uses, allowed_later = [], set()
        for session, time, event, outcome, verdict, by, reason, findings, project in rows:
            if event == _OVERRIDE:
                uses.append(OverrideUse(session, seconds_of(time), by, reason, _paths(findings), project))
                if by in ("terminal", "command"):  # a flag or a variable covers no malicious finding
                    allowed_later.add(session)
            elif outcome != "error" and session not in reviews:
                is_open = outcome != "passed" and session not in allowed_later
                reviews[session] = LatestReview(
                    session, seconds_of(time), outcome, verdict, _paths(findings), is_open, project
                )
        return sorted(reviews.values(), key=lambda review: not review.is_open), uses

    def of_events(self, *events: str) -> list[tuple[str, str, float, dict[str, Any]]]:
        """The event, session, time and fields of each, newest first. For events that are rare."""
        names = ", ".join(map(repr, events))
        rows = self._select(
            f"""SELECT event, CAST(session AS TEXT), time, CAST(fields AS TEXT) FROM {self._period}
            AND event IN ({names}) AND {_IS_WHOLE} ORDER BY seq DESC"""
        )
        return [(event, session, seconds_of(time), json.loads(body)) for event, session, time, body in rows]

    def has_questions(self) -> bool:
        query = f"SELECT 1 FROM {self._period} AND (event = 'answered' OR {IS_AN_ASK}) LIMIT 1"
        return bool(self._select(query))

    def errors(self) -> list[ErrorGroup]:
        error = _field("error")
        rows = self._select(
            f"""SELECT CASE WHEN NOT {_IS_WHOLE} THEN 'ledger' WHEN event = 'refused' THEN 'gate'
                    WHEN event = 'test-review' THEN 'test-guard' WHEN event = 'overridden' THEN 'settings'
                    ELSE 'checkpoint' END AS kind,
                coalesce(nullif({error}, ''), nullif({_field("reasons[0].message")}, ''),
                    nullif({_field("why")}, ''), 'A receipt is damaged.') AS message,
                count(*)
            FROM {self._period} AND CASE WHEN NOT {_IS_WHOLE} THEN 1
                WHEN event = 'refused' THEN {_field("cause")} = '{Cause.GATE_ERROR}'
                WHEN event = 'overridden' THEN 1
                WHEN event IN ('test-review', 'checkpoint') THEN {error} != '' END
            GROUP BY kind, message ORDER BY max(seq) DESC"""
        )
        return [ErrorGroup(*row) for row in rows]

    def _select(self, query: str) -> list[tuple[Any, ...]]:
        return self._ledger.execute(query, self._values)

    def _time_at(self, seq: int) -> float:
        rows = self._ledger.execute("SELECT time FROM receipts WHERE seq >= ? ORDER BY seq LIMIT 1", [seq])
        return seconds_of(rows[0][0])


def first_seq(time_at: Callable[[int], float], last: int, since: float, now: float) -> int:
    """Where a period begins, with no index on time. Every later row is in it, whatever its date.

    Bisection alone would be misled by rows that a wrong clock dated, so probes first find the stretch to
    search. A date in the future proves nothing, and is counted only next to the period or the end.
    """
    probes = [(seq, time_at(seq)) for seq in _probes(last)]
    inside = next((seq for seq, time in probes if since <= time <= now + _CLOCK_SLACK), last + 1)
    before = max((seq for seq, time in probes if seq < inside and time < since), default=0)
    after = min((seq for seq, _ in probes if seq > before), default=inside)
    return bisect_left(range(after), True, before + 1, key=lambda seq: time_at(seq) >= since)


def _probes(last: int) -> list[int]:
    """Every one of the newest rows, then ever fewer: about 400 of a million."""
    found, seq = [], last
    while seq > 0:
        found.append(seq)
        seq -= 1 + (last - seq) // 32
    return found[::-1]


def _paths(findings: str) -> list[str]:
    try:
        return list(dict.fromkeys(str(finding["path"]) for finding in json.loads(findings)))
    except (TypeError, ValueError, KeyError):  # a list too long to record is kept as text
        return []
