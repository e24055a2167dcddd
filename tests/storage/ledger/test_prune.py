"""`gatepost prune`, and what reads its archives."""

import json
import os
import signal
import sqlite3
import subprocess
import sys
import time
from contextlib import closing

import pytest
from click.testing import CliRunner

from gatepost.cli import cli
from gatepost.cli import prune as command
from gatepost.server.local.verification import ChainWatch
from gatepost.storage.ledger import Ledger, archive, executions, pruning, reader, store

OLD, FUTURE = "2020-01-01T00:00:00.000Z", "2999-01-01T00:00:00.000Z"


def gatepost(*arguments, status=0):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def logged(*arguments):
    return list(map(json.loads, gatepost("log", "--json", *arguments).stdout.splitlines()))


def add(ledger, count, when=None, event="decided", **fields):
    with pytest.MonkeyPatch.context() as patch, ledger.transaction():
        if when:
            patch.setattr(store, "_now", lambda: when)
        return [ledger.append(event, "ab"[n % 2], action=f"é {n}", **fields) for n in range(count)]


def archives(path):
    return sorted(path.with_name("archive").glob("*"))


@pytest.fixture(autouse=True)
def rows(ledger, path, monkeypatch):
    """Six old rows and two new ones, and a person who agrees."""
    monkeypatch.chdir(path.parent)
    monkeypatch.setattr(command, "confirm", lambda *_: None)
    monkeypatch.setattr(pruning, "_ROWS_AT_ONCE", 4)
    monkeypatch.setattr(reader, "_PAGE", 3)
    return add(ledger, 6, OLD) + add(ledger, 2)


def test_old_rows_move_and_all_else_stays(ledger, path, rows):
    executions.begin(ledger, "key", "a", "c1", "refund")
    assert "Would archive 6" in gatepost("prune", "--dry-run").output
    assert logged() == rows and not archives(path)
    gatepost("prune")
    [file] = archives(path)
    written = file.read_bytes()
    *kept, receipt = logged()
    assert logged("--archive", file) + kept == rows
    assert logged("--archive", file, "--session", "a", "--limit", "2") == [rows[2], rows[4]]
    assert (receipt["archive"], receipt["last_seq"], receipt["last_hash"]) == (file.name, 6, rows[5]["hash"])
    assert rows[5]["hash"] in gatepost("verify", "--archive", file, "--head", rows[0]["hash"]).output
    assert "é 5" in gatepost("log", "--archive", file).output and "--archive" in gatepost("log").output
    assert file.read_bytes() == written and archives(path) == [file] and file.stat().st_mode & 0o077 == 0
    assert executions.find(ledger, "key")
    assert len(ledger.execute("SELECT 1 FROM sqlite_master WHERE type = 'trigger'")) == 6
    assert "Nothing to prune" in gatepost("prune").output
    assert ChainWatch(str(path)).status(ledger).problem is None
    assert len(json.loads(gatepost("report", "--json").stdout)["sessions"]) == 2


def test_saved_heads_hold_through_archives_that_are_present(ledger, path, rows):
    for _ in range(3):
        time.sleep(0.002)
        gatepost("prune", "--before", "0s")
        later = add(ledger, 2)
    first, second, _ = archives(path)
    assert gatepost("verify", "--head", rows[0]["hash"]).output.count("is whole") == 4
    second.unlink()
    assert "elsewhere" in gatepost("verify", "--head", rows[0]["hash"]).output
    gatepost("verify", "--head", "", status=1)
    first.unlink()
    assert "elsewhere" in gatepost("verify", "--head", rows[0]["hash"], status=1).output
    gatepost("verify", "--head", later[0]["hash"])


@pytest.mark.parametrize(
    "script",
    [
        "UPDATE receipts SET session = 'x' WHERE seq = 2",
        "DELETE FROM receipts WHERE seq = 6; UPDATE sqlite_sequence SET seq = 5",
        "UPDATE chain SET anchor_seq = 1, anchor_hash = (SELECT hash FROM receipts WHERE seq = 1);"
        "DELETE FROM receipts WHERE seq = 1",
        "DROP TABLE chain",
    ],
)
def test_a_changed_archive_is_found(path, script):
    gatepost("prune")
    [file] = archives(path)
    with closing(sqlite3.connect(file)) as connection:
        connection.executescript(script)
    assert file.name in gatepost("verify", status=1).output


def test_an_anchor_moved_by_hand_is_neither_verified_nor_pruned(path, tamper, rows):
    tamper(f"UPDATE chain SET anchor_seq = 1, anchor_hash = '{rows[0]['hash']}'")
    tamper("DELETE FROM receipts WHERE seq = 1")
    assert "no `pruned` receipt" in gatepost("verify", status=1).output
    assert "is broken" in gatepost("prune", status=2).output
    assert logged() == rows[1:] and not archives(path)


