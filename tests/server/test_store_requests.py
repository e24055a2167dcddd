# ruff: noqa: F401, F811 - fixtures are imported
import time
from functools import partial

import pytest
from support.store import FILING, peer, postgres, race, store, url

from gatepost.server.inbox import Conflict, NotFound, Search
from gatepost.server.store import chains

WIDER = [["delete", "/", "delete everything"]]
NARROWER = [["delete", "/data/old", "delete /data/old"]]


def later(monkeypatch, seconds):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + seconds)


def test_an_approval_is_spent_once_and_its_receipt_is_on_the_timeline(store):
    standing = store.ada.file()
    [view] = store.inbox.pending()
    assert (view.agent, view.covers, view.details) == ("ada", ["delete /data"], [("Options", ["a"])])
    assert store.inbox.counts()["requests_pending"] == 1
    assert store.ada.claim() == {}
    store.inbox.approve(view.id, view.digest, "grace")
    assert store.ada.claim(digest="other") == {}
    assert store.ada.claim(scopes=NARROWER) == {"request": standing["id"], "by": "grace"}
    assert store.ada.claim() == {}
    [row] = store.inbox.receipts(Search(agent="ada", session="s1"))
    assert (row["event"], row["answer"], row["by"], row["agent"]) == ("answered", "approved", "grace", "ada")
    assert store.inbox.session("ada", "s1").host == "claude"
    with pytest.raises(Conflict, match="already claimed"):
        store.inbox.deny(view.id, view.digest, "grace", "")


