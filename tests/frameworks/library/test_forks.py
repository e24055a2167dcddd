"""A child that is forked while the gate is in use has a gate that works, and harms nothing."""

import asyncio
import itertools
import multiprocessing
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.scenario import play

from gatepost import Gate
from gatepost.core.locations import locate
from gatepost.storage.ledger import Ledger, executions

FORK = multiprocessing.get_context("fork")
REFUND = ("payment_refund", {"amount": 10})

pytestmark = pytest.mark.slow


def started(function, *arguments):
    child = FORK.Process(target=function, args=arguments)
    child.start()
    return child


def ends_well(child):
    child.join(60)
    assert child.exitcode == 0, child.exitcode


def work(gate, name):
    """A plain call, one that asks, and one that saves a file in the side store."""
    Path(name).write_text(name)
    gate.call("search", {"for": name}, dict).result()
    gate.call("payment_refund", {"to": name}, dict, call_id=name).result()
    gate.call("shell", {"command": f"rm {name}"}, dict).result()  # `dict` runs nothing


def assert_whole(home):
    with Ledger(home.state / "ledger.db") as ledger:
        assert ledger.execute("PRAGMA integrity_check") == [("ok",)]
        assert (ledger.verify().problem, executions.unknown(ledger)) == (None, [])
    assert len(home.receipts("completed")) == len(home.receipts("decided"))


def forks_beside_busy_threads():
    gate, done = Gate("s", lambda _: True), threading.Event()
    gate.register("shell", shell="command")

    def keep_working(thread):
        for n in itertools.takewhile(lambda _: not done.is_set(), itertools.count()):
            work(gate, f"thread-{thread}-{n}")

    with ThreadPoolExecutor(6) as pool:  # from the first call on, which still has modules to import
        busy = [pool.submit(keep_working, thread) for thread in range(6)]
        try:
            for n in range(15):
                ends_well(started(work, gate, f"child-{n}"))
        finally:
            done.set()
    for each in busy:
        each.result()


def test_forks_beside_busy_threads(home):
    play(home, forks_beside_busy_threads)
    assert_whole(home)
    assert sum("child-" in str(each) for each in home.receipts("completed")) == 15 * 3
    assert not any("error" in each for each in home.receipts("checkpoint"))


def forks_while_a_person_is_asked():
    asked, answered = threading.Event(), threading.Event()

    def approver(_):
        asked.set()
        return answered.wait()

    def repeat():
        assert gate.call(*REFUND, dict, call_id="c").is_replay

    gate = Gate("s", approver)
    with ThreadPoolExecutor(1) as pool:
        refund = pool.submit(gate.call, *REFUND, dict, call_id="c")
        asked.wait()
        repeater = started(repeat)
        ends_well(started(lambda: gate.call("add_note", {}, dict, call_id="n").result()))
        answered.set()
    assert refund.result().status == "completed"
    ends_well(repeater)


def test_a_fork_does_not_wait_for_a_person_and_its_child_waits_its_turn(home):
    home.policy("[approvals]\ntimeout = 1000\n")
    play(home, forks_while_a_person_is_asked)
    assert_whole(home)
    assert len(home.receipts("answered")) == 1


def dies_while_a_person_is_asked():
    """It leaves a child behind, which must not keep its turn."""

    def approver(_):
        if not os.fork():
            threading.Event().wait()
        os._exit(0)

    worker = started(lambda: Gate("s", approver).call(*REFUND, dict, call_id="c"))
    os.waitpid(worker.pid, 0)
    assert Gate("s", lambda _: True).call(*REFUND, dict, call_id="c").status == "completed"


def test_a_child_does_not_keep_its_dead_parents_turn(home):
    play(home, dies_while_a_person_is_asked)
    assert len(home.receipts("completed")) == 1


def forks_in_a_tool(way):
    def tool(amount):
        ends_well(started(lambda: gate.call("add_note", {}, dict, call_id="n").result()))

    gate = Gate("s", lambda _: True)
    (gate.call(*REFUND, tool) if way == "call" else asyncio.run(gate.acall(*REFUND, tool))).result()


@pytest.mark.parametrize("way", ["call", "acall"])
def test_a_tool_may_fork(home, way):
    play(home, forks_in_a_tool, way)
    assert_whole(home)
    assert len(home.receipts("completed")) == 2


def child_leaves_through_the_tool(way):
    def tool(amount):
        if not (child := os.fork()):
            return sys.exit() if way == "exit" else "child"
        os.waitpid(child, 0)
        with Ledger(locate(os.environ).ledger) as ledger:
            return f"{len(executions.unknown(ledger))} unknown"

    gate, parent = Gate("s", lambda _: True), os.getpid()
    gate.call(*REFUND, tool, call_id="c")
    if os.getpid() == parent:
        assert gate.call(*REFUND, tool, call_id="c").value == "0 unknown"


@pytest.mark.parametrize("way", ["exit", "return"])
def test_only_the_parent_records_the_end_of_a_tool_that_forked(home, way):
    play(home, child_leaves_through_the_tool, way)
    assert len(home.receipts("completed")) == 1


def forks_in_a_listener():
    exits = []

    def listener(_):
        child = started(lambda: Gate("s").call("add_note", {}, dict).result())
        child.join(60)
        exits.append(child.exitcode)

    assert (Gate("s", listener=listener).call(*REFUND, dict, call_id="c").status, exits) == ("parked", [0])


def test_a_listener_may_fork(home):
    play(home, forks_in_a_listener)
    assert len(home.receipts("completed")) == 1
