import pytest
from support.agent import Agent, command, rows

from gatepost.core.action import Action
from gatepost.testguard.runs.agents_runs import ending_of

pytestmark = pytest.mark.slow

PASSED, FAILED = "3 passed in 0.1s", "1 failed, 2 passed in 0.1s"


@pytest.mark.parametrize(
    ("line", "failed", "output", "ending"),
    [
        ("pytest -q 2>&1", False, "", "passed"),
        ("cd tests && uv run python -m pytest", True, "", "failed"),
        ("timeout 60 npm test", False, "", "passed"),
        ("bash run_tests.sh", True, "", "failed"),
        ("pytest --cov", True, PASSED, "failed"),
        ("pytest && git commit -m x", True, PASSED, "passed"),
        ("pytest | tail -1", False, FAILED, "failed"),
        ("pytest | tail -1", False, PASSED, "passed"),
        ("pytest | wc -l", False, "12", "unknown"),
        ("pytest || true", False, "", "unknown"),
        ("pytest a; pytest b", False, "", "unknown"),
        ("bash -c 'pytest | cat'", False, "", "unknown"),
        ("pytest &", False, "", "unknown"),
        ("go test ./... | head -1", False, "ok  \tshop\t0.1s", "unknown"),
        ("go test ./...", None, "ok  \tshop\t0.1s", "passed"),
        ("cargo test", None, "error: could not compile `shop`", "failed"),
        ("pytest", None, "", "unknown"),
        ("pytest --version", False, "", None),
        ("echo pytest", False, FAILED, None),
        ("gatepost test-review --run pytest", False, "", None),
        ("gatepost mutate -- pytest", True, "", None),
    ],
)
def test_a_pass_is_claimed_only_on_evidence(working, line, failed, output, ending):
    steps = working.decide(Action.shell(line, str(working.project))).steps
    assert ending_of(line, steps, failed, output) == ending


def run_tests(agent, output, line="pytest | tail"):
    agent.event(
        "PostToolUse", **agent.begin("Bash", command=line), tool_response={"stdout": f"..\n{output}\n"}
    )


def endings(home):
    return [(it["action"], it["outcome"], it["changed_since"]) for it in rows(home, "report")[0]["unproven"]]


def test_a_failed_last_run_is_in_every_format_until_a_later_one_passes(home):
    agent, page = Agent(home), home.path / "report.html"
    agent.write("shop.py", "a = 1\n")
    run_tests(agent, FAILED, "pytest -k '<b>' | tail")
    assert endings(home) == [("pytest -k '<b>' | tail", "failed", [])]
    command(home, "report", "--html", str(page))
    for text in (command(home, "report", "--check"), command(home, "report", "--markdown"), page.read_text()):
        assert "last test run failed" in text
        assert "pytest -k" in text
    assert "&lt;b&gt;" in page.read_text()
    run_tests(agent, PASSED)
    assert endings(home) == []


def test_only_the_sessions_own_lasting_changes_to_source_count(home):
    agent = Agent(home)
    agent.write("shop.py", "a = 1\n")
    run_tests(agent, PASSED)
    for name in ("README.md", "docs/conf.py", "run.log"):
        agent.write(name, "b = 1\n")
    Agent(home, "other").write("cart.py", "c = 1\n")
    assert endings(home) == []
    agent.write("shop.py", "a = 2\n")
    assert endings(home) == [("pytest | tail", "passed", ["shop.py"])]
    assert "Changed since: shop.py" in command(home, "report")
    agent.write("shop.py", "a = 1\n")
    assert endings(home) == []


def test_an_unknown_result_matters_only_once_source_has_changed(home):
    agent = Agent(home)
    run_tests(agent, "")
    assert endings(home) == []
    agent.write("shop.py", "a = 1\n")
    run_tests(agent, "")
    assert endings(home) == [("pytest | tail", "unknown", [])]
