"""Runs today's tests, and then the earlier ones, each in a copy of its own so that no cache is shared."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.testguard.mutation.copy import RunResult, copy_of
from gatepost.testguard.mutation.runner import BASELINE_SECONDS, time_allowed
from gatepost.testguard.runs.earlier import EarlierTests
from gatepost.testguard.runs.evidence import CANNOT_START, Rerun, last_lines, weigh
from gatepost.testguard.runs.output import plain


class Command(NamedTuple):
    argv: Sequence[str]
    cwd: Path
    environ: Mapping[str, str]
    timeout: float | None
    wrapper: Sequence[str] = ()


def rerun(root: Path, command: Command, tests: EarlierTests, tell: Callable[[str], None]) -> Rerun:
    tell("Running today's tests in a copy of the project")
    limit = command.timeout or BASELINE_SECONDS
    today = _run(root, command, {}, limit)
    if today.status is None or today.status in CANNOT_START:
        problem = f"timed out after {limit:g} s" if today.status is None else "cannot start a program"
        raise GatepostError(f"with today's tests, the command {problem}\n{last_lines(today.output)}".rstrip())
    if not tests.files:
        return weigh(today, None, tests)
    tell("Running the earlier tests against today's source")
    return weigh(today, _run(root, command, tests.files, command.timeout or time_allowed(today)), tests)


def _run(root: Path, command: Command, files: Mapping[str, bytes | None], timeout: float) -> RunResult:
    # Or else one file that no longer imports would keep pytest from running any other.
    options = f"{command.environ.get('PYTEST_ADDOPTS', '')} --continue-on-collection-errors".lstrip()
    environ = {**command.environ, "PYTEST_ADDOPTS": options}
    with copy_of(root) as copy:
        copy.put(files)
        run = copy.run(command.argv, command.cwd, environ, timeout, command.wrapper)
        return run._replace(output=plain(run.output.replace(f"{copy.root}/", "")))
