# ruff: noqa: F401 - fixtures are imported
"""An application's own approval screen, through a real server: a machine's own, or a team's."""

import asyncio
import json
import logging
import secrets
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from decimal import Decimal

import pytest
from support.home import Home
from support.server import Server
from support.store import postgres

from gatepost import Gate, Inbox, InboxError
from gatepost.server.store.database import open_database
from gatepost.server.store.passkeys import PasskeyStore

pytestmark = pytest.mark.slow

KEY = secrets.token_hex(12)
ASKED = {"amount": Decimal("80.00"), "card": {"last": 4242, "api_key": KEY}}
EDITED = {**ASKED, "amount": Decimal("20.50")}
in_a_team = pytest.mark.parametrize("server", ["sqlite"], indirect=True)


@pytest.fixture(scope="module", params=["own", "sqlite", "postgresql"])
def server(request, tmp_path_factory):
    root = tmp_path_factory.mktemp("server")
    database = {"own": None, "sqlite": root / "team.db"}.get(request.param)
    if request.param == "postgresql":
        database = request.getfixturevalue("postgres").new_database()
    with Server(Home(root), database) as running:
        yield running


class Service:
    """In a team, each of its gates is on a new machine."""

    def __init__(self, server, folders, monkeypatch):
        self.server, self.session, self.paid = server, secrets.token_hex(4), []
        self._folders, self._monkeypatch = folders, monkeypatch
        self._token = server.token("workers", "agent")
        self.inbox = Inbox(server.url, server.token("screen", "approver"))
        self.api = server.client(server.token("auditor", "approver"))

    def gate(self, policy=(), session=None, **options):
        self.home = Home(self._folders.mktemp("worker")) if self.server.database else self.server.home
        self._monkeypatch.setattr("os.environ", self.home.environment | {"GATEPOST_TOKEN": self._token})
        team = {"team": {"url": self.server.url}} if self.server.database else {}
        policy = team | dict(policy)
        return Gate(session or self.session, policy=policy, cwd=self.server.home.project, **options)

    def pay(self, **arguments):
        self.paid.append(arguments)
        return f"paid {arguments['amount']}"

    def refund(self, arguments=ASKED, gate=None, call_id="c1"):
        return (gate or self.gate()).call("refund", arguments, self.pay, call_id=call_id)

    def park(self, **more):
        assert self.refund(**more).status == "parked"
        return self.inbox.waiting(session=self.session)[-1]

    def answers(self):
        return self.api.get(f"/api/receipts?event=answered&session={self.session}").json["receipts"]


@pytest.fixture
def service(server, tmp_path_factory, monkeypatch):
    monkeypatch.setattr("gatepost.gate.pipeline.wake_sync_worker", lambda _: None)
    return Service(server, tmp_path_factory, monkeypatch)


def test_requests_of_all_sessions_are_answered_in_a_persons_name(service):
    inbox, ours = service.inbox, service.park()
    service.refund(gate=service.gate(session=f"{service.session}-b"), call_id="c2")
    theirs = inbox.waiting()[-1]
    assert (ours.call_id, ours.tool, theirs.call_id) == ("c1", "refund", "c2")
    assert ours.arguments == {"amount": "80.00", "card": {"last": 4242, "api_key": "[redacted]"}}
    assert inbox.waiting(project="/elsewhere") == []
    assert service.api.get("/api/requests?sesion=other").status == 400

    with pytest.raises(InboxError, match="has changed"):
        inbox.approve({"id": ours.id, "digest": theirs.digest}, by="alice")
    assert inbox.deny(theirs, by="bob", reason="Too much.").state == "denied"
    with pytest.raises(InboxError, match=r"already denied, by bob \(via screen\)") as refused:
        inbox.approve(theirs, by="alice")
    assert refused.value.status == 409

    inbox.approve(ours, by="Alice Ng", arguments=ours.arguments)
    outcome = service.refund()
    assert (outcome.value, outcome.edit, service.paid) == ("paid 80.00", None, [ASKED])
    for receipt in (*service.answers(), service.home.receipts("claimed")[-1]):
        assert (receipt["by"], receipt["via"]) == ("Alice Ng", "screen")
    assert "Alice Ng (via screen)" in service.server.browser("carol").get(f"/requests/{ours.id}").text


@pytest.mark.parametrize("first", [ASKED, EDITED], ids=["repeated", "edited"])
def test_an_edit_runs_once_in_place_of_the_call(service, first):
    request = service.park()
    service.inbox.approve(request, by="alice", arguments={**request.arguments, "amount": 20.5})
    edited = {**ASKED, "amount": Decimal("20.5")}
    with ThreadPoolExecutor() as pool:
        gates = [service.gate() for _ in range(3)]
        raced = pool.map(lambda gate: service.refund(ASKED if first is ASKED else edited, gate), gates)
        assert {outcome.status for outcome in raced} <= {"completed", "unknown"}
    again = asyncio.run(service.gate().acall("refund", ASKED, service.pay, call_id="c1"))
    assert (again.value, again.is_replay, again.edit["amount"]) == ("paid 20.5", True, "20.5")
    assert '"amount": "20.5"' in again.notice
    assert service.refund(edited).value == "paid 20.5"
    assert repr(service.paid) == repr([edited])
    assert service.inbox.waiting(session=service.session) == []
    [answer] = service.answers()
    assert answer["edit"]["amount"] == "20.5" and KEY not in json.dumps([answer, service.home.receipts()])


