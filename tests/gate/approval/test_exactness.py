"""A no outranks a grant, and a yes is for what was shown: on one machine and in a team. Nothing is run."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from support.server import Server
from support.team import Team

from gatepost.gate.approval.store import changing
from gatepost.storage.ledger import Ledger

pytestmark = pytest.mark.slow

PUSH, SAME_PUSH = "git push -f origin topic", "git push --force origin topic"


class Desk:
    """A machine, and the inbox that answers it."""

    def __init__(self, home, client):
        self.home, self.client, self.park = home, client, home.park

    def passes(self, command, session="s1"):
        return self.home.shell_hook(command, session)[0] == "allow"

    def page(self, request):
        return self.client.get(f"/api/requests/{request}").json

    def pending(self):
        return [each["id"] for each in self.client.get("/api/requests").json["requests"]]

    def answer(self, request, step="approve", lasts=None):
        body = {"digest": self.page(request)["digest"], **({"for": lasts} if lasts else {})}
        reply = self.client.post(f"/api/requests/{request}/{step}", body)
        assert reply.status == 200, reply.text

    def git(self, *commands):
        for command in commands:
            self.home.run("git", *command.split())


@pytest.fixture(params=["local", "team"])
def desk(request, home, tmp_path):
    with Server(home, tmp_path / "team.db" if request.param == "team" else None) as server:
        team = Team(server, tmp_path)
        yield Desk(team.machine() if request.param == "team" else home, team.admin)
    team.stop_sync_workers()


def test_a_grant_settles_what_it_covers_and_a_later_no_outranks_it(desk):
    first, second, other = desk.park(PUSH), desk.park(SAME_PUSH, "s2"), desk.park("touch ~/.markerrc", "s2")
    desk.answer(first, lasts=3600)
    assert (desk.pending(), desk.page(second)["state"], desk.page(second)["by"]) == (
        [other],
        "granted",
        "admin",
    )
    assert desk.passes(SAME_PUSH, "s2")
    desk.answer(second, "deny")
    assert [desk.passes(SAME_PUSH, "s2"), desk.passes(PUSH), desk.passes(PUSH, "s3")] == [False] * 3
    desk.answer(second)
    assert desk.passes(SAME_PUSH, "s2") and desk.passes(PUSH)


def test_a_no_to_a_part_outranks_a_later_grant_of_the_whole(desk):
    desk.answer(denied := desk.park("rm -rf ~/data/keep"), "deny")
    desk.answer(desk.park("rm -rf ~/data", "s2"), lasts=3600)
    assert denied in desk.home.shell_hook("rm -rf ~/data", "s2")[1]
    assert [desk.passes("rm -rf ~/data/keep"), desk.passes("find ~/data/k* -delete", "s3")] == [False] * 2
    assert desk.passes("rm -rf ~/data/other", "s2")


def test_a_waiting_hook_heeds_its_no_over_another_requests_grant(desk):
    first = desk.park("rm -rf ~/data")
    policy = desk.home.path / ".config/gatepost/policy.toml"
    desk.home.policy("approvals.wait = 60\n" + (policy.read_text() if policy.exists() else ""))
    desk.answer(first, lasts="session")
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(desk.passes, "rm -rf ~/data/keep", "s2")
        while not (pending := desk.pending()):
            assert not waiting.done()
        desk.answer(pending[0], "deny")
        assert not waiting.result()
    assert not desk.passes("rm -rf ~/data")


def test_a_no_on_the_command_line_outranks_a_grant(desk):
    first, second = desk.park(PUSH), desk.park(SAME_PUSH, "s2")
    desk.home.gatepost("deny", second)
    desk.answer(first, lasts=3600)
    assert [desk.passes(SAME_PUSH, "s2"), desk.passes(PUSH)] == [False] * 2


def test_a_session_that_was_told_no_does_not_spend_anothers_approval(desk):
    desk.answer(desk.park(PUSH), "deny")
    desk.answer(desk.park(PUSH, "s2"))
    assert [desk.passes(PUSH), desk.passes(PUSH, "s2")] == [False, True]


def test_a_later_no_outranks_an_approval_unless_it_is_to_a_mere_duplicate(desk):
    whole, part = desk.park("rm -rf ~/data"), desk.park("rm -rf ~/data/keep", "s2")
    one, duplicate = desk.park(PUSH), desk.park(SAME_PUSH, "s2")
    for approved, denied in ((whole, part), (one, duplicate)):
        desk.answer(approved)
        desk.answer(denied, "deny")
    assert [desk.passes("rm -rf ~/data"), desk.passes(PUSH, "s3"), desk.passes(PUSH)] == [False, False, True]


def test_a_grant_does_not_follow_a_remotes_name_to_another_address(desk):
    desk.git("remote add origin ../fork")
    desk.answer(desk.park(PUSH), lasts=3600)
    assert desk.passes(PUSH)
    desk.git("remote set-url origin ../upstream")
    assert not desk.passes(PUSH)


def test_an_approved_glob_does_not_take_in_what_came_later(desk):
    desk.home.write("data/old", "")
    desk.answer(desk.park("rm -rf ~/data/*"))
    new = desk.home.write("data/new", "")
    assert not desk.passes("rm -rf ~/data/*")
    assert str(new) in str(desk.page(desk.pending()[0])["reasons"])


@pytest.mark.parametrize("change", ["script", "policy", None])
def test_a_waiting_call_is_judged_again_before_it_spends_its_approval(desk, change):
    script, policy = (
        desk.home.write("project/job.sh", f"{PUSH}\n"),
        desk.home.path / ".config/gatepost/policy.toml",
    )
    desk.home.policy(text := "approvals.wait = 60\n" + (policy.read_text() if policy.exists() else ""))
    with ThreadPoolExecutor() as pool:
        waiting = pool.submit(desk.passes, "bash job.sh")
        while not (pending := desk.pending()):
            assert not waiting.done()
        if change == "script":
            script.write_text("git push -f origin main\n")
        elif change == "policy":
            desk.home.policy(f'{text}\n[[rule]]\ncommand = "git push"\nverdict = "deny"')
        if desk.page(pending[0])["obstacle"]:  # the local inbox sees the change itself
            with Ledger(desk.home.state / "ledger.db") as ledger, changing(ledger) as queue:
                queue.approve(queue.get(pending[0]), "test", 60)
        else:
            desk.answer(pending[0])
        assert waiting.result() == (change is None)


def test_a_call_whose_approval_was_overruled_can_ask_again(desk):
    first, wider = desk.park(PUSH), desk.park(f"{PUSH}; {PUSH}2", "s2")
    desk.answer(first)
    desk.answer(wider, "deny")
    desk.answer(desk.park(PUSH))
    assert desk.passes(PUSH)


def test_a_session_grant_covers_every_session_that_the_request_names(desk):
    [request] = {desk.park(PUSH, session) for session in ("s1", "s2")}
    assert ["Also asked by", ["s2"]] in desk.page(request)["details"]
    desk.answer(request, lasts="session")
    assert [desk.passes(PUSH, session) for session in ("s1", "s2", "s3")] == [True, True, False]


@pytest.mark.parametrize("is_approved", [True, False])
def test_a_greater_loss_is_a_new_request_that_says_what_changed(desk, is_approved):
    desk.home.write("project/one.txt", "1")
    first = desk.park("git clean -fd")
    if is_approved:
        desk.answer(first)
    two = desk.home.write("project/two.txt", "2")
    assert not desk.passes("git clean -fd")
    [second] = desk.pending()
    assert f"Unlike request {first}, this would lose {two}." in str(desk.page(second)["reasons"])
    assert (desk.page(first)["state"], len(desk.page(first)["loses"])) == ("expired", 1)
    desk.answer(second)
    two.unlink()
    assert desk.passes("git clean -fd")


def test_another_target_is_a_new_request_and_the_first_still_shows_its_own(desk):
    desk.git("switch -c topic")
    first = desk.park("git push -f")
    shown = desk.page(first)
    desk.git("switch main")
    desk.answer(first)
    assert all(desk.page(first)[key] == shown[key] for key in ("reasons", "covers"))
    assert not desk.passes("git push -f")
    [second] = desk.pending()
    assert "this would force-push main" in str(desk.page(second)["reasons"])
    desk.git("switch topic")
    assert desk.passes("git push -f")


def test_the_terminal_shows_the_request_as_it_was_filed(home):
    home.run("git", "switch", "-c", "topic")
    request = home.park("git push -f")
    home.run("git", "switch", "main")
    screen = home.confirm("approve", request)
    assert ("force-push topic" in screen, "force-push main" in screen, "Since then" in screen) == (
        True,
        False,
        True,
    )


COMMIT = "commit --allow-empty -m Work"
STASH = ["mv README.md other.md", "stash"]


@pytest.mark.parametrize(
    ("before", "command", "meanwhile"),
    [
        (STASH, "git stash clear", ["rm README.md", "stash"]),
        (STASH, "git stash drop", ["rm README.md", "stash"]),
        (
            ["switch -c old", COMMIT, "switch main"],
            "git branch -D old",
            ["switch old", COMMIT, "switch main"],
        ),
        ([COMMIT], "git reset --hard HEAD~1", [COMMIT]),
        (["remote add origin ../a"], "git push origin main", ["remote set-url origin ../b"]),
        (
            ["update-ref refs/remotes/origin/main HEAD"],
            "git push -f origin main",
            ["switch -c theirs", COMMIT, "update-ref refs/remotes/origin/main HEAD", "switch main"],
        ),
    ],
)
@pytest.mark.parametrize("changes", [True, False])
def test_an_approval_does_not_reach_other_commits_or_another_remote(
    home, before, command, meanwhile, changes
):
    desk = Desk(home, None)
    desk.git(*before)
    home.confirm("approve", home.park(command))
    desk.git(*meanwhile if changes else ["tag unrelated HEAD^{tree}"])
    assert desk.passes(command) != changes
