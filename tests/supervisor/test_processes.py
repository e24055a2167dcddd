"""A supervised command behaves as a bare one does, and no process of ours lets anything by as it dies."""

import os
import re
import signal
import subprocess
import sys
from pathlib import Path

import pytest
from support.agent import until
from support.foreign import FOREIGN
from support.home import GATEPOST

from gatepost.supervisor import kernel
from gatepost.testing import TerminalRun

pytestmark = pytest.mark.slow


def children(pid):
    return [int(each) for each in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def is_gone(pid):
    try:
        return ") Z " in Path(f"/proc/{pid}/stat").read_text()
    except OSError:
        return True


@pytest.mark.parametrize(
    "text",
    [
        "cat; echo out; echo err >&2; exit 7",
        "kill -TERM $$",
        "yes | head -1; echo ${PIPESTATUS[0]}",
        "env | sort; umask; ls /proc/self/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status",
        "echo a > /dev/stdout; tee >(cat >/dev/null) <<< b; echo c > /dev/null; no-such-program",
    ],
)
def test_streams_status_and_surroundings_pass_through(home, agent, text):
    home.environment["LANG"] = "C"
    bare = home.attempt("/bin/bash", "-c", text, stdin="in\n")
    done = home.attempt(*agent.shell("")[:-1], text, stdin="in\n")
    assert (done.returncode, done.stdout, done.stderr) == (bare.returncode, bare.stdout, bare.stderr)


@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_arrives_once(home, agent, send):
    agent.order(
        "seen = []; signal.signal(signal.SIGINT, lambda *_, seen=seen: seen.append(1)); print(flush=True)",
        "time.sleep(1.5); print(len(seen))",
    )
    with agent.start("exec tool") as process:
        process.stdout.readline()
        send(process.pid, signal.SIGINT)
        assert process.communicate()[0] == "1\n"


def test_a_terminal_and_its_keys(home):
    argv = [GATEPOST, "supervise", "--", "bash", "--norc", "-i"]
    with TerminalRun(argv, cwd=home.project, env=home.environment | {"PS1": "ready> "}) as run:
        run.wait_for("ready>")
        run.type("sh -c 'echo a$((1+1)); exec sleep 60'\n")
        run.wait_for("a2")
        run.type("\x1a")
        run.wait_for("Stopped")
        run.type("kill -9 %1; disown -a; test -t 0 && exit 5\n")
        assert run.finish() == 5


def test_a_job_in_the_background_stays_supervised_and_holds_nothing_up(home, agent):
    agent.order(
        'open("began", "w")',
        "while not os.path.exists('go'): time.sleep(0.05)",
        'os.unlink("~/Documents/a")',
        'open("done", "w")',
    )
    with agent.start("setsid tool >/dev/null 2>&1 &") as process:
        assert process.communicate(timeout=30) == ("", "")
    until((home.project / "began").exists)
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, signal.SIGKILL)  # as a host may, and nothing of ours is in that group
    (home.project / "go").touch()
    until((home.project / "done").exists)
    assert (home.path / "Documents/a").exists()
    assert "gatepost: held" in agent.event("UserPromptSubmit", prompt="go on")


def test_nothing_of_ours_stays_behind(home, agent):
    with agent.start("echo; sleep 0.5") as process:
        process.stdout.readline()
        [supervisor] = children(process.pid)
    until(lambda: is_gone(supervisor))


WAITS = ["print(flush=True)", "while not os.path.exists('go'): time.sleep(0.05)"]


@pytest.mark.parametrize("victim", ["supervisor", "front"])
def test_killing_the_supervisor_ends_the_command_and_lets_nothing_through(home, agent, victim):
    agent.order(*WAITS, 'os.unlink("~/Documents/a")', "print('ended')")
    with agent.start("tool; true") as process:
        process.stdout.readline()
        os.kill(children(process.pid)[0] if victim == "supervisor" else process.pid, signal.SIGKILL)
        assert process.wait(30) == -signal.SIGKILL
        (home.project / "go").touch()
        assert re.fullmatch("failed: .*\nended\n", process.communicate(timeout=30)[0])
    assert (home.path / "Documents/a").exists()


def test_killing_the_service_and_the_judge_only_brings_another_judge(home, agent):
    agent.order(*WAITS, 'os.unlink("~/Documents/a")', 'subprocess.run(["touch", "works"])')
    with agent.start("tool") as process:
        process.stdout.readline()
        service = home.service().pid
        for pid in (*children(service), service):
            os.kill(pid, signal.SIGKILL)
        (home.project / "go").touch()
        assert "gatepost: held" in process.communicate(timeout=60)[1]
    assert [path.exists() for path in (home.path / "Documents/a", home.project / "works")] == [True, True]
    assert home.listed("pending")[0]["session"] == "s1"


# Another program's filter, whose listener stays open and which traps nothing that matters.
def test_under_a_foreign_listener_commands_run_and_the_person_is_told_once(home, agent):
    def attempt():
        return home.attempt(sys.executable, "-c", FOREIGN, GATEPOST, "run", "--", "touch", "ran")

    first, second = attempt(), attempt()
    assert ("run unsupervised" in first.stderr, second.stderr, (home.project / "ran").exists()) == (
        True,
        "",
        True,
    )
    (home.project / "ran").unlink()
    home.policy('[supervision]\nmode = "required"')
    assert (attempt().returncode, (home.project / "ran").exists()) == (126, False)


def test_it_can_be_switched_off(home, agent):
    home.policy('[supervision]\nmode = "off"')
    agent.does('os.unlink("~/Documents/a")')
    assert not (home.path / "Documents/a").exists()


@pytest.mark.parametrize("entry", ["run", "supervise"])
def test_run_and_supervise(home, agent, entry):
    home.write("project/notes.txt", "mine")
    agent.order(
        'os.unlink("~/Documents/a")', 'open(os.environ["TMPDIR"] + "/x", "w")', 'os.unlink("notes.txt")'
    )
    done = home.attempt(GATEPOST, entry, "--", "tool")
    assert (done.stdout.count("failed"), "gatepost: held" in done.stderr) == (1, True)
    home.gatepost("undo")
    assert [path.exists() for path in (home.path / "Documents/a", home.project / "notes.txt")] == [True, True]


def test_with_a_broken_policy_reading_still_works(home, agent):
    home.policy("nonsense")
    assert agent.call("cat README.md").stdout == "A project to work in.\n"


# Every machine has the generic header, which is ARM's.
HEADERS = {"aarch64": "asm-generic/unistd.h", os.uname().machine: "asm/unistd.h"}


@pytest.mark.parametrize(("machine", "header"), HEADERS.items())
def test_the_numbers_are_those_of_the_kernels_headers(machine, header):
    calls = {number: name for number, name in kernel.trapped_calls(machine).items() if name != "fchmodat2"}
    text = f"#define __ARCH_WANT_RENAMEAT\n#include <{header}>\n" + " ".join(
        f"__NR_{name}" for name in calls.values()
    )
    printed = subprocess.run(
        ["cc", "-E", "-P", "-"], input=text, capture_output=True, text=True, check=True
    ).stdout
    assert list(map(int, printed.strip().splitlines()[-1].split())) == list(calls)
