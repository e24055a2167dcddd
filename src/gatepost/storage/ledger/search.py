"""Paged search of receipts, in time order. A team's server runs the same query over its own table.

What a row leaves unsaid, such as an answer's rule or who gave a grant, is looked up in the rows around it.
So rows of any age are found alike, and nothing is believed that no hash covers.
"""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any, NamedTuple

from gatepost.storage.ledger.chain import Chain, Row, seal
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.reader import Receipt, as_receipt

Execute = Callable[[str, Sequence[object]], list[tuple[Any, ...]]]

MOST_WORDS = 20
_LARGEST_INTEGER = 2**63 - 1
_LONGEST_WORD = 1000  # SQLite refuses a very long pattern
_ROWS_TO_A_DECISION = 1000  # a call's rows follow its decision at once, but for those of calls beside it
# A column is read only for a word that it could hold.
_SHAPES = {"event": r"[\w-]+", "time": r"[\dTZ:.-]+", "hash": r"[\da-f]+"}


@dataclass(frozen=True)
class Search:
    """The newest first. An empty member does not narrow it."""

    text: str = ""  # each of its words, anywhere in the row, in any case
    events: tuple[str, ...] = ()
    session: str | None = None
    agent: str | None = None
    before: int | None = None  # a receipt's `position`: only rows that are older
    limit: int = 50
    after: int | None = None  # likewise: the rows that come next
    person: str = ""
    machine: str = ""  # its host name or its agent's
    rule: str = ""
    since: str = ""  # these two are written as a row's `time` is; `until` is left out
    until: str = ""
    copies: bool = False  # both records of an answer: the server's and the machine's


class Found(NamedTuple):
    row: Row
    position: int
    decision: str | None  # the fields of the decision that an answer or a claim is about
    grant: str | None  # the fields of the answer that gave a claim's grant
    filed_as: str | None  # the id of its request, if the inbox has that
    is_sound: bool  # it follows from the row before it
    agent: str = ""
    machine: str = ""
    is_the_servers: bool = False


class Term(NamedTuple):
    sql: str
    values: Sequence[object] = ()


def explained(found: Found, receipt: Receipt) -> Receipt:
    """With the rules and the grant's giver, where its own row leaves them unsaid."""
    return receipt | {
        name: as_receipt(found.row._replace(fields=fields)).get(name)
        for name, fields in (("reasons", found.decision), ("by", found.grant))
        if fields and not receipt.get(name)
    }


