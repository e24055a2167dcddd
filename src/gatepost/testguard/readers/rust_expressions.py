"""Rust expressions, patterns and macro arguments.

`Ok`, `Some`, `Err`, `unwrap` and `?` are seen through, so that `f() == Ok(3)` and `f().unwrap() == 3`
are one claim. Success is "not None", and failure is being an instance of `Err`.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import lru_cache

import tree_sitter_rust
from tree_sitter import Node

from gatepost.testguard.outline import Expr, Unreadable
from gatepost.testguard.readers import trees
from gatepost.testguard.readers.bodies import member, named, operation
from gatepost.testguard.readers.trees import NONE, Lowering, Rule, called, children, field, text

TRUE = Expr("literal", True)

_WRAPPERS = frozenset("Ok Some Err String.from".split())
_CONVERSIONS = frozenset(
    "unwrap expect unwrap_err expect_err clone cloned copied to_string to_owned to_vec into as_str as_ref "
    "as_slice as_deref iter into_iter".split()
)


def succeeds(value: Expr) -> Expr:
    return operation("!=", value, NONE)


def fails(value: Expr) -> Expr:
    return called(named("isinstance"), value, named("Err"))


_OUTCOMES = {"Ok": succeeds, "Some": succeeds, "Err": fails}
_QUESTIONS: dict[str, Callable[[Expr], Expr]] = {
    "is_ok": succeeds,
    "is_some": succeeds,
    "is_err": fails,
    "is_none": lambda value: operation("==", value, NONE),
    "is_empty": lambda value: operation("==", called(named("len"), value), Expr("literal", 0)),
    "len": lambda value: called(named("len"), value),
    "abs": lambda value: called(named("abs"), value),
    "enumerate": lambda value: called(named("enumerate"), value),
}


def tokens(node: Node) -> Node:
    """The bracketed part of a macro's invocation."""
    return children(node)[-1]


def macro_name(node: Node) -> str:
    return text(field(node, "macro")).rpartition("::")[2]


@lru_cache(maxsize=256)
def reparse(code: str, line: int) -> Node | None:
    """The grammar leaves a macro's arguments as tokens. This reads `code` as an expression at that line."""
    try:
        root = trees.parse(tree_sitter_rust.language(), "\n" * (line - 1) + f"const _: T = {code};")
    except Unreadable:
        return None
    return field(children(root)[0], "value")


def arguments(tree: Node) -> list[Node]:
    """Of a macro or an attribute; none if they are not expressions."""
    return children(reparse(f"[{text(tree)[1:-1]}]", trees.line(tree)))


def matches(macro: Node) -> Expr:
    """`matches!(value, pattern)`, as a condition."""
    tree = tokens(macro)
    comma = next((token.start_byte - tree.start_byte for token in tree.children if token.type == ","), 0)
    code = text(tree).encode()
    value, pattern = code[1:comma].decode(), code[comma + 1 : -1].decode().rstrip(", \n")
    match = reparse(f"match ({value}) {{ {pattern} => () }}", trees.line(tree))
    arms = children(field(match, "body"))
    return fits(lower(field(match, "value")), field(arms[0], "pattern")) if arms else lower(tree)


def fits(value: Expr, pattern: Node | None) -> Expr:
    """The condition that a pattern sets, part by part: a new wildcard is then a lost check."""
    conditions = _conditions(value, pattern) if pattern else []
    return operation("and", *conditions) if len(conditions) > 1 else next(iter(conditions), TRUE)


def _conditions(value: Expr, pattern: Node) -> list[Expr]:
    match pattern.type:
        case "match_pattern":
            guard = field(pattern, "condition")
            return _conditions(value, pattern.children[0]) + ([lower(guard)] if guard else [])
        case "or_pattern":
            return [operation("or", *(fits(value, choice) for choice in pattern.children[::2]))]
        case "range_pattern":
            return [operation("in", value, lower(pattern))]
    if _is_binding(pattern) or pattern.type in ("_", "remaining_field_pattern"):
        return []
    parts = _parts(value, pattern)
    if parts is None:
        return [operation("==", value, lower(pattern))]
    inner = [condition for part, node in parts for condition in _conditions(part, node)]
    if not (kind := field(pattern, "type")):
        return inner
    outcome = _OUTCOMES.get(text(kind))
    return [outcome(value) if outcome else called(named("isinstance"), value, lower(kind)), *inner]


def bindings(value: Expr, pattern: Node) -> list[tuple[Expr, Expr]]:
    """Each name in a pattern, with the part of the value that it takes."""
    if _is_binding(pattern):
        return [(named(text(pattern)), value)]
    return [pair for part, node in _parts(value, pattern) or () for pair in bindings(part, node)]


def _is_binding(pattern: Node) -> bool:
    return pattern.type in ("identifier", "shorthand_field_identifier") and not text(pattern)[0].isupper()


