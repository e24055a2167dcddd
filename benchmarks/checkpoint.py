"""The wall time of a whole hook process that saves a checkpoint, in a repository of 5,000 files.

Runs the installed command in a throw-away home. The calls are judged and saved for, never executed.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import statistics
import sys
import tempfile
import time
from pathlib import Path

from hook_time import GATEPOST, WARM_UP_ROUNDS, hook_case, make_home, run

TARGET_MS = 150
FOLDERS, FILES_IN_EACH, BYTES_IN_EACH = 50, 100, 4000
# A command, and how many unsaved files it would destroy.
CALLS = {"ls": 0, "rm src/0/0.py": 1, "rm -r src/0": 2, "git restore src": 100, "rm -r src": 100}


def write(home: Path, files_in_each: int) -> None:
    """New contents every time, so that the store never holds them already."""
    for folder in range(FOLDERS):
        (directory := home / f"project/src/{folder}").mkdir(parents=True, exist_ok=True)
        for number in range(files_in_each):
            (directory / f"{number}.py").write_text(os.urandom(BYTES_IN_EACH // 2).hex())


def make_repository(home: Path) -> None:
    write(make_home(home), FILES_IN_EACH)
    time.sleep(1)  # git compares the contents of any file that is as new as its index
    run(["git", "add", "."], home)
    run(["git", "-c", "user.name=B", "-c", "user.email=b@example.invalid", "commit", "-qm", "Start"], home)


def milliseconds(home: Path, command: str) -> float:
    write(home, 2)
    case = hook_case(command, home, "Bash", {"command": command})
    began = time.perf_counter()
    answer = run(case.argv, home, case.payload, service="on")
    elapsed = time.perf_counter() - began
    receipt = json.loads(run([GATEPOST, "log", "--json", "--limit", "1"], home))
    if answer.strip() != "{}" or receipt.get("files", 0) != CALLS[command]:
        sys.exit(f"{command}: unexpected answer {answer!r} or receipt {receipt}")
    return elapsed * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15, help="runs of each call (default: %(default)s)")
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    with tempfile.TemporaryDirectory(prefix="gatepost-bench-") as folder:
        make_repository(home := Path(folder).resolve())
        samples = [[milliseconds(home, command) for command in CALLS] for _ in range(WARM_UP_ROUNDS + rounds)]
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    print(f"Wall time of a warm hook, median of {rounds} runs. Target: under {TARGET_MS} ms.\n")
    print(f"{'':20}{'files saved':>12}{'ms':>7}")
    for (command, files), times in zip(
        CALLS.items(), zip(*samples[WARM_UP_ROUNDS:], strict=True), strict=True
    ):
        print(f"{command:20}{files:12}{statistics.median(times):7.0f}")


if __name__ == "__main__":
    main()
