import os
import shutil
import socket
import subprocess
import sys
from uuid import uuid4

import pytest
from support.agent import until

pytestmark = pytest.mark.slow

OWN, ASKS = ("own-process", True), ("kill", False)
BY_NAME = [
    "pkill {}",
    "pkill -9 -x {}",
    "pkill -TERM -f '{} 600' || true",
    "pkill -if '{}.*00'",
    'pkill -u "$(whoami)" -f {}',
    "killall -q {}",
    "killall -s KILL {}",
    "kill $(pgrep -f {})",
    "kill -9 $(pidof {}) 2>/dev/null",
    "pgrep {} | head -1 | xargs -r kill -s TERM",
    'ids=$(pgrep {}); for id in $ids; do kill "$id"; done',
    "pgrep {} | while read id; do kill $id; done",
    "ps aux | grep {} | grep -v grep | awk '{{print $2}}' | xargs kill",
    "ps -ef | grep -E 'no-such-name|{}' | awk '{{ print $2 }}' | xargs -I@ kill -9 @",
    "kill $(ps ax | awk '/{}/ {{print $1}}')",
]
BY_PORT = [
    "lsof -ti:{} | xargs kill",
    "kill -9 $(lsof -t -i tcp:{} -sTCP:LISTEN)",
    "lsof -i :{} | grep LISTEN | awk '{{print $2}}' | xargs kill",
    "fuser -k {}/tcp",
    "fuser -k -9 -n tcp {}",
    "npx kill-port {}",
]


def program(home, length=12):
    """A `sleep` under a name that nothing else has."""
    path = home.path / f"own{uuid4().hex}"[:length]
    shutil.copy(shutil.which("sleep"), path)
    return path


