"""A forgiving parser for Perl, Ruby, PHP, Lua and R. Where it loses its place, the tree says so."""

from __future__ import annotations

import ast

from gatepost.effects.languages.parsers import nodes
from gatepost.effects.languages.parsers.expressions import CLOSERS, DECLARES, TOPIC, ExpressionParser
from gatepost.effects.languages.parsers.nodes import Node
from gatepost.effects.languages.parsers.tokens import Dialect

_CONDITIONS = ("if", "elsif", "elseif", "unless", "while", "until", "switch", "catch")
_LOOPS = ("for", "foreach")
_OPENS_A_BLOCK = ("begin", "case", "class", "module", "do")
_SAYS_NOTHING = (";", ",", "else", "try", "finally", "then", "async", *CLOSERS.values())


def parse(dialect: Dialect, code: str) -> list[ast.stmt]:
    """A function may be called above its definition."""
    parser = _Parser(dialect, code)
    statements = sorted(parser.statements(), key=lambda node: not isinstance(node, ast.FunctionDef))
    return [*map(nodes.unread, parser.unread[:1]), *statements]


class _Parser(ExpressionParser):
    def statements(self, closer: str = "") -> list[Node]:
        found = []
        while self.word() and not self.accept(closer):
            if not self.accept(*_SAYS_NOTHING):
                found.append(self._statement())
        return found

    def _statement(self) -> Node:
        if self.accept("{"):
            return ast.If(nodes.NOTHING, self.statements("}"), [])
        if self.accept(*_LOOPS):
            return self._loop()
        if self.word() in _CONDITIONS:
            return self._condition(self.take().text)
        if self.dialect.ends_blocks and self.accept(*_OPENS_A_BLOCK):
            return ast.If(nodes.NOTHING, self.statements("end"), [])
        if self.accept("continue", "next"):
            return ast.Continue()
        is_return = self.accept("return")
        node = self.expression()
        if isinstance(node, ast.Name) and not is_return:
            is_a_call = self.dialect.bare_calls and node.id[0].isalpha()
            node = nodes.call(node, [TOPIC]) if is_a_call else ast.Expr(node)
        return self._modified(ast.Return(node) if is_return else node)

    def _modified(self, node: Node) -> Node:
        """`unlink $_ for @files`, `exit unless ok`"""
        if not self.dialect.bare_calls or self.peek().gap == "\n":
            return node
        if self.accept(*_LOOPS):
            return ast.For(ast.Name("$_"), self.expression(), [node], [])
        return ast.If(self.expression(), [node], []) if self.accept("if") else node

    def _body(self) -> list[Node]:
        if self.accept("{"):
            return self.statements("}")
        if self.dialect.ends_blocks:
            self.accept("do")
            return self.statements("end")
        return [self._statement()]

    def _head(self) -> list[Node]:
        is_bracketed = not self.dialect.ends_blocks and self.accept("(")
        return self.group(")") if is_bracketed else [self.expression(loosest=3)]

    def _condition(self, keyword: str) -> Node:
        head = self._head()
        test = head[0] if len(head) == 1 and keyword.endswith("if") else ast.List(head)
        is_flat = self.dialect.ends_blocks and keyword in ("elsif", "elseif")
        return ast.If(test, [] if is_flat else self._body(), [])

    def _loop(self) -> Node:
        self.accept(*DECLARES)
        target: Node = ast.Name(self.take().text) if self.word(1) == "(" and self.word()[:1] == "$" else TOPIC
        head = self._head()
        match head:
            case [ast.Compare(target, [ast.In()], [items])]:
                pass
            case _:
                items = (
                    head[0] if len(head) == 1 and not isinstance(head[0], ast.Constant) else ast.List(head)
                )
        return ast.For(target, items, self._body(), [])

    def function(self) -> Node:
        self.take()
        name = self.take().text if self.peek().kind == "name" else ""
        parameters = self.group(")") if self.accept("(") else []
        if self.accept(":") and "?->" in self.dialect.members:  # PHP's return type
            while self.word(1) != "(" and (self.peek().kind == "name" or self.word() in ("?", "|", "\\")):
                self.take()
        return nodes.function(name, parameters, self._body())
