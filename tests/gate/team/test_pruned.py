"""A machine that prunes its ledger goes on forwarding."""

import pytest


@pytest.mark.slow
def test_forwarding_goes_on_after_a_prune(team):
    machine = team.machine()
    machine.shell_hook("ls")
    machine.gatepost("sync")
    machine.confirm("prune", "--before", "0s")
    machine.shell_hook("pwd")
    assert machine.events() == ["pruned", "decided"]
    assert f"holds all {machine.receipts()[-1]['seq']} receipts" in machine.gatepost("sync")
