# ruff: noqa: F401, F811 - fixtures are imported
"""A call's life on the server: reserved, started, lapsed, settled, and ended late."""

import time
from contextlib import closing
from functools import partial

import pytest
from support.store import Store, peer, postgres, race, store, url

from gatepost.server.inbox import Conflict, NotFound, Search
from gatepost.server.store import open_database, schema

FREE = {"execution": None}
CALL = {"session": "s1", "call_id": "c1", "action": "credit 5", "machine": "pod", "lease": 600}


def begin(machine, holder, key="k", starts=True, **more):
    terms = {"starts": starts, "is_claimed": False, "may_reuse_id": False}
    return machine.send("executions/begin", CALL | terms | {"key": key, "holder": holder} | more)


def end(machine, holder, status="failed"):
    machine.send("executions/end", {"key": "k", "holder": holder, "status": status, "value": "1"})


def found(machine):
    return machine.send("executions/find", {"key": "k"})["execution"]


def late_endings(store):
    return [row.get("ran_again", False) for row in store.inbox.receipts(Search(events=("ended-late",)))]


def test_of_racing_calls_under_one_id_one_starts(store, peer):
    calls = [partial(begin, (store.ada, peer.bob)[n % 2], f"h{n}", key=f"k{n % 3}") for n in range(6)]
    assert race(*calls).count(FREE) == 1


def test_only_a_call_that_started_becomes_unknown(store):
    assert begin(store.ada, "never started", starts=False, lease=0) == FREE
    assert (store.inbox.unknown(), found(store.ada)) == ([], None)
    assert begin(store.ada, "h") == begin(store.ada, "h") == FREE
    with pytest.raises(Conflict, match="still running"):
        store.inbox.settle("k", False, "grace")
    store.bob.send("executions/renew", {"key": "k", "holder": "h", "lease": 0})
    assert store.inbox.unknown() == []
    store.ada.send("executions/renew", {"key": "k", "holder": "h", "lease": 0})
    assert [(each.agent, each.machine, each.action) for each in store.inbox.unknown()] == [
        ("ada", "pod", "credit 5")
    ]
    assert begin(store.ada, "next")["execution"]["is_unknown"]


@pytest.mark.parametrize("happened", [True, False])
def test_a_late_ending_replaces_a_persons_finding(store, happened):
    begin(store.ada, "h", lease=0)
    store.inbox.settle("k", happened, "grace")
    with pytest.raises(NotFound):
        store.inbox.settle("k", not happened, "heidi")
    end(store.ada, "h"), end(store.ada, "h")
    assert begin(store.ada, "next")["execution"] == {"key": "k", "status": "failed", "value": "1"}
    assert late_endings(store) == [False]


def test_an_overruled_worker_that_lives_keeps_its_call_unless_a_repeat_has_started(store):
    begin(store.ada, "h", lease=0)
    store.inbox.settle("k", False, "grace")
    store.ada.send("executions/renew", {"key": "k", "holder": "h", "lease": 600})
    assert begin(store.ada, "next") != FREE
    store.ada.send("executions/renew", {"key": "k", "holder": "h", "lease": 0})
    store.inbox.settle("k", False, "grace")
    assert begin(store.ada, "next") == FREE
    store.ada.send("executions/forget", {"key": "k", "holder": "h"})
    end(store.ada, "h"), end(store.ada, "h")
    assert (found(store.ada)["status"], late_endings(store)) == (None, [True])
    end(store.ada, "next", "completed")
    assert found(store.ada)["status"] == "completed"


def test_calls_from_before_leases_are_kept(url, monkeypatch):
    before = next(n for n, each in enumerate(schema.MIGRATIONS) if each["sqlite"] is schema._LEASES)
    with monkeypatch.context() as earlier:
        earlier.setattr(schema, "MIGRATIONS", schema.MIGRATIONS[:before])
        with closing(open_database(url)) as database, database.transaction() as tx:
            tx.execute("INSERT INTO executions VALUES ('k', 'ada', 'completed', '7', ?)", [time.time()])
            tx.execute("INSERT INTO executions (key, agent) VALUES ('lost', 'ada')")
    with closing((store := Store(url)).database):
        assert found(store.ada) == {"key": "k", "status": "completed", "value": "7"}
        assert [each.id for each in store.inbox.unknown()] == ["lost"]
        store.ada.send("executions/end", {"key": "lost", "status": "completed", "value": None})
        assert store.inbox.unknown() == []
