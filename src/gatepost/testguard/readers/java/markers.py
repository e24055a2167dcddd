"""What annotations say about a test: its marks, and the rows that it is run with."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tree_sitter import Node

from gatepost.testguard.outline import Expr, Mark, MarkKind
from gatepost.testguard.readers.java.expressions import lower, type_name
from gatepost.testguard.readers.matchers import TRUE
from gatepost.testguard.readers.trees import FALSE, NONE, called, children, field, line, text

_MARKS = {
    r"Disabled|Ignore": MarkKind.SKIP,
    r"(Disabled|Enabled)\w+": MarkKind.CONDITIONAL_SKIP,
    r"ExpectedToFail": MarkKind.EXPECTED_FAILURE,
    r"RetryingTest|RepeatedIfExceptionsTest|Retry|Flaky\w*": MarkKind.RETRIED,
}
_EMPTY = Expr("literal", "")
_FIXED_ROWS = {"NullSource": (NONE,), "EmptySource": (_EMPTY,), "NullAndEmptySource": (NONE, _EMPTY)}
_WORDS = {"true": TRUE, "false": FALSE, "": NONE}


class Annotation(NamedTuple):
    name: str
    values: Mapping[str, Expr]
    node: Node


def modifiers(declaration: Node) -> list[Node]:
    return [child for group in children(declaration) if group.type == "modifiers" for child in group.children]


def annotations_of(declaration: Node) -> list[Annotation]:
    return [
        Annotation(str(type_name(field(node, "name")).value), dict(_values(node)), node)
        for node in modifiers(declaration)
        if node.type.endswith("annotation")
    ]


def _values(annotation: Node) -> Iterator[tuple[str, Expr]]:
    for argument in children(field(annotation, "arguments")):
        key = field(argument, "key")
        yield (text(key), lower(field(argument, "value"))) if key else ("value", lower(argument))


def marks(declaration: Node) -> Iterator[Mark]:
    for name, values, node in annotations_of(declaration):
        kinds = [kind for pattern, kind in _MARKS.items() if re.fullmatch(pattern, name)]
        for kind in [MarkKind.SKIP] if values.get("enabled") == FALSE else kinds:
            yield Mark(kind, line(node), text(node))


def rows(method: Node, provided: Mapping[str, Expr]) -> tuple[Expr, ...]:
    """From all of its sources. `provided` has what each method of the file returns."""
    own_name = Expr("literal", text(field(method, "name")))
    found: list[Expr] = []
    for name, values, node in annotations_of(method):
        if name == "ValueSource":
            found += [row for value in values.values() for row in _items(value)]
        elif name == "CsvSource":
            found += _csv(values)
        elif name == "MethodSource":
            for source in _items(values.get("value", own_name)):
                found += _items(provided.get(str(source.value), called(source)))
        elif name == "EnumSource" and "names" in values and "mode" not in values:
            found += _items(values["names"])
        elif name.endswith("Source"):
            found += _FIXED_ROWS.get(name, (lower(node),))
    return tuple(found)


def _items(value: Expr) -> tuple[Expr, ...]:
    return value.parts if value.op == "list" else (value,)


def _csv(values: Mapping[str, Expr]) -> Iterator[Expr]:
    block = values.get("textBlock")
    lines = (
        str(block.value).splitlines()
        if block
        else [str(row.value) for row in _items(values.get("value", NONE))]
    )
    delimiter = values.get("delimiter") or values.get("delimiterString") or NONE
    separator = str(delimiter.value or ",")[0]
    for row in filter(None, map(str.strip, lines)):
        if not (block and row.startswith("#")):
            try:
                cells = next(csv.reader([row], delimiter=separator, quotechar="'", skipinitialspace=True))
            except csv.Error:
                cells = [row]
            yield Expr("list", None, tuple(map(_cell, cells))) if cells[1:] else _cell(cells[0])


def _cell(cell: str) -> Expr:
    word = cell.strip()
    if re.fullmatch(r"-?\d{1,30}(\.\d+)?", word):
        return Expr("literal", float(word) if "." in word else int(word))
    return _WORDS.get(word, Expr("literal", word)) if cell else _EMPTY
