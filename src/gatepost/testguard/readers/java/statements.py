"""The body of a Java test or helper, with the lambdas and anonymous classes in it."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from gatepost.testguard.outline import (
    Assert,
    Bind,
    Body,
    Do,
    Expr,
    If,
    Jump,
    Loop,
    Mark,
    MarkKind,
    Mock,
    Relation,
    Swallow,
)
from gatepost.testguard.readers import bodies, flow
from gatepost.testguard.readers.bodies import member
from gatepost.testguard.readers.braced import BracedStatements, Rules
from gatepost.testguard.readers.flow import placed
from gatepost.testguard.readers.java.assertions import claims
from gatepost.testguard.readers.java.expressions import lower, type_name
from gatepost.testguard.readers.matchers import FAILURE, Link, links, thrown
from gatepost.testguard.readers.trees import children, dotted, field, line, text

_CATCHES_FAILURES = re.compile(r"\b(Throwable|Error|Assertion\w*Error|ComparisonFailure)\b")


def _callbacks(node: Node) -> Iterator[Node]:
    if node.type in ("lambda_expression", "method_declaration"):
        yield node
    else:
        for child in children(node):
            yield from _callbacks(child)


def _is_unused_lambda(name: str, value: Node) -> bool:
    declaration = value.parent and value.parent.parent
    if value.type != "lambda_expression" or not declaration:
        return False
    return re.findall(r"\w+", text(declaration.parent)).count(name) == 1


def _stubbed(chain: list[Link]) -> Expr | None:
    """What a Mockito call replaces."""
    match [link for link in chain if link.is_call]:
        case [Link("when" | "given", [Expr("call", _, [method, *_])]), _, *_]:
            return method
        case [Link(name), *_, Link("when" | "given", [owner]), Link(method)] if name.startswith(
            ("do", "will")
        ):
            return member(owner, method)
        case [Link("mockStatic" | "mockConstruction", [owner, *_])]:
            return owner
    return None


def _assumption(chain: list[Link]) -> MarkKind | None:
    match [link for link in chain if link.is_call]:
        case [Link("assumeTrue" | "assumeFalse" as name, arguments)] if constants := [
            argument.value for argument in arguments if isinstance(argument.value, bool)
        ]:
            return None if constants[0] == (name == "assumeTrue") else MarkKind.SKIP
        case [Link("abort")] if chain[0].name in ("abort", "Assumptions"):
            return MarkKind.SKIP
        case [Link(name), *_] if name.startswith(("assume", "assuming")):
            return MarkKind.CONDITIONAL_SKIP
    return None


class Statements(BracedStatements):
    def __init__(self, helpers: Collection[str], *, is_message_first: bool) -> None:
        self._helpers = helpers
        self._is_message_first = is_message_first
        rules: Rules = {
            "block constructor_body finally_clause expression_statement resource_specification "
            "labeled_statement synchronized_statement switch_block": self._block,
            "local_variable_declaration field_declaration": self._declaration,
            "variable_declarator resource": lambda node: self._bind(
                field(node, "name"), field(node, "value")
            ),
            "assignment_expression": self._assignment,
            "update_expression": lambda node: self._changed(lower(children(node)[0]), node),
            "enhanced_for_statement": self._for_each,
            "for_statement while_statement do_statement": self._while,
            "switch_expression": lambda node: self.read(field(node, "body")),
            "switch_block_statement_group switch_rule": self._case,
            "try_statement try_with_resources_statement": self._try,
            "throw_statement": self._throw,
            "assert_statement": lambda node: placed([Assert(Relation.TRUE, lower.each(node)[0])], node),
        }
        super().__init__(lower, rules)

    def _block(self, node: Node) -> Body:
        body = tuple(statement for child in children(node) for statement in self.read(child))
        is_never_reported = "new SoftAssertions(" in text(node) and "assertAll" not in text(node)
        return (Swallow(body),) if node.type == "block" and is_never_reported else body

    def _declaration(self, node: Node) -> Body:
        return tuple(step for child in node.children_by_field_name("declarator") for step in self.read(child))

    def _assignment(self, node: Node) -> Body:
        if text(field(node, "operator")) != "=":
            return self._changed(lower(field(node, "left")), node)
        return self._bind(field(node, "left"), field(node, "right"))

    def _changed(self, target: Expr, node: Node) -> Body:
        return (Bind(target, Expr("other", "changed", lower.each(node)), line(node)),)

    def _bind(self, target: Node | None, node: Node | None) -> Body:
        if not node or _is_unused_lambda(text(target), node):
            return ()
        value = lower(node)
        found = self._claims(value)
        if found and found[0].relation is Relation.RAISES:
            value = found[0].subject if found[0].negated else thrown(found[0].subject)
        return (*self._effects(node, found), Bind(lower(target), value, line(node)))

    def _for_each(self, node: Node) -> Body:
        return (
            Loop(lower(field(node, "name")), lower(field(node, "value")), self.read(field(node, "body"))),
        )

    def _while(self, node: Node) -> Body:
        return (flow.repeated(node, lower, self.read(field(node, "body"))),)

    def _case(self, node: Node) -> Body:
        body = tuple(step for step in self._block(node) if step != Jump(is_local=True))
        return (If(lower(children(node)[0]), body),)

    def _try(self, node: Node) -> Body:
        body = self.read(field(node, "body"))
        for clause in children(node):
            if clause.type == "catch_clause":
                parameter = children(clause)[0]
                kinds = next(child for child in children(parameter) if child.type == "catch_type")
                errors = tuple(map(type_name, children(kinds)))
                body = flow.attempted(
                    body,
                    errors[0] if len(errors) == 1 else Expr("list", None, errors),
                    lower(field(parameter, "name")),
                    self.read(field(clause, "body")),
                    catches_failures=bool(_CATCHES_FAILURES.search(text(kinds))),
                )
            elif clause.type == "finally_clause":
                body += self.read(clause)
        return self.read(field(node, "resources")) + body

    def _throw(self, node: Node) -> Body:
        is_skip = re.search(r"new (TestAborted|AssumptionViolated|Skip)Exception", text(node))
        return placed([Mark(MarkKind.SKIP) if is_skip else FAILURE], node)

    def _claims(self, value: Expr) -> list[Assert]:
        """A helper of this file is followed instead, unless it is an overload of a library's assertion."""
        found = claims(value, is_message_first=self._is_message_first)
        return [] if found and dotted(value.parts[0]) in self._helpers else found

    def _expression(self, node: Node) -> Body:
        value = lower(node)
        chain = links(value)
        if kind := _assumption(chain):
            return placed([Mark(kind)], node) + self._effects(node, [])
        lambdas = list(_callbacks(field(node, "arguments") or node))
        if chain[-1].name == "forEach" and lambdas and value.parts[0].op == "attribute":
            names = re.findall(r"(\w+)\s*(?:[,)]|$)", text(field(lambdas[0], "parameters")))
            targets = tuple(Expr("name", name) for name in names)
            target = targets[0] if len(targets) == 1 else Expr("list", None, targets)
            return (
                Loop(target, value.parts[0].parts[0], flow.inlined(self.read(field(lambdas[0], "body")))),
            )
        found = self._claims(value)
        body = placed([Do(value)] * (value.op == "call" and not found), node) + self._effects(node, found)
        return (Swallow(body),) if chain[0].name == "Thread" or chain[-1].name == "runAsync" else body

    def _effects(self, node: Node, found: list[Assert]) -> Body:
        """What an expression's lambdas check, then its own assertions and stubs."""
        inside: Body = ()
        for callback in _callbacks(node):
            body = flow.inlined(self.read(field(callback, "body")))
            is_action = (
                callback.type == "lambda_expression" and found and found[0].relation is Relation.RAISES
            )
            if is_action and not found[0].negated:
                inside += (*body[:-1], Swallow(body[-1:])) if bodies.asserts(body[-1:]) else body[:-1]
            elif flow.checks(body) or self._calls_helper(body):
                inside += body
        target = _stubbed(links(lower(node)))
        return inside + placed([*found, *([Mock(target)] if target else [])], node)

    def _calls_helper(self, body: Body) -> bool:
        return any(isinstance(step, Do) and dotted(step.value.parts[0]) in self._helpers for step in body)
