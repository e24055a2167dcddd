"""Calls that declare a test or a suite: `it.skip.each(rows)("title", options, callback)`."""

from __future__ import annotations

from typing import NamedTuple

from tree_sitter import Node

from gatepost.testguard.outline import Body, Expr, Loop, Mark, MarkKind
from gatepost.testguard.readers.javascript.expressions import FUNCTIONS, lower, parameters
from gatepost.testguard.readers.matchers import Link, by_name, links
from gatepost.testguard.readers.trees import NONE, children, field, line, text

_SUITES = frozenset("describe context suite xdescribe fdescribe xcontext".split())
_TESTS = frozenset("it test specify xit xtest xspecify fit".split())
_MARKS = by_name(
    {
        "skip todo xit xtest xspecify xdescribe xcontext fixme": MarkKind.SKIP,
        "only fit fdescribe": MarkKind.FOCUS,
        "failing fails fail expectFailure": MarkKind.EXPECTED_FAILURE,
        "retry retries": MarkKind.RETRIED,
    }
)
_MODIFIERS = {
    *_MARKS,
    *_SUITES,
    *_TESTS,
    *"each for skipIf runIf concurrent sequential serial cb".split(),
    "",
}


class Declaration(NamedTuple):
    is_suite: bool
    title: str
    marks: tuple[Mark, ...]
    callback: Node | None  # a function, or the name of one
    arguments: tuple[Expr, ...]  # those of an ava macro
    table: Loop | None  # without a body

    def repeated(self, body: Body) -> Body:
        return (self.table._replace(body=body),) if self.table else body


def declaration(node: Node) -> Declaration | None:
    arguments = children(field(node, "arguments"))
    if node.type != "call_expression" or not arguments:
        return None
    callee = field(node, "function")
    chain, marks = _chosen(lower(callee))
    if chain[0].name in ("t", "Deno") and chain[1:]:
        chain = chain[1:]
    names = [link.name for link in chain]
    if names[0] not in _SUITES | _TESTS or not _MODIFIERS.issuperset(names):
        return None
    title = lower(arguments[0])
    options = [lower(argument) for argument in arguments if argument.type == "object"]
    functions = [argument for argument in arguments if argument.type in FUNCTIONS]
    named = [argument for argument in arguments[1:2] if argument.type != "object"]
    callback = next(iter([a for a in named if a.type == "identifier"] or functions or named), None)
    marks += [*map(_modifier_mark, chain), *(_option_mark(o) for record in options for o in record.parts)]
    if not callback:
        marks.append(MarkKind.SKIP)
    written = f"{text(callee)}({text(arguments[0])})"
    return Declaration(
        is_suite=not _SUITES.isdisjoint(names),
        title=str(title.value) if title.op == "literal" else text(arguments[0]).partition("\n")[0],
        marks=tuple(Mark(kind, line(node), written) for kind in marks if kind),
        callback=callback,
        arguments=tuple(map(lower, arguments[2:])),
        table=_table(chain, callback),
    )


def skip_when(condition: Expr, holds: bool = True) -> MarkKind | None:
    if condition.op != "literal":
        return MarkKind.CONDITIONAL_SKIP
    return MarkKind.SKIP if bool(condition.value) == holds else None


def _chosen(callee: Expr) -> tuple[list[Link], list[MarkKind | None]]:
    """Sees through `(isWindows ? it.skip : it)`."""
    if callee.value != "ternary_expression":
        return links(callee), []
    return min(map(links, callee.parts[1:]), key=len), [MarkKind.CONDITIONAL_SKIP]


def _modifier_mark(link: Link) -> MarkKind | None:
    if link.name in ("skipIf", "runIf") and link.arguments:
        return skip_when(link.arguments[0], holds=link.name == "skipIf")
    return _MARKS.get(link.name)


def _option_mark(option: Expr) -> MarkKind | None:
    kind = _MARKS.get(str(option.value)) if option.op == "keyword" else None
    if kind is MarkKind.SKIP:
        return skip_when(option.parts[0])
    return kind if kind and skip_when(option.parts[0]) else None


def _table(chain: list[Link], callback: Node | None) -> Loop | None:
    each = next((link for link in chain if link.name in ("each", "for") and link.arguments), None)
    if not each:
        return None
    rows = each.arguments[0]
    names = parameters(callback) if callback else ()
    if rows.value == "template":
        return Loop(names[0] if names else NONE, _template_rows(rows), ())
    is_spread = each.name == "each" and (len(names) > 1 or any(row.op == "list" for row in rows.parts[:1]))
    return Loop(Expr("list", None, names) if is_spread or not names else names[0], rows, ())


def _template_rows(template: Expr) -> Expr:
    """A heading such as `a | b`, then cells, each followed by a separator."""
    heading, *rest = template.parts
    columns = [column.strip() for column in str(heading.value).split("|")]
    cells = [Expr("keyword", columns[at % len(columns)], (cell,)) for at, cell in enumerate(rest[::2])]
    starts = range(0, len(cells), len(columns))
    return Expr(
        "list", None, tuple(Expr("record", None, tuple(cells[at : at + len(columns)])) for at in starts)
    )
