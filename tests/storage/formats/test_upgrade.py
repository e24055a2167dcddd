"""Format 1 of checkpoints.db and baselines.db, as real commands find them after an upgrade."""

import json
import os
import random
import signal
import sqlite3
import subprocess
import sys
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from hashlib import sha256

import pytest
from support.formats import SETS, edit, relocate, unpack
from support.guard import STRONG, TEST, WEAK
from support.home import GATEPOST

from gatepost.storage.snapshots import checkpoints, expiry
from gatepost.storage.snapshots.baselines import Baseline, BaselineStore, GuardState
from gatepost.storage.snapshots.contents import blob_id
from gatepost.storage.snapshots.store import Store

pytestmark = pytest.mark.slow

[RELEASED] = [each for each in SETS if each.name == "02-ledger-5"]
DAY = 86_400
LARGE = random.Random(0).randbytes(3 << 20)
SAVED = {  # by name, mode and whether it was staged
    ("large.bin", 0o100600, False): LARGE,
    ("deep/same.bin", 0o100755, False): LARGE,
    ("caf\udce9", 0o100644, False): b"",
    ("link", 0o120777, False): b"large.bin",
    ("app.py", 0o100644, False): b"on disk",
    ("app.py", 0o100644, True): b"staged",
}
TEXTS = {  # a file's bytes, and the text that was kept of them
    TEST: (STRONG.replace("\n", "\r\n").encode(), STRONG),
    "long.txt": ("é".encode() * 500_000, "é" * 500_000),
    "odd.txt": (b"a\r\r\n", "a\r\n"),
    "empty.txt": (b"", ""),
}
STANDING = GuardState(2, ("allowed",), ("unresolved",), ("announced",))
# With a small cache, so that part of the work is in the file when it dies.
UPGRADES = """
import os, signal, sqlite3, sys

def die_at(step):
    if sys.argv[1] in step:
        os.kill(os.getpid(), signal.SIGKILL)

def connect(*arguments, connect=sqlite3.connect, **options):
    database = connect(*arguments, **options)
    database.execute("PRAGMA cache_size = 1")
    database.set_trace_callback(die_at)
    return database

sqlite3.connect = connect
from gatepost.core.locations import locate
from gatepost.storage.snapshots.baselines import BaselineStore
sys.addaudithook(lambda event, _: die_at(event))
print("ready", flush=True)
sys.stdin.read()
assert BaselineStore(locate(os.environ)).has("old")
"""


@pytest.fixture
def home(home):
    """The released files, of yesterday, with a checkpoint and a baseline of every kind of file added."""
    then, project = time.time() - DAY, str(home.project)
    for name in ("checkpoints.db", "baselines.db"):
        relocate(unpack(RELEASED / f"{name}.gz", home.state / name), home.project)
        (home.state / name).chmod(0o600)
    body = {"id": "old", "time": then, "expires": then + 14 * DAY, "session": "old", "action": "rm"}
    body |= {"project": project, "trees": [project], "folders": {f"{project}/deep": 0o700}}
    with closing(sqlite3.connect(home.state / "checkpoints.db")) as old, old:
        old.execute("DELETE FROM clock")  # it has another machine's uptime
        old.execute("UPDATE checkpoints SET time = ?, expires = ?", (then, body["expires"]))
        old.execute(
            "INSERT INTO checkpoints VALUES (NULL, 'old', ?, ?, ?)", (then, body["expires"], json.dumps(body))
        )
        for (name, mode, is_staged), data in SAVED.items():
            path, digest = bytes(home.project / name), sha256(data).digest()
            old.execute("INSERT INTO files VALUES ('old', ?, ?, ?, ?)", (path, mode, is_staged, digest))
            old.execute("INSERT OR IGNORE INTO contents VALUES (?, ?)", (digest, data))
    ids = {path: blob_id(data) for path, (data, _) in TEXTS.items()}
    packed = zlib.compress(json.dumps(Baseline(ids, {}, [], None, None, [])).encode())
    with closing(sqlite3.connect(home.state / "baselines.db")) as old, old:
        row = (bytes(home.project), json.dumps(STANDING), packed)
        old.execute("INSERT INTO sessions VALUES ('old', ?, 0, 9, ?, ?)", row)
        for path, (_, text) in TEXTS.items():
            old.execute("INSERT INTO texts VALUES (?, ?)", (ids[path], text))
            old.execute("INSERT INTO leases VALUES (?, 0)", [ids[path]])
        for table in ("sessions", "leases"):
            old.execute(f"UPDATE {table} SET expires = ?", [then + 30 * DAY])
    return home


