"""Evaluates expressions. Each method is named after the node that it reads."""

from __future__ import annotations

import ast
import posixpath
from typing import TYPE_CHECKING

from gatepost.effects.languages.libraries.packages import Role, role_of
from gatepost.effects.languages.libraries.strings import percent_format
from gatepost.effects.languages.values import (
    NUMBER,
    UNKNOWN,
    Function,
    Scope,
    Scopes,
    Symbol,
    Value,
    as_text,
    combine,
    concatenate,
    either,
    elements,
    literal,
    made_from,
    options,
    weight,
)

if TYPE_CHECKING:
    from gatepost.effects.languages.evaluator import Evaluator

_LONGEST_LIST = 2000
_ADDS = ("append", "extend", "add", "push")


class Expressions:
    def __init__(self, evaluator: Evaluator, scopes: Scopes) -> None:
        self.evaluator, self.scopes = evaluator, scopes

    def value(self, node: ast.AST | None) -> Value:
        if node is None:
            return None
        result: Value = getattr(self, f"_{type(node).__name__}", self._other)(node)
        self.evaluator.spend(weight(result))
        return result

    def values(self, nodes: list[ast.expr]) -> list[Value]:
        found: list[Value] = []
        for node in nodes:
            value = self.value(node)
            found += elements(value) if isinstance(node, ast.Starred) and value != [] else [value]
        return found

    def _other(self, node: ast.AST) -> Value:
        for child in ast.iter_child_nodes(node):
            self.value(child)
        return UNKNOWN

    def _Constant(self, node: ast.Constant) -> Value:
        value = node.value.decode(errors="replace") if isinstance(node.value, bytes) else node.value
        if isinstance(value, str):
            return self.evaluator.source.restored(value.replace("\0", ""))
        return value if value is None or (isinstance(value, int) and value < 2**63) else NUMBER

    def _Name(self, node: ast.Name) -> Value:
        for scope in reversed(self.scopes):
            if node.id in scope:
                return scope[node.id]
        if (text := self.evaluator.source.restored(node.id)) != node.id:
            self.evaluator.call.distrusts(text)
            return text
        return self.evaluator.named(node.id, self.scopes)

    def _JoinedStr(self, node: ast.JoinedStr) -> Value:
        return concatenate(*self.values(node.values))

    def _Await(self, node: ast.Await | ast.FormattedValue | ast.Starred) -> Value:
        return self.value(node.value)

    _FormattedValue = _Starred = _Await

    def _List(self, node: ast.List | ast.Tuple | ast.Set) -> Value:
        return self.values(node.elts)[:_LONGEST_LIST] + [UNKNOWN] * (len(node.elts) > _LONGEST_LIST)

    _Tuple = _Set = _List

    def _Dict(self, node: ast.Dict) -> Value:
        found: Scope = {}
        for key, value in zip(node.keys, map(self.value, node.values), strict=True):
            found |= value if key is None and isinstance(value, dict) else {as_text(self.value(key)): value}
        return found

    _Pair = _Dict

    def _BoolOp(self, node: ast.BoolOp) -> Value:
        return either(self.values(node.values))

    def _IfExp(self, node: ast.IfExp) -> Value:
        return either(self.values([node.test, node.body, node.orelse])[1:])

    def _UnaryOp(self, node: ast.UnaryOp) -> Value:
        operand = self.value(node.operand)
        return -operand if isinstance(operand, int) and isinstance(node.op, ast.USub) else NUMBER

    def _BinOp(self, node: ast.BinOp) -> Value:
        # A long sum leans left, and would otherwise be as deep as it is long.
        chain = [node]
        while isinstance(chain[-1].left, ast.BinOp):
            chain.append(chain[-1].left)
        result = self.value(chain[-1].left)
        for link in reversed(chain):
            result = self.operate(result, link.op, self.value(link.right))
        return result

    def operate(self, left: Value, operator: ast.operator, right: Value) -> Value:
        if all(isinstance(side, int) or side == NUMBER for side in (left, right)):
            return NUMBER
        if isinstance(operator, ast.Add):
            if not any(isinstance(each, list) for side in (left, right) for each in options(side)):
                return concatenate(left, right)
            return either(_joined(first, second) for first in options(left) for second in options(right))
        if isinstance(operator, ast.Div):
            return combine(posixpath.join, left, right)
        if isinstance(operator, ast.Mod):
            return percent_format(left, right)
        is_flags = isinstance(operator, ast.BitOr) and isinstance(right, Symbol)
        return Symbol(UNKNOWN.name, [left, right]) if is_flags else made_from(left, right)

    def _Attribute(self, node: ast.Attribute) -> Value:
        return self.evaluator.member(self.value(node.value), node.attr)

    def _Subscript(self, node: ast.Subscript) -> Value:
        owner, index = self.value(node.value), node.slice
        if not isinstance(index, ast.Slice):
            key = self.value(index)
            return either(self.item(each, key) for each in options(owner))
        given = [self.value(bound) for bound in (index.lower, index.upper, index.step)]
        bounds = [bound for bound in given if bound is None or isinstance(bound, int)]
        if bounds == given and bounds[2] != 0:
            if isinstance(owner, list):
                return owner[slice(*bounds)]
            if text := literal(owner):
                return text[slice(*bounds)]
        return owner if isinstance(owner, list) else made_from(owner)

    def item(self, owner: Value, key: Value) -> Value:
        if isinstance(owner, list) and isinstance(key, int):
            if -len(owner) <= key < len(owner):
                return owner[key]
            return None if owner is self.evaluator.argv else made_from(owner)
        if isinstance(owner, list):
            return either(elements(owner))
        if isinstance(owner, dict):
            return (
                owner[key]
                if isinstance(key, str) and key in owner
                else either([*owner.values()] or [UNKNOWN])
            )
        if not isinstance(owner, Symbol):
            return made_from(owner)
        if (getter := f"{owner.name}.[]") in self.evaluator.language.functions:
            return self.evaluator.invoke(Symbol(getter), [key])
        if role_of(owner.name) is Role.PROGRAMS:  # plumbum binds arguments this way
            return self.evaluator.invoke(Symbol(f"{owner.name}.bake", owner), [key])
        return self.evaluator.member(owner, literal(key) or UNKNOWN.name)

    def _Call(self, node: ast.Call) -> Value:
        callee, arguments = self._callee(node.func), self.values(node.args)
        named: Scope = {}
        for keyword in node.keywords:
            value = self.value(keyword.value)
            named |= value if not keyword.arg and isinstance(value, dict) else {keyword.arg or "": value}
        return self.evaluator.invoke(callee, arguments, named, self.scopes)

    def _callee(self, node: ast.expr) -> Value:
        """Adding to a list costs the same however much it holds, so the list is not weighed."""
        if isinstance(node, ast.Attribute) and node.attr in _ADDS and isinstance(node.value, ast.Name):
            return self.evaluator.member(self._Name(node.value), node.attr)
        return self.value(node)

    def _Lambda(self, node: ast.Lambda) -> Value:
        return Function(node, self.scopes)


def _joined(first: Value, second: Value) -> Value:
    items = [item for side in (first, second) for item in (side if isinstance(side, list) else [side])]
    return items if len(items) <= _LONGEST_LIST else [made_from(items)]
