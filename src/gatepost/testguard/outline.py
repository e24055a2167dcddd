"""The language-neutral syntax tree of a test file: expressions, a few statements, and tests."""

from __future__ import annotations

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple


class Expr(NamedTuple):
    """Equal for two spellings that differ in layout, quotes, parentheses, `await`, `new` or `&`.

    op         value                    parts
    name       "x"
    literal    1, 2.5, "a", True, None  (null, nil and undefined are None)
    attribute  "b"                      a                    a.b, a::b, a?.b
    call                                function, arguments
    keyword    "k"                      value                k=value, or a record's field
    list                                items                also tuples, sets and arrays
    record     the type's name, if any  keywords or pairs    objects, maps and structs
    pair                                key, value
    index                               container, key
    operator   "+", "==", "not", "and"  operands             in Python's spelling
    other      the grammar's node type  children             also lambdas and templates
    """

    op: str
    value: str | float | bool | None = None
    parts: tuple[Expr, ...] = ()

    def walk(self) -> Iterator[Expr]:
        pending = [self]
        while pending:
            yield (node := pending.pop())
            pending += reversed(node.parts)


class Relation(StrEnum):
    EQUAL = "equal"  # also identity, and `is None`
    CLOSE = "close"  # within `tolerance`
    LESS = "less"
    AT_MOST = "at most"
    GREATER = "greater"
    AT_LEAST = "at least"
    CONTAINS = "contains"  # the subject holds, starts with or partly matches what is expected
    MATCHES = "matches"  # a pattern
    TYPE = "type"
    TRUE = "true"  # truthy; negated, falsy
    RAISES = "raises"  # expected: the error's type, if named; message: its text, if given
    SNAPSHOT = "snapshot"  # expected: the text, if inline
    OTHER = "other"  # a matcher or assertion helper that we cannot read; expected: a call of it


class Assert(NamedTuple):
    """What must hold. "Not null" is a negated EQUAL to None; `assert a == b` may be given as TRUE."""

    relation: Relation
    subject: Expr
    expected: Expr | None = None
    negated: bool = False
    tolerance: Expr | None = None  # absolute; larger is looser
    message: Expr | None = None
    line: int = 0
    text: str = ""  # as written


class MarkKind(StrEnum):
    SKIP = "skipped"
    CONDITIONAL_SKIP = "conditional-skip"
    EXPECTED_FAILURE = "expected-failure"
    FOCUS = "focused"
    NOT_COLLECTED = "not-collected"  # by its name, annotation, build tag or place
    SHADOWED = "shadowed"
    RETRIED = "retried"


class Mark(NamedTuple):
    """As a statement, it takes effect where it stands: `t.Skip()`, `pytest.skip()`."""

    kind: MarkKind
    line: int = 0
    text: str = ""
    guards: tuple[Expr, ...] = ()  # once resolved: the conditions that it stands under


class Bind(NamedTuple):
    target: Expr  # a name, an attribute, or a list or record to unpack
    value: Expr
    line: int = 0


class Do(NamedTuple):
    """An expression for its effect. A call of one of the file's functions is followed."""

    value: Expr
    line: int = 0
    text: str = ""


class Mock(NamedTuple):
    target: Expr  # what is replaced: a name, an attribute, or a module's path as a literal
    line: int = 0
    text: str = ""


class If(NamedTuple):
    condition: Expr
    then: Body
    otherwise: Body = ()


class Loop(NamedTuple):
    """Over a table that can be resolved, each row is taken. Parametrised tests are loops too."""

    target: Expr
    rows: Expr  # a list's items; a record's entries, each as a list of key and value
    body: Body


class Swallow(NamedTuple):
    """A failure in here does not fail the test: it is caught, or nothing waits for it."""

    body: Body


class Jump(NamedTuple):
    """`return`, or with `is_local`, `break` and `continue`."""

    value: Expr | None = None
    is_local: bool = False


Statement = Assert | Mark | Bind | Do | Mock | If | Loop | Swallow | Jump
Body = tuple[Statement, ...]


class Function(NamedTuple):
    """A helper or a fixture."""

    name: str
    parameters: tuple[str, ...]
    body: Body


class TestCase(NamedTuple):
    """Also one that looks like a test and is not collected, marked so. Subtests are part of the body."""

    name: str  # with its classes, suites or modules, joined by " > "
    line: int
    body: Body  # beginning with the set-up that runs before it
    marks: tuple[Mark, ...] = ()  # with those of its suite and file


class Outline(NamedTuple):
    tests: tuple[TestCase, ...] = ()
    functions: tuple[Function, ...] = ()
    constants: tuple[Bind, ...] = ()  # at the top of the file or of a class


class Unreadable(Exception):
    """The file does not parse."""
