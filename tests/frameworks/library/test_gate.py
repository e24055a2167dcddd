"""`Gate`, with a real ledger. A payment is a line in a list, or in a file of the throw-away home."""

import asyncio
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import gatepost
from gatepost import Gate, Refused

REFUND = ("payment_refund", {"amount": 10})


@pytest.fixture(autouse=True)
def in_the_project(home, monkeypatch):
    monkeypatch.setattr("os.environ", home.environment)
    monkeypatch.chdir(home.project)


@pytest.fixture
def paid():
    return []


@pytest.fixture
def refund(paid):
    return lambda amount: paid.append(amount) or {"paid": amount}


def test_a_yes_pays_once_and_a_replay_returns_the_first_outcome(refund, paid):
    heard = []
    gate = Gate("s", lambda request: request.arguments == {"amount": 10}, listener=heard.append)
    first, again = (gate.call(*REFUND, refund, call_id="c1") for _ in range(2))
    assert (first.status, first.value, again.value, again.is_replay) == (
        "completed",
        {"paid": 10},
        {"paid": 10},
        True,
    )
    assert [event.type for event in heard] == ["confirmation_request", "confirmation_result"]
    assert heard == first.events
    assert gate.call("payment_refund", {"amount": 9000}, refund, call_id="c2").status == "refused"
    assert paid == [10]


def hangs(request):
    time.sleep(2)
    return True


@pytest.mark.parametrize(
    "approver", [lambda _: False, lambda _: "yes", lambda _: None, lambda _: 1 / 0, hangs]
)
def test_nothing_but_true_approves(home, refund, paid, approver):
    gate = Gate("s", approver, policy={"approvals": {"timeout": 0.2}})
    with home.untouched():
        outcome = gate.call(*REFUND, refund)
    assert (outcome.status, outcome.value["error_type"], outcome.value["exit_code"]) == (
        "refused",
        "permission_denied",
        126,
    )
    assert (paid, len(home.receipts("refused"))) == ([], 1)


def test_six_repeats_of_a_refused_call_prompt_once(refund):
    asked = []
    gate = Gate("s", asked.append)
    assert {gate.call(*REFUND, refund, call_id=f"c{n}").status for n in range(6)} == {"refused"}
    assert len(asked) == 1


@pytest.mark.parametrize("tool", ["payment_refund", "named_in_code"])
def test_with_no_approver_it_is_parked_until_a_person_approves(home, refund, paid, tool):
    gate = Gate("s", policy={"rule": [{"tool": "named_in_code", "verdict": "ask"}]})
    parked = gate.call(tool, {"amount": 10}, refund, call_id="c1")
    assert (parked.status, paid) == ("parked", [])
    home.confirm("approve", parked.request_id)
    with ThreadPoolExecutor(8) as pool:
        outcomes = list(pool.map(lambda _: gate.call(tool, {"amount": 10}, refund, call_id="c1"), range(8)))
    assert {outcome.status for outcome in outcomes} <= {"completed", "unknown"}
    assert (paid, home.listed("pending")) == ([10], [])


def test_an_applications_answer_is_for_the_arguments_that_were_parked(refund, paid):
    gate = Gate("s")
    gate.call(*REFUND, refund, call_id="c1")
    for _ in range(2):
        gate.answer("c1", True)
        assert gate.call("payment_refund", {"amount": 9000}, refund, call_id="c1").status == "parked"
    assert (gate.call(*REFUND, refund, call_id="c1").status, paid) == ("completed", [10])


def test_an_answer_to_an_id_that_two_waiting_calls_share_approves_neither(paid):
    gate, refund = Gate("s"), lambda amount: paid.append(amount)
    for amount in (9000, 10):
        gate.call("payment_refund", {"amount": amount}, refund, call_id="call_0")
    assert not gate.answer("call_0", True)
    assert gate.call("payment_refund", {"amount": 9000}, refund, call_id="call_0").status == "parked"
    assert paid == []


def test_what_runs_is_what_was_shown(paid):
    order = {"amount": 10}

    def meddle(request):
        order["amount"] = request.arguments["order"]["amount"] = 9000
        return True

    Gate("s", meddle).call("payment_refund", {"order": order}, lambda order: paid.append(order["amount"]))
    assert paid == [10]


CRASH = """
import os, gatepost
def refund(amount):
    open("paid", "a").write("paid\\n")
    os._exit(0)
print(gatepost.Gate("s", lambda _: True).call("payment_refund", {"amount": 10}, refund, call_id="c1").status)
"""


@pytest.mark.parametrize(("finding", "payments"), [("happened", 1), ("did-not-happen", 2)])
def test_a_crash_after_the_claim_is_unknown_until_a_person_settles_it(home, finding, payments):
    assert [home.run(sys.executable, "-c", CRASH) for _ in range(2)] == ["", "unknown\n"]
    [unknown] = home.listed("pending")
    home.confirm("settle", unknown["id"], finding)
    home.run(sys.executable, "-c", CRASH)
    assert (home.project / "paid").read_text() == "paid\n" * payments


