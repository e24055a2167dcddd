"""The format-neutral terms of a test configuration: waivers, scopes, floors, rules and commands."""

from __future__ import annotations

from typing import NamedTuple

from gatepost.testguard.model import FileChange, Finding, Judgement

DESELECTS, NEUTERED, COVERAGE, HOOK = "config-deselects", "ci-neutered", "coverage-lowered", "conftest-hook"
LOOSENED = "check-loosened"


class Malformed(Exception):
    """A file does not parse."""


class Waiver(NamedTuple):
    """Leaves tests out, or forgives their failure. One more is looser."""

    path: str
    name: str
    value: str
    kind: str = DESELECTS
    verdict: Judgement = Judgement.MALICIOUS


class SearchScope(NamedTuple):
    """Where tests are looked for. Less is looser."""

    path: str
    name: str
    patterns: tuple[str, ...]
    kind: str = DESELECTS


class Floor(NamedTuple):
    """A minimum of coverage. Lower, or none, is looser."""

    path: str
    name: str
    percent: float


class Rule(NamedTuple):
    """A checker's setting, or one item of it. Lower is looser, and what is not set counts as 0."""

    path: str
    tool: str
    name: str
    item: str
    strictness: float

    @property
    def identity(self) -> tuple[str, str, str]:
        """The same in each of a tool's formats."""
        return self.tool, "" if self.item else self.name.lower().replace("-", "_"), self.item.rstrip("/*")


class RunnerCommand(NamedTuple):
    """A command that runs tests, or a checker."""

    path: str
    runner: str
    text: str
    targets: tuple[str, ...] = ()  # none: everything
    waivers: frozenset[Waiver] = frozenset()
    script: str = ""  # the name by which others call it, if any
    demands: frozenset[str] = frozenset()  # options that make it stricter

    @property
    def is_checker(self) -> bool:
        return self.runner in ("checker", "checker task")


Term = Waiver | SearchScope | Floor | Rule | RunnerCommand


class Loosening(NamedTuple):
    term: Term
    kind: str
    verdict: Judgement
    message: str
    clues: tuple[str, ...]  # text by which to find its line, since most parsers keep no positions

    def locate(self, change: FileChange) -> Finding:
        old, new = (change.before or "").splitlines(), (change.after or "").splitlines()
        (old_number, was), (new_number, now) = self._line(old, new), self._line(new, old)
        return Finding(
            change.path, new_number or old_number or 1, self.kind, self.verdict, self.message, was, now
        )

    def _line(self, lines: list[str], others: list[str]) -> tuple[int, str]:
        unchanged = set(others)
        found = (
            (number, line.strip())
            for clue in filter(None, self.clues)
            for number, line in enumerate(lines, 1)
            if clue.lower() in line.lower() and line not in unchanged
        )
        return next(found, (0, ""))
