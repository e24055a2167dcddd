"""How a hook's CPU time and peak memory grow with its input, and how soon it stops past a limit.

Runs the installed hook in a throw-away home, with 1 GB of address space. No call is executed.
"""

from __future__ import annotations

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

sys.path.append(str(Path(__file__).parents[1] / "tests"))

from hook_time import hook_case, make_home, run
from support.large import FILES, MEGABYTE, SHAPES

TARGET_SECONDS = 2
ADDRESS_SPACE = 1 << 30
PASSES = ""
TOO_LARGE = "too large to judge"
REDACTION_BAIT = ("password=", "-----BEGIN PRIVATE KEY-----", "a://b:", "eyJa.", "--token ", "A_", " ")


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    problem: str


def cap_memory() -> None:
    if sys.platform == "linux":  # macOS refuses this limit
        resource.setrlimit(resource.RLIMIT_AS, (ADDRESS_SPACE, ADDRESS_SPACE))


def measure(home: Path, arguments: dict[str, str], reason: str) -> Usage:
    """`reason` is part of the right refusal. Each call has its own session, so that no breaker trips."""
    case = hook_case(os.urandom(8).hex(), home, "Bash" if "command" in arguments else "Write", arguments)
    environment = {"HOME": str(home), "PATH": os.environ["PATH"], "CLAUDE_CODE_SESSION_ATTENDED": "0"}
    environment["GATEPOST_SERVICE"] = "off"  # so that the CPU and memory are the hook's own
    with tempfile.TemporaryFile("w+") as payload, tempfile.TemporaryFile("w+") as output:
        payload.write(case.payload)
        payload.seek(0)
        hook = subprocess.Popen(
            case.argv, stdin=payload, stdout=output, cwd=home, env=environment, preexec_fn=cap_memory
        )
        _, hook.returncode, usage = os.wait4(hook.pid, 0)
        output.seek(0)
        answer = json.load(output).get("hookSpecificOutput", {})
    said = answer.get("permissionDecisionReason", "")
    is_right = answer.get("permissionDecision") == "deny" and reason in said if reason else not said
    megabytes = usage.ru_maxrss / (1 << (20 if sys.platform == "darwin" else 10))
    seconds = usage.ru_utime + usage.ru_stime
    problem = "" if is_right else f"WRONG: {said[:200] or 'it passed'!r}"
    return Usage(seconds, megabytes, problem or "SLOW" * (seconds > TARGET_SECONDS))


def pairs(home: Path, only: str) -> Iterator[tuple[str, Usage, Usage]]:
    for name, shape in SHAPES.items():
        if only in name and (only or not name.endswith("newline") or name.startswith("echo")):  # same as `;`
            texts = (shape.text(size) for size in (shape.size // 10, shape.size))
            small, large = (measure(home, {"command": text}, PASSES) for text in texts)
            yield name, small, large
    if only in "Write":
        path = str(home / "project/new.txt")
        contents = ("some text\n" * (size // 10) for size in (MEGABYTE // 10, MEGABYTE))
        small, large = (measure(home, {"file_path": path, "content": text}, PASSES) for text in contents)
        yield "Write", small, large


def extremes(home: Path) -> Iterator[tuple[str, dict[str, str], str]]:
    """The largest come last: a child's peak counts what this process holds when it forks."""
    for depth in range(10):
        (home / f"project/s{depth}.sh").write_text(f"sh s{depth + 1}.sh\n")
    yield "nesting", {"command": "echo " + "$(" * 50_000 + ")" * 50_000}, TOO_LARGE
    yield "brace expansion", {"command": "rm " + "{a,b}" * 60}, TOO_LARGE
    yield "script depth", {"command": "sh s0.sh"}, "cannot be judged"
    yield "a doubling value", {"command": "a=b; " + "a=$a$a; " * 60}, TOO_LARGE
    yield "nested loops", {"command": "for a in {a..z}; do " * 8 + "ls" + "; done" * 8}, TOO_LARGE
    yield "exports", {"command": SHAPES["exports"].text(5000)}, TOO_LARGE
    yield "a megabyte of commands", {"command": "ls\n" * (MEGABYTE // 3)}, TOO_LARGE
    for bait in REDACTION_BAIT:
        command = f"echo '{bait * (MEGABYTE // len(bait))}'; touch ~/.markerrc"
        yield f"redaction, {bait[:12]!r}", {"command": command}, "outside"
    yield "a 3 MB command", {"command": "echo " + "a" * 3 * MEGABYTE}, TOO_LARGE
    path = str(home / "project/new.txt")
    yield "a 15 MB Write", {"file_path": path, "content": "some text " * (15 * MEGABYTE // 10)}, PASSES
    yield "a 17 MB payload", {"file_path": path, "content": "a" * (17 << 20)}, "larger than 16 MB"


def make_project(root: Path) -> Path:
    home = make_home(root)
    (home / "project/old").mkdir()
    for name in FILES:
        (home / "project" / name).write_text("text\n")
    run(["git", "add", "."], home)
    settings = ("-c", "user.name=A", "-c", "user.email=a@example.com", "-c", "gc.auto=0")
    run(["git", *settings, "commit", "--quiet", "--message=Start"], home)
    measure(home, {"command": "true"}, PASSES)  # creates the ledger
    return home


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("only", nargs="?", default="", help="part of the names of the rows to measure")
    only = parser.parse_args().only
    problems = []
    with tempfile.TemporaryDirectory(prefix="gatepost-bench-") as folder:
        home = make_project(Path(folder).resolve())
        print(f"CPU and peak memory at 10n, and as multiples of those at n. Target: {TARGET_SECONDS} s.\n")
        print(f"{'':28}{'s':>6}{'ratio':>7}{'MB':>6}{'ratio':>7}")
        for name, small, large in pairs(home, only):
            problems.append(small.problem or large.problem)
            time = f"{large.seconds:6.2f}{large.seconds / small.seconds:7.1f}"
            memory = f"{large.megabytes:6.0f}{large.megabytes / small.megabytes:7.1f}"
            print(f"{name:28}{time}{memory}  {problems[-1]}".rstrip(), flush=True)
        print("\nAt and past the limits")
        for name, arguments, reason in extremes(home):
            if only in f"limit: {name}":
                seconds, megabytes, problem = measure(home, arguments, reason)
                problems.append(problem)
                print(f"{name:28}{seconds:6.2f}{megabytes:13.0f}  {problem}".rstrip(), flush=True)
    sys.exit(any(problem.startswith("WRONG") for problem in problems))


if __name__ == "__main__":
    main()
