"""What the tree-sitter readers share: parsing, looking at nodes, and lowering them to `Expr`."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping

from tree_sitter import Language, Node, Parser

from gatepost.testguard.outline import Expr, Unreadable

# Readers recurse over the tree, a few frames to a level; this keeps them within Python's stack.
MAX_DEPTH = 150

NONE = Expr("literal")
FALSE = Expr("literal", False)

_OPERATORS = {"===": "==", "!==": "!=", "&&": "and", "||": "or", "!": "not"}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "0": "\0", "\n": ""}
_ESCAPE = re.compile(r"\\(?:[ux]\{([0-9a-fA-F]{1,5})\}|u([0-9a-fA-F]{4})|x([0-9a-fA-F]{2})|(.))", re.DOTALL)


def parse(grammar: object, source: str) -> Node:
    """The root of the tree. `grammar` is what a grammar package's `language()` returns."""
    root = Parser(Language(grammar)).parse(source.encode(errors="replace")).root_node
    if root.has_error:
        raise Unreadable("syntax error")
    level = [root]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in node.named_children]
    if level:
        raise Unreadable("nested too deeply")
    return root


def text(node: Node | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def line(node: Node) -> int:
    return node.start_point[0] + 1


def children(node: Node | None) -> list[Node]:
    """The named children, without comments."""
    return [child for child in node.named_children if not child.type.endswith("comment")] if node else []


def field(node: Node | None, name: str) -> Node | None:
    return node.child_by_field_name(name) if node else None


def descendants(node: Node) -> Iterator[Node]:
    """The node and all below it, in the order of the source."""
    pending = [node]
    while pending:
        yield (current := pending.pop())
        pending += reversed(children(current))


def dotted(expr: Expr) -> str:
    """`a.b.c` for a chain of names; anything else in the chain is left empty, as in `.c`."""
    if expr.op == "attribute":
        return f"{dotted(expr.parts[0])}.{expr.value}"
    return str(expr.value) if expr.op == "name" else ""


def unescape(quoted: str) -> str:
    def character(match: re.Match[str]) -> str:
        digits = match[1] or match[2] or match[3]
        return chr(int(digits, 16)) if digits else _ESCAPES.get(match[4], match[4])

    return _ESCAPE.sub(character, quoted)


Rule = Callable[["Lowering", Node], Expr]


class Lowering:
    """Turns nodes into expressions by a language's table of rules; a missing node is None."""

    def __init__(self, rules: Mapping[str, Rule]) -> None:
        self._rules = rules

    def __call__(self, node: Node | None) -> Expr:
        return self._rules.get(node.type, other)(self, node) if node else NONE

    def each(self, node: Node | None) -> tuple[Expr, ...]:
        """The node's children, lowered."""
        return tuple(map(self, children(node)))


def other(lower: Lowering, node: Node) -> Expr:
    """Any node without a rule. A leaf keeps its text, so that two different ones stay different."""
    return Expr("other", node.type, lower.each(node) or (Expr("literal", "".join(text(node).split())),))


def name(_: Lowering, node: Node) -> Expr:
    return Expr("name", text(node))


def constant(value: bool | None) -> Rule:
    return lambda _lower, _node: Expr("literal", value)


def number(lower: Lowering, node: Node) -> Expr:
    """Without separators and type suffixes: `1_000L`, `2.5f`, `7usize`, `10n`."""
    digits = text(node).replace("_", "").lower()
    suffix = r"([iu](\d+|size)|[ln])$" if digits.startswith("0x") else r"([iuf](\d+|size)|[lnfd])$"
    digits = re.sub(suffix, "", digits)
    try:
        return Expr(
            "literal", int(digits, 0) if re.fullmatch(r"0[xob]\w+|0|[1-9]\d*", digits) else float(digits)
        )
    except ValueError:
        return other(lower, node)


def string(_: Lowering, node: Node) -> Expr:
    """Between one pair of quotes, with backslash escapes."""
    return Expr("literal", unescape(text(node)[1:-1]))


def items(lower: Lowering, node: Node) -> Expr:
    return Expr("list", None, lower.each(node))


def inner(index: int) -> Rule:
    """For wrappers that mean no more than one of their children: parentheses, casts, `await`."""
    return lambda lower, node: lower(parts[index]) if (parts := children(node)) else other(lower, node)


def attribute(owner: str, member: str) -> Rule:
    """This rule and the next two take the grammar's names for the fields."""
    return lambda lower, node: Expr("attribute", text(field(node, member)), (lower(field(node, owner)),))


def call(function: str, arguments: str = "arguments") -> Rule:
    return lambda lower, node: Expr(
        "call", None, (lower(field(node, function)), *lower.each(field(node, arguments)))
    )


def index(container: str, key: str) -> Rule:
    return lambda lower, node: Expr("index", None, (lower(field(node, container)), lower(field(node, key))))


def operator(lower: Lowering, node: Node) -> Expr:
    """Unary or binary. A negative number is a literal."""
    symbol = next((child.type for child in node.children if not child.is_named), "")
    operands = lower.each(node)
    match symbol, operands:
        case "-", [Expr("literal", int() | float() as value)]:
            return Expr("literal", -value)
    return Expr("operator", _OPERATORS.get(symbol, symbol), operands)


def called(function: Expr, *arguments: Expr) -> Expr:
    return Expr("call", None, (function, *arguments))
