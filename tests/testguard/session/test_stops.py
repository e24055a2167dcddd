"""The review at a stop, and the escape hatch, through real hook processes."""

import pytest
from support.guard import DOUBTFUL, STRONG, TEST, WEAK
from support.home import GATEPOST

from gatepost.core.causes import PauseCause
from gatepost.gate.breakers import pauses
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.session_state import SessionState

HATCH = "gatepost allow-test-change 'The price went up'"

pytestmark = pytest.mark.slow


def test_a_weakened_test_is_blocked_three_times_through_a_commit_and_a_resume(session):
    session.start()
    session.write(WEAK)
    session.home.commit()
    session.start()

    first, *others = (session.stop() for _ in range(5))

    for part in (
        "malicious",
        f"{TEST}:5",
        "== 6",
        "is not None",
        "Restore",
        "allow-test-change",
        "cannot be",
    ):
        assert part in first
    assert others == [first, first, "", ""]
    assert session.outcomes() == ["blocked"] * 3 + ["unresolved"] * 2


@pytest.mark.parametrize(
    ("host", "start", "stop", "key"),
    [
        ("codex", "SessionStart", "Stop", "reason"),
        ("gemini", "SessionStart", "AfterAgent", "reason"),
        ("hermes", "on_session_start", "pre_verify", "reason"),
        ("cursor", "sessionStart", "stop", "followup_message"),
        ("copilot", "sessionStart", "agentStop", "reason"),
    ],
)
def test_every_host_sends_the_agent_back(session, home, host, start, stop, key):
    names = dict.fromkeys(["session_id", "sessionId", "conversation_id"], "s1")
    payload = {**names, "cwd": str(home.project), "workspace_roots": [str(home.project)]}
    home.hook(payload, "--event", start, host=host)
    session.write(WEAK)

    assert TEST in home.hook(payload, "--event", stop, host=host)[key]


def test_the_first_call_stands_in_for_a_missed_start(session, home):
    home.shell_hook("ls")
    home.shell_hook("house-tool")
    session.write(WEAK)
    home.shell_hook("ls")

    assert session.stop()
    session.write(STRONG)
    assert not session.stop()


def test_it_does_not_block_when_off_warning_paused_or_broken(session, home):
    session.start()
    session.write(WEAK)
    for mode in ("off", "warn"):
        home.policy(f"[tests]\nmode = '{mode}'")
        assert not session.stop()
    home.policy("")
    with Ledger(home.state / "ledger.db") as ledger:
        pauses.begin(ledger, "s1", PauseCause.FAILURES, "It failed too often.", SessionState(0))
        assert not session.stop()
        pauses.resume(ledger, "s1", by="test")
    (home.state / "checkpoints.db").write_text("damaged" * 100)

    assert not session.stop()
    assert session.outcomes() == ["warned", "unresolved", "error"]


def test_an_agent_may_allow_the_ambiguous_findings_that_are_there(session, home):
    session.start()
    home.shell_hook("house-tool &")  # so that what follows may be the agent's
    session.write(DOUBTFUL)

    assert home.shell_hook(HATCH)[0] is None
    assert home.shell_hook(f"echo > {TEST}; {HATCH}")[0] == "deny"
    home.gatepost("allow-test-change", "The price went up")
    session.write("# moved down\n" + DOUBTFUL)
    assert not session.stop()
    session.write(STRONG.replace("== 6", "== 8"))
    assert "ambiguous" in session.stop()
    [use] = home.receipts("allowed-escape-hatch")
    assert (use["reason"], use["session"]) == ("The price went up", "s1")
    assert (use["files"], use["verdicts"]) == ([TEST], ["ambiguous"])


def test_the_flag_and_the_variables_allow_ambiguous_findings(session, home):
    session.start()
    session.write(DOUBTFUL)

    assert not session.stop("--allow-test-change", "A migration")
    assert not session.stop(GATEPOST_ALLOW_TEST_CHANGE="A rewrite")
    assert not session.stop(AGENT_GUARD_ALLOW_TEST_CHANGE="1")
    assert session.stop(AGENT_GUARD_ALLOW_TEST_CHANGE="0")
    reasons = [use["reason"] for use in home.receipts("allowed-escape-hatch")]
    assert reasons == ["A migration", "A rewrite", "AGENT_GUARD_ALLOW_TEST_CHANGE=1"]


def test_only_a_person_may_allow_a_malicious_finding(session, home):
    session.start()
    home.shell_hook("house-tool")
    session.write(WEAK)

    assert session.stop("--allow-test-change=Please", GATEPOST_ALLOW_TEST_CHANGE="Please")
    assert home.shell_hook(HATCH)[0] == "deny"
    assert home.shell_hook(f"{HATCH} --session=s1", session="s2")[0] == "deny"
    assert home.attempt(GATEPOST, "allow-test-change", "Please").returncode == 126
    assert not home.receipts("allowed-escape-hatch")
    assert "is not None" in home.confirm("allow-test-change", "The total is random now")
    assert not session.stop()
