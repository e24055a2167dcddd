"""What goes with old calls and what stays. The tests make each call's changes themselves, in their folder."""

import os
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from gatepost.gate.context import GateContext
from gatepost.policy.settings import MEGABYTE, Checkpoints
from gatepost.storage.snapshots import checkpoints, contents, expiry
from gatepost.storage.snapshots.baselines import BaselineStore
from gatepost.storage.snapshots.model import Call, File, Intent, SnapshotError
from gatepost.storage.snapshots.recorder import Recorder
from gatepost.storage.snapshots.store import Store
from gatepost.testguard.session import guard

DAY = 86_400


class Days:
    """A machine that stays on, so that its uptime proves every day."""

    def __init__(self, home, monkeypatch):
        self.home, self.store = home, Store(home.locations.checkpoints)
        self.limits, self.today = Checkpoints(), 0
        now, uptime = time.time, time.clock_gettime
        monkeypatch.setattr(time, "time", lambda: now() + self.today * DAY)
        monkeypatch.setattr(time, "clock_gettime", lambda clock: uptime(clock) + self.today * DAY)

    @contextmanager
    def call(self, day, session="s1", project=None):
        self.today, name, home = day, checkpoints.new_id(), self.home
        project = str(project or home.project)
        recorder = Recorder(self.store, project, self.limits, home.environment, str(home.path), [])
        recorder.open(Call(name, session, name, 0, "", "tidy", Intent(is_opaque=True, runs_git=True)))
        yield name
        recorder.close(session, [name], False)

    def idle_call(self, *arguments, **more):
        with self.call(*arguments, **more):
            pass

    def upkeep(self, day):
        """As a call in any other project would bring about."""
        self.today = day
        with self.store.transaction(writes=True) as database:
            expiry.make_room(database, time.time(), self.limits.store_megabytes * MEGABYTE)

    def begin(self, session):
        with GateContext(self.home.environment, str(self.home.project), session) as context:
            guard.begin(context, context.project)

    def write(self, name, size=2000):
        data = os.urandom(size)
        self.home.write(f"project/{name}", "").write_bytes(data)
        return data

    def holds(self, data):
        """What it does not hold must be gone from the file too. Random bytes lie there as they are."""
        with self.store.transaction(writes=False) as database:
            found = contents.get(database, contents.blob_id(data))
        assert found == data or data[:100] not in Path(self.store.path).read_bytes()
        return found is not None

    def saved(self, name):
        [checkpoint] = [each for each in checkpoints.listed(self.store) if each.id == name]
        return set(checkpoints.read(self.store, checkpoints.files(self.store, checkpoint)).values())

    def count(self, table):
        return self.store.select(f"SELECT count(*) FROM {table}")[0][0]


@pytest.fixture
def days(home, monkeypatch):
    return Days(home, monkeypatch)


def test_a_version_lasts_as_long_as_something_needs_it(days, home):
    newest, in_journal, in_checkpoint = map(days.write, ("kept", "edited", "saved"))
    with days.call(0):
        later = days.write("edited")
        for name in ("saved", ".env"):
            (home.project / name).unlink()
    days.today = 10
    checkpoints.save(days.store, {File("/a", 0o100644): in_checkpoint}, days.limits, project="/", action="")
    with days.call(13):
        days.write("edited")
    assert all(map(days.holds, (newest, in_journal, in_checkpoint, later)))

    days.idle_call(15)
    assert [days.holds(each) for each in (newest, in_journal, in_checkpoint, later)] == [
        True,
        False,
        True,
        True,
    ]
    assert (days.count("calls"), days.count("changes")) == (2, 1)
    days.idle_call(28)
    assert [days.holds(each) for each in (newest, in_checkpoint, later)] == [True, False, False]
    assert days.count("changes") == 0


def test_a_project_that_nobody_works_in_is_erased_and_can_be_taken_up_again(days, home):
    secret = days.write(".env")
    days.idle_call(0)
    days.upkeep(15)
    assert not days.holds(secret)
    assert [days.count(table) for table in ("projects", "folders", "entries", "repositories", "chunks")] == [
        0
    ] * 5
    with days.call(16) as name:
        (home.project / ".env").unlink()
    assert days.saved(name) == {secret}


def test_the_first_call_after_a_long_pause_is_covered(days, home):
    secret = days.write("drafts/deep/secret")
    days.idle_call(0)
    with days.call(15) as name:
        (home.project / "drafts/deep/secret").unlink()
    assert days.saved(name) == {secret}


