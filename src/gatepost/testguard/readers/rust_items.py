"""The items of a Rust file, and what their attributes say of whether they are built and run."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from gatepost.testguard.outline import Expr, Mark, MarkKind
from gatepost.testguard.readers.rust_expressions import arguments, lower, reparse
from gatepost.testguard.readers.trees import children, field, line, text

_TEST_ATTRIBUTES = frozenset("test rstest test_case quickcheck proptest wasm_bindgen_test".split())
# The flags that a compiler or a common tool may set. Any other bare flag is never set.
_FLAGS = frozenset("unix windows debug_assertions miri doc doctest loom coverage tarpaulin nightly".split())


class Attribute(NamedTuple):
    name: str  # the last part of its path: `test` for `tokio::test`
    path: str
    arguments: tuple[Expr, ...]
    node: Node


class Item(NamedTuple):
    node: Node
    attributes: tuple[Attribute, ...]

    @property
    def name(self) -> str:
        return text(field(self.node, "name"))

    @property
    def is_test(self) -> bool:
        return any(attribute.name in _TEST_ATTRIBUTES for attribute in self.attributes)

    @property
    def is_test_only(self) -> bool:
        """Under `cfg(test)`, or a module named as tests are."""
        if self.node.type == "mod_item" and self.name in ("test", "tests"):
            return True
        conditions = (part for attribute in self.named("cfg") for part in attribute.arguments)
        return self.is_test or any(_needs_test(condition) for condition in conditions)

    def named(self, name: str) -> list[Attribute]:
        return [attribute for attribute in self.attributes if name in (attribute.name, attribute.path)]


def items(parent: Node | None) -> Iterator[Item]:
    """Each with the attributes above it, and the inner attributes of the module that holds it."""
    inner: tuple[Attribute, ...] = ()
    outer: tuple[Attribute, ...] = ()
    for node in children(parent):
        if node.type == "inner_attribute_item":
            inner += (_attribute(node),)
        elif node.type == "attribute_item":
            outer += (_attribute(node),)
        elif node.type != "empty_statement":
            yield Item(children(node)[0] if node.type == "expression_statement" else node, inner + outer)
            outer = ()


def _attribute(node: Node) -> Attribute:
    content = children(node)[0]
    path, tree = text(children(content)[0]), field(content, "arguments")
    given = tuple(map(lower, arguments(tree))) if tree else lower.each(content)[1:]
    if tree and not given and path.endswith("test_case"):
        given = _test_case_row(tree)
    return Attribute(path.rpartition("::")[2], path.partition("::")[0], given, node)


def _test_case_row(tree: Node) -> tuple[Expr, ...]:
    """`#[test_case(1, 2 => 3; "name")]`: the arguments, then what is expected."""
    row = re.sub(r';\s*"[^"]*"\s*$', "", text(tree)[1:-1]).replace("=>", ",")
    parsed = reparse(f"[{row}]", line(tree))
    return lower.each(parsed or tree)


def marks(item: Item) -> Iterator[Mark]:
    for attribute in item.attributes:
        if kind := _kind(attribute):
            yield Mark(kind, line(attribute.node), text(attribute.node))


def _kind(attribute: Attribute) -> MarkKind | None:
    match attribute.name, attribute.arguments:
        case "ignore", _:
            return MarkKind.SKIP
        case "cfg", (condition,):
            return {True: None, False: MarkKind.NOT_COLLECTED, None: MarkKind.CONDITIONAL_SKIP}[
                _holds(condition)
            ]
        case "cfg_attr", (condition, _, *_) if re.search(r",\s*(ignore|should_panic)", text(attribute.node)):
            return {True: MarkKind.SKIP, False: None, None: MarkKind.CONDITIONAL_SKIP}[_holds(condition)]
    return None


def built_if(node: Node) -> Expr | None:
    """The condition that an attribute sets on a statement, if it sets one."""
    attribute = _attribute(node)
    if attribute.name != "cfg" or not attribute.arguments:
        return None
    holds = _holds(attribute.arguments[0])
    return attribute.arguments[0] if holds is None else Expr("literal", holds)


def _holds(condition: Expr) -> bool | None:
    """Under `cargo test`; None where that depends on the platform or on features."""
    match condition:
        case Expr("literal", bool(value)):
            return value
        case Expr("name", flag) if flag not in _FLAGS:
            return flag == "test"
        case Expr("call", _, (Expr("name", "not"), operand)):
            return None if (holds := _holds(operand)) is None else not holds
        case Expr("call", _, (Expr("name", "all" | "any" as word), *operands)):
            decisive, values = word == "any", set(map(_holds, operands))
            return decisive if decisive in values else None if None in values else not decisive
    return None


def _needs_test(condition: Expr) -> bool:
    match condition:
        case Expr("call", _, (Expr("name", "all"), *operands)):
            return any(map(_needs_test, operands))
    return condition == Expr("name", "test")
