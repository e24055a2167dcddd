"""What snapshots cost: time as a multiple of `git status`, bytes stored, and time beside a folder of data.

Runs the installed hook, with its service, in throw-away homes. The calls are judged, never executed: this
script makes their edits itself. The projects' files are copies of Gatepost's own source.
"""

from __future__ import annotations

import argparse
import json
import platform
import random
import statistics
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from hook_time import GATEPOST, hook_case, make_home, run

import gatepost

SOURCES = [path.read_text() for path in sorted(Path(gatepost.__file__).parent.rglob("*.py"))]
SIZES, CHANGED, TARGET = (5_000, 50_000), 10, 2
CALLS, CALLS_BETWEEN_COMMITS = 500, 25
DATA_BYTES, DATA_FILES = 2 << 30, (4, 800, 100_000)
WARM_UP_CALLS = 25  # after 20 the service loads the rest of its code
READS, WRITES, FORESEEN = "ls src", "make format", "git restore src"

Samples = dict[str, list[float]]
numbers = count()
chance = random.Random(0)


class Project:
    """A repository with ten files in each folder, and one session in it. Times are in seconds."""

    def __init__(self, home: Path, files: int) -> None:
        self.home, self.path = make_home(home), home / "project"
        self.store = home / ".local/state/gatepost/checkpoints.db"
        self.files = [self.path / f"src/{n // 200}/{n // 10 % 20}/module_{n}.py" for n in range(files)]
        for number, path in enumerate(self.files):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(f"# Module {number}\n{SOURCES[number % len(SOURCES)]}")
        (self.path / ".gitignore").write_text("/ignored/\n")
        time.sleep(1)  # git compares the contents of any file that is as new as its index
        run(["git", "add", "."], home)
        self.commit()
        self.hook("SessionStart")

    def warm_up(self) -> None:
        for _ in range(WARM_UP_CALLS):
            self.hook("SessionStart")

    def commit(self) -> None:
        settings = ["-c", "user.name=B", "-c", "user.email=b@example.invalid", "-c", "gc.auto=0"]
        run(["git", *settings, "commit", "--quiet", "--all", "--message=Work"], self.home)

    def edit(self, files: int) -> int:
        """Adds a line to each. Returns the size of the changed files."""
        size = 0
        for path in chance.sample(self.files, files):
            lines = path.read_text().splitlines(keepends=True)
            lines.insert(chance.randrange(len(lines)), f"value = {next(numbers)}\n")
            path.write_text("".join(lines))
            size += path.stat().st_size
        return size

    def timed(self, argv: list[str], stdin: str = "") -> tuple[float, str]:
        time.sleep(0.05)  # as between an agent's calls, in which the service gets its next child ready
        began = time.perf_counter()
        output = run(argv, self.home, stdin, service="on")
        return time.perf_counter() - began, output

    def hook(self, event: str, **fields: object) -> float:
        argv = [word.replace("PreToolUse", event) for word in hook_case("", self.home, "", {}).argv]
        payload = {"hook_event_name": event, "session_id": "bench", "cwd": str(self.path), **fields}
        seconds, answer = self.timed(argv, json.dumps(payload))
        if "permissionDecision" in answer or "no snapshot was taken" in answer:
            sys.exit(f"{payload}: unexpected answer {answer!r}")
        return seconds

    @contextmanager
    def call(self, command: str, samples: Samples, name: str) -> Iterator[None]:
        """Times the hooks on both sides of the block. No two calls are alike, or they would be a loop."""
        number = next(numbers)
        call = {"tool_name": "Bash", "tool_input": {"command": f"{command} && echo {number}"}}
        call["tool_use_id"] = f"call-{number}"
        samples.setdefault(f"before {name}", []).append(self.hook("PreToolUse", **call))
        yield
        seconds = self.hook("PostToolUse", **call, tool_response={"stdout": str(number)})
        samples.setdefault(f"after {name}", []).append(seconds)

    def check_recorded(self) -> None:
        """So that a gate which takes no snapshots is never what was timed."""
        (self.path / "marker").write_text("unsaved")
        with self.call(WRITES, {}, ""):
            (self.path / "marker").unlink()
        run([GATEPOST, "undo"], self.home)
        if not (self.path / "marker").exists():
            sys.exit("undo did not bring back a file that a call deleted")


@contextmanager
def projects(*sizes: int) -> Iterator[list[Project]]:
    with tempfile.TemporaryDirectory(prefix="gatepost-bench-") as folder:
        made = [Project(Path(folder, str(number)).resolve(), size) for number, size in enumerate(sizes)]
        yield made
        for project in made:
            project.check_recorded()


