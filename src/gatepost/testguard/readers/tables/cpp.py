"""C and C++: GoogleTest, Catch2, doctest, Boost.Test, Unity, and a `main` that asserts."""

from __future__ import annotations

import re
from collections import defaultdict

from tree_sitter import Node

from gatepost.testguard.outline import MarkKind
from gatepost.testguard.readers.generic.dialect import Dialect, Word
from gatepost.testguard.readers.generic.forms import (
    NOTHING,
    Form,
    call,
    closure,
    constructor,
    form,
    literal,
    name,
    with_block,
)
from gatepost.testguard.readers.generic.lowering import Lowerer, number, unparsed
from gatepost.testguard.readers.trees import children, field, text

_GOOGLE_TEST = re.compile(r"(TYPED_)?TEST(_[FP])?")
_TURNS_CHECKS_OFF = re.compile(
    r"NDEBUG|assert|CHECK|REQUIRE|(EXPECT|ASSERT)_([A-Z]{2}(?<!OK)|TRUE|FALSE|NEAR|THAT)"
)
# The body of a project's own check.
_FAILS_IF = re.compile(r"(?s)\bif *\( *!.*(abort|throw|\+\+|\+= *1|(exit *\(|return +)(?!0))")


def _block(lower: Lowerer, node: Node) -> Form:
    """To the grammar, `SECTION("a") { … }` is a call that lacks its semicolon, and then a block."""
    steps: list[Form] = []
    for child in children(node):
        if child in (field(node, "condition"), field(node, "name"), field(node, "alternative")):
            continue
        if child.type == "compound_statement" and steps and text(child.prev_sibling).endswith(")"):
            steps[-1] = with_block(steps[-1], closure(lower(child)))._replace(node=steps[-1].node)
        else:
            steps.append(lower(child))
    for at, step in reversed(list(enumerate(steps))):
        match step:  # Catch2 runs the rest of the test for each value.
            case Form(
                "block", _, [Form("bind", _, [target, Form("call", _, [Form("name", "GENERATE"), *rows])])]
            ):
                steps[at:] = [form("each", target, form("list", *rows), form("block", *steps[at + 1 :]))]
    return form("block", *steps)


def _preprocessed(lower: Lowerer, node: Node) -> Form:
    condition = lower.shaped("same condition|name", node)
    return form("if", condition, _block(lower, node), lower(field(node, "alternative")))


def _function(lower: Lowerer, node: Node) -> Form:
    """Without a return type it is a macro that takes a block, or a constructor."""
    head = field(node, "declarator")
    while head and head.type != "function_declarator":
        head = next(reversed(children(head)), None)
    if head is None:
        return NOTHING
    word, body = lower(field(head, "declarator")), lower(field(node, "body"))
    if not field(node, "type") and not str(word.value).isupper():
        word = name("TearDown" if "~" in text(head) else "SetUp")
    if field(node, "type") or not str(word.value).isupper():
        return form(
            "function",
            name(str(word.value))._replace(node=head),
            *lower.parts(head, "[*parameters]"),
            body,
            form("list"),
        )
    return call(word, *(name(text(each)) for each in children(field(head, "parameters"))), closure(body))


def _declaration(lower: Lowerer, node: Node) -> Form:
    """`T x(1)` is `x = T(1)`."""
    kind, steps = lower(field(node, "type")), []
    for each in node.children_by_field_name("declarator"):
        value = field(each, "value") or field(node, "default_value")
        if value and value.type == "argument_list":
            steps.append(form("bind", lower(each), call(kind, *lower.parts(value, "*"))))
        elif text(value) in ("0", "false", '""', "nullptr", "NULL") and "const" not in text(node):
            # Any call may fill it in, as nothing shows that it is passed by reference.
            steps.append(form("bind", lower(each), form("changed", lower(value))))
        elif value:
            steps.append(form("bind", lower(each), _typed(lower(value), field(node, "type"))))
    return form("block", *([kind] if kind.op in ("class", "function") else []), *steps)


def _class(lower: Lowerer, node: Node) -> Form:
    members = children(field(node, "body"))
    if node.type == "struct_specifier" and all(member.type == "field_declaration" for member in members):
        fields = (each for member in members for each in lower.parts(member, "declarator+"))
        return constructor(lower(field(node, "name")), *fields)
    return lower.shaped("class name [] body []", node)


def _typed(value: Form, kind: Node | None) -> Form:
    """In `vector<Row> rows = {{1, 2}}`, each inner list is a `Row`."""
    row = re.search(r"(?:^|<)([A-Z]\w+)", text(kind))
    if row and value.op == "list" and all(item.op == "list" for item in value.parts):
        return form("list", *(call(name(row[1]), *item.parts) for item in value.parts))
    return value


def _binary(lower: Lowerer, node: Node) -> Form:
    """What is streamed into an assertion is its message."""
    is_message = text(field(node, "operator")) == "<<" and re.match(r"[A-Z][A-Z_]+ ?\(", text(node))
    return lower.shaped("same left" if is_message else "operator", node)


def _call(lower: Lowerer, node: Node) -> Form:
    called = lower.shaped("call function *arguments", node)
    match called.parts:
        case [Form("name", "GetParam" | "static_cast") as word, *given]:
            return given[0] if given else word
        case [Form("name", "RUN_TEST"), test, *_]:
            return call(test)
        case [Form("name" | "attribute", "get"), pair, Form("keyword", "type", [position])]:
            return form("index", pair, position)
    return form("call", *(closure(part) if part.op == "block" else part for part in called.parts))


