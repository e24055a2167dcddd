"""The resident service, through real hook processes. Commands are judged, never run."""

import json
import os
import random
import shutil
import signal
import socket
import subprocess
import time
from contextlib import closing, suppress
from pathlib import Path

import pytest
from support.home import AS_INSTALLED, GATEPOST, Home

import gatepost
from gatepost.core import frames
from gatepost.hosts.service import protocol

pytestmark = pytest.mark.slow

MARK = "touch ~/.markerrc"
slow = pytest.mark.slow


@pytest.fixture
def home(home):
    home.environment.pop("GATEPOST_SERVICE", None)
    return home


@pytest.fixture
def served(home):
    home.shell_hook("ls")
    return home


def eventually(probe):
    deadline = time.monotonic() + 60
    while not (found := probe()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.02)
    return found


def processes(home):
    """Those of this home's service: the parent and its children."""
    found = []
    for file in Path("/proc").glob("[0-9]*/cmdline"):
        with suppress(OSError):
            if file.read_bytes().endswith(f"resident-service\0{home.locations.state}\0".encode()):
                found.append(int(file.parent.name))
    return found


def kill_all(home, number=signal.SIGKILL):
    for pid in processes(home):
        with suppress(ProcessLookupError):
            os.kill(pid, number)


def begin_hook(home, command, argv=AS_INSTALLED, session="s1"):
    pipe = subprocess.PIPE
    hook = subprocess.Popen(
        [*argv, "hook", "claude"],
        cwd=home.project,
        env=home.environment,
        stdin=pipe,
        stdout=pipe,
        process_group=0,
    )
    hook.stdin.write(json.dumps(home.payload("Bash", {"command": command}, session)).encode())
    hook.stdin.close()
    return hook


def permission(hook):
    with hook:
        return json.loads(hook.stdout.read()).get("hookSpecificOutput", {}).get("permissionDecision")


def test_the_first_call_starts_it_and_it_holds_nothing_of_its_starter(home):
    assert json.loads(home.gatepost("service", "status", "--json"))["running"] is False
    assert not home.state.exists()
    home.environment["API_KEY"] = "hunter22"
    hook = begin_hook(home, "ls")
    assert permission(hook) is None  # its output has ended, so no pipe is held
    pid = home.service().pid
    with pytest.raises(ProcessLookupError):
        os.killpg(hook.pid, 0)
    assert [home.shell_hook(command)[0] for command in ("ls", MARK)] == [None, "deny"]
    assert (home.service().calls, len(home.receipts("decided"))) == (2, 3)
    assert b"hunter22" not in Path(f"/proc/{pid}/environ").read_bytes()
    assert Path(home.locations.socket).stat().st_mode & 0o077 == 0
    assert str(pid) in home.gatepost("service", "status")
    assert f"Running (pid {pid})" in home.attempt(GATEPOST, "doctor").stdout
    assert str(pid) in home.gatepost("service", "stop")
    eventually(lambda: not processes(home))


def test_each_call_has_its_callers_environment_and_directory_and_todays_policy(served):
    assert served.shell_hook(MARK, "a", CLAUDE_CODE_SESSION_ATTENDED="1")[0] == "ask"
    assert served.shell_hook(MARK, "b")[0] == "deny"
    served.hook({"tool_name": "Bash", "tool_input": {"command": "ls"}})
    assert served.receipts()[-1]["cwd"] == str(served.project)
    served.policy('[[rule]]\ncommand = "ls"\nverdict = "deny"')
    assert (served.shell_hook("ls")[0], served.service().calls) == ("deny", 4)


def test_a_hook_that_is_served_loads_next_to_nothing(served):
    def loaded(*words):
        payload = json.dumps(served.payload("Bash", {"command": "ls"}))
        log = served.attempt(*AS_INSTALLED[:-1], "-X", "importtime", *words, stdin=payload).stderr
        return {line.rpartition("| ")[2].strip() for line in log.splitlines()}

    served.service()
    ours = {
        "",
        ".core",
        ".core.files",
        ".core.frames",
        ".core.locations",
        ".hosts",
        ".hosts.overrides",
        ".hosts.service",
        ".hosts.service.client",
        ".hosts.service.protocol",
    }
    extra = loaded(AS_INSTALLED[-1], "hook", "claude") - loaded("-c", "import __future__, os, _socket")
    assert extra == {f"gatepost{name}" for name in ours} | {"errno"}


def test_a_call_has_its_callers_limits_and_not_those_of_the_first(home):
    home.write("project/work.txt", "Unsaved")
    assert permission(begin_hook(home, "pwd", ("prlimit", "--nofile=14:", *AS_INSTALLED))) is None
    assert home.service().calls == 0
    assert home.shell_hook("rm work.txt")[0] is None  # its checkpoint needs git, and so more files
    cramped = ("prlimit", "--fsize=0", *AS_INSTALLED)
    assert permission(begin_hook(home, "rm work.txt", cramped, "s2")) == "deny"
    assert home.service().calls == 2


def test_it_can_be_switched_off_and_uninstall_ends_it(served):
    served.shell_hook("ls", GATEPOST_SERVICE="OFF")
    assert served.service().calls == 0
    assert "is off" in served.gatepost("service", "status", GATEPOST_SERVICE="0")
    served.gatepost("install", "claude")
    served.gatepost("uninstall", "claude")
    assert served.service() is None


def test_two_homes_side_by_side_one_at_a_long_path(served, tmp_path):
    (root := tmp_path / ("long-" * 30)).mkdir()
    other = Home(root)
    other.environment.pop("GATEPOST_SERVICE", None)
    other.policy('[[rule]]\ncommand = "ls"\nverdict = "deny"')
    assert [each.shell_hook("ls")[0] for each in (other, served, other)] == ["deny", None, "deny"]
    assert served.service().pid != other.service().pid
    assert (served.service().calls, other.service().calls) == (1, 1)
    shutil.rmtree(other.state)
    eventually(lambda: not processes(other))
    assert (other.state.exists(), served.service().calls) == (False, 1)


