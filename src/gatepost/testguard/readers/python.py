"""Reads pytest and unittest files: which tests are collected, with what marks, set-up and tables."""

from __future__ import annotations

import ast
import posixpath
import re
import warnings
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gatepost.testguard.folding import listed, negation, opaque
from gatepost.testguard.outline import (
    Bind,
    Body,
    Do,
    Expr,
    Function,
    If,
    Loop,
    Mark,
    MarkKind,
    Outline,
    TestCase,
    Unreadable,
)
from gatepost.testguard.readers.python_calls import read_decorating_mark, read_patch
from gatepost.testguard.readers.python_expressions import Source, argument
from gatepost.testguard.readers.python_statements import Definition, Lowering

_TEST_FILE = re.compile(r"(?s)(test_.*|.*_tests?|tests?)\.py")
_SET_UP = frozenset(
    "setUpModule setup_module setup_function setUpClass setup_class setUp asyncSetUp setup_method".split()
)
_TEAR_DOWN = re.compile("(?i)(async)?tear_?down|pytest_|__")


def read(path: str, text: str) -> Outline:
    try:
        with warnings.catch_warnings(action="ignore"):
            module = ast.parse(text.removeprefix("\ufeff"))
        return _Reader(text, module).read(posixpath.basename(path))
    except (SyntaxError, ValueError, RecursionError) as error:
        raise Unreadable(f"{path}: {error}") from error


class _Suite(NamedTuple):
    """What a module or class hands down to its tests."""

    prefix: str = ""
    marks: tuple[Mark, ...] = ()
    decorators: tuple[ast.expr, ...] = ()
    set_up: Body = ()

    def marked(self, kind: MarkKind, line: int, text: str) -> _Suite:
        return self._replace(marks=(*self.marks, Mark(kind, line, text)))


