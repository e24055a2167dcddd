"""What a language's table holds. All names in it are regular expressions, matched in full."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from enum import IntEnum, auto
from functools import lru_cache
from typing import NamedTuple

from gatepost.testguard.outline import Assert, Expr, MarkKind
from gatepost.testguard.readers.generic.forms import Form
from gatepost.testguard.readers.generic.lowering import Shape
from gatepost.testguard.readers.matchers import Link, links
from gatepost.testguard.readers.trees import dotted


class Word(IntEnum):
    """What the name of a call, an annotation or a function can mean."""

    TEST = auto()  # an annotation, or a call that takes the test as a block
    TEST_NAME = auto()  # a function that is a test by its name alone
    SUITE = auto()
    SET_UP = auto()
    TEAR_DOWN = auto()
    AROUND = auto()  # a hook that runs the test itself
    SHARED = auto()  # a suite that runs only where it is included
    INCLUDE = auto()  # runs the shared suite that it names
    LET = auto()  # names the value of a block
    ROW = auto()  # its arguments are one row
    VALUES = auto()  # its argument is a list of rows
    PROVIDER = auto()  # its argument names what gives the rows
    CSV = auto()
    LOOP = auto()  # calls its block for each item
    LIST = auto()  # makes a list of its arguments
    SWALLOW = auto()  # a failure in its block goes unnoticed
    SKIP_IF = auto()
    SKIP_UNLESS = auto()
    EXIT = auto()  # ends the test, as passed
    FAIL = auto()
    MOCK = auto()  # its argument names or calls the method that is replaced
    VERIFY = auto()  # demands a call of a mock
    SUBJECT = auto()  # `expect(subject).matcher()`, or `assertThat(subject, matcher)`
    SHOULD = auto()  # `subject.shouldMatcher()`
    APPLY = auto()  # `.to(matcher)`
    UNWRAP = auto()  # asserts that its argument is there, and returns it
    EXPECT_ERROR = auto()  # says what the rest of the block will throw
    EXPECT_MESSAGE = auto()
    FAILURE = auto()  # a type that catches failed assertions; "" is a catch that names none
    SKIP_ERROR = auto()  # a type that is thrown to skip


class Dialect(NamedTuple):
    shapes: Mapping[str, Shape]
    words: Mapping[Word, str]
    # Functions that assert, each with the order of its arguments, from "subject expected tolerance digits
    # message", with "_" for a message that may come first.
    # The first that matches counts, and `vocabulary` tells the relation from the name.
    # A language whose libraries share too few of those words gives a function instead.
    assertions: Mapping[str, str] | Callable[[Expr], list[Assert]]
    marks: Mapping[MarkKind, str]  # by the `traits` of a test or a suite
    marking_calls: Mapping[MarkKind, str]  # by those of a statement
    prepare: Callable[[str], str] = str  # mends source that the grammar would misread
    arrange: Callable[[Form], Form] = lambda root: root  # brings together what a file declares apart
    plain: Callable[[Expr], Expr] | None = None  # in place of `vocabulary.plain`
    needs_tests: bool = True  # a file without any is a script, or of a framework that we cannot read
    has_local_helpers: bool = False  # or else a function inside a test is a stub

    def means(self, word: Word, *names: str) -> bool:
        pattern = self.words.get(word)
        return pattern is not None and _matches(pattern, *names)


@lru_cache(maxsize=4096)
def _matches(pattern: str, *names: str) -> bool:
    return any(re.fullmatch(pattern, name, re.DOTALL) for name in names)


def marked(table: Mapping[MarkKind, str], found: Iterable[str]) -> list[MarkKind]:
    names = list(found)
    return [kind for kind, pattern in table.items() if _matches(pattern, *names)]


def traits(name: str, arguments: Iterable[Expr]) -> Iterator[str]:
    """`it("a", skip: true)` has "it", "it:a" and "it:skip=True"."""
    yield name
    for argument in arguments:
        if argument.op == "keyword":
            yield f"{name}:{argument.value}={spelling(argument.parts[0])}"
        elif argument.op == "operator":
            yield from traits(name, argument.parts)
        else:
            yield f"{name}:{spelling(argument)}"


def traits_of(chain: Iterable[Link]) -> list[str]:
    return [trait for link in chain for trait in traits(link.name, link.arguments)]


def spelling(value: Expr) -> str:
    if value.op == "literal":
        return str(value.value)
    return f"{links(value)[-1].name}()" if value.op == "call" else dotted(value)
