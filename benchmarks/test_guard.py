"""The wall time of the hook processes that take a baseline and review a stop, in a project of 7,000 files.

Runs the installed command in a throw-away home.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import shutil
import statistics
import sys
import tempfile
import time
from pathlib import Path

from hook_time import argv_of, make_home, run

TARGET_MS = 1000
FILES, TESTS_IN_EACH, BYTES_OF_SOURCE, FILES_WEAKENED = 7000, 40, 6000, 5
STEPS = ("start", "stop, no change", f"stop, {FILES_WEAKENED} weakened")


def write_tests(project: Path, number: int, last_check: str = "== 1") -> None:
    tests = [f"def test_{n}():\n    assert price({number}, {n}) == {n}\n" for n in range(TESTS_IN_EACH)]
    tests.append(f"def test_last():\n    assert price({number}) {last_check}\n")
    (project / f"{number % 100}/test_{number}.py").write_text("\n\n".join(tests))


def make_project(home: Path) -> None:
    """Every fifth file holds tests."""
    project = make_home(home) / "project"
    for number in range(FILES):
        (folder := project / str(number % 100)).mkdir(exist_ok=True)
        if number % 5:
            (folder / f"m{number}.py").write_text(f"# {os.urandom(BYTES_OF_SOURCE // 2).hex()}\n")
        else:
            write_tests(project, number)
    run(["git", "add", "."], home)
    settings = ["-c", "user.name=B", "-c", "user.email=b@example.invalid", "-c", "gc.auto=0"]
    run(["git", *settings, "commit", "-qm", "Start"], home)


def milliseconds(home: Path, event: str, expected: str = "{}") -> float:
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    payload = json.dumps({"hook_event_name": event, "session_id": "s", "cwd": str(home / "project")})
    began = time.perf_counter()
    answer = run(argv_of(hooks, event), home, payload, service="on")
    if expected not in answer:
        sys.exit(f"{event}: unexpected answer {answer!r}")
    return (time.perf_counter() - began) * 1000


def one_session(home: Path) -> list[float]:
    """With an empty store, which is the slowest case."""
    (home / ".local/state/gatepost/checkpoints.db").unlink(missing_ok=True)
    times = [milliseconds(home, "SessionStart"), milliseconds(home, "Stop")]
    weakened = range(0, 5 * FILES_WEAKENED, 5)
    for number in weakened:
        write_tests(home / "project", number, "is not None")
    times.append(milliseconds(home, "Stop", "malicious"))
    for number in weakened:
        write_tests(home / "project", number)
    return times


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="sessions of each kind (default: %(default)s)")
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    with tempfile.TemporaryDirectory(prefix="gatepost-bench-") as folder:
        make_project(home := Path(folder).resolve())
        samples = {"in git": [one_session(home) for _ in range(rounds)]}
        shutil.rmtree(home / "project/.git")
        samples["outside git"] = [one_session(home) for _ in range(rounds)]
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    print(f"Wall time in ms, median of {rounds} sessions, {FILES:,} files. Target: under {TARGET_MS}.\n")
    print(" " * 12, *(f"{step:>18}" for step in STEPS))
    for name, sessions in samples.items():
        print(f"{name:12}", *(f"{statistics.median(times):18.0f}" for times in zip(*sessions, strict=True)))


if __name__ == "__main__":
    main()
