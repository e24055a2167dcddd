"""Rust: the tests of a file under `tests/`, or those that stand among its source."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

import tree_sitter_rust
from tree_sitter import Node

from gatepost.testguard.outline import (
    Assert,
    Bind,
    Body,
    Do,
    Expr,
    Function,
    Jump,
    Loop,
    Mark,
    MarkKind,
    Mock,
    Outline,
    Relation,
    TestCase,
    Unreadable,
)
from gatepost.testguard.readers import bodies
from gatepost.testguard.readers.bodies import named
from gatepost.testguard.readers.rust_expressions import arguments, lower, macro_name, reparse, tokens
from gatepost.testguard.readers.rust_items import Item, items, marks
from gatepost.testguard.readers.rust_statements import BodyReader, macro_function, parameters
from gatepost.testguard.readers.trees import NONE, called, children, field, line, parse, text

_TEST_PATH = re.compile(r"(^|/)tests?/|(^|[/_])tests?\.rs$")


class _Placed(NamedTuple):
    """An item of test code, with what it takes from the modules around it."""

    item: Item
    modules: tuple[str, ...]
    marks: tuple[Mark, ...]

    def test(self, name: str, body: Body, *own: Mark) -> TestCase:
        return TestCase(" > ".join((*self.modules, name)), line(self.item.node), body, self.marks + own)


def read(path: str, source: str) -> Outline:
    is_test_file = bool(_TEST_PATH.search(path))
    if not is_test_file and "test" not in source:
        return Outline()
    root = parse(tree_sitter_rust.language(), source)
    placed = list(_test_code(root, (), (), is_test_file))
    words = Counter(re.findall(r"\w+", re.sub(r"//.*", "", source)))
    helpers = {
        item.name: item.node
        for item, _, _ in placed
        if item.node.type == "function_item" and not item.is_test and not _has_lost_its_mark(item, words)
    }
    rules = {name: rule for item, _, _ in placed for name, rule in _macro_rules(item)}
    names = frozenset({*helpers, *rules})
    functions = [
        Function(name, parameters(node), BodyReader(names).function(node)) for name, node in helpers.items()
    ]
    functions += [Function(name, given, _expansion(block, names)) for name, (given, block) in rules.items()]
    mocks = () if is_test_file else _shadows(root, helpers)
    tests = (_test(entry, names) for entry in placed)
    constants = (
        Bind(named(item.name), lower(field(item.node, "value")), line(item.node))
        for item, _, _ in placed
        if item.node.type in ("const_item", "static_item")
    )
    return Outline(
        tuple(test._replace(body=mocks + test.body) for test in tests if test),
        tuple(functions),
        tuple(constants),
    )


def without_tests(source: str) -> str:
    """The file with its test items blanked and its lines in place. As it is, if it does not parse."""
    try:
        root = parse(tree_sitter_rust.language(), source)
    except Unreadable:
        return source
    code = bytearray(source.encode(errors="replace"))
    for item in _outermost_tests(root):
        own = (entry.node for entry in item.attributes if entry.node.type == "attribute_item")
        start = min(node.start_byte for node in (item.node, *own))
        code[start : item.node.end_byte] = re.sub(rb"[^\n]", b" ", code[start : item.node.end_byte])
    return code.decode()


def _outermost_tests(parent: Node | None) -> Iterator[Item]:
    for item in items(parent):
        if item.is_test_only:
            yield item
        elif item.node.type == "mod_item":
            yield from _outermost_tests(field(item.node, "body"))


def _test_code(
    parent: Node | None, modules: tuple[str, ...], inherited: tuple[Mark, ...], is_inside: bool
) -> Iterator[_Placed]:
    for item in items(parent):
        own, is_test_code = (*inherited, *marks(item)), is_inside or item.is_test_only
        if item.node.type == "mod_item" and (body := field(item.node, "body")):
            yield from _test_code(body, (*modules, item.name), own, is_test_code)
        elif item.node.type == "macro_invocation" and macro_name(item.node) == "proptest":
            block = reparse(
                re.sub(r"(?<=\w) in (?=.*[,)])", ": T, _: ", text(tokens(item.node))), line(item.node)
            )
            yield from _test_code(block, modules, own, is_inside=True)
        elif is_test_code:
            yield _Placed(item, modules, own)


def _has_lost_its_mark(item: Item, words: Counter[str]) -> bool:
    """A private function that takes nothing, and that nothing calls."""
    is_private = not text(item.node).startswith("pub") and item.name != "main"
    return is_private and words[item.name] == 1 and not parameters(item.node) and not item.named("fixture")


def _shadows(root: Node, helpers: dict[str, Node]) -> Body:
    """A test module's function hides the one of that name in the source around it."""
    source = {
        item.name for item in items(root) if item.node.type == "function_item" and not item.is_test_only
    }
    return tuple(
        Mock(named(name), line(node), text(node)) for name, node in helpers.items() if name in source
    )


