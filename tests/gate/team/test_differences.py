"""A machine whose ledger no longer matches what it forwarded, against a real server."""

import re
import sqlite3
from contextlib import closing
from html import unescape

import pytest
from support.home import GATEPOST

from gatepost.gate.context import GateContext
from gatepost.gate.team import sync
from gatepost.gate.team.server import Server
from gatepost.gate.team.sync_compare import Differs, compare
from gatepost.hosts.doctor import team as doctor
from gatepost.storage.ledger import Ledger, pruning

pytestmark = pytest.mark.slow
UNGUARDED = "DROP TRIGGER IF EXISTS receipts_no_update; DROP TRIGGER IF EXISTS receipts_no_delete;"
CUT = "DELETE FROM receipts WHERE seq > 3;"
RESTORE = f"{CUT} UPDATE sqlite_sequence SET seq = 3 WHERE name = 'receipts'"


def write(home, *actions):
    with Ledger(home.state / "ledger.db") as ledger:
        for action in actions:
            ledger.append("decided", "s1", action=action)


def edit(home, script):
    with closing(sqlite3.connect(home.state / "ledger.db")) as database:
        database.executescript(UNGUARDED + script)


def problem_after_sync(home):
    with GateContext(home.environment, str(home.project)) as context:
        try:
            sync.forward(context.ledger, server := Server.of(context))
        except Differs as error:
            return error.problem
        return compare(context.ledger, server)["problem"]


def held(team, home):
    rows = team.admin.get(f"/api/receipts?event=decided&agent={home.path.parent.name}").json["receipts"]
    return "".join(sorted(row["action"] for row in rows))


def test_each_kind_of_difference_is_flagged_until_a_person_acknowledges_it(team):
    for script, since, told, kept in [
        (RESTORE, "", "differ after row 3", ""),
        (RESTORE, "fg", "differ after row 3", "fg"),
        (RESTORE, "fghi", "differ after row 3", "fghi"),
        (CUT, "", "rows 4 to 5 are missing", ""),
        (CUT, "f", "rows 4 to 5 are missing", "f"),
        ("UPDATE receipts SET fields = '{}' WHERE seq = 2", "f", "row 2 was edited", "f"),
        ("DELETE FROM receipts WHERE seq = 2", "", "row 2 is missing", ""),
    ]:
        write(home := team.machine(), *"abcde")
        assert problem_after_sync(home) is None
        edit(home, script)
        write(home, *since)
        assert told in problem_after_sync(home) and told in problem_after_sync(home)
        chain = team.admin.get("/api/chains").json["chains"][0]
        path, said = f"/api/chains/{chain['number']}/acknowledge", {"problem": chain["problem"]}
        assert team.server.client(home.environment["GATEPOST_TOKEN"]).post(path, said).status == 403
        assert chain["state"] == "broken" and told in problem_after_sync(home)
        assert team.admin.post(path, said).status == 200
        write(home, "z")
        assert problem_after_sync(home) is None
        assert held(team, home) == f"abcde{kept}z"
        edit(home, "UPDATE receipts SET event = 'x' WHERE seq = 1")
        assert "row 1 was edited" in problem_after_sync(home)
        chain = team.admin.get("/api/chains").json["chains"][0]
        team.admin.post(f"/api/chains/{chain['number']}/acknowledge", {"problem": chain["problem"]})
    assert team.admin.post("/api/chains/check").json == {"done": True}
    assert {chain["state"] for chain in team.admin.get("/api/chains").json["chains"]} == {
        "acknowledged",
        "whole",
    }


def test_the_commands_and_the_page_say_so(team):
    write(home := team.machine(), *"abcde")
    assert "holds all 5" in home.gatepost("sync")
    edit(home, RESTORE)
    write(home, *"fg")
    done = home.attempt(GATEPOST, "sync")
    assert (done.returncode, done.stdout) == (2, "") and "gatepost acknowledge 1" in done.stderr
    with GateContext(home.environment, str(home.project)) as context:
        assert [each.status for each in doctor.check(context)] == ["ok", "failed"]
    reported = home.attempt(GATEPOST, "report", "--check")
    assert reported.returncode == 1 and "differ after row 3" in reported.stdout
    database = ("--database", team.server.database)
    assert team.server.home.attempt(GATEPOST, "acknowledge", "1", *database).returncode == 126
    checked = team.server.home.attempt(GATEPOST, "verify", *database)
    assert checked.returncode == 1 and "differ after row 3" in checked.stdout
    assert held(team, home) == "abcde"

    browser = team.server.browser("grace")
    problem = unescape(re.search(r'name="problem" value="(.*?)"', browser.get("/chains").text)[1])
    form = {"csrf": browser.csrf, "number": "1", "problem": problem, "reason": "From a snapshot."}
    assert browser.post("/chains/acknowledge", form=form).status == 303
    assert "is up to date, at row 5. grace acknowledged" in home.gatepost("sync")
    assert held(team, home) == "abcdefg"
    assert "From a snapshot." in browser.get("/chains").text and "whole" not in browser.get("/ledger").text
    assert "grace acknowledged that" in team.server.home.gatepost("verify", *database)


def test_sync_does_not_call_a_damaged_copy_whole(team):
    write(home := team.machine(), *"abc")
    assert "holds all 3" in home.gatepost("sync")
    with closing(sqlite3.connect(team.server.database)) as database:
        for (name,) in database.execute("SELECT name FROM sqlite_master WHERE type = 'trigger'").fetchall():
            database.execute(f"DROP TRIGGER {name}")
        database.executescript("DELETE FROM receipts WHERE seq = 2")
    team.admin.post("/api/chains/check")
    done = home.attempt(GATEPOST, "sync")
    assert done.returncode == 2 and "in the database, row 2 is missing" in done.stderr


def test_a_server_that_has_lost_rows_blames_nobody_and_gets_even_pruned_ones(team):
    write(home := team.machine(), *"ab")
    assert problem_after_sync(home) is None
    with (
        closing(sqlite3.connect(team.server.database)) as live,
        closing(sqlite3.connect(":memory:")) as backup,
    ):
        live.backup(backup)
        write(home, *"cde")
        assert problem_after_sync(home) is None
        with Ledger(home.state / "ledger.db") as ledger:
            pruning.prune(ledger, str(home.state / "archive"), pruning.plan(ledger, 4))
        backup.backup(live)
    assert held(team, home) == "ab"
    assert (problem_after_sync(home), held(team, home)) == (None, "abcde")
