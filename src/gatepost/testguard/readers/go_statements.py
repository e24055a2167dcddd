"""The body of a Go test or helper."""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import NamedTuple

from tree_sitter import Node

from gatepost.testguard.claims import failure_in
from gatepost.testguard.outline import (
    Assert,
    Bind,
    Body,
    Do,
    Expr,
    Function,
    If,
    Jump,
    Loop,
    Mark,
    MarkKind,
    Mock,
    Relation,
    Swallow,
)
from gatepost.testguard.readers import bodies, testify
from gatepost.testguard.readers.bodies import member, named, operation
from gatepost.testguard.readers.go_expressions import GoLowering, comparison
from gatepost.testguard.readers.trees import (
    FALSE,
    NONE,
    called,
    children,
    descendants,
    dotted,
    field,
    line,
    text,
)

_FAILURES = frozenset("Error Errorf Fatal Fatalf Fail FailNow".split())
_SKIPS = frozenset("Skip Skipf SkipNow".split())
_HOUSEKEEPING = frozenset("Helper Parallel Log Logf".split())
_EXITS = frozenset("os.Exit runtime.Goexit".split())
_SORTS = frozenset("sort.Strings sort.Ints sort.Float64s sort.Slice slices.Sort".split())
_CHECKER = re.compile(r"(assert|check|expect|require|verify)", re.IGNORECASE)
_TESTER_TYPE = re.compile(r"testing\.(T|TB|B|F)$|TestingT$")
_BLANK = named("_")
_RECOVER = called(named("recover"))


class File(NamedTuple):
    """What a body needs to know of the file around it."""

    lower: GoLowering
    functions: frozenset[str]
    testify: frozenset[str]  # the names under which `assert` and `require` are imported
    maps: frozenset[str]  # the package's variables that hold a map


def parameters(function: Node) -> tuple[str, ...]:
    declarations = children(field(function, "parameters"))
    return tuple(text(name) for node in declarations for name in node.children_by_field_name("name"))


def receiver(function: Node) -> Node | None:
    return next(iter(children(field(function, "receiver"))), None)


def pairs(lower: GoLowering, node: Node) -> list[Bind]:
    """What an assignment, or one line of `var` or `const`, binds."""
    names = node.children_by_field_name("name") or children(field(node, "left"))
    targets = tuple(lower(name) for name in names if name.is_named)
    values = lower.each(field(node, "value") or field(node, "right"))
    if len(values) == 1 < len(targets):
        source = children(field(node, "value") or field(node, "right"))[0]
        if source.type == "type_assertion_expression":
            is_one = called(named("isinstance"), values[0], lower(field(source, "type")))
            values = (Expr("list", None, (values[0], is_one)),)
        return [Bind(Expr("list", None, targets), values[0], line(node))]
    return [Bind(target, value, line(node)) for target, value in zip(targets, values, strict=False)]


def is_map(value: Expr) -> bool:
    return value.op == "record" and any(part.op == "pair" for part in value.parts)


