"""Swift: XCTest and Swift Testing."""

from __future__ import annotations

import re

from tree_sitter import Node

from gatepost.testguard.outline import MarkKind
from gatepost.testguard.readers.generic.dialect import Dialect, Word
from gatepost.testguard.readers.generic.forms import (
    NOTHING,
    Form,
    call,
    form,
    literal,
    name,
    operation,
    with_block,
)
from gatepost.testguard.readers.generic.lowering import Lowerer
from gatepost.testguard.readers.trees import children, field, text

_FAILS = re.compile(r"XCTFail|Issue\.record|\bthrow\b")
_ASSERTS = re.compile(r"[aA]ssert\w*\(|#expect|#require")
_LOOSEST_FIRST = (("or",), ("and",), ("==", "!=", "<", "<=", ">", ">="), ("+", "-"), ("*", "/", "%"))
_PRECEDENCE: dict[object, int] = {
    symbol: level for level, symbols in enumerate(_LOOSEST_FIRST) for symbol in symbols
}


def _is_bare_operation(part: Form) -> bool:
    outer = part.node and part.node.parent
    return part.op == "operator" and not (outer and outer.type == "tuple_expression")


def _binary(lower: Lowerer, node: Node) -> Form:
    """The grammar reads `a < b && c` as `a < (b && c)`."""
    whole = lower.shaped("operator", node)
    right = whole.parts[-1] if whole.parts else NOTHING
    if (
        _is_bare_operation(right)
        and _PRECEDENCE.get(right.value, 9) < _PRECEDENCE.get(whole.value, 0)
        and right.parts[1:]
    ):
        return right._replace(
            parts=(whole._replace(parts=(whole.parts[0], right.parts[0])), right.parts[1]), node=node
        )
    return whole


def _applied(function: Form, arguments: list[Form]) -> Form:
    """The grammar reads `a + f(b)` as `(a + f)(b)`."""
    if _is_bare_operation(function):
        return operation(str(function.value), *function.parts[:-1], _applied(function.parts[-1], arguments))
    if function.op == "call" and arguments and arguments[0].op == "lambda":
        return with_block(function, arguments[0])
    return call(function, *arguments)


def _call(lower: Lowerer, node: Node) -> Form:
    suffix, function = children(node)[-1], lower(children(node)[0])
    arguments = lower.parts(suffix, "*value_arguments") + lower.parts(suffix, "lambda_literal+")
    if node.type == "macro_invocation":
        return call(name(f"#{function.value}"), *arguments)
    return (
        form("index", function, *arguments) if text(suffix).startswith("[") else _applied(function, arguments)
    )


def _attribute(lower: Lowerer, node: Node) -> Form:
    """`@Test(arguments: rows)` is two labels."""
    word, *given = lower.parts(node, "*")
    at = next((at for at, part in enumerate(given) if part[:2] == ("name", "arguments")), len(given))
    label = call(word, *given[:at])._replace(node=node)
    return form("list", label, call(*given[at:])) if given[at:] else label


def _branch(lower: Lowerer, node: Node) -> Form:
    """`if` and `guard`, whose conditions and branches are all siblings."""
    parts = children(node)
    split = next((at for at, part in enumerate(parts) if part.type == "else"), len(parts))
    bound, conditions = list[Form](), list[Form]()
    for at, part in enumerate(parts[:split]):
        if at > 1 and parts[at - 2].type == "value_binding_pattern" and part.type != "statements":
            bound.append(form("bind", conditions.pop(), lower(part)))
            conditions.append(operation("!=", lower(part), literal(None)))
        elif part.type not in ("value_binding_pattern", "statements"):
            conditions.append(lower(part))
    condition = conditions[0] if len(conditions) == 1 else operation("and", *conditions)
    then = form("block", *(lower(part) for part in parts[:split] if part.type == "statements"))
    return form("block", *bound, form("if", condition, then, form("block", *map(lower, parts[split + 1 :]))))


def _catch(lower: Lowerer, node: Node) -> Form:
    """An error skips the rest of the `do`, unnoticed unless one of the two says what is expected."""
    tried = next((part for part in children(node.parent) if part.type == "statements"), None)
    ending = "".join(map(text, children(tried)[-1:]))
    is_noticed = _FAILS.match(ending) or _FAILS.search(text(node)) or _ASSERTS.search(text(node))
    errors, *rest = lower.shaped("catch [error] _ statements", node).parts
    return form("catch", errors if is_noticed else form("list", name("Unnoticed")), *rest)


