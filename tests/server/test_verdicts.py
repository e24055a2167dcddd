# ruff: noqa: F401, F811 - fixtures are imported
"""The count of calls by verdict, which /metrics shows."""

import json
from contextlib import closing

import pytest
from support.store import Store, postgres, sealed, url

from gatepost.server.inbox import Conflict
from gatepost.server.local.inbox import LocalInbox
from gatepost.server.store import schema
from gatepost.storage.ledger import Ledger, pruning, tally

MISLEADING = 'echo \0 \ud800 ,"verdict":"deny"'
ENTRIES = [
    ("decided", {"action": MISLEADING, "verdict": "allow"}),
    ("decided", {"verdict": "ask"}),
    ("reviewed", {"verdict": "deny"}),
    ("decided", {"verdict": "words"}),
    ("decided", {"verdict": "allow"}),
]


def test_a_team_counts_each_call_once_from_before_the_upgrade_too(url, monkeypatch):
    entries = [("s", event, json.dumps(fields)) for event, fields in ENTRIES]
    chain, rows = sealed(*entries, *entries, ("s", "decided", "{"), ("s", "decided", {"verdict": "deny"}))
    with monkeypatch.context() as earlier:
        earlier.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:3])
        with closing(Store(url).database) as database, database.transaction() as tx:
            filled = [(99, "cy", "s", *row) for row in rows[:5]]
            tx.insert(
                "receipts", "chain, about, session_key, seq, time, session, event, fields, hash", filled
            )
    store, peer = Store(url), Store(url)
    with closing(store.database), closing(peer.database):
        assert store.inbox.calls_by_verdict() == {"allow": 2, "ask": 1}
        assert (store.ada.forward(chain, rows[:7]), peer.ada.forward(chain, rows)) == (7, 12)
        with pytest.raises(Conflict):
            store.bob.forward(chain, [rows[0], rows[1]._replace(hash="0" * 64)])
        counted = {"allow": 7, "ask": 3, "deny": 1}
        assert store.inbox.calls_by_verdict() == peer.inbox.calls_by_verdict() == counted


def test_a_machines_count_survives_pruning(home, monkeypatch):
    monkeypatch.setattr(tally, "_ROWS_AT_ONCE", 4)
    monkeypatch.setattr(tally, "_ROWS_WORTH_A_WRITE", 3)
    assert LocalInbox(home.environment).calls_by_verdict() == {}
    with Ledger(home.locations.ledger) as ledger:
        for times in (2, 4):
            for event, fields in ENTRIES * 2:
                ledger.append(event, "s", **fields)
            counted = {"allow": 2 * times, "ask": times, "deny": 0}
            assert LocalInbox(home.environment).calls_by_verdict() == counted
            pruning.prune(ledger, home.locations.archive, pruning.plan(ledger, ledger.last_seq()))
            assert LocalInbox(home.environment).calls_by_verdict() == counted
