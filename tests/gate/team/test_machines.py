"""Real hooks and workers on several machines, against a real server. Nothing that asks is ever run."""

import json
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.home import GATEPOST

from gatepost.gate.approval.store import changing
from gatepost.gate.team.server import ServerError, checked_url
from gatepost.storage.ledger import Ledger

pytestmark = pytest.mark.slow

PUSH = "git push --force origin main"
slow = pytest.mark.slow


def eventually(probe):
    deadline = time.monotonic() + 60
    while not (found := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.05)
    return found


def test_only_the_server_approves_and_its_approval_is_spent_once(team):
    home = team.machine()
    request = home.park(PUSH)
    assert [(each["id"], each["action"]) for each in team.pending()] == [(request, PUSH)]
    refused = home.attempt(GATEPOST, "approve", request)
    assert refused.returncode == 126 and "inbox" in refused.stderr
    with (
        Ledger(home.state / "ledger.db") as ledger,
        changing(ledger) as queue,
    ):  # as an agent that can write the ledger could
        queue.approve(queue.get(request), "forged", 60)
    assert home.shell_hook(PUSH)[0] == "deny"
    team.answer("approve")
    assert [home.shell_hook(PUSH)[0] for _ in range(2)] == ["allow", "deny"]
    assert [row["by"] for row in home.receipts("claimed")] == ["admin"]


@slow
def test_another_agent_gets_nothing_from_an_approval(team):
    ours, theirs = team.machine(), team.machine()
    payload = ours.payload("Bash", {"command": PUSH})
    ours.hook(payload)
    team.answer("approve")
    answers = [home.hook(payload)["hookSpecificOutput"]["permissionDecision"] for home in (theirs, ours)]
    assert answers == ["deny", "allow"]


@slow
@pytest.mark.parametrize(
    ("step", "more", "permission"),
    [("approve", {}, "allow"), ("approve", {"for": 600}, "allow"), ("deny", {"reason": "Not now"}, "deny")],
)
def test_a_waiting_hook_hears_the_answer(team, step, more, permission):
    home = team.machine(policy="[approvals]\nwait = 60")
    with ThreadPoolExecutor() as pool:
        hook = pool.submit(home.shell_hook, PUSH)
        eventually(team.pending)
        team.answer(step, **more)
        assert hook.result()[0] == permission
        assert more.get("reason", "") in hook.result()[1]
    if "for" in more:
        assert home.shell_hook(PUSH)[0] == "allow"


@slow
def test_with_the_server_down_asks_stay_refused_and_nothing_is_lost(team):
    home = team.machine()
    team.server.stop(kill=True)
    assert home.shell_hook("ls") == (None, "")
    request = home.park(PUSH)
    assert home.attempt(GATEPOST, "sync").returncode == 2
    team.server.start()

    def is_all_there():
        chains = team.admin.get("/api/chains").json["chains"]
        return any(chain["head"] == home.receipts()[-1]["hash"] for chain in chains)

    eventually(is_all_there)  # with no further call
    assert [each["id"] for each in team.pending()] == [request]
    team.answer("approve")
    assert home.shell_hook(PUSH)[0] == "allow"


@slow
def test_a_no_reaches_the_agent_and_sticks_and_a_local_no_withdraws(team):
    home = team.machine()
    home.park(PUSH)
    team.answer("deny", reason="Open a pull request.")
    assert "Open a pull request." in home.shell_hook("git push -f origin main")[1]
    home.gatepost("deny", home.park("terraform destroy"))
    home.gatepost("sync")
    assert team.pending() == []


@slow
def test_the_inbox_resumes_a_paused_session(team):
    home = team.machine(policy='[approvals]\nunattended = "halt"')
    home.shell_hook(PUSH)
    assert home.shell_hook("touch notes")[0] == "deny"
    home.gatepost("sync")
    [session] = [each for each in team.admin.get("/api/sessions").json["sessions"] if each["pause"]]
    assert team.admin.post("/api/resume", {"token": session["pause"]["token"]}).status == 200
    assert home.shell_hook("touch notes") == (None, "")
    assert [row["by"] for row in home.receipts("resumed")] == ["admin"]


WORKER = """
import json, sys, gatepost
def refund(amount):
    open(sys.argv[1] + "/paid", "a").write(f"{amount}\\n")
    return "receipt 7"
gate = gatepost.Gate("support", cwd=sys.argv[1])
outcome = gate.call("payment_refund", {"amount": int(sys.argv[2])}, refund, call_id="c1")
print(json.dumps([outcome.status, outcome.value]))
"""


@slow
def test_workers_on_different_machines_pay_once(team, tmp_path):
    token = team.server.token("refunds", "agent")
    homes = [team.machine(token) for _ in range(4)]

    def work(home, amount=10):
        return json.loads(home.run(sys.executable, "-c", WORKER, tmp_path, str(amount)))

    with ThreadPoolExecutor() as pool:
        assert [status for status, _ in pool.map(work, homes[:3])] == ["parked"] * 3
        assert not (tmp_path / "paid").exists()
        team.answer("approve")
        assert {status for status, _ in pool.map(work, homes)} <= {"completed", "unknown"}
        assert list(pool.map(work, homes)) == [["completed", "receipt 7"]] * 4
    assert team.pending() == []
    assert work(homes[0], 9000)[0] == "parked"
    assert (tmp_path / "paid").read_text() == "10\n"


@slow
def test_joining_needs_a_person_and_a_good_token(team):
    home = team.machine()
    home.policy("# Mine.\n[loops]\nwarn_after = 2\n")
    home.shell_hook("ls")
    with home.untouched():
        assert home.attempt(GATEPOST, "join", team.server.url, GATEPOST_TOKEN="wrong").returncode == 2
        assert home.attempt(GATEPOST, "join", team.server.url).returncode == 126
    home.confirm("join", team.server.url)
    del home.environment["GATEPOST_TOKEN"]
    assert (home.path / ".config/gatepost/policy.toml").read_text().startswith("# Mine.\n")
    assert (home.state / "team-token").stat().st_mode & 0o777 == 0o600
    assert [home.park(PUSH)] == [each["id"] for each in team.pending()]
    assert home.decide(f"cat {home.state}/team-token").verdict == "deny"


@pytest.mark.parametrize(
    "url", ["http://gate.example", "http://127.0.0.1.example", "http://localhost.example"]
)
def test_plain_http_is_for_loopback_unless_told(url):
    with pytest.raises(ServerError, match="https"):
        checked_url(url, False)
    assert checked_url(url, True) == url
    assert checked_url("http://[::1]:8470/", False) == "http://[::1]:8470"
