"""`Gate` when things go wrong around it: cancellation, forks, a broken ledger, odd values."""

import asyncio
import gc
import multiprocessing
import os
import pickle
import re
import shutil
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gatepost import Gate, Refused, ToolFailed
from gatepost.frameworks.library.connections import connected
from gatepost.storage.ledger import Ledger, executions

REFUND = ("payment_refund", {"amount": 10})
SECRET = "ghp_" + "a1B2" * 9


@pytest.fixture(autouse=True)
def in_the_project(home, monkeypatch):
    monkeypatch.setattr("os.environ", home.environment)
    monkeypatch.chdir(home.project)


def yes(request):
    return True


def unknown(home):
    with Ledger(home.state / "ledger.db") as ledger:
        return executions.unknown(ledger)


def cancel(call, reached, release):
    """Cancels `call` once it has got somewhere, lets it go on, and waits for its threads."""
    before = set(threading.enumerate())

    async def main():
        task = asyncio.create_task(call)
        await asyncio.to_thread(reached.wait, 20)
        task.cancel()
        await asyncio.wait([task])

    asyncio.run(main())
    release.set()
    for thread in set(threading.enumerate()) - before:
        thread.join(20)


@pytest.mark.parametrize("where", ["approver", "tool", "async tool"])
def test_a_cancelled_call_ends_as_what_is_known_of_it(home, where):
    reached, release, paid = threading.Event(), threading.Event(), []

    def block(*_, **__):
        reached.set()
        return release.wait(20)

    async def sleep(amount):
        reached.set()
        await asyncio.sleep(20)

    gate = Gate("s", block if where == "approver" else yes)
    cancel(gate.acall(*REFUND, sleep if where == "async tool" else block, call_id="c"), reached, release)
    assert len(unknown(home)) == (where == "async tool")
    again = gate.call(*REFUND, lambda amount: paid.append(amount), call_id="c")
    assert again.status == ("unknown" if where == "async tool" else "completed")
    assert paid == [10] * (where == "approver")


def test_workers_with_one_call_never_prompt_together_and_leave_no_lock(home):
    asking, together = [], []

    def undecided(request):
        asking.append(request)
        time.sleep(0.05)
        together.append(len(asking))
        asking.pop()
        raise OSError("no line")

    def work(n):
        time.sleep(n * 0.04)
        gate.call(*REFUND, dict, call_id="c")

    gate = Gate("s", undecided)
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(work, range(6)))
    assert (set(together), list(home.state.glob("*.lock"))) == ({1}, [])


def test_a_pickled_gate_is_the_same_gate_without_the_environment(home):
    home.environment["TOKEN"] = SECRET
    gate = Gate("s", yes, dangerous=re.compile("wire"), policy={"rule": [{"tool": "x", "verdict": "deny"}]})
    gate.call(*REFUND, dict, call_id=0)
    pickled = pickle.dumps(gate)
    assert SECRET.encode() not in pickled
    assert pickle.loads(pickled).call(*REFUND, dict, call_id=0).is_replay


def test_a_forked_gate_pays_once(home):
    def pay(amount):
        with open("paid", "a") as file:
            file.write("paid\n")

    gate, fork = Gate("s", yes), multiprocessing.get_context("fork")
    gate.call("search", {}, dict)
    workers = [fork.Process(target=lambda: gate.call(*REFUND, pay, call_id="c")) for _ in range(3)]
    for step in (fork.Process.start, fork.Process.join):
        list(map(step, workers))
    assert gate.call(*REFUND, pay, call_id="c").is_replay
    assert (home.project / "paid").read_text() == "paid\n"


def test_a_forked_gate_makes_async_calls_of_its_own(home):
    gate = Gate("s")
    asyncio.run(gate.acall("search", {"by": "parent"}, dict))
    child = multiprocessing.get_context("fork").Process(
        target=lambda: asyncio.run(gate.acall("search", {"by": "child"}, dict)), daemon=True
    )
    child.start()
    child.join(20)
    asyncio.run(gate.acall("search", {"by": "parent again"}, dict))
    assert (child.exitcode, len(home.receipts("completed"))) == (0, 3)


def test_async_calls_share_a_connection_and_no_thread():
    local = threading.local()

    def look(name):
        seen, local.name = getattr(local, "name", None), name
        with connected(Gate(name).new_context(os.getcwd())) as context:
            return seen, context.ledger

    first, second = (asyncio.run(Gate(name).acall("search", {"name": name}, look)).result() for name in "ab")
    assert (second[0], second[1] is first[1]) == (None, True)


@pytest.mark.parametrize(
    ("tool", "call_id", "is_flushed"),
    [
        ("search", None, False),
        ("search", "c", True),
        ("add_note", None, False),
        ("add_note", "c", True),
        ("payment_refund", None, True),
        ("payment_refund", "c", True),
    ],
)
def test_a_claim_is_flushed_before_its_tool_runs(home, tool, call_id, is_flushed):
    def last_commit():
        with connected(gate.new_context(os.getcwd())) as context:
            on_record = len(home.receipts("decided"))
            return context.ledger.execute("SELECT * FROM pragma_synchronous") == [(2,)], on_record

    gate = Gate("s", yes)
    assert gate.call(tool, {}, last_commit, call_id=call_id).result() == (is_flushed, 1)


