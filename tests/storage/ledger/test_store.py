"""Appending, reading, transactions and failures."""

import json
import subprocess
import sys

import pytest

from gatepost.storage.ledger import Ledger, LedgerError, database, schema
from gatepost.storage.ledger.fields import MAX_FIELD, MAX_TEXT


def test_receipts_come_back_oldest_first(ledger):
    written = [ledger.append("decided", session, n=n) for n, session in enumerate("abab")]
    assert list(written[0]) == ["seq", "time", "session", "event", "hash", "n"]
    assert ledger.receipts() == written
    assert ledger.receipts(limit=2) == written[2:]
    assert ledger.receipts("a", limit=1) == [written[2]]


def test_the_files_are_private_and_durable(ledger, path):
    ledger.append("decided", "s")
    assert path.parent.stat().st_mode & 0o777 == 0o700
    assert {file.stat().st_mode & 0o777 for file in path.parent.iterdir()} == {0o600}
    assert ledger.execute("SELECT * FROM pragma_journal_mode, pragma_synchronous") == [("wal", 2)]


def test_secrets_never_reach_the_disk(ledger, path):
    ledger.append("decided", "s", action="TOKEN=hunter2 make", password="hunter2", raw=b"TOKEN=hunter2")
    assert not any(b"hunter2" in file.read_bytes() for file in path.parent.iterdir())


def test_odd_values_still_make_a_row_of_strict_json(ledger):
    loop, deep = [], []
    loop.append(loop)
    for _ in range(200):
        deep = [deep]
    odd = ["\udc80\0", float("nan"), 10**5000, loop, deep, {(1, 2): 3}, object(), ["x" * 1000] * 1000]
    for value in odd:
        receipt = ledger.append("odd", "\ud800", value=value)
        assert len(json.dumps(receipt, allow_nan=False, ensure_ascii=False).encode()) < MAX_FIELD
    assert len(ledger.receipts("\ud800")) == len(odd)
    assert ledger.verify().problem is None


def test_long_text_keeps_both_ends(ledger):
    action = ledger.append("decided", "s", action="start" + " " * 1_000_000 + "end")["action"]
    assert action.split()[0] == "start" and action.split()[-1] == "end"
    assert len(action) < MAX_TEXT + 50


def test_a_failed_transaction_undoes_only_its_own_block(ledger):
    with ledger.transaction():
        ledger.append("kept", "s")
        with pytest.raises(KeyError), ledger.transaction():
            ledger.append("inner", "s")
            raise KeyError
    with pytest.raises(KeyError), ledger.transaction():
        ledger.append("outer", "s")
        raise KeyError
    assert [receipt["event"] for receipt in ledger.receipts()] == ["kept"]
    assert ledger.verify().problem is None


def test_a_session_keeps_its_first_project(ledger):
    assert ledger.project_of("s", None) is None
    assert ledger.project_of("s", "/caf\udce9") == "/caf\udce9"
    ledger.execute("PRAGMA query_only = ON")
    assert ledger.project_of("s", "/elsewhere") == "/caf\udce9"


def test_migrations_run_once_and_a_newer_schema_is_refused(ledger, path, monkeypatch):
    receipt = ledger.append("decided", "s")
    with monkeypatch.context() as future:
        future.setattr(schema, "MIGRATIONS", [*schema.MIGRATIONS, ("CREATE TABLE later (x)",)])
        for _ in range(2):
            with Ledger(path) as upgraded:
                assert upgraded.execute("SELECT * FROM later") == []
                assert upgraded.receipts() == [receipt]
    with pytest.raises(LedgerError, match="Upgrade Gatepost"):
        Ledger(path)


@pytest.mark.parametrize("name", ["file", "file/ledger.db", "."])
def test_an_unusable_path_is_named(tmp_path, name):
    (tmp_path / "file").write_text("not a database, and long enough to show it")
    with pytest.raises(LedgerError, match=str(tmp_path / name)):
        Ledger(tmp_path / name)


def test_a_full_disk_is_named_and_leaves_the_chain_whole(ledger):
    ledger.execute("PRAGMA max_page_count = 1")
    with pytest.raises(LedgerError, match="full"), ledger.transaction():
        ledger.append("decided", "s", action="x" * MAX_TEXT)
    assert ledger.append("small", "s")["seq"] == 1


def test_a_writer_waits_for_the_lock_only_so_long(ledger, path, monkeypatch):
    monkeypatch.setattr(database, "BUSY_SECONDS", 0.05)
    with ledger.transaction(), Ledger(path) as other:
        assert other.receipts() == []
        with pytest.raises(LedgerError, match="locked"):
            other.append("decided", "s")


WRITER = """
import sys
from gatepost.storage.ledger import Ledger
print("ready", flush=True)
sys.stdin.read()
for n in range(3):
    with Ledger(sys.argv[1]) as ledger:
        ledger.append("decided", "s", project=ledger.project_of("s", sys.argv[2]))
"""


@pytest.mark.parametrize("attempt", range(3))
def test_processes_race_to_create_one_chain(path, attempt):
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    writers = [subprocess.Popen([sys.executable, "-c", WRITER, path, f"/{n}"], **pipes) for n in range(16)]
    for writer in writers:
        with writer.stdout:
            writer.stdout.readline()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait(60) for writer in writers] == [0] * 16
    with Ledger(path) as ledger:
        found = ledger.verify()
        assert (found.rows, found.problem) == (48, None)
        assert len({receipt["project"] for receipt in ledger.receipts()}) == 1


def test_only_the_transaction_that_asks_for_it_skips_the_disk_sync(tmp_path):
    normal, full = [(1,)], [(2,)]
    with Ledger(tmp_path / "ledger.db") as ledger:
        with ledger.transaction(durable=False):
            assert ledger.execute("PRAGMA synchronous") == normal
        with ledger.transaction():
            assert ledger.execute("PRAGMA synchronous") == full
        with ledger.transaction(durable=False):
            ledger.append("completed", "s1")
        assert ledger.execute("PRAGMA synchronous") == full
