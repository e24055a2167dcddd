# ruff: noqa: F401, F811 - fixtures are imported
"""What someone who can write the database does to it is found, and is not shown as fact."""

import pytest
from support.store import peer, postgres, race, sealed, store, url

from gatepost.server.inbox import Conflict, Search
from gatepost.server.pages.chains import standing_of
from gatepost.server.store import recheck

CHAIN, ROWS = sealed(*[("s1", "decided", {"action": f"step {n}"}) for n in range(8)])
ADAS = "chain = (SELECT number FROM chains WHERE agent = 'ada')"
COLUMNS = "chain, about, session_key, time, session, event, fields, hash"
COPY = f"INSERT INTO receipts ({COLUMNS}, seq) SELECT {COLUMNS}, 9 FROM receipts"
CUT = f"DELETE FROM receipts WHERE {ADAS} AND seq > 6"


@pytest.fixture(autouse=True)
def short_steps(monkeypatch):
    monkeypatch.setattr(recheck, "ROWS_IN_A_STEP", 4)


def tamper(store, script):
    with store.database.transaction() as tx:
        for name in ("update", "delete") if tx.dialect == "sqlite" else ():
            tx.execute(f"DROP TRIGGER IF EXISTS receipts_never_{name}")
        if tx.dialect != "sqlite":
            tx.execute("DROP TRIGGER IF EXISTS receipts_never_change ON receipts")
        for statement in script.split(";"):
            tx.execute(statement)


def problems(store):
    recheck.check_all(store.database)
    return {chain.agent: chain.problem for chain in store.inbox.chains() if chain.problem}


def words(store):
    return standing_of(store.inbox.chain_groups()).words


def test_whole_is_said_only_of_rows_that_were_checked(store, peer):
    store.ada.forward(CHAIN, ROWS[:6])
    assert (words(store), store.inbox.chains()[0].state) == ("No row is verified yet", "unchecked")
    assert race(store.inbox.check_chains, peer.inbox.check_chains) == [True, True]
    assert words(store) == "Chain whole: 6 rows verified"
    store.ada.forward(CHAIN, ROWS)
    [chain] = store.inbox.chains()
    assert (chain.state, chain.checked_rows, chain.rows) == ("unchecked", 6, 8) and chain.checked_at
    assert "whole" not in words(store)
    assert recheck.advance(store.database) is None  # the next pass is not due yet


@pytest.mark.parametrize(
    ("script", "problem", "altered"),
    [
        (f"UPDATE receipts SET fields = '{{}}' WHERE {ADAS} AND seq = 5", "row 5 was edited", [5]),
        (f"UPDATE receipts SET about = 'bob' WHERE {ADAS} AND seq = 2", "row 2 was moved to", [2]),
        (f"UPDATE receipts SET session_key = 'x' WHERE {ADAS} AND seq = 8", "row 8 was moved to", [8]),
        (f"DELETE FROM receipts WHERE {ADAS} AND seq = 4", "row 4 is missing", [5]),
        (f"{COPY} WHERE {ADAS} AND seq = 8", "row 9 was inserted", [9]),
        (CUT, "rows 7 to 8 are missing", []),
        (f"{CUT}; UPDATE chains SET seq = 6, head = '{ROWS[5].hash}' WHERE agent = 'ada'", "entry was", []),
        (f"DELETE FROM receipts WHERE {ADAS}; DELETE FROM chains WHERE agent = 'ada'", "was deleted", []),
        ("UPDATE chains SET machine = 'other' WHERE agent = 'ada'", "entry was", [*range(8, 0, -1)]),
    ],
    ids=["edit", "about", "session", "delete", "insert", "cut", "neat cut", "chain", "machine"],
)
def test_a_change_is_found_in_its_own_chain(store, script, problem, altered):
    store.bob.forward(CHAIN, ROWS)
    store.ada.forward(CHAIN, ROWS)
    assert problems(store) == {}
    tamper(store, script)
    assert [row["seq"] for row in store.inbox.receipts(Search()) if row["altered"]] == altered
    store.bob.forward(*sealed(("s2", "opened", {}), name="later"))
    found = problems(store)
    assert list(found) == ["ada"] and problem in found["ada"]
    assert (words(store), store.inbox.counts()["chains_broken"]) == ("1 chain broken", 1)


def test_acknowledged_damage_stays_visible_and_hides_no_more(store):
    store.ada.forward(CHAIN, ROWS)
    tamper(store, "UPDATE receipts SET event = 'x' WHERE seq = 2")
    problem, number = problems(store)["ada"], store.inbox.chains()[0].number
    with pytest.raises(Conflict, match="another problem"):
        store.inbox.acknowledge(number, "what was shown earlier", "grace", "")
    assert store.inbox.receipts(Search(events=("chain-acknowledged",))) == []
    store.inbox.acknowledge(number, problem, "grace", "A bad disk.")
    assert problems(store) == {} and "whole" not in words(store)
    [said] = store.inbox.chains()[0].acknowledgements
    assert (said.by, said.problem, said.reason) == ("grace", problem, "A bad disk.")
    tamper(store, "UPDATE receipts SET event = 'x' WHERE seq = 7")
    assert "2 faults" in problems(store)["ada"]


def test_a_name_comes_from_the_receipts_and_not_from_the_tables(store):
    approved, forged = store.approved(), store.ada.file(digest="d2", scopes=[["run", "x", "x"]])["id"]
    granted = store.bob.file()
    store.inbox.grant(*store.shown(granted), "grace", 60)
    assert problems(store) == {}
    tamper(store, "UPDATE grants SET granted_by = 'eve'")
    assert "granted by eve, but the receipts name grace" in problems(store)[""]
    tamper(store, "UPDATE requests SET answered_by = 'eve'")
    tamper(store, f"UPDATE requests SET state = 'denied' WHERE id = '{forged}'")
    assert "4 faults" in problems(store)[""]
    names = [store.inbox.request(each).by for each in (approved, granted["id"], forged)]
    assert names == ["grace", "grace", "nobody on record"]
    assert store.bob.claim()["by"] == store.ada.claim()["by"] == "grace"
    tamper(store, "UPDATE receipts SET fields = replace(fields, 'grace', 'eve')")
    assert store.inbox.request(granted["id"]).by == "nobody on record"
