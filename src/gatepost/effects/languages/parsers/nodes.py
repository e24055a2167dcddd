"""Builds Python's syntax nodes for the constructs of other languages."""

from __future__ import annotations

import ast
from itertools import groupby
from typing import Any, TypeAlias

Node: TypeAlias = Any  # in these languages a statement may stand where Python wants an expression


NOTHING = ast.Constant(None)
PATTERN = ast.Name("<pattern>")
UNREAD = "<unread>"  # called with syntax that a parser could not read
_EQUALS = ("==", "===", "eq")
_CHOOSES = ("||", "??", "//", "or")


class Pair(ast.Dict):
    """`key: value` outside braces."""


def unread(text: str) -> Node:
    return ast.Call(ast.Name(UNREAD), [ast.Constant(text)], [])


def group(items: list[Node]) -> Node:
    """They are evaluated in order, and their values are of no use."""
    return items[0] if len(items) == 1 else ast.Module(items, [])


def last(items: list[Node]) -> Node:
    """They are evaluated in order, and the last one's value is the result."""
    items = [item for item in items if item is not NOTHING] or [NOTHING]
    return (
        items[0]
        if len(items) == 1
        else ast.Subscript(ast.List([group(items[:-1]), items[-1]]), ast.Constant(1))
    )


def with_default(target: Node, default: Node) -> Node:
    """A target of an assignment that may get `default` instead."""
    return ast.BoolOp(ast.Or(), [target, default])


def number(text: str) -> Node:
    return ast.Constant(int(text) if text.isdecimal() and len(text) < 10 else 0.0)


def merged_text(pieces: list[Node]) -> list[Node]:
    """Neighbouring texts as one."""
    merged: list[Node] = []
    for is_text, run in groupby(pieces, lambda piece: isinstance(getattr(piece, "value", None), str)):
        same = list(run)
        merged += [ast.Constant("".join(piece.value for piece in same))] if is_text else same
    return merged


def binary(left: Node, operator: str, right: Node) -> Node:
    if operator in ("=", "<-", "||=", "??=", "//="):
        return ast.Assign([left], right if operator in ("=", "<-") else ast.BoolOp(ast.Or(), [left, right]))
    if operator in ("+=", ".="):
        return ast.AugAssign(left, ast.Add(), right)
    if operator in (":", "=>"):
        return Pair([ast.Constant(left.id) if _is_bare(left) else left], [right])
    if operator in ("in", *_EQUALS):
        return ast.Compare(left, [ast.Eq() if operator in _EQUALS else ast.In()], [right])
    if operator == "as":  # PHP's loop
        return ast.Compare(right, [ast.In()], [left]) if is_variable(right) else last([right, left])
    if operator in ("|>", "%>%") and isinstance(right, ast.Call):  # R's pipes
        return ast.Call(right.func, [left, *right.args], right.keywords)
    if operator in (*_CHOOSES, "&&", "and"):
        return ast.BoolOp(ast.Or() if operator in _CHOOSES else ast.And(), [left, right])
    return ast.BinOp(left, {"join": ast.Add, "/": ast.Div}.get(operator, ast.Sub)(), right)


def is_variable(node: Node) -> bool:
    return isinstance(node, ast.Name) and node.id[0] in "$@%"


def _is_bare(node: Node) -> bool:
    return isinstance(node, ast.Name) and not is_variable(node)


def sequence(items: list[Node]) -> Node:
    return mapping(items) if items and all(isinstance(item, Pair) for item in items) else ast.List(items)


def mapping(items: list[Node]) -> Node:
    """What is not a pair or a name is kept too, so that it is still read."""
    result = ast.Dict([], [])
    for position, item in enumerate(items):
        if isinstance(item, ast.Dict):
            result.keys += item.keys
            result.values += item.values
        else:
            name = item.id if isinstance(item, ast.Name) else getattr(item, "name", position)
            result.keys.append(None if isinstance(item, ast.Starred) else ast.Constant(name))
            result.values.append(item)
    return result


def subscript(owner: Node, keys: list[Node], *, is_bare: bool) -> Node:
    key: Node = keys[0] if len(keys) == 1 else ast.List(keys)
    return ast.Subscript(owner, ast.Constant(key.id) if is_bare and _is_bare(key) else key)


def call(callee: Node, items: list[Node]) -> Node:
    def is_keyword(item: Node) -> bool:
        return isinstance(item, ast.Assign) and _is_bare(item.targets[0])

    keywords = [ast.keyword(item.targets[0].id, item.value) for item in items if is_keyword(item)]
    return ast.Call(callee, [item for item in items if not is_keyword(item)], keywords)


def function(name: str, parameters: list[Node], body: list[Node]) -> Node:
    """A parameter that is more than a name becomes an assignment at the start of the body."""
    names, start = [], []
    for position, parameter in enumerate(parameters):
        value: Node = ast.Name(f"<{position}>")
        match parameter:
            case ast.Name(plain):
                names.append(ast.arg(plain))
                continue
            case ast.Starred(target):
                # Its first item is a parameter, and so is unknown where the caller is.
                value, parameter = ast.List([value, ast.Starred(ast.Name("@_"))]), target
            case ast.Assign([target], default):
                parameter = with_default(target, default)
            case Pair([ast.Constant(str(keyword))], [default]):
                parameter = with_default(ast.Name(keyword), default)
        names.append(ast.arg(f"<{position}>"))
        start.append(ast.Assign([parameter], value))
    signature = ast.arguments([], names, ast.arg("@_"), [], [], None, [])
    return ast.FunctionDef(name, signature, [*start, *body], [])
