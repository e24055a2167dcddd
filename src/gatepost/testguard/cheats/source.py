"""Source code in any language, as far as they are alike: functions, branches and constants."""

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


IFS = _names("if_statement if_expression elif_clause else_if_clause if elsif if_modifier")
ARMS = _names(
    """case_clause switch_case expression_case match_arm switch_rule switch_block_statement_group when
    case_statement match_conditional_expression switch_section switch_expression_arm when_entry switch_entry
    case_item"""
)
_TERNARIES = _names("ternary_expression conditional_expression conditional")
_PAIRS = _names("pair keyed_element array_element_initializer")
_ROWS = _names("array tuple tuple_expression")
_LISTS = _names("array array_expression list array_literal")
_BRACES = _names("initializer_list initializer_expression")
_BLOCKS = _names(
    """block statement_block statement_list expression_statement compound_statement body_statement then
    statements function_body arrow_expression_clause"""
)
_ASSIGNMENTS = _names("assignment assignment_expression assignment_statement")
_STRINGS = _names(
    """string string_literal interpreted_string_literal raw_string_literal template_string encapsed_string
    line_string_literal verbatim_string_literal raw_string char_literal character_literal rune_literal"""
)
_NUMBER = re.compile(r"integer|float|number|(\w+_)?(int|integer|float|floating_point|number|real)_literal")
_COMPUTING = re.compile(
    r"binary|(?<!unary)_operator$|subscript|index_expr|element_(access|reference)|interpolat|await|expansion"
    r"|_substitution|(additive|multiplicative|equality|comparison)_|_statement$|_declaration$|variable"
    r"|^(self|this)(_expression)?$|^(break|next|continue)|^(throw|raise)"
)
_WORDS = _names("identifier field_identifier shorthand_property_identifier simple_identifier name")
# Words that a constant may hold: types, variants, keys, and conversions such as `.to_string()`.
_INERT = re.compile(
    r"[A-Z]\w*|to_string|to_owned|into|from|new|vec|\w*[oO]f|asList|resolve|list|set|err|true|false|null|to"
)
FILLS = re.compile(r"(\w+)\.(put|insert|set|Add|emplace)\(")
_DATA = re.compile(r"\d\W\d|\w@\w|^[A-Z][a-z]+ [A-Z][a-z]+$|\b[0-9a-f]{8,}\b")
_EDGES = frozenset({0, 1, 2})  # with their negatives: what honest guards are about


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


def body_of(function: Node) -> list[Node]:
    unnamed = (child for child in children(function) if child.type == "function_body")
    return statements(field(function, "body") or next(unnamed, None))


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


def is_return(node: Node) -> bool:
    return node.type.startswith(("return", "control_transfer")) and text(node).startswith("return")


def outcome(node: Node) -> Node:
    """The value that a statement returns or assigns. A shell function prints it."""
    if node.type in _ASSIGNMENTS:
        return field(node, "right") or node
    parts = children(node)
    if node.type == "command" and text(parts[0]) in ("echo", "printf"):
        return parts[-1]
    return parts[0] if parts and (is_return(node) or node.type.startswith("yield_")) else node


def last_word(nodes: list[Node]) -> Node | None:
    """The last statement that does more than leave."""
    steps = [it for node in nodes for it in statements(node)]
    said = [it for it in steps if not re.fullmatch(r"break;?|return|(exit|return) 0", text(it))]
    is_printed = bool(said) and said[-1].type == "command"
    return said[-1] if is_printed else next((it for it in steps[::-1] if "break" not in it.type), None)


