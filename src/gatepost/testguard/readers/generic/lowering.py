"""From a grammar's nodes to forms, by a table of shapes.

A shape is an op, or one of the builders below, followed by a selector for each of its parts:

    body       the child in that field, or else of that type    a.b    b of a
    0  -1  1:  by position                                      a|b    a, or else b
    catch+     all in that field, or of that type               *a  *  the children of a, or of the node
    [a,b]      a list of these                                  {a,b}  a block of these
    _          nothing

What a grammar spells too oddly for that gets a function.
"""

from __future__ import annotations

import re
import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import partial

from tree_sitter import Node

from gatepost.testguard.outline import Unreadable
from gatepost.testguard.readers.generic.forms import (
    NOTHING,
    Form,
    attribute,
    by_reference,
    call,
    constructor,
    form,
    literal,
    name,
    operation,
)
from gatepost.testguard.readers.matchers import by_name
from gatepost.testguard.readers.trees import children, field, text, unescape

Shape = str | Callable[["Lowerer", Node], Form]

_MOST_UNREAD_LINES = 12
_WORDS = {"true": True, "false": False, "null": None, "nil": None, "nullptr": None}
_OPERATORS = {"===": "==", "!==": "!=", "&&": "and", "||": "or", "!": "not", "is": "instanceof"}
_MEANS_NOTHING = ("!!", "await", "*", "@")  # before or after one operand
_TEXT = re.compile("content|_text|escape|fragment|^character$|str_part")
_DELIMITER = re.compile("_(start|end|quote|brace)$")


class Lowerer:
    def __init__(self, shapes: Mapping[str, Shape]) -> None:
        """The keys are lists of node types."""
        self._shapes = by_name(shapes)
        self._blocks: dict[Node, Node] = {}  # around each error; the innermost is lowered first

    def __call__(self, node: Node | None) -> Form:
        if node is None or node.is_error:
            return NOTHING
        shape = self._shapes.get(node.type, _other)
        lowered = self.shaped(shape, node) if isinstance(shape, str) else shape(self, node)
        if lowered.op == "block" and node.has_error:
            lowered = form("block", *self._unread(node, node), *lowered.parts)
        return lowered if lowered.node else Form(lowered.op, lowered.value, lowered.parts, node)

    def shaped(self, shape: str, node: Node) -> Form:
        op, *selectors = shape.split()
        if op in _LEAVES:
            return _LEAVES[op](self, node)
        parts = [part for selector in selectors for part in self.parts(node, selector)]
        return _BUILDERS[op](*parts) if op in _BUILDERS else form(op, *parts)

    def parts(self, node: Node, selector: str) -> list[Form]:
        if group := {"[": "list", "{": "block"}.get(selector[0]):
            found = (part for inner in selector[1:-1].split(",") if inner for part in self.parts(node, inner))
            return [form(group, *(part for part in found if part.op != "nothing"))]
        if selector.startswith("*"):
            nodes = children(_select(node, selector[1:]) if selector[1:] else node)
        elif selector.endswith("+"):
            nodes = _all(node, selector[:-1])
        elif ":" in selector:
            nodes = children(node)[slice(*(int(end) if end else None for end in selector.split(":")))]
        else:
            return [self(_select(node, selector))]
        return [part for part in map(self, nodes) if part.op != "nothing"]

    def _unread(self, node: Node, block: Node) -> Iterator[Form]:
        """The errors in a block, short of its inner blocks, each with a digest of the code around it."""
        for child in node.children:
            if child.is_error and self._blocks.setdefault(child, block) == block:
                if child.end_point[0] - child.start_point[0] > _MOST_UNREAD_LINES:
                    raise Unreadable("syntax error")
                yield unparsed(node if node.start_point[0] == node.end_point[0] else child)
            elif child.has_error and not child.is_error:
                yield from self._unread(child, block)


def unparsed(node: Node) -> Form:
    return Form("unread", f"{zlib.crc32(b''.join((node.text or b'').split())):x}", (), node)


def _all(node: Node, key: str) -> list[Node]:
    in_field = [child for child in node.children_by_field_name(key) if child.is_named]
    return in_field or [child for child in node.named_children if child.type == key]


def _select(node: Node, selector: str) -> Node | None:
    if (in_field := node.child_by_field_name(selector)) and in_field.is_named:  # the usual case, quickly
        return in_field
    for path in selector.split("|"):
        found = [node]
        for key in path.split("."):
            if found and key.lstrip("-").isdigit():
                found = [child for child in children(found[0]) if not child.is_error][int(key) :][:1]
            elif found:
                found = _all(found[0], key)
        if found:
            return found[0]
    return None


def _other(lower: Lowerer, node: Node) -> Form:
    """A leaf keeps its text, so that two different ones stay different."""
    return Form("other", node.type, (*lower.parts(node, "*"),) or (literal("".join(text(node).split())),))


def _word(_: Lowerer, node: Node) -> Form:
    word = text(node).strip("`$@")
    is_constant = word in _WORDS or word in ("NULL", "TRUE", "FALSE")
    return literal(_WORDS[word.lower()]) if is_constant else name(word)


