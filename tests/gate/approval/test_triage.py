"""Many requests at once, through real hooks and a real terminal. The commands are only judged."""

import shutil

import pytest
from support.agent import command, rows
from support.backlog import park, push, state_of
from support.home import GATEPOST

from gatepost.gate.approval.triage import short_names

pytestmark = pytest.mark.slow


def waiting(home, *options):
    return [row["id"] for row in rows(home, "pending", *options)]


def test_pending_and_deny_all_are_narrowed_alike(home):
    shop = home.repository("shop")
    here, first, second = (
        park(home, push("a")),
        park(home, push("b"), "s2", shop),
        park(home, push("c"), "s3", shop),
    )
    assert waiting(home, "--project", "shop") == waiting(home, "--project", f"{shop}/.git") == [first, second]
    assert waiting(home, "--project", "shop", "--session", "s3") == [second]
    listing = home.gatepost("pending")
    assert (
        listing.index(here)
        < listing.index("2 requests")
        < listing.index("Session s3")
        < listing.index(second)
    )

    for wrong in ([], ["--all", here], [here, "--session", "s1"], [here, "nope"], ["--all", "--project", ""]):
        assert home.attempt(GATEPOST, "deny", *wrong).returncode == 2
    assert "Nothing is waiting there" in home.gatepost("deny", "--all", "--project", "shpo")
    assert home.receipts("answered") == []

    assert "Denied 2 requests" in home.gatepost("deny", "--all", "--project", "shop", "--reason", "Not now")
    assert waiting(home) == [here]
    assert state_of(home, second).reason == "Not now"


def test_several_are_shown_under_one_code_and_each_passes_once(home):
    ids = [park(home, push(branch)) for branch in "ab"]
    assert home.attempt(GATEPOST, "approve", *ids).returncode == 126
    assert home.attempt(GATEPOST, "approve", *ids, "--run").returncode == 2
    assert waiting(home) == ids
    screen = home.confirm("approve", *ids)
    assert push("a") in screen and push("b") in screen and screen.count("to approve:") == 1
    assert [home.shell_hook(push(branch))[0] for branch in "aba"] == ["allow", "allow", "deny"]


def test_one_that_is_denied_during_the_prompt_stays_denied(home):
    first, second = park(home, push("a")), park(home, push("b"))
    with home.on_terminal("approve", first, second) as run:
        code = run.code()
        home.gatepost("deny", first)
        run.type(code + "\n")
        assert run.finish() == 2
    assert f"{first} was not approved" in run.screen
    assert [state_of(home, each).state for each in (first, second)] == ["denied", "approved"]


def test_an_approval_can_be_withdrawn_until_it_is_spent(home):
    kept, taken = park(home, push("a")), park(home, push("b"))
    home.confirm("approve", kept, taken)
    assert taken in home.gatepost("grants") and home.listed("grants") == []
    command(home, "revoke", taken)
    assert [row["id"] for row in rows(home, "grants", "--approvals")] == [kept]
    assert [home.shell_hook(push(branch))[0] for branch in "ab"] == ["allow", "deny"]
    assert home.attempt(GATEPOST, "revoke", kept).returncode == 2
    assert [row["request"] for row in home.receipts("withdrawn")] == [taken]


def test_revoking_a_grant_shows_on_each_request_that_it_settled(home):
    own, settled = park(home, push("a")), park(home, "git push -f origin a", "s2")
    other = park(home, push("b"))
    home.confirm("approve", own, settled, other, "--for", "1h7m")
    command(home, "revoke", own)
    assert [state_of(home, each).state for each in (own, settled, other)] == ["revoked", "revoked", "granted"]


def test_a_request_leaves_when_its_directory_is_gone(home):
    shop = home.repository("shop")
    stays, goes = park(home, push("a")), park(home, push("b"), "s2", shop)
    shutil.rmtree(shop)
    assert waiting(home) == [stays]
    report = home.gatepost("report")
    assert f"approve {stays}" in report and f"approve {goes}" not in report
    assert "no longer exists" in home.attempt(GATEPOST, "approve", goes).stderr


def test_a_request_leaves_once_its_call_has_run(home):
    request = park(home, push("a"))
    ended = home.payload("Bash", {"command": push("a")}, event="PostToolUse", tool_response={"stdout": ""})
    home.hook(ended)  # of the call that was refused
    assert waiting(home) == [request]
    home.policy(f"[[rule]]\ncommand = '{push('a')}'\nverdict = 'allow'\n")
    assert home.shell_hook(push("a"))[0] != "deny"
    home.hook(ended)
    assert waiting(home) == []
    assert "has run since" in state_of(home, request).reason