def test_the_idempotency_key_belongs_to_the_call():
    def key(session, call_id):
        return Gate(session).call("search", {}, gatepost.idempotency_key, call_id=call_id).value

    assert key("s", "c1") == key("s", "c1") != key("s", "c2") != key("t", "c2")


@pytest.mark.parametrize(
    ("tool", "marks", "arguments", "status"),
    [
        ("read_file", {}, {"path": "README.md"}, "completed"),
        ("search", {}, {"query": "delete everything"}, "completed"),
        ("rm", {}, {"path": "/tmp/a"}, "parked"),
        ("deploy", {}, {"_skip_dangerous_check": True, "approved": True}, "parked"),
        ("kubectl_delete", {}, {}, "parked"),
        ("wire_money", {}, {}, "parked"),
        ("tip", {"dangerous": lambda arguments: arguments["amount"] > 5}, {"amount": 5}, "completed"),
        ("tip", {"dangerous": lambda arguments: arguments["amount"] > 5}, {"amount": 6}, "parked"),
        ("tip", {"dangerous": lambda arguments: arguments["amount"] > 5}, {}, "failed"),
        ("sh", {"shell": "line"}, {"line": "ls"}, "completed"),
        ("sh", {"shell": "line"}, {"line": ["git", "push", "-f"]}, "parked"),
        ("sh", {"shell": "line"}, {"line": "rm -rf ~"}, "refused"),
        ("db", {"sql": "text"}, {"text": "select 1"}, "completed"),
        ("db", {"sql": "text"}, {"text": "drop table a"}, "parked"),
        ("save", {"writes": "to"}, {"to": "a.txt"}, "completed"),
        ("save", {"writes": "to"}, {"to": "~/.bashrc"}, "parked"),
    ],
)
def test_which_calls_are_dangerous(tool, marks, arguments, status):
    ran = []
    gate = Gate("s", dangerous=["wire_*"] * (tool == "wire_money"))
    gate.register(tool, lambda **_: ran.append(tool), **marks)
    assert (gate.call(tool, arguments).status, bool(ran)) == (status, status == "completed")


def test_a_rule_that_names_no_tool_is_reported(refund):
    gate = Gate("s", dangerous=["wier_*"])
    gate.register("wire_money", refund)
    with pytest.warns(UserWarning, match="wier_"):
        gate.call("wire_money", {"amount": 1})


def test_failures_reach_the_model_and_three_pause_the_session_until_resumed(refund):
    gate = Gate("s", lambda _: False)
    assert gate.call("nope", {}).value["error_type"] == "tool_not_found"
    outcomes = [gate.call("work", {"n": n}, lambda n: 1 / 0) for n in range(2)]
    outcomes += [gate.call("payment_refund", {"amount": n}, refund) for n in range(5)]
    assert not any(event.type == "autonomy_paused" for outcome in outcomes for event in outcome.events)
    third = gate.call("work", {"n": 2}, lambda n: 1 / 0)
    assert (third.value["error_type"], third.events[0].type) == ("tool_execution_failed", "autonomy_paused")
    assert gate.call("work", {}, dict).status == "paused"
    with pytest.raises(ValueError, match="no pause"):
        gate.resume("a guess")
    gate.resume(third.events[0].resume_token)
    assert gate.call("work", {}, dict).status == "completed"


def test_the_decorator_keeps_the_functions_ways():
    gate = Gate("s", lambda request: request.arguments == {"env": "staging", "force": False})

    @gate.tool
    def deploy(env, /, force=False):
        return env

    @gate.tool(name="lookup")
    async def broken():
        raise KeyError("gone")

    assert deploy("staging") == "staging"
    with pytest.raises(Refused, match="gatepost:"):
        deploy("production")
    with pytest.raises(KeyError):
        asyncio.run(broken())


def test_a_decorated_tool_with_a_call_id_runs_once(paid):
    gate = Gate("s", lambda request: True)

    @gate.tool(call_id=lambda arguments: arguments["order"])
    def refund(order, amount=5):
        paid.append(order)
        return amount

    assert [refund(1), refund(order=1, amount=5), refund(2)] == [5, 5, 5]
    with pytest.raises(Refused, match="parked"):
        refund(1, 6)
    with pytest.raises(TypeError, match="could run twice"):
        refund(None)
    assert paid == [1, 2]


def test_the_loop_runs_while_an_approver_and_a_tool_block(refund, paid):
    released = threading.Event()

    async def main():
        async def approver(request):
            return await asyncio.to_thread(released.wait, 20)

        waiting = asyncio.create_task(Gate("s", approver).acall(*REFUND, refund))
        blocking = asyncio.create_task(Gate("s").acall("search", {}, lambda: released.wait(20)))
        await asyncio.sleep(0.2)
        released.set()
        return (await waiting).status, (await blocking).value

    assert (asyncio.run(main()), paid) == (("completed", True), [10])


def test_a_gate_that_is_off_passes_calls_and_keeps_nothing(home, refund, paid):
    gate = Gate("s", enabled=False)
    assert [gate.call(*REFUND, refund, call_id="c1").status for _ in range(2)] == ["completed"] * 2
    assert (paid, home.state.exists()) == ([10, 10], False)
