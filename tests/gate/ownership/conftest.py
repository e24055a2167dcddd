"""The commands that end things are only judged. Each process is started here, and ended by its id."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from unittest import mock
from uuid import uuid4

import pytest
from support.agent import Agent

from gatepost.hosts.hook import respond


class Session(Agent):
    def __init__(self, home, name, groups):
        super().__init__(home, name)
        self._groups = groups

    def rule(self, command):
        """The rule that is on record for it, and whether it was let through."""
        payload = self.home.payload("Bash", {"command": command}, self.session, tool_use_id=uuid4().hex)
        with mock.patch.dict(os.environ, self.home.environment, clear=True):
            answer = json.loads(respond("claude", "PreToolUse", {}, json.dumps(payload).encode())[0])
        passed = "permissionDecision" not in answer.get("hookSpecificOutput", {})
        if passed:
            self.event(
                "PostToolUseFailure", **{key: payload[key] for key in payload if key.startswith("tool")}
            )
        rules = [each["rule"] for each in self.home.receipts("decided")[-1]["reasons"]]
        return rules[0] if rules else "", passed

    def pretend(self, command, output="", event="PostToolUse", **more):
        """Tells the hook that it has run."""
        call = {"tool_name": "Bash", "tool_input": {"command": command, **more}, "tool_use_id": uuid4().hex}
        self.event(event, **call, tool_response={"stdout": output})

    def start(self, command):
        call = self.begin("Bash", command=command)
        self.unseen(command)
        self.end(call)

    def unseen(self, command):
        """As a person would."""
        quiet = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.DEVNULL)
        shell = subprocess.Popen(
            ["bash", "-c", f"{command}\nsleep 0.1"], cwd=self.cwd, start_new_session=True, **quiet
        )
        self._groups.append(shell.pid)
        shell.wait()


@pytest.fixture
def sessions(home):
    groups = []
    yield lambda name: Session(home, name, groups)
    for group in groups:
        with suppress(ProcessLookupError):
            os.killpg(group, signal.SIGKILL)


@pytest.fixture
def session(sessions):
    return sessions("s1")
