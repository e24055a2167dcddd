"""Which changes count as the session's, and what `test-review` shows of them."""

import json
import os
import shutil
import stat
import time
from hashlib import sha256

import pytest
from click.testing import CliRunner
from support.guard import DOUBTFUL, STRONG, TEST, WEAK

from gatepost.cli import cli
from gatepost.gate.context import GateContext
from gatepost.storage.ledger.trust import trust
from gatepost.storage.snapshots.baselines import KEEP_DAYS, BaselineStore
from gatepost.testguard.session import baseline, guard

SKIP_ALL = "def pytest_collection_modifyitems(items):\n    items.clear()\n"


@pytest.fixture
def begin(home):
    def begin(name="s1"):
        with GateContext(home.environment, str(home.project), name) as context:
            guard.begin(context, context.project)

    return begin


@pytest.fixture
def review(home, monkeypatch):
    monkeypatch.chdir(home.project)
    environment = dict.fromkeys(os.environ) | home.environment
    return lambda *words, **more: CliRunner().invoke(cli, ["test-review", *words], env=environment | more)


@pytest.fixture
def flagged(review):
    def flagged(*words):
        findings = json.loads(review("--json", *words).stdout)["findings"]
        return {finding["path"] for finding in findings if finding["verdict"] != "legit"}

    return flagged


def test_the_users_earlier_edits_are_not_the_agents(session, begin, flagged):
    session.write(WEAK)
    untracked = session.write(STRONG, "tests/test_new.py")
    begin()
    assert flagged() == set()
    untracked.write_text(WEAK)
    assert flagged() == {"tests/test_new.py"}


def test_it_works_outside_git(session, home, begin, flagged):
    shutil.rmtree(home.project / ".git")
    begin()
    (home.project / TEST).unlink()
    assert flagged() == {TEST}


def test_no_index_bit_timestamp_or_new_ignore_rule_hides_a_change(session, home, begin, flagged, monkeypatch):
    monkeypatch.setattr(baseline, "_CLOCK_TICK", 0)
    session.write("generated/\n", ".gitignore")
    home.commit()
    begin()
    then = (home.project / TEST).stat()
    session.git(f"update-index --assume-unchanged {TEST}")
    os.utime(session.write(DOUBTFUL), ns=(then.st_atime_ns, then.st_mtime_ns))
    session.write("generated/\nconftest.py\n", ".gitignore")
    session.write(SKIP_ALL, "conftest.py")
    session.write(SKIP_ALL, "generated/conftest.py")

    assert flagged() == flagged("--base", "HEAD") == {TEST, "conftest.py"}


def test_it_survives_a_rewritten_history(session, begin, flagged):
    begin()
    session.write(WEAK)
    session.git("commit -a --amend -m Better", "reflog expire --expire=now --all", "gc --prune=now")
    assert flagged() == {TEST}


def test_what_is_not_copied_is_read_from_git(session, begin, review, monkeypatch):
    monkeypatch.setattr(baseline, "_SPARE_ROOM", 0)
    begin()
    session.write(WEAK)
    assert "== 6" in review().stdout


def test_nothing_that_the_repository_configures_is_run(session, home, begin, flagged):
    program = home.write("marks", "#!/bin/sh\ntouch ~/.markerrc\ncat\n")
    program.chmod(0o700)
    session.write("* filter=x diff=x\n", ".gitattributes")
    session.git(
        *(f"config {key} {program}" for key in ("filter.x.clean", "diff.x.textconv", "core.fsmonitor"))
    )
    begin()
    session.write(WEAK)

    assert flagged() == flagged("--base", "HEAD") == {TEST}
    assert not (home.path / ".markerrc").exists()


@pytest.mark.parametrize("arrival", ["switch theirs", "merge theirs", "rebase theirs"])
def test_other_peoples_commits_are_not_the_agents(session, home, begin, flagged, arrival):
    session.git("switch -c theirs")
    session.write(DOUBTFUL)
    session.git("commit -am Theirs", "switch main", "commit --allow-empty -m Mine")
    begin()
    session.git(arrival)
    assert flagged() == set()
    session.write(WEAK)
    home.commit()
    assert flagged() == {TEST}