class _Reader:
    def __init__(self, text: str, module: ast.Module) -> None:
        self.module, self.source = module, Source(text, module)
        self.lowering = Lowering(self.source)
        self.classes = {node.name: node for node in module.body if isinstance(node, ast.ClassDef)}

    def read(self, filename: str) -> Outline:
        suite = _Suite()
        is_discovered = filename.startswith("test") and "TestCase" in self.source.mentioned
        if not (_TEST_FILE.fullmatch(filename) or is_discovered):
            suite = suite.marked(MarkKind.NOT_COLLECTED, 1, filename)
        top = self.lowering.block(_plain(self.module.body))
        constants = tuple(statement for statement in top if isinstance(statement, Bind))
        set_up = tuple(statement for statement in top if not isinstance(statement, Bind | Do))
        tests = tuple(self._members(self.module.body, suite._replace(set_up=set_up)))
        return Outline(tests, tuple(self.lowering.functions), (*constants, *self._fixture_tables()))

    def _members(self, nodes: Sequence[ast.stmt], suite: _Suite) -> Iterator[TestCase]:
        suite = self._configured(nodes, suite)
        members = list(self._definitions(nodes))
        last = {name: node for node in nodes for name in _names_bound(node)}
        for node, conditions in members:
            own = suite._replace(set_up=(*conditions, *suite.set_up))
            if (winner := last.get(node.name, node)) is not node and not conditions:
                kind = (
                    MarkKind.SHADOWED
                    if isinstance(winner, Definition | ast.ClassDef)
                    else MarkKind.NOT_COLLECTED
                )
                own = own.marked(kind, *self._heading(winner))
            if isinstance(node, ast.ClassDef):
                yield from self._class(node, own)
                continue
            self.lowering.suite = suite.prefix
            if not node.name.startswith("test") or node.name in self.source.mentioned or self._fixture(node):
                self.lowering.functions.append(self._helper(node))
            if self._looks_like_test(node):
                yield self._test(node, own)

    def _definitions(
        self, nodes: Sequence[ast.stmt], conditions: Body = ()
    ) -> Iterator[tuple[Definition | ast.ClassDef, Body]]:
        """Each with the skips that stand for the `if` statements around it."""
        for node in nodes:
            if isinstance(node, Definition | ast.ClassDef):
                yield node, conditions
            elif isinstance(node, ast.If):
                skip, holds = (Mark(MarkKind.SKIP, *self._heading(node)),), self.source.lower(node.test)
                yield from self._definitions(node.body, (*conditions, If(negation(holds), skip)))
                yield from self._definitions(node.orelse, (*conditions, If(holds, skip)))
            elif isinstance(node, ast.Try | ast.With):
                yield from self._definitions(node.body, conditions)

    def _configured(self, nodes: Sequence[ast.stmt], suite: _Suite) -> _Suite:
        for node in nodes:
            match node:
                case ast.Assign([ast.Name("pytestmark")], marks):
                    suite = suite._replace(decorators=(*suite.decorators, marks))
                case ast.Assign([ast.Name("__test__")], ast.Constant(value)) if not value:
                    suite = suite.marked(MarkKind.NOT_COLLECTED, *self._heading(node))
                case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                    autouse = (fixture := self._fixture(node)) and argument(fixture, None, "autouse")
                    if name in _SET_UP or getattr(autouse, "value", False):
                        suite = suite._replace(set_up=(*suite.set_up, _request(name)))
        return suite

    def _class(self, node: ast.ClassDef, suite: _Suite) -> Iterator[TestCase]:
        lineage = self._lineage(node)
        bases = [self.source.last_word(base) for ancestor in lineage for base in ancestor.bases]
        is_unittest = any(re.search("Test|Case", base) and base not in self.classes for base in bases)
        members: list[ast.stmt] = []
        for ancestor in lineage:
            overridden = {name for member in members for name in _names_bound(member)}
            members[:0] = [member for member in ancestor.body if overridden.isdisjoint(_names_bound(member))]
        has_constructor = any("__init__" in _names_bound(member) for member in members)
        if not is_unittest and (has_constructor or not node.name.startswith("Test")):
            if node.name in self.source.mentioned:  # a mixin, read with its heirs, or a stand-in
                return
            suite = suite.marked(MarkKind.NOT_COLLECTED, *self._heading(node))
        fields = [
            field._replace(target=Expr("attribute", field.target.value, (Expr("name", "self"),)))
            for field in self.lowering.block(_plain(members))
            if isinstance(field, Bind)
        ]
        decorators = (*suite.decorators, *node.decorator_list)
        yield from self._members(
            members,
            _Suite(f"{suite.prefix}{node.name} > ", suite.marks, decorators, (*suite.set_up, *fields)),
        )

    def _lineage(self, node: ast.ClassDef) -> list[ast.ClassDef]:
        lineage = [node]
        for heir in lineage:
            parents = (self.classes.get(self.source.dotted(base)) for base in heir.bases)
            lineage += [parent for parent in parents if parent and parent not in lineage]
        return lineage

    def _fixture(self, node: Definition) -> ast.expr | None:
        return next((mark for mark in node.decorator_list if self.source.last_word(mark) == "fixture"), None)

    def _helper(self, node: Definition) -> Function:
        function = self.lowering.function(node)
        if not self._fixture(node):
            return function
        param = Bind(Expr("name", "request.param"), Expr("name", f"{node.name}.param"))
        return Function(function.name, (), (*map(_request, function.parameters), param, *function.body))

    def _looks_like_test(self, node: Definition) -> bool:
        if node.name.startswith("test"):
            return True
        if (
            node.name in self.source.mentioned
            or node.name in _SET_UP
            or _TEAR_DOWN.match(node.name)
            or self._fixture(node)
        ):
            return False
        return "test" in node.name.lower() or any(isinstance(part, ast.Assert) for part in node.body)

    def _test(self, node: Definition, suite: _Suite) -> TestCase:
        if not node.name.startswith("test") or any(map(_is_yield, node.body)):
            suite = suite.marked(MarkKind.NOT_COLLECTED, *self._heading(node))
        self.lowering.suite = f"{suite.prefix}{node.name} > "
        function, marks = self.lowering.function(node), list(suite.marks)
        # Each row of a table is a fresh test, so it asks for its fixtures anew.
        body: Body = (*suite.set_up, *map(_request, function.parameters), *function.body)
        for written in reversed((*suite.decorators, *node.decorator_list)):
            for decorator in self.source.marks_in(written):
                found = read_decorating_mark(self.source, decorator)
                if found and found[1] == Expr("literal", True):
                    marks.append(found[0])
                else:
                    body = (If(found[1], found[:1]), *body) if found else self._decorated(decorator, body)
        for name in function.parameters:  # A fixture with `params`, here or in conftest, repeats its tests.
            body = (Loop(Expr("name", f"{name}.param"), Expr("name", f"{name}.params"), body),)
        return TestCase(suite.prefix + node.name, node.lineno, body, tuple(marks))

    def _fixture_tables(self) -> Iterator[Bind]:
        for node in self.module.body:
            if isinstance(node, Definition) and (rows := argument(self._fixture(node), None, "params")):
                yield Bind(Expr("name", f"{node.name}.params"), self.source.lower(rows))

    def _decorated(self, decorator: ast.expr, body: Body) -> Body:
        if patch := read_patch(self.source, decorator):
            return (patch, *body)
        word = self.source.last_word(decorator)
        if word == "usefixtures" and isinstance(decorator, ast.Call):
            return (*(_request(str(self.source.lower(name).value)) for name in decorator.args), *body)
        names, rows = argument(decorator, 0, "argnames"), argument(decorator, 1, "argvalues")
        if word != "parametrize" or not names or not rows:
            return body
        given = self.source.lower(names)
        words = ",".join(str(part.value) for part in given.parts or [given]).replace(",", " ").split()
        targets = [Expr("name", word) for word in words]
        target = targets[0] if len(targets) == 1 and not given.parts else listed(*targets)
        return (Loop(target, self.source.lower(rows), body),)

    def _heading(self, node: ast.stmt) -> tuple[int, str]:
        line, text = self.source.locate(node)
        return line, text.partition("\n")[0]


def _request(fixture: str) -> Bind:
    return Bind(Expr("name", fixture), opaque("fixture", Expr("name", fixture)))


def _plain(nodes: Sequence[ast.stmt]) -> list[ast.stmt]:
    return [node for node in nodes if not isinstance(node, Definition | ast.ClassDef)]


def _is_yield(node: ast.stmt) -> bool:
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Yield)


def _names_bound(node: ast.stmt) -> list[str]:
    """What a statement defines, replaces, deletes or switches off."""
    match node:
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name) | ast.ClassDef(name):
            return [name]
        case ast.Assign([ast.Attribute(ast.Name(name), "__test__")], ast.Constant(False)):
            return [name]
        case ast.Assign(targets) | ast.Delete(targets):
            return [target.id for target in targets if isinstance(target, ast.Name)]
    return []
