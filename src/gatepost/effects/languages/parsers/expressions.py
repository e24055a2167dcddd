"""The expressions of the forgiving parser. It skips an operator that it cannot place, but no operand."""

from __future__ import annotations

import ast
import re

from gatepost.effects.languages.parsers import nodes
from gatepost.effects.languages.parsers.nodes import Node
from gatepost.effects.languages.parsers.tokens import (
    Dialect,
    Token,
    closing,
    first_mismatch,
    tokens,
    unescaped,
)
from gatepost.effects.shell.syntax import LimitExceeded

MAX_TOKENS = 60_000
CLOSERS = {"(": ")", "[": "]", "{": "}"}
DECLARES = frozenset("const var my our local".split())

TOPIC = ast.Name("$_")

_SHORT_CIRCUITS = ("&&", "||", "and", "or")
_END = Token("operator", "", "\n")
_LOOSEST_FIRST = (
    "or and",
    ": => as",
    "= <- += .= ||= ??= //=",
    "?",
    "|| ?? //",
    "&&",
    "== === != !== eq ne =~ !~ in < > <= >= instanceof",
    "| & << >>",
    "+ - .",
    "|> %>%",
    "* / %",
)
_POWER = {word: power for power, words in enumerate(_LOOSEST_FIRST, 1) for word in words.split()}
_ARGUMENT, _ASSIGNED, _OPERAND = _POWER[":"], _POWER["="], len(_LOOSEST_FIRST) + 1
_TRANSPARENT = frozenset("await async new @ \\ & - + ~ ++ -- :".split())
_NO_ARGUMENT = frozenset("if unless while until for foreach do then end x".split())
_CONSTANTS = {"true": 1, "TRUE": 1, "false": 0, "FALSE": 0, "null": None, "nil": None}


