"""The ledger's search results as the inbox's receipts."""

from __future__ import annotations

from gatepost.server.inbox import Receipt, Search
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.reader import as_receipt
from gatepost.storage.ledger.search import find_rows


def find(ledger: Ledger, search: Search) -> list[Receipt]:
    if search.agent:
        return []
    rows = find_rows(
        ledger,
        text=search.text,
        events=search.events,
        session=search.session,
        before=search.before,
        limit=search.limit,
    )
    return [{**as_receipt(row), "agent": "", "position": row.seq} for row in rows]
