"""Reads Java tests: JUnit 3, 4 and 5."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

import tree_sitter_java
from tree_sitter import Node

from gatepost.testguard.outline import Bind, Body, Do, Expr, Function, Loop, Mark, MarkKind, Outline, TestCase
from gatepost.testguard.readers import bodies, flow, trees
from gatepost.testguard.readers.java.expressions import lower
from gatepost.testguard.readers.java.markers import annotations_of, marks, modifiers, rows
from gatepost.testguard.readers.java.statements import Statements
from gatepost.testguard.readers.trees import children, descendants, field, line

_TEST = re.compile(r"\w*Test|TestFactory|TestTemplate|Theory|Property")
_SET_UP = frozenset("Before BeforeEach BeforeAll BeforeClass BeforeMethod setUp".split())
_TEAR_DOWN = frozenset("After AfterEach AfterAll AfterClass AfterMethod tearDown".split())
_CLASSES = ("class_declaration", "interface_declaration")


def read(path: str, text: str) -> Outline:
    return _File(trees.parse(tree_sitter_java.language(), text), text).outline()


def _name(node: Node) -> str:
    return trees.text(field(node, "name"))


def _parameters(method: Node) -> tuple[str, ...]:
    return tuple(_name(node) or _name(children(node)[-1]) for node in children(field(method, "parameters")))


def _labels(declaration: Node) -> set[str]:
    """Its keywords and the names of its annotations."""
    return {node.type for node in modifiers(declaration)} | {a.name for a in annotations_of(declaration)}


def _members(owner: Node, *kinds: str) -> list[Node]:
    return [node for node in children(field(owner, "body") or owner) if node.type in kinds]


def _is_annotated_test(method: Node) -> bool:
    return any(_TEST.fullmatch(annotation.name) for annotation in annotations_of(method))


def _mark(kind: MarkKind, declaration: Node) -> Mark:
    return Mark(kind, line(field(declaration, "name") or declaration), _name(declaration))


def _with_expected_exception_rule(body: Body) -> Body:
    """JUnit 4's `thrown.expect(Error.class)`, said before the step that throws."""
    for at, step in enumerate(body):
        match step:
            case Do(Expr("call", _, [Expr("attribute", "expect"), Expr("name") as error])):
                return body[:at] + flow.raising(body[at + 1 :], error)
    return body


class _File:
    def __init__(self, root: Node, source: str) -> None:
        self._root = root
        self._is_junit3 = not re.search(r"import org\.(junit|testng)\.", source)
        self._uses = Counter(re.findall(r"\w+", source))
        self._methods = [node for node in self._methods_of(root) if not _is_annotated_test(node)]
        self._provided = {
            _name(method): lower(node)
            for method in self._methods
            for node in _members(method, "return_statement")
        }
        is_message_first = "jupiter.api.Assertions" not in source and "jupiter.api.*" not in source
        self._statements = Statements({*map(_name, self._methods)}, is_message_first=is_message_first)

    def outline(self) -> Outline:
        classes = _members(self._root, *_CLASSES)
        tests = (test for node in classes for test in self._tests(node, TestCase("", 0, ())))
        functions = (Function(_name(node), _parameters(node), self._body(node)) for node in self._methods)
        constants = (
            step
            for node in descendants(self._root)
            if node.type == "field_declaration" and "static" in _labels(node)
            for step in self._statements.read(node)
            if isinstance(step, Bind)
        )
        return Outline(tuple(tests), tuple(functions), tuple(constants))

    def _methods_of(self, owner: Node) -> Iterator[Node]:
        """Those that a test can call by their bare name: not the methods of its sample classes."""
        for node in _members(owner, *_CLASSES):
            methods = _members(node, "method_declaration")
            if owner == self._root or any(map(_is_annotated_test, methods)):
                yield from methods
            yield from self._methods_of(node)

    def _body(self, method: Node) -> Body:
        return self._statements.read(field(method, "body"))

    def _hooks(self, methods: list[Node], kinds: frozenset[str]) -> Body:
        hooks = (node for node in methods if kinds & {*_labels(node), _name(node) * self._is_junit3})
        return tuple(step for hook in hooks for step in flow.inlined(self._body(hook)))

    def _tests(self, owner: Node, outer: TestCase) -> Iterator[TestCase]:
        """`outer` has what the enclosing classes pass on: the start of the name, set-up and marks."""
        methods = _members(owner, "method_declaration")
        fields = (node for node in _members(owner, "field_declaration") if "static" not in _labels(node))
        set_up = tuple(step for node in fields for step in self._statements.read(node))
        suite = TestCase(
            f"{outer.name}{_name(owner)} > ",
            line(owner),
            outer.body + set_up + self._hooks(methods, _SET_UP),
            (*outer.marks, *marks(owner), *self._class_marks(owner, is_nested=bool(outer.name))),
        )
        tear_down = self._hooks(methods, _TEAR_DOWN)
        for method in methods:
            if (own_marks := self._method_marks(method, owner)) is not None:
                body = suite.body + self._test_body(method) + tear_down * bodies.asserts(tear_down)
                at = line(field(method, "name") or method)
                yield TestCase(suite.name + _name(method), at, body, suite.marks + own_marks)
        for inner in _members(owner, *_CLASSES):
            yield from self._tests(inner, suite)

    def _class_marks(self, owner: Node, *, is_nested: bool) -> Iterator[Mark]:
        labels = _labels(owner)
        if "private" in labels or (is_nested and not labels & {"Nested", "static"}):
            yield _mark(MarkKind.NOT_COLLECTED, owner)
        elif "abstract" in labels:  # runs only if some other class extends it
            yield _mark(MarkKind.CONDITIONAL_SKIP, owner)

    def _method_marks(self, method: Node, owner: Node) -> tuple[Mark, ...] | None:
        """None if it does not look like a test."""
        labels, name = _labels(method), _name(method)
        is_void = trees.text(field(method, "type")) == "void"
        is_plain = is_void and not _parameters(method)
        is_junit3 = self._is_junit3 and is_plain and name.startswith("test") and field(owner, "superclass")
        if _is_annotated_test(method) or is_junit3:
            is_collected = not labels & {"private", "static"} and (is_void or "TestFactory" in labels)
        elif is_plain and self._uses[name] == 1 and not {*labels, name} & {*_SET_UP, *_TEAR_DOWN, "Override"}:
            if not bodies.asserts(self._body(method)):
                return None
            is_collected = False
        else:
            return None
        return (*marks(method), *([] if is_collected else [_mark(MarkKind.NOT_COLLECTED, method)]))

    def _test_body(self, method: Node) -> Body:
        body = _with_expected_exception_rule(self._body(method))
        for annotation in annotations_of(method):
            if error := annotation.values.get("expected") or annotation.values.get("expectedExceptions"):
                body = flow.raising(body, error)
        if table := rows(method, self._provided):
            names = tuple(Expr("name", name) for name in _parameters(method))
            target = names[0] if len(names) == 1 else Expr("list", None, names)
            return (Loop(target, Expr("list", None, table), body),)
        return body