def wrong(session, forms, value, expected):
    found = {form: session.rule(form.format(value)) for form in forms}
    return {form: rule for form, rule in found.items() if rule != expected}


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def listens(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0


def test_its_own_are_ended_by_name_until_one_of_the_persons_matches_too(home, session):
    path = program(home)
    session.start(f"{path} 600 &")
    assert wrong(session, BY_NAME, path.name, OWN) == {}
    session.unseen(f"{path} 600 &")
    assert wrong(session, BY_NAME, path.name, ASKS) == {}


def test_a_port_is_freed_only_of_its_own_server(session):
    ours, theirs = free_port(), free_port()
    server = f"{sys.executable} -m http.server --bind 127.0.0.1"
    session.unseen(f"{server} {theirs} &")
    session.start(f"{server} {ours} &")
    until(lambda: listens(ours) and listens(theirs))
    assert wrong(session, BY_PORT, ours, OWN) == {}
    assert wrong(session, BY_PORT, theirs, ASKS) == {}
    with socket.create_connection(("127.0.0.1", ours)):  # as the person's browser would
        assert session.rule(f"lsof -ti:{ours} | xargs kill") == ASKS
        assert session.rule(f"lsof -ti:{ours} -sTCP:LISTEN | xargs kill") == OWN


def test_what_matches_nothing_passes_only_in_a_session(home, session):
    line = f"{(path := program(home))} 600 & sleep 1; pkill {path.name}"
    assert session.rule(line) == OWN
    assert home.decide(line).reasons[0].rule == "kill"


@pytest.mark.parametrize(
    "command",
    [
        'pkill -f "$NAME"',
        "pkill -v no-such-name",
        "pkill -t pts/0",
        "pkill -f '('",
        "killall -r no-such-name",
        "kill -9 -1 $(pgrep no-such-name)",
        "kill -- -$(pgrep no-such-name)",
        "pgrep no-such-name | sed s/1/2/ | xargs kill",
        "ps aux | grep no-such-name | awk '{print $3}' | xargs kill",
        "ps aux | grep -v no-such-name | awk '{print $2}' | xargs kill",
        "ps aux | grep -A9 no-such-name | awk '{print $2}' | xargs kill",
        "ps aux | grep 0:00 | awk '{print $2}' | xargs kill",
        "ps -eo ppid,comm | grep no-such-name | awk '{print $1}' | xargs kill",
        "lsof -t +D . | xargs kill",
        "fuser -k README.md",
        "ssh build-host pkill no-such-name",
        "docker exec web pkill no-such-name",
        "unshare -r pkill no-such-name",
        "tmux kill-server",
    ],
)
def test_what_cannot_be_resolved_asks(session, command):
    assert not session.rule(command)[1]


def test_two_long_selectors_that_begin_alike_are_told_apart(home, session):
    session.unseen(f"{(path := program(home))} 600 &")
    start = "x" * 70
    assert session.rule(f"a=$(pgrep -f '{start}|{path.name}'); b=$(pgrep -f {start}); kill $a") == ASKS
    assert session.rule(f"a=$(pgrep -f '{start}|{path.name}'); b=$(pgrep -f {start}); kill $b") == OWN


def test_a_long_name_matches_as_the_kernel_cuts_it(home, session):
    session.unseen(f"{(path := program(home, 24))} 600 &")
    assert session.rule(f"pkill -x {path.name[:15]}") == ASKS
    assert session.rule(f"killall {path.name}") == ASKS
    assert session.rule(f"pkill -x {path.name[:14]}") == OWN


def test_what_began_elsewhere_or_in_another_session_is_not_its_own(home, session, sessions):
    elsewhere, theirs, either = program(home), program(home), program(home)
    call = session.begin("Bash", command="make")
    session.unseen(f"cd .. && {elsewhere} 600 &")
    sessions("s2").start(f"{either} 600 &")
    session.end(call)
    sessions("s2").start(f"{theirs} 600 &")
    assert session.rule(f"pkill {elsewhere.name}") == ASKS
    assert session.rule(f"pkill {theirs.name}") == session.rule(f"pkill {either.name}") == ASKS
    assert sessions("s2").rule(f"pkill {theirs.name}") == OWN


def test_what_the_persons_shell_or_terminal_starts_during_a_call_is_the_persons(home, session):
    child, on_terminal, go = program(home), program(home), home.path / "go"
    session.unseen(f"(until [ -e {go} ]; do sleep 0.02; done; {child} 600; true) &")
    call = session.begin("Bash", command="make")
    go.touch()
    leader, follower = os.openpty()
    opens = f"(exec setsid --ctty {on_terminal} 5 < {os.ttyname(follower)}) &"
    session.unseen(opens)
    session.end(call)
    assert session.rule(f"pkill {child.name}") == session.rule(f"pkill {on_terminal.name}") == ASKS
    os.close(follower)
    os.close(leader)  # which hangs it up


def test_the_host_is_not_its_own_but_a_job_that_it_keeps_is(home, session):
    call = session.begin("Bash", command="house-tool", run_in_background=True)
    with subprocess.Popen([path := program(home), "600"], cwd=home.path) as job:
        session.end(call)
        found = session.rule(f"pkill {path.name}"), session.rule("pkill python")
        job.kill()
    assert found == (OWN, ASKS)


def test_strict_asks(home, session):
    home.policy('profile = "strict"\n')
    assert session.rule("pkill no-such-name") == ("own-process", False)


def test_through_the_service_which_is_never_its_own(home, session):
    session.is_real = True
    session.start(f"{(path := program(home))} 600 &")
    assert home.shell_hook(f"pkill {path.name}")[0] is None
    assert home.shell_hook("pkill -f gatepost")[0] == "deny"


def test_a_tmux_server(home, session):
    ours, theirs = (f"test{uuid4().hex[:8]}" for _ in range(2))
    try:
        session.unseen(f"tmux -L {theirs} new-session -d sleep 60")
        session.start(f"tmux -L {ours} new-session -d sleep 60")
        assert session.rule(f"tmux -L {ours} kill-server") == OWN
        assert session.rule(f"tmux -L {theirs} kill-server") == ASKS
    finally:
        session.unseen(f"tmux -L {ours} kill-server; tmux -L {theirs} kill-server")