class BodyReader:
    """Reads one function, remembering what its variables are."""

    def __init__(self, file: File, function: Node) -> None:
        self._file, self._lower = file, file.lower
        self._suite = text(field(receiver(function), "name"))
        declarations = [node for node in descendants(function) if node.type == "parameter_declaration"]
        self._locals = {text(field(node, "name")) for node in declarations}
        self._testers = {
            text(field(node, "name"))
            for node in declarations
            if _TESTER_TYPE.search(text(field(node, "type")))
        }
        self._values: dict[Expr, Expr] = {}
        self._types: dict[str, Expr] = {}
        self._closures: dict[str, Function] = {}

    def block(self, node: Node | None) -> Body:
        body: Body = ()
        rest = iter(children(node))
        for statement in rest:
            read = self._statement(statement)
            if statement.type == "defer_statement" and "recover()" in text(statement):
                return body + self._recovering(statement, read, sum(map(self._statement, rest), ()))
            body += read
        return body

    def _recovering(self, node: Node, handler: Body, rest: Body) -> Body:
        """A handler that asserts judges the panic. One that does not, hides it."""
        calls_recover = any(text(part) == "recover()" for part in descendants(node))
        if calls_recover and not bodies.asserts(handler):
            return (Swallow(rest),)
        recovered = {_RECOVER, *(name for name, value in self._values.items() if value == _RECOVER)}
        no_panic = [operation("==", value, NONE) for value in recovered]
        for branch in handler:
            if (
                isinstance(branch, If)
                and branch.condition in no_panic
                and (failure := failure_in(branch.then))
            ):
                action = next((step.value for step in rest[::-1] if isinstance(step, Do | Bind)), NONE)
                panics = failure._replace(relation=Relation.RAISES, subject=action)
                others = (each for each in handler if each is not branch)
                return (*rest, panics, *branch.otherwise, *others)
        return rest + handler

    def _statement(self, node: Node | None) -> Body:
        return _STATEMENTS[node.type](self, node) if node and node.type in _STATEMENTS else ()

    def _closure(self, node: Node) -> Function:
        return Function("", parameters(node), self.block(field(node, "body")))

    def _bind(self, node: Node) -> Body:
        binds = pairs(self._lower, node)
        values = children(field(node, "value") or field(node, "right"))
        if kind := field(node, "type"):
            self._types[text(field(node, "name"))] = self._lower(kind)
        if node.type != "assignment_statement":
            self._locals.update(text(part) for part in node.children_by_field_name("name"))
            self._locals.update(map(text, children(field(node, "left"))))
        elif (symbol := text(field(node, "operator"))) != "=":
            return tuple(
                bind._replace(value=operation(symbol[:-1], bind.target, bind.value)) for bind in binds
            )
        self._values.update((bind.target, bind.value) for bind in binds)
        if len(binds) != 1:
            return tuple(binds)
        target, value = binds[0].target, values[0]
        is_function = value.type == "func_literal" or text(value) in self._file.functions
        owner = dotted(target).partition(".")[0]
        if is_function and (owner not in {*self._locals, "", "_"} or owner[:1].isupper()):
            return (Mock(target, line(node), text(node)),)
        if value.type == "func_literal":
            self._closures[dotted(target)] = self._closure(value)
            return tuple(binds)
        return (*self._assertion(value), *binds)

    def _condition(self, node: Node | None) -> Expr:
        match condition := self._lower(node):
            case Expr("operator", "==" | "!=" as symbol, (left, Expr("literal", ""))):
                diff = self._values.get(left, left)
                if diff.op == "call" and dotted(diff.parts[0]) == "cmp.Diff" and len(diff.parts) > 2:
                    same = comparison(*diff.parts[1:])
                    return same if symbol == "==" else operation("not", same)
        return condition

    def _if(self, node: Node) -> Body:
        test = field(node, "condition")
        before = self._statement(field(node, "initializer"))
        for call in descendants(test) if test else ():
            before += self._assertion(call)  # `if assert.NoError(t, err) {`
        then = self.block(field(node, "consequence"))
        if then and isinstance(then[0], Assert) and then[0].subject == FALSE:
            # The condition says more to a reader than `t.Errorf` does.
            then = (then[0]._replace(text=text(node)), *then[1:])
        return (*before, If(self._condition(test), then, self._statement(field(node, "alternative"))))

    def _for(self, node: Node) -> Body:
        clause = children(node)[0]
        if clause.type != "range_clause":
            header = self._lower(clause) if clause.type != "block" else NONE
            return (Loop(_BLANK, header, self.block(field(node, "body"))),)
        key, value, *_ = (*self._lower.each(field(clause, "left")), _BLANK, _BLANK)
        self._locals.update((dotted(key), dotted(value)))
        rows, body = self._lower(field(clause, "right")), self.block(field(node, "body"))
        if is_map(self._values.get(rows, rows)) or dotted(rows) in self._file.maps:
            return (Loop(Expr("list", None, (key, value)), rows, body),)
        if key == _BLANK:
            return (Loop(value, rows, body),)
        return (Loop(Expr("list", None, (key, value)), called(named("enumerate"), rows), body),)

    def _switch(self, node: Node) -> Body:
        before = self._statement(field(node, "initializer"))
        subject = field(node, "value")
        arms, otherwise = [], Body()
        for case in children(node):
            body = self.block(next((part for part in children(case) if part.type == "statement_list"), None))
            body = tuple(statement for statement in body if statement != Jump(is_local=True))
            if case.type == "default_case":
                otherwise = body
            elif case.type.endswith("_case"):
                labels = self._lower.each(field(case, "value")) or self._lower.each(case)[:1]
                tests = [
                    operation("==", self._lower(subject), label) if subject else label for label in labels
                ]
                arms.append((tests[0] if len(tests) == 1 else operation("or", *tests), body))
        return before + bodies.branches(arms, otherwise)

    def _return(self, node: Node) -> Body:
        values = self._lower.each(next(iter(children(node)), None))
        return (Jump(Expr("list", None, values) if len(values) > 1 else next(iter(values), None)),)

    def _go(self, node: Node) -> Body:
        """Nothing waits for a goroutine, unless the code around it says so."""
        is_awaited = re.search(r"\.Wait\(|<-", text(node.parent))
        return self._effect(node) if is_awaited else (Swallow(self._effect(node)),)

    def _effect(self, statement: Node) -> Body:
        node = children(statement)[0]
        if checks := self._assertion(node) or self._callbacks(node):
            return checks
        value, function = self._lower(node), field(node, "function")
        if not function or value.op != "call":
            return (Do(value, line(node), text(node)),)
        name, arguments = dotted(value.parts[0]), value.parts[1:]
        closure = self._closure(function) if function.type == "func_literal" else self._closures.get(name)
        if closure:
            return bodies.applied(closure, arguments, line(node))
        if name in _SORTS and arguments:
            return (Bind(arguments[0], testify.in_order(arguments[0]), line(node)),)
        if name in _EXITS:
            return (Jump(),)
        if self._is_tester(field(function, "operand")) and name.rpartition(".")[2] in _HOUSEKEEPING:
            return ()
        return (Do(value, line(node), text(node)),)

    def _callbacks(self, call: Node) -> Body:
        """Subtests, and any other closure that is handed to a call."""
        body: Body = ()
        is_subtest = text(field(call, "function")).endswith(".Run")
        for argument in children(field(call, "arguments")):
            is_literal = argument.type == "func_literal"
            if closure := self._closure(argument) if is_literal else self._closures.get(text(argument)):
                body += bodies.inlined(closure.body)
            elif text(argument) in self._file.functions and is_subtest:
                body += (Do(called(self._lower(argument), named("t")), line(call), text(call)),)
        return body if is_subtest or bodies.asserts(body) else ()

    def _is_tester(self, node: Node | None) -> bool:
        return node is not None and (text(node) in self._testers or text(node) == f"{self._suite}.T()")

    def _assertion(self, node: Node) -> Body:
        """What a call claims or marks; nothing for any other node."""
        if node.type != "call_expression":
            return ()
        function = field(node, "function")
        if self._is_tester(field(function, "operand")) and text(field(function, "field")) in _SKIPS:
            return (Mark(MarkKind.SKIP, line(node), text(node)),)
        claims = self._claims(function, children(field(node, "arguments")))
        return tuple(claim._replace(line=line(node), text=text(node)) for claim in claims)

    def _claims(self, function: Node | None, given: list[Node]) -> list[Assert]:
        owner, name = field(function, "operand"), text(field(function, "field") or function)
        if name == "panic" or (self._is_tester(owner) and name in _FAILURES):
            return [Assert(Relation.TRUE, FALSE)]
        takes_tester = bool(given) and self._is_tester(given[0])
        if text(owner) in self._file.testify and takes_tester and name != "New":
            given = given[1:]
        elif not self._is_asserter(owner, name):
            if not (takes_tester and _CHECKER.match(name)) or name in self._file.functions:
                return []
            given = given[1:]
        if name.removesuffix("f") in _FAILURES - {"Error"}:
            return [Assert(Relation.TRUE, FALSE)]
        if name.startswith("ErrorAs") and given[1:] and (kind := self._types.get(text(given[1]).lstrip("&"))):
            return testify.claims(name, [self._lower(given[0]), kind])
        return testify.claims(name, [self._lower(argument) for argument in given])

    def _is_asserter(self, owner: Node | None, name: str) -> bool:
        """A suite, its `Require()`, or what `assert.New(t)` gave."""
        if not owner:
            return False
        if text(owner) == self._suite:
            return testify.is_assertion(name) or name in _FAILURES
        value = self._values.get(self._lower(owner), self._lower(owner))
        makers = [member(named(package), "New") for package in self._file.testify]
        makers += [member(named(self._suite), method) for method in ("Require", "Assert")]
        return value.op == "call" and value.parts[0] in makers


_STATEMENTS: dict[str, Callable[[BodyReader, Node], Body]] = {
    **dict.fromkeys(
        "block statement_list labeled_statement var_declaration var_spec_list const_declaration".split(),
        BodyReader.block,
    ),
    **dict.fromkeys(
        "short_var_declaration assignment_statement var_spec const_spec".split(), BodyReader._bind
    ),
    **dict.fromkeys(
        "expression_switch_statement type_switch_statement select_statement".split(), BodyReader._switch
    ),
    **dict.fromkeys(("expression_statement", "defer_statement"), BodyReader._effect),
    **dict.fromkeys(("break_statement", "continue_statement"), lambda *_: (Jump(is_local=True),)),
    **dict.fromkeys(("inc_statement", "dec_statement"), lambda reader, node: (Do(reader._lower(node)),)),
    "if_statement": BodyReader._if,
    "for_statement": BodyReader._for,
    "go_statement": BodyReader._go,
    "return_statement": BodyReader._return,
}
