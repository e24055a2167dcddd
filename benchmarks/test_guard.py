"""The wall time of the hook processes that take a baseline and review a stop, in a project of 7,000 files.

Then the same in a small project, beside 300 MB of data. Runs the installed command in a throw-away home.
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
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from hook_time import GATEPOST, argv_of, make_home, run

TARGET_MS = 1000
FILES, TESTS_IN_EACH, BYTES_OF_SOURCE, FILES_WEAKENED = 7000, 40, 6000, 5
STEPS = ("start", "stop, no change", f"stop, {FILES_WEAKENED} weakened")
DATA = {"3 x 100 MB": (3, 100 << 20), "300 x 1 MB": (300, 1 << 20), "60,000 x 5 KB": (60_000, 5 << 10)}
DATA_STEPS = (
    "stop, data new",
    "start, untracked",
    "stop, untracked",
    "start, tracked",
    "stop, tracked",
    "--base",
)


def write_tests(project: Path, number: int, last_check: str = "== 1") -> None:
    tests = [f"def test_{n}():\n    assert price({number}, {n}) == {n}\n" for n in range(TESTS_IN_EACH)]
    tests.append(f"def test_last():\n    assert price({number}) {last_check}\n")
    (project / f"{number % 100}/test_{number}.py").write_text("\n\n".join(tests))


def make_project(home: Path, files: int = FILES) -> None:
    """Every fifth file holds tests."""
    project = make_home(home) / "project"
    for number in range(files):
        (folder := project / str(number % 100)).mkdir(exist_ok=True)
        if number % 5:
            (folder / f"m{number}.py").write_text(f"# {os.urandom(BYTES_OF_SOURCE // 2).hex()}\n")
        else:
            write_tests(project, number)
    commit(home)


def commit(home: Path) -> None:
    run(["git", "add", "."], home)
    settings = ["-c", "user.name=B", "-c", "user.email=b@example.invalid", "-c", "gc.auto=0"]
    run(["git", *settings, "commit", "-qm", "Start"], home)


def milliseconds(home: Path, event: str, expected: str = "{}", **fields: object) -> float:
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    payload = json.dumps(
        {"hook_event_name": event, "session_id": "s", "cwd": str(home / "project"), **fields}
    )
    began = time.perf_counter()
    answer = run(argv_of(hooks, event), home, payload, service="on")
    if expected not in answer:
        sys.exit(f"{event}: unexpected answer {answer!r}")
    return (time.perf_counter() - began) * 1000


@contextmanager
def call(home: Path) -> Iterator[None]:
    """What happens inside is the agent's doing."""
    tool = {"tool_name": "Bash", "tool_input": {"command": "house-tool"}}
    milliseconds(home, "PreToolUse", "", **tool)
    yield
    milliseconds(home, "PostToolUse", "", **tool, tool_response={})


def start(home: Path) -> float:
    """With an empty store, which is the slowest case."""
    (home / ".local/state/gatepost/checkpoints.db").unlink(missing_ok=True)
    return milliseconds(home, "SessionStart")


def blocked_stop(home: Path) -> float:
    weakened = range(0, 5 * FILES_WEAKENED, 5)
    with call(home):
        for number in weakened:
            write_tests(home / "project", number, "is not None")
    taken = milliseconds(home, "Stop", "malicious")
    for number in weakened:
        write_tests(home / "project", number)
    return taken


def one_session(home: Path) -> list[float]:
    return [start(home), milliseconds(home, "Stop"), blocked_stop(home)]


def beside_data(home: Path, files: int, size: int) -> list[float]:
    """Every stop has weakened tests to find."""
    make_project(home, 100)
    start(home)
    with call(home):
        for number in range(files):
            (folder := home / f"project/data/{number // 1000}").mkdir(parents=True, exist_ok=True)
            (folder / f"{number}.csv").write_text(f"{number:9},20.50\n" * (size // 16))
    times = [blocked_stop(home), start(home), blocked_stop(home)]
    commit(home)
    times += [start(home), blocked_stop(home)]
    began = time.perf_counter()
    run([GATEPOST, "test-review", "--base", "HEAD~", "--check"], home)
    return [*times, (time.perf_counter() - began) * 1000]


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
    print("\nBeside 300 MB of CSV, once each.\n")
    print(" " * 14, *(f"{step:>17}" for step in DATA_STEPS))
    for name, (files, size) in DATA.items():
        with tempfile.TemporaryDirectory(prefix="gatepost-bench-") as folder:
            print(f"{name:14}", *(f"{ms:17.0f}" for ms in beside_data(Path(folder).resolve(), files, size)))


if __name__ == "__main__":
    main()