def test_only_archives_are_read_as_archives(path):
    for wrong in (path, path.parent, path.with_name("absent")):
        assert "cannot use the archive" in gatepost("log", "--archive", wrong, status=2).output


def test_a_wrong_clock_neither_blocks_nor_widens_a_prune(tmp_path):
    with Ledger(tmp_path / "other.db") as ledger:
        for when in (OLD, FUTURE, OLD, FUTURE, None, OLD):
            add(ledger, 1, when)
        assert pruning.last_before(ledger, time.time() - 60) == 3


def test_a_full_disk_loses_nothing(path, rows, monkeypatch):
    monkeypatch.setattr(archive, "_SCHEMA", archive._SCHEMA + "PRAGMA max_page_count = 1;")
    with Ledger(path) as ledger:
        rows += add(ledger, 2, padding="x" * 9000)
    time.sleep(0.002)
    assert "disk is full" in gatepost("prune", "--before", "0s", status=2).output
    assert logged() == rows and not archives(path)


def test_space_is_given_back_and_finished_output_goes(ledger, path):
    for name in ("run-done", "run-unknown"):
        (folder := path.parent / "attempts" / name).mkdir(parents=True)
        add(ledger, 1, event="started", call_id=name, attempt=str(folder))
    add(ledger, 1, event="completed", call_id="run-done")
    add(ledger, 60, padding="." * 10_000)
    time.sleep(0.002)
    gatepost("prune", "--before", "0s")
    assert sum(file.stat().st_size for file in path.parent.glob("ledger.db*")) < 300_000
    assert os.listdir(path.parent / "attempts") == ["run-unknown"]


def test_rows_that_the_team_lacks_stay(path, rows, monkeypatch):
    (lock := path.with_name("ledger.db-courier-00000000.lock")).touch()
    assert "does not name" in gatepost("prune", status=2).output
    lock.unlink()
    path.with_name("policy.toml").write_text('[team]\nurl = "https://team.invalid"\n')
    monkeypatch.setattr(command.sync, "last_held", lambda *_: 2)
    assert "server lacks" in gatepost("prune").output
    assert logged()[:-1] == rows[2:]


_DIE_AT = """
import os, signal, sys
from gatepost.storage.ledger import Ledger, pruning
left = int(sys.argv[2])
def step(*_):
    global left
    if (left := left - 1) < 0:
        os.kill(os.getpid(), signal.SIGKILL)
def then_step(function):
    return lambda *arguments: (function(*arguments), step())[0]
os.fsync, os.replace = then_step(os.fsync), then_step(os.replace)
pruning._ROWS_AT_ONCE = 3
with Ledger(sys.argv[1] + "/ledger.db") as ledger:
    connection = ledger._database._file.main._sqlite
    connection.set_trace_callback(lambda sql: sql.startswith(("BEGIN", "DELETE", "COMMIT")) and step())
    pruning.prune(ledger, sys.argv[1] + "/archive", pruning.plan(ledger, 6))
"""


@pytest.mark.slow
@pytest.mark.parametrize("step", range(12))
def test_a_kill_at_any_step_loses_nothing(path, rows, step):
    killed = subprocess.run([sys.executable, "-c", _DIE_AT, path.parent, str(step)], timeout=60)
    assert killed.returncode == -signal.SIGKILL
    for _ in range(2):
        gatepost("verify", "--head", rows[0]["hash"])
        gatepost("prune")
    found = logged() + [row for file in archives(path) for row in logged("--archive", file)]
    assert all(row in found for row in rows) and logged()[0] == rows[6]


@pytest.mark.slow
def test_as_a_person_uses_it(home):
    home.gatepost("run", "--", "true")
    request = home.park("git push --force")
    assert home.attempt(sys.executable, "-m", "gatepost", "prune", "--before", "0s").returncode == 126
    home.confirm("prune", "--before", "0s")
    [file] = (home.state / "archive").iterdir()
    assert home.events() == ["pruned"] and not os.listdir(home.state / "attempts")
    assert request in home.gatepost("pending") and request in home.gatepost("report")
    assert json.loads(home.gatepost("analyze", "--json", file))["tool_calls"] == 2
    home.shell_hook("ls")
    assert json.loads(home.gatepost("analyze", "--json", home.state / "ledger.db"))["tool_calls"] == 1
    for attempt in (f"rm {file}", "gatepost prune"):
        assert home.decide(attempt).verdict.name == "DENY"
