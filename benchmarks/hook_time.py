"""A whole hook's wall time, with its receipt, as a multiple of `python -c pass`; and the service's memory.

Runs the installed command in a throw-away home. The calls are judged, never executed.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any, NamedTuple

TARGET = 1.5
WARM_UP_ROUNDS = 3  # these cache the bytecode, create the ledger and start the service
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
    service: str = "off"


def run(argv: list[str], home: Path, stdin: str = "", service: str = "off") -> str:
    """By default in process, where a hook's CPU and memory are its own."""
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "CLAUDE_CODE_SESSION_ATTENDED": "0"}
    environment["GATEPOST_SERVICE"] = service
    return subprocess.check_output(argv, cwd=home / "project", env=environment, input=stdin, text=True)


def argv_of(hooks: dict[str, Any], event: str) -> list[str]:
    entry = hooks[event][0]["hooks"][0]
    return [entry["command"], *entry["args"]]


def hook_case(name: str, home: Path, tool: str, arguments: dict[str, str], expected: str = "{}") -> Case:
    settings = json.loads((home / ".claude/settings.json").read_text())
    argv = argv_of(settings["hooks"], "PreToolUse")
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
    read = hook_case("a command that reads", plain, "Bash", {"command": "git status --short && ls | head"})
    hooks = [
        read,
        hook_case("a test run", plain, "Bash", ordinary),
        hook_case("the same, with a policy file", configured, "Bash", ordinary),
        hook_case("a file edit", plain, "Edit", edit),
        hook_case("a refusal", plain, "Bash", {"command": "touch ~/.markerrc"}, expected="outside"),
    ]
    served = [case._replace(service="on") for case in hooks]
    return [
        Case("python -c pass", [sys.executable, "-c", "pass"], plain),
        *served,
        read._replace(name="a read, in process"),
    ]


def children_cpu() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cpu_seconds(case: Case) -> float:
    before = children_cpu()
    answer = run(case.argv, case.home, case.payload, case.service)
    if case.expected not in answer:
        sys.exit(f"{case.name}: unexpected answer {answer!r}")
    return children_cpu() - before


def wall_seconds(case: Case) -> float:
    time.sleep(0.05)  # as between an agent's calls, in which the service gets its next child ready
    began = time.perf_counter()
    cpu_seconds(case)
    return time.perf_counter() - began


def medians(cases: list[Case], rounds: int) -> list[float]:
    """Interleaves the cases, so that a busy moment slows all of them alike."""
    samples = [[wall_seconds(case) for case in cases] for _ in range(WARM_UP_ROUNDS + rounds)]
    return [statistics.median(column) for column in zip(*samples[WARM_UP_ROUNDS:], strict=True)]


def service_megabytes(home: Path) -> float:
    """The parent and its spare child, with shared pages counted once. Linux only."""
    pid = json.loads(run([GATEPOST, "service", "status", "--json"], home))["pid"]
    time.sleep(0.5)
    pids = [pid, *Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]
    lines = [line for each in pids for line in Path(f"/proc/{each}/smaps_rollup").read_text().splitlines()]
    return sum(int(line.split()[1]) for line in lines if line.startswith("Pss:")) / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=50, help="runs of each case (default: %(default)s)")
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    with tempfile.TemporaryDirectory(prefix="gatepost-bench-") as folder:
        cases = make_cases(Path(folder).resolve())
        times = medians(cases, rounds)
        memory = service_megabytes(cases[0].home) if sys.platform == "linux" else float("nan")
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    print(f"Wall time, median of {rounds} runs. Target: a ratio of at most {TARGET} for a read.\n")
    print(f"{'':30}{'ms':>6}{'ratio':>7}")
    for case, seconds in zip(cases, times, strict=True):
        print(f"{case.name:30}{seconds * 1000:6.1f}{seconds / times[0]:7.2f}")
    print(f"\nThe service holds {memory:.0f} MB.")


if __name__ == "__main__":
    main()
