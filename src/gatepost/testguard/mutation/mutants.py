"""The mutants of a file. Each is one edit that a test ought to notice.

A test's assertion is turned against itself: if the tests still pass, it never ran or its failure was lost.
A guard or an assertion in the source is switched off: if they still pass, none of them needs it.
"""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from gatepost.testguard.cheats import source
from gatepost.testguard.languages import language_of
from gatepost.testguard.readers.trees import children, descendants, field, line, text


class Mutant(NamedTuple):
    path: str
    lines: range  # of the assertion, or of the guard up to its exit
    kind: str  # "assertion" or "guard"
    before: str
    after: str
    start: int  # in bytes

    def apply(self, code: bytes) -> bytes:
        return code[: self.start] + self.after.encode() + code[self.start + len(self.before.encode()) :]


class _Edit(NamedTuple):
    target: Node
    after: str
    last: Node  # where the mutant's lines end


class _Spelling(NamedTuple):
    """Each keeps the original in `{}` where a compiler would miss the names that it uses."""

    inverted: str
    never: str
    always: str
    failing: str
    nothing: str


_SPELLINGS = {
    "python": _Spelling(
        "not ({})", "({}) and False", "({}) or True", 'raise AssertionError("mutant")', "pass"
    ),
    "javascript": _Spelling(
        "(!{})", "({} && false)", "", 'void (() => { throw new Error("mutant"); })()', "void 0"
    ),
    "go": _Spelling("!({})", "({}) && false", "", 'func() { {}; panic("mutant") }()', "_ = func() { {} }"),
    "rust": _Spelling(
        "!({})", "({}) && false", "", 'if true { panic!("mutant") } else { {} }', "if false { {} }"
    ),
    "java": _Spelling(
        "(!({}))",
        "({} && false)",
        "({}) || true",
        '{ if (true) throw new AssertionError("mutant"); {} }',
        "{ }",
    ),
}
_ASSERTS = re.compile(r"(await )?([\w.]+\.)?((debug_)?assert\w*[!(.]|expect[(.]|require\.[A-Z]|verify\()")
_REPORTS = re.compile(r"(\w+\.(Error|Fatal|Fail)\w*|(\w+\.)?fail)\(|panic!|raise AssertionError|throw ")
_LEAVES = re.compile(r"(return|raise|throw|continue|break|panic|bail|Err|[\w.:]*([eE]xit|abort|Fatal\w*))\b")
_RAISES = re.compile(r"(pytest\.)?raises|self\.assertRaises\w*")
_MATCHER = re.compile(r"(?s)(expect\(.*\)\s*(?:\.(?:resolves|rejects)\s*)?)(\.not\s*)?(\.to[A-Z]\w*)")


def can_mutate(path: str) -> bool:
    return language_of(path) in _SPELLINGS


def find_mutants(path: str, code: str, *, is_test: bool) -> list[Mutant]:
    """Raises `Unreadable`."""
    spelling = _SPELLINGS[language_of(path) or ""]
    mutants = []
    pending = [(source.parse_source(path, code), is_test)]
    while pending:
        node, in_test = pending.pop()
        for target, after, last in _edits(node, spelling, in_test):
            kind = "guard" if node.type in source.IFS and not in_test else "assertion"
            lines = range(line(node), last.end_point[0] + 2)
            mutants.append(Mutant(path, lines, kind, text(target), after, target.start_byte))
        pending += [(child, in_test or source.is_inline_test(child)) for child in children(node)]
    return sorted(mutants, key=lambda mutant: mutant.start)


def _edits(node: Node, spelling: _Spelling, in_test: bool) -> Iterator[_Edit]:
    if node.type == "assert_statement":
        yield _edit(children(node)[0], spelling.inverted if in_test else spelling.always, node)
    elif node.type in source.IFS:
        condition, body = field(node, "condition"), source.statements(field(node, "consequence"))
        # Rust's `if let` binds names, so it cannot be wrapped.
        if condition and body and not condition.type.startswith("let_"):
            if in_test and any(_REPORTS.match(text(statement)) for statement in body):
                yield _edit(condition, spelling.inverted, body[-1])
            elif not in_test and _LEAVES.match(text(body[-1])):
                yield _edit(condition, spelling.never, body[-1])
    elif in_test and node.type == "call" and _RAISES.fullmatch(text(field(node, "function"))):
        yield from (_Edit(error, "GeneratorExit", node) for error in children(field(node, "arguments"))[:1])
    elif _is_assertion_call(node):
        if in_test and (matcher := _matcher(node)):
            yield _Edit(*matcher, node)
        else:
            # Java has no expression that throws, so there the whole statement goes.
            target = node.parent if node.type == "method_invocation" and node.parent else node
            yield _edit(target, spelling.failing if in_test else spelling.nothing, node)


def _edit(target: Node, template: str, last: Node) -> _Edit:
    return _Edit(target, template.replace("{}", text(target)), last)


def _is_assertion_call(node: Node) -> bool:
    is_call = node.type in (
        "call",
        "call_expression",
        "await_expression",
        "macro_invocation",
        "method_invocation",
    )
    stands_alone = node.parent and node.parent.type in ("expression_statement", "block", "arrow_function")
    return bool(is_call and stands_alone and _ASSERTS.match(text(node)))


def _matcher(node: Node) -> tuple[Node, str] | None:
    """Jest's `.not`, added or taken away. Unlike a throw, it is lost with a promise that nobody awaits."""
    callee = next((part for part in descendants(node) if part.type == "member_expression"), None)
    found = _MATCHER.fullmatch(text(callee))
    if callee is None or found is None:
        return None
    return callee, f"{found[1]}{'' if found[2] else '.not'}{found[3]}"