def row_time(moment: datetime) -> str:
    """For `since` and `until`."""
    return moment.astimezone(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def joined(operator: str, terms: Iterable[Term]) -> Term:
    parts = list(terms)
    sql = f" {operator} ".join(f"({part.sql})" for part in parts)
    return Term(sql or "TRUE", [value for part in parts for value in part.values])


def marks(values: Iterable[object]) -> str:
    return ", ".join("?" for _ in values)


def literally(text: str) -> str:
    """For a pattern with `ESCAPE '!'`."""
    return re.sub("[!%_]", r"!\g<0>", text)


def follows(chain: Chain, previous_hash: str | None, row: Row) -> bool:
    previous = chain.anchor_hash if row.seq == chain.anchor_seq + 1 else previous_hash
    return previous is not None and row.hash == seal(chain, previous, row)


class Query:
    """Over one machine's ledger. In the SQL, `r` is the row that may be found."""

    position = "seq"
    time = "r.time"
    by_request = "receipts"  # has the `requested` and `answered` rows, with an index on their request

    def __init__(self, execute: Execute) -> None:
        self._execute = execute

    def find(self, search: Search) -> list[Found]:
        where, way = joined("AND", self._terms(search)), "DESC" if search.after is None else "ASC"
        page = self._execute(
            f"SELECT r.{self.position} FROM receipts r WHERE {where.sql} "
            f"ORDER BY {self.time} {way}, r.{self.position} {way} LIMIT ?",
            [*where.values, _clamped(search.limit)],
        )
        positions = [position for (position,) in (page if search.after is None else reversed(page))]
        found = {each.position: each for each in self._read(positions)} if positions else {}
        return [found[position] for position in positions if position in found]

    def field(self, row: str, name: str) -> str:
        """Text, or a list's first. For `request`, this is the expression that `receipts_by_request` holds."""
        path = f"$.{name}" + "[0]" * (name == "grants")
        return f"CASE WHEN json_valid({row}.fields) THEN json_extract({row}.fields, '{path}') END"

    def _reasons_in(self, fields: str) -> str:
        return f"CASE WHEN json_valid({fields}) THEN json_extract({fields}, '$.reasons') END"

    def _same(self, column: str, row: str, other: str) -> str:
        """A machine's ledger has one chain, about one agent."""
        return "TRUE"

    def _terms(self, search: Search) -> Iterator[Term]:
        yield from self._whose(search)
        if search.events:
            yield Term(f"r.event IN ({marks(search.events)})", [*map(storable, search.events)])
        if search.since:
            yield Term(f"{self.time} >= ?", [search.since])
        if search.until:
            yield Term(f"{self.time} < ?", [search.until])
        if search.before is not None:
            yield self._beyond("<", _clamped(search.before))
        if search.after is not None:
            yield self._beyond(">", _clamped(search.after))
        if search.person:
            yield self._by(storable(search.person))
        if search.rule:
            yield self._under(storable(search.rule))
        for word in dict.fromkeys(search.text.split()):
            yield joined("OR", self._places(storable(word[:_LONGEST_WORD])))

    def _whose(self, search: Search) -> Iterator[Term]:
        if search.session:
            yield Term("r.session = ?", [storable(search.session)])

    def _beyond(self, side: str, position: int) -> Term:
        """A page goes on from a row, so rows that arrive meanwhile shift nothing."""
        for (time,) in self._execute(
            f"SELECT {self.time} FROM receipts r WHERE {self.position} = ?", [position]
        ):
            return Term(f"({self.time}, r.{self.position}) {side} (?, ?)", [time, position])
        return Term(f"r.{self.position} {side} ?", [position])

    def _by(self, person: str) -> Term:
        """A call under several grants lists their givers."""
        named = f"""CASE WHEN r.event IN ('logged-in', 'passkey-added') THEN {self.field("r", "name")}
            WHEN r.fields LIKE '%"by":%' THEN {self.field("r", "by")} ELSE {self._granted_by()} END"""
        return self._containing(f"', ' || {named} || ', '", f", {person}, ")

    def _under(self, rule: str) -> Term:
        spelled = json.dumps(rule, ensure_ascii=False)
        texts = [f'"rule":{spelled}', f'"rule": {spelled}']
        place = f"CASE WHEN {self._lacks_reasons()} THEN {self._decision()} ELSE r.fields END"
        return joined("OR", (Term(f"{place} LIKE ? ESCAPE '!'", [f"%{literally(each)}%"]) for each in texts))

    def _places(self, word: str) -> Iterator[Term]:
        # Fields are JSON: a word may be part of a value, where it is escaped, or copied from `log --json`.
        escaped = json.dumps(word, ensure_ascii=False)[1:-1]
        for spelling in dict.fromkeys([escaped, *[word] * word.isprintable()]):
            yield self._containing("r.fields", spelling)
        if "\0" not in word:
            yield self._containing("r.session", word)
        for column, shape in _SHAPES.items():
            if re.fullmatch(shape, word, re.I):
                yield self._containing(f"r.{column}", word)
        unsaid = f"coalesce({self._decision(self._reasons_in('d.fields'))}, '')"
        unsaid += f" || ' ' || coalesce({self._granted_by()}, '')"
        yield joined("AND", [Term(self._lacks_reasons()), self._containing(unsaid, escaped)])

    def _containing(self, place: str, text: str) -> Term:
        # LIKE knows the cases of ASCII only, so any other character is a wildcard to it.
        pattern = "%" + re.sub(r"[^\0-\x7f]", "_", literally(text)) + "%"
        if text.isascii():
            return Term(f"({place}) LIKE ? ESCAPE '!'", [pattern])
        # GLOB decides, but is 30 times slower: it sees only what passes the cheaper tests.
        is_wide = f"length({place}) < length(CAST({place} AS BLOB))"
        exactly = f"*{''.join(map(_in_any_case, text))}*"
        return Term(f"({place}) LIKE ? ESCAPE '!' AND {is_wide} AND ({place}) GLOB ?", [pattern, exactly])

    def _lacks_reasons(self) -> str:
        return """r.event IN ('answered', 'claimed') AND r.fields NOT LIKE '%"reasons":%'"""

    def _decision(self, what: str = "d.fields") -> str:
        """Of the call that filed the row's request; or, under a grant, of its own call."""

        def before(row: str) -> str:
            return f"""(SELECT {what} FROM receipts d WHERE {self._same("chain", "d", row)}
                AND d.seq < {row}.seq AND d.seq > {row}.seq - {_ROWS_TO_A_DECISION}
                AND d.event || '' = 'decided' AND d.session = {row}.session
                AND {self.field("d", "digest")} = {self.field(row, "digest")} ORDER BY d.seq DESC LIMIT 1)"""

        filed = self._of_request("requested", self.field("r", "request"), before("q"))
        return f"coalesce(CASE WHEN r.event = 'claimed' THEN {before('r')} END, {filed})"

    def _granted_by(self) -> str:
        return self._grant(self.field("q", "by"))

    def _grant(self, what: str) -> str:
        """`what`, from the answer `q` that gave the first of the row's grants."""
        is_grant = f"{self.field('q', 'answer')} = 'granted'"
        answer = self._of_request("answered", self.field("r", "grants"), what, is_grant)
        return f"""CASE WHEN r.event = 'claimed' AND r.fields LIKE '%"grants":%' THEN {answer} END"""

    def _of_request(self, event: str, request: str, what: str, where: str = "TRUE") -> str:
        """`what`, from a row `q` of that event about that request."""
        return f"""(SELECT max({what}) FROM {self.by_request} q WHERE {self.field("q", "request")} = {request}
            AND q.event = '{event}' AND {self._same("about", "q", "r")} AND {where})"""

    def _stored(self) -> str:
        """The row, whatever was edited into it, and the hash before it."""
        return f"""r.seq, {", ".join(f"CAST(r.{name} AS TEXT)" for name in Row._fields[1:])},
            (SELECT CAST(hash AS TEXT) FROM receipts p
                WHERE {self._same("chain", "p", "r")} AND p.seq = r.seq - 1)"""

    def _unsaid(self) -> str:
        decision = f"CASE WHEN {self._lacks_reasons()} THEN CAST({self._decision()} AS TEXT) END"
        return f"{decision}, {self._grant('CAST(q.fields AS TEXT)')}"

    def _read(self, positions: Sequence[int]) -> Iterator[Found]:
        known = f"(SELECT id FROM requests WHERE id = {self.field('r', 'request')})"
        query = f"""SELECT {self._stored()}, {self._unsaid()}, {known}, c.id, c.anchor_seq, c.anchor_hash
            FROM receipts r, chain c WHERE r.seq IN ({marks(positions)})"""
        for columns in self._execute(query, positions):
            row, (previous, decision, grant, filed_as) = Row(*columns[:6]), columns[6:10]
            is_sound = follows(Chain(*columns[10:]), previous, row)
            yield Found(row, row.seq, decision, grant, filed_as, is_sound)


class ArchiveQuery(Query):
    """An archive is never written, so what it lacks of a ledger is made in temporary tables."""

    by_request = "asks"

    def __init__(self, execute: Execute) -> None:
        super().__init__(execute)
        execute("CREATE TEMP TABLE requests (id TEXT)", ())
        execute(
            "CREATE TEMP TABLE asks AS SELECT * FROM receipts WHERE event IN ('requested', 'answered')", ()
        )
        request = self.field("asks", "request").replace("asks.", "")
        execute(f"CREATE INDEX temp.asks_by_request ON asks ({request}, event)", ())


def _clamped(number: int) -> int:
    return max(0, min(number, _LARGEST_INTEGER))


def _in_any_case(char: str) -> str:
    cases = {each for each in (char, char.lower(), char.upper()) if len(each) == 1}
    return f"[{''.join(cases)}]" if len(cases) > 1 or char in "*?[" else char
