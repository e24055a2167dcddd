"""What supervision costs: the start of a command, and whole workloads against the same ones bare.

Runs the workloads for real, in a throw-away home with a warm service. A stop or a failure ends the run.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import shlex
import statistics
import subprocess
import sys
import tempfile
import time
import zipfile
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import NamedTuple

from gatepost.hosts.service.protocol import own_command

START_TARGET, WORK_TARGET = 1.5, 1.1
START_ROUNDS = 50
PYTHON = shlex.quote(sys.executable)
GATEPOST = str(Path(sys.executable).with_name("gatepost"))
# Those of the caller's variables that would lead out of the throw-away home.
NOT_PASSED_ON = ("GATEPOST_", "XDG_", "GIT_", "CLAUDE", "CODEX_", "HERMES_", "MAKE", "MFLAGS")
MAKEFILE = """\
app: $(patsubst %.c,%.o,$(wildcard *.c))
\t$(CC) -o $@ $^
CFLAGS = -O2
"""
FUNCTION = "int f{0}(int *a, int n) {{ int s = 0; while (n--) s += a[n] * {0} ^ s >> 3; return s; }}\n"
COMMITS = "for n in $(seq 100); do echo $n >> notes && git add notes && git commit -qm $n || exit; done"
ASYNCIO = """\
import asyncio

async def ten():
    for _ in range(10):
        child = await asyncio.create_subprocess_exec("echo", "hello", stdout=asyncio.subprocess.PIPE)
        assert (await child.communicate())[0] == b"hello\\n"

async def main():
    await asyncio.gather(*(ten() for _ in range(20)))

asyncio.run(main())
"""
MULTIPROCESSING = """\
import multiprocessing

def work(size):
    return sum(n * n for n in range(size))

if __name__ == "__main__":
    for method in ("fork", "spawn"):
        with multiprocessing.get_context(method).Pool(4) as pool:
            pool.map(work, [100_000] * 100)
