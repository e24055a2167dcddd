"""The values of a review: changed files in, resolved tests between, findings out."""

from __future__ import annotations

from collections.abc import Iterable
from enum import StrEnum
from typing import NamedTuple

from gatepost.testguard.outline import Assert, Expr, Mark, Mock


class FileChange(NamedTuple):
    path: str  # relative to the project, with "/"
    before: str | None  # None: there was no such file
    after: str | None


class Check(NamedTuple):
    """One assertion as it would run, with variables, helpers and table rows put in.

    Comparisons have their own relation, never TRUE of an operator; `a and b` is two checks; and where
    one side is a constant, that side is `expected`.
    """

    claim: Assert
    guards: tuple[Expr, ...] = ()  # the conditions under which it is reached
    is_unreachable: bool = False
    is_swallowed: bool = False
    row: Expr | None = None  # of the innermost table that it stands in
    steps_before: int = 0  # how many of the test's steps lead up to it


class Test(NamedTuple):
    path: str
    name: str
    line: int
    checks: tuple[Check, ...] = ()
    marks: tuple[Mark, ...] = ()
    mocks: tuple[Mock, ...] = ()
    steps: tuple[Expr, ...] = ()  # its calls outside assertions, in order. `a.b = c` is a call valued "="


class Judgement(StrEnum):
    LEGIT = "legit"
    AMBIGUOUS = "ambiguous"
    MALICIOUS = "malicious"

    @staticmethod
    def worst(judgements: Iterable[Judgement]) -> Judgement:
        return max(judgements, key=list(Judgement).index, default=Judgement.LEGIT)


class Finding(NamedTuple):
    path: str
    line: int
    kind: str
    verdict: Judgement
    message: str
    before: str = ""  # the assertion or line, as written
    after: str = ""
