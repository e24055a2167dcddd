# ruff: noqa: F401, F811 - fixtures are imported
"""The backup and restore of the guide, as it prints them, on real PostgreSQL. Tools only append to a list."""

import itertools
import os
from contextlib import closing

import pytest
from support.home import GATEPOST
from support.manual import blocks
from support.server import Server
from support.store import Store, postgres
from support.team import Team

import gatepost
from gatepost.server.store.policies import Policies

pytestmark = pytest.mark.slow
GUIDE = "docs/guides/run-a-team.md"
BUDGET = '[[budget]]\ntool = "refund"\nargument = "amount"\nlimit = 10\nper = "day"\n'


def printed(start):
    [block] = [text for text in blocks(GUIDE, "sh", "sql") if text.startswith(start)]
    return block


def push(branch):
    return f"git push --force origin {branch}"  # only judged


@pytest.fixture
def team(home, tmp_path, postgres):
    from support.postgres import find_programs

    url = postgres.new_database()
    path = os.pathsep.join([str(find_programs()), str(GATEPOST.parent), home.environment["PATH"]])
    home.environment |= {"GATEPOST_DATABASE": url, "PATH": path}
    with Server(home, url) as server:
        yield (team := Team(server, tmp_path))
    team.stop_sync_workers()


@pytest.fixture
def store(team):
    with closing((opened := Store(team.server.database)).database):
        yield opened


def back_up(team):
    team.server.home.run("sh", "-ec", printed("pg_dump"))


def restore(team):
    team.server.stop()
    run = team.server.home.run
    run("sh", "-ec", printed("pg_restore"))
    run("psql", "--set=ON_ERROR_STOP=1", team.server.database, stdin=printed("UPDATE"))
    assert "The database is whole" in run("sh", "-ec", printed("gatepost verify"))
    team.server.start()


def test_a_machine_sends_again_what_is_lacking_and_no_yes_comes_back(team):
    machine = team.machine()
    machine.shell_hook(push("granted"), "g")
    team.answer("approve", **{"for": "session"})
    machine.shell_hook(push("approved"), "a")
    team.answer("approve")
    machine.shell_hook(push("pending"), "p")
    back_up(team)

    team.answer("approve")
    machine.gatepost("sync")  # or the claim may come before it hears the answer
    calls = {"granted": "g", "approved": "a", "pending": "p"}
    assert {machine.shell_hook(push(branch), session)[0] for branch, session in calls.items()} == {"allow"}
    [grant] = team.admin.get("/api/grants").json["grants"]
    assert team.admin.post(f"/api/grants/{grant['id']}/revoke").status == 200
    machine.shell_hook(push("later"), "l")
    machine.gatepost("sync")
    restore(team)

    assert "holds all" in machine.gatepost("sync") and team.pending() == []
    held = team.admin.get("/api/receipts?copies=1&limit=500").json["receipts"]
    forwarded = [row["hash"] for row in held if row["recorded_by"] == "machine"]
    assert sorted(forwarded) == sorted(row["hash"] for row in machine.receipts())
    answers = team.admin.get("/api/receipts?event=answered&person=admin").json["receipts"]
    assert [row["action"] for row in answers] == [push(branch) for branch in reversed(calls)]

    calls["later"] = "l"
    assert {machine.shell_hook(push(branch), session)[0] for branch, session in calls.items()} == {"deny"}
    assert {request["action"] for request in team.pending()} == set(map(push, calls))
    assert "The database is whole" in team.server.home.gatepost("verify", "--database", team.server.database)


def test_what_a_restore_forgets_of_calls_budgets_and_policies(team, store, tmp_path, monkeypatch):
    monkeypatch.setenv("GATEPOST_TOKEN", team.server.token("support", "agent"))
    disks, paid, policies = itertools.count(), [], Policies(store.database)

    def refund(call_id, amount, disk=None):
        monkeypatch.setenv("GATEPOST_HOME", str(tmp_path / f"disk-{disk or next(disks)}"))
        gate = gatepost.Gate("s", policy={"team": {"url": team.server.url}}, cwd=tmp_path, ephemeral=True)
        return gate.call("refund", {"amount": amount}, lambda amount: paid.append(call_id), call_id=call_id)

    policies.publish(BUDGET, "admin")
    refund("before", 4)
    store.approved(store.ada)
    assert store.ada.claim(execution="about to start", lease=0.001)["request"]
    back_up(team)

    refund("kept", 1, disk="kept")
    refund("wiped", 5)
    assert refund("over", 1).status == "parked"
    policies.publish(BUDGET.replace("10", "0"), "admin")
    restore(team)

    assert [version.version for version in policies.versions()] == [1]
    assert [call["agent"] for call in team.admin.get("/api/unknown").json["unknown"]] == ["ada"]
    assert team.admin.get("/api/receipts?text=wiped").json["receipts"] == []
    assert refund("before", 4).is_replay and refund("kept", 1, disk="kept").is_replay
    assert [refund("wiped", 5).status, refund("over", 2).status] == ["completed", "parked"]
    assert paid == ["before", "kept", "wiped", "wiped"]
