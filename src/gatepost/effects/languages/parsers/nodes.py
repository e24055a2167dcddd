"""Builds Python's syntax nodes from the phrases of other languages."""

from __future__ import annotations

import ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, TypeAlias

    Node: TypeAlias = Any  # in these languages a statement may stand where Python wants an expression

NOTHING = ast.Constant(None)
_EQUALS = ("==", "===", "eq")
_CHOOSES = ("||", "??", "or")


def binary(left: Node, operator: str, right: Node) -> Node:
    if operator in ("=", "<-", "||=", "??="):
        return ast.Assign([left], right if operator in ("=", "<-") else ast.BoolOp(ast.Or(), [left, right]))
    if operator in ("+=", ".="):
        return ast.AugAssign(left, ast.Add(), right)
    if operator in (":", "=>"):
        return ast.Dict([ast.Constant(left.id) if _is_bare(left) else left], [right])
    if operator in ("of", "in", *_EQUALS):
        return ast.Compare(left, [ast.Eq() if operator in _EQUALS else ast.In()], [right])
    if operator == "as":  # PHP's loop, or TypeScript's cast
        return ast.Compare(right, [ast.In()], [left]) if is_variable(right) else left
    if operator in (*_CHOOSES, "&&", "and"):
        return ast.BoolOp(ast.Or() if operator in _CHOOSES else ast.And(), [left, right])
    return ast.BinOp(left, {"join": ast.Add, "/": ast.Div}.get(operator, ast.Sub)(), right)


def is_variable(node: Node) -> bool:
    return isinstance(node, ast.Name) and node.id[0] in "$@%"


def _is_bare(node: Node) -> bool:
    return isinstance(node, ast.Name) and not is_variable(node)


def sequence(items: list[Node]) -> Node:
    is_keyed = items and all(isinstance(item, ast.Dict) and len(item.keys) == 1 for item in items)
    return mapping(items) if is_keyed and not any(map(_is_braced, items)) else ast.List(items)


def _is_braced(node: Node) -> bool:
    return hasattr(node, "lineno")


def mapping(items: list[Node]) -> Node:
    """What is not a pair or a name is kept too, so that it is still read."""
    result = ast.Dict([], [], lineno=1)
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
    names = [ast.arg(_parameter(each)) for each in parameters]
    everything = ast.arg("@_")
    return ast.FunctionDef(name, ast.arguments([], names, everything, [], [], None, []), body, [])


def _parameter(node: Node) -> str:
    match node:
        case ast.Name(name) | ast.Assign([ast.Name(name)]):
            return name
        case ast.Dict([ast.Constant(str(name))]) if not _is_braced(node):  # with a type
            return name
    return ""
