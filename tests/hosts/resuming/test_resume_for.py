"""`supervise --resume-for`, over fake hosts that call the real hook. Their commands are only judged."""

import json
import shlex
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest
from support import fake_host
from support.foreign import FOREIGN
from support.home import GATEPOST
from support.server import Server
from support.team import Team

from gatepost.gate.approval.store import changing
from gatepost.storage.ledger import Ledger

pytestmark = pytest.mark.slow
PUSH = "git push --force origin main # '$(touch marker)'"
OTHER = "git push --force origin release"
PARKS = {"calls": [PUSH]}


class Agent:
    def __init__(self, process, folder):
        self.process, self._folder, self.said = process, folder, ""

    def until(self, words):
        for line in self.process.stderr:
            self.said += line
            if words in line:
                return
        pytest.fail(f"it ended without saying {words!r}:\n{self.said}")

    def finish(self):
        status = self.process.wait(60)
        self.said += self.process.stderr.read()
        return status

    @property
    def starts(self):
        return [json.loads(line) for line in (self._folder / "starts").read_text().splitlines()]


@contextmanager
def supervised(home, turns, line="claude -p fix", session="s1", time="1h", launcher=(), under=()):
    name, *arguments = shlex.split(line)
    program = home.write(
        f"project/.git/{session}/{name}", f"#!{sys.executable} -IS\n{Path(fake_host.__file__).read_text()}"
    )
    program.chmod(0o755)
    program.with_name("starts").touch()
    program.with_name("turns.json").write_text(
        json.dumps({"gatepost": str(GATEPOST), "session": session, "turns": turns})
    )
    argv = [*under, GATEPOST, "supervise", "--resume-for", time, "--", *launcher, program, *arguments]
    streams = {"stdin": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(
        argv, cwd=home.project, env=home.environment, start_new_session=True, **streams
    ) as process:
        try:
            process.stdin.write("the task")
            process.stdin.close()
            yield Agent(process, program.parent)
        finally:
            process.terminate()


def waiting(home):
    return [request["id"] for request in home.listed("pending")]


def is_refused(answer):
    return "parked" in answer or "said no" in answer


@pytest.mark.parametrize(
    ("started", "resumed"),
    [
        ("claude -p --model opus", "--model opus -p --resume s1"),
        ("codex exec --json fix", "exec --json resume s1"),
        ("gemini -y -p fix", "-y --resume s1 -p"),
        ("hermes chat -q fix --yolo", "chat --yolo -Q --resume s1 -q"),
        ("copilot -p fix --allow-all", "--allow-all --resume=s1 -p"),
        ("opencode run fix", "run --session s1"),
        ("cursor-agent -p fix", "-p --resume s1"),
    ],
)
def test_each_host_is_resumed_with_its_flags_and_the_exact_call(home, started, resumed):
    with supervised(home, [PARKS, PARKS | {"status": 7}], started) as agent:
        agent.until("waiting until")
        assert "A supervisor is waiting" in home.confirm("approve", *waiting(home))
        assert agent.finish() == 7
    first, second = agent.starts
    assert (first["stdin"], second["stdin"], second["cwd"]) == ("the task", "", str(home.project))
    assert second["argv"][:-1] == resumed.split()
    assert f"```\n{PUSH}\n```" in second["argv"][-1]
    assert [is_refused(start["answers"][0]) for start in agent.starts] == [True, False]
    assert not (home.project / "marker").exists()
    assert not list(Path(home.locations.runs).iterdir())


def test_answers_go_together_and_a_run_that_parks_again_waits_again(home):
    turns = [{"calls": [PUSH, OTHER]}, {"calls": [PUSH, "npm publish"]}, {"calls": ["npm publish"]}]
    with supervised(home, turns) as agent:
        agent.until("for 2 requests")
        approved, denied = waiting(home)
        with Ledger(home.locations.ledger) as ledger, changing(ledger) as queue:
            queue.approve(queue.get(approved), "test", 60)
            queue.deny(queue.get(denied), "test", "Not today")
        agent.until("for 1 request")
        home.confirm("approve", *waiting(home), "--for", "session")
        assert agent.finish() == 0
    _, second, third = (start["argv"][-1] for start in agent.starts)
    assert f"approved request {approved}" in second
    assert f"refused request {denied}" in second
    assert "Not today" in second
    assert "```\nnpm publish\n```" in third
    assert denied not in third


@pytest.mark.parametrize(("hears", "starts"), [(False, 2), (True, 1)])
def test_an_answer_that_comes_as_the_agent_ends_resumes_it_unless_it_heard(home, hears, starts):
    with supervised(home, [PARKS | {"lingers": True, "stops": hears}, {}]) as agent:
        agent.until("lingering")
        home.gatepost("deny", *waiting(home))
        agent.process.send_signal(signal.SIGUSR1)
        assert agent.finish() == 0
    assert len(agent.starts) == starts


def test_another_runs_session_is_neither_awaited_nor_resumed(home):
    with supervised(home, [PARKS, {}], session="theirs") as theirs:
        theirs.until("waiting until")
        with supervised(home, [{"calls": ["ls"], "status": 3}]) as ours:
            assert ours.finish() == 3
        home.gatepost("deny", *waiting(home))
        assert theirs.finish() == 0
    assert (len(ours.starts), theirs.starts[1]["argv"][:-1]) == (1, ["-p", "--resume", "theirs"])


def test_a_call_that_the_person_runs_is_reported_once_it_has_ended(home):
    with supervised(home, [{"calls": ["sleep 2; touch ~/.outsiderc-marker"]}, {}]) as agent:
        agent.until("waiting until")
        home.confirm("approve", *waiting(home), "--run")
        assert agent.finish() == 0
    assert "with exit status 0. Do not run it again." in agent.starts[1]["argv"][-1]


def test_a_teams_answer_resumes_it(home, tmp_path):
    with Server(home, tmp_path / "team.db") as server:
        team = Team(server, tmp_path)
        with supervised(team.machine(), [PARKS, PARKS]) as agent:
            agent.until("waiting until")
            team.answer("approve")
            assert agent.finish() == 0
    team.stop_sync_workers()
    assert not is_refused(agent.starts[1]["answers"][0])


def test_it_resumes_where_no_supervisor_can_start(home):
    with supervised(home, [PARKS, PARKS], under=[sys.executable, "-c", FOREIGN]) as agent:
        agent.until("waiting until")
        home.confirm("approve", *waiting(home))
        assert agent.finish() == 0
    assert "run unsupervised here" in agent.said
    assert not is_refused(agent.starts[1]["answers"][0])


def test_an_emptied_environment_does_not_hide_the_session(home):
    launcher = ["env", "-i", *(f"{name}={value}" for name, value in home.environment.items())]
    with supervised(home, [PARKS, {"status": 5}], launcher=launcher) as agent:
        agent.until("waiting until")
        home.gatepost("deny", *waiting(home))
        assert agent.finish() == 5


def test_time_runs_out(home):
    with supervised(home, [PARKS], time="1s") as agent:
        assert agent.finish() == 124
    assert f"time ran out, with 1 request ({waiting(home)[0]}) unanswered" in agent.said


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
@pytest.mark.parametrize("moment", ["lingering", "waiting until"])
def test_a_signal_ends_it_and_leaves_the_request(home, number, moment):
    with supervised(home, [PARKS | {"lingers": moment == "lingering"}]) as agent:
        agent.until(moment)
        agent.process.send_signal(number)
        assert agent.finish() == -number
    assert "gatepost/cli" not in agent.said  # no traceback of ours
    assert "claude -p --resume s1" in home.gatepost("deny", *waiting(home))


def test_an_agent_without_hooks_is_named(home):
    with supervised(home, [{}]) as agent:
        assert agent.finish() == 0
    assert "no hook of claude called" in agent.said


@pytest.mark.parametrize(("time", "why"), [("1h", "cannot resume 'touch'"), ("soon", "such as 30m or 8h")])
def test_wrong_usage_starts_nothing(home, time, why):
    done = home.attempt(GATEPOST, "supervise", "--resume-for", time, "--", "touch", "marker")
    assert (done.returncode, why in done.stderr) == (2, True)
    assert not (home.project / "marker").exists()


def test_with_no_supervisor_the_terminal_and_the_inbox_give_the_command(home):
    folder = home.write("it's here/file", "").parent
    home.hook(home.payload("", {}, event="SessionStart") | {"cwd": str(folder)})
    home.shell_hook(PUSH)
    [request] = waiting(home)
    command = home.gatepost("deny", request).splitlines()[-1].strip()
    assert shlex.split(command)[:-1] == ["cd", str(folder), "&&", "claude", "-p", "--resume", "s1"]
    assert f"Request {request} is denied" in shlex.split(command)[-1]
    with Server(home) as server:
        shown = server.client(server.token("admin", "approver")).get(f"/api/requests/{request}").json
    assert shown["resume"]["command"] == command
