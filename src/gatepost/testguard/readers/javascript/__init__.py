"""Reads JavaScript and TypeScript tests: jest, vitest, mocha, node:test, ava and tape."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from gatepost.testguard.outline import (
    Bind,
    Body,
    Function,
    Jump,
    Loop,
    Mark,
    MarkKind,
    Mock,
    Outline,
    TestCase,
    Unreadable,
)
from gatepost.testguard.readers import bodies, trees
from gatepost.testguard.readers.javascript.declarations import declaration, skip_when
from gatepost.testguard.readers.javascript.expressions import FUNCTIONS, lower
from gatepost.testguard.readers.javascript.shapes import defined_function, iteration
from gatepost.testguard.readers.javascript.statements import Statements
from gatepost.testguard.readers.trees import children, descendants, field, line

_HOOK = re.compile(r"(?:test\.)?(?:serial\.)?(?:(?P<before>before|setup)|after|teardown)(?:Each|All)?")
_DECLARES = re.compile(r"\b[xf]?(it|test|specify|describe|context|suite)\b")  # a cheap first look
# The runner's own function, or a built-in matcher, replaced for the whole file.
_REPLACED = re.compile(
    r"\b(?:it|test|describe) = \w+\.(?:skip|todo)\b|\b(?:skip|todo|xit|xtest) as (?:it|test)\b"
    r"|expect\.extend\(\{\s*to(?:Be|Equal|StrictEqual|Throw)\b"
)
_RUNNER_NAMES = frozenset("expect assert it test describe".split())


def read(path: str, text: str) -> Outline:
    root = _parse(path, text)
    collector = _Collector(text)
    tests = tuple(collector.block(root, _Scope()))
    functions = tuple(collector.statements.functions)
    shams = [function.name for function in functions if _is_sham(function)] + _REPLACED.findall(text)
    shadows = tuple(Mark(MarkKind.SHADOWED, 1, sham) for sham in shams)
    return Outline(
        tuple(t._replace(marks=t.marks + shadows) for t in tests), functions, tuple(collector.constants)
    )


def _parse(path: str, text: str) -> Node:
    import tree_sitter_javascript
    import tree_sitter_typescript

    if path.endswith(("ts", "tsx")):
        is_tsx = path.endswith("x")
        grammar = (
            tree_sitter_typescript.language_tsx if is_tsx else tree_sitter_typescript.language_typescript
        )
        return trees.parse(grammar(), text)
    try:
        return trees.parse(tree_sitter_javascript.language(), text)
    except Unreadable:  # Flow's annotations are close enough to TypeScript's
        return trees.parse(tree_sitter_typescript.language_tsx(), text)


def _is_sham(function: Function) -> bool:
    """A local `expect` or `it` that does nothing."""
    return function.name in _RUNNER_NAMES and all(isinstance(step, Jump) for step in function.body)


class _Scope(NamedTuple):
    """What a test inherits from the suites, loops and conditions around it."""

    titles: tuple[str, ...] = ()
    marks: tuple[Mark, ...] = ()
    before: tuple[Body | Loop, ...] = ()  # outermost first; a loop takes in all that follows it
    after: Body = ()

    def marked(self, kind: MarkKind | None, node: Node) -> _Scope:
        mark = [Mark(kind, line(node), trees.text(node).partition("\n")[0])] if kind else []
        return self._replace(marks=(*self.marks, *mark))

    def within(self, layer: Body | Loop | None) -> _Scope:
        return self._replace(before=(*self.before, layer)) if layer else self

    def around(self, body: Body) -> Body:
        body += self.after
        for layer in reversed(self.before):
            body = (layer._replace(body=body),) if isinstance(layer, Loop) else layer + body
        return body


class _Collector:
    def __init__(self, source: str) -> None:
        self.statements = Statements()
        self.constants: list[Bind] = []
        self._source = source

    def block(self, block: Node, scope: _Scope) -> Iterator[TestCase]:
        """Hooks and variables serve every test of a block, wherever in it they stand."""
        holders: list[tuple[Node, _Scope]] = []
        reached = _Scope()
        before: Body = ()
        hooks: Body = ()
        for node in children(block):
            if hook := self._hook(node):
                is_before, body = hook
                hooks += body * is_before
                scope = scope._replace(after=scope.after + body * (not is_before and bodies.asserts(body)))
            elif _DECLARES.search(trees.text(node)) and any(map(declaration, descendants(node))):
                holders.append((node, reached))
            else:
                body = self.statements.read(node)
                before += tuple(step for step in body if isinstance(step, Bind | Mock | Mark))
                if any(isinstance(step, Jump) for step in bodies.statements(body)):
                    is_certain = node.type == "return_statement"
                    reached = reached.marked(MarkKind.SKIP if is_certain else MarkKind.CONDITIONAL_SKIP, node)
        if not block.parent:
            self.constants += [step for step in before if isinstance(step, Bind)]
            before = tuple(step for step in before if not isinstance(step, Bind))
        scope = scope.within(before + hooks)
        for node, reached in holders:
            yield from self._tests(node, scope._replace(marks=scope.marks + reached.marks))

    def _hook(self, statement: Node) -> tuple[bool, Body] | None:
        """Whether it runs before the tests, and what it does."""
        for call in children(statement)[:1]:
            hook = _HOOK.fullmatch(trees.text(field(call, "function")))
            for function in children(field(call, "arguments"))[:2]:
                if hook and function.type in FUNCTIONS:
                    return bool(hook["before"]), bodies.inlined(self.statements.function(function))
        return None

    def _tests(self, node: Node | None, scope: _Scope) -> Iterator[TestCase]:
        if not node:
            return
        if declared := declaration(node):
            scope = scope.within(declared.table)
            scope = scope._replace(titles=(*scope.titles, declared.title), marks=scope.marks + declared.marks)
            if declared.is_suite:
                yield from self._tests(declared.callback, scope)
            else:
                body = scope.around(self.statements.test(declared))
                yield TestCase(" > ".join(scope.titles), line(node), body, scope.marks)
        elif loop := iteration(node):
            yield from self._tests(loop[1], scope.within(loop[0]))
        elif node.type == "if_statement":
            condition = lower(field(node, "condition"))
            for branch, is_skipped_if in (("consequence", False), ("alternative", True)):
                yield from self._tests(
                    field(node, branch), scope.marked(skip_when(condition, is_skipped_if), node)
                )
        elif node.type == "statement_block":
            yield from self.block(node, scope)
        else:
            if self._is_unused_function(node):
                scope = scope.marked(MarkKind.NOT_COLLECTED, node)
            for child in children(node):
                yield from self._tests(child, scope)

    def _is_unused_function(self, node: Node) -> bool:
        defined = defined_function(node)
        if not defined:
            return False
        name = re.escape(defined[0])
        return len(re.findall(rf"\b{name}\b|\bexport\b.*(?=\b{name}\b)", self._source)) == 1
