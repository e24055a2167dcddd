"""The body of a JavaScript test or helper, with the callbacks in it."""

from __future__ import annotations

import re
from collections.abc import Iterable

from tree_sitter import Node

from gatepost.testguard.outline import (
    Assert,
    Bind,
    Body,
    Do,
    Expr,
    Function,
    If,
    Jump,
    Mark,
    MarkKind,
    Mock,
    Relation,
    Swallow,
)
from gatepost.testguard.readers import bodies, flow
from gatepost.testguard.readers.braced import BracedStatements, Rules
from gatepost.testguard.readers.flow import placed
from gatepost.testguard.readers.javascript import mocks
from gatepost.testguard.readers.javascript.assertions import claims
from gatepost.testguard.readers.javascript.declarations import Declaration, declaration, skip_when
from gatepost.testguard.readers.javascript.errors import with_details_gathered
from gatepost.testguard.readers.javascript.expressions import FUNCTIONS, is_import, lower, parameters
from gatepost.testguard.readers.javascript.shapes import callbacks, defined_function, enclosing, iteration
from gatepost.testguard.readers.matchers import FAILURE, by_name, links, thrown
from gatepost.testguard.readers.trees import NONE, called, children, dotted, field, line, text

_MARKS = by_name(
    {
        "this.skip t.skip t.todo ctx.skip context.skip skip pending test.skip process.exit": MarkKind.SKIP,
        "this.retries jest.retryTimes": MarkKind.RETRIED,
    }
)
_DEFERRED = frozenset(
    "then catch finally resolves rejects eventually rejected rejectedWith throwsAsync notThrowsAsync "
    "doesNotReject setTimeout setImmediate nextTick queueMicrotask waitFor".split()
)
# Signs that the runner is made to wait for what the test does not await.
_SIGNALS = re.compile(r"\b(done|resolve|t\.end|t\.plan|expect\.(assertions|hasAssertions)|\w+Timers\w*)\b")
_COUNTS = re.compile(r"\b(t\.plan|expect\.(assertions|hasAssertions))\(")
_CHANGED = re.compile(
    r"(?<![\w.$])(?<!const )(?<!let )([\w$]+)(?=\s*(?:\+\+|--|[-+*|&?]*=[^=>]|\.(?:push|unshift|add)\())"
    r"|(?:\+\+|--)([\w$]+)"
)


