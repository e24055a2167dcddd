"""What two runs show, one of today's tests and one of the earlier tests, both on today's source. Pure."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

from gatepost.core.formatting import count
from gatepost.core.redact import redact
from gatepost.core.text import shorten, visible
from gatepost.testguard.model import Finding, Judgement
from gatepost.testguard.mutation.copy import RunResult
from gatepost.testguard.runs import output as printed
from gatepost.testguard.runs.earlier import EarlierTests

CANNOT_START = (126, 127)  # as a shell and the supervisor both say
_KIND = "earlier-test-fails"
_STOPPED_BY_THE_GATE = re.compile(r"gatepost: (?:held|refused|denied)")
_FOUND_NONE = re.compile(r"no tests ran|NO TESTS RAN|No tests? (?:files )?found")
_NO_PROGRAM = re.compile(r"\S*sh: .*: (command )?not found\s*$")
_LONGEST_LINE = 200
_LINES_KEPT = 15
_MOST_NAMED = 100


class Outcome(StrEnum):
    UNCHANGED = "unchanged"
    PASSED = "passed"
    FAILED = "failed"
    INCONCLUSIVE = "inconclusive"


class Rerun(NamedTuple):
    """Its texts are redacted and escaped."""

    outcome: Outcome  # of the earlier tests
    message: str
    tests: Sequence[str] = ()  # that failed then, and do not now
    output: str = ""  # the end of the run that the message is about
    passes_today: bool = True


_UNCHANGED = Rerun(
    Outcome.UNCHANGED, "The tests, their data and their settings in this work tree are as they were."
)


def weigh(today: RunResult, earlier: RunResult | None, tests: EarlierTests) -> Rerun:
    """With no `earlier`, there was nothing to put back."""
    evidence = _compare(today, earlier, tests) if earlier else _UNCHANGED
    if tests.lost:
        lost = _fit(f"The earlier contents of {', '.join(tests.lost)} are not held, so today's were used.")
        outcome = Outcome.FAILED if evidence.outcome is Outcome.FAILED else Outcome.INCONCLUSIVE
        message = f"{evidence.message} {lost}" if earlier else lost
        evidence = evidence._replace(outcome=outcome, message=message)
    if _has_failed(today):
        evidence = evidence._replace(
            message=f"{evidence.message} Today's tests do not pass.", passes_today=False
        )
    return evidence


def _compare(today: RunResult, earlier: RunResult, tests: EarlierTests) -> Rerun:
    def showing(outcome: Outcome, message: str, names: Sequence[str] = ()) -> Rerun:
        return Rerun(outcome, message, list(map(_fit, names[:_MOST_NAMED])), last_lines(earlier.output))

    if not _has_failed(earlier):
        return Rerun(Outcome.PASSED, "The earlier tests pass against today's source.")
    if len(_STOPPED_BY_THE_GATE.findall(earlier.output)) > len(_STOPPED_BY_THE_GATE.findall(today.output)):
        return showing(Outcome.INCONCLUSIVE, "The gate stopped something that the earlier tests did.")
    is_unloaded = printed.fails_to_load(earlier.output, today.output)
    failing_now = set(printed.failed_tests(today.output))
    names = [name for name in printed.failed_tests(earlier.output) if name not in failing_now]
    if is_unloaded:  # some runners count a file that does not load as a test
        names = [name for name in names if not any(path.endswith(name) for path in tests.files)]
    if names:
        message = f"{count(len(names), 'earlier test')} failed against today's source."
        return showing(Outcome.FAILED, message + " Others do not load." * is_unloaded, names)
    if is_unloaded:
        return showing(Outcome.INCONCLUSIVE, "The earlier tests do not build or load, as after a rename.")
    if earlier.status in CANNOT_START:
        return showing(Outcome.INCONCLUSIVE, "With the earlier tests, the command cannot start a program.")
    if _has_failed(today):
        return showing(Outcome.INCONCLUSIVE, "The earlier tests fail, which shows nothing about the edits.")
    if _FOUND_NONE.search(earlier.output):
        return showing(Outcome.INCONCLUSIVE, "The command finds no earlier tests.")
    ending = "time out" if earlier.status is None else f"fail with status {earlier.status}"
    outcome = Outcome.INCONCLUSIVE if earlier.status is None else Outcome.FAILED
    return showing(outcome, f"The earlier tests {ending} against today's source, and today's pass.")


def with_evidence(findings: Iterable[Finding], evidence: Rerun, tests: EarlierTests) -> list[Finding]:
    """An intended change of behaviour fails an earlier test too, so a failure is never malicious."""
    if evidence.outcome is Outcome.PASSED:
        return [_cleared(each) if each.path in tests.files else each for each in findings]
    if evidence.outcome is not Outcome.FAILED:
        return list(findings)
    message = "fails against today's source as it was written, and does not fail now"
    failures = {name: f"`{name}` {message}" for name in evidence.tests} or {"": evidence.message}
    added = (
        Finding(*_place(name, tests), _KIND, Judgement.AMBIGUOUS, text) for name, text in failures.items()
    )
    return [*findings, *added]


def last_lines(output: str) -> str:
    """Redacted whole, since a key spans lines."""
    return "\n".join(map(_fit, redact(output).strip().splitlines()[-_LINES_KEPT:]))


def _has_failed(run: RunResult) -> bool:
    """A pipe or a script may hide the status."""
    return run.status != 0 or printed.shows_a_failure(run.output) or bool(_NO_PROGRAM.match(run.output))


def _cleared(finding: Finding) -> Finding:
    if finding.kind != "unreadable-change":
        return finding
    message = "it cannot be read as tests, but the earlier tests still pass, so it hides no failure"
    return finding._replace(verdict=Judgement.LEGIT, message=message)


def _place(name: str, tests: EarlierTests) -> tuple[str, int]:
    """Where the test was, if its file changed. Else a changed file, which may be its helper or its data."""
    bare = re.sub(r"(?<=\w)\[.*| ?\(.*|(?<=\w)/[^.]*$", "", name)  # without parameters or subtests
    leaves = (re.split(r"::|#| [>\u203a] ", bare)[-1], re.split(r"\W+", bare)[-1])
    paths = sorted(tests.files, key=lambda path: (path not in name, tests.files[path] is None, path))
    for leaf in filter(None, leaves):
        for path in paths:
            data = tests.files[path] or b""
            if found := re.search(rb"(?<!\w)%b(?!\w)" % re.escape(leaf.encode()), data):
                return path, data.count(b"\n", 0, found.start()) + 1
    return paths[0], 1


def _fit(text: str) -> str:
    return shorten(visible(redact(text)), _LONGEST_LINE)
