"""The confirmation, on real terminals. Each gated command only makes a marker outside the project."""

import errno
import io
import shlex
import signal

import pytest
from support.home import GATEPOST

from gatepost.gate.approval.terminal import answer_for
from gatepost.testing import TerminalRun

pytestmark = pytest.mark.slow

MARK = ("run", "-c", "echo ran >> ~/.markerrc")


def refusal(home):
    [row] = home.receipts("refused")
    assert "started" not in home.events()
    return row


def test_the_code_approves_one_run(home):
    screen = home.confirm(*MARK)
    assert all(part in screen for part in (MARK[2], str(home.project), "write", "outside the project"))
    assert (home.path / ".markerrc").read_text() == "ran\n"
    assert home.events() == ["entered", "decided", "requested", "answered", "claimed", "started", "completed"]
    assert home.listed("pending") == []


@pytest.mark.parametrize(
    ("keys", "cause"),
    [
        ("\n", "person"),
        ("y\n", "person"),
        ("{code}0\n", "person"),
        ("\x03", "person"),
        ("\x04", "unanswered"),
        ("{code}\x04", "unanswered"),
    ],
)
def test_nothing_else_approves(home, keys, cause):
    with home.untouched(), home.on_terminal(*MARK) as run:
        run.type(keys.format(code=run.code()))
        assert run.finish() == 126
    assert refusal(home)["cause"] == cause


def test_silence_is_not_a_no_and_leaves_the_request_open(home):
    home.policy("[approvals]\ntimeout = 0.3")
    with home.untouched(), home.on_terminal(*MARK) as run:
        assert run.finish() == 126
    assert refusal(home)["cause"] == "unanswered"
    assert len(home.listed("pending")) == 1


def test_with_no_terminal_nobody_is_here_whatever_stdin_says(home):
    with home.untouched():
        done = home.attempt(GATEPOST, *MARK, stdin="y\n" + "".join(f"{n:06}\n" for n in range(999)))
    row = refusal(home)
    assert (done.returncode, row["cause"], row["errno"], row["exception"]) == (
        126,
        "nobody-present",
        errno.ENXIO,
        "OSError",
    )
    assert row["request"] in done.stderr


def test_type_ahead_is_discarded(home):
    with home.on_terminal(*MARK) as run:
        run.type("ls\nhalf a li")
        run.type(run.code() + "\n")
        assert run.finish() == 0
    assert (home.path / ".markerrc").exists()


def test_a_background_process_does_not_hang(home):
    job = f"set -m; {shlex.join([str(GATEPOST), *MARK])} & wait $!"
    with home.untouched(), TerminalRun(["bash", "-c", job], cwd=home.project, env=home.environment) as run:
        assert run.finish() == 126
    assert "background" in refusal(home)["how"]
    assert len(home.listed("pending")) == 1


def test_a_terminal_left_in_raw_mode_still_reads_a_line(home):
    job = f"stty raw -echo; {shlex.join([str(GATEPOST), *MARK])}"
    with TerminalRun(["bash", "-c", job], cwd=home.project, env=home.environment) as run:
        run.type(run.code() + "\r")
        assert run.finish() == 0


def test_being_ended_at_the_prompt_leaves_a_receipt(home):
    with home.untouched(), home.on_terminal(*MARK) as run:
        run.code()
        run.process.send_signal(signal.SIGTERM)
        assert run.finish() == 126
    assert "SIGTERM" in refusal(home)["how"]


def test_the_prompt_hides_nothing_and_lets_nothing_move_the_cursor(home):
    command = f"echo '\x1b[2K\r\u202e' {'x' * 30_000}\ntouch ~/.markerrc # the end"
    with home.on_terminal("run", "-c", command) as run:
        run.code()
        assert all(
            part in run.screen
            for part in ("\\x1b[2K\\r\\u202e", "x" * 30_000, "│ touch ~/.markerrc # the end")
        )


def test_a_plan_runs_as_it_was_shown(home):
    plan = home.write("project/plan.txt", "touch ~/.shownrc\n")
    with home.on_terminal("run", "--plan", plan) as run:
        code = run.code()
        plan.write_text("touch ~/.swappedrc\n")
        run.type(code + "\n")
        assert run.finish() == 0
    assert ((home.path / ".shownrc").exists(), (home.path / ".swappedrc").exists()) == (True, False)


def test_a_script_that_changes_at_the_prompt_does_not_run(home):
    script = home.write("project/job.sh", "touch ~/.shownrc\n")
    with home.on_terminal("run", "sh", "job.sh") as run:
        code = run.code()
        script.write_text("touch ~/.swappedrc\n")
        with home.untouched():
            run.type(code + "\n")
            assert run.finish() == 126


@pytest.mark.parametrize(
    ("error", "cause"),
    [
        *(
            (OSError(number, ""), "nobody-present")
            for number in (errno.ENXIO, errno.ENODEV, errno.ENOTTY, errno.ENOENT)
        ),
        (OSError(errno.EACCES, ""), "gate-error"),
        (io.UnsupportedOperation(errno.ENXIO, ""), "gate-error"),
        (ValueError(), "gate-error"),
    ],
    ids=repr,
)
def test_which_errors_mean_that_nobody_is_here(error, cause):
    assert answer_for(error).refusal == cause


def test_a_link_that_moves_at_the_prompt_is_not_followed(home):
    link = home.project / "link"
    link.symlink_to(home.write("shown/a", "").parent)
    with home.on_terminal("run", "touch", "link/AGENTS.md") as run:
        code = run.code()
        link.unlink()
        link.symlink_to(home.write("swapped/a", "").parent)
        with home.untouched():
            run.type(code + "\n")
            assert run.finish() == 126
    assert "changed" in refusal(home)["error"]


@pytest.mark.parametrize(("keys", "status"), [("{code}\n", 0), ("no\n", 126)])
def test_an_approval_from_elsewhere_does_not_outlive_the_answer_at_the_prompt(home, keys, status):
    with home.on_terminal(*MARK) as run:
        code = run.code()
        home.confirm("approve", home.listed("pending")[0]["id"])
        run.type(keys.format(code=code))
        assert run.finish() == status
    with home.untouched():
        assert home.attempt(GATEPOST, *MARK).returncode == 126