def medians(samples: Samples) -> dict[str, float]:
    return {name: statistics.median(seconds) for name, seconds in samples.items()}


def sample_time(project: Project, rounds: int) -> Samples:
    """Interleaves the cases, so that a busy moment slows all of them alike."""
    samples: Samples = {"git status": []}
    project.warm_up()
    for _ in range(3):
        project.store.unlink()
        with project.call(WRITES, samples, "the first call"):
            pass
    for _ in range(rounds):
        project.edit(CHANGED)
        samples["git status"].append(project.timed(["git", "status"])[0])
        with project.call(READS, samples, "a read"):
            pass
        with project.call(WRITES, samples, "a write"):
            project.edit(CHANGED)
        project.edit(CHANGED)
        with project.call(FORESEEN, samples, "a foreseen loss"):
            pass
        with project.call("git commit -am Work", samples, "a commit"):
            project.commit()
        with project.call(WRITES, {}, ""):  # leaves nothing of the commit for the next round to find
            pass
    return samples


def show_time(rounds: int) -> None:
    rows = ("before a write", "after a write", "before a foreseen loss", "after a commit")
    print(f"\nWhat a hook takes beyond a read's, with {CHANGED} files changed. Median of {rounds} runs.")
    print(f"Target: at most {TARGET} times `git status` before a write.")
    for size in SIZES:
        with projects(size) as (project,):
            times = medians(sample_time(project, rounds))
        status = times["git status"]
        print(f"\n{f'{size:,} files':26}{'ms':>8}{'ratio':>7}\n{'git status':26}{status * 1000:8.1f}{1:7.1f}")
        for name in (*rows, "before the first call"):
            added = times[name] - times[f"{name.split()[0]} a read"]
            print(f"{name:26}{added * 1000:8.1f}{added / status:7.1f}")


def show_growth(_rounds: int) -> None:
    with projects(1000) as (project,):
        with project.call(WRITES, {}, ""):
            pass
        start, changed = project.store.stat().st_size, 0
        for number in range(1, CALLS + 1):
            with project.call(WRITES, {}, ""):
                if number % CALLS_BETWEEN_COMMITS:
                    changed += project.edit(chance.randint(1, 3))
                else:
                    project.commit()
        growth = project.store.stat().st_size - start
    print(f"\n{CALLS} calls changed files of {changed:,} bytes, and the store grew by {growth:,}.")
    print(f"Ratio: {growth / changed:.2f}. Target: little over 1.")


def write_data(folder: Path, files: int) -> None:
    """Sparse files would be cheap to store, so a result counts only if the store has taken none of them."""
    for number in range(files):
        (path := folder / f"{number // 500}/{number}.bin").parent.mkdir(parents=True, exist_ok=True)
        with path.open("wb") as file:
            file.write(chance.randbytes(64))
            file.truncate(DATA_BYTES // files)


def sample_data(made: Iterable[Project], rounds: int) -> list[list[float]]:
    """For each project, both hooks' time for each call."""
    samples: dict[Project, Samples] = {project: {} for project in made}
    for _ in range(1 + rounds):
        for project, own in samples.items():
            with project.call(WRITES, own, "it"):
                project.edit(CHANGED)
    return [list(map(sum, zip(*own.values(), strict=True))) for own in samples.values()]


def show_data(rounds: int) -> None:
    print("\nBoth hooks of a writing call beside 2 GB of data, over the same with none. Target: 1.")
    print(f"\n{'':26}{'first':>7}{'second':>8}{'median':>8}{'store, MB':>11}")
    for files in DATA_FILES:
        with projects(1000, 1000, 1000) as made:
            beside_data = dict(zip(("ignored", "untracked"), made[1:], strict=True))
            for name, project in beside_data.items():
                write_data(project.path / name, files)
            for project in made:
                project.warm_up()
            plain, *others = sample_data(made, rounds)
            usual = statistics.median(plain[1:])
            for (name, project), times in zip(beside_data.items(), others, strict=True):
                first, second, median = (
                    times[0] / plain[0],
                    times[1] / usual,
                    statistics.median(times[1:]) / usual,
                )
                stored = project.store.stat().st_size / 1e6
                print(f"{f'{files:,} files, {name}':26}{first:7.2f}{second:8.2f}{median:8.2f}{stored:11.1f}")


def main() -> None:
    parts = {"time": show_time, "growth": show_growth, "data": show_data}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=15, help="runs of each call (default: %(default)s)")
    parser.add_argument("--only", choices=parts, help="run one part")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}")
    for name in [options.only] if options.only else parts:
        parts[name](options.rounds)


if __name__ == "__main__":
    main()
