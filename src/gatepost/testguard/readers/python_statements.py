"""Lowers the body of a Python function."""

from __future__ import annotations

import ast
from collections.abc import Iterator, Sequence

from gatepost.testguard.folding import literal, opaque, operation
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
    Mock,
    Relation,
    Statement,
    Swallow,
)
from gatepost.testguard.readers import python_calls as calls
from gatepost.testguard.readers.python_expressions import Source

Definition = ast.FunctionDef | ast.AsyncFunctionDef
_CATCHES_FAILURE = frozenset({"AssertionError", "Exception", "BaseException", "failureException"})


class Lowering:
    """Lowers statements, and gathers the functions that it meets in `functions`."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.functions: list[Function] = []
        self.suite = ""  # the prefix of the functions that are being gathered

    def function(self, node: Definition) -> Function:
        arguments = node.args
        positional = [*arguments.posonlyargs, *arguments.args]
        names = [argument.arg for argument in positional if argument.arg not in ("self", "cls")]
        names += [f"*{arguments.vararg.arg}"] if arguments.vararg else []
        names += [argument.arg for argument in arguments.kwonlyargs]
        defaults = [
            *zip(reversed(positional), reversed(arguments.defaults), strict=False),
            *zip(arguments.kwonlyargs, arguments.kw_defaults, strict=True),
        ]
        prologue = [
            Bind(Expr("name", argument.arg), opaque("default", self.source.lower(value)))
            for argument, value in defaults
            if value
        ]
        return Function(self.suite + node.name, tuple(names), (*prologue, *self.block(node.body)))

    def block(self, nodes: Sequence[ast.stmt]) -> Body:
        return tuple(statement for node in nodes for statement in (*self._walruses(node), *self._lower(node)))

    def _lower(self, node: ast.stmt) -> Sequence[Statement]:
        lower = self.source.lower
        match node:
            case ast.Assert(test):
                return self._assert(test, node)
            case ast.Expr(value):
                return self._effect(value, node)
            case ast.Assign(targets, value):
                return [statement for target in targets for statement in self._assign(target, value, node)]
            case ast.AnnAssign(target, _, ast.expr() as value):
                return self._assign(target, value, node)
            case ast.AugAssign(target, symbol, value):
                return [Bind(lower(target), lower(ast.BinOp(target, symbol, value)), node.lineno)]
            case ast.ImportFrom(_, aliases):
                return [Bind(Expr("name", it.asname), Expr("name", it.name)) for it in aliases if it.asname]
            case ast.Return(value):
                return [Jump(lower(value) if value else None)]
            case ast.Break() | ast.Continue():
                return [Jump(opaque("break") if isinstance(node, ast.Break) else None, is_local=True)]
            case ast.Raise(error):
                mark = calls.read_called_mark(self.source, error) if error else None
                return [mark or self._located(calls.FAILURE, node)] if error else []
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                return list(self._nested(node))
        return self._compound(node)

    def _compound(self, node: ast.stmt) -> Sequence[Statement]:
        lower = self.source.lower
        match node:
            case ast.If(test, body, otherwise):
                return [If(lower(test), self.block(body), self.block(otherwise))]
            case ast.For() | ast.AsyncFor():
                loop = Loop(lower(node.target), lower(node.iter), self.block(node.body))
                otherwise_taken = If(opaque("exhausted"), self.block(node.orelse))
                return [loop, otherwise_taken] if node.orelse else [loop]
            case ast.While(test, body):
                return [Loop(Expr("name", "_"), opaque("while"), (If(lower(test), self.block(body)),))]
            case ast.With(items, body) | ast.AsyncWith(items, body):
                return self._with(items, body)
            case ast.Try() | ast.TryStar():
                tried = self._try(node)
                discards_errors = any(isinstance(part, ast.Return) for part in node.finalbody)
                return [*((Swallow(tried),) if discards_errors else tried), *self.block(node.finalbody)]
            case ast.Match(subject, cases):
                return [
                    If(opaque("case", lower(subject), lower(c.pattern)), self.block(c.body)) for c in cases
                ]
        return []

    def _located(self, claim: Assert, node: ast.stmt | ast.expr) -> Assert:
        line, text = self.source.locate(node)
        return claim._replace(line=line, text=text)

    def _walruses(self, node: ast.stmt) -> list[Statement]:
        if not isinstance(node, ast.Assert | ast.If | ast.While):
            return []
        found = [part for part in ast.walk(node.test) if isinstance(part, ast.NamedExpr)]
        return [Bind(self.source.lower(part.target), self.source.lower(part.value)) for part in found]

    def _assert(self, test: ast.expr, node: ast.stmt) -> Body:
        match test:
            case ast.Call(ast.Name("all"), [ast.GeneratorExp(claim, loops) | ast.ListComp(claim, loops)]):
                return self._comprehension(loops, self._assert(claim, node))
        return (self._located(Assert(Relation.TRUE, self.source.lower(test)), node),)

    def _comprehension(self, loops: list[ast.comprehension], body: Body) -> Body:
        lower = self.source.lower
        for loop in reversed(loops):
            if loop.ifs:
                body = (If(operation("and", *map(lower, loop.ifs)), body),)
            body = (Loop(lower(loop.target), lower(loop.iter), body),)
        return body

    def _effect(self, value: ast.expr, node: ast.stmt) -> Body:
        source = self.source
        match value:
            case ast.Await(inner):
                return self._effect(inner, node)
            case ast.Yield(inner):  # A fixture's tear-down is no part of the test.
                return (Jump(source.lower(inner)),)
            case ast.ListComp(inner, loops):
                return self._comprehension(loops, self._effect(inner, node))
            case ast.Call() if special := calls.read_called_mark(source, value) or calls.read_patch(
                source, value
            ):
                return (special,)
            case ast.Call() if not self._is_ours(value):
                if claim := calls.read_assertion(source, value):
                    return (self._located(claim, node),)
                if source.last_word(value).lstrip("_").startswith(("assert", "fnmatch_lines")):
                    return (self._located(calls.unknown_assertion(source.lower(value)), node),)
                if source.dotted(value) in ("sys.exit", "os._exit", "exit"):
                    return (Jump(),)
        return (Do(source.lower(value), *source.locate(node)),)

    def _is_ours(self, call: ast.Call) -> bool:
        """The file's own `assert_valid`, or an `assertEqual` that it overrides, is followed."""
        match call.func:
            case ast.Name(name) | ast.Attribute(ast.Name("self"), name):
                return name in self.source.defined
        return False

    def _assign(self, target: ast.expr, value: ast.expr, node: ast.stmt) -> list[Statement]:
        source = self.source
        if mark := calls.read_called_mark(source, value):
            return [mark]
        bind = Bind(source.lower(target), source.lower(value), node.lineno)
        if isinstance(value, ast.Call) and calls.expects_error(source, value):
            return [*self._effect(value, node)]
        if patch := calls.read_patch(source, value):
            return [patch, bind._replace(value=opaque("mock", patch.target))]
        if isinstance(target, ast.Attribute) and target.attr == "return_value":
            return [Mock(source.lower(target.value), *source.locate(node)), bind]
        root = target
        while isinstance(root, ast.Attribute):
            root = root.value
        is_imported = isinstance(root, ast.Name) and root.id in source.imports
        is_stand_in = isinstance(value, ast.Lambda) or source.last_word(value).endswith("Mock")
        is_foreign = root is not target and source.dotted(getattr(target, "value", target)) != "self"
        if (is_imported and (is_foreign or is_stand_in)) or (is_foreign and is_stand_in):
            return [Mock(bind.target, *source.locate(node))]
        return [bind]

    def _nested(self, node: Definition | ast.ClassDef) -> Iterator[Statement]:
        """Its assertions count only where it is called; what it may change is no longer known."""
        if isinstance(node, Definition):
            self.functions.append(self.function(node))
        for part in ast.walk(node):
            match part:
                case ast.Nonlocal(names):
                    changed = [Expr("name", name) for name in names]
                case ast.Attribute(ast.Name(name), "append" | "add" | "extend" | "update") | ast.Subscript(
                    ast.Name(name), _, ast.Store()
                ):
                    changed = [Expr("name", name)]
                case _:
                    continue
            yield from (Do(opaque("assignment", name)) for name in changed)

    def _with(self, items: list[ast.withitem], body: list[ast.stmt]) -> Body:
        if not items:
            return self.block(body)
        source, context = self.source, items[0].context_expr
        inner = self._with(items[1:], body)
        value = source.lower(context)
        opening: Body = ()
        if calls.expects_error(source, context):
            is_broad = isinstance(context, ast.Call) and context.args and self._catches(context.args[0])
            subject, rest = _last_action(inner)
            if inner and isinstance(inner[-1], Bind):  # After a warning, the variable has its value.
                rest = inner
            inner = (
                (Swallow(inner if isinstance(inner[-1], Assert) else rest),) if is_broad and inner else rest
            )
            inner += (self._located(calls.read_raises(source, context, subject), context),)
            value = opaque("error")
        elif patch := calls.read_patch(source, context):
            opening, value = (patch,), opaque("mock", patch.target)
        elif source.last_word(context) == "suppress" and isinstance(context, ast.Call):
            return (Swallow(inner),) if any(map(self._catches, context.args)) else inner
        elif source.last_word(context) == "subTest" or source.dotted(context) == "subtests.test":
            return inner
        elif source.last_word(context).startswith("assert"):
            opening = (self._located(calls.unknown_assertion(value), context),) if value.parts else ()
        elif not items[0].optional_vars:
            opening = (Do(value, *source.locate(context)),)
        if target := items[0].optional_vars:
            opening += (Bind(source.lower(target), value, context.lineno),)
        return (*opening, *inner)

    def _try(self, node: ast.Try | ast.TryStar) -> Body:
        body, otherwise = self.block(node.body), self.block(node.orelse)
        if node.handlers and any(map(_is_failure, (*body[-1:], *otherwise[:1]))):
            return self._expected_error(node.handlers[0], tuple(s for s in body if not _is_failure(s)))
        handled: list[Statement] = []
        is_swallowed = False
        for handler in node.handlers:
            recovery = self.block(handler.body)
            fails = any(isinstance(part, ast.Raise) for part in handler.body) or any(
                map(_is_failure, recovery)
            )
            if fails and not any(isinstance(part, Mark) for part in recovery):
                continue
            is_swallowed |= self._catches(handler.type)
            handled.append(If(opaque("caught", self.source.lower(handler.type)), recovery))
        return (*((Swallow(body),) if is_swallowed else body), *handled, *otherwise)

    def _expected_error(self, handler: ast.ExceptHandler, body: Body) -> Body:
        """`try: f(); fail()` with `except Error:` is `raises(Error)`, spelt out."""
        subject, before = _last_action(body)
        error = self.source.lower(handler.type) if handler.type else None
        claim = Assert(Relation.RAISES, subject, error, line=handler.lineno)
        text = self.source.locate(handler)[1].partition("\n")[0]
        caught = Bind(Expr("name", handler.name or "_"), opaque("error"))
        recovery = tuple(part for part in self.block(handler.body) if not isinstance(part, Jump))
        return (*before, claim._replace(text=text), caught, *recovery)

    def _catches(self, errors: ast.expr | None) -> bool:
        """Whether catching these catches a failed assertion."""
        if isinstance(errors, ast.Tuple):
            return any(map(self._catches, errors.elts))
        return errors is None or self.source.last_word(errors) in _CATCHES_FAILURE


def _is_failure(statement: Statement) -> bool:
    return isinstance(statement, Assert) and statement[:4] == calls.FAILURE[:4]


def _last_action(body: Body) -> tuple[Expr, Body]:
    """What is expected to raise, and the statements to keep beside it."""
    for position in reversed(range(len(body))):
        match body[position]:
            case Do(value) | Bind(_, value):
                return value, (*body[:position], *body[position + 1 :])
            case Assert(Relation.RAISES, subject):
                return subject, body
            case claim if _is_failure(claim):
                return literal(None), body[:position]
            case Assert(subject=subject):
                return subject, body[:position]
    return opaque("block"), body
