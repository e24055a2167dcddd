"""The `gatepost_home` fixture, in a user's own test run."""

import sys
from importlib.metadata import entry_points

import pytest
from support.manual import blocks

THEIR_TESTS = """
import pytest
from gatepost import Gate

team = {"team": {"url": "http://127.0.0.1:9"}}
gate = Gate("support", policy=team, ephemeral=True)  # before any fixture


@pytest.mark.parametrize("twice", [1, 2])
def test_refund(gatepost_home, twice):
    paid = []
    refund = lambda: gate.call("refund", {"amount": 5}, lambda amount: paid.append(amount), call_id="c1")
    assert (refund().status, paid) == ("parked", [])
    assert gate.answer("c1", True)
    assert (refund().status, refund().is_replay, paid) == ("completed", True, [5])
    assert len(gatepost_home.receipts("completed")) == 1
    with pytest.raises(ValueError, match="no event"):
        gatepost_home.receipts("complete")

    gatepost_home.policy('[[rule]]\\ntool = "note"\\nverdict = "deny"')
    assert Gate().call("note", {}, lambda: paid.clear()).status == "refused" and paid
"""


@pytest.mark.slow
def test_each_test_and_each_run_starts_empty_and_leaves_the_real_ledger_alone(home):
    home.write("project/test_agent.py", THEIR_TESTS)
    [documented] = [
        each for each in blocks("docs/reference/python-api.md", "python") if "gatepost_home" in each
    ]
    home.write("project/test_manual.py", f"from gatepost import Gate\n{documented}")
    home.policy('[[rule]]\ntool = "refund"\nverdict = "deny"\n')
    for _ in range(2):
        assert "3 passed" in home.run(sys.executable, "-m", "pytest", "-p", "no:cacheprovider")
    assert home.receipts() == []


def test_pytest_finds_it():
    assert entry_points(group="pytest11")["gatepost"].value == "gatepost.pytest_plugin"
