"""The statements that the grammars of Java and JavaScript spell alike."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from tree_sitter import Node

from gatepost.testguard.outline import Body, If, Jump
from gatepost.testguard.readers.matchers import by_name
from gatepost.testguard.readers.trees import Lowering, children, field

Rules = Mapping[str, Callable[[Node], Body]]


class BracedStatements:
    """`rules` are by lists of node types. A node with no rule is an expression."""

    def __init__(self, lower: Lowering, rules: Rules) -> None:
        shared: Rules = {
            "if_statement": self._if,
            "return_statement": self._return,
            "break_statement continue_statement": lambda _: (Jump(is_local=True),),
        }
        self._lower, self._rules = lower, by_name({**shared, **rules})

    def read(self, node: Node | None) -> Body:
        return self._rules.get(node.type, self._expression)(node) if node else ()

    def _expression(self, node: Node) -> Body:
        raise NotImplementedError

    def _if(self, node: Node) -> Body:
        then, otherwise = (self.read(field(node, name)) for name in ("consequence", "alternative"))
        return (If(self._lower(field(node, "condition")), then, otherwise),)

    def _return(self, node: Node) -> Body:
        value = next(iter(children(node)), None)
        return (*self.read(value), Jump(self._lower(value) if value else None))
