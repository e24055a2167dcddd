"""A full or read-only disk: a small tmpfs over the state folder, in a mount namespace of the test's own."""

import os
import subprocess
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.agent import until
from support.home import GATEPOST

pytestmark = pytest.mark.slow


@pytest.fixture
def disk(scene, home):
    """Runs a line in the state folder. The mount ends with the process that holds it."""
    home.state.mkdir(parents=True)
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    script = 'mount -t tmpfs -o size=2m tmpfs "$0" && echo mounted && read _'
    argv = ["unshare", "--mount", *as_root, "sh", "-c", script, home.state]
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as holder:
        assert holder.stdout.readline() == "mounted\n"
        user = ["--user", "--preserve-credentials"] if as_root else []
        scene.prefix = ("nsenter", f"--target={holder.pid}", "--mount", *user, "env", "-C", home.project)
        yield lambda line: home.run(*scene.prefix, "sh", "-c", f'cd "$0" && {line}', home.state)


FILL = "{ head -c 3000000 /dev/zero > filler; true; }"


@pytest.mark.parametrize(
    ("fault", "cause", "cure"),
    [
        (FILL, "full", "rm filler"),
        ('mount -o remount,bind,ro "$0"', "read-only", 'mount -o remount,bind,rw "$0"'),
    ],
    ids=["full", "read-only"],
)
def test_a_disk_that_takes_nothing(scene, home, disk, fault, cause, cure):
    scene.call("ls")
    disk(fault)
    scene.only_reads_pass()
    assert scene.attempt(GATEPOST, "run", "touch", "marker").returncode == 126
    assert not (home.project / "marker").exists()
    assert "README.md" in scene.attempt(GATEPOST, "run", "ls").stdout
    scene.commands_explain()
    message, command = scene.diagnosis("ledger")
    assert cause in message and command.startswith("df ")
    disk(cure)
    scene.works()


def test_a_disk_that_fills_during_a_checkpoint(scene, home, disk):
    assert scene.call("rm notes.txt")[0] is None
    (home.project / "large.bin").write_bytes(os.urandom(3 << 20))
    permission, shown = scene.call("rm large.bin")
    assert (permission, "full" in shown) == ("deny", True)
    (home.project / "notes.txt").unlink()
    listing = scene.attempt(GATEPOST, "undo", "--list").stdout
    assert "notes.txt" in listing and "large.bin" not in listing
    scene.works()


def test_a_disk_that_fills_during_a_run_does_not_change_its_status(scene, home, disk):
    with ThreadPoolExecutor() as pool:
        waits = "touch began; until test -e filled; do sleep 0.05; done"
        running = pool.submit(scene.attempt, GATEPOST, "run", "-c", waits)
        until((home.project / "began").exists)
        disk(FILL)
        (home.project / "filled").touch()
    done = running.result()
    assert (done.returncode, "not on record" in done.stderr) == (0, True), done.stderr
    disk("rm filler")
    scene.works()


def test_a_full_log_does_not_cost_the_answer(scene, home):
    home.write(".local/state/gatepost/ledger.db", "garbage" * 100)
    scene.prefix = ("sh", "-c", '"$@" 2>/dev/full', "sh")
    scene.only_reads_pass()