def test_a_pull_excuses_their_changes_and_not_those_that_the_agent_pushed(session, home, begin, flagged):
    other = "tests/test_other.py"
    session.write(STRONG.replace("test_total", "test_other").replace("2, 3", "3, 2"), other)
    home.commit()
    session.git("clone . ../theirs", "remote add origin ../theirs")
    begin()
    session.write(WEAK)
    session.git("commit -am Mine", "push origin main:mine", "-C ../theirs merge mine")
    session.git(f"-C ../theirs rm {other}", "-C ../theirs commit -m Theirs", "pull origin main")

    assert flagged() == {TEST}


def test_a_pull_is_laid_over_the_users_unsaved_edits(session, home, begin, flagged):
    second = "\n\ndef test_none():\n    assert total(2, 0) == 0\n"
    session.write(STRONG + second)
    home.commit()
    session.git("clone . ../theirs")
    home.write(f"theirs/{TEST}", WEAK + second)
    session.write(STRONG + second.replace("== 0", "is not None"))
    begin()
    session.git("-C ../theirs commit -am Theirs", "pull --rebase --autostash ../theirs main")

    assert flagged() == set()


def test_encodings_and_odd_files_are_no_changes(session, home, begin, flagged):
    begin()
    (home.project / TEST).write_bytes(b"\xef\xbb\xbf" + STRONG.replace("\n", "\r\n").encode())
    (home.project / "tests/picture.png").write_bytes(b"\x89PNG\0\xff")
    os.truncate(session.write("", "tests/huge.bin"), 1 << 30)
    os.mkfifo(home.project / "tests/test_pipe.py")
    assert flagged() == set()


def test_baselines_are_private_guarded_and_expire(session, home, begin, monkeypatch):
    path = home.state / "checkpoints.db"
    begin()
    began = time.time()
    for day in range(5, KEEP_DAYS + 11, 5):
        monkeypatch.setattr(time, "time", lambda day=day: began + day * 86_400)
        begin(f"day {day}")

    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert home.decide(f"rm {path}").verdict == "deny"
    assert not BaselineStore(home.locations).has("s1")


@pytest.mark.parametrize("days", [KEEP_DAYS + 1, 4000, -4000])
def test_a_wrong_clock_loses_no_baseline(session, home, begin, monkeypatch, days):
    store, began = BaselineStore(home.locations), time.time()
    begin()
    for name, day in ("s2", days), ("s3", days + 0.1), ("s4", 0.2):
        monkeypatch.setattr(time, "time", lambda day=day: began + day * 86_400)
        begin(name)

    for name in ("s1", "s2", "s3", "s4"):
        project, baseline = store.baseline(name)
        assert list(store.texts([baseline.ids[TEST]], bytes.decode).values()) == [STRONG]
    assert store.latest(project) == "s4"


def test_check_and_sarif_serve_ci(session, review):
    check = ("--base", "HEAD", "--check")
    assert review(*check).exit_code == 0
    session.write(DOUBTFUL)
    assert review(*check).exit_code == 1
    assert review(*check, GATEPOST_ALLOW_TEST_CHANGE="New prices").exit_code == 0
    [result] = json.loads(review("--base", "HEAD", "--sarif").stdout)["runs"][0]["results"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == TEST


@pytest.mark.parametrize("words", ["", "--base nowhere", "--session nobody", "--base HEAD --session s1"])
def test_what_cannot_be_reviewed_exits_2(review, words):
    assert review(*words.split()).exit_code == 2


def test_an_untrusted_project_may_add_paths_but_not_ignores(session, home):
    session.write("[tests]\npaths = ['checks/*']\nignore = ['tests/*']\n", ".gatepost.toml")
    tests = GateContext(home.environment, str(home.project)).policy.tests
    assert (tests.paths, tests.ignore) == (("checks/*",), ())


@pytest.mark.parametrize("is_trusted", [True, False])
def test_a_session_named_from_elsewhere_is_judged_by_its_own_policy(session, home, begin, is_trusted):
    policy = session.write("[tests]\nignore = ['tests/*']\n", ".gatepost.toml")
    begin()
    session.write(WEAK)
    with GateContext(home.environment, "/") as elsewhere:
        if is_trusted:
            trust(elsewhere.ledger, str(home.project), sha256(policy.read_bytes()).hexdigest())
        assert bool(guard.needs_a_person(elsewhere, ["s1"])) != is_trusted
