"""Whether an agent's call ran tests, and how they ended. The ledger keeps this, since it keeps no output."""

from __future__ import annotations

import json
import re
from collections.abc import Sequence
from enum import StrEnum

from gatepost.core.action import Step
from gatepost.effects.handlers.databases.runners import runs_tests
from gatepost.testguard.runs import output as printed

# Beside the runners whose language the gate knows: tasks and scripts by their name, and a few more.
_ALSO_TESTS = re.compile(
    r"(?:(?:npm|pnpm|yarn|bun|composer|make|just|task|hatch|pdm|poe|swift|bazel|meson|dart|flutter)"
    r"(?: run| -\S+)* (?:tests?|t)(?:[:_-]\S+)?|make(?: -\S+)* check|tox|nox|bats|ctest|prove"
    r"|(?:(?:ba)?sh (?:\S*/)?)?(?:run[_-]?)?tests?(?:[_-]\w+)?\.sh"
    r"|ruby (?:-\S+ )*\S+_(?:test|spec)\.rb)(?: |$)"
)
_HIDES_A_STATUS = re.compile(r"[|;\n!]|(?<![&>])&(?![&>])")
_CUTS_THE_END = frozenset({"head", "grep", "egrep", "rg", "sed", "awk"})
_OUTPUT_READ = 1 << 16


class Ending(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNKNOWN = "unknown"


def ending_of(line: str, steps: Sequence[Step], failed: bool | None, output: str) -> Ending | None:
    """None if the line runs no tests. `failed` is of the whole line, and None where the host does not say."""
    if not (runs := [step for step in steps if _is_a_test_run(step)]) or any(map(_runs_a_copy, steps)):
        return None
    text = printed.plain(_as_printed(output)[-_OUTPUT_READ:])
    if printed.shows_a_failure(text):
        return Ending.FAILED
    *hidden, last = _HIDES_A_STATUS.split(line.strip())
    typed = {(*step.via, step.argv)[0][0] for step in runs}
    if failed is not None and _names(last, typed) and not _names(" ".join(hidden), typed):
        if not failed:
            return Ending.PASSED
        if _names(last.rpartition("&&")[2], typed):  # or else a later command may be what failed
            return Ending.FAILED
    if printed.fails_to_load(text):
        return Ending.FAILED
    has_its_end = _CUTS_THE_END.isdisjoint(step.program for step in steps)
    return Ending.PASSED if printed.shows_a_pass(text, has_its_end=has_its_end) else Ending.UNKNOWN


def _is_a_test_run(step: Step) -> bool:
    arguments = step.argv[1:]
    return runs_tests(step.program, arguments) or bool(
        _ALSO_TESTS.match(" ".join([step.program, *arguments[:20]]))
        and {"--help", "--version", "--dry-run"}.isdisjoint(arguments)
    )


def _runs_a_copy(step: Step) -> bool:
    """With mutants or earlier tests, whose failure says nothing of today's."""
    return step.program == "gatepost" and any(
        word == "mutate" or word.startswith("--run") for word in step.argv
    )


def _names(text: str, programs: set[str]) -> bool:
    return not programs.isdisjoint(re.split(r"""[\s&()"']+""", text))


def _as_printed(output: str) -> str:
    """Some hosts give an object of streams, in which a line's end is spelled `\\n`."""
    try:
        streams = json.loads(output)
    except (ValueError, RecursionError):
        return output
    if not isinstance(streams, dict):
        return output
    return "\n".join(stream for stream in streams.values() if isinstance(stream, str))
