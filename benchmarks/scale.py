"""What a million receipts cost: hooks against an empty ledger, and the commands that read.

Runs the installed command in throw-away homes. The calls are judged, never executed.
"""

from __future__ import annotations

import argparse
import json
import os
import platform
import sqlite3
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from hook_time import GATEPOST, Case, argv_of, cpu_seconds, hook_case, make_home, run

from gatepost.gate.breakers import loops
from gatepost.storage.ledger import Ledger, session_state
from gatepost.storage.ledger.chain import Row, seal

LONG = "long"
LONG_CALLS = 10_000
SESSION_ROWS = 200
DAYS = 100  # so a report's day is a hundredth of the rows, and the long session
SETTLED = 5000
ORDINARY = {"command": "git status --short && pytest -q tests | tail -20"}
# A child's peak memory starts from its parent's, so a small process stands between.
_MEASURE = """import os, sys, time
began = time.monotonic()
quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_WRONLY, 0) for stream in (1, 2)]
_, status, used = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ, file_actions=quiet), 0)
print(time.monotonic() - began, used.ru_utime + used.ru_stime, used.ru_maxrss)
sys.exit(status != 0)"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    megabytes: float


def ledger_of(home: Path) -> Path:
    return home / ".local/state/gatepost/ledger.db"


def hook_cases(home: Path, turn: int) -> list[Case]:
    """Each turn's calls are new ones, or the loop breaker would be what is timed."""
    command = {"command": f"{ORDINARY['command']}{turn}"}
    allowed = hook_case(LONG, home, "Bash", command)
    ask = hook_case(LONG, home, "Bash", {"command": f"touch ~/.markerrc-{turn}"}, expected="outside")
    hooks = json.loads((home / ".claude/settings.json").read_text())["hooks"]
    result = {"hook_event_name": "PostToolUse", "tool_response": {"stdout": f"{turn} passed"}}
    after = allowed._replace(
        argv=argv_of(hooks, "PostToolUse"),
        payload=json.dumps(json.loads(allowed.payload) | result),
    )
    return [allowed, ask, after]


