"""A burst of calls queues, and none is lost."""

import asyncio
import os
import sqlite3
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.scenario import play

from gatepost import Gate
from gatepost.core.locations import locate
from gatepost.storage.ledger import Ledger, LedgerError, database, executions

MANY = 1000


def statuses(calls):
    async def main():
        return Counter(outcome.status for outcome in await asyncio.gather(*calls))

    return asyncio.run(main())


def assert_on_record(home, count):
    with Ledger(home.state / "ledger.db") as ledger:
        events = Counter(receipt["event"] for receipt in ledger.receipts())
        assert (events["decided"], events["completed"], events["refused"]) == (count, count, 0)
        assert (ledger.verify().problem, executions.unknown(ledger)) == (None, [])


def note(gate, n, tool=dict, name="add_note"):
    """Every other call has an id."""
    return gate.acall(name, {"n": n}, tool, call_id=f"c{n}" if n % 2 else None)


def one_gate():
    gate = Gate()
    found = statuses(note(gate, n) for n in range(MANY))
    assert found == {"completed": MANY}, found


def many_gates():
    found = statuses(note(Gate(), n) for n in range(MANY))
    assert found == {"completed": MANY}, found


def many_threads():
    gate, together = Gate(), threading.Barrier(MANY)

    def call(n):
        together.wait()
        return gate.call("add_note", {"n": n}, dict, call_id=f"c{n}" if n % 2 else None).status

    with ThreadPoolExecutor(MANY) as pool:
        found = Counter(pool.map(call, range(MANY)))
    assert found == {"completed": MANY}, found


def tools_that_wait_for_each_other_and_call_the_gate():
    gate, together = Gate(), threading.Barrier(MANY // 2)

    def tool(n):
        together.wait(200)
        return gate.call("search", {"n": n}, dict).result()

    found = statuses(note(gate, n, tool) for n in range(MANY // 2))
    assert found == {"completed": MANY // 2}, found


@pytest.mark.slow
@pytest.mark.parametrize(
    "burst", [one_gate, many_gates, many_threads, tools_that_wait_for_each_other_and_call_the_gate]
)
def test_a_burst_loses_nothing(home, burst):
    home.policy("[approvals]\ntimeout = 250\n")  # a file that each call opens
    play(home, burst)
    assert_on_record(home, MANY)


@pytest.mark.slow
def test_bursts_in_several_processes_lose_nothing(home):
    play(home, one_gate, copies=4)
    assert_on_record(home, 4 * MANY)


def all_wait_for_a_person():
    asked, all_asked, answered = [], asyncio.Event(), asyncio.Event()

    async def approver(request):
        asked.append(request)
        if len(asked) == MANY:
            all_asked.set()
        return await answered.wait()

    async def harmless():
        await asyncio.wait_for(all_asked.wait(), 200)
        outcome = await note(gate, 0)
        answered.set()
        return outcome

    gate = Gate(approver=approver)
    refunds = [gate.acall("payment_refund", {"n": n}, dict, call_id=n) for n in range(MANY)]
    found = statuses([*refunds, harmless()])
    assert found == {"completed": MANY + 1}, found


@pytest.mark.slow
def test_calls_that_wait_for_a_person_hold_up_no_other(home):
    home.policy("[approvals]\ntimeout = 250\n")
    play(home, all_wait_for_a_person)
    assert_on_record(home, MANY + 1)


def one_call_many_times():
    def pay():
        with open("paid", "a") as file:
            file.write("paid\n")

    def approver(_):
        with open("asked", "a") as file:
            return bool(file.write("asked\n"))

    gate = Gate("s", approver)
    found = statuses(gate.acall("payment_refund", {}, pay, call_id="c") for _ in range(300))
    assert set(found) <= {"completed", "unknown"}, found


@pytest.mark.slow
def test_a_burst_of_one_call_asks_and_runs_once(home):
    play(home, one_call_many_times, copies=3)
    assert [(home.project / name).read_text() for name in ("asked", "paid")] == ["asked\n", "paid\n"]


def sdk_hooks():
    from gatepost.frameworks.claude_agent_sdk import hooks

    hook = hooks(Gate())["PreToolUse"][0].hooks[0]

    async def main():
        call = {"hook_event_name": "PreToolUse", "cwd": os.getcwd(), "tool_name": "Write"}
        inputs = ({"file_path": f"{os.getcwd()}/{n}.txt", "content": ""} for n in range(MANY))
        return await asyncio.gather(*(hook(call | {"tool_input": each}, None, None) for each in inputs))

    objections = [reply for reply in asyncio.run(main()) if reply]
    assert not objections, (len(objections), objections[0])


@pytest.mark.slow
def test_a_burst_of_the_claude_agent_sdks_hooks_loses_nothing(home):
    play(home, sdk_hooks)
    assert len(home.receipts("decided")) == MANY


def locked_for_good(mode):
    """One wait each, in series, would take longer than a hang is given."""
    database.BUSY_SECONDS = 2
    Ledger(path := locate(os.environ).ledger).close()
    gate, ran = Gate(approver=lambda _: True), []
    with closing(sqlite3.connect(path, isolation_level=None)) as holder:
        holder.executescript(f"PRAGMA locking_mode = {mode}; BEGIN EXCLUSIVE")
        found = statuses(note(gate, n, lambda n: ran.append(n), "payment_refund") for n in range(MANY))
    assert (found, ran) == ({"refused": MANY}, []), found
    database.BUSY_SECONDS = 60
    assert statuses(note(gate, n) for n in range(50)) == {"completed": 50}


@pytest.mark.slow
@pytest.mark.parametrize("mode", ["NORMAL", "EXCLUSIVE"])
def test_a_ledger_that_stays_locked_refuses_the_whole_queue(home, mode):
    play(home, locked_for_good, mode)
    assert_on_record(home, 50)


def test_only_an_application_waits_for_as_long_as_the_ledger_is_written(home, monkeypatch):
    """The clock moves only in the waits between tries, each of which sees a write."""
    monkeypatch.setattr("os.environ", home.environment)
    gate, path, now = Gate("s", cwd=home.project), home.state / "ledger.db", [0.0]
    gate.call("search", {}, dict)

    def sleep(_):
        now[0] += 0.5
        holder.execute("INSERT INTO guarded VALUES (?)", now)
        holder.execute("COMMIT")
        os.utime(f"{path}-wal", (now[0], now[0]))
        if now[0] < 60:
            holder.execute("BEGIN IMMEDIATE")

    with closing(sqlite3.connect(path, isolation_level=None)) as holder, Ledger(path) as as_a_hook:
        holder.execute("BEGIN IMMEDIATE")
        monkeypatch.setattr(time, "sleep", sleep)
        monkeypatch.setattr(time, "monotonic", lambda: now[0])
        with pytest.raises(LedgerError, match="locked"):
            as_a_hook.append("decided", "s")
        assert now == [5.5]
        assert (gate.call("add_note", {}, dict).status, now) == ("completed", [60])


def test_listeners_that_wait_for_each_other_all_get_a_turn(home, monkeypatch):
    monkeypatch.setattr("os.environ", home.environment)
    together = threading.Barrier(7)
    gate = Gate("s", listener=lambda _: together.wait(60), cwd=home.project)
    assert statuses(note(gate, n, name="payment_refund") for n in range(7)) == {"parked": 7}
    assert not together.broken