def test_an_answer_without_its_receipt_does_not_happen(store, monkeypatch):
    standing = store.ada.file()
    monkeypatch.setattr(chains, "record", lambda *_: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        store.inbox.approve(*store.shown(standing), "grace")
    assert store.ada.claim() == {}


def test_an_answer_is_bound_to_what_was_shown(store):
    first = store.ada.file()
    shown = store.shown(first)
    assert store.ada.file(loses=["notes.txt"]) == first
    assert store.shown(first) == shown
    assert store.ada.file(session="s2") == first
    with pytest.raises(Conflict, match="changed since"):
        store.inbox.approve(*shown, "grace")


def test_a_denial_reaches_the_agent_and_can_be_taken_back(store):
    standing = store.ada.file()
    store.inbox.deny(*store.shown(standing), "grace", "not today")
    denied = {"id": standing["id"], "state": "denied", "reason": "not today", "by": "grace"}
    assert store.ada.news({standing["id"]: "pending"})["requests"] == [denied]
    assert store.ada.news({standing["id"]: "denied"})["requests"] == []
    store.inbox.approve(*store.shown(standing), "grace")
    assert store.ada.claim()


def test_a_filing_has_its_effect_once_even_if_it_joined_another(store):
    assert store.ada.file(id="a") == store.ada.file(id="a", may_join=False) == store.ada.file(id="b")
    assert store.ada.file(id="c", may_join=False)["id"] == "c"
    store.inbox.approve(*store.shown({"id": "a"}), "grace")
    store.ada.claim()
    assert store.ada.file(id="b")["state"] == "claimed"
    assert [each["id"] for each in store.ada.news({"b": "pending"})["requests"]] == ["b"]
    with pytest.raises(Conflict):
        store.ada.file(id="a", digest="other")


@pytest.mark.parametrize("seconds", [61, -3600])
def test_an_approval_expires_whichever_way_the_clock_goes(store, monkeypatch, seconds):
    request = store.approved()
    later(monkeypatch, seconds)
    assert store.ada.claim() == {}
    assert store.inbox.request(request).state == "expired"


def test_a_call_that_now_reaches_further_expires_its_approval(store):
    request = store.approved()
    assert store.ada.claim(scopes=WIDER) == store.ada.claim(extent=["loses:1"]) == {}
    assert store.ada.file()["id"] == request
    assert store.ada.file(scopes=WIDER)["state"] == "pending"
    assert store.inbox.request(request).state == "expired"


def test_a_denial_outranks_a_grant_for_as_long_as_that_lasts(store, monkeypatch):
    denied = store.ada.file(digest="d2", session="s2", scopes=NARROWER)
    store.inbox.deny(*store.shown(denied), "grace", "Keep it.")
    store.inbox.grant(*store.shown(store.ada.file()), "grace", 30 * 86_400)
    later(monkeypatch, 20 * 86_400)
    assert store.ada.claim(execution="k")["denial"]["reason"] == "Keep it."
    assert store.ada.claim(execution="k", scopes=[["delete", "/data/new", "delete /data/new"]])["grants"]


def test_a_withdrawal_expires_a_pending_or_approved_request(store):
    for request in (store.approved(), store.ada.file(digest="d2")["id"]):
        store.ada.send("withdrawals", {"id": request})
        store.ada.send("withdrawals", {"id": request})
        assert store.inbox.request(request).state == "expired"


def test_an_agent_neither_reads_nor_affects_anothers(store):
    request = store.approved(execution="k")
    assert store.bob.claim() == {}
    assert store.bob.news({request: "pending"})["requests"] == []
    assert store.bob.file()["id"] != request
    store.bob.send("withdrawals", {"id": request})
    with pytest.raises(Conflict):
        store.bob.file(id=request, may_join=False)
    assert store.ada.claim(id="same", execution="k")["request"] == request
    assert store.bob.claim(id="same") == {}
    store.bob.send("executions/forget", {"key": "k"})
    store.bob.send("executions/end", {"key": "k", "status": "failed", "value": "0"})
    store.ada.send("executions/end", {"key": "k", "status": "completed", "value": "42"})
    ended = {"key": "k", "status": "completed"}
    assert store.ada.send("executions/find", {"key": "k"}) == {"execution": ended | {"value": "42"}}
    assert store.bob.file(execution="k") == {"execution": ended | {"value": None}}


@pytest.mark.parametrize("seconds", [None, 600])
def test_a_grant_covers_its_agent_project_and_scopes_until_revoked(store, seconds):
    standing = store.ada.file()
    store.inbox.grant(*store.shown(standing), "grace", seconds)
    assert store.ada.claim(digest="d2", scopes=NARROWER) == {"grants": [standing["id"]], "by": "grace"}
    assert bool(store.ada.claim(session="s2")) == bool(seconds)
    assert store.bob.claim() == store.ada.claim(scopes=WIDER) == store.ada.claim(project="/q") == {}
    assert store.ada.claim(scopes=[]) == {}
    [grant] = store.inbox.grants()
    store.inbox.revoke(grant.id, "heidi")
    assert store.ada.claim() == {}
    assert store.inbox.receipts(Search(agent="ada", session="s1"))[0]["by"] == "heidi"
    with pytest.raises(NotFound):
        store.inbox.revoke(grant.id, "heidi")


def test_a_result_expires_but_the_execution_is_remembered(store, monkeypatch):
    store.approved()
    store.ada.claim(execution="k")
    store.ada.send("executions/end", {"key": "k", "status": "completed", "value": "42"})
    store.ada.send("executions/forget", {"key": "k"})
    assert store.ada.claim(execution="k")["execution"]["value"] == "42"
    later(monkeypatch, 31 * 86400)
    assert store.ada.claim(execution="k") == {"execution": {"key": "k", "status": "completed", "value": None}}
    store.ada.send("executions/end", {"key": "other", "status": "completed", "value": None})
    assert store.database.query("SELECT value FROM executions") == [(None,)]


def test_racing_claims_spend_one_approval_once(store, peer):
    for _ in range(5):
        store.approved()
        assert sum(map(bool, race(*[store.ada.claim, peer.ada.claim] * 3))) == 1


def test_racing_copies_of_a_claim_all_get_its_answer(store, peer):
    request = store.approved()
    copies = [partial(each.ada.claim, id="same", execution="k") for each in (store, peer) * 3]
    assert race(*copies) == [{"request": request, "by": "grace"}] * 6


def test_a_late_copy_of_an_empty_claim_spends_nothing(store):
    assert store.ada.claim(id="early") == {}
    store.approved()
    assert store.ada.claim(id="early") == {}
    assert store.ada.claim()


def test_two_approved_agents_racing_for_one_execution_begin_it_once(store, peer):
    for key in "abcde":
        ids = [store.approved(machine, digest=key) for machine in (store.ada, store.bob)]
        answers = race(*[partial(each.claim, digest=key, execution=key) for each in (store.ada, peer.bob)])
        assert sorted("execution" in answer for answer in answers) == [False, True]
        assert sorted(store.inbox.request(each).state for each in ids) == ["approved", "claimed"]


def test_racing_filings_become_one_request(store, peer):
    assert len({standing["id"] for standing in race(*[store.ada.file, peer.ada.file] * 3)}) == 1


def test_text_that_a_database_would_refuse_is_kept_and_can_be_shown(store):
    odd = "a\0\ud800\uffff0041" + "".join(map(chr, range(0x4E00, 0x6000)))
    call = {"session": odd, "project": odd, "scopes": [["k", odd, odd]], "execution": odd}
    standing = store.ada.file(action=odd, **call)
    view = store.inbox.request(standing["id"])
    assert view.action.encode().startswith(b"a\0\\ud800")
    store.inbox.grant(view.id, view.digest, "grace", None)
    assert store.ada.claim(**call)["grants"]
    assert store.inbox.session("ada", view.session).id == view.session
    assert store.inbox.receipts(Search(session=view.session))
    with pytest.raises(NotFound):
        store.inbox.request(odd)


def test_a_malformed_message_is_refused_with_its_cause(store):
    filing = FILING | {"id": "a"}
    for route, message, cause in [
        ("hello", b"{", "not JSON"),
        ("hello", b"[" * 100_000, "not JSON"),
        ("news", [], "Expected `object`"),
        ("news", {"requests": {}, "pauses": [], "wait": float("nan")}, "wait"),
        ("claims", {"id": "a"}, "missing required field `digest`"),
        ("requests", filing | {"id": "../a"}, "$.id"),
        ("requests", filing | {"id": "a\n"}, "$.id"),
        ("requests", filing | {"digest": "d" * 256}, "$.digest"),
        ("requests", filing | {"loses": "\ud800"}, "$.loses"),
        ("requests", filing | {"\ud800": 1}, "lone surrogate"),
        ("executions/end", {"key": "k", "status": None, "value": None}, "$.status"),
        ("requests", filing | {"scopes": [["a", "b"]]}, "scopes[0]"),
        ("requests", filing | {"reasons": [{}]}, "`rule`"),
        ("requests", filing | {"valid_for": True}, "valid_for"),
        ("receipts", {"chain": ["c", 2**70, ""], "machine": "", "rows": []}, "chain[1]"),
        ("receipts", {"chain": ["c", 0, ""], "machine": "", "rows": [[1, *"abcde"]] * 2}, "rising"),
    ]:
        assert cause in store.ada.send(route, message, 400)["error"]
