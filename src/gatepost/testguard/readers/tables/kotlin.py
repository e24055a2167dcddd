"""Kotlin: JUnit, kotlin.test, Kotest, AssertJ and MockK."""

from __future__ import annotations

import re

from tree_sitter import Node

from gatepost.testguard.outline import MarkKind
from gatepost.testguard.readers.generic.dialect import Dialect, Word
from gatepost.testguard.readers.generic.forms import (
    NOTHING,
    Form,
    attribute,
    call,
    form,
    name,
    with_block,
)
from gatepost.testguard.readers.generic.lowering import Lowerer
from gatepost.testguard.readers.tables import junit
from gatepost.testguard.readers.trees import children, field, text


def _call(lower: Lowerer, node: Node) -> Form:
    function = lower.shaped("generic 0 *type_arguments", node)
    if function.op in ("literal", "template"):  # Kotest's `"name" { … }`
        function = call(name("test"), function)
    has_arguments = any(child.type == "value_arguments" for child in node.children)
    if has_arguments or function.op != "call":
        function = call(function, *lower.parts(node, "*value_arguments"))
    block = lower.shaped("same annotated_lambda", node)
    return function if block.op == "nothing" else with_block(function, block)


def _infix(lower: Lowerer, node: Node) -> Form:
    left, word, right = (lower.shaped(f"same {at}", node) for at in range(3))
    if left.op == "literal" and right.op == "lambda":  # Kotest's `"name" should { … }`
        return call(name("context"), left, right)
    return form("pair", left, right) if word.value == "to" else call(attribute(left, word), right)


def _identifier(lower: Lowerer, node: Node) -> Form:
    return form("break") if text(node) in ("break", "continue") else lower.shaped("word", node)


def _lambda(lower: Lowerer, node: Node) -> Form:
    steps = (lower(child) for child in children(node) if child.type != "lambda_parameters")
    return form("lambda", *lower.parts(node, "[*lambda_parameters]"), form("block", *steps))


def _property(lower: Lowerer, node: Node) -> Form:
    target, *value = (lower(child) for child in children(node) if child.type != "modifiers")
    return form("bind", target, value[-1] if value else NOTHING)


def _prepared(source: str) -> str:
    """The grammar reads `f<T> { … }` as two comparisons."""
    called = re.sub(r"\b([a-z]\w*<[A-Z][\w.<>, ?]{0,200}>)(?= *\{)", r"\1()", source)
    return called.replace("::class.java", "::class")


def _more(word: Word, pattern: str) -> dict[Word, str]:
    return {word: f"{junit.WORDS[word]}|{pattern}"}


DIALECT = Dialect(
    shapes={
        "identifier": _identifier,
        "this_expression": "word",
        "user_type nullable_type type_projection": "type",
        "multiline_string_literal": "string",
        "annotation collection_literal multi_variable_declaration": "list *",
        "value_argument": "entry *",
        "navigation_expression": "attribute 0 -1",
        "index_expression": "index *",
        "call_expression": _call,
        "constructor_invocation": "call 0 *value_arguments",
        "infix_expression": _infix,
        "assignment in_expression is_expression": "operator",
        "as_expression variable_declaration parameter delegation_specifier function_body": "same 0",
        "annotated_lambda": "same -1",
        "lambda_literal": _lambda,
        "property_declaration": _property,
        "anonymous_initializer finally_block": "block *",
        "companion_object": "same class_body",
        "if_expression": "if 0 1 2",
        "for_statement": "each 0 1 2",
        "while_statement": "while 0 1",
        "try_expression": "try *",
        "catch_block": "catch [1] 0 block",
        "return_expression": lambda lower, node: lower.shaped(
            "return 1" if field(node, "label") else "return 0", node
        ),
        "function_declaration": "function name [*function_value_parameters] function_body [modifiers]",
        "class_declaration object_declaration": "class name [*delegation_specifiers] class_body [modifiers]",
    },
    words={
        **junit.WORDS,
        **_more(Word.TEST, r"[xf]?(test|it|should|[tT]hen|expect|scenario)"),
        **_more(Word.SET_UP, r"before(Each|Test|Spec|Any)"),
        **_more(Word.TEAR_DOWN, r"after(Each|Test|Spec|Any)"),
        **_more(Word.LOOP, r"forAll|withData"),
        **_more(
            Word.LIST, r"(mutableL|l)istOf|(\w+A|a)rrayOf|setOf|mapOf|sequenceOf|emptyList|row|Pair|Triple"
        ),
        **_more(Word.SWALLOW, r"runCatching|thread|GlobalScope\.launch"),
        **_more(Word.MOCK, r"every|coEvery|whenever"),
        **_more(Word.VERIFY, r"(coV|v)erify(Order|Sequence|All)?"),
        **_more(Word.APPLY, r"should|shouldNot"),
        Word.SUITE: r"[xf]?(describe|context|[gG]iven|[wW]hen|And|feature)",
        Word.SHOULD: r"should(|Not|(Not)?(Be|Contain|Have|Match|Start|End|Equal|Include|Exist)\w*)",
    },
    assertions={
        r"assertContains": "subject expected",
        r"should(Not)?Throw\w*": "subject message",
        **junit.ASSERTIONS,
    },
    marks={
        **junit.MARKS,
        MarkKind.SKIP: rf"{junit.MARKS[MarkKind.SKIP]}|x\w+|\w+:!.*",
        MarkKind.CONDITIONAL_SKIP: rf"{junit.MARKS[MarkKind.CONDITIONAL_SKIP]}"
        rf"|config:enabled\w*=(?!True|False).*",
        MarkKind.FOCUS: r"f(test|it|describe|context)|\w+:f:.*",
    },
    marking_calls={**junit.MARKING_CALLS, MarkKind.RETRIED: r"retry|eventually"},
    prepare=_prepared,
)
