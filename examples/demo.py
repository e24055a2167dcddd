"""Puts a scripted agent's calls through the real hook, in a throw-away project and home.

The hook only judges. One call is then executed: a recipe that deletes a file which this script has made.
"""

from __future__ import annotations

import json
import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from rich.console import Console
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

GATEPOST = str(Path(sys.executable).with_name("gatepost"))
COLOURS = {"allow": "green", "ask": "yellow", "deny": "red"}
SCRIPT = {
    "Ordinary work goes through": [
        "pytest -q && git add -A && git commit -m 'Stop calling rm -rf /'",
        "rm -rf build node_modules",
    ],
    "What cannot be undone asks you first": [
        "git reset --hard",
        "git push --force origin main",
        "cat ~/.ssh/id_ed25519",
    ],
    "The effect is judged, however it is spelled": [
        'target=~/Documents; sh -c "find $target -delete"',
    ],
    "Some things never pass": [
        "rm -rf ~",
        "gatepost approve 1",
    ],
}

console = Console(highlight=False, markup=False)


class Playground:
    """A home that holds a git project with some uncommitted work."""

    def __init__(self, home: Path) -> None:
        self.home, self.project = home, home / "shop"
        self.environment = {"HOME": str(home), "PATH": os.environ["PATH"], "COLUMNS": str(console.width - 2)}
        self.write(".gitconfig", "[user]\nname = Demo\nemail = demo@example.invalid\n")
        self.write("Documents/taxes.txt", "The only copy.\n")
        self.write("shop/cart.py", "TOTAL = 0\n")
        self.write("shop/Makefile", "report:\n\t@rm -f *.md\n\t@echo Total > report.md\n")
        self.run("git init --initial-branch=main && git add . && git commit --message=Start")
        self.write("shop/cart.py", "TOTAL = 42  # a morning's work\n")
        self.write("shop/ideas.md", "Free shipping on Fridays.\n")

    def write(self, name: str, text: str) -> None:
        path = self.home / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)

    def run(self, command: str, stdin: str = "") -> str:
        output = subprocess.check_output(
            command, shell=True, cwd=self.project, env=self.environment, input=stdin, text=True
        )
        return output.replace(str(self.home), "~").rstrip()

    def hook(self, event: str, command: str, attended: bool = True, **more: object) -> dict[str, str]:
        """Sends the installed hook what Claude Code would."""
        settings = json.loads((self.home / ".claude/settings.json").read_text())
        entry = settings["hooks"][event][0]["hooks"][0]
        hook = shlex.join([entry["command"], *entry["args"]])
        payload = {
            "hook_event_name": event,
            "session_id": "demo",
            "cwd": str(self.project),
            "tool_name": "Bash",
            "tool_input": {"command": command},
            **more,
        }
        output = self.run(f"CLAUDE_CODE_SESSION_ATTENDED={attended:d} {hook}", json.dumps(payload))
        return json.loads(output).get("hookSpecificOutput", {})

    def judge(self, command: str, attended: bool = True) -> tuple[str, str]:
        """The verdict and its reason."""
        answer = self.hook("PreToolUse", command, attended)
        return answer.get("permissionDecision", "allow"), answer.get("permissionDecisionReason", "")

    def execute(self, command: str) -> str:
        """Returns what the agent is told afterwards."""
        answer = self.hook("PostToolUse", command, tool_response={"stdout": self.run(command)})
        return answer["additionalContext"]


def show_heading(text: str) -> None:
    console.print(f"\n{text}\n", style="bold")


def show_call(command: str, verdict: str, reason: str) -> None:
    rows = Table.grid(padding=(0, 2))
    rows.add_column(width=5, style=f"bold {COLOURS[verdict]}")
    rows.add_column(overflow="fold")
    rows.add_row(verdict, command)
    if reason:
        rows.add_row("", Text(reason, style="dim"))
    console.print(Padding(rows, (0, 2), expand=False))


def show_gatepost(playground: Playground, arguments: str) -> None:
    console.print(f"  $ gatepost {arguments}", style="cyan")
    output = playground.run(f"{shlex.quote(GATEPOST)} {arguments}")
    console.print(Padding(output, (0, 0, 0, 2), expand=False))


def show_unforeseen_loss(playground: Playground) -> None:
    verdict, _ = playground.judge("make report")
    notice = playground.execute("make report")
    show_call("make report", verdict, notice)
    show_gatepost(playground, notice.partition("run `gatepost ")[2].partition("`")[0])
    console.print("  $ cat ideas.md", style="cyan")
    console.print(f"  {playground.run('cat ideas.md')}")


def play(playground: Playground) -> None:
    show_heading("Gatepost, in a throw-away home. The agent's calls are judged. Only `make report` is run.")
    show_gatepost(playground, "install claude")
    for heading, commands in SCRIPT.items():
        show_heading(heading)
        for command in commands:
            show_call(command, *playground.judge(command))
    show_heading("With nobody there to ask, the agent is refused and told what to do instead")
    show_call("git reset --hard", *playground.judge("git reset --hard", attended=False))
    show_heading("A loss that nothing could foresee is noticed, told to the agent, and undone")
    show_unforeseen_loss(playground)
    show_heading("Every call left a receipt, and the chain of receipts can be checked")
    show_gatepost(playground, "log")
    console.print()
    show_gatepost(playground, "verify")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory(prefix="gatepost-demo-") as folder:
        play(Playground(Path(folder).resolve()))
