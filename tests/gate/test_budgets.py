"""Budgets, with a real ledger, real processes and a real server. A payment is a line in a list or a file."""

# ruff: noqa: F401, F811 - fixtures are imported
import json
import subprocess
import sys
import time
from decimal import Decimal

import pytest
from support.server import Server
from support.store import postgres
from support.team import Team

from gatepost import Gate
from gatepost.core.errors import PolicyError

REFUNDS = {"tool": "refund", "argument": "amount", "limit": 500, "per": "day"}
AS_TOML = '[[budget]]\ntool = "refund"\nargument = "amount"\nlimit = 500\nper = "day"\n'


@pytest.fixture
def paid(home, monkeypatch):
    monkeypatch.setattr("os.environ", home.environment)
    monkeypatch.chdir(home.project)
    return []


@pytest.fixture
def refund(paid):
    def refund(amount, call_id=None, session="s", **budget):
        gate = Gate(session, policy={"budget": [REFUNDS | budget]})
        return gate.call("refund", {"amount": amount}, lambda amount: paid.append(amount), call_id=call_id)

    return refund


def test_calls_pass_while_they_fit_and_the_rest_wait_for_a_person(home, refund, paid):
    outcomes = [refund(amount, f"c{amount}") for amount in (300, 300, 201, Decimal("199.9"), 0.1, 0.01)]
    assert paid == [300, Decimal("199.9"), 0.1]
    assert '"amount of refund" has 200 left' in outcomes[2].value["message"]
    assert [each.status for each in outcomes[2::3]] == ["parked", "parked"]
    assert home.receipts("claimed")[0]["budgets"] == [
        {"name": "amount of refund", "amount": "300", "left": "200"}
    ]


def test_what_a_person_approves_does_not_count(refund, paid):
    assert refund(600, "c1").status == "parked"
    assert Gate("s").answer("c1", True)
    assert [refund(600, "c1").status, refund(500, "c2").status] == ["completed", "completed"]
    assert paid == [600, 500]


def test_a_day_is_any_24_hours_across_sessions(refund, paid, monkeypatch):
    refund(400, session="a")
    assert refund(400, session="b").status == "parked"
    now = time.time()
    monkeypatch.setattr("time.time", lambda: now + 24 * 3600 + 1)
    assert (refund(400, session="c").status, paid) == ("completed", [400, 400])


def test_each_session_has_its_own_count_of_calls(paid):
    policy = {"budget": [{"tool": "send_email|search", "limit": 2, "per": "session"}]}
    calls = [("a", "send_email"), ("a", "search"), ("a", "search"), ("b", "send_email")]
    statuses = [Gate(session, policy=policy).call(tool, {}, dict).status for session, tool in calls]
    assert statuses == ["completed", "completed", "parked", "completed"]


def test_a_call_that_misses_one_budget_takes_nothing_from_the_other(paid):
    gate = Gate("s", policy={"budget": [REFUNDS, {"tool": "refund", "limit": 1, "per": "session"}]})
    assert [gate.call("refund", {"amount": n}, dict).status for n in (501, 500)] == ["parked", "completed"]


@pytest.mark.parametrize("amount", [-1, float("nan"), float("inf"), "1,000", "1e999999999", True, None, [1]])
def test_what_cannot_be_counted_asks(refund, paid, amount):
    assert ("cannot count" in refund(amount).value["message"], paid) == (True, [])


def test_a_parked_call_passes_once_it_fits_but_a_no_outranks_the_budget(home, refund, paid):
    assert [refund(n, f"c{n}").status for n in (600, 700)] == ["parked", "parked"]
    Gate("s").answer("c700", False)
    assert [refund(n, f"c{n}", limit=5000).status for n in (600, 700)] == ["completed", "refused"]
    assert (paid, Gate("s").parked_calls()) == ([600], [])


def test_a_budget_lifts_only_what_asks_for_the_name(home, paid):
    gate = Gate("s", policy={"budget": [{"tool": ".*", "limit": 99, "per": "day"}]})
    gate.register("refund", dangerous=lambda arguments: arguments["amount"] > 50)
    calls = [("refund", {"amount": 50}), ("refund", {"amount": 51}), ("run_sql", {"sql": "DROP TABLE t"})]
    assert [gate.call(*call, dict).status for call in calls] == ["completed", "parked", "parked"]


def test_a_reused_id_and_a_pause_are_not_for_a_budget_to_answer(refund, paid):
    assert [refund(1, "c1").status, refund(2, "c1").status] == ["completed", "parked"]
    for _ in range(3):
        Gate("p").call("compute", {}, lambda: 1 / 0)
    assert (refund(1, session="p").status, refund(499, session="q").status) == ("paused", "completed")


def test_an_untrusted_projects_budget_limits_and_allows_nothing(home, paid):
    lookups = '[[budget]]\ntool = "search"\nlimit = 1\nper = "day"\n'
    (home.project / ".gatepost.toml").write_text(AS_TOML + lookups)
    calls = [("refund", {"amount": 1}), ("search", {}), ("search", {})]
    assert [Gate("s").call(*call, dict).status for call in calls] == ["parked", "completed", "parked"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"per": "week"}, '"session" or "day"'),
        ({"limit": -1}, "from 0"),
        ({"tool": "("}, "regular expression"),
    ],
)
def test_a_mistake_is_named(paid, mistake, message):
    with pytest.raises(PolicyError, match=f"budget 1: .*{message}"):
        Gate(policy={"budget": [REFUNDS | mistake]})


WORKER = """
import sys, gatepost
def refund(customer, amount):
    with open(sys.argv[1], "a") as file:
        file.write(f"{customer}\\n")
print("ready", flush=True), input()
for customer in range(int(sys.argv[2]), 12, 2):
    gate = gatepost.Gate(f"ticket-{customer}")
    gate.call("refund", {"customer": customer, "amount": 70}, refund, call_id="c1")
"""


def race(machines, payments):
    """Two of the four workers try each customer."""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    command = [sys.executable, "-c", WORKER, payments]
    workers = [
        subprocess.Popen([*command, str(number % 2)], env=home.environment, cwd=home.project, **pipes)
        for number, home in enumerate(machines)
    ]
    assert [worker.stdout.readline() for worker in workers] == [b"ready\n"] * 4
    for worker in workers:
        worker.stdin.write(b"\n")
        worker.stdin.flush()
    assert [(worker.communicate(), worker.returncode)[1] for worker in workers] == [0] * 4
    customers = payments.read_text().split()
    assert len(customers) == len(set(customers)) == 500 // 70


@pytest.mark.slow
def test_racing_processes_share_a_budget(home, tmp_path):
    home.policy(AS_TOML)
    race([home] * 4, tmp_path / "paid")


@pytest.mark.slow
def test_racing_machines_share_a_budget_and_pay_nothing_in_an_outage(home, tmp_path, postgres):
    with Server(home, postgres.new_database()) as server:
        team = Team(server, tmp_path)
        race([team.machine(policy=AS_TOML) for _ in range(4)], tmp_path / "paid")
        assert any("has 10 left" in json.dumps(request["reasons"]) for request in team.pending())
        alone = team.machine(policy=AS_TOML.replace("500", "5000"))
    command = [sys.executable, "-c", WORKER, tmp_path / "unpaid", "11"]
    subprocess.run(command, env=alone.environment, cwd=alone.project, input=b"\n", check=True)
    team.stop_sync_workers()
    assert not (tmp_path / "unpaid").exists()
