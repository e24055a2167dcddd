"""Finds the helper function that a call in a test means, and passes it its arguments."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Sequence

from gatepost.testguard.folding import listed, rows_of
from gatepost.testguard.outline import Expr, Function, Outline
from gatepost.testguard.scope import Scope

# `helpers.total()` may be ours; `invoice.total()` is the code under test, whatever we have of that name.
_HELPER_OWNER = re.compile("^(self|this|cls|super)$|help|util|common|support|fixture|test", re.IGNORECASE)


class Helpers:
    """A function named "Suite > check" is preferred by the tests of that suite, and hidden from others."""

    def __init__(self, outline: Outline, shared: Sequence[Outline]) -> None:
        self._by_name: dict[str, list[tuple[str, Function]]] = defaultdict(list)
        for source in (*shared, outline):
            for function in source.functions:
                name = function.name.rpartition(" > ")[2]
                self._by_name[name].insert(0, (function.name.removesuffix(name), function))

    def find(self, callee: Expr, argument_count: int, test_name: str) -> Function | None:
        match callee:
            case Expr("name", str(name)):
                pass
            case Expr("attribute", str(name), (Expr("name", str(owner)),)) if _HELPER_OWNER.search(owner):
                pass
            case _:
                return None
        ranked = [
            ((len(suite), len(function.parameters) == argument_count), function)
            for suite, function in self._by_name.get(name, ())
            if f"{test_name} > ".startswith(suite)
        ]
        return max(ranked, key=lambda entry: entry[0])[1] if ranked else None

    def with_callbacks_called(self, node: Expr, test_name: str) -> Expr:
        """`run(main)` is `run(main())` for the test's own `main`: whatever is handed it will call it."""
        if node.op != "call":
            return node
        arguments = [
            Expr("call", None, (part,)) if self._is_callback(part, test_name) else part
            for part in node.parts[1:]
        ]
        return node._replace(parts=(*node.parts[:1], *arguments))

    def _is_callback(self, node: Expr, test_name: str) -> bool:
        named = self._by_name.get(str(node.value), ()) if node.op == "name" else ()
        return any(suite == f"{test_name} > " and not function.parameters for suite, function in named)


def pass_arguments(function: Function, arguments: Sequence[Expr], outer: Scope) -> Scope:
    """A parameter named "*rest" takes the arguments that are left."""
    scope, positional = outer.fork(), list[Expr]()
    for name in function.parameters:
        scope.pop(name, None)
    for argument in arguments:
        if argument.op == "keyword":
            scope.bind(Expr("name", argument.value), argument.parts[0])
        elif argument[:2] == ("other", "spread"):
            positional += rows_of(argument.parts[0]) or [argument]
        else:
            positional.append(argument)
    for position, name in enumerate(function.parameters):
        if name.startswith("*"):
            scope.bind(Expr("name", name[1:]), listed(*positional[position:]))
            break
        if position < len(positional):
            scope.bind(Expr("name", name), positional[position])
    return scope
