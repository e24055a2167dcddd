"""A machine whose network, token or ledger lets it down. Nothing that asks is ever run."""

import json
import socket
import sys
import time

import pytest
from support.home import GATEPOST

from gatepost.core.action import Action
from gatepost.gate.approval.channel import ApprovalChannel
from gatepost.gate.context import GateContext
from gatepost.gate.pipeline import begin
from gatepost.gate.team import sync
from gatepost.gate.team.server import Server, ServerError
from gatepost.hosts.doctor import team as doctor
from gatepost.server.inbox import Conflict
from gatepost.server.local import LocalInbox
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.messages import add_to_outbox

PUSH = "git push --force origin main"
pytestmark = pytest.mark.slow


def ask(home, command=PUSH, execution="", **channel):
    action = Action.shell(command, str(home.project))._replace(
        session="s1", call_id=execution, execution=execution
    )
    with GateContext(home.environment, str(home.project), "s1") as context:
        return begin(action, context, ApprovalChannel(**channel))


def checkup(home):
    with GateContext(home.environment, str(home.project)) as context:
        return [finding.status for finding in doctor.check(context)]


@pytest.fixture
def sent(monkeypatch):
    """The messages of this process. The answer to the first claim that succeeds is lost."""
    messages, lost, send = [], [], Server.send

    def lossy(server, route, message, patience=0):
        messages.append(message)
        answer = send(server, route, message, patience)
        if route == "claims" and answer and not lost:
            lost.append(answer)
            raise ServerError("the answer was lost")
        return answer

    monkeypatch.setattr(Server, "send", lossy)
    monkeypatch.setattr("gatepost.gate.pipeline.wake_sync_worker", lambda _: None)
    return messages


def test_a_waiting_call_repeats_a_claim_whose_answer_was_lost(team, sent, monkeypatch):
    monkeypatch.setattr("gatepost.gate.approval.asking.announce", lambda *_: team.answer("approve"))
    assert ask(team.machine(policy="[approvals]\nwait = 20"), may_wait=float).is_approved


def test_a_lost_claim_does_not_leave_its_call_started_for_good(team, sent):
    home = team.machine()
    ask(home, execution="key")
    team.answer("approve")
    assert [ask(home, execution="key").objection.status for _ in range(2)] == ["parked"] * 2
    team.answer("approve")
    assert ask(home, execution="key").is_approved
    assert ask(home, execution="key").objection.cause == "already-started"


def test_a_request_filed_under_another_token_does_not_hold_its_call(team, sent):
    home = team.machine()
    first = ask(home).objection.request_id
    home.environment["GATEPOST_TOKEN"] = team.server.token("renamed", "agent")
    second = ask(home).objection.request_id
    assert [each["id"] for each in team.pending()] == [first, second]


def test_a_double_filed_in_an_outage_is_withdrawn(team, monkeypatch):
    monkeypatch.setattr("gatepost.gate.pipeline.wake_sync_worker", lambda _: None)
    home = team.machine()
    ask(home)
    team.answer("approve")
    home.gatepost("sync")
    team.server.stop()
    ask(home)
    team.server.start()
    assert ask(home).is_approved
    home.gatepost("sync")
    assert team.pending() == []


@pytest.mark.parametrize(
    "command",
    [
        "git push -f https://ada:{}@example.com/r.git main",
        "curl -X DELETE 'https://example.com/a?token={}'",
        "sudo env GITHUB_TOKEN={} true",
        'psql -c "DROP TABLE a -- {}"',
    ],
)
def test_no_secret_is_sent(team, sent, command):
    secret = "ghp_" + "a1B2" * 9
    assert ask(team.machine(), command.format(secret)).objection.status == "parked"
    assert secret not in json.dumps(sent)


def test_a_server_that_hangs_holds_up_only_asks_and_not_for_long(home, sent):
    home.environment["GATEPOST_TOKEN"] = "token"
    with socket.create_server(("127.0.0.1", 0)) as silent:
        home.policy(f'[team]\nurl = "http://127.0.0.1:{silent.getsockname()[1]}"')
        assert ask(home, "ls").source == "policy" and not sent
        # With no copy of the team's policy, one call tries for it. The next do not wait again.
        assert [ask(home, "touch notes").source for _ in range(2)] == ["policy"] * 2 and len(sent) == 1
        began = time.monotonic()
        assert ask(home).objection.status == "parked"
        assert time.monotonic() - began < 15


def test_what_another_process_has_delivered_is_not_sent_again(tmp_path):
    class Overtaken(Server):
        def send(self, route, message):
            seen.append(route)
            ledger.execute("DELETE FROM outbox")

    seen = []
    with Ledger(tmp_path / "ledger.db") as ledger:
        add_to_outbox(ledger, "url", "withdrawals", {"id": "older"})
        add_to_outbox(ledger, "url", "executions/forget", {"key": "since begun again"})
        sync.deliver(ledger, Overtaken("url", "token"))
    assert seen == ["withdrawals"]


def test_the_courier_follows_a_late_token_and_a_replaced_ledger(team):
    home = team.machine()
    token = home.environment.pop("GATEPOST_TOKEN")
    home.shell_hook("ls")
    (home.state / "team-token").write_text(token)
    for _ in range(2):
        home.shell_hook("ls")
        head, deadline = home.receipts()[-1]["hash"], time.monotonic() + 20
        while head not in team.admin.get("/api/chains").text:
            assert time.monotonic() < deadline
            time.sleep(0.1)
        for file in home.state.glob("ledger.db*"):
            if file.suffix != ".lock":
                file.unlink()


def test_advice_and_the_check_up_know_of_the_team(team, sent):
    home = team.machine()
    ask(home)
    for advice in map(home.gatepost, ("pending", "report")):
        assert "gatepost approve" not in advice and team.server.url in advice
    assert "No grant" not in home.gatepost("grants")
    assert checkup(home) == ["ok", "warning"]
    home.gatepost("sync")
    assert checkup(home) == ["ok"]
    home.environment["GATEPOST_TOKEN"] = "wrong"
    assert checkup(home) == ["failed"]


WORKER = """
import sys, gatepost
gate = gatepost.Gate("support", policy={"team": {"url": sys.argv[1]}}, approver=lambda _: True)
outcome = gate.call("payment_refund", {}, lambda: "paid", call_id="c1")
print(outcome.status, outcome.request_id)
"""


def test_a_team_named_in_code_ignores_the_approver_and_hears_a_local_no(team):
    home = team.machine()
    home.policy("")
    status, request = home.run(sys.executable, "-c", WORKER, team.server.url).split()
    assert status == "parked"
    assert "only the inbox approves" in home.attempt(GATEPOST, "approve", request).stderr
    local = LocalInbox(home.environment)
    with pytest.raises(Conflict, match="does not count"):
        local.approve(request, local.request(request).digest, "ada")
    assert local.request(request).state == "pending"
    team.answer("approve")
    home.gatepost("deny", request)
    assert home.run(sys.executable, "-c", WORKER, team.server.url).startswith("refused")