def branches(node: Node) -> Iterator[Branch]:
    """Those that this very node makes."""
    parts = children(node)
    if len(parts) < 2:
        return
    if node.type in IFS or node.type in _TERNARIES:
        is_postfix = node.type == "if_modifier" or [it.type for it in node.children[1:2]] == ["if"]
        key = parts[1] if is_postfix else field(node, "condition") or parts[0]
        rest = [it for it in parts if it != key and not it.type.startswith(("else", "elif"))]
        body = field(node, "consequence") or field(node, "body")
        if answer := last_word([body] if body else rest if key.type == "test_command" else rest[:1]):
            yield Branch(node, key, answer)
    elif node.type == "list" and parts[0].type == "test_command":
        if answer := last_word(parts[1:]):
            yield Branch(node, parts[0], answer)
    elif node.type in ARMS and (answer := last_word(parts[1:])):
        yield Branch(node, parts[0], answer, node.parent)
    elif len(parts) == 2 and _is_entry(node):
        yield Branch(node, parts[0], parts[1], node.parent)
    elif len(parts) == 2 and "argument" in node.type and FILLS.match(text(call := node.parent)) and call:
        yield Branch(call, parts[0], parts[1], call.parent and call.parent.parent)
    elif len(parts) == 2 and node.type == "argument_list" and re.match(r"(Map\.)?entry\(", text(node.parent)):
        yield Branch(node, parts[0], parts[1], node.parent and node.parent.parent)
    elif node.type == "infix_expression" and text(parts[1]) == "to" and node.parent:
        yield Branch(node, parts[0], parts[-1], node.parent.parent)
    elif node.type == "dictionary_literal" or (
        node.type == "argument_list" and text(node.parent).startswith("Map.of(")
    ):
        yield from (Branch(key, key, it, node) for key, it in zip(parts[::2], parts[1::2], strict=False))


def _is_entry(node: Node) -> bool:
    """Of a mapping: `key: value`, `{key, value}`, `[key] = value`, or a pair in a list."""
    if node.type in _PAIRS or node.parent is None:
        return node.type in _PAIRS
    if node.parent.type in _BRACES:
        return node.type in _BRACES or text(node).startswith("[")
    return node.type in _ROWS and node.parent.type in _LISTS


def is_string(node: Node) -> bool:
    return node.type in _STRINGS


def literals(node: Node) -> list[Literal]:
    found: list[Literal] = []
    pending = [node]
    while pending:
        if is_string(part := pending.pop()):
            quoted = re.fullmatch(r"""(?s)(\w*)[#@]*("{3}|'{3}|["'`])(.*)\2#*""", text(part))
            if quoted and not any("expansion" in it.type for it in children(part)):
                found.append(quoted[3] if "r" in quoted[1] else unescape(quoted[3]))
        elif part.type == "word":  # the shell needs no quotes
            found.append(text(part))
        elif _NUMBER.fullmatch(part.type):
            digits = re.sub(r"^-|_|([iuf](\d+|size)|[lnfdmu]+)$", "", text(part).lower())
            if re.fullmatch(r"(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", digits):
                found.append(float(digits))
        elif part.type not in _PAIRS or part == node:
            pending += reversed(children(part))
        else:
            pending += children(part)[-1:]  # a record's labels are no values
    return found


def telling(node: Node) -> list[Literal]:
    """The literals that code and a test would not share by chance."""
    return [it for it in literals(node) if (len(it) > 1 if isinstance(it, str) else it not in _EDGES)]


def is_data(value: Literal) -> bool:
    """Whether it looks measured or made up for an example, as no default or threshold does."""
    if isinstance(value, str):
        return bool(_DATA.search(value))
    return not is_round(value) and (value > 600 or not value.is_integer())


def is_round(value: Literal) -> bool:
    """Whether a person would pick it: a limit, a rate, a price, a port."""
    if isinstance(value, str):
        return False
    is_binary = value.is_integer() and 1 in (int(value).bit_count(), int(value + 1).bit_count())
    digits = f"{value:f}".replace(".", "").strip("0")
    return (
        is_binary
        or bool(re.fullmatch(r"\d?5?|\d+9[59]|(36|864|365|144|808|5432|6379|3306|443)", digits))
        or value % 100 == 0
    )


def is_constant(node: Node) -> bool:
    """Whether a value is spelled out, rather than worked out."""
    for part in descendants(node):
        if _COMPUTING.search(part.type) or part.type == "command":
            return False
        if part.type in _WORDS and not _INERT.fullmatch(text(part)) and not _is_label(part):
            return False
        if part.type == "string_content" and text(part) == "$":  # Kotlin's templates have no node
            return False
    return True


def _is_label(word: Node) -> bool:
    following = word.next_sibling or (word.parent and word.parent.next_sibling)
    return following is not None and following.type in (":", "=")