def _transfer(lower: Lowerer, node: Node) -> Form:
    shape = {"return": "return result", "throw": "throw -1"}.get(text(node.children[0]), "break")
    return lower.shaped(shape, node)


def _block(lower: Lowerer, node: Node) -> Form:
    """What follows a `#if` stands beside it, not inside."""
    levels: list[list[Form]] = [[]]
    for child in children(node):
        word = text(child).split()[0] if child.type == "directive" else ""
        if word.startswith("#e") and levels[1:]:
            condition, *body = levels.pop()
            levels[-1].append(form("if", condition, form("block", *body), NOTHING))
        if word in ("#if", "#else", "#elseif"):
            levels.append([literal(False) if text(child).split() == ["#if", "false"] else name(text(child))])
        elif not word:
            levels[-1].append(lower(child))
    return form("block", *(step for level in levels for step in level))


DIALECT = Dialect(
    shapes={
        "simple_identifier type_identifier nil nil_literal self_expression value_argument_label": "word",
        "user_type": "type",
        "hex_literal": "number",
        "line_string_literal multi_line_string_literal": "string",
        "array_literal": "list *",
        "value_argument": "entry *",
        "pattern interpolated_expression": "group *",
        "navigation_expression": "attribute 0 suffix.suffix",
        "call_expression macro_invocation": _call,
        "attribute": _attribute,
        "equality_expression comparison_expression conjunction_expression disjunction_expression "
        "additive_expression multiplicative_expression": _binary,
        "prefix_expression": lambda lower, node: lower.shaped(
            "same -1" if text(node)[0] == "." else "operator", node
        ),
        "assignment check_expression": "operator",
        "try_expression await_expression": "same -1",
        "postfix_expression as_expression directly_assignable_expression inheritance_specifier "
        "lambda_parameter": "same 0",
        "lambda_literal": "lambda [*type.0] statements",
        "parameter": "same name",
        "property_declaration": "bind name value|computed_value",
        "source_file statements class_body enum_class_body": _block,
        "function_body": "block *",
        "init_declaration": "same body",
        "if_statement guard_statement": _branch,
        "for_statement": lambda lower, node: form(
            "each",
            *lower.shaped("list item collection", node).parts,
            lower.shaped(
                "if where_clause.-1 statements _"
                if "where_clause" in {c.type for c in node.children}
                else "same statements",
                node,
            ),
        ),
        "while_statement": "while condition statements",
        "do_statement": "try *",
        "catch_block": _catch,
        "control_transfer_statement": _transfer,
        "function_declaration": "function name [parameter+] body [modifiers]",
        "class_declaration": lambda lower, node: lower.shaped(
            "module name body"
            if text(field(node, "declaration_kind")) == "extension"
            else "class name [inheritance_specifier+] body [modifiers]",
            node,
        ),
    },
    words={
        Word.TEST: r"Test",
        Word.TEST_NAME: r"test\w*",
        Word.SET_UP: r"setUp(WithError)?\(\)",
        Word.TEAR_DOWN: r"tearDown(WithError)?\(\)",
        Word.VALUES: r"arguments",
        Word.LOOP: r"forEach",
        Word.SWALLOW: r"Task(\.detached)?",
        Word.SKIP_IF: r"XCTSkipIf",
        Word.SKIP_UNLESS: r"XCTSkipUnless",
        Word.FAIL: r"XCTFail|Issue\.record",
        Word.UNWRAP: r"XCTUnwrap|#require",
        Word.FAILURE: r"Unnoticed",
        Word.SKIP_ERROR: r"XCTSkip",
    },
    assertions={r"XCTAssert\w*|XCTUnwrap|#expect|#require|(assert|expect)[A-Z]\w*": "subject expected"},
    marks={
        MarkKind.SKIP: r"(Test|Suite):disabled\(\)",
        MarkKind.CONDITIONAL_SKIP: r"(Test|Suite):enabled\(\)|available",
    },
    marking_calls={MarkKind.EXPECTED_FAILURE: r"XCTExpectFailure|withKnownIssue"},
)