def _type(_: Lowerer, node: Node) -> Form:
    """Without its package or arguments, which an import may replace."""
    return name("".join(re.findall(r"\w+", text(node).partition("<")[0])[-1:]))


def number(written: str) -> Form:
    """Without separators and type suffixes."""
    digits = re.sub("[_']", "", written.lower())
    digits = digits.rstrip("ul" if "0x" in digits else "ulfdm")
    try:
        return literal(int(digits, 0) if re.fullmatch(r"-?(0[xob]\w+|0|[1-9]\d*)", digits) else float(digits))
    except ValueError:
        return literal(written)


def template(*pieces: Form) -> Form:
    joined: list[Form] = []
    for piece in pieces:
        if joined and joined[-1].op == piece.op == "literal":
            piece = literal(f"{joined.pop().value}{piece.value}")
        joined.append(piece)
    if all(piece.op == "literal" for piece in joined):
        return joined[0] if joined else literal("")
    return form("template", *joined)


def _string(lower: Lowerer, node: Node) -> Form:
    if not node.named_children:
        return literal(unescape(text(node).lstrip("@").strip(text(node)[-1:])))
    pieces = (child for child in node.named_children if not _DELIMITER.search(child.type))
    return template(*(literal(unescape(text(n))) if _TEXT.search(n.type) else lower(n) for n in pieces))


def _operator(lower: Lowerer, node: Node) -> Form:
    sign = field(node, "operator") or field(node, "op") or field(node, "operation")
    sign = sign or next((child for child in node.children if not child.is_named), None)
    symbol, operands = text(sign), [lower(child) for child in children(node) if child != sign]
    match symbol, operands:
        case "-", [Form("literal", int() | float() as value)]:
            return literal(-value)
        case "+" | ".", [Form("literal", str(left)), Form("literal", str(right))]:
            return literal(left + right)
        case "++" | "--", [target]:
            return form("bind", target, form("changed", target))
        case "=", [target, value]:
            return form("bind", target, value)
        case _, [target, value] if re.fullmatch(r"([-+*/%.|&^]|\|\||\?\?|<<)=", symbol):
            return form("bind", target, form("changed", target, value))
        case "&", [variable]:
            return by_reference(variable)
        case _, [operand] if symbol in _MEANS_NOTHING:
            return operand
    return operation(_OPERATORS.get(symbol, symbol), *operands)


def _labels(lower: Lowerer, node: Node) -> Form:
    """Annotations, and keywords such as `private`, which some grammars leave unnamed."""
    return form("list", *(lower(n) if n.named_children else name(text(n)) for n in node.children))


def _entry(*parts: Form) -> Form:
    """An argument or an item, with or without a key."""
    if len(parts) != 2:
        return parts[0] if len(parts) == 1 else form("list", *parts)
    return Form("keyword", parts[0].value, parts[1:]) if parts[0].op == "name" else form("pair", *parts)


def _generic(word: Form, *types: Form) -> Form:
    return word._replace(parts=(*word.parts, *types))


def _method(owner: Form, member: Form, *arguments: Form) -> Form:
    return call(attribute(owner, member), *arguments)


def _collection(*items: Form) -> Form:
    return form("record" if any(item.op in ("keyword", "pair") for item in items) else "list", *items)


_LEAVES: dict[str, Callable[[Lowerer, Node], Form]] = {
    "word": _word,
    "type": _type,
    "number": lambda _, node: number(text(node)),
    "verbatim": lambda _, node: literal(text(node)),
    "string": _string,
    "operator": _operator,
    "labels": _labels,
}
_BUILDERS: dict[str, Callable[..., Form]] = {
    "same": lambda part: part,
    "group": lambda *parts: parts[0] if len(parts) == 1 else form("list", *parts),
    "entry": _entry,
    "collection": _collection,
    "template": template,
    "attribute": attribute,
    "generic": _generic,
    "call": call,
    "constructor": constructor,
    "method": _method,
    "instanceof": partial(operation, "instanceof"),
    "unless": lambda condition, then, otherwise: form("if", operation("not", condition), then, otherwise),
}

# The node types that several grammars use in one sense. A language's table adds to these, or overrides.
COMMON: dict[str, Shape] = {
    "identifier true false null null_literal boolean_literal": "word",
    "integer float integer_literal real_literal float_literal number_literal": "number",
    "string string_literal raw_string_literal character_literal": "string",
    "interpolation": "group *",
    "binary_expression unary_expression update_expression assignment_expression": "operator",
    "parenthesized_expression expression_statement await_expression": "same 0",
    "cast_expression": "same value",
    "conditional_expression ternary_expression": "conditional *",
    "tuple_expression": "group *",
    "program source_file block compound_statement declaration_list class_body else_clause "
    "finally_clause": "block *",
    "modifiers": "labels",
    "if_statement": "if condition consequence alternative",
    "while_statement for_statement": "while condition body",
    "do_statement": "while _ body",
    "try_statement": "try *",
    "return_statement": "return 0",
    "break_statement continue_statement": "break",
    "throw_statement throw_expression": "throw 0",
    "empty_statement": "nothing",
}