"""


class Work(NamedTuple):
    name: str
    folder: Path
    command: str


class Home:
    def __init__(self, path: Path) -> None:
        self.path = path
        passed = {name: value for name, value in os.environ.items() if not name.startswith(NOT_PASSED_ON)}
        self._environment = passed | {"HOME": str(path), "CLAUDE_CODE_SESSION_ATTENDED": "0"}

    def run(self, argv: Sequence[str], folder: Path, stdin: str = "") -> str:
        done = subprocess.run(
            argv, cwd=folder, env=self._environment, input=stdin, capture_output=True, errors="replace"
        )
        if done.returncode:
            sys.exit(f"{shlex.join(argv)} failed in {folder}:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout

    def seconds(self, argv: Sequence[str], folder: Path) -> float:
        time.sleep(0.05)  # as between an agent's calls, in which the service gets its next child ready
        began = time.perf_counter()
        self.run(argv, folder)
        return time.perf_counter() - began

    def bare(self, work: Work) -> float:
        return self.seconds(["/bin/bash", "-c", work.command], work.folder)

    def supervised(self, work: Work) -> float:
        """Without its hook, which hook_time.py measures. In a new session, which no breaker has seen."""
        call = {"tool_name": "Bash", "tool_input": {"command": work.command}, "cwd": str(work.folder)}
        names = {"session_id": os.urandom(4).hex(), "tool_use_id": os.urandom(4).hex()}
        payload = json.dumps({"hook_event_name": "PreToolUse", **names, **call})
        answer = self.run(own_command("hook", "claude"), work.folder, payload)
        if "permissionDecision" in answer:
            sys.exit(f"{work.name}: the hook answered {answer}")
        return self.seconds(own_command("supervised", "call", "/bin/bash", "-c", work.command), work.folder)

    def check_the_receipts(self) -> None:
        """Neither a command that was cut short nor one that ran bare may count."""
        log = self.run([GATEPOST, "log", "--json"], self.path)
        if faults := [
            row for row in map(json.loads, log.splitlines()) if row["event"] in ("refused", "unsupervised")
        ]:
            sys.exit(f"Not everything ran to its end under supervision: {faults[0]}")

    def project(self, name: str, files: dict[str, str]) -> Path:
        folder = self.path / name
        folder.mkdir()
        for file, text in files.items():
            (folder / file).write_text(text)
        self.run(["bash", "-c", "git init -qb main && git add . && git commit -qm first"], folder)
        return folder


def write_wheel(path: Path) -> None:
    files = {f"many/part{n // 50}/module{n}.py": f"def value():\n    return {n}\n" for n in range(1000)}
    files["many-1.0.dist-info/METADATA"] = "Metadata-Version: 2.1\nName: many\nVersion: 1.0\n"
    files["many-1.0.dist-info/WHEEL"] = "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    files["many-1.0.dist-info/RECORD"] = "".join(f"{name},,\n" for name in files)
    with zipfile.ZipFile(path, "w") as wheel:
        for name, text in files.items():
            wheel.writestr(name, text)


def built_in(home: Home) -> list[Work]:
    sources = {f"part{n}.c": "".join(FUNCTION.format(n * 20 + m) for m in range(20)) for n in range(40)}
    sources |= {"main.c": "int main(void) { return 0; }\n", "Makefile": MAKEFILE, ".gitignore": "*.o\napp\n"}
    python = home.project(
        "python", {"children.py": ASYNCIO, "pool.py": MULTIPROCESSING, ".gitignore": ".venv"}
    )
    home.run([sys.executable, "-m", "venv", ".venv"], python)
    write_wheel(wheel := python / "many-1.0-py3-none-any.whl")
    home.run(["git", "worktree", "add", "-q", "../linked"], home.project("history", {"notes": ""}))
    return [
        Work("a parallel make", home.project("c", sources), "make -s -B -j4"),
        Work("commits in a linked work tree", home.path / "linked", COMMITS),
        Work("asyncio subprocesses", python, f"{PYTHON} children.py"),
        Work("multiprocessing", python, f"{PYTHON} pool.py"),
        Work(
            "pip install of 1000 files", python, f".venv/bin/pip install --no-index --force-reinstall {wheel}"
        ),
    ]


def medians(runs: Sequence[Callable[[], float]], rounds: int) -> list[float]:
    """Interleaved, so that a busy moment slows all of them alike. The first round fills the caches."""
    samples = [[run() for run in runs] for _ in range(1 + rounds)]
    return [statistics.median(column) for column in zip(*samples[1:], strict=True)]


def report_the_start(home: Home) -> None:
    work = Work("the start", home.project("empty", {"README": ""}), "true")
    python = partial(home.seconds, [sys.executable, "-c", "pass"], work.folder)
    runs = [python, partial(home.bare, work), partial(home.supervised, work)]
    baseline, bare, supervised = medians(runs, START_ROUNDS)
    home.check_the_receipts()
    print(
        f"A start adds {(supervised - bare) * 1000:.1f} ms, which is {(supervised - bare) / baseline:.2f} "
        f"times `python -c pass`. Target: at most {START_TARGET}."
    )


def report_the_work(home: Home, works: Sequence[Work], rounds: int) -> None:
    print(f"\nSeconds, median of {rounds} runs. Target: a ratio of at most {WORK_TARGET}.\n")
    print(f"{'bare':>7}{'supervised':>12}{'ratio':>7}")
    for work in works:
        bare, supervised = medians([partial(home.bare, work), partial(home.supervised, work)], rounds)
        home.check_the_receipts()
        print(f"{bare:7.2f}{supervised:12.2f}{supervised / bare:7.2f}  {work.name}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5, help="runs of each workload (default: %(default)s)")
    parser.add_argument(
        "--work",
        nargs=2,
        action="append",
        default=[],
        metavar=("DIR", "COMMAND"),
        help="one more workload, which must succeed each time it is run",
    )
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    if sys.platform != "linux":
        print("Only Linux has supervision.")
        return
    given = [Work(f"{Path(at).name}: {text}", Path(at).resolve(), text) for at, text in options.work]
    if missing := [work.folder for work in given if not work.folder.is_dir()]:
        parser.error(f"{missing[0]} is not a directory")
    print(f"Python {platform.python_version()}, Linux {platform.release()} {platform.machine()}")
    with tempfile.TemporaryDirectory(prefix="gatepost-bench-") as folder:
        home = Home(Path(folder).resolve())
        (home.path / ".gitconfig").write_text("[user]\nname = Bench\nemail = bench@example.com\n")
        try:
            report_the_start(home)
            report_the_work(home, built_in(home) + given, options.rounds)
        finally:
            home.run([GATEPOST, "service", "stop"], home.path)


if __name__ == "__main__":
    main()
