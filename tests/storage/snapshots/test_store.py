"""Expiry, damage, crowds and kills."""

import os
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from unittest.mock import patch

import pytest

from gatepost.policy.settings import MEGABYTE, Checkpoints
from gatepost.storage.snapshots import checkpoints
from gatepost.storage.snapshots.checkpoints import listed
from gatepost.storage.snapshots.model import File, SnapshotError
from gatepost.storage.snapshots.store import Store

DAY = 86_400
SAVES_FOREVER = """
import os, sys
from gatepost.storage.snapshots.model import File
from gatepost.storage.snapshots.checkpoints import save
from gatepost.storage.snapshots.store import Store
from gatepost.policy.settings import Checkpoints
while True:
    contents = {File(f"/{n}", 0o100644): os.urandom(500_000) for n in range(8)}
    print(save(Store(sys.argv[1]), contents, Checkpoints(), project="/", action="").id, flush=True)
"""


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path / "checkpoints.db"))


def add(store, day, *data, capacity=1 << 30):
    saved = {File(f"/{n}", 0o100644): each for n, each in enumerate(data)}
    limits = Checkpoints(store_megabytes=capacity / MEGABYTE)
    with patch("time.time", lambda: day * DAY):
        return checkpoints.save(store, saved, limits, project="/", action="")._replace(refs=[], lost=[])


def contents(store, checkpoint):
    return checkpoints.read(store, checkpoints.files(store, checkpoint))


def tamper(store, statement):
    with closing(sqlite3.connect(store.path)) as database, database:
        database.execute(statement)


def test_expiry_erases_only_what_no_other_checkpoint_needs(store):
    add(store, 0, b"shared", os.urandom(1_200_000))
    kept = [add(store, day, b"shared") for day in range(1, 16)]
    assert listed(store) == kept[::-1]
    assert list(contents(store, kept[0]).values()) == [b"shared"]
    assert os.path.getsize(store.path) < 200_000


def test_a_full_store_drops_the_oldest_but_none_from_the_last_day(store):
    saved = [add(store, day, os.urandom(400_000), capacity=1_000_000) for day in (0, 2, 3)]
    with pytest.raises(SnapshotError, match="store_megabytes"):
        add(store, 3, os.urandom(400_000), capacity=1_000_000)
    assert listed(store) == saved[:0:-1]


@pytest.mark.parametrize(
    "days",
    [[2], [15], [400] * 30, [400 + hour / 24 for hour in range(12)], [400, 0] * 20, [-9000, -9000]],
    ids=["a little", "past expiry", "many saves", "half a day", "to and fro", "backward"],
)
def test_a_wrong_clock_loses_nothing(store, days):
    saved = [add(store, day, b"%d" % day) for day in range(14)]
    saved += [add(store, 13 + shift, b"wrong") for shift in days]
    saved.append(add(store, 13.1, b"right again"))
    assert listed(store) == saved[::-1]
    assert list(contents(store, saved[0]).values()) == [b"0"]


def test_a_jump_does_not_end_the_protection_in_a_full_store(store):
    saved = [add(store, 0, os.urandom(400_000), capacity=1_000_000) for _ in range(2)]
    for day in (2, 2.01, 400, 400.01):
        with pytest.raises(SnapshotError, match="store_megabytes"):
            add(store, day, os.urandom(400_000), capacity=1_000_000)
        add(store, 0, capacity=1_000_000)
    assert listed(store)[-2:] == saved[::-1]


def test_a_full_store_ages_while_saves_fail(store):
    first = add(store, 0, os.urandom(600_000), capacity=1_000_000)
    with pytest.raises(SnapshotError, match="store_megabytes"):
        add(store, 1.1, os.urandom(600_000), capacity=1_000_000)
    add(store, 2.2, os.urandom(600_000), capacity=1_000_000)
    assert first not in listed(store)


def test_uptime_proves_a_long_pause(store, monkeypatch):
    add(store, 0, b"old")
    add(store, 0.01, b"too soon after it for another round of expiry")
    uptime = time.clock_gettime
    monkeypatch.setattr(time, "clock_gettime", lambda clock: uptime(clock) + 15 * DAY)
    newest = add(store, 15, b"new")
    assert listed(store) == [newest]


def test_one_dated_in_the_future_expires_too(store):
    misdated = add(store, 4000, b"work")
    for day in range(0, 28, 7):
        assert misdated in listed(store)
        add(store, day, b"later")
    assert misdated not in listed(store)


def test_a_file_without_readings_is_aged_by_its_dates(store):
    saved = [add(store, day, b"work") for day in range(14)]
    tamper(store, "DELETE FROM checkpoints_clock")
    saved += [add(store, day, b"work") for day in (14, 15)]
    assert listed(store) == saved[:0:-1]


@pytest.mark.parametrize(
    "damage",
    [
        "UPDATE chunks SET data = x'00'",
        "UPDATE parts SET digest = x'00' WHERE position = 1",
        "DELETE FROM parts WHERE position = 1",
        "DELETE FROM parts WHERE position = (SELECT max(position) FROM parts)",
    ],
)
def test_a_damaged_copy_is_never_restored_and_is_mended_by_the_next_save(store, damage):
    work = os.urandom(50_000) + b"work" * 20_000
    first = add(store, 0, work)
    tamper(store, damage)
    assert contents(store, first) == {}
    add(store, 0, work)
    assert list(contents(store, first).values()) == [work]


def test_only_a_write_creates_the_file(store):
    with store.transaction(writes=False) as database:
        assert checkpoints.find(database, "none") is None
    assert not store.exists()
    add(store, 0, b"work")
    assert os.stat(store.path).st_mode & 0o777 == 0o600


def test_a_format_that_never_was_is_damage(store):
    add(store, 0, b"work")
    tamper(store, "PRAGMA user_version = -1")
    with pytest.raises(SnapshotError, match="damaged"):
        listed(store)


def test_a_newer_format_is_left_alone(store):
    add(store, 0, b"work")
    tamper(store, "PRAGMA user_version = 99")
    with pytest.raises(SnapshotError, match="newer"):
        add(store, 0, b"more")


@pytest.mark.slow
def test_a_killed_save_is_whole_or_absent(store):
    reported = set()
    for delay in range(0, 40, 5):
        with subprocess.Popen(
            [sys.executable, "-c", SAVES_FOREVER, store.path], stdout=subprocess.PIPE
        ) as saver:
            reported.add(saver.stdout.readline().decode().strip())
            time.sleep(delay / 1000)
            saver.kill()
    assert reported <= {each.id for each in listed(store)}
    assert {len(contents(store, each)) for each in listed(store)} == {8}


@pytest.mark.slow
def test_concurrent_first_hooks_each_save(home):
    with ThreadPoolExecutor(10) as pool:
        answers = list(pool.map(lambda n: home.shell_hook("rm notes.txt .env", f"s{n}"), range(10)))
    assert answers == [(None, "")] * 10
    store = Store(str(home.state / "checkpoints.db"))
    assert [len(contents(store, each)) for each in listed(store)] == [2] * 10