def entries(samples: list[Row], total: int) -> Iterator[tuple[str, Row]]:
    """Real rows, one ask to fifty calls, in short sessions and then the long one."""
    allowed, *asked = samples
    mix = [allowed] * 49 + asked
    long = min(total, LONG_CALLS * len(mix) // 50)
    for number, row in enumerate(islice(cycle(mix), total)):
        yield (LONG if number >= total - long else f"{number // SESSION_ROWS:036}"), row


def fill(home: Path, total: int) -> None:
    """Sealed here and inserted in bulk, since a million appends would take minutes."""
    for case in hook_cases(home, 0)[:2]:
        cpu_seconds(case)
    with Ledger(ledger_of(home)) as ledger:
        samples = list(ledger.rows())
        remember(ledger)
        chain = ledger.chain()

    def rows() -> Iterator[Row]:
        head, now, step = chain.anchor_hash, time.time(), DAYS * 86_400 / total
        for seq, (session, sample) in enumerate(entries(samples, total), 1):
            age = (total - seq) * (0.5 if session == LONG else step)
            stamp = time.strftime("%Y-%m-%dT%H:%M:%S.000Z", time.gmtime(now - age))
            head = seal(chain, head, row := Row(seq, stamp, session, sample.event, sample.fields))
            yield Row(*row[:-1], head)

    with closing(sqlite3.connect(ledger_of(home))) as database:
        database.executescript("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF")
        # The samples make way, since they are dated today.
        triggers = database.execute("SELECT name, sql FROM sqlite_master WHERE type = 'trigger'").fetchall()
        database.executescript(
            "".join(f"DROP TRIGGER {name};" for name, _ in triggers) + "DELETE FROM receipts"
        )
        database.executemany("INSERT INTO receipts VALUES (?, ?, ?, ?, ?, ?)", rows())
        add_state(database, total // SESSION_ROWS)
        database.executescript(";".join(definition for _, definition in triggers))
        database.execute("PRAGMA journal_mode = WAL")


def remember(ledger: Ledger) -> None:
    """What the breakers hold after the long session's calls."""
    streaks: dict[str, session_state.Streak] = {}
    for _ in range(loops.CALLS_REMEMBERED):
        streaks = loops.after(streaks, loops.Run(os.urandom(32).hex(), os.urandom(32).hex(), failed=False))
    task = "Port the billing service, and keep its tests green. " * 20
    state = session_state.load(ledger, LONG)._replace(ran=LONG_CALLS, task=task, streaks=streaks)
    session_state.save(ledger, LONG, state)


def add_state(database: sqlite3.Connection, sessions: int) -> None:
    settled = """INSERT INTO requests SELECT printf('old%05d', ?1), iif(?1 % 2, 'claimed', 'expired'),
        hex(randomblob(32)), printf('%036d', ?1), changed, changed, '', json_remove(body, '$.action')
        FROM requests WHERE state = 'pending'"""
    ran = """INSERT INTO executions (key, session, summary, pid, began, status, value)
        VALUES (hex(randomblob(32)), printf('%036d', ?), 'refund(amount=10)', 0,
        strftime('%s'), 'completed', '{"refunded": 10}')"""
    for statement, times in (
        (settled, SETTLED),
        (ran, SETTLED),
        (
            f"INSERT INTO memories SELECT printf('%036d', ?), body FROM memories WHERE session = '{LONG}'",
            sessions,
        ),
        ("INSERT INTO sessions VALUES (printf('%036d', ?), CAST('/project' AS BLOB))", sessions),
        ("INSERT INTO guarded VALUES (printf('%036d', ?))", sessions),
    ):
        database.executemany(statement, ((number,) for number in range(times)))


def measure(home: Path, *words: str) -> Cost:
    wall, cpu, peak = map(float, run([sys.executable, "-S", "-c", _MEASURE, GATEPOST, *words], home).split())
    return Cost(wall, cpu, peak / (1 << 20 if sys.platform == "darwin" else 1 << 10))


def compare_hooks(empty: Path, full: Path, rounds: int) -> None:
    """In pairs, so that a busy moment slows both alike."""
    samples = [
        [
            (cpu_seconds(a), cpu_seconds(b))
            for a, b in zip(hook_cases(empty, n), hook_cases(full, n), strict=True)
        ]
        for n in range(1, rounds + 3)
    ]
    print(f"\n{'Hook CPU, target 1.10':30}{'empty ms':>10}{'full ms':>10}{'ratio':>7}")
    for name, pairs in zip(
        ("allowed call", "ask", "after a tool"), zip(*samples[2:], strict=True), strict=True
    ):
        before, after = (statistics.median(column) * 1000 for column in zip(*pairs, strict=True))
        print(f"{name:30}{before:10.1f}{after:10.1f}{statistics.median(b / a for a, b in pairs):7.2f}")


def time_commands(full: Path) -> None:
    print(f"\n{'Seconds, target 1':30}{'wall':>10}{'CPU':>10}")
    for command in ("log", f"log --session {LONG}", "pending", "report", f"report --session {LONG}"):
        cost = min(measure(full, *command.split()) for _ in range(2))
        print(f"{command:30}{cost.wall:10.2f}{cost.cpu:10.2f}")


def compare_memory(tenth: Path, full: Path) -> None:
    print(f"\n{'Peak memory':30}{'tenth MB':>10}{'full MB':>10}{'ratio':>7}{'full CPU s':>12}")
    for command in ("verify", "log --json"):
        small, large = (measure(home, *command.split()) for home in (tenth, full))
        sizes = f"{small.megabytes:10.1f}{large.megabytes:10.1f}{large.megabytes / small.megabytes:7.2f}"
        print(f"{command:30}{sizes}{large.cpu:12.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000, help="receipts (default: %(default)s)")
    parser.add_argument("--rounds", type=int, default=15, help="runs of each hook (default: %(default)s)")
    options = parser.parse_args()
    if options.rows < 1000 or options.rounds < 1:
        parser.error("--rows must be at least 1000, and --rounds at least 1")
    with tempfile.TemporaryDirectory(prefix="gatepost-bench-") as folder:
        empty, tenth, full = (make_home(Path(folder, name).resolve()) for name in ("empty", "tenth", "large"))
        fill(tenth, options.rows // 10)
        fill(full, options.rows)
        print(f"Python {platform.python_version()}, {platform.system()} {platform.machine()}")
        print(f"{options.rows:,} receipts, {ledger_of(full).stat().st_size >> 20} MB.")
        compare_hooks(empty, full, options.rounds)
        time_commands(full)
        compare_memory(tenth, full)


if __name__ == "__main__":
    main()
