"""A user with unsaved work, and what must hold for them under any fault."""

import json
import sqlite3
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from support.home import AS_INSTALLED, GATEPOST

from gatepost.gate.approval.store import queue_of
from gatepost.storage.ledger import Ledger

READ, RISKY = "cat README.md", "git push --force"  # only ever judged


class Scene:
    def __init__(self, home):
        self.home, self.ledger, self.prefix = home, home.state / "ledger.db", ()

    def attempt(self, *argv, **more):
        done = self.home.attempt(*self.prefix, *argv, **more)
        assert "Traceback" not in done.stdout + done.stderr, done.stderr
        return done

    def hook(self, payload, host="claude", event="PreToolUse", **more):
        done = self.attempt(*AS_INSTALLED, "hook", host, "--event", event, stdin=json.dumps(payload), **more)
        assert (done.returncode, done.stdout.count("\n")) == (0, 1), done.stderr
        assert "no decision within" not in done.stdout
        return json.loads(done.stdout)

    def call(self, command, session="s1", **more):
        """Claude Code's permission, and all that it would show."""
        answer = self.hook(self.home.payload("Bash", {"command": command}, session), **more)
        return answer.get("hookSpecificOutput", {}).get("permissionDecision"), json.dumps(answer)

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.ledger, isolation_level=None)) as database:
            return database.execute(statement, values).fetchall()

    def answer(self, grant=False):
        """Says yes, for an hour, to what waits. The confirmation code has tests of its own."""
        with Ledger(self.ledger) as ledger:
            for request in queue_of(ledger).in_state("pending"):
                (queue_of(ledger).grant if grant else queue_of(ledger).approve)(request, "test", 3600)

    def decisions(self):
        try:
            return self.sql("SELECT count(*) FROM receipts NOT INDEXED WHERE event = 'decided'")[0][0]
        except sqlite3.Error:
            return 0

    def only_reads_pass(self):
        for command, wanted in ((READ, None), (RISKY, "deny")):
            before = self.decisions()
            permission, shown = self.call(command)
            assert permission == wanted, shown
            assert "not on record" in shown or self.decisions() == before + 1, shown

    def commands_explain(self):
        names = ("log", "pending", "report", "verify", "undo")
        for name, done in zip(names, self.together([GATEPOST, name] for name in names), strict=True):
            assert (done.stdout + done.stderr).strip(), name

    def together(self, commands):
        with ThreadPoolExecutor(5) as pool:
            return list(pool.map(lambda argv: self.attempt(*argv), commands))

    def diagnosis(self, check, **more):
        """Doctor's one failure of that check. No host is installed."""
        done = self.attempt(GATEPOST, "doctor", "--json", **more)
        assert done.returncode == 1, done.stderr
        findings = map(json.loads, done.stdout.splitlines())
        [found] = [each for each in findings if (each["check"], each["status"]) == (check, "failed")]
        return found["message"], found["fix"].rpartition("un: ")[2]

    def set_aside(self, check, name):
        """Runs doctor's own command, which only moves files within the throw-away home."""
        _, command = self.diagnosis(check)
        assert command.startswith(f"mkdir {self.home.state}/damaged-")
        subprocess.run(["sh", "-c", command], cwd=self.home.path, check=True)
        assert list(self.home.state.glob(f"damaged-*/{name}"))

    def works(self):
        assert self.call("touch marker", "afterwards") == (None, "{}")
        assert "parked" in self.call(f"{RISKY} origin afterwards", "afterwards")[1]
        assert self.attempt(*AS_INSTALLED[:1], "-c", _VERIFY, self.ledger).returncode == 0


_VERIFY = "import sys, gatepost.storage.ledger as l; sys.exit(l.Ledger(sys.argv[1]).verify().problem or 0)"


@pytest.fixture
def scene(home):
    home.write("project/notes.txt", "unsaved\n")
    return Scene(home)
