"""Files that earlier versions wrote must open whole, and those of later versions must be left alone."""

import gzip
import json
import os
import sqlite3
import time
from contextlib import closing
from decimal import Decimal
from pathlib import Path

import pytest
from click.testing import CliRunner

from gatepost import Gate
from gatepost.cli import cli
from gatepost.core.errors import GatepostError
from gatepost.gate.approval.store import queue_of
from gatepost.server.store.accounts import Accounts
from gatepost.server.store.database import open_database
from gatepost.storage.ledger import Ledger, pruning, schema
from gatepost.storage.ledger.session_state import find_pause
from gatepost.storage.snapshots.baselines import BaselineStore as Baselines

SETS = sorted(facts.parent for facts in Path(__file__).parent.glob("*/facts.json"))
NEWEST = SETS[-1]
PROJECT = "/tmp/fixture/home/project"


def sets_with(name):
    return pytest.mark.parametrize(
        "stored", [s for s in SETS if any(s.glob(f"{name}*"))], ids=lambda s: s.name
    )


def gatepost(*arguments, status=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def edit(file, script):
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)


@pytest.fixture
def facts(stored):
    return json.loads((stored / "facts.json").read_text())


@pytest.fixture
def state(stored, facts, tmp_path, monkeypatch):
    """A copy of the set, on the day that it was written."""
    state = tmp_path / "state"
    for packed in stored.rglob("*.gz"):
        file = state / packed.relative_to(stored).with_suffix("")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(gzip.decompress(packed.read_bytes()))
    monkeypatch.setenv("GATEPOST_HOME", str(state))
    monkeypatch.setattr(time, "time", lambda: facts["time"] + 1)
    monkeypatch.chdir(tmp_path)
    return state


def test_the_current_ledger_schema_has_a_set():
    header = gzip.decompress((NEWEST / "ledger.db.gz").read_bytes())
    assert int.from_bytes(header[60:64]) == len(schema.MIGRATIONS), "add one with write_fixture.py"


@sets_with("ledger.db")
def test_ledger(state, facts):
    gatepost("verify", "--head", facts["head"])
    assert json.loads(gatepost("pending", "--json"))["action"] == "git push --force origin main"
    outcome = Gate("s2").call("get_total", {"n": 2}, lambda n: pytest.fail("it ran twice"), call_id="c1")
    assert (outcome.status, outcome.value) == ("completed", 42)
    with Ledger(state / "ledger.db") as ledger:
        [grant] = queue_of(ledger).grants()
        assert (grant.project, grant.scopes[0].key) == (PROJECT, "/srv/data")
        assert find_pause(ledger, "s3").reason == "It kept failing."
        assert ledger.project_of("s1", None) == PROJECT
        pruning.prune(ledger, str(state / "archive"), pruning.plan(ledger, facts["rows"]))
        pruning.give_space_back(ledger)
    gatepost("verify", "--head", facts["head"])


@sets_with("ledger.db")
def test_calls_that_have_run_stay_run_and_an_approval_is_its_owners(state):
    def pay(**_):
        pytest.fail("it ran twice")

    def refund(call_id, **arguments):
        gate = Gate("shop", lambda _: True)
        return gate.call("payment_refund", arguments, pay, call_id=call_id, ignore=["client"])

    assert refund("typed", amount=Decimal("9.50")).value == "paid"
    assert refund("typed", amount=Decimal("950")).status == "parked"
    assert refund("client", amount=5, client=object()).status in ("completed", "parked")
    statuses = [
        Gate(name).call("delete_account", {}, dict, call_id="approved").status for name in ("bob", "alice")
    ]
    assert statuses == ["parked", "completed"]


@sets_with("checkpoints.db")
def test_checkpoints(state, tmp_path):
    (project := tmp_path.resolve() / "project").mkdir()
    edit(  # so that undo writes in this test's folder
        state / "checkpoints.db",
        f"UPDATE files SET path = CAST(replace(CAST(path AS TEXT), '{PROJECT}', '{project}') AS BLOB);"
        f"UPDATE checkpoints SET body = replace(body, '{PROJECT}', '{project}')",
    )
    gatepost("undo", json.loads(gatepost("undo", "--list", "--json"))["id"])
    file = project / "notes/café.sh"
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"\x00\xffunsaved\r\n", 0o750)
    assert os.readlink(project / "notes/link") == "café.sh"


@sets_with("baselines.db")
def test_baselines(state):
    store = Baselines(str(state / "baselines.db"))
    project, baseline = store.baseline("s1")
    [text] = store.texts([baseline.ids["test_app.py"]]).values()
    assert project == PROJECT and "assert 1 + 1 == 2" in text and store.state("s1").blocks == 0


@sets_with("server.db")
def test_server(state, facts):
    with closing(open_database(str(state / "server.db"))) as database:
        assert Accounts(database).by_token(facts["token_for_this_file_only"]) == ("build-01", "agent")
        held = database.query("SELECT seq, head FROM chains WHERE agent = 'build-01'")
    assert held == [(facts["rows"], facts["head"])]


@sets_with("archive")
def test_archive(state, facts):
    [file] = (state / "archive").iterdir()
    assert facts["archived_head"] in gatepost("verify", "--archive", file)
    assert json.loads(gatepost("log", "--json", "--archive", file).splitlines()[0])["event"] == "opened"
    assert f"{file.name} is whole" in gatepost("verify")


@pytest.mark.parametrize("stored", [NEWEST], ids=["newest"])
@pytest.mark.parametrize("name", ["ledger.db", "checkpoints.db", "baselines.db", "server.db", "archive/*.db"])
def test_a_newer_format_is_refused_and_left_untouched(state, name):
    [file] = state.glob(name)
    edit(file, "INSERT INTO migrations VALUES (99)" if name == "server.db" else "PRAGMA user_version = 99")
    before = file.read_bytes()
    commands = {
        "ledger.db": ["prune"],
        "checkpoints.db": ["undo", "--list"],
        "archive/*.db": ["log", "--archive", file],
    }
    if name in commands:
        message = gatepost(*commands[name], status=2)
    else:
        with pytest.raises(GatepostError) as caught:
            open_database(str(file)) if name == "server.db" else Baselines(str(file)).update("s1", blocks=1)
        message = str(caught.value)
    assert "newer" in message and "upgrade" in message.lower()
    assert file.read_bytes() == before