def _parts(value: Expr, pattern: Node) -> list[tuple[Expr, Node]] | None:
    """The patterns within a pattern, each with its part of the value; None for a constant."""
    kind = field(pattern, "type")
    inner = [node for node in pattern.children if node != kind and (node.is_named or node.type == "_")]
    match pattern.type:
        case "match_pattern":
            return [(value, inner[0])]
        case "ref_pattern" | "mut_pattern" | "reference_pattern" | "captured_pattern":
            return [(value, inner[-1])]
        case "tuple_struct_pattern" if text(kind) in _OUTCOMES:
            return [(value, node) for node in inner]
        case "tuple_struct_pattern" | "tuple_pattern" | "slice_pattern":
            return [(_nth(value, position), node) for position, node in enumerate(inner)]
        case "struct_pattern":
            fields = [node for node in inner if node.type == "field_pattern"]
            return [(member(value, text(field(node, "name"))), node.children[-1]) for node in fields]
    return None


def _nth(value: Expr, position: int) -> Expr:
    return Expr("index", None, (value, Expr("literal", position)))


def _call(_: Lowering, node: Node) -> Expr:
    function, given = lower(field(node, "function")), lower.each(field(node, "arguments"))
    if trees.dotted(function) in _WRAPPERS and len(given) == 1:
        return given[0]
    match function, given:
        case Expr("attribute", name, (owner,)), _ if name in _CONVERSIONS:
            return owner
        case Expr("attribute", str(name), (owner,)), () if name in _QUESTIONS:
            return _QUESTIONS[name](owner)
        case Expr("attribute", "unwrap_or" | "unwrap_or_else" | "unwrap_or_default", (owner,)), _:
            return operation("or", owner, *(given or [named("default")]))
        case Expr("attribute", "contains", (owner,)), (part,):
            return operation("in", part, owner)
    return called(function, *given)


def _macro(_: Lowering, node: Node) -> Expr:
    name, tree = macro_name(node), tokens(node)
    if name == "matches":
        return matches(node)
    given = tuple(map(lower, arguments(tree))) or lower.each(tree)
    return Expr("list", None, given) if name == "vec" else called(named(f"{name}!"), *given)


def _field(_: Lowering, node: Node) -> Expr:
    owner, name = lower(field(node, "value")), text(field(node, "field"))
    return _nth(owner, int(name)) if name.isdigit() else member(owner, name)


def _path(_: Lowering, node: Node) -> Expr:
    owner, name = field(node, "path"), text(field(node, "name"))
    return named(name) if text(owner) in ("", "super", "crate", "self") else member(lower(owner), name)


def _struct(_: Lowering, node: Node) -> Expr:
    keywords = (
        Expr("keyword", text(field(entry, "field") or entry), lower.each(entry)[-1:])
        for entry in children(field(node, "body"))
    )
    return Expr("record", text(field(node, "name")), tuple(keywords))


def _unary(_: Lowering, node: Node) -> Expr:
    return lower.each(node)[0] if text(node).startswith("*") else trees.operator(lower, node)


_RULES: dict[str, Rule] = {
    **dict.fromkeys(("type_identifier", "metavariable", "self"), trees.name),
    **dict.fromkeys(("integer_literal", "float_literal"), trees.number),
    **dict.fromkeys(("scoped_identifier", "scoped_type_identifier"), _path),
    **dict.fromkeys(("array_expression", "tuple_expression", "tuple_pattern"), trees.items),
    **dict.fromkeys(
        "parenthesized_expression try_expression await_expression type_cast_expression".split(),
        trees.inner(0),
    ),
    **dict.fromkeys(("reference_expression", "reference_pattern", "mut_pattern"), trees.inner(-1)),
    **dict.fromkeys(
        ("string_literal", "char_literal"),
        lambda _, node: Expr("literal", trees.unescape(text(node).lstrip("bc")[1:-1])),
    ),
    "raw_string_literal": lambda _, node: Expr("literal", "".join(map(text, children(node)))),
    "boolean_literal": lambda _, node: Expr("literal", text(node) == "true"),
    "identifier": lambda _, node: NONE if text(node) == "None" else named(text(node)),
    "index_expression": lambda _, node: Expr("index", None, lower.each(node)),
    "let_condition": lambda _, node: fits(lower(field(node, "value")), field(node, "pattern")),
    "let_chain": lambda _, node: operation("and", *lower.each(node)),
    "generic_function": trees.inner(0),
    "negative_literal": trees.operator,
    "binary_expression": trees.operator,
    "unary_expression": _unary,
    "call_expression": _call,
    "macro_invocation": _macro,
    "field_expression": _field,
    "struct_expression": _struct,
}

lower: Lowering = Lowering(_RULES)
