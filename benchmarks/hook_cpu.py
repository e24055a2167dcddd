"""The CPU time of a whole hook process, as a multiple of `python -c pass`.

Runs the installed command in a throw-away home. The calls are judged, never executed.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import resource
import shlex
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

TARGET = 3.5
WARM_UP_ROUNDS = 3  # these cache the bytecode and the policy, and create the ledger
GATEPOST = str(Path(sys.executable).with_name("gatepost"))
POLICY = """\
[[rule]]
command = "make release*"
verdict = "deny"
reason = "Releases are made by CI."
"""


class Case(NamedTuple):
    name: str
    argv: list[str]
    home: Path
    payload: str = ""
    expected: str = ""  # part of the right answer, so that a failing hook is never what is timed


def run(argv: list[str], home: Path, stdin: str = "") -> str:
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "CLAUDE_CODE_SESSION_ATTENDED": "0"}
    return subprocess.check_output(argv, cwd=home / "project", env=environment, input=stdin, text=True)


def hook_case(name: str, home: Path, tool: str, arguments: dict[str, str], expected: str = "{}") -> Case:
    settings = json.loads((home / ".claude/settings.json").read_text())
    argv = shlex.split(settings["hooks"]["PreToolUse"][0]["hooks"][0]["command"])
    call = {"tool_name": tool, "tool_input": arguments, "cwd": str(home / "project")}
    payload = json.dumps({"hook_event_name": "PreToolUse", "session_id": name, **call})
    return Case(name, argv, home, payload, expected)


def make_home(home: Path) -> Path:
    (home / "project").mkdir(parents=True)
    (home / "project/app.py").write_text("old\n")
    run(["git", "init", "--quiet", "--initial-branch=main"], home)
    run([GATEPOST, "install", "claude"], home)
    return home


def make_cases(root: Path) -> list[Case]:
    """The baseline comes first."""
    plain, configured = make_home(root / "plain"), make_home(root / "configured")
    (configured / ".config/gatepost").mkdir(parents=True, exist_ok=True)
    (configured / ".config/gatepost/policy.toml").write_text(POLICY)
    ordinary = {"command": "git status --short && pytest -q tests | tail -20"}
    edit = {"file_path": str(plain / "project/app.py"), "old_string": "old", "new_string": "new"}
    return [
        Case("python -c pass", [sys.executable, "-c", "pass"], plain),
        hook_case("allowed shell call", plain, "Bash", ordinary),
        hook_case("the same, with a policy file", configured, "Bash", ordinary),
        hook_case("file edit", plain, "Edit", edit),
        hook_case("refusal", plain, "Bash", {"command": "touch ~/marker"}, expected="outside"),
    ]


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(case: Case) -> float:
    before = children_cpu()
    answer = run(case.argv, case.home, case.payload)
    if case.expected not in answer:
        sys.exit(f"{case.name}: unexpected answer {answer!r}")
    return children_cpu() - before


def medians(cases: list[Case], rounds: int) -> list[float]:
    """Interleaves the cases, so that a busy moment slows all of them alike."""
    samples = [[cpu_seconds(case) for case in cases] for _ in range(WARM_UP_ROUNDS + rounds)]
    return [statistics.median(column) for column in zip(*samples[WARM_UP_ROUNDS:], strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50, help="runs of each case (default: %(default)s)")
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    with tempfile.TemporaryDirectory(prefix="gatepost-bench-") as folder:
        cases = make_cases(Path(folder).resolve())
        times = medians(cases, rounds)
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    print(f"User and system CPU, median of {rounds} runs. Target: a ratio of at most {TARGET}.\n")
    print(f"{'':30}{'ms':>6}{'ratio':>7}")
    for case, seconds in zip(cases, times, strict=True):
        print(f"{case.name:30}{seconds * 1000:6.1f}{seconds / times[0]:7.2f}")


if __name__ == "__main__":
    main()
