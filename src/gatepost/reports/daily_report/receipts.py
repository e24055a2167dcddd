"""Sums up a period's receipts in SQL, so that few rows reach Python."""

from __future__ import annotations

import json
from typing import Any

from gatepost.core.causes import Cause
from gatepost.core.formatting import seconds_of
from gatepost.reports.daily_report.model import HatchUse, Ran, Refusals, Review, Trouble
from gatepost.reports.daily_report.period import first_seq
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.fields import storable

_HATCH = "allowed-escape-hatch"
_IS_WHOLE = "json_valid(CAST(fields AS TEXT))"


def _field(path: str) -> str:
    """As text, and empty where it is missing. One damaged row must not fail the query."""
    found = f"CASE WHEN {_IS_WHOLE} THEN json_extract(CAST(fields AS TEXT), '$.{path}') END"
    return f"CAST(ifnull({found}, '') AS TEXT)"


class Receipts:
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

    def sessions(self) -> list[Ran]:
        """The latest to be active comes first."""
        rows = self._select(
            f"""SELECT CAST(name AS TEXT), {_field("host")}, {_field("project")}, ended,
                calls, refused, failed, max(0, started - completed)
            FROM (
                SELECT session AS name, max(time) AS ended, max(seq) AS last,
                    max(CASE WHEN event IN ('decided', 'opened') THEN seq END) AS named,
                    sum(event = 'decided') AS calls, sum(event = 'refused') AS refused,
                    sum(event = 'completed' AND instr(fields, '"failed":true') > 0) AS failed,
                    sum(event = 'started') AS started, sum(event = 'completed') AS completed
                FROM {self._period} GROUP BY session HAVING calls OR refused OR completed
            ) LEFT JOIN receipts ON seq = named ORDER BY last DESC"""
        )
        return [
            Ran(name, host, project, seconds_of(at), *counts) for name, host, project, at, *counts in rows
        ]

    def refusals(self) -> list[Refusals]:
        """The commonest comes first. Those that the gate's own trouble caused are among the `errors`."""
        rows = self._select(
            f"""SELECT cause, rule, times, sessions, unparked,
                CAST(session AS TEXT), {_field("action")}, {_field("reasons[0].message")}
            FROM (
                SELECT {_field("cause")} AS cause, {_field("reasons[0].rule")} AS rule, count(*) AS times,
                    count(DISTINCT session) AS sessions, sum({_field("request")} = '') AS unparked,
                    max(seq) AS last
                FROM {self._period} AND event = 'refused' GROUP BY cause, rule
            ) JOIN receipts ON seq = last
            WHERE cause NOT IN ('', '{Cause.GATE_ERROR}') ORDER BY times DESC, last DESC"""
        )
        return [Refusals(*row) for row in rows]

    def tests(self) -> tuple[list[Review], list[HatchUse]]:
        """Each session's last review, the open ones first, and every use of the hatch, newest first."""
        names = ", ".join(map(_field, ("outcome", "verdict", "by", "reason", "findings")))
        rows = self._select(
            f"""SELECT CAST(session AS TEXT), time, event, {names} FROM {self._period}
            AND event IN ('test-review', '{_HATCH}') AND {_IS_WHOLE} ORDER BY seq DESC"""
        )
        reviews: dict[str, Review] = {}
        uses, allowed_later = [], set()
        for session, time, event, outcome, verdict, by, reason, findings in rows:
            if event == _HATCH:
                uses.append(HatchUse(session, seconds_of(time), by, reason, _paths(findings)))
                if by in ("terminal", "command"):  # a standing leave covers no malicious finding
                    allowed_later.add(session)
            elif outcome != "error" and session not in reviews:
                is_open = outcome != "passed" and session not in allowed_later
                reviews[session] = Review(
                    session, seconds_of(time), outcome, verdict, _paths(findings), is_open
                )
        return sorted(reviews.values(), key=lambda review: not review.is_open), uses

    def errors(self) -> list[Trouble]:
        error = _field("error")
        rows = self._select(
            f"""SELECT CASE WHEN NOT {_IS_WHOLE} THEN 'ledger' WHEN event = 'refused' THEN 'gate'
                    WHEN event = 'test-review' THEN 'test-guard' ELSE 'checkpoint' END AS kind,
                coalesce(nullif({error}, ''), nullif({_field("reasons[0].message")}, ''),
                    'A receipt is damaged.') AS message,
                count(*)
            FROM {self._period} AND CASE WHEN NOT {_IS_WHOLE} THEN 1
                WHEN event = 'refused' THEN {_field("cause")} = '{Cause.GATE_ERROR}'
                WHEN event IN ('test-review', 'checkpoint') THEN {error} != '' END
            GROUP BY kind, message ORDER BY max(seq) DESC"""
        )
        return [Trouble(*row) for row in rows]

    def _select(self, query: str) -> list[tuple[Any, ...]]:
        return self._ledger.execute(query, self._values)

    def _time_at(self, seq: int) -> float:
        rows = self._ledger.execute("SELECT time FROM receipts WHERE seq >= ? ORDER BY seq LIMIT 1", [seq])
        return seconds_of(rows[0][0])


def _paths(findings: str) -> list[str]:
    try:
        return list(dict.fromkeys(str(finding["path"]) for finding in json.loads(findings)))
    except (TypeError, ValueError, KeyError):  # a list too long to record is kept as text
        return []
