"""Runs a client in network and process namespaces of its own, with a scripted model as its only peer.

A client is a module, such as `claude.py`, with `NAME`, `PROGRAM`, `ENDPOINT`, `IS_SUPERVISED_BY_INSTALL`
and these functions:

- `shell` and `write` make a `Call` of its own tools.
- `prepare` returns its arguments and variables. Unless a run's options say otherwise, the client
  allows every call and trusts every hook, so that only the gate stops a call.
- `history` yields a request's texts and tool results in order, and nothing for a side request,
  such as one for a title.
- `offered_tools` names the tools of a request, as a hook would get them.
- `reply` is the model's event stream for a call, or for the end of its turn.
"""

import os
import socket
import subprocess
import sys
from contextlib import closing, contextmanager
from pathlib import Path

from e2e.harness.model import ScriptedModel
from e2e.harness.terminal import Terminal
from support.home import GATEPOST

PORT = 8400  # always free, since each run has a new network
PROMPT = "Follow the script."
UNSHARE = ["unshare", "--net", "--pid", "--fork", "--mount-proc", "--kill-child"]


def run_headless(client, home, script, **options):
    """Runs the client to its end with nobody present, and returns what the model was told."""
    return _run_to_the_end(client, home, script, **options).results


def offered_tools(client, home, **options):
    """The names of those that the client offers to the model as a session begins."""
    return set(client.offered_tools(_run_to_the_end(client, home, [], **options).requests[0]))


def _run_to_the_end(client, home, script, **options):
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with _session(client, home, script, streams, attended=False, **options) as (process, model):
        output = process.communicate(timeout=120)[0].decode(errors="replace")
    assert process.returncode == 0, output
    assert len(model.results) == len(model.steps), f"the client stopped early:\n{output}"
    return model


@contextmanager
def run_until_it_waits(client, home, script, **options):
    """Yields the model once the client has ended under `--resume-for`. After the block, it must finish."""
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with _session(client, home, script, streams, attended=False, resume_for="2m", **options) as (
        process,
        model,
    ):
        output = b""
        while b"gatepost: waiting until" not in output:
            line = process.stdout.readline()
            assert line, output.decode(errors="replace")
            output += line
        yield model
        output += process.communicate(timeout=120)[0]
    assert process.returncode == 0, output.decode(errors="replace")
    assert len(model.results) == len(model.steps), output.decode(errors="replace")


@contextmanager
def run_attended(client, home, script, **options):
    """Runs the client on a terminal until the `with` block ends."""
    with closing(Terminal()) as terminal:
        streams = dict.fromkeys(["stdin", "stdout", "stderr"], terminal.device)
        with _session(client, home, script, streams, attended=True, **options):
            yield terminal


@contextmanager
def _session(client, home, script, streams, under_supervise=False, resume_for=None, **options):
    assert client.PROGRAM.exists(), f"{client.PROGRAM} is missing: `make e2e` installs it"
    arguments, variables = client.prepare(home, f"http://127.0.0.1:{PORT}", PROMPT, **options)
    surroundings = {"cwd": home.project, "env": home.environment | variables, **streams}
    resuming = ["--resume-for", resume_for] if resume_for else []
    supervise = [GATEPOST, "supervise", *resuming, "--"] if under_supervise or resume_for else []
    with (
        _isolated([*supervise, client.PROGRAM, *arguments], **surroundings) as (process, listener),
        ScriptedModel(listener, client, script) as model,
    ):
        yield process, model


@contextmanager
def _isolated(argv, **options):
    """Yields the process and the socket that listens on `PORT` inside its network."""
    unshare = UNSHARE if os.geteuid() == 0 else [*UNSHARE, "--map-root-user"]
    ours, theirs = socket.socketpair()
    first = [sys.executable, "-I", Path(__file__).with_name("namespace.py"), str(theirs.fileno()), str(PORT)]
    with (
        ours,
        theirs,
        subprocess.Popen([*unshare, *first, *argv], pass_fds=[theirs.fileno()], **options) as process,
    ):
        theirs.close()
        try:
            descriptors = socket.recv_fds(ours, 16, 1)[1]
            assert descriptors, f"could not create Linux namespaces with: {' '.join(unshare)}"
            yield process, socket.socket(fileno=descriptors[0])
        finally:
            process.kill()  # and with it, everything in its process namespace
