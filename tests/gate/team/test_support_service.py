# ruff: noqa: F401, F811 - fixtures are imported
"""The example service on PostgreSQL. Its payments are lines in a file, which nothing else deduplicates."""

import json
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from decimal import Decimal

import pytest
from support.home import GATEPOST
from support.manual import ROOT
from support.server import Server
from support.store import postgres
from support.team import Team

SERVICE = ROOT / "examples/support_service.py"
CLAIMS = {f"c{number}": Decimal("75.00" if number % 6 == 5 else "19.90") for number in range(60)}
# It ends the worker that runs it: once before paying c1, and once after paying c2.
PAY = """
[ "$1" = c1 ] && mkdir "$0.c1" 2>/dev/null && exec kill -9 $PPID
echo "$1 $2" >> "$0"
[ "$1" = c2 ] && mkdir "$0.c2" 2>/dev/null && exec kill -9 $PPID
true
"""


class Worker(ExitStack):
    """Restarted when it dies, and wiped before each ticket."""

    def __init__(self, home, url, payments):
        super().__init__()
        self.home, self.deaths, self._process = home, 0, None
        self._argv = [sys.executable, SERVICE, "work", url, "sh", "-c", PAY, payments]

    def status(self, customer):
        if not self._process:
            where = {"cwd": self.home.project, "env": self.home.environment}
            self._process = self.enter_context(
                subprocess.Popen(
                    self._argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, **where
                )
            )
        shutil.rmtree(self.home.state, ignore_errors=True)
        print(customer, customer, CLAIMS[customer], file=self._process.stdin, flush=True)
        if line := self._process.stdout.readline():
            return json.loads(line)["status"]
        self.deaths, self._process = self.deaths + 1, None
        return "died"


@pytest.mark.slow
def test_sixty_customers_are_each_paid_once(home, postgres, tmp_path):
    payments = tmp_path / "payments"
    with Server(home, postgres.new_database()) as server, ExitStack() as stack, ThreadPoolExecutor() as pool:
        team, token = Team(server, tmp_path), server.token("support", "agent")
        workers = [stack.enter_context(Worker(team.machine(token), server.url, payments)) for _ in range(3)]
        home.environment["GATEPOST_APPROVER_TOKEN"] = server.token("screen", "approver")

        def race(customers):
            return {each: set(pool.map(Worker.status, workers, [each] * 3)) for each in customers}

        def paid():
            return sorted((name, Decimal(sum_)) for name, sum_ in map(str.split, payments.open()))

        def screen(name, *answers):
            argv, typed = [sys.executable, SERVICE, "screen", server.url, name], "\n".join(answers) + "\n"
            subprocess.run(
                argv, input=typed, env=home.environment, text=True, check=True, capture_output=True
            )

        def receipts(event):
            return team.admin.get(f"/api/receipts?limit=500&event={event}").json["receipts"]

        first = race(CLAIMS)
        waiting = [each["arguments"]["customer"] for each in team.pending()]
        assert sum(each.deaths for each in workers) == 2
        assert sorted(waiting) == sorted(name for name, seen in first.items() if seen == {"parked"})
        # 25 refunds fit in 500, and that of c1 has been counted and not paid.
        assert (len(waiting), sum(amount for _, amount in paid())) == (35, Decimal("477.60"))

        for _ in range(600):
            if len(team.admin.get("/api/unknown").json["unknown"]) == 2:
                break
            time.sleep(0.1)
        assert race(["c1", "c2"]) == {"c1": {"unknown"}, "c2": {"unknown"}}
        screen("Alice", "n", "y", "40", *["y"] * 34)
        assert race(["c1"]) == {"c1": {"parked"}}  # the budget is spent
        screen("Bob", "y")

        assert all(seen <= {"completed", "unknown"} for seen in race(CLAIMS).values())
        assert {workers[0].status(each) for each in CLAIMS} == {"completed"}
        assert paid() == sorted((CLAIMS | {waiting[0]: Decimal(40)}).items())
        approvers = sorted([("ticket-c1", "Bob"), *((f"ticket-{name}", "Alice") for name in waiting)])
        for event in ("answered", "claimed"):
            named = [each for each in receipts(event) if not each.get("budgets")]
            assert sorted((each["session"], each["by"]) for each in named) == approvers
        assert {each["by"] for each in receipts("settled")} == {"Alice (via screen)"}
        assert len(receipts("completed")) == 59  # c2's worker never saw its end
        assert "is whole" in home.run(GATEPOST, "verify", "--database", server.database)
