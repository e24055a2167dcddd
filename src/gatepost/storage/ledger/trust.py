"""Which project policy files a person has trusted. Trust is in one content, in one project."""

from __future__ import annotations

from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.receipts import Trusted
from gatepost.storage.ledger.store import Ledger


def is_trusted(ledger: Ledger, project: str, digest: str) -> bool:
    return bool(
        ledger.execute("SELECT 1 FROM trusted WHERE project = ? AND digest = ?", (storable(project), digest))
    )


def trust(ledger: Ledger, project: str, digest: str) -> None:
    with ledger.transaction():
        ledger.execute("INSERT OR REPLACE INTO trusted VALUES (?, ?)", (storable(project), digest))
        ledger.record("", Trusted(project, digest))
