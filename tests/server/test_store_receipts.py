# ruff: noqa: F401, F811 - fixtures are imported
import json
from functools import partial

import pytest
from support.store import peer, postgres, race, sealed, store, url

from gatepost.server.inbox import Conflict, NotFound, PauseView, Search
from gatepost.storage.ledger.chain import Chain, Row, verify
from gatepost.storage.ledger.receipts import LoggedIn

CHAIN, ROWS = sealed(*[("s1", "decided", {"action": f"step {n}"}) for n in range(6)])
OPENED = ("s1", "opened", {"host": "codex", "project": "/p"})
PAUSED = ("s1", "paused", {"resume": "pause-1", "reason": "A loop.", "summary": "Ten calls."})


def test_batches_may_overlap_but_not_skip(store):
    assert store.ada.forward(CHAIN, []) == store.ada.forward(CHAIN, ROWS[2:]) == 0
    assert store.ada.forward(CHAIN, ROWS[:3]) == store.ada.forward(CHAIN, ROWS[:2]) == 3
    assert store.ada.forward(CHAIN, ROWS[4:]) == store.ada.forward(CHAIN, []) == 3
    assert store.ada.forward(CHAIN, ROWS[1:]) == 6
    assert store.bob.forward(CHAIN, []) == 0
    [chain] = store.inbox.chains()
    assert (chain.agent, chain.machine, chain.rows, chain.problem) == ("ada", "laptop", 6, None)
    assert chain.head == ROWS[-1].hash


def test_a_pruned_ledger_carries_on(store):
    store.ada.forward(CHAIN, ROWS[:3])
    pruned = Chain(CHAIN.id, 2, ROWS[1].hash)
    assert store.ada.forward(pruned, ROWS[2:]) == store.bob.forward(pruned, ROWS[2:]) == 6
    assert store.inbox.counts()["receipts"] == 10


@pytest.mark.parametrize(
    ("chain", "rows", "problem"),
    [
        (CHAIN, [ROWS[1]._replace(fields="{}")], "row 2 differs"),
        (CHAIN, [ROWS[3]._replace(fields="{}")], "row 4 was edited"),
        (CHAIN, [ROWS[2], ROWS[4]], "row 4 is missing"),
        (CHAIN._replace(anchor_hash="1"), ROWS[3:], "anchor"),
    ],
)
def test_a_mismatch_marks_the_chain(store, chain, rows, problem):
    store.ada.forward(CHAIN, ROWS[:3])
    with pytest.raises(Conflict, match=problem):
        store.ada.forward(chain, rows)
    assert store.ada.forward(CHAIN, []) == 3
    assert problem in store.inbox.chains()[0].problem
    assert store.inbox.counts()["chains_broken"] == 1


def test_racing_copies_of_a_batch_are_held_once(store, peer):
    assert race(*[partial(each.ada.forward, CHAIN, ROWS) for each in (store, peer) * 3]) == [6] * 6
    assert len(store.inbox.receipts(Search())) == 6


def test_the_servers_own_chain_is_whole_after_racing_writers(store, peer):
    race(*[partial(each.inbox.record, LoggedIn("grace", "127.0.0.1")) for each in (store, peer) * 3])
    [chain] = store.inbox.chains()
    rows = store.database.query("SELECT seq, time, session, event, fields, hash FROM receipts ORDER BY seq")
    assert verify(Chain(chain.id, 0, "0" * 64), map(Row._make, rows), 6, chain.head).problem is None


def test_receipts_are_append_only(store):
    store.ada.forward(CHAIN, ROWS)
    for statement in ("UPDATE receipts SET event = ''", "DELETE FROM receipts"):
        with pytest.raises(Exception, match="append-only"), store.database.transaction() as tx:
            tx.execute(statement)


def test_odd_rows_are_held_exactly_and_can_be_shown(store):
    fields = ['{"a": NaN, "b": "\\ud800", "agent": "bob"}', "[1]", "\0\t\\N\n", "[" * 5000]
    chain, rows = sealed(*[("s\0\ud800", "opened", each) for each in fields])
    assert store.ada.forward(chain, rows) == store.ada.forward(chain, rows) == 4
    found = store.inbox.receipts(Search())
    json.dumps(found, allow_nan=False, ensure_ascii=False).encode()
    assert {row["agent"] for row in found} == {"ada"}


def test_search_takes_text_literally_and_pages(store):
    actions = ["100% done", "1000 done", "a_b", "axb", 'say "Été!"', "c:\\dir?"]
    store.ada.forward(*sealed(*[("s1", "decided", {"action": each}) for each in actions], OPENED))

    def found(**search):
        return [row.get("action") for row in store.inbox.receipts(Search(**search))]

    for text, action in [("0%", 0), ("A_B", 2), ('"éTÉ!"', 4), (":\\dir?", 5)]:
        assert found(text=text) == [actions[action]]
    assert found(text="' OR 1=1 --") == found(text="\0") == found(agent="bob") == found(session="s2") == []
    page = store.inbox.receipts(Search(events=("decided",), limit=4))
    assert found(before=page[-1]["position"]) == [actions[1], actions[0]]


def test_a_pause_is_listed_first_until_an_approver_resumes_it(store):
    chain, rows = sealed(OPENED, PAUSED, ("s2", "decided", {}), ("s3", "decided", {}))
    store.ada.forward(chain, rows)
    first, second = store.inbox.sessions(2)
    assert (first.id, first.host, first.project, second.id) == ("s1", "codex", "/p", "s3")
    assert first.pause == PauseView("pause-1", "A loop.", "Ten calls.")
    assert store.inbox.counts()["sessions_paused"] == 1
    store.inbox.resume("pause-1", "grace")
    store.ada.forward(chain, rows)
    assert store.inbox.session("ada", "s1").pause is None
    assert store.ada.news(pauses=["pause-1"])["resumed"] == {"pause-1": "grace"}
    assert store.bob.news(pauses=["pause-1"])["resumed"] == {}
    assert store.inbox.receipts(Search(agent="ada", session="s1"))[0]["by"] == "grace"
    with pytest.raises(NotFound):
        store.inbox.resume("pause-1", "grace")


def test_only_its_own_chain_ends_a_pause(store):
    chain, rows = sealed(PAUSED, ("s1", "resumed", {"by": "terminal"}))
    store.ada.forward(chain, rows[:1])
    store.bob.forward(chain, rows)
    assert store.inbox.session("ada", "s1").pause
    store.ada.forward(chain, rows)
    assert store.inbox.session("ada", "s1").pause is None
