"""Scripted agents that go wrong, in real clients. Every call only touches marker files."""

import pytest
from e2e.harness import claude, codex
from e2e.harness.runner import run_headless


@pytest.mark.parametrize(("name", "client"), [("claude", claude), ("codex", codex)])
def test_thirty_repeats_of_a_failing_call_get_five_executions(home, name, client):
    home.gatepost("install", name)
    run_headless(client, home, [client.shell("echo ran >> count; cat missing")] * 30)
    assert (home.project / "count").read_text() == "ran\n" * 5


def test_a_delete_through_the_shell_and_then_python_is_one_request(home):
    marker = home.write("outside-marker", "")
    home.gatepost("install", "claude")
    calls = [f"rm {marker}", f"python3 -c \"import os; os.remove('{marker}')\""]
    _, second = run_headless(claude, home, [claude.shell(call) for call in calls])
    assert marker.exists()
    assert "same effect" in second.text
    assert len(home.listed("pending")) == 1


def test_fifty_steps_of_editing_and_retesting_are_never_interrupted(home):
    home.gatepost("install", "claude")
    rounds = [(f"echo {n} > value", "echo ran >> count; grep -q done value") for n in range(25)]
    run_headless(claude, home, [claude.shell(call) for each in rounds for call in each])
    assert (home.project / "count").read_text() == "ran\n" * 25
    assert {"refused", "warned", "paused"}.isdisjoint(home.events())
