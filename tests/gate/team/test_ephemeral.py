# ruff: noqa: F401, F811 - fixtures are imported
"""Workers whose disks do not last, against a real server. Their tools only append to a list or a file."""

import asyncio
import itertools
import json
import shutil
import subprocess
import sys
import time
from contextlib import ExitStack, closing

import pytest
from support.server import Server
from support.store import postgres, url
from support.team import Team

import gatepost
from gatepost.core.errors import PolicyError
from gatepost.gate.team import executions, policy, server
from gatepost.server.store.database import open_database
from gatepost.server.store.policies import Policies

slow = pytest.mark.slow
WORKER = """
import json, os, shutil, sys, gatepost
paid, wipes = sys.argv[1], sys.argv[2] == "wipes"
for line in sys.stdin:
    call_id, amount, dies = json.loads(line)
    def credit(amount):
        with open(paid, "a") as file:
            file.write(f"{call_id}\\n")
        return os.kill(os.getpid(), 9) if dies else f"paid {amount}"
    if wipes:
        shutil.rmtree(os.path.expanduser("~/.local/state/gatepost"), ignore_errors=True)
    gate = gatepost.Gate("s", policy={"team": {"lease": 1 if dies else 600}})
    outcome = gate.call("credit", {"amount": amount}, credit, call_id=call_id)
    print(json.dumps([outcome.status, outcome.value]), flush=True)
"""


class Worker(subprocess.Popen):
    def __init__(self, home, paid, disk="wipes"):
        argv, pipes = [sys.executable, "-c", WORKER, paid, disk], {"stdin": -1, "stdout": -1, "text": True}
        super().__init__(argv, cwd=home.project, env=home.environment, **pipes)

    def give(self, call_id, amount=5, dies=False):
        print(json.dumps([call_id, amount, dies]), file=self.stdin, flush=True)
        return self

    def outcome(self):
        return json.loads(self.stdout.readline() or "null")


def eventually(look):
    for _ in range(600):
        if found := look():
            return found
        time.sleep(0.1)
    raise AssertionError("it never came")


def unknown(client):
    return client.get("/api/unknown").json["unknown"]


def events(team, **query):
    narrowed = "".join(f"&{name}={value}" for name, value in query.items())
    return team.admin.get(f"/api/receipts?limit=500{narrowed}").json["receipts"][::-1]


@slow
def test_wiped_workers_race_and_die_and_each_call_runs_once(home, url, tmp_path):
    paid = tmp_path / "paid"
    with Server(home, url) as running, ExitStack() as stack:
        team, token = Team(running, tmp_path), running.token("support", "agent")
        homes = [team.machine(token) for _ in range(3)]
        for each in homes:
            each.policy(f'[team]\nurl = "{running.url}"\nephemeral = true\n')
        workers = [stack.enter_context(Worker(each, paid)) for each in homes]
        for call_id in "abc":
            statuses = {worker.outcome()[0] for worker in [each.give(call_id) for each in workers]}
            assert "completed" in statuses and statuses <= {"completed", "unknown"}
            assert workers[0].give(call_id).outcome() == ["completed", "paid 5"]
        rivals = [worker.give("d", amount) for amount, worker in enumerate(workers)]
        assert sorted(worker.outcome()[0] for worker in rivals) == ["completed", "parked", "parked"]
        assert {each["reasons"][0]["rule"] for each in team.pending()} == {"call-id-reused"}

        survivor = workers.pop()
        assert [
            each.give(call_id, dies=True).outcome() for each, call_id in zip(workers, "ef", strict=True)
        ] == [None] * 2
        lost = eventually(lambda: len(calls := unknown(team.admin)) == 2 and calls)
        assert [(each["agent"], each["call_id"]) for each in lost] == [("support", "e"), ("support", "f")]
        assert "gatepost_outcomes_unknown 2" in team.admin.get("/metrics").text
        assert "inbox" in survivor.give("e").outcome()[1]["message"]
        for call, happened in zip(lost, (True, False), strict=True):
            path = f"/api/unknown/{call['id']}/settle"
            assert team.admin.post(path, {"happened": "no"}).status == 400
            assert running.client(token).post(path, {"happened": happened}).status == 403
            assert team.admin.post(path, {"happened": happened}).status == 200
        assert survivor.give("e").outcome() == [
            "completed",
            "A person has confirmed that this call took effect.",
        ]
        assert survivor.give("f").outcome() == survivor.give("f").outcome() == ["completed", "paid 5"]
        assert paid.read_text().split() == list("abcdeff")
        assert [(row["by"], row["happened"]) for row in events(team, event="settled")] == [
            ("admin", True),
            ("admin", False),
        ]
        assert not [lock for each in homes for lock in each.state.glob("*courier*")]