def _macro(_: Lowerer, node: Node) -> Form:
    word, value = text(field(node, "name")), text(field(node, "value")).strip()
    if _TURNS_CHECKS_OFF.fullmatch(word) and not (word.isupper() and _FAILS_IF.search(value)):
        return call(name("SKIP"))
    if re.search("(?i)assert|expect|check|require", value):  # It is not parsed, but must not change unseen.
        return call(name("TEST_CASE"), literal(word), closure(unparsed(node)))
    return form("bind", name(word), number(value))


def _arranged(scope: Form) -> Form:
    """GoogleTest declares a suite's fixture, tests and rows apart. Here they become one class."""
    fixtures = {each.parts[0].value: each.parts[2] for each in scope.walk() if each.op == "class"}
    rows: defaultdict[object, list[Form]] = defaultdict(list)
    for each in scope.walk():
        match each.parts:
            case [Form("name", str(macro)), _, suite, values, *_] if macro.startswith("INSTANTIATE_TEST"):
                rows[suite.value].append(values)

    def arrange(member: Form) -> Form:
        match member.op, member.parts:
            case "call", [Form("name", str(macro)), suite, test, Form("lambda", _, [_, body])] if (
                _GOOGLE_TEST.fullmatch(macro)
            ):
                labels = [name("TEST"), *(call(name("Values"), table) for table in rows[suite.value])]
                labels += [
                    call(name("TEST"), literal(part.value))._replace(node=member.node)
                    for part in (suite, test)
                ]
                labels += [name("Uninstantiated")] * (macro == "TEST_P" and not rows[suite.value])
                title = name(str(test.value).removeprefix("DISABLED_"))._replace(node=member.node)
                method = form("function", title, form("list", name("GetParam")), body, form("list", *labels))
                members = form("block", fixtures.get(suite.value, NOTHING), method)
                return form("class", suite, form("list"), members, form("list"))
            case "block" | "module" | "if", parts:
                return member._replace(parts=tuple(map(arrange, parts)))
        return member

    return arrange(scope)


_CHECK = r"(DOCTEST_|CATCH_|BOOST_|STATIC_)?(EXPECT|ASSERT|CHECK|REQUIRE)"

DIALECT = Dialect(
    shapes={
        "field_identifier namespace_identifier type_identifier primitive_type this": "word",
        "type_descriptor template_type": "type",
        "char_literal": "string",
        "concatenated_string": "template *",
        "initializer_list structured_binding_declarator": "list *",
        "compound_literal_expression": "call type *value",
        "new_expression": "call type *arguments",
        "qualified_identifier": "same name",
        "template_function template_method": "generic name *arguments",
        "field_expression": "attribute argument field",
        "subscript_expression": "index argument *indices",
        "call_expression": _call,
        "binary_expression": _binary,
        "pointer_expression": "operator",
        "lambda_expression": "lambda [*declarator.parameters] body",
        "init_declarator array_declarator pointer_declarator parameter_declaration": "same declarator",
        "optional_parameter_declaration": "bind declarator default_value",
        "reference_declarator condition_clause template_declaration linkage_specification": "same -1",
        "declaration field_declaration": _declaration,
        "preproc_def preproc_function_def": _macro,
        "translation_unit compound_statement declaration_list field_declaration_list preproc_else": _block,
        "preproc_if preproc_ifdef preproc_elif": _preprocessed,
        "for_range_loop": "each declarator right body",
        "catch_clause": "catch [parameters.0.type] parameters.0.declarator body",
        "function_definition": _function,
        "class_specifier struct_specifier": _class,
        "namespace_definition": "module name body",
    },
    words={
        Word.TEST: r"TEST|(DOCTEST_|TEMPLATE_)?TEST_CASE\w*|SCENARIO|BOOST_(AUTO|FIXTURE)_TEST_CASE|Test",
        Word.TEST_NAME: r"main",
        Word.SUITE: r"TEST_SUITE",
        Word.SET_UP: r"[sS]etUp\(\)",
        Word.TEAR_DOWN: r"[tT]earDown\(\)",
        Word.VALUES: r"Values",
        Word.LIST: r"Values|(make_)?(tuple|pair)|vector|array",
        Word.EXIT: r"exit",
        Word.FAIL: r"(GTEST_|BOOST_|TEST_)?FAIL(_CHECK)?|ADD_FAILURE|abort",
        Word.MOCK: r"ON_CALL",
        Word.VERIFY: r"EXPECT_CALL",
        Word.SUBJECT: rf"{_CHECK}_THAT",
        Word.APPLY: r"Not|AllOf",
        Word.FAILURE: r"",
    },
    assertions={
        rf"{_CHECK}_THROWS_WITH": "subject message",
        rf"{_CHECK}(_\w+)?|BOOST_TEST|(static_)?assert(_\w+)?|ck_assert\w*": "subject expected tolerance",
        r"TEST_ASSERT\w*": "expected subject",
    },
    marks={
        MarkKind.SKIP: r"TEST:DISABLED_.*|\w+:(.*\[(\.|!hide).*|skip\(\)|disabled\(\))",
        MarkKind.EXPECTED_FAILURE: r"\w+:(.*\[!(mayfail|shouldfail)\].*|(may|should)_fail\(\)"
        r"|expected_failures\(\))",
        MarkKind.NOT_COLLECTED: r"Uninstantiated",
    },
    marking_calls={MarkKind.SKIP: r"GTEST_SKIP|SKIP|TEST_IGNORE\w*"},
    arrange=_arranged,
)