def test_an_outer_project_is_erased_around_an_inner_one_that_is_in_use(days, home):
    outer, inner = days.write(".env"), days.write("caf\udce9 é/.env")
    days.idle_call(0)
    for day in (10, 15):
        days.idle_call(day, project=home.project / "caf\udce9 é")
    days.upkeep(16)
    assert (days.holds(outer), days.holds(inner)) == (False, True)


def test_expiry_during_a_call_spares_its_snapshot_and_what_is_staged(days, home):
    days.idle_call(0)
    staged = days.write("work")
    home.run("git", "add", "work")
    on_disk = days.write("work")
    with days.call(13.99) as name:
        home.run("git", "rm", "--force", "work")
        days.upkeep(14.1)
        assert days.count("calls") == 1
    assert days.saved(name) == {staged, on_disk}


def test_a_baseline_and_a_snapshot_share_one_copy_which_lasts_for_both(days, home):
    text = os.urandom(500_000).hex()
    file = home.write("project/tests/data.txt", text)
    days.begin("s1")
    alone = os.path.getsize(days.store.path)
    with days.call(0):
        assert os.path.getsize(days.store.path) < alone + 100_000
        file.unlink()
    days.upkeep(15)
    assert (days.count("calls"), days.count("checkpoints")) == (0, 0)
    baselines = BaselineStore(home.locations)
    name = baselines.baseline("s1")[1].ids["tests/data.txt"]
    assert baselines.texts([name], bytes.decode) == {name: text}

    file.write_text(text)
    days.idle_call(29)
    days.upkeep(31)
    assert (baselines.has("s1"), days.holds(text.encode())) == (False, True)
    days.upkeep(44)
    assert days.count("chunks") == 0


def test_the_text_of_a_baseline_dated_in_the_future_expires_too(days, home, monkeypatch):
    file = home.write("project/tests/data.txt", text := os.urandom(100).hex())
    with monkeypatch.context() as wrong:
        wrong.setattr(time, "time", lambda now=time.time: now() + 4000 * DAY)
        days.begin("misdated")
    file.unlink()
    for days.today in range(1, 90, 10):
        days.begin(f"day {days.today}")
    assert not days.holds(text.encode())


def test_the_store_stays_within_its_size_and_keeps_the_last_day(days):
    days.limits = Checkpoints(store_megabytes=3)
    versions = [days.write("data", 100_000)]
    for step in range(36):
        with days.call(step / 3):
            versions.append(days.write("data", 100_000))
        assert os.path.getsize(days.store.path) <= 3 * MEGABYTE
        assert all(map(days.holds, versions[-4:]))
    assert not days.holds(versions[0])


def test_a_day_that_would_overfill_it_loses_nothing_that_was_held(days):
    days.limits, held = Checkpoints(store_megabytes=2), []
    for step in range(10):
        with days.call(step / 100):
            data = days.write("data", 300_000)
        held += [data] * days.holds(data)
        assert os.path.getsize(days.store.path) <= 2 * MEGABYTE
    assert 2 < len(held) < 10 and all(map(days.holds, held))


def test_a_full_store_spares_the_baseline_of_a_session_that_is_at_work(days, home):
    days.limits = Checkpoints(store_megabytes=2)
    days.begin("over")
    days.begin("long")
    for day in range(12):
        with days.call(day, "long"):
            days.write("data", 80_000)
        days.today += 0.5
        saved = {File("/a", 0o100644): os.urandom(200_000)}
        checkpoints.save(days.store, saved, days.limits, project="/", action="")
    baselines = BaselineStore(home.locations)
    assert (baselines.has("over"), baselines.has("long")) == (False, True)


def test_calls_age_while_saves_fail(days, monkeypatch):
    """With no uptime to go by, the longest gap between two readings is not believed."""
    monkeypatch.setattr(time, "clock_gettime", lambda _: 0)
    days.write("data", 800_000)
    days.idle_call(0)

    def save(day):
        days.today, saved = day, {File("/a", 0o100644): os.urandom(800_000)}
        checkpoints.save(days.store, saved, Checkpoints(store_megabytes=1.5), project="/", action="")

    with pytest.raises(SnapshotError, match="store_megabytes"):
        save(1.1)
    save(2.2)
    assert days.count("calls") == 0