@in_a_team
def test_an_edit_approves_nothing_else(service):
    service.inbox.approve(service.park(), arguments={"amount": EDITED["amount"]})
    other_key = {**EDITED, "card": {"last": 4242, "api_key": secrets.token_hex(12)}}
    for arguments in ({**EDITED, "amount": "20.50"}, {**EDITED, "amount": Decimal(21)}, other_key):
        assert service.refund(arguments).status == "parked"
    assert (service.refund(EDITED, call_id="c2").status, service.paid) == ("parked", [])


@in_a_team
def test_the_workers_policy_judges_the_edit(service):
    def run(call_id):
        gate = service.gate({"rule": [{"command": "echo never", "verdict": "deny"}]})
        gate.register("shell", shell="command", dangerous=lambda arguments: "ask" in arguments["command"])
        return gate.call("shell", {"command": "echo ask"}, record, call_id=call_id)

    def record(command):
        ran.append(command)

    ran = []
    for word, status in (("never", "refused"), ("harmless", "completed")):
        run(word)
        [request] = service.inbox.waiting(session=service.session)
        service.inbox.approve(request, arguments={"command": f"echo {word}"})
        assert [run(word).status for _ in range(2)] == [status] * 2
    assert ran == ["echo harmless"]


@in_a_team
def test_a_call_that_waits_hears_the_edit_and_its_approver_is_not_asked(service, monkeypatch, caplog):
    def edit(*_):
        service.inbox.approve(service.inbox.waiting()[-1], arguments={"amount": "20.50"})

    monkeypatch.setattr("gatepost.gate.approval.asking.announce", edit)
    gate = service.gate({"approvals": {"wait": 20}}, approver=lambda _: True)
    with caplog.at_level(logging.WARNING, "gatepost"):
        assert (service.refund(gate=gate).status, service.paid) == ("completed", [EDITED])
    assert caplog.text.count("approver is not asked in a team") == 1


@in_a_team
def test_a_bad_answer_raises_and_leaves_the_request_waiting(service):
    request = service.park()
    for answer, cause in [
        ({"arguments": {"amount": "[redacted]"}}, "holds a redacted value"),
        ({"arguments": {"fee": 1}}, "no argument 'fee'"),
        ({"arguments": {"amount": float("nan")}}, "plain JSON"),
        ({"by": ""}, "must be a person's name"),
        ({"by": "bob (via bob)"}, "must be a person's name"),
    ]:
        with pytest.raises(InboxError, match=cause):
            service.inbox.approve(request, **answer)
    with pytest.raises(InboxError, match="not open to the role agent"):
        Inbox(service.server.url, service.server.token("workers", "agent")).approve(request)
    browser, path = service.server.browser("carol"), f"/api/requests/{request.id}/approve"
    posing = browser.post(
        path, {"digest": request.digest, "by": "bob"}, headers={"X-CSRF-Token": browser.csrf}
    )
    assert (posing.status, "own name" in posing.text) == (403, True)
    with closing(open_database(service.server.database)) as database:
        PasskeyStore(database).set_required(True)
        with pytest.raises(InboxError, match="passkey"):
            service.inbox.approve(request, by="alice")
        PasskeyStore(database).set_required(False)
    assert (service.inbox.request(request.id).state, service.answers()) == ("pending", [])

    browser.post(path, {"digest": request.digest}, headers={"X-CSRF-Token": browser.csrf})
    assert [(each["by"], each.get("via")) for each in service.answers()] == [("carol", None)]


def test_an_edit_that_does_not_fit_goes_back_to_a_person(service):
    service.inbox.approve(service.park(), arguments={"amount": "twenty"})
    outcome = service.refund()
    assert (outcome.status, outcome.edit, service.paid) == ("parked", None, [])
    [again] = service.inbox.waiting(session=service.session)
    assert "'twenty' is no Decimal" in again.reasons[0]["message"]
    service.inbox.approve(again, arguments={"amount": "20.50"})
    assert (service.refund().status, service.paid) == ("completed", [EDITED])


@in_a_team
def test_an_edit_that_two_calls_have_heard_of_is_not_paid_again_from_a_budget(service):
    def refund(**options):
        budget = {"tool": "refund", "argument": "amount", "limit": 50, "per": "session"}
        return service.refund(gate=service.gate({"budget": [budget]}, **options), call_id=None).status

    def rival(event):
        if event.type == "call_edited":
            assert refund() == "completed"

    assert refund() == "parked"
    service.inbox.approve(service.inbox.waiting()[-1], arguments={"amount": "20.50"})
    assert (refund(listener=rival), service.paid) == ("parked", [EDITED])


@in_a_team
def test_a_gate_in_a_team_says_what_it_cannot_answer(service):
    request = service.park(gate=(gate := service.gate()))
    with pytest.raises(InboxError, match=r"gatepost\.Inbox"):
        gate.answer("c1", True, arguments=EDITED)
    with pytest.raises(InboxError, match=r"gatepost\.Inbox"):
        service.gate().answer("c1", False)
    with pytest.raises(InboxError, match="GATEPOST_APPROVER_TOKEN"):
        Inbox(service.server.url)  # though the agent's token is set
    assert service.inbox.request(request.id).state == "pending"
    assert gate.answer("c1", False, "No.")
    assert service.inbox.request(request.id).state == "denied"
