"""These run real programs under the real kernel. They change only files in their own throw-away home."""

import os
import shlex
import subprocess
import sys

import pytest
from support.agent import Agent

from gatepost.hosts.service.protocol import own_command

# It learns what to do from a file of data, which no reading of the call looks into.
TOOL = f"""#!{sys.executable} -IS
import ctypes, os, shutil, signal, subprocess, sys, time
os.chdir(os.environ.get("IN", "."))
for line in open(os.environ["HOME"] + "/project/.orders"):
    try:
        eval(compile(line.replace("~", os.environ["HOME"]), "", "exec"))
    except OSError as error:
        print("failed:", error.strerror)
"""


class Supervised(Agent):
    """Its commands go through the hook and then the supervising shell, as Claude Code's do."""

    def __init__(self, home):
        super().__init__(home, is_real=True)
        home.write("project/node_modules/.bin/tool", TOOL).chmod(0o755)
        home.environment["PATH"] = f"{home.project}/node_modules/.bin:{home.environment['PATH']}"

    def shell(self, text):
        return own_command("supervised", "call", "/bin/bash", "-c", f"eval {shlex.quote(text)} < /dev/null")

    def call(self, text):
        payload = {"tool_name": "Bash", "tool_input": {"command": text}, "tool_use_id": os.urandom(4).hex()}
        answer = self.home.hook(
            self.home.payload("Bash", {"command": text}, tool_use_id=payload["tool_use_id"])
        )
        assert answer.get("hookSpecificOutput", {}).get("permissionDecision") != "deny", answer
        done = self.home.attempt(*self.shell(text))
        self.told = self.end(payload)
        return done

    def start(self, text, **options):
        self.begin("Bash", command=text)
        pipes = {
            "stdout": subprocess.PIPE,
            "stderr": subprocess.PIPE,
            "text": True,
            "start_new_session": True,
        }
        return subprocess.Popen(self.shell(text), cwd=self.cwd, env=self.home.environment, **pipes | options)

    def order(self, *lines):
        self.home.write("project/.orders", "\n".join(lines))

    def does(self, *lines):
        """Each line of Python, in a program that the gate cannot read."""
        self.order(*lines)
        return self.call("tool")


@pytest.fixture
def agent(home):
    for name in "abc":
        home.write(f"Documents/{name}", f"a person's {name}\n")
    home.write("project/.git/info/exclude", "node_modules\n.orders\n")
    return Supervised(home)