def test_a_request_for_an_edited_script_replaces_the_earlier_one(home):
    home.write("project/job.sh", push("a"))
    other, _ = park(home, "bash job.sh now"), park(home, "bash job.sh")
    home.write("project/job.sh", push("b"))
    later = park(home, "bash job.sh")
    assert waiting(home) == [other, later]


def test_projects_of_one_name_are_told_apart():
    names = short_names(["/a/web/app", "/a/ios/app", "/a/shop", "/", ""])
    assert list(names.values()) == ["web/app", "ios/app", "shop", "/", "No project"]


def test_a_grant_that_a_denial_outranks_promises_nothing(home):
    home.gatepost("deny", park(home, push("a")))
    with home.on_terminal("approve", park(home, "git push -f origin a", "s2"), "--for", "97m") as run:
        run.type(run.code() + "\n")
        assert run.finish() == 0
    assert "a denial still stops this call" in run.screen
    told = str(home.hook(home.payload("", {}, "s2", event="UserPromptSubmit", prompt="Go on")))
    assert "still stops" in told and "make exactly that call" not in told
    assert home.shell_hook("git push -f origin a", "s2")[0] == "deny"


def test_a_session_goes_by_its_unique_prefix(home):
    first, second = park(home, push("a"), "7c1e-one"), park(home, push("b"), "7c2f-two")
    assert waiting(home, "--session", "7c1") == [first]
    assert home.attempt(GATEPOST, "deny", "--all", "--session", "7c").returncode == 2
    assert "2 requests wait elsewhere" in home.gatepost("pending", "--project", "shpo")
    missed = home.attempt(GATEPOST, "pending", "--session", "9", "--json")
    assert (missed.returncode, missed.stdout, "2 requests wait" in missed.stderr) == (0, "", True)
    home.shell_hook("ls", "7c2")
    assert "2 requests wait elsewhere" in home.gatepost("deny", "--all", "--session", "7c2")
    home.gatepost("deny", "--all", "--session", "7c1")
    assert waiting(home) == [second]


def test_the_resume_command_names_each_answer_of_its_session(home):
    first, second, other = park(home, push("a")), park(home, push("b")), park(home, push("c"), "s2")
    told = home.gatepost("deny", "--all")
    assert f"Request {first} is denied. Request {second} is denied. Go on" in told
    assert told.count("--resume") == 2 and f"Request {other} is denied. Go on" in told


def test_a_timed_grant_offers_the_subcommand_for_that_time(home):
    with home.on_terminal("approve", park(home, "tracker delete A"), "--for", "1h37m") as run:
        run.type(run.code() + " subcommand\n")
        assert run.finish() == 0
    assert "`subcommand`, to grant this for 1h37m" in run.screen
    assert home.receipts("answered")[0]["seconds"] == 97 * 60
    assert home.shell_hook("tracker delete B", "s2")[0] == "allow"


def test_show_gives_the_answer_with_its_reason_and_author(home):
    request = park(home, push("a"))
    assert "Answer" not in home.gatepost("show", request)
    home.gatepost("deny", request, "--reason", "Not today")
    shown = home.gatepost("show", request)
    assert "denied, by command line" in shown and "│ Not today" in shown


def test_a_group_says_its_project_session_and_task_once(home):
    session = "7c1e52a0-4b1d-4c3e-9a55-0d2f6b8e1a47"
    home.write("project/job.sh", f"echo 1\necho 2\necho 3\necho 4\n{push('c')}\n")
    ids = []
    for task, calls in (("Ship it", [push("a"), push("b")]), ("Tidy up", ["bash job.sh"])):
        home.hook(home.payload("", {}, session, event="UserPromptSubmit", prompt=task))
        ids += [park(home, call, session) for call in calls]
    listing = home.gatepost("pending")
    before, _, after = listing.partition(ids[2])
    assert [before.count(each) for each in (str(home.project), session, "Ship it")] == [1, 1, 1]
    assert "Tidy up" in after and "│ echo 4" in after
    assert all(len(line) < 80 for line in listing.splitlines() if line[:8] in ids)
    shown = home.gatepost("show", ids[1])
    assert shown.index(str(home.project)) < shown.index(session) < shown.index("Ship it")


def test_the_report_does_not_call_a_parked_call_refused(home):
    home.confirm("approve", park(home, push("a")))
    park(home, push("b"), "s2", home.repository("shop"))
    report = home.gatepost("report")
    assert "refused" not in report.lower() and report.count("1 parked") == 2 and "shop · " in report
    home.policy("approvals.unattended = 'deny'\n")
    home.shell_hook(push("c"))
    assert "Refused: 1 call\n" in home.gatepost("report")
