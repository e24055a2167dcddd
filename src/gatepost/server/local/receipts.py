"""The ledger's search results as the inbox's receipts."""

from __future__ import annotations

import os

from gatepost.server.inbox import Receipt, Search, receipt_view
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.reader import as_receipt
from gatepost.storage.ledger.search import Query


def find(ledger: Ledger, search: Search) -> list[Receipt]:
    machine = os.uname().nodename
    if search.agent or search.machine.lower() not in ("", machine.lower()):
        return []
    found = Query(ledger.execute).find(search)
    return [receipt_view(each._replace(machine=machine), as_receipt(each.row)) for each in found]
