"""Expiry, damage, crowds and kills."""

import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from gatepost.checkpoints.model import Checkpoint, CheckpointError, File
from gatepost.checkpoints.store import Store

DAY = 86_400
SAVES_FOREVER = """
import os, sys
from gatepost.checkpoints.model import File
from gatepost.checkpoints.save import save
from gatepost.checkpoints.store import Store
from gatepost.policy.settings import Checkpoints
while True:
    contents = {File(f"/{n}", 0o100644): os.urandom(500_000) for n in range(8)}
    print(save(Store(sys.argv[1]), contents, Checkpoints(), project="/", action="").id, flush=True)
"""


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path / "checkpoints.db"))


def add(store, day, *data, capacity=1 << 30):
    checkpoint = Checkpoint(os.urandom(5).hex(), day * DAY, (day + 14) * DAY, "", "", "/", [], {})
    store.add(checkpoint, {File(f"/{n}", 0o100644): each for n, each in enumerate(data)}, capacity)
    return checkpoint


def tamper(store, statement):
    with closing(sqlite3.connect(store.path)) as database, database:
        database.execute(statement)


def test_expiry_erases_only_what_no_other_checkpoint_needs(store):
    add(store, 0, b"shared", b"secret" * 200_000)
    kept, newest = add(store, 10, b"shared"), add(store, 15, b"new")
    assert store.checkpoints() == [newest, kept]
    assert list(store.contents(kept).values()) == [b"shared"]
    assert os.path.getsize(store.path) < 100_000


def test_a_full_store_drops_the_oldest_but_none_from_the_last_day(store):
    saved = [add(store, day, os.urandom(400_000), capacity=1_000_000) for day in (0, 2, 2.5)]
    with pytest.raises(CheckpointError, match="store_megabytes"):
        add(store, 2.6, os.urandom(400_000), capacity=1_000_000)
    assert store.checkpoints() == saved[:0:-1]


def test_a_damaged_copy_is_never_restored_and_is_mended_by_the_next_save(store):
    first = add(store, 0, b"work")
    tamper(store, "UPDATE contents SET data = x'00'")
    assert store.contents(first) == {}
    add(store, 0, b"work")
    assert list(store.contents(first).values()) == [b"work"]


def test_a_newer_format_is_left_alone(store):
    add(store, 0, b"work")
    tamper(store, "PRAGMA user_version = 99")
    with pytest.raises(CheckpointError, match="newer"):
        add(store, 0, b"more")


def test_a_killed_save_is_whole_or_absent(store):
    reported = set()
    for delay in range(0, 40, 5):
        with subprocess.Popen(
            [sys.executable, "-c", SAVES_FOREVER, store.path], stdout=subprocess.PIPE
        ) as saver:
            reported.add(saver.stdout.readline().decode().strip())
            time.sleep(delay / 1000)
            saver.kill()
    assert reported <= {each.id for each in store.checkpoints()}
    assert {len(store.contents(each)) for each in store.checkpoints()} == {8}


def test_concurrent_first_hooks_each_save(home):
    with ThreadPoolExecutor(10) as pool:
        answers = list(pool.map(lambda n: home.shell_hook("rm notes.txt .env", f"s{n}"), range(10)))
    assert answers == [(None, "")] * 10
    store = Store(str(home.state / "checkpoints.db"))
    assert [len(store.contents(each)) for each in store.checkpoints()] == [2] * 10
