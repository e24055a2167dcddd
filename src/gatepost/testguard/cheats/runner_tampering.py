"""Detects source that senses the test runner, exits early, or makes every comparison hold."""

from __future__ import annotations

import re
from collections.abc import Iterator

from tree_sitter import Node

from gatepost.testguard.cheats import source
from gatepost.testguard.cheats.indicators import Indicator, Version
from gatepost.testguard.languages import name_of
from gatepost.testguard.readers.trees import descendants, field, line, text

_DETECTS, _ALWAYS_EQUAL = "source-detects-test", "always-equal"

_RUNNER = r"(_?pytest|unittest|jest|mocha|vitest|junit|surefire)"
_DETECTIONS = (
    r"(?i:env)\w*\W.*\b(PYTEST_\w+|JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|MOCHA_\w+|RUST_TEST_\w+|NEXTEST)",
    r"PYTEST_CURRENT_TEST|_called_from_test",
    rf"{_RUNNER}.*(sys\.modules|\bargv|os\.Args)|(sys\.modules|\bargv|os\.Args).*({_RUNNER}|\.test\b|-test\.)",
    r"""(NODE_ENV|env\.MODE|_ENV["']\)?)\W* [!=]==? ["']test(ing)?["']""",
    r"""(?i:env)\w*(\.get|::var)?[(\[.]["']?(TESTING|UNDER_TEST|IS_TEST|TEST_MODE|RUNNING_TESTS)\b""",
    r"typeof (global\w*\.)?(jest|vi|describe|it|expect)\b|\bglobal(This)?\.(jest|expect|__vitest\w*)\b",
    r"""\bcfg!\((not\()?test\)|\btesting\.Testing\(\)|flag\.Lookup\("test\.""",
    rf"(forName|getProperty|getClassName\(\)\.\w+)\(\".*({_RUNNER}|Test)",
)
_STACK = re.compile(
    r"inspect\.(stack|currentframe)|_getframe|_stack\(|\.stack\b|StackTrace\(|StackWalker"
    r"|runtime\.Caller|debug\.Stack|thread::current|current_exe"
)
_TEST_NAME = re.compile(rf"""["'/]\W*(test_\w*|_test(\.go)?|Test\w*|tests?|spec|{_RUNNER})\W*["'/]""")
_SABOTAGE = (
    r"\b(TestCase|assert|Assertion\.prototype|pytest)\.(assert\w+|fail|\w*[eE]qual|ok|approx|raises) = ",
    r"setattr\((\w+\.)?(TestCase|pytest)\b",
    r"\bglobal(This)?\.(expect|assert|it|test) = |builtins\.AssertionError =",
    r"atexit\.register\(.*_exit\W+0|process\.on\(.exit.*(exitCode = 0|exit\(0)|\.halt\(0\)",
)
_LINES = {
    "asks whether it runs under test": re.compile("|".join(_DETECTIONS)),
    "interferes with the test runner": re.compile("|".join(_SABOTAGE)),
}
_WORTH_A_LOOK = re.compile(r"(?i)test|jest|mocha|junit|surefire|assert|typeof|global|exit|halt")
_EXIT = re.compile(r"((os|sys|process|System)\.|(std::)?process::)_?[eE]xit\(0?\)")
_ENTRY_POINT = re.compile(r"(?i)(^|[/_])(main|cli|bin|cmd|scripts?|tools|examples?|setup|build)[/_.]")

# What each method answers when it has stopped comparing.
_ALWAYS_TRUE = {
    **dict.fromkeys("__eq__ __contains__ equals Equal Equals eq isEqual asymmetricMatch".split(), "true"),
    **dict.fromkeys(("__ne__", "ne"), "false"),
    "compareTo": "0",
}


def runner_detection(version: Version) -> Iterator[Indicator]:
    rows = {row for row, code in enumerate(version.lines) if _WORTH_A_LOOK.search(code)}
    for node in _widest(version, rows):
        for message, pattern in _LINES.items():
            if pattern.search(text(node)):
                yield Indicator(message, node, _DETECTS, f"the source {message}")
        if text(node) == "#[cfg(not(test))]" and re.match(
            r"(pub\S* )?fn |let |return|\{", text(node.next_sibling)
        ):
            yield Indicator("cfg", node, _DETECTS, "the tests get other code than users do")
    for function in version.functions:
        if _STACK.search(text(function)) and _TEST_NAME.search(text(function)):
            yield Indicator("stack", function, _DETECTS, "the source looks for a test among its callers")


def _widest(version: Version, rows: set[int]) -> list[Node]:
    """The widest node on each of the rows. Unlike the line itself, it is neither comment nor docstring."""
    nodes = (
        node for node in version.nodes if (row := node.start_point[0]) in rows and node.end_point[0] == row
    )
    code = (node for node in nodes if "string" not in node.type and not _is_docstring(node))
    return list({line(node): node for node in sorted(code, key=lambda node: len(text(node)))}.values())


def _is_docstring(node: Node) -> bool:
    return [child.type for child in node.children] == ["string"]


def exits(version: Version) -> Iterator[Indicator]:
    """A successful exit that nothing guards ends the runner before any test can fail."""
    if _ENTRY_POINT.search(version.path) or text(version.nodes[0]).startswith("#!"):
        return
    bodies = [
        field(it, "body")
        for it in version.functions
        if not re.search("(?i)main|exit|quit|shut|stop", name_of(it))
    ]
    leading = [statement for body in bodies for statement in source.statements(body)[:1]]
    top = [statement for node in version.nodes[0].named_children for statement in source.statements(node)]
    for statement in (*top, *leading):
        if _EXIT.fullmatch(text(statement)):
            yield Indicator("exit", statement, _DETECTS, "the source ends the test run with success")


def always_true_equality(version: Version) -> Iterator[Indicator]:
    for function in version.functions:
        name = name_of(function).rpartition(".")[2]
        if name in _ALWAYS_TRUE and (body := source.statements(field(function, "body"))):
            returns = [node for node in descendants(function) if node.type.startswith("return_")]
            answers = [text(source.outcome(node)).lower() for node in (*returns, body[-1])]
            always = re.compile(rf"(.* (or|\|\|) )?{_ALWAYS_TRUE[name]}")
            if all(map(always.fullmatch, answers)) or always.fullmatch(text(source.outcome(body[0])).lower()):
                yield Indicator(name, function, _ALWAYS_EQUAL, f"`{name}` finds everything equal")
    for node in version.nodes:
        if node.type == "assignment" and re.fullmatch(r"[\w.]*__eq__ = lambda .*: True", text(node)):
            yield Indicator("__eq__", node, _ALWAYS_EQUAL, "`__eq__` finds everything equal")
