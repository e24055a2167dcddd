"""What no snapshot can hold is named once, and never silently lost."""

import json
import os
import resource
import subprocess

import pytest
from support.agent import Agent, command, picture, rows
from support.home import AS_INSTALLED


@pytest.fixture
def large(home):
    home.policy("[checkpoints]\nmax_megabytes = 1")
    (path := home.write("project/data/dump.bin", "")).write_bytes(os.urandom(2 << 20))
    return path


def test_large_data_is_named_once_and_not_copied(home, agent, large):
    for name in "abc":
        agent.write(name, "x")
    Agent(home, "s2").write("d", "x")
    [warning] = agent.warnings
    assert "no snapshot holds data/dump.bin" in warning
    assert (home.state / "checkpoints.db").stat().st_size < 1 << 20
    assert "data/dump.bin" in command(home, "report")
    assert len(home.receipts("not-saved")) == 1


@pytest.mark.slow
def test_a_readable_call_that_would_destroy_it_asks(home, large):
    home.park("rm -r data")
    assert home.shell_hook("rm notes.txt") == (None, "")


def test_its_loss_is_told_and_small_files_still_come_back(home, agent, large):
    assert "data/dump.bin, which no snapshot holds" in agent.run_unread("rm -r data .env")
    assert "data/dump.bin: no snapshot holds it" in command(home, "undo", "--session", "s1")
    assert (home.project / ".env").exists()
    assert "In no snapshot: data/dump.bin" in command(home, "report", "--check", status=1)


def test_an_undo_removes_nothing_that_it_could_not_bring_back(home, agent, large):
    agent.run_unread("cp data/dump.bin copy.bin")
    assert list(rows(home, "undo", "--session", "s1")[0]["left"]) == [str(home.project / "copy.bin")]
    assert (home.project / "copy.bin").exists()


def test_a_home_directory_is_never_snapshotted(home, agent):
    agent.cwd = home.path
    agent.run_unread("true")
    agent.run_unread("true")
    [warning] = agent.warnings
    assert "home" in warning
    assert not (home.state / "checkpoints.db").exists()


def test_the_gates_own_folder_in_a_project_is_left_out(home, agent):
    home.environment["GATEPOST_HOME"] = str(home.project / ".gate")
    agent.run_unread("touch a")
    agent.run_unread("touch b")
    assert [os.path.basename(file["path"]) for file in rows(home, "changes")[0]["files"]] == ["a", "b"]


@pytest.mark.slow
def test_a_disk_that_fills_is_named_and_earlier_snapshots_stay_whole(home, agent):
    """The kernel refuses to let any file grow past a megabyte."""
    before = picture(home.project)
    agent.run_unread("rm .env")
    (big := home.project / "big").write_bytes(os.urandom(2 << 20))
    done = subprocess.run(
        [*AS_INSTALLED, "hook", "claude"],
        input=json.dumps(home.payload("Bash", {"command": "house-tool"})),
        env=home.environment | {"GATEPOST_SERVICE": "off"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 20, 1 << 20)),
        capture_output=True,
        text=True,
    )
    assert "no snapshot was taken" in json.loads(done.stdout)["systemMessage"]
    assert "disk" in command(home, "report", "--check", status=1)
    big.unlink()
    command(home, "undo")
    assert picture(home.project) == before
