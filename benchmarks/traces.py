"""How fast transcripts are read and analysed, and whether memory grows with their size.

A transcript is one of the tests' samples, repeated with new ids and commands, and with `--output` bytes
printed by each command. None of the commands is run. Times are CPU seconds, and the yardstick is a bare
`json.loads` of each line, so that figures from different machines can be compared.
"""

from __future__ import annotations

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

SAMPLES = Path(__file__).parents[1] / "tests/reports/samples"
HOSTS = {"claude": "claude.jsonl", "codex": "codex-code-mode.jsonl", "gemini": "gemini.jsonl"}
IDS = re.compile(r"toolu_|call_(?=\d)|run_shell_command__")
PROGRAMS = {
    "json.loads": ["-c", "import json, sys\nfor line in open(sys.argv[1], 'rb'): json.loads(line)"],
    "reader": [
        "-c",
        "import pathlib, sys\nfrom gatepost.reports.readers import read\n"
        "for _ in read(pathlib.Path(sys.argv[1]), lambda size: None): pass",
    ],
    "analyze": ["-m", "gatepost", "analyze", "--json"],
}


def write(path: Path, sample: str, megabytes: int, output: int) -> None:
    header, _, body = (SAMPLES / sample).read_text().partition("\n")
    body = body.replace("No such file or directory", "one line of output; " * (3 * output // 20))
    with path.open("w") as file:
        file.write(header + "\n")
        turn = 0
        while file.tell() < megabytes * 1e6:
            turn += 1
            file.write(IDS.sub(rf"\g<0>{turn}x", body).replace("touch allowed", f"touch allowed{turn}"))


def measure(arguments: list[str], path: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    environment = {"HOME": str(path.parent), "PATH": os.environ["PATH"]}
    argv = [sys.executable, *arguments, str(path)]
    with subprocess.Popen(argv, env=environment, cwd=path.parent, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {argv}")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--megabytes", type=int, default=10, help="the smaller size; the larger is ten times it"
    )
    parser.add_argument("--output", type=int, default=2000, help="bytes that a command prints, on average")
    parser.add_argument("--runs", type=int, default=2, help="the fastest counts")
    parser.add_argument("--only", choices=["reader", "analyze"])
    options = parser.parse_args()
    names = ["json.loads", options.only] if options.only else list(PROGRAMS)
    print(f"{'host':8}{'program':12}{'MB/s':>6}{'x json.loads':>14}{'peak MB, 1x':>13}{'10x':>6}")
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.jsonl"), Path(folder, "large.jsonl")
        for host, sample in HOSTS.items():
            write(small, sample, options.megabytes, options.output)
            write(large, sample, 10 * options.megabytes, options.output)
            yardstick = 0.0
            for name in names:
                seconds, peak = min(measure(PROGRAMS[name], large) for _ in range(options.runs))
                yardstick = yardstick or seconds
                speed, small_peak = large.stat().st_size / 1e6 / seconds, measure(PROGRAMS[name], small)[1]
                print(
                    f"{host:8}{name:12}{speed:6.0f}{seconds / yardstick:14.1f}{small_peak:13.0f}{peak:6.0f}"
                )


if __name__ == "__main__":
    main()
