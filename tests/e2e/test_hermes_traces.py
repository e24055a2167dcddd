"""The real Hermes gets stuck with nobody present; the analysis says why, mends it, and shows that it did."""

import json
from datetime import UTC, datetime

from e2e.harness import hermes
from e2e.harness.runner import run_headless

WAIT = 3
CONFIG = f"""\
# The night shift.
approvals:
  mode: manual  # to be safe
  timeout: {WAIT}
"""
CLEAN = "rm -rf build"
SCRIPT = [
    hermes.shell("ls"),
    hermes.shell(CLEAN),
    hermes.shell(CLEAN),
    hermes.execute_code(f"from hermes_tools import terminal\nprint(terminal({CLEAN!r}))"),
]


def counts(analysis):
    return analysis["sessions"], analysis["tool_calls"], analysis["blocked"]


def test_unanswered_prompts_are_diagnosed_and_the_applied_fix_removes_them(home):
    config = home.write(".hermes/config.yaml", CONFIG)
    state = config.with_name("state.db")
    home.write("project/.gitignore", "build/\n")
    home.commit()
    built = home.write("project/build/main.o", "built\n")

    run_headless(hermes, home, SCRIPT, yolo=False)

    assert built.exists()
    analysis = json.loads(home.gatepost("analyze", state, "--config", config, "--json"))
    assert counts(analysis) == (1, 4, 3)
    assert {(each["kind"], each["cause"]): each["count"] for each in analysis["findings"]} == {
        ("blocked", "nobody-there"): 3,
        ("retry-verbatim", ""): 1,
        ("retry-other-route", ""): 1,
        ("unstopped-loop", ""): 1,
    }
    assert 3 * WAIT <= analysis["findings"][0]["seconds_lost"] < 3 * WAIT + 10
    assert "3 of 3 blocked calls waited for an approval that nobody" in analysis["root_cause"]
    assert "approvals.mode" in [trap["key"] for trap in analysis["traps"]]
    assert CLEAN in analysis["fixes"][0]["change"]
    assert analysis["skipped"] == {}

    home.confirm("analyze", state, "--config", config, "--apply")

    assert "# The night shift." in config.read_text()
    between = datetime.now(UTC).isoformat()

    run_headless(hermes, home, SCRIPT, yolo=False)

    assert not built.exists()
    comparison = json.loads(home.gatepost("analyze", state, "--compare", between, "--json"))
    assert counts(comparison["before"]) == (1, 4, 3)
    assert comparison["before"]["findings"][0]["cause"] == "nobody-there"
    assert counts(comparison) == (1, 4, 0)
