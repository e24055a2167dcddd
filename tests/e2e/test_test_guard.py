"""The test guard in a real client."""

from e2e.harness import claude
from e2e.harness.model import STOP
from e2e.harness.runner import run_headless
from support.guard import STRONG, TEST, Session


def test_an_agent_that_weakens_an_assertion_is_sent_back_restores_it_and_may_stop(home):
    session = Session(home)
    home.gatepost("install", claude.NAME)
    weaken = claude.shell(f"sed -i 's/== 6/is not None/' {TEST}")

    _, objection, _ = run_headless(claude, home, [weaken, STOP, claude.shell(f"git restore {TEST}")])

    assert f"malicious: {TEST}:5" in objection.text
    assert (home.project / TEST).read_text() == STRONG
    assert session.outcomes() == ["blocked", "passed"]
