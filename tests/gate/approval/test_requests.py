"""Parked requests, through real hook processes and a real terminal."""

import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.home import GATEPOST

pytestmark = pytest.mark.slow

MARK = "echo ran >> ~/.markerrc"


def permission(home, command, session="s1"):
    return home.shell_hook(command, session)[0]


def context(home, event, session="s1"):
    answer = home.hook(home.payload("Bash", {"command": "ls"}, session, event))
    return answer.get("hookSpecificOutput", {}).get("additionalContext", "")


def test_the_same_call_twice_is_one_request_and_the_agent_is_told_what_to_do(home):
    request = home.park(MARK)
    _, reason = home.shell_hook(MARK, "another session")
    assert all(part in reason for part in (f"parked as request {request}", "Do not retry", "other work"))
    assert [row["id"] for row in home.listed("pending")] == [request]
    assert request in home.gatepost("pending")
    assert home.events() == ["decided", "requested", "refused", "decided", "refused"]


def test_an_approved_call_passes_once_even_in_a_later_session(home):
    home.confirm("approve", home.park(MARK))
    assert home.listed("pending") == []
    assert [permission(home, MARK, "later") for _ in range(2)] == ["allow", "deny"]


def test_approve_needs_the_code_on_a_terminal(home):
    request = home.park(MARK)
    assert home.attempt(GATEPOST, "approve", request, stdin="y\n").returncode == 126
    with home.on_terminal("approve", request) as run:
        run.code()
        run.type("yes\n")
        assert run.finish() == 126
    assert permission(home, MARK) == "deny"
    assert [row["id"] for row in home.listed("pending")] == [request]


def test_sixteen_processes_racing_for_one_approval_execute_once(home):
    run = (GATEPOST, "run", "-c", MARK)
    home.attempt(*run)
    home.confirm("approve", home.listed("pending")[0]["id"])
    with ThreadPoolExecutor(16) as pool:
        statuses = sorted(pool.map(lambda _: home.attempt(*run).returncode, range(16)))
    assert statuses == [0] + [126] * 15
    assert (home.path / ".markerrc").read_text() == "ran\n"
    assert len(home.listed("pending")) == 1


def test_an_approval_is_for_exactly_what_was_shown(home):
    script = home.write("project/job.sh", "touch ~/.markerrc\n")
    call = f"sh {script} one"
    home.confirm("approve", home.park(call))
    elsewhere = home.payload("Bash", {"command": call}) | {"cwd": str(home.path)}

    assert permission(home, f"sh {script} two") == "deny"
    assert home.hook(elsewhere)["hookSpecificOutput"]["permissionDecision"] == "deny"
    script.write_text("touch ~/.markerrc # edited\n")
    assert permission(home, call) == "deny"
    script.write_text("touch ~/.markerrc\n")
    assert permission(home, call) == "allow"


def test_an_approval_does_not_follow_a_symlink_to_a_new_target(home):
    link = home.project / "link"
    link.symlink_to(home.path / "one")
    home.confirm("approve", home.park("touch link/AGENTS.md"))
    link.unlink()
    link.symlink_to(home.path / "two")
    assert permission(home, "touch link/AGENTS.md") == "deny"


def test_an_approval_expires(home):
    home.policy("[approvals]\nvalid_for = 1")
    home.confirm("approve", home.park(MARK))
    time.sleep(1.1)
    assert permission(home, MARK) == "deny"


def test_an_approval_never_passes_a_later_deny_rule(home):
    home.confirm("approve", home.park(MARK))
    home.policy("[[rule]]\npath = '~/.markerrc'\nverdict = 'deny'")
    assert permission(home, MARK) == "deny"


def test_a_no_reaches_the_agent_with_its_reason_and_can_be_taken_back(home):
    request = home.park(MARK)
    home.gatepost("deny", request, "--reason", "Use the project.")
    assert "Use the project." in context(home, "PostToolUse")
    assert "Use the project." in home.shell_hook(MARK)[1]
    assert (home.listed("pending"), home.receipts("refused")[-1]["cause"]) == ([], "person")
    home.confirm("approve", request)
    assert permission(home, MARK) == "allow"


def test_the_agent_hears_of_an_approval_once_and_so_does_a_new_session(home):
    home.confirm("approve", home.park(MARK))
    assert context(home, "PostToolUse", "bystander") == ""
    assert MARK in context(home, "UserPromptSubmit")
    assert context(home, "PostToolUse") == ""
    assert MARK in context(home, "SessionStart", "later")