def assert_whole(home):
    baselines, store = BaselineStore(home.locations), Store(home.locations.checkpoints)
    ids = baselines.baseline("old")[1].ids
    texts = baselines.texts(ids.values(), lambda data: data.decode().replace("\r\n", "\n"))
    assert {path: texts[name] for path, name in ids.items()} == {
        path: text for path, (_, text) in TEXTS.items()
    }
    assert baselines.state("old") == STANDING and baselines.has("s1")
    *_, old, released = checkpoints.listed(store)
    found = checkpoints.read(store, checkpoints.files(store, old))
    assert {
        (os.path.relpath(path, home.project), *rest): data for (path, *rest), data in found.items()
    } == SAVED
    assert len(checkpoints.read(store, checkpoints.files(store, released))) == 2
    assert store.select("PRAGMA integrity_check") == [("ok",)]
    assert not list(home.state.glob("baselines.db*"))


def upgrade(home, dying_at="never"):
    """It begins when its input is closed."""
    argv = [sys.executable, "-c", UPGRADES, dying_at]
    process = subprocess.Popen(argv, env=home.environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
    assert process.stdout.readline() == b"ready\n"
    return process


def work(home, session):
    """A call that passes with no warning, makes a file, and can be taken back."""
    call = ("Bash", {"command": "touch marker"}, session)
    assert home.hook(home.payload(*call)) == {}
    marker = home.write("project/marker", "")
    assert home.hook(home.payload(*call, "PostToolUse")) == {}
    home.gatepost("undo", "--session", session)
    assert not marker.exists()


def failures(home):
    found = map(json.loads, home.attempt(GATEPOST, "doctor", "--json").stdout.splitlines())
    return [each for each in found if each["check"] in ("undo", "tests") and each["status"] == "failed"]


def test_undo_brings_back_all_of_an_old_checkpoint(home):
    assert "--staged" in home.gatepost("undo")
    for (name, mode, is_staged), data in SAVED.items():
        path = home.project / name
        if not is_staged:
            found = os.readlink(bytes(path)) if path.is_symlink() else path.read_bytes()
            assert (found, path.lstat().st_mode) == (data, mode), name
    assert (home.project / "deep").stat().st_mode & 0o777 == 0o700
    home.gatepost("undo", "old", "--staged")
    assert (home.project / "app.py").read_bytes() == b"staged"
    assert_whole(home)


def test_the_latest_old_session_is_reviewed_against_its_baseline(home):
    home.write(f"project/{TEST}", STRONG)
    home.gatepost("test-review", "--check")
    home.write(f"project/{TEST}", WEAK)
    done = home.attempt(GATEPOST, "test-review", "--check")
    assert (done.returncode, "== 6" in done.stdout) == (1, True)
    assert "== 6" in home.hook(home.payload("", {}, "old", "Stop"))["reason"]


def test_new_work_and_a_sweep_leave_the_old_whole_until_it_expires(home, monkeypatch):
    assert failures(home) == []
    work(home, "new")
    store, began = Store(home.locations.checkpoints), time.time()
    edit(store.path, "UPDATE calls SET expires = time")  # so that the next round has something to remove
    for day in range(1, 36):
        monkeypatch.setattr(time, "time", lambda day=day: began + day * DAY)
        with store.transaction(writes=True) as database:
            expiry.make_room(database, time.time(), 1 << 30)
        if day == 12:
            assert store.select("SELECT * FROM calls") == []
            assert_whole(home)
    assert store.select("SELECT * FROM chunks") == []


@pytest.mark.parametrize(
    "step",
    [
        "ADD COLUMN is_packed",
        "INSERT INTO files",
        "DROP TABLE old_files",
        "INSERT OR IGNORE INTO baselines",
        f"INSERT INTO leases VALUES ('{blob_id(TEXTS['long.txt'][0])}'",
        "COMMIT",
        "os.remove",
    ],
    ids=lambda step: step[:24],
)
def test_a_killed_upgrade_loses_nothing(home, step):
    process = upgrade(home, step)
    process.communicate()
    assert process.returncode == -signal.SIGKILL
    assert_whole(home)


def test_many_processes_upgrade_at_once(home):
    processes = [upgrade(home) for _ in range(6)]
    with ThreadPoolExecutor(len(processes)) as pool:
        list(pool.map(subprocess.Popen.communicate, processes))
    assert [each.returncode for each in processes] == [0] * len(processes)
    assert_whole(home)


def test_an_old_file_that_outlasts_its_takeover_does_not_turn_a_session_back(home):
    old = home.state / "baselines.db"
    copy = old.read_bytes()
    BaselineStore(home.locations).update("old", blocks=3)
    old.write_bytes(copy)
    assert BaselineStore(home.locations).state("old").blocks == 3


def overwrite(file, start, end):
    data = bytearray(file.read_bytes())
    data[start:end] = b"\xa5" * len(data[start:end])
    file.write_bytes(data)


DAMAGE = {
    "header": lambda file: overwrite(file, 0, 100),
    "pages": lambda file: overwrite(file, 400_000, None),
    "table": lambda file: edit(file, "DROP TABLE leases"),
    "format": lambda file: edit(file, "PRAGMA user_version = 99"),
}


@pytest.mark.parametrize("how", DAMAGE)
def test_damaged_old_baselines_cost_only_their_own_sessions(home, how):
    DAMAGE[how](old := home.state / "baselines.db")
    damaged = old.read_bytes()
    home.write(f"project/{TEST}", STRONG)
    work(home, "new")
    home.shell_hook("house-tool", "new")
    home.write(f"project/{TEST}", WEAK)
    assert "== 6" in home.hook(home.payload("", {}, "new", "Stop"))["reason"]
    done = home.attempt(GATEPOST, "test-review", "--session", "old")
    assert (done.returncode, str(old) in done.stderr, "gatepost doctor" in done.stderr) == (2, True, True)

    [found] = failures(home)
    assert found["check"] == "tests" and str(old) in found["message"] and "upgraded" in found["message"]
    command = found["fix"].rpartition("run: ")[2]
    assert command.startswith(f"mkdir {home.state}/damaged-")  # it only moves files within this home
    home.run("sh", "-c", command)
    assert [each.read_bytes() for each in home.state.glob("damaged-*/baselines.db")] == [damaged]
    assert failures(home) == []


def test_a_session_gets_its_first_baseline_back_once_the_old_file_can_be_read(home):
    old = home.state / "baselines.db"
    sound = old.read_bytes()
    DAMAGE["header"](old)
    home.write(f"project/{TEST}", WEAK)
    work(home, "old")
    home.gatepost("test-review", "--check")
    old.write_bytes(sound)
    assert "== 6" in home.gatepost("test-review")
    assert_whole(home)


def test_old_baselines_wait_while_the_store_is_damaged(home):
    overwrite(home.state / "checkpoints.db", 0, 100)
    assert "checkpoints.db" in home.attempt(GATEPOST, "test-review").stderr
    assert [each["check"] for each in failures(home)] == ["undo"]
    (home.state / "checkpoints.db").unlink()
    home.write(f"project/{TEST}", WEAK)
    assert "== 6" in home.gatepost("test-review")
