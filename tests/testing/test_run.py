import os
import signal
import subprocess

import pytest

from gatepost.testing import CELLS, Cell, TerminalRun
from gatepost.testing.launch import launch
from gatepost.testing.run import Exited, Hung


def sh(script, **options):
    return TerminalRun(["sh", "-c", script], **options)


@pytest.mark.parametrize("cell", CELLS, ids=str)
def test_the_command_finds_the_cell_it_was_promised(cell):
    probe = "(: </dev/tty) 2>/dev/null || s=1; test -t 0 || s=$((s+2)); test -t 1 || s=$((s+4)); exit ${s:-0}"
    with sh(probe, cell=cell) as run:
        status = run.finish()
    assert (not status & 1, not status & 2, not status & 4) == cell.value


def test_a_cell_that_was_not_achieved_fails_before_the_command_runs(tmp_path):
    person, device = os.openpty()
    with open(person), open(device), open(os.devnull) as null, pytest.raises(RuntimeError) as caught:
        launch(["touch", "ran"], tmp_path, None, Cell.TERMINAL, (null.fileno(), device, device))
    assert "in the terminal cell: RuntimeError: isatty(0) is False" in str(caught.value)
    assert not (tmp_path / "ran").exists()


def test_a_missing_program_is_named():
    with pytest.raises(RuntimeError, match=r"no-such-gate .* No such file"), TerminalRun(["no-such-gate"]):
        pass


def test_each_prompt_is_matched_once_and_through_its_colours():
    ask = r'for n in 11 22; do printf "Type \033[1m$n\033[0m to approve: "; read a; echo "got $a"; done'
    with sh(ask) as run:
        run.type(run.code() + "\n")
        run.type(run.code() + "\n")
        assert run.finish() == 0
    assert "got 11\n" in run.screen
    assert "got 22\n" in run.screen
    assert "\x1b[1m" in run.screen, "a test must be able to see what a gate let through"


@pytest.mark.parametrize(
    ("cell", "expected"),
    [(Cell.BOTH_REDIRECTED, ("err\n", "in", "")), (Cell.NO_TERMINAL, ("", "in", "err\n"))],
    ids=str,
)
def test_redirected_streams_stay_off_the_screen(cell, expected):
    with sh("cat; echo err >&2", cell=cell, stdin="in") as run:
        run.finish()
    assert (run.screen, run.stdout, run.stderr) == expected


def test_the_environment_is_exactly_the_one_given():
    with TerminalRun(["env"], env={"ONLY": "this"}) as run:
        run.finish()
    assert run.screen == "ONLY=this\n"


def test_ctrl_c_works_even_if_the_test_runner_ignores_it():
    previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        with TerminalRun(["cat"]) as run:
            run.type("\x03")
            assert run.finish() == -signal.SIGINT
    finally:
        signal.signal(signal.SIGINT, previous)


def test_output_never_blocks_the_process():
    with sh("yes | head -n 50000") as run:
        assert run.process.wait(20) == 0
    assert run.screen == "y\n" * 50000


def test_an_early_exit_fails_at_once_with_the_screen():
    with sh("echo oops; exit 3") as run, pytest.raises(Exited, match=r"(?s)exited 3 .*screen \| oops"):
        run.code()


@pytest.mark.parametrize("wait", [TerminalRun.code, TerminalRun.finish])
def test_waits_are_bounded(wait):
    with TerminalRun(["yes"], timeout=0.05) as run, pytest.raises(Hung):
        wait(run)
    assert run.process.returncode == -signal.SIGKILL


def test_leaving_ends_its_own_group_and_no_other(tmp_path):
    os.mkfifo(tmp_path / "held")
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        with sh("exec 3>held; sleep 60 &", cwd=tmp_path, cell=Cell.NO_TERMINAL) as run:
            held = (tmp_path / "held").open()
            run.finish()
        with held, subprocess.Popen(["cat"], stdin=held) as reader:
            assert reader.wait(10) == 0, "the pipe ends only when the orphan that holds it does"
        assert bystander.poll() is None
