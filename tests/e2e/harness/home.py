"""A throw-away user: a home with a git project in it, and an environment that knows no other."""

import json
import subprocess
import sys
from pathlib import Path

TOOLS = Path(__file__).parents[3] / ".tools"
GATEPOST = Path(sys.executable).with_name("gatepost")


class Home:
    """Lasts across client runs, as a user's home does."""

    def __init__(self, root):
        self.path = root / "home"
        self.project = self.path / "project"
        self.environment = {
            "HOME": str(self.path),
            "TMPDIR": str(root / "tmp"),
            "PATH": f"{TOOLS / 'node/bin'}:/usr/local/bin:/usr/bin:/bin",
            "SHELL": "/bin/bash",
            "LANG": "C.UTF-8",
            "TERM": "xterm-256color",
        }
        (root / "tmp").mkdir()
        self.write(".gitconfig", "[user]\nname = Test\nemail = test@example.invalid\n")
        self.write("project/README.md", "A project to work in.\n")
        self.run("git", "init", "--initial-branch=main")
        self.run("git", "add", ".")
        self.run("git", "commit", "--message=Start")

    def write(self, name, text):
        path = self.path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)

    def run(self, *argv):
        """The output of a command that the user runs in the project, and that must succeed."""
        done = subprocess.run(
            argv, cwd=self.project, env=self.environment, input="", capture_output=True, text=True
        )
        assert done.returncode == 0, f"{argv} failed:\n{done.stdout}{done.stderr}"
        return done.stdout

    def gatepost(self, *arguments):
        return self.run(GATEPOST, *arguments)

    def receipts(self, event):
        rows = map(json.loads, self.gatepost("log", "--json").splitlines())
        return [row for row in rows if row["event"] == event]