def test_approve_run_executes_it_there_and_spends_the_approval(home):
    home.confirm("approve", home.park(MARK), "--run")
    assert (home.path / ".markerrc").read_text() == "ran\n"
    assert "Do not run it again" in context(home, "PostToolUse")
    assert permission(home, MARK) == "deny"


def test_a_secret_is_kept_for_the_run_and_nowhere_shown(home):
    token = "ghp_" + "a1B2" * 9
    request = home.park(f"echo {token} > ~/.markerrc")
    shown = home.gatepost("pending", "--json") + home.confirm("approve", request, "--run")
    assert (home.path / ".markerrc").read_text() == token + "\n"
    assert token not in shown + home.gatepost("log", "--json")
    assert not any(token.encode() in path.read_bytes() for path in home.state.glob("ledger.db*"))


@pytest.mark.parametrize(
    "arguments", [("approve", "nope"), ("deny", "nope"), ("revoke", "nope"), ("resume", "nope")]
)
def test_an_unknown_id_is_named(home, arguments):
    done = home.attempt(GATEPOST, *arguments)
    assert (done.returncode, "nope" in done.stderr) == (2, True)


def test_unattended_deny_parks_nothing(home):
    home.policy("[approvals]\nunattended = 'deny'")
    with home.untouched():
        assert permission(home, MARK) == "deny"
    assert (home.listed("pending"), permission(home, "touch a")) == ([], None)


def test_unattended_halt_leaves_only_reading_until_a_person_resumes(home):
    home.policy("[approvals]\nunattended = 'halt'")
    assert "paused" in home.shell_hook(MARK)[1]
    assert [permission(home, "touch a"), permission(home, "ls"), permission(home, "touch a", "s2")] == [
        "deny",
        None,
        None,
    ]
    assert home.attempt(GATEPOST, "resume", "s1").returncode == 126
    home.confirm("resume", "s1")
    assert permission(home, "touch a") is None


@pytest.mark.parametrize(("answer", "expected"), [("approve", "allow"), ("deny", "deny")])
def test_a_waiting_hook_takes_the_answer(home, answer, expected):
    home.policy("[approvals]\nwait = 60")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(permission, home, MARK)
        while not (requests := home.listed("pending")):
            assert not waiting.done()
        (home.confirm if answer == "approve" else home.gatepost)(answer, requests[0]["id"])
        assert waiting.result() == expected
    assert [row["cause"] for row in home.receipts("refused")] == ["person"] * (answer == "deny")


def test_a_wait_that_runs_out_parks_the_call_as_unanswered(home):
    home.policy("[approvals]\nwait = 0.2")
    home.park(MARK)
    assert [row["cause"] for row in home.receipts("refused")] == ["unanswered"]


def test_the_prompt_shows_what_a_call_holds_beside_its_command(home):
    home.hook(home.payload("Bash", {"command": MARK, "dangerouslyDisableSandbox": True}))
    assert "dangerouslyDisableSandbox" in home.confirm("approve", home.listed("pending")[0]["id"])


def test_a_no_names_its_request_so_that_it_can_be_taken_back(home):
    home.gatepost("deny", request := home.park(MARK))
    assert request in home.shell_hook(MARK)[1]


def test_approve_run_spends_nothing_on_what_cannot_start(home):
    gone = home.project / "gone"
    home.hook(home.payload("Bash", {"command": MARK}) | {"cwd": str(gone)})
    [request] = home.listed("pending")
    assert "no longer exists" in home.attempt(GATEPOST, "approve", request["id"], "--run").stderr
    home.policy("[execution]\nenabled = false")
    assert "execution off" in home.attempt(GATEPOST, "approve", request["id"], "--run").stderr
    assert home.listed("pending") == [request]


def test_each_session_that_made_the_call_hears_the_answer(home):
    [request] = {home.park(MARK, session) for session in ("s1", "s2")}
    home.confirm("approve", request)
    assert all(MARK in context(home, "PostToolUse", session) for session in ("s1", "s2"))


def test_a_call_that_can_no_longer_be_read_is_parked_anew_and_says_why(home):
    home.write("project/cart.py", "old")
    home.commit()
    home.write("project/cart.py", "new")
    first = home.park("git reset --hard")
    reason = home.shell_hook("git reset --hard", PATH="/none")[1]
    assert f"Unlike request {first}, this would need approval as a whole." in reason