def test_a_client_that_has_gone_spends_no_approval(served):
    served.policy("approvals.wait = 60")
    with begin_hook(served, MARK) as hook:
        [request] = eventually(lambda: served.listed("pending"))
        hook.kill()
    served.confirm("approve", request["id"])
    eventually(lambda: len(processes(served)) == 2)
    assert (served.receipts("claimed"), served.shell_hook(MARK)[0]) == ([], "allow")


def test_a_stranger_at_the_socket_is_told_nothing_and_decides_nothing(home):
    os.makedirs(home.locations.cache)
    with closing(socket.socket(socket.AF_UNIX)) as stranger:
        protocol.at_address(home.locations.socket, "bind", stranger)
        stranger.listen()
        hook = begin_hook(home, MARK)
        with closing(stranger.accept()[0]) as connection, suppress(ConnectionError):
            frames.send(connection, ("ready", 0, time.time(), 0.0, 0))
            frames.send(connection, ("answer", "{}", ""))
            assert connection.recv(1) == b""
        assert permission(hook) == "deny"


def test_a_caller_with_other_mounts_is_judged_by_its_own(served):
    served.write("project/job/run.sh", "ls\n")
    theirs = served.write("theirs/run.sh", f"{MARK}\n").parent
    inside = ("unshare", "-rm", "sh", "-c", f'mount --bind {theirs} job && exec "$@"', "-", *AS_INSTALLED)
    assert permission(begin_hook(served, "sh job/run.sh", inside)) == "deny"
    assert (served.shell_hook("sh job/run.sh", "s2")[0], served.service().calls) == (None, 1)


def test_with_a_service_that_does_not_answer_the_call_is_judged_in_process(served):
    kill_all(served, signal.SIGSTOP)
    try:
        assert permission(begin_hook(served, MARK)) == "deny"
        assert len(served.receipts("refused")) == 1
    finally:
        kill_all(served)


@slow
def test_a_worker_that_hangs_is_ended_and_the_call_denied_in_time(served):
    served.policy("approvals.wait = 3")
    hook = begin_hook(served, MARK)
    [request] = eventually(lambda: served.listed("pending"))
    kill_all(served, signal.SIGSTOP)
    try:
        assert permission(hook) == "deny"
    finally:
        kill_all(served, signal.SIGCONT)
    served.confirm("approve", request["id"])
    assert (served.receipts("claimed"), served.shell_hook(MARK)[0]) == ([], "allow")


@slow
def test_thirty_two_first_calls_at_once_start_one_service(home):
    hooks = [begin_hook(home, f"echo {number}") for number in range(32)]
    assert list(map(permission, hooks)) == [None] * 32
    pid = home.service().pid
    eventually(lambda: len(processes(home)) == 2)
    assert {os.getsid(each) for each in processes(home)} == {pid}
    assert len(home.receipts("decided")) == 32


@slow
def test_killed_at_random_points_it_neither_fails_a_call_nor_spends_twice(served):
    chance = random.Random(1)
    for number in range(12):
        command = f"{MARK}-{number}"
        served.confirm("approve", served.park(command, f"parks-{number}"))
        served.shell_hook(f"ls {number}")
        hooks = [
            begin_hook(served, each, session=f"s{number}") for each in (command, command, f"echo {number}")
        ]
        time.sleep(chance.uniform(0, 0.15))
        kill_all(served)
        *risky, harmless = map(permission, hooks)
        assert harmless is None and sorted(risky) in (["allow", "deny"], ["deny", "deny"])
        served.gatepost("service", "stop")
    claimed = [row["request"] for row in served.receipts("claimed")]
    assert claimed and len(claimed) == len(set(claimed))
    served.gatepost("verify")


@slow
def test_an_upgrade_ends_it_and_the_next_call_gets_the_new_code(home):
    copy = shutil.copytree(Path(gatepost.__file__).parent, home.path / "lib/gatepost")

    def refusal(session):
        payload = json.dumps(home.payload("Bash", {"command": "rm -rf /"}, session))
        return home.run(*AS_INSTALLED[:-1], copy / "__main__.py", "hook", "claude", stdin=payload)

    refusal("first")
    old = home.service().pid
    assert "Upgraded" not in refusal("second")
    with (copy / "gate/messages.py").open("a") as file:
        file.write('MOVE_ON = "Upgraded."\n')
    assert "Upgraded" in refusal("third")
    assert eventually(home.service).pid != old
    eventually(lambda: old not in processes(home))
    assert "Upgraded" in refusal("fourth")


@slow
def test_so_does_a_change_to_the_catalogue(home):
    copy = shutil.copytree(Path(gatepost.__file__).parent, home.path / "lib/gatepost")

    def is_refused(session):
        payload = json.dumps(home.payload("Bash", {"command": "helm template ."}, session))
        return "deny" in home.run(*AS_INSTALLED[:-1], copy / "__main__.py", "hook", "claude", stdin=payload)

    assert not is_refused("first")
    old = home.service().pid
    family = copy / "effects/catalog/cloud/kubernetes.toml"
    family.write_text(family.read_text().replace('unittest" = "run"', 'unittest" = "deploy"'))
    assert is_refused("second")
    assert eventually(home.service).pid != old


@slow
def test_an_idle_one_ends(served):
    assert processes(served)
    eventually(lambda: not processes(served))
    assert not os.path.exists(served.locations.socket)