class Statements(BracedStatements):
    """Reads the statements of one file, and gathers the helpers that it meets on the way."""

    def __init__(self) -> None:
        self.functions: list[Function] = []
        self._spies: dict[str, Expr] = {}
        rules: Rules = {
            "statement_block else_clause finally_clause lexical_declaration variable_declaration "
            "export_statement expression_statement labeled_statement switch_body": self._block,
            "variable_declarator": self._declarator,
            "function_declaration generator_function_declaration": self._definition,
            "assignment_expression": self._assignment,
            "augmented_assignment_expression update_expression": self._reassigned,
            "ternary_expression": self._if,
            "binary_expression": self._short_circuit,
            "while_statement for_statement do_statement": self._while,
            "switch_statement": lambda node: self.read(field(node, "body")),
            "switch_case switch_default": self._case,
            "try_statement": self._try,
            "throw_statement": lambda node: placed([FAILURE], node),
            "import_statement empty_statement type_alias_declaration interface_declaration": lambda _: (),
        }
        super().__init__(lower, rules)

    def function(self, node: Node) -> Body:
        body = field(node, "body")
        if body and body.type != "statement_block":
            return (*self.read(body), Jump(lower(body)))
        return self.read(body)

    def test(self, declared: Declaration) -> Body:
        callback = declared.callback
        if callback and callback.type in FUNCTIONS:
            return self.function(callback)
        context = (Expr("name", "t"),) if declared.arguments else ()
        return (
            placed([Do(called(lower(callback), *context, *declared.arguments))], callback) if callback else ()
        )

    def _all(self, nodes: Iterable[Node]) -> Body:
        return tuple(statement for node in nodes for statement in self.read(node))

    def _block(self, node: Node) -> Body:
        return with_details_gathered(self._all(children(node)))

    def _definition(self, node: Node) -> Body:
        """A function that a test hands to its subject runs as a callback; one that it calls is a helper."""
        if not (defined := defined_function(node)):
            return ()
        name, function = defined
        names = tuple(str(parameter.value) for parameter in parameters(function))
        self.functions.append(Function(name, names, self.function(function)))
        scope = enclosing(node.parent or node)
        is_handed_over = scope.parent and len(re.findall(rf"\b{re.escape(name)}\b(?!\()", text(scope))) > (
            node is not function
        )
        if not is_handed_over:
            return self._reassigned(function)
        return (*self._callback(function), Bind(Expr("name", name), lower(function), line(node)))

    def _declarator(self, node: Node) -> Body:
        if defined_function(node):
            return self._definition(node)
        value = field(node, "value")
        return self._bind(lower(field(node, "name")), value) if value and not is_import(lower(value)) else ()

    def _assignment(self, node: Node) -> Body:
        target, value = lower(field(node, "left")), field(node, "right") or node
        is_mock = target.op == "attribute" and mocks.is_stand_in(lower(value))
        return placed([Mock(target)] * is_mock, node) + self._bind(target, value)

    def _bind(self, target: Expr, node: Node) -> Body:
        value = lower(node)
        if spied := mocks.spied(value):
            self._spies[dotted(target)] = spied
        found = claims(value)
        if found and found[0].relation is Relation.RAISES:
            value = thrown(found[0].subject)
        return (*self._effects(node), Bind(target, value, line(node)))

    def _reassigned(self, node: Node) -> Body:
        """Counters, flags and logs that this changes no longer have the value that they began with."""
        names = dict.fromkeys(map("".join, _CHANGED.findall(text(node))))
        return tuple(Bind(Expr("name", name), Expr("other", f"changed {name}")) for name in names)

    def _short_circuit(self, node: Node) -> Body:
        left, right = lower(field(node, "left")), self.read(field(node, "right"))
        if text(field(node, "operator")) == "&&":
            return (If(left, right),)
        return (*self.read(field(node, "left")), If(left, (), right))

    def _while(self, node: Node) -> Body:
        return (*self._reassigned(node), flow.repeated(node, lower, self.read(field(node, "body"))))

    def _case(self, node: Node) -> Body:
        body = self._all(node.children_by_field_name("body"))
        condition = Expr("other", "case", (lower(field(node, "value")),))
        return (If(condition, tuple(step for step in body if step != Jump(is_local=True))),)

    def _try(self, node: Node) -> Body:
        body = self.read(field(node, "body"))
        if clause := field(node, "handler"):
            name, handler = lower(field(clause, "parameter")), self.read(field(clause, "body"))
            if bodies.asserts(handler) and not bodies.asserts(body) and self._is_counted(node):
                body += (FAILURE,)
            if re.search(r"\b(done|reject)\(\w", text(clause)):
                handler = (FAILURE,)
            body = flow.attempted(body, None, name, handler, catches_failures=True)
        return body + self.read(field(node, "finalizer"))

    def _is_counted(self, node: Node) -> bool:
        return bool(_COUNTS.search(text(enclosing(node))))

    def _expression(self, node: Node) -> Body:
        if loop := iteration(node):
            head, inside = loop
            if inside.type not in FUNCTIONS:
                return (head._replace(body=self.read(inside)),)
            body: Body = (head._replace(body=bodies.inlined(self.function(inside))),)
            return (Swallow(body),) if text(inside).startswith("async") else body
        subtest = declaration(children(node)[0] if node.type == "await_expression" else node)
        if subtest and subtest.callback:
            return subtest.marks + subtest.repeated(bodies.inlined(self.test(subtest)))
        value = lower(node)
        if value.op == "call" and (kind := _MARKS.get(dotted(value.parts[0]))):
            is_conditional = kind is MarkKind.SKIP and value.parts[1:] and value.parts[1].op != "literal"
            return placed([Mark(skip_when(value.parts[1]) or kind if is_conditional else kind)], node)
        is_step = value.op == "call" and not claims(value) and links(value)[0].name != "expect"
        body = placed([Do(value)] * is_step, node) + self._effects(node)
        return (Swallow(body),) if self._is_ignored(node, value) else body

    def _is_ignored(self, node: Node, value: Expr) -> bool:
        """Whether the test passes although this fails: a promise that is dropped, or caught."""
        if value.op == "operator" and value.value == "void":
            return True
        chain = links(value)
        if any(
            helper.name == chain[0].name and flow.swallows_its_callback(helper) for helper in self.functions
        ):
            return True
        if chain[-1].name == "catch" and not re.search(
            r"\.catch\(.*\b(throw|done|fail|reject)\b", text(node), re.S
        ):
            handlers = list(callbacks(node))[-1:]
            return not any(bodies.asserts(self.function(handler)) for handler in handlers)
        is_dropped = (
            node.type != "await_expression" and node.parent and node.parent.type == "expression_statement"
        )
        is_deferred = any(link.name in _DEFERRED for link in chain) or text(node).startswith("(async")
        return bool(is_dropped and is_deferred and not _SIGNALS.search(text(enclosing(node))))

    def _effects(self, node: Node) -> Body:
        """The assertions and mocks of an expression, and what its callbacks do."""
        value = lower(node)
        found: list[Assert | Mock] = [*claims(value)]
        is_expected_to_fail = any(c.relation is Relation.RAISES and not c.negated for c in claims(value))
        if target := mocks.replaced(value, self._spies):
            found.append(Mock(target))
        for part in (
            value.parts[1:] if dotted(value.parts[0] if value.parts else NONE) == "Promise.all" else ()
        ):
            found += [claim for item in part.parts for claim in claims(item)]
        inside = tuple(step for function in callbacks(node) for step in self._callback(function))
        first_argument = next(callbacks(node), None)
        if is_expected_to_fail and first_argument and lower(first_argument) == Expr("other", "lambda"):
            inside = (Swallow(inside),)
        return inside + placed(found, node)

    def _callback(self, function: Node) -> Body:
        body = bodies.inlined(self.function(function))
        call = function.parent.parent if function.parent else None
        promise, method = (field(field(call, "function"), name) for name in ("object", "property"))
        if text(method) == "catch" and not self._is_counted(call or function):
            body = (If(flow.CAUGHT, body),)
        elif text(method) == "then" and function == children(function.parent)[0]:
            body = (*(Bind(result, lower(promise)) for result in parameters(function)[:1]), *body)
        changed = self._reassigned(function)
        return (*changed, *body, *changed) if flow.checks(body) else changed
