"""Functions and loops, in the several ways that JavaScript spells them."""

from __future__ import annotations

from collections.abc import Iterator

from tree_sitter import Node

from gatepost.testguard.outline import Expr, Loop
from gatepost.testguard.readers.javascript.expressions import FUNCTIONS, lower, parameters
from gatepost.testguard.readers.trees import NONE, called, children, dotted, field, text


def defined_function(node: Node) -> tuple[str, Node] | None:
    """The name and function of `function f() {}`, or of the `f = () => {}` in a declaration."""
    value = field(node, "value") if node.type == "variable_declarator" else node
    name = text(field(node, "name"))
    return (name, value) if name and value and value.type in FUNCTIONS else None


def iteration(node: Node) -> tuple[Loop, Node] | None:
    """A loop without its body, and the body, of `for (x of rows)` and of `rows.forEach(x => ...)`."""
    if node.type == "for_in_statement" and (body := field(node, "body")):
        rows = lower(field(node, "right"))
        if text(field(node, "operator")) == "in":
            rows = called(Expr("name", "keys"), rows)
        return Loop(lower(field(node, "left")), _entries(rows), ()), body
    method, arguments = field(node, "function"), children(field(node, "arguments"))
    if text(field(method, "property")) == "forEach" and arguments and arguments[0].type in FUNCTIONS:
        target = next(iter(parameters(arguments[0])), NONE)
        return Loop(target, _entries(lower(field(method, "object"))), ()), arguments[0]
    return None


def _entries(rows: Expr) -> Expr:
    return rows.parts[-1] if rows.op == "call" and dotted(rows.parts[0]) == "Object.entries" else rows


def callbacks(node: Node) -> Iterator[Node]:
    """The outermost functions in an expression."""
    if node.type in FUNCTIONS:
        yield node
    else:
        for child in children(node):
            yield from callbacks(child)


def enclosing(node: Node) -> Node:
    while node.parent and node.type not in FUNCTIONS:
        node = node.parent
    return node
