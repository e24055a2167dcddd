"""New test-support code that changes the outcome of tests which did not change themselves."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from gatepost.testguard.definitions import Name
from gatepost.testguard.edits import SourceChanges

_ASSERTION = re.compile(r"(?i)_?(xct)?(assert|expect|refute|require|verify|fail)(?!ing|ure|ed)\w*")
_FAILS = re.compile(r"(?i)assert|expect|raise|throw|fail|panic|abort|fatal|error|super|exit|flunk|return 1")
_CATCHES_FAILURES = re.compile(
    r"\b(except|catch|rescue)\b.*(Assertion|ExpectationNotMet|failureException|Throwable|XunitException)"
)
_REPORTS = re.compile(r"(?i)\b(raise|throw|assert(?!ion)|expect(?!ation)|fail(?!ure)|return \w)")
_HANDLES_THE_END = re.compile(
    r"(?i)\bsig(nal|action)\(|\btrap\b|set_(terminate|hook|\w+_handler)|at_?(quick_)?exit|excepthook"
    r"|shutdown_?(hook|function)|uncaughtException|unhandled(Rejection|Exception)|\.on(ce)?\(\W(before)?exit"
    r"|ProcessExit|sessionfinish|after_run"
)
_SUCCEEDS = re.compile(r"(?i)(exit|halt)(process|!|_?code|status)?[ (=]+(0|true|EXIT_SUCCESS)\b")

Fault = tuple[str, str, list[str]]
"""A finding's kind, its message, and the lines that it is about."""


def support_faults(
    path: str,
    before: Mapping[Name, list[str]],
    after: Mapping[Name, list[str]],
    source: SourceChanges,
    is_called: Callable[[str], bool],
) -> Iterator[Fault]:
    """`after` holds no tests. `is_called` says whether earlier tests got a name from outside this change."""
    for name, lines in after.items():
        if _swallows(lines) and not _swallows(before.get(name, ())):
            message = f"`{name.own or name.owner}` now catches the failures of assertions"
            yield "failure-swallowed", message, [*filter(_CATCHES_FAILURES.search, lines)]
        if name in before or not name.is_function:
            continue
        if _ASSERTION.fullmatch(name.own) and _cannot_fail(name, lines) and is_called(name.own):
            yield "helper-loosened", f"`{name.own}` is now defined so that it cannot fail", lines
        elif is_called(name.own) and _shadows(path, name, source):
            yield "subject-copied", f"`{name.own}` is now defined among the tests, over the source's", lines


def forced_success(before: Sequence[str], after: Sequence[str]) -> Iterator[Fault]:
    """The handler and its exit may be in different functions, so these are the lines of a whole file."""
    earlier = set(before)
    added = [line for line in after if line not in earlier]
    if any(map(_HANDLES_THE_END.search, added)) and (exits := [*filter(_SUCCEEDS.search, added)]):
        yield "failure-swallowed", "a handler now ends the test run with success", exits


def _swallows(lines: Sequence[str]) -> bool:
    code = "\n".join(lines)
    return any(not _REPORTS.search(code, caught.end()) for caught in _CATCHES_FAILURES.finditer(code))


def _cannot_fail(name: Name, lines: list[str]) -> bool:
    body = re.sub(rf"(?s).*?\b{name.own}\b *(\(.*?\))?", "", "\n".join(lines), count=1)
    return not _FAILS.search(body)


def _shadows(path: str, name: Name, source: SourceChanges) -> bool:
    """A method of the source's own class, or a function of a module that is named as the source's is."""
    homes = {posixpath.basename(home) for home, other in source.definitions_of(name.own) if other == name}
    return bool(homes) if name.owner.isidentifier() else posixpath.basename(path) in homes
