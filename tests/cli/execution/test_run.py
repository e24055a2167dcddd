"""`gatepost run` with real processes. Every command is harmless."""

import json
import os
import signal
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import pytest
from support.home import GATEPOST

from gatepost.testing import TerminalRun

pytestmark = pytest.mark.slow


@contextmanager
def running(home, command):
    """Yields once the command has printed its first line, which is yielded too."""
    options = {"cwd": home.project, "env": home.environment, "start_new_session": True, "text": True}
    with subprocess.Popen([GATEPOST, "run", "-c", command], stdout=subprocess.PIPE, **options) as process:
        try:
            yield process, process.stdout.readline().strip()
        finally:
            process.kill()


def is_running(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid], capture_output=True, text=True).stdout
    return state.strip()[:1] not in ("", "Z")


def test_streams_and_status_pass_through_and_the_attempt_keeps_them(home):
    command = 'cat; echo "$TMPDIR" >&2; exit 7'
    done = home.attempt(GATEPOST, "run", "-c", command, stdin="in\n", HIDDEN="a value")
    [attempt] = (home.state / "attempts").iterdir()
    assert (done.returncode, done.stdout, done.stderr) == (7, "in\n", f"{attempt}/tmp\n")
    assert ((attempt / "stdout").read_text(), (attempt / "stderr").read_text()) == (done.stdout, done.stderr)
    names = (attempt / "environment.json").read_text()
    assert "HIDDEN" in json.loads(names)
    assert "a value" not in names
    assert home.events() == ["entered", "decided", "started", "completed"]
    assert home.receipts("completed")[0]["exit_code"] == 7


def test_the_temporary_directory_has_room_for_a_socket(home):
    binds = "import os, socket; socket.socket(socket.AF_UNIX).bind(os.environ['TMPDIR'] + '/' + 's' * 40)"
    with tempfile.TemporaryDirectory(prefix="", dir="/tmp") as short:
        home.gatepost("run", "--", sys.executable, "-c", binds, TMPDIR=short)
    assert list(home.state.glob("attempts/*/tmp/sss*"))


def test_a_programs_arguments_meet_no_shell(home):
    assert home.gatepost("run", "--", "printf", "%s|", "$HOME", "a b", "*", "-c") == "$HOME|a b|*|-c|"


def test_much_output_arrives_whole(home):
    assert home.gatepost("run", "seq", "300000").split() == [str(n) for n in range(1, 300_001)]


def test_a_missing_program_has_a_receipt(home):
    done = home.attempt(GATEPOST, "run", "no-such-program")
    assert (done.returncode, "no-such-program" in done.stderr) == (127, True)
    assert home.receipts("completed")[0]["exit_code"] == 127


@pytest.mark.parametrize(
    ("policy", "cause"),
    [
        ("[execution]\nenabled = false", "execution-disabled"),
        ("[[rule]]\ncommand = 'touch *'\nverdict = 'deny'", "policy"),
        ("not TOML", "gate-error"),
    ],
)
def test_a_refusal_is_one_row_and_no_attempt(home, policy, cause):
    home.policy(policy)
    with home.untouched():
        assert home.attempt(GATEPOST, "run", "touch", "marker").returncode == 126
    assert [row["cause"] for row in home.receipts("refused")] == [cause]
    assert home.events()[0] == "entered"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_plan_as_people_save_it_stops_at_its_first_failure(home, encoding):
    plan = home.path / "a plan.txt"
    plan.write_bytes("# first\r\necho é\r\n\r\nfalse\r\necho never".encode(encoding))
    done = home.attempt(GATEPOST, "run", "--plan", plan)
    assert (done.returncode, done.stdout) == (1, "é\n")


def test_no_part_of_a_refused_plan_runs(home):
    plan = home.write("plan.txt", "touch inside\ntouch ~/.markerrc\n")
    with home.untouched():
        assert home.attempt(GATEPOST, "run", "--plan", plan).returncode == 126


def test_output_is_live_and_a_signal_reaches_the_command(home):
    with running(home, "trap 'exit 9' TERM; echo ready; sleep 60 & wait") as (process, _):
        process.terminate()
        assert process.wait() == 9


def test_death_by_a_signal_is_the_shells_status(home):
    assert home.attempt(GATEPOST, "run", "-c", "kill -USR1 $$").returncode == 128 + signal.SIGUSR1


def test_the_timeout_ends_the_whole_group(home):
    home.policy("[execution]\ntimeout = 1")
    with running(home, "(trap '' TERM; exec sleep 60) & echo $!; wait") as (process, child):
        assert process.wait() == 124
    assert not is_running(child)
    assert home.receipts("completed")[0]["timed_out"]


def test_after_kill_9_the_log_shows_started_and_not_completed(home):
    with running(home, "echo $$; exec sleep 60") as (process, child):
        process.kill()
        os.kill(int(child), signal.SIGKILL)
    assert home.events() == ["entered", "decided", "started"]
    home.gatepost("verify")


def test_the_command_can_read_the_terminal(home):
    with home.on_terminal("run", "-c", "echo name?; read name < /dev/tty; echo hello $name") as run:
        run.wait_for(r"name\?")
        run.type("you\n")
        assert run.finish() == 0
        assert "hello you" in run.screen


def test_ctrl_z_stops_the_command_too_and_fg_continues_it(home):
    job = (
        f"set -m; {GATEPOST} run -c 'echo pid $$.; until [ -e go ]; do sleep 0.1; done'; echo away; read; fg"
    )
    with TerminalRun(["bash", "-c", job], cwd=home.project, env=home.environment) as run:
        pid = run.wait_for(r"pid (\d+)\.")[1]
        run.type("\x1a")
        run.wait_for("away")
        state = home.run("ps", "-o", "stat=", "-p", pid)
        home.write("project/go", "")
        run.type("\n")
        assert (run.finish(), state.strip()[0]) == (0, "T")


def test_a_program_that_cannot_start_shows_no_secret(home):
    done = home.attempt(GATEPOST, "run", "TOKEN=ghp_" + "a1B2" * 9, "ls")
    assert done.stderr.startswith("gatepost: cannot run TOKEN=[redacted]")


def test_reading_under_a_broken_policy_has_its_receipts(home):
    home.policy("not TOML")
    home.gatepost("run", "cat", "README.md")
    assert home.events() == ["entered", "decided", "started", "completed"]


def test_a_broken_ledger_lets_reading_run_unless_execution_is_off(home):
    home.write(".local/state/gatepost/ledger.db", "not a database" * 100)
    assert "A project" in home.gatepost("run", "cat", "README.md")
    home.policy("[execution]\nenabled = false")
    assert home.attempt(GATEPOST, "run", "cat", "README.md").returncode == 126
