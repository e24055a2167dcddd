"""The rows that a parametrised test runs with, from its annotations or from calls chained to it."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from gatepost.testguard.folding import listed, literal, opaque
from gatepost.testguard.outline import Expr
from gatepost.testguard.readers.generic.dialect import Dialect, Word
from gatepost.testguard.readers.generic.forms import Form, form
from gatepost.testguard.readers.generic.lowering import number
from gatepost.testguard.readers.matchers import Link, links

_WORDS = {"true": True, "false": False, "": None}
_MOST_COMBINATIONS = 400


def provided_by(body: Form) -> Form:
    """What a function returns or yields. If that takes more than a glance, all of its code stands for it."""
    steps = body.statements()
    if steps and all(step.op == "yield" for step in steps):
        return form("list", *(step.parts[0] for step in steps))
    if len(steps) == 1:
        return steps[0].parts[0] if steps[0].op == "return" else steps[0]
    return form("list", *(step.parts[0] if step.op == "yield" else step for step in steps))


def rows(
    labels: Sequence[Link], name: str, width: int, provided: Mapping[str, Expr], dialect: Dialect
) -> list[Expr] | None:
    """Each a list of `width` arguments; None if the test takes no rows. `name` is the test's own."""
    found: list[list[Expr]] = []
    for label in labels:
        values = [part for part in label.arguments if part.op != "keyword"]
        keywords = {str(part.value): part.parts[0] for part in label.arguments if part.op == "keyword"}
        if dialect.means(Word.ROW, label.name):
            results = [keywords[key] for key in ("ExpectedResult",) if key in keywords]
            found.append([] if {"Skip", "Ignore"} & {*keywords} else [listed(*values, *results)])
        elif dialect.means(Word.CSV, label.name):
            found.append(list(_csv(values or [keywords.get("value", listed())], keywords)))
        elif dialect.means(Word.VALUES, label.name):
            found.append(
                _combinations([_table(each, provided) for each in values or keywords.values()], width)
            )
        elif dialect.means(Word.PROVIDER, label.name):
            sources = _items(values[0]) if values else [keywords.get("value", literal(name))]
            tables = (provided.get(_named(source), opaque("rows", source)) for source in sources)
            found.append([_row(row, width) for table in tables for row in _items(table)])
    return [row for group in found for row in group] if found else None


def _named(source: Expr) -> str:
    is_quoted = links(source)[-1].name == "nameof"
    return str((source.parts[-1] if is_quoted else source).value)


def _table(value: Expr, provided: Mapping[str, Expr]) -> list[Expr]:
    return _items(provided.get(str(value.value), value) if value.op in ("name", "literal") else value)


def _combinations(columns: list[list[Expr]], width: int) -> list[Expr]:
    if len(columns) == 1:
        return [listed(row) if width == 1 and len(row.parts) != 1 else _row(row, width) for row in columns[0]]
    return [listed(*row) for row, _ in zip(product(*columns), range(_MOST_COMBINATIONS), strict=False)]


def _items(table: Expr) -> list[Expr]:
    """A row's key is only its title."""
    match table:
        case Expr("call", _, [Expr("name", "zip"), *columns]):
            return [listed(*row) for row in zip(*map(_items, columns), strict=False)]
        case Expr("list" | "record", _, items):
            return [item.parts[-1] if item.op in ("pair", "keyword") else item for item in items]
    return [table]


def _row(row: Expr, width: int) -> Expr:
    if row.op in ("list", "record"):
        return listed(*_items(row))
    return listed(row) if width == 1 else row


def _csv(values: Sequence[Expr], keywords: Mapping[str, Expr]) -> Iterator[Expr]:
    lines = [str(row.value) for value in values for row in _items(value)]
    if block := keywords.get("textBlock"):
        lines = [line for line in str(block.value).splitlines() if not line.strip().startswith("#")]
    delimiter = keywords.get("delimiter") or keywords.get("delimiterString") or literal(",")
    separator = str(delimiter.value or ",")[0]
    for line in filter(None, map(str.strip, lines)):
        try:
            cells = next(csv.reader([line], delimiter=separator, quotechar="'", skipinitialspace=True))
        except (csv.Error, ValueError):
            cells = [line]
        yield listed(*map(_cell, cells))


def _cell(cell: str) -> Expr:
    word = cell.strip()
    if re.fullmatch(r"-?\d{1,30}(\.\d+)?", word):
        return number(word).expr()
    return literal(_WORDS.get(word, word) if cell else "")
