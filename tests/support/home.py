"""A throw-away user: a home with a git project in it, and an environment that knows no other."""

import json
import os
import re
import shutil
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing, contextmanager
from functools import cache
from pathlib import Path
from typing import ClassVar

from click.testing import CliRunner

import gatepost
from gatepost.cli import cli
from gatepost.core.action import Action
from gatepost.core.locations import locate
from gatepost.gate.context import GateContext
from gatepost.hosts.service import control
from gatepost.testing import TerminalRun, no_side_effects

TOOLS = Path(__file__).parents[2] / ".tools"
GATEPOST = Path(sys.executable).with_name("gatepost")
AS_INSTALLED = (sys.executable, "-I", "-S", Path(gatepost.__file__).with_name("__main__.py"))
# The hook suites run both ways. With "service", every call after a home's first goes through one.
HOOKS = os.environ.get("HOOKS", "service")
_PATH = f"{TOOLS / 'node/bin'}:/usr/local/bin:/usr/bin:/bin"
_GITCONFIG = "[user]\nname = Test\nemail = test@example.invalid\n[maintenance]\nauto = false\n"
_KEPT = (
    "SELECT 'checkpoint', id FROM checkpoints",
    "SELECT 'file', * FROM files",
    "SELECT 'call', id FROM calls",
    "SELECT 'contents', id FROM parts WHERE id NOT IN (SELECT id FROM leases UNION SELECT id FROM entries)",
    "SELECT 'project', path FROM projects",
)


def _kept_in(store):
    """All that a call leaves, but for a baseline. One that cannot be read is known by its bytes."""
    if not store.exists():
        return set()
    try:
        with closing(sqlite3.connect(f"{store.as_uri()}?mode=ro", uri=True)) as database:
            return {row for query in _KEPT for row in database.execute(query)}
    except sqlite3.DatabaseError:
        return {store.read_bytes()}


@cache
def _first_commit():
    """A project for each home to copy. The folder lasts as long as this process."""
    folder = tempfile.TemporaryDirectory()
    project = Path(folder.name, "project")
    (project / ".git/hooks").mkdir(parents=True)
    (project / ".git/info").mkdir()
    (project / "README.md").write_text("A project to work in.\n")
    project.with_name(".gitconfig").write_text(_GITCONFIG)
    environment = {"HOME": folder.name, "PATH": _PATH}
    for words in ("init --template= --initial-branch=main", "add .", "commit --message=Work"):
        subprocess.run(["git", *words.split()], cwd=project, env=environment, check=True, capture_output=True)
    return folder


class Home:
    """Lasts across processes, as a user's home does."""

    made: ClassVar[list] = []  # since the last test ended

    def __init__(self, root):
        self.made.append(self)
        root = root.resolve()
        self.path = root / "home"
        self.project = self.path / "project"
        self.state = self.path / ".local/state/gatepost"
        self.environment = {
            "HOME": str(self.path),
            "TMPDIR": str(root / "tmp"),
            "PATH": _PATH,
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        if HOOKS == "in-process":
            self.environment["GATEPOST_SERVICE"] = "off"
        (root / "tmp").mkdir()
        shutil.copytree(_first_commit().name, self.path, copy_function=shutil.copy, dirs_exist_ok=True)

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    def commit(self):
        self.run("git", "add", ".")
        self.run("git", "commit", "--allow-empty", "--message=Work")

    def repository(self, name):
        """Another one, with `lib.py` committed and `wip.txt` not."""
        folder = self.write(f"{name}/lib.py", "a\n").parent
        self.run("sh", "-c", f"cd '{folder}' && git init -q && git add . && git commit -qm Work")
        self.write(f"{name}/wip.txt", "wip\n")
        return folder

    def snapshotted(self):
        return {row[1].decode() for row in _kept_in(self.state / "checkpoints.db") if row[0] == "project"}

    def policy(self, text):
        self.write(".config/gatepost/policy.toml", text)

    def attempt(self, *argv, stdin="", **variables):
        """A command that the user runs in the project, with no controlling terminal."""
        return subprocess.run(
            argv,
            cwd=self.project,
            env=self.environment | variables,
            input=stdin,
            capture_output=True,
            text=True,
            start_new_session=True,
            timeout=120,
        )

    def run(self, *argv, **more):
        """The output of a command that must succeed."""
        done = self.attempt(*argv, **more)
        assert done.returncode == 0, f"{argv} failed:\n{done.stdout}{done.stderr}"
        return done.stdout

    def gatepost(self, *arguments, **more):
        return self.run(GATEPOST, *arguments, **more)

    def on_terminal(self, *arguments, **options):
        return TerminalRun([GATEPOST, *arguments], cwd=self.project, env=self.environment, **options)

    def confirm(self, *arguments):
        """Runs a person's command and types its code. Returns what the terminal showed."""
        with self.on_terminal(*arguments) as run:
            run.type(run.code() + "\n")
            assert run.finish() == 0, run.screen
            return run.screen

    @contextmanager
    def untouched(self):
        """Nothing may change but the gate's records: no attempt begins, and no call or checkpoint is kept."""
        store = self.state / "checkpoints.db"  # a session's first event puts its baseline there
        before = _kept_in(store)
        with no_side_effects(self.path, ignore=["ledger.db*", str(store), f"{self.state}/cache"]):
            yield
        assert _kept_in(store) == before, f"{store} changed: {_kept_in(store) ^ before}"

    def listed(self, command):
        """The rows of a listing command. It runs in this process and borrows its environment."""
        environment = dict.fromkeys(os.environ) | self.environment
        result = CliRunner().invoke(cli, [command, "--json"], env=environment, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return [json.loads(line) for line in result.stdout.splitlines()]

    def park(self, command, session="s1"):
        """Returns the id of the request."""
        with self.untouched():
            permission, reason = self.shell_hook(command, session)
        assert permission == "deny"
        return re.search(r"request (\w+)", reason)[1]

    def hook(self, payload, *arguments, host="claude", **variables):
        """The answer of a real hook process, which must be one JSON object."""
        text = payload if isinstance(payload, str) else json.dumps(payload)
        answer = json.loads(self.run(*AS_INSTALLED, "hook", host, *arguments, stdin=text, **variables))
        if not os.path.exists(self.locations.socket):
            self.service()  # waits for one that this call has started
        return answer

    @property
    def locations(self):
        return locate(self.environment)

    def service(self):
        return control.status(self.locations)

    def payload(self, tool, arguments, session="s1", event="PreToolUse", **more):
        call = {"tool_name": tool, "tool_input": arguments, **more}
        return {"hook_event_name": event, "session_id": session, "cwd": str(self.project), **call}

    def shell_hook(self, command, session="s1", **variables):
        """Claude Code's permission and reason for a command, with None for a pass."""
        answer = self.hook(self.payload("Bash", {"command": command}, session), **variables)
        specific = answer.get("hookSpecificOutput", {})
        return specific.get("permissionDecision"), specific.get("permissionDecisionReason", "")

    def decide(self, action):
        """In this process. Nothing is run or recorded."""
        action = Action.shell(action, str(self.project)) if isinstance(action, str) else action
        return GateContext(self.environment, str(self.project)).decide(action)

    def receipts(self, event=None):
        return [row for row in self.listed("log") if event in (None, row["event"])]

    def events(self):
        return [row["event"] for row in self.receipts()]