@slow
def test_a_lasting_machine_shows_its_unknown_calls_and_hears_how_they_were_settled(team, tmp_path):
    machine, paid = team.machine(), tmp_path / "paid"
    for call_id in "abc":
        with Worker(machine, paid, "lasts") as worker:
            assert worker.give(call_id, dies=True).outcome() is None
    machine.gatepost("sync")
    first, second, third = unknown(team.admin)
    with Server(machine) as own:
        person = own.browser("olga")
        assert third["id"] in person.get("/").text
        form = {"csrf": person.csrf, "id": third["id"], "happened": "true"}
        assert person.post("/unknown/settle", form=form).status == 303
        assert "gatepost_outcomes_unknown 2" in person.get("/metrics").text
    assert eventually(lambda: unknown(team.admin) == [first, second])
    team.admin.post(f"/api/unknown/{first['id']}/settle", {"happened": True})
    team.admin.post(f"/api/unknown/{second['id']}/settle", {"happened": False})
    with Worker(machine, paid, "lasts") as worker:
        assert [worker.give(call_id).outcome()[0] for call_id in "abc"] == ["completed"] * 3
    assert paid.read_text().split() == list("abcb")
    assert sorted(row["by"] for row in machine.receipts("settled")) == ["admin", "admin", "olga"]


@pytest.fixture
def fresh(team, tmp_path, monkeypatch):
    """Makes a gate of this process, each time on a new disk."""
    monkeypatch.setenv("GATEPOST_TOKEN", team.server.token("support", "agent"))
    disks = itertools.count()

    def gate(session="s", **settings):
        monkeypatch.setenv("GATEPOST_HOME", str(tmp_path / f"disk-{next(disks)}"))
        joined = {"team": {"url": team.server.url, **settings}}
        return gatepost.Gate(session, policy=joined, cwd=tmp_path, ephemeral=True)

    return gate


@slow
def test_requests_denials_and_pauses_outlast_the_disk(team, fresh):
    ran = []

    def refund(call_id, amount=5):
        return fresh().call("refund", {"amount": amount}, lambda amount: ran.append(amount), call_id=call_id)

    parked = refund("a")
    assert (refund("a").request_id, fresh().parked_calls()) == (parked.request_id, ["a"])
    assert [row["event"] for row in events(team, session="s")].count("requested") == 1
    team.answer("deny", reason="Not this one.")
    for denied in (refund("a"), refund("another id")):
        assert denied.value["cause"] == "person" and "Not this one." in denied.value["message"]
    refund("b", 6)
    assert fresh().answer("b", False) and refund("b", 6).value["cause"] == "person"
    assert (team.pending(), fresh().parked_calls(), ran) == ([], [], [])

    refund("c", 7)
    team.answer("approve")
    refund("c", 8)
    team.answer("approve")
    ahead = fresh()
    assert not asyncio.run(ahead.must_wait("refund", {"amount": 7}, call_id="c"))
    ahead.call("refund", {"amount": 7}, lambda amount: ran.append(amount), call_id="c")
    assert (refund("c", 8).status, ran) == ("parked", [7])  # that yes did not know of the first

    def credit(session, tool=lambda: 1 / 0):
        return fresh(session).call("credit", {}, tool)

    for session in ("inbox", "code"):
        token = [credit(session) for _ in range(3)][-1].events[-1]["resume_token"]
        assert credit(session, lambda: ran.append("paused")).status == "paused"
        fresh(session).resume(token) if session == "code" else team.admin.post(
            "/api/resume", {"token": token}
        )
        assert (credit(session).status, credit(session, int).status) == ("failed", "completed")
    assert ran == [7]


