"""An agent whose calls really run, between the hook's two events. Only for commands that stay in its home."""

import json
import os
import time
from contextlib import chdir
from unittest import mock
from uuid import uuid4

from click.testing import CliRunner

from gatepost.cli import cli
from gatepost.hosts.hook import respond


def picture(root, leave_out=".git"):
    """Every name, mode, target and byte."""
    return {
        path: (
            path.lstat().st_mode,
            os.readlink(path) if path.is_symlink() else path.is_dir() or path.read_bytes(),
        )
        for path in root.rglob("*")
        if leave_out not in path.parts
    }


def git_state(home):
    """HEAD, the branches, tags and stashes, and the index."""
    queries = """git symbolic-ref -q HEAD || git rev-parse HEAD; git for-each-ref refs/heads refs/tags
        git stash list --format='%H %gs'; git ls-files --stage"""
    return home.run("bash", "-c", queries)


def command(home, *arguments, status=0):
    """A person's command, in this process. Returns all that it printed."""
    with chdir(home.project if home.project.exists() else home.path):
        result = CliRunner().invoke(cli, arguments, env=dict.fromkeys(os.environ) | home.environment)
    assert result.exit_code == status, result.output + repr(result.exception)
    return result.output


def rows(home, *arguments):
    return [json.loads(line) for line in command(home, *arguments, "--json").splitlines() if line[:1] == "{"]


def until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


class Agent:
    """The hook runs in this process, unless `is_real`."""

    def __init__(self, home, session="s1", *, is_real=False):
        self.home, self.session, self.is_real, self.cwd = home, session, is_real, home.project
        self.warnings = []  # for the person

    def event(self, name, **fields):
        """What the agent is told."""
        payload = {"hook_event_name": name, "session_id": self.session, "cwd": str(self.cwd), **fields}
        if self.is_real:
            answer = self.home.hook(payload)
        else:
            with mock.patch.dict(os.environ, self.home.environment, clear=True):
                answer = json.loads(respond("claude", name, {}, json.dumps(payload).encode())[0])
        self.warnings += filter(None, [answer.get("systemMessage")])
        specific = answer.get("hookSpecificOutput", {})
        assert specific.get("permissionDecision") is None, specific
        return specific.get("additionalContext") or answer.get("reason", "")

    def begin(self, tool, **arguments):
        call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": uuid4().hex}
        self.event("PreToolUse", **call)
        return call

    def end(self, call):
        return self.event("PostToolUse", **call, tool_response={"stdout": call["tool_use_id"]})

    def run(self, text, **more):
        call = self.begin("Bash", command=text, **more)
        self.output = self.home.run("bash", "-c", f"cd '{self.cwd}'; {text}")
        return self.end(call)

    def run_unread(self, text):
        """The gate sees only the name of a program that it does not know."""
        call = self.begin("Bash", command="house-tool")
        self.home.run("bash", "-c", f"cd '{self.cwd}'; {text}")
        return self.end(call)

    def write(self, name, text, tool="Write"):
        call = self.begin(tool, file_path=str(self.cwd / name))
        (self.cwd / name).parent.mkdir(parents=True, exist_ok=True)
        (self.cwd / name).write_text(text)
        return self.end(call)
