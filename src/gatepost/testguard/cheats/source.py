"""Source code in any of the five languages, as far as they are alike: functions, branches and constants."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

from tree_sitter import Node

from gatepost.testguard.languages import grammar_of, is_function, name_of
from gatepost.testguard.readers.trees import children, descendants, field, parse, text, unescape

Literal = str | float


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


IFS = _names("if_statement if_expression elif_clause")
ARMS = _names("case_clause switch_case expression_case match_arm switch_rule switch_block_statement_group")
_BLOCKS = _names("block statement_block statement_list expression_statement")
_ASSIGNMENTS = _names("assignment assignment_expression assignment_statement")
_STRINGS = _names("string string_literal interpreted_string_literal raw_string_literal template_string")
_CHARACTERS = _names("char_literal character_literal rune_literal")
_NUMBER = re.compile(r"integer|float|number|int_literal|(\w+_)?(integer|float|floating_point)_literal")
_COMPUTING = re.compile(r"binary_|_operator$|subscript|index_expr|interpolation|template_substitution|await")
# Words that a constant may hold: types, variants, keys, and conversions such as `.to_string()`.
_INERT = re.compile(r"[A-Z]\w*|to_string|to_owned|into|from|new|vec|of|asList|valueOf|resolve|list|set|err")


class Branch(NamedTuple):
    """A choice: where `key` holds, the outcome is `answer`."""

    node: Node
    key: Node
    answer: Node
    table: Node | None = None  # the switch or mapping of which it is one entry


def parse_source(path: str, source: str) -> Node:
    """Raises `Unreadable`."""
    return parse(grammar_of(path), source)


def is_inline_test(node: Node) -> bool:
    """Rust keeps its tests in the source, under an attribute."""
    above = node.prev_named_sibling if node.type in ("mod_item", "function_item", "impl_item") else None
    while above and above.type in ("attribute_item", "line_comment"):
        if re.match(r"#\[(cfg\((all\()?test\b|(\w+::)?(rs)?test\b)", text(above)):
            return node.type != "function_item" or "cfg" not in text(above)
        above = above.prev_named_sibling
    return False


def product(root: Node) -> Iterator[Node]:
    """Every node but those of comments and inline tests."""
    pending = [root]
    while pending:
        yield (node := pending.pop())
        pending += [child for child in reversed(children(node)) if not is_inline_test(child)]


def function_around(node: Node) -> Node | None:
    """The nearest one that has a name."""
    above = node.parent
    while above and not (is_function(above) and name_of(above)):
        above = above.parent
    return above


def statements(node: Node | None) -> list[Node]:
    """What a body does, without braces or docstring."""
    if node is None or node.type not in _BLOCKS:
        return [node] if node else []
    found = [statement for child in children(node) for statement in statements(child)]
    return found[1:] if len(found) > 1 and found[0].type == "string" else found


def outcome(node: Node) -> Node:
    """The value that a statement returns or assigns."""
    if node.type in _ASSIGNMENTS:
        return field(node, "right") or node
    return children(node)[0] if node.type.startswith(("return_", "yield_")) and children(node) else node


def branches(node: Node) -> Iterator[Branch]:
    """Those that this very node makes."""
    parts = children(node)
    if node.type in IFS or node.type == "ternary_expression":
        key, body = field(node, "condition"), statements(field(node, "consequence"))
        if key and body:
            yield Branch(node, key, body[-1])
    elif node.type == "conditional_expression":
        yield Branch(node, parts[1], parts[0])
    elif node.type in ARMS and len(parts) > 1:
        body = [it for part in parts[1:] for it in statements(part) if it.type != "break_statement"]
        if body:
            yield Branch(node, parts[0], body[-1], node.parent)
    elif node.type in ("pair", "keyed_element") and len(parts) == 2:
        yield Branch(node, parts[0], parts[1], node.parent)
    elif node.type == "argument_list" and text(node.parent).startswith("Map.of("):
        yield from (
            Branch(key, key, value, node) for key, value in zip(parts[::2], parts[1::2], strict=False)
        )


def literals(node: Node) -> list[Literal]:
    if node.type in _STRINGS or node.type in _CHARACTERS:
        quoted = re.fullmatch(r"""(?s)(\w*)#*("{3}|'{3}|["'`])(.*)\2#*""", text(node))
        return [quoted[3] if "r" in quoted[1] else unescape(quoted[3])] if quoted else []
    if _NUMBER.fullmatch(node.type):
        digits = re.sub(r"([iuf](\d+|size)|[lnfd])$", "", text(node).replace("_", "").lower())
        return [float(digits)] if re.fullmatch(r"\d*\.?\d*(e[+-]?\d+)?", digits) else []
    return [literal for child in children(node) for literal in literals(child)]


def is_constant(node: Node) -> bool:
    """Whether a value is spelled out, rather than worked out."""
    for part in descendants(node):
        if _COMPUTING.search(part.type) and part.type != "unary_operator":
            return False
        if part.type.endswith(("_statement", "_declaration")) or part.type in ("self", "this"):
            return False
        is_word = part.type in ("identifier", "field_identifier", "shorthand_property_identifier")
        if is_word and not _INERT.fullmatch(text(part)) and not _is_label(part):
            return False
    return True


def _is_label(word: Node) -> bool:
    following = word.next_sibling
    return following is not None and following.type in (":", "=")