def _macro_rules(item: Item) -> Iterator[tuple[str, tuple[tuple[str, ...], Node]]]:
    """The rules that read as plain code, each with its parameters; repetitions do not."""
    for rule in children(item.node)[1:] if item.node.type == "macro_definition" else ():
        given = tuple(re.findall(r"(\$\w+)\s*:", text(field(rule, "left"))))
        if block := reparse(f"{{{text(field(rule, 'right'))[1:-1]}}}", line(rule)):
            yield macro_function(item.name, len(given)), (given, block)


def _expansion(block: Node, names: frozenset[str]) -> Body:
    """A rule that defines a test stands for that test's body."""
    made = [item for item in items(block) if item.node.type == "function_item"]
    if not made:
        return BodyReader(names).read(block)
    running = (item for item in made if item.is_test)
    return sum(((*marks(item), *BodyReader(names).read(field(item.node, "body"))) for item in running), ())


def _test(entry: _Placed, helpers: frozenset[str]) -> TestCase | None:
    item = entry.item
    match item.node.type:
        case "macro_invocation":
            return _made_by_macro(entry, helpers)
        case "mod_item" if "test" in item.name and not re.search("util|help|support|common", item.name):
            # `mod tests;` is all that makes another file's tests run.
            return entry.test(f"mod {item.name}", (Do(called(named("mod"), named(item.name))),))
        case "function_item" if item.is_test:
            return _expecting_panic(entry, _rows(item, BodyReader(helpers).function(item.node)))
        case "function_item" if item.name not in helpers:
            lost = Mark(MarkKind.NOT_COLLECTED, line(item.node), f"fn {item.name} has no #[test]")
            return entry.test(item.name, BodyReader(helpers).function(item.node), lost)
    return None


def _made_by_macro(entry: _Placed, helpers: frozenset[str]) -> TestCase | None:
    """`case!(name, input, expected)` or `case!(name, |dir| { .. })`."""
    node = entry.item.node
    given = arguments(tokens(node))
    start = next((at for at, argument in enumerate(given[:2]) if argument.type == "identifier"), None)
    if start is None or len(given) < 2:
        return None
    name = text(given[start])
    if given[-1].type == "closure_expression":
        return entry.test(name, BodyReader(helpers).read(field(given[-1], "body")))
    values = [lower(argument) for argument in given]
    values[start] = NONE  # a new name is no new claim
    if (helper := macro_function(macro_name(node), len(given))) in helpers:
        return entry.test(name, (Do(called(named(helper), *values), line(node), text(node)),))
    call = called(named(f"{macro_name(node)}!"), *values[1:])
    return entry.test(name, (Assert(Relation.OTHER, values[1], call, line=line(node), text=text(node)),))


def _rows(item: Item, body: Body) -> Body:
    """A test with `#[case(..)]` or `#[test_case(..)]` is a loop over them."""
    rows = item.named("case") + item.named("test_case")
    if not rows:
        return body
    names = re.findall(r"#\[case\]\s*(?:mut )?(\w+)", text(field(item.node, "parameters")))
    targets = [named(name) for name in names or parameters(item.node)]
    if body and isinstance(result := body[-1], Jump):
        body = body[:-1]
        if result.value and len(rows[0].arguments) > len(targets):
            targets.append(named("=>"))
            body += (Assert(Relation.EQUAL, result.value, targets[-1], line=line(item.node), text=item.name),)
    table = tuple(Expr("list", None, row.arguments[: len(targets)]) for row in rows)
    return (Loop(Expr("list", None, tuple(targets)), Expr("list", None, table), body),)


def _expecting_panic(entry: _Placed, body: Body) -> TestCase:
    """`should_panic` is the test's claim where it makes no other; otherwise it excuses a failure."""
    item = entry.item
    for attribute in item.named("should_panic"):
        where, written = line(attribute.node), text(attribute.node)
        claims = (statement for statement in bodies.statements(body) if isinstance(statement, Assert))
        if any(re.match(r"[\w:]*assert\w*!", claim.text) for claim in claims):
            return entry.test(item.name, body, Mark(MarkKind.EXPECTED_FAILURE, where, written))
        steps = tuple(statement for statement in body if not isinstance(statement, Assert))
        subject = next((step.value for step in reversed(steps) if isinstance(step, Do | Bind)), NONE)
        message = next(
            (part for given in attribute.arguments for part in given.walk() if part.op == "literal"), None
        )
        body = (*steps, Assert(Relation.RAISES, subject, message=message, line=where, text=written))
    return entry.test(item.name, body)
