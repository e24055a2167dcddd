"""Fuzzes one of our parsers with atheris. Inputs are read and judged, never run.

It goes on after a failure, and prints the input whenever one is the shortest of its kind so far.
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
import time
import traceback
from collections.abc import Callable
from pathlib import Path

import atheris

sys.path.append(str(Path(__file__).parents[2] / "tests"))

# For the whole run, because programs' tables are imported on demand.
atheris.instrument_imports(include=["gatepost"]).__enter__()

from targets import TARGETS  # noqa: E402

SECONDS_TO_HANG = 25  # a hook's own deadline


class Session:
    def __init__(self, check: Callable[[bytes, Path], None], seconds: float) -> None:
        self._check = check
        self._end = time.monotonic() + seconds
        self._runs = 0
        self._shortest: dict[str, int] = {}
        self.folder = tempfile.TemporaryDirectory(prefix="gatepost-fuzz-")

    def attempt(self, data: bytes) -> None:
        self._runs += 1
        try:
            self._check(data, Path(self.folder.name))
        except Exception as error:
            self._report(error, data)
        if time.monotonic() > self._end:  # libFuzzer would leave without Python's clean-up
            print(f"{self._runs} executions, {len(self._shortest)} kinds of failure", flush=True)
            self.folder.cleanup()
            os._exit(bool(self._shortest))

    def _report(self, error: Exception, data: bytes) -> None:
        frame = traceback.extract_tb(error.__traceback__)[-1]
        kind = f"{frame.filename}:{frame.lineno}: {str(error)[:40]} ({type(error).__name__})"
        if len(data) < self._shortest.get(kind, sys.maxsize):
            self._shortest[kind] = len(data)
            print(f"{kind}\n    {data!r}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("target", choices=TARGETS)
    parser.add_argument("--seconds", type=float, default=90)
    options = parser.parse_args()
    target = TARGETS[options.target]
    session = Session(target.check, options.seconds)
    corpus = Path(session.folder.name, "corpus")
    corpus.mkdir()
    for number, seed in enumerate(target.seeds()):
        (corpus / str(number)).write_bytes(seed)
    flags = [f"-timeout={SECONDS_TO_HANG}", f"-artifact_prefix={tempfile.gettempdir()}/", "-verbosity=0"]
    mutator = {"custom_mutator": target.mutate} if target.mutate else {}
    atheris.Setup([sys.argv[0], *flags, str(corpus)], session.attempt, **mutator)
    atheris.Fuzz()


if __name__ == "__main__":
    main()
