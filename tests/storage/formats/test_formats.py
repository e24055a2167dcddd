"""Files that earlier versions wrote must open whole, and those of later versions must be left alone."""

import gzip
import json
import os
import subprocess
import tarfile
import time
from contextlib import closing
from decimal import Decimal

import pytest
from click.testing import CliRunner
from support.formats import PROJECT, SETS, edit, relocate, unpack

from gatepost import Gate
from gatepost.cli import cli
from gatepost.core.errors import GatepostError
from gatepost.core.locations import locate
from gatepost.gate.approval.store import queue_of
from gatepost.server.store.accounts import Accounts
from gatepost.server.store.database import open_database
from gatepost.server.store.passkeys import PasskeyStore
from gatepost.storage.ledger import Ledger, pruning, schema
from gatepost.storage.ledger.session_state import find_pause
from gatepost.storage.snapshots import store
from gatepost.storage.snapshots.baselines import BaselineStore

NEWEST = SETS[-1]


def sets_with(name):
    return pytest.mark.parametrize(
        "stored", [s for s in SETS if any(s.glob(f"{name}*"))], ids=lambda s: s.name
    )


def gatepost(*arguments, status=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


@pytest.fixture
def facts(stored):
    return json.loads((stored / "facts.json").read_text())


@pytest.fixture
def state(stored, facts, tmp_path, monkeypatch):
    """A copy of the set, on the day that it was written."""
    state = tmp_path / "state"
    for packed in stored.rglob("*.gz"):
        unpack(packed, state / packed.relative_to(stored).with_suffix(""))
    monkeypatch.setenv("GATEPOST_HOME", str(state))
    monkeypatch.setattr(time, "time", lambda: facts["time"] + 1)
    monkeypatch.chdir(tmp_path)
    return state


@pytest.fixture
def project(state, tmp_path, monkeypatch):
    """An empty folder that takes the place of the set's project, so that undo writes only there."""
    (project := tmp_path.resolve() / "project").mkdir()
    for file in (state / "checkpoints.db", *state.glob("baselines.db")):
        relocate(file, project)
    monkeypatch.setenv("HOME", str(tmp_path.resolve()))
    monkeypatch.chdir(project)
    return project


@pytest.mark.parametrize(
    ("name", "current"), [("ledger.db", len(schema.MIGRATIONS)), ("checkpoints.db", store.FORMAT)]
)
def test_the_current_format_has_a_set(name, current):
    header = gzip.decompress((NEWEST / f"{name}.gz").read_bytes())
    assert int.from_bytes(header[60:64]) == current, "add one with write_fixture.py"


@sets_with("ledger.db")
def test_ledger(state, facts):
    # A request lapses with its directory, and the set's own is gone.
    edit(state / "ledger.db", "UPDATE requests SET body = json_replace(body, '$.folder', '/')")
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
def test_checkpoints(project):
    gatepost("undo", json.loads(gatepost("undo", "--list", "--json").splitlines()[-1])["id"])
    file = project / "notes/café.sh"
    assert (file.read_bytes(), file.stat().st_mode & 0o777) == (b"\x00\xffunsaved\r\n", 0o750)
    assert os.readlink(project / "notes/link") == "café.sh"


@sets_with("checkpoints.db")
def test_baselines(state, project):
    shown = gatepost("test-review", "--session", "s1")
    baselines = BaselineStore(locate(os.environ))
    root, baseline = baselines.baseline("s1")
    # No call of the session removed the file, which only a journal can tell.
    assert ("no change to the tests" if baseline.is_journaled else "test_app was removed") in shown
    [text] = baselines.texts([baseline.ids["test_app.py"]], bytes.decode).values()
    assert text == "def test_app():\n    assert 1 + 1 == 2\n"
    assert (root, baselines.state("s1").blocks) == (str(project), 0)
    assert not (state / "baselines.db").exists()


@sets_with("project.tgz")
def test_a_session_is_taken_back(stored, project, facts):
    def git(*words):
        return subprocess.run(["git", *words], check=True, capture_output=True, text=True).stdout.strip()

    with tarfile.open(stored / "project.tgz") as packed:
        packed.extractall(project, filter="data")
    outcome = json.loads(gatepost("undo", "--session", "night", "--json"))
    assert (outcome["left"], outcome["failed"]) == ({}, {})
    assert (project / "app.py").read_text() == "committed = 1\n"
    assert (project / "long.txt").read_text() == "".join(f"line {n}\n" for n in range(5000))
    assert (project / "long.txt").stat().st_mode & 0o777 == 0o600
    assert not (project / "made").exists()
    assert git("rev-parse", "HEAD") == facts["commit_before_night"]
    assert git("status", "--short", "--untracked-files=no") == "AM plan.txt"
    assert (git("show", ":plan.txt"), (project / "plan.txt").read_text()) == ("staged", "on disk\n")


@sets_with("server.db")
def test_server(state, facts):
    with closing(open_database(str(state / "server.db"))) as database:
        assert Accounts(database).by_token(facts["token_for_this_file_only"]) == ("build-01", "agent")
        held = database.query("SELECT seq, head FROM chains WHERE agent = 'build-01'")
    assert held == [(facts["rows"], facts["head"])]


@sets_with("server.db")
def test_passkeys(state, facts):
    with closing(open_database(str(state / "server.db"))) as database:
        passkeys = PasskeyStore(database)
        held = [[each.name, each.label, each.sign_count, each.is_confirmed] for each in passkeys.listed()]
        assert (held, passkeys.is_required()) == (facts.get("passkeys", []), "passkeys" in facts)


@sets_with("archive")
def test_archive(state, facts):
    [file] = (state / "archive").iterdir()
    assert facts["archived_head"] in gatepost("verify", "--archive", file)
    assert json.loads(gatepost("log", "--json", "--archive", file).splitlines()[0])["event"] == "opened"
    assert f"{file.name} is whole" in gatepost("verify")


@pytest.mark.parametrize("stored", [NEWEST], ids=["newest"])
@pytest.mark.parametrize("name", ["ledger.db", "checkpoints.db", "server.db", "archive/*.db"])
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
            open_database(str(file))
        message = str(caught.value)
    assert "newer" in message and "upgrade" in message.lower()
    if name == "checkpoints.db":
        with pytest.raises(GatepostError, match="newer"):
            BaselineStore(locate(os.environ)).update("s1", blocks=1)
    assert file.read_bytes() == before