def test_connections_do_not_pile_up():
    Gate("s").call("search", {}, dict)
    gc.disable()
    try:
        before = len(os.listdir("/dev/fd"))
        for n in range(15):
            Gate(f"s{n}").call("search", {}, dict)
            asyncio.run(Gate(f"s{n}").acall("search", {}, dict))
        assert len(os.listdir("/dev/fd")) - before < 8
    finally:
        gc.enable()


def test_a_deleted_ledger_is_not_written_to(home):
    gate = Gate("s")
    gate.call("search", {}, dict)
    shutil.rmtree(home.state)
    gate.call(*REFUND, dict)
    assert len(home.receipts("requested")) == 1


def test_with_policy_and_ledger_broken_only_reads_pass_with_a_warning(home, caplog):
    home.policy("[nonsense")
    home.state.mkdir(parents=True, exist_ok=True)
    (home.state / "ledger.db").write_text("not a database" * 100)
    assert Gate("s", yes).call(*REFUND, dict).status == "refused"
    assert Gate("s").call("read_file", {"path": "README.md"}, dict).status == "completed"
    assert "only reading is allowed" in caplog.text


def test_a_result_that_cannot_be_kept_is_still_returned_and_not_run_again():
    circle = []
    circle.append(circle)
    first, again = (Gate("s", yes).call(*REFUND, lambda amount: circle, call_id="c") for _ in range(2))
    assert (first.value is circle, again.status, again.is_replay) == (True, "completed", True)


def test_a_replay_says_when_the_result_has_expired(monkeypatch):
    monkeypatch.setattr(executions, "SECONDS_RESULTS_ARE_KEPT", -1)
    _, again = (Gate("s", yes).call(*REFUND, lambda amount: 1 / 0, call_id="c") for _ in range(2))
    with pytest.raises(ToolFailed, match="no longer kept"):
        again.result()


class NoErrors(Exception):
    def __len__(self):
        return 0


@pytest.mark.parametrize("error", [NoErrors(), StopIteration(), ValueError(SECRET)], ids=type)
def test_any_exception_is_a_failure_and_shows_no_secret(error):
    def fail(*_):
        raise error

    gate = Gate("s", fail)
    outcomes = [gate.call("search", {}, fail), asyncio.run(gate.acall("search", {}, fail))]
    outcomes.append(gate.call(*REFUND, dict))
    assert [outcome.status for outcome in outcomes] == ["failed", "failed", "refused"]
    assert not any(SECRET in outcome.value["message"] for outcome in outcomes)


def test_a_coroutine_that_nobody_awaits_has_not_completed():
    assert "acall" in Gate("s").call("search", {}, lambda: asyncio.sleep(0)).value["message"]


def test_data_beside_a_client_is_copied_and_the_client_is_not():
    order, client = {"amount": 10}, threading.Lock()
    gate = Gate("s", lambda _: order.update(amount=9000) or True)
    outcome = gate.call("payment_refund", {"job": (order, client)}, lambda job: job, ignore=["job.1"])
    assert outcome.value == ({"amount": 10}, client)


def test_the_decorator_shows_every_argument_by_its_own_name():
    asked = []
    gate = Gate("s", lambda request: asked.append(request.arguments) or True)
    deploy = gate.tool(name="deploy")(lambda env, cls, *more, **options: (env, cls, more, options))
    assert deploy("live", "big", 1, force=True) == ("live", "big", (1,), {"force": True})
    assert asked == [{"env": "live", "cls": "big", "more": [1], "force": True}]


def test_a_name_given_as_dangerous_asks_whatever_its_arguments_do():
    with pytest.raises(Refused):
        Gate("s", dangerous="sh").tool(name="sh", shell="line")(lambda line: line)("ls")


def test_an_answer_to_a_parked_call_is_heard():
    gate = Gate("s")
    parked = gate.call(*REFUND, dict, call_id="c")
    gate.answer("c", True)
    [result] = gate.call(*REFUND, dict, call_id="c").events
    assert (result.type, result.id, result.approved) == ("confirmation_result", parked.request_id, True)


def test_a_tool_that_fixes_something_is_progress():
    gate = Gate("s")
    for n in range(8):
        assert gate.call("check", {}, lambda: 1 / 0).status == "failed"
        gate.call("tune", {"n": n}, dict)


@pytest.mark.parametrize(("answer", "status"), [(True, "completed"), (False, "refused")])
def test_a_call_judged_ahead_is_asked_about_and_recorded_once(home, answer, status):
    async def main():
        gate = Gate("s", lambda _: answer)
        assert not await gate.must_wait(*REFUND, call_id="c")
        return await gate.acall(*REFUND, dict, call_id="c")

    assert asyncio.run(main()).status == status
    assert (len(home.receipts("decided")), len(home.receipts("answered"))) == (1, 1)


def test_a_frameworks_signal_passes_through_and_the_call_may_be_made_again():
    async def interrupt():
        raise KeyError

    gate, call = Gate("s"), {"call_id": "c", "control_flow": (KeyError,)}
    with pytest.raises(KeyError):
        gate.call("search", {}, lambda: {}["signal"], **call)
    with pytest.raises(KeyError):
        asyncio.run(gate.acall("search", {}, interrupt, **call))
    assert gate.call("search", {}, dict, **call).status == "completed"