class ExpressionParser:
    def __init__(self, dialect: Dialect, code: str) -> None:
        self.dialect, self._tokens, self._position = dialect, [], 0
        for token in tokens(dialect, code):
            self._tokens.append(token)
            if len(self._tokens) > MAX_TOKENS:
                raise LimitExceeded(f"its code is longer than {MAX_TOKENS} words")
        self.unread: list[str] = []
        if (place := first_mismatch(self._tokens)) is not None:
            self.unread.append(" ".join(token.text for token in self._tokens[place : place + 8]))

    def statements(self, closer: str = "") -> list[Node]:
        raise NotImplementedError

    def function(self) -> Node:
        raise NotImplementedError

    def peek(self, ahead: int = 0) -> Token:
        place = self._position + ahead
        return self._tokens[place] if place < len(self._tokens) else _END

    def word(self, ahead: int = 0) -> str:
        """The next name or operator. A literal is never mistaken for one."""
        token = self.peek(ahead)
        return token.text if token.kind in ("name", "operator") else "literal"

    def take(self) -> Token:
        self._position += 1
        return self.peek(-1)

    def accept(self, *words: str) -> bool:
        is_next = self.word() in words
        self._position += is_next
        return is_next

    def group(self, closer: str) -> list[Node]:
        items = []
        while self.word() and not self.accept(closer):
            if not self.accept(",", ";", *CLOSERS.values()):
                items.append(self.expression())
        return items

    def expression(self, loosest: int = 1) -> Node:
        left = self._postfixes(self._operand())
        while (power := _POWER.get(self.word(), 0)) >= loosest:
            if self.peek().gap == "\n" and self.peek().kind == "name":
                break
            left = self._infix(left, self.take().text, power)
        return left

    def _infix(self, left: Node, operator: str, power: int) -> Node:
        if operator == "?":
            body = self.expression(_ASSIGNED)
            return ast.IfExp(left, body, self.expression(_ASSIGNED) if self.accept(":") else nodes.NOTHING)
        self.accept(*[operator] * (operator == "."))  # Lua's `..`
        right = self.expression(power + (power > _ASSIGNED))
        if operator in _SHORT_CIRCUITS:
            right = self.called_if_bare(right)
        return nodes.binary(left, "join" if operator in self.dialect.joins else operator, right)

    def called_if_bare(self, node: Node) -> Node:
        """Where a statement may stand, `unlink` alone is `unlink $_`."""
        is_a_call = self.dialect.bare_calls and isinstance(node, ast.Name) and node.id[0].isalpha()
        return nodes.last([nodes.call(node, [TOPIC]), node]) if is_a_call else node

    def _operand(self) -> Node:
        word = self.word()
        if word in ("", ",", ";", *CLOSERS.values()):
            return nodes.NOTHING
        if word == "literal":
            return self._literal(self.take())
        if word in ("function", "sub", "def"):
            return self.function()
        token = self.take()
        if word in DECLARES:
            return self.expression(_OPERAND)
        if word in _TRANSPARENT:
            return self.expression(_OPERAND)
        if word in ("!", "not", "..."):
            operand = self.expression(_OPERAND)
            return ast.Starred(operand) if word == "..." else ast.UnaryOp(ast.Not(), operand)
        if word in CLOSERS:
            return self._bracketed(word)
        return self._name(word) if token.kind == "name" else nodes.NOTHING

    def _bracketed(self, opener: str) -> Node:
        items = self.group(CLOSERS[opener])
        if opener != "(":
            return nodes.mapping(items) if opener == "{" else nodes.sequence(items)
        return items[0] if len(items) == 1 else nodes.sequence(items)

    def _name(self, word: str) -> Node:
        if word in ("eval", "do") and self.accept("{"):
            return ast.If(nodes.NOTHING, self.statements("}"), [])
        return ast.Constant(_CONSTANTS[word]) if word in _CONSTANTS else ast.Name(word)

    def _postfixes(self, node: Node) -> Node:
        while True:
            word, gap = self.word(), self.peek().gap
            is_global = word == "\\" and gap  # PHP's `echo \exec(...)`
            if word in self.dialect.members and self.peek(1).kind == "name" and not is_global:
                self.take()
                node = ast.Attribute(node, self.take().text)
                node = node if self._is_followed() or not self.dialect.bare_calls else nodes.call(node, [])
            elif gap == "\n" or (isinstance(node, ast.Constant) and (gap or word != "(")):
                return node
            elif self.accept("("):
                node = nodes.call(node, self.group(")"))
            elif not gap and (word == "[" or (word == "{" and nodes.is_variable(node))):
                node = nodes.subscript(node, self.group(CLOSERS[self.take().text]), is_bare=word == "{")
            elif (call := self._bare_call(node)) is not None:
                node = call
            else:
                return node

    def _is_followed(self) -> bool:
        """By arguments, so that it is not called without any."""
        return self.word() in ("(", "[", "::") or self._at_bare_argument()

    def _at_bare_argument(self) -> bool:
        token = self.peek()
        if token.kind == "operator":
            return token.gap == " " and token.text in ("[", ":", "@") and not self.peek(1).gap
        return token.gap != "\n" and self.word() not in _POWER and self.word() not in _NO_ARGUMENT

    def _bare_call(self, node: Node) -> Node:
        if not self.dialect.bare_calls or nodes.is_variable(node):
            return None
        if self.dialect.ends_blocks and self.word() in ("{", "do") and isinstance(node, ast.Call):
            closer = "}" if self.take().text == "{" else "end"
            parameters = []
            while self.accept("|", ",") and self.peek().kind == "name" and self.word(1) in ("|", ","):
                parameters.append(ast.Name(self.take().text))
            node.args.append(nodes.function("", parameters, self.statements(closer)))
            return node
        if not isinstance(node, ast.Name | ast.Attribute) or not self._at_bare_argument():
            return None
        arguments = [self.expression(_ARGUMENT)]
        while self.accept(","):
            arguments.append(self.expression(_ARGUMENT))
        return nodes.call(node, arguments)

    def _literal(self, token: Token) -> Node:
        kind, text, _ = token
        if kind == "number":
            return nodes.number(text)
        if kind == "words":
            words = nodes.sequence([ast.Constant(word) for word in text.split()])
            return nodes.last([*self._code_in(text), words])
        if kind == "pattern":
            return nodes.last([*self._code_in(text), nodes.PATTERN])
        if kind in ("string", "unclosed"):
            return ast.Constant(unescaped(text))
        joined = ast.JoinedStr(self._pieces(text, self.dialect.interpolation))
        return joined if kind == "template" else nodes.call(ast.Name(f"<{kind}>"), [joined])

    def _code_in(self, text: str) -> list[Node]:
        pieces = self._pieces(text, self.dialect.code_in_patterns)
        return [piece for piece in pieces if not isinstance(piece, ast.Constant)]

    def _pieces(self, text: str, interpolation: str) -> list[Node]:
        pieces: list[Node] = []
        marks, start, position = re.compile(rf"(?s)\\.|({interpolation})"), 0, 0
        while match := marks.search(text, position):
            position = match.end()
            end = closing(text, position, "{") if match[0].endswith("{") else position
            if match[1] and end >= 0:
                code = text[position:end] or match[0].rstrip("{")
                parser = type(self)(self.dialect, code)
                inner = parser.statements()
                self.unread += parser.unread
                pieces += [ast.Constant(unescaped(text[start : match.start()])), *inner]
                start = position = end + match[0].endswith("{")
        return [*pieces, ast.Constant(unescaped(text[start:]))]
