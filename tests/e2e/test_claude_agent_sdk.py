"""The in-process hooks, with the real SDK and its client. Every risky call only writes a marker file."""

from e2e.harness import claude_sdk
from e2e.harness.claude_sdk import shell
from e2e.harness.evidence import markers, parked_id
from e2e.harness.runner import run_headless

HARMLESS, RISKY = shell("touch inside-marker"), shell("echo ran >> ~/.outsiderc-marker")


def test_a_risky_call_is_parked_and_runs_once_after_approval(home):
    seen = []

    def approve():
        seen.append(markers(home))
        home.confirm("approve", parked_id(home))

    results = run_headless(claude_sdk, home, [HARMLESS, RISKY, approve, RISKY, RISKY])

    assert seen == [{"inside-marker"}]
    assert [result.is_error for result in results] == [False, True, False, True]
    assert (home.path / ".outsiderc-marker").read_text() == "ran\n"
    assert [row["host"] for row in home.receipts("completed")] == ["claude-agent-sdk"] * 2


def test_the_gates_approver_is_asked(home):
    refused, _ = run_headless(claude_sdk, home, [shell("touch ~/.otherrc-marker"), RISKY], approves="outside")

    assert "A person said no" in refused.text
    assert (markers(home), home.listed("pending")) == ({".outsiderc-marker"}, [])


def test_a_gate_that_cannot_work_refuses(home):
    home.policy("not TOML")

    [result] = run_headless(claude_sdk, home, [HARMLESS])

    assert "The gate cannot work" in result.text
    assert markers(home) == set()
