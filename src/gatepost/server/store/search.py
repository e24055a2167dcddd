"""The ledger's search, over the receipts of a whole team."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gatepost.server.inbox import Receipt, receipt_view
from gatepost.server.store import chains
from gatepost.server.store.driver import Transaction
from gatepost.server.store.text import fields_of, session_key, shown
from gatepost.storage.ledger.chain import Chain, Row
from gatepost.storage.ledger.reader import envelope_of
from gatepost.storage.ledger.search import Found, Query, Search, Term, follows, literally, marks

_SERVERS_CHAIN = f"(SELECT min(number) FROM chains WHERE agent = '{chains.SERVER}')"


class TeamQuery(Query):
    position = "position"
    time = "substr(r.time, 1, 24)"  # as in the indexes, whose entries PostgreSQL limits

    def __init__(self, tx: Transaction) -> None:
        super().__init__(tx.execute)

    def on_the_servers_chain(self, where: str, values: Sequence[object]) -> list[Found]:
        """Oldest first, and only the sound ones."""
        query = f"SELECT r.position FROM receipts r WHERE r.chain + 0 = {_SERVERS_CHAIN} AND {where}"
        positions = [position for (position,) in self._execute(query, values)]
        found = self._read(positions, is_explained=False) if positions else ()
        return sorted((each for each in found if each.is_sound), key=lambda each: each.row.seq)

    def _same(self, column: str, row: str, other: str) -> str:
        # An index on `about` would be the wrong way to a request's rows.
        return f"{row}.{column}" + " || ''" * (column == "about") + f" = {other}.{column}"

    def _whose(self, search: Search) -> Iterator[Term]:
        if search.session:
            yield Term("r.session_key = ?", [session_key(search.session)])
        if search.agent:
            yield Term("r.about = ?", [search.agent])
        if search.machine:
            yield self._on(search.machine)
        if not search.copies:
            yield Term(f"CASE WHEN r.event = 'answered' THEN {self._original(search)} END IS NULL")

    def _on(self, machine: str) -> Term:
        named = "SELECT DISTINCT agent FROM chains WHERE lower(machine) = lower(?) OR lower(agent) = lower(?)"
        agents = [machine, *(agent for (agent,) in self._execute(named, [machine] * 2))]
        if len(agents) == 1:
            return Term("r.about = ?", agents)
        return Term(
            f"r.about IN ({marks(agents[1:])}) AND lower(?) IN (lower(r.about), lower({self._machine()}))",
            [*agents[1:], machine],
        )

    def _places(self, word: str) -> Iterator[Term]:
        yield from super()._places(word)
        if "\0" in word:
            return
        yield self._containing("r.about", word)
        named = self._containing("machine", word)
        if self._execute(f"SELECT 1 FROM chains WHERE {named.sql} LIMIT 1", named.values):
            its_chains = f"(SELECT number FROM chains WHERE {named.sql})"
            yield Term(f"{self._machines_chain()} IN {its_chains}", named.values)

    def _machines_chain(self) -> str:
        """The server's row about a request belongs to the machine that filed it."""
        filer = self._of_request("requested", self.field("r", "request"), "q.chain")
        return f"CASE WHEN r.chain = {_SERVERS_CHAIN} AND r.about != '' THEN {filer} ELSE r.chain END"

    def _machine(self) -> str:
        return f"(SELECT machine FROM chains WHERE number = (SELECT {self._machines_chain()}))"

    def _filed_as(self) -> str:
        """A machine whose filing joined another request may know it by an id of its own."""
        own = self.field("r", "request")
        return f"coalesce((SELECT request FROM joins WHERE agent = r.about AND id = {own}), {own})"

    def _original(self, search: Search) -> str:
        """The other record of this answer, if that was made where the person gave it.

        Two records that name different people are both shown, since one of them is false.
        """
        relayed = f"{self.field('{0}', 'by')} = 'a person on ' || r.about"
        is_original = f"""CASE WHEN r.chain = {_SERVERS_CHAIN}
            THEN q.chain != r.chain AND {relayed.format("r")}
            ELSE q.chain = {_SERVERS_CHAIN} AND {self.field("q", "by")} = {self.field("r", "by")}
                AND NOT {relayed.format("q")} END"""
        alike = [f"{self.field('q', 'answer')} = {self.field('r', 'answer')}", is_original]
        if search.session:  # a session that joined the request has only its machine's record
            alike.append("q.session = r.session")
        return self._of_request("answered", self._filed_as(), "q.seq", " AND ".join(alike))

    def _read(self, positions: Sequence[int], is_explained: bool = True) -> Iterator[Found]:
        known = f"(SELECT id FROM requests WHERE id = {self._filed_as()} AND agent = r.about)"
        explained = (
            f"{self._unsaid()}, {known}, {self._machine()}" if is_explained else "NULL, NULL, NULL, ''"
        )
        query = f"""SELECT {self._stored()}, {explained}, r.position, r.about, r.session_key,
            c.agent, k.id, c.anchor_seq, c.anchor_hash FROM receipts r
            LEFT JOIN chains c ON c.number = r.chain
            LEFT JOIN checks k ON k.chain = r.chain AND k.agent = c.agent AND k.machine = c.machine
            WHERE r.position IN ({marks(positions)})"""
        for columns in self._execute(query, positions):
            row, (previous, decision, grant, filed_as, machine) = Row(*columns[:6]), columns[6:11]
            position, about, key, agent, name, *anchor = columns[11:]
            is_sound = (
                name is not None
                and follows(Chain(chains.id_in(name), *anchor), previous, row)
                and chains.is_filed_rightly(row, agent, about, key)
            )
            whose = (about, machine or "", agent == chains.SERVER)
            yield Found(row, position, decision, grant, filed_as, is_sound, *whose)


class _OnPostgres(TeamQuery):
    """A cast to JSON would fail on one odd row. In an agent's text each quote is escaped, so ends nothing."""

    time = f'{TeamQuery.time} COLLATE "C"'

    def field(self, row: str, name: str) -> str:
        # A person's name may hold a quote, which is then read as an apostrophe.
        fields = rf"""replace({row}.fields, E'\\"', '''')""" if name == "by" else f"{row}.fields"
        return f"""substr(split_part(split_part({fields}, '"{name}":', 2), '"', 2), 1, 256)"""

    def _by(self, person: str) -> Term:
        return super()._by(person.replace('"', "'").replace("\\", "\\\\"))

    def _reasons_in(self, fields: str) -> str:
        return f"""split_part(split_part({fields}, '"reasons":', 2), '"}}]', 1)"""

    def _containing(self, place: str, text: str) -> Term:
        collation = ' COLLATE "C"' * text.isascii()  # several times faster
        return Term(
            f"lower(({place}){collation}) LIKE lower(?{collation}) ESCAPE '!'", [f"%{literally(text)}%"]
        )


def receipts(tx: Transaction, search: Search) -> list[Receipt]:
    return [shown(receipt_view(each, _as_receipt(each.row))) for each in query_in(tx).find(search)]


def _as_receipt(row: Row) -> Receipt:
    # The envelope comes first in the output, and no field can override it.
    return {**envelope_of(row), **fields_of(row.fields), **envelope_of(row)}


def query_in(tx: Transaction) -> TeamQuery:
    return _OnPostgres(tx) if tx.dialect == "postgresql" else TeamQuery(tx)