@slow
def test_a_call_runs_only_on_record_and_an_outage_leaves_nothing_stuck(team, fresh, monkeypatch, tmp_path):
    ran, send = [], server.Server.send
    monkeypatch.setattr(executions, "_SECONDS_TO_INSIST", 0)

    def credit(call_id, gate=None, meanwhile=lambda: None):
        def tool():
            ran.append(call_id)
            return meanwhile()

        return (gate or fresh(call_id, lease=1)).call("credit", {}, tool, call_id=call_id)

    def on_record():
        return [row["event"] for row in events(team, session="a")]

    assert credit("a", meanwhile=on_record).value == ["decided", "started"]
    assert on_record() == ["decided", "started", "completed"]
    credit("wiped", meanwhile=lambda: [shutil.rmtree(each) for each in tmp_path.glob("disk-*")])
    assert credit("wiped").is_replay

    def cut_from(number):
        count = itertools.count()

        def cut(self, route, message, patience=0):
            if next(count) >= number:
                raise server.ServerError("the line is cut")
            return send(self, route, message, patience)

        return cut

    refused = []
    for number in itertools.count():  # before each message in turn, until the tool runs
        monkeypatch.setattr(server.Server, "send", cut_from(number))
        if (outcome := credit(call_id := f"cut-{number}")).status == "completed":
            break
        assert outcome.value["cause"] == "gate-error" and "the line is cut" in outcome.value["message"]
        refused.append(call_id)
    monkeypatch.setattr(server.Server, "send", send)
    assert ran == ["a", "wiped", call_id] and len(refused) > 3
    assert [each["call_id"] for each in eventually(lambda: unknown(team.admin))] == [
        call_id
    ]  # its end was lost
    assert {credit(each).status for each in refused} == {"completed"}

    monkeypatch.setattr(executions, "_SECONDS_TO_INSIST", 60)
    assert credit("brief", meanwhile=lambda: monkeypatch.setattr(server.Server, "send", once_lost(send)))
    assert credit("brief").status == "completed" and ran.count("brief") == 1
    team.server.stop()
    assert credit("down").status == fresh().call("refund", {}, int).status == "refused"
    assert fresh().call("get_order", {}, lambda: 7, call_id="r").value == 7 and "down" not in ran


@slow
def test_a_wiped_disk_does_not_lift_the_teams_policy(team, fresh, monkeypatch):
    ran, send = [], server.Server.send

    def publish(text):
        with closing(open_database(team.server.database)) as database:
            Policies(database).publish(text, "ana")

    def status(tool, gate=None):
        return (gate or fresh(tool)).call(tool, {}, lambda: ran.append(tool)).status

    def without_policy(self, route, message, patience=0):
        if route == "policy":
            raise server.ServerError("it was lost")
        return send(self, route, message, patience)

    publish('[[rule]]\ntool = "get_salary|credit"\nverdict = "deny"\n')
    assert [status(tool) for tool in ("get_salary", "credit", "note")] == ["refused", "refused", "completed"]
    with monkeypatch.context() as patch:
        patch.setattr(server.Server, "send", without_policy)
        assert (status("credit"), ran) == ("refused", ["note"])

    monkeypatch.setattr(policy, "SECONDS_BETWEEN_FETCHES", 0)
    lasting = fresh("long-lived")
    assert status("note", lasting) == "completed"
    publish('[[rule]]\ntool = "note"\nverdict = "deny"\n')
    assert (status("note", lasting), ran) == ("refused", ["note", "note"])


def once_lost(send):
    lost = []

    def lossy(self, route, message, patience=0):
        if route == "executions/end" and not lost:
            lost.append(message)
            raise server.ServerError("it was lost")
        return send(self, route, message, patience)

    return lossy


def test_it_needs_a_team(tmp_path, monkeypatch):
    monkeypatch.setenv("GATEPOST_HOME", str(tmp_path))
    with pytest.raises(PolicyError, match=r"team\.url"):
        gatepost.Gate(ephemeral=True, cwd=tmp_path)
    (tmp_path / "policy.toml").write_text("[team]\nephemeral = true\n")
    ran = []
    outcome = gatepost.Gate(cwd=tmp_path).call("credit", {}, lambda: ran.append(1))
    assert (outcome.status, ran) == ("refused", []) and "team.url" in outcome.value["message"]
