"""PHP: PHPUnit with its data providers, and Pest."""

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
)
from gatepost.testguard.readers.generic.lowering import Lowerer, Shape
from gatepost.testguard.readers.trees import children, field, text


def _declaration(shape: str) -> Shape:
    """Its labels are its attributes, its modifiers, and the tags of the comment before it."""

    def lowered(lower: Lowerer, node: Node) -> Form:
        comment = node.prev_sibling
        tags = re.findall(r"@(\w+)[ \t]*([\w\\:]*)", text(comment)) if text(comment).startswith("/**") else []
        labels = [call(name(tag), literal(value))._replace(node=comment) for tag, value in tags]
        labels += [name(text(child)) for child in node.children if child.type.endswith("_modifier")]
        return form(
            shape.split()[0],
            *lower.shaped(shape, node).parts,
            form("list", lower(field(node, "attributes")), *labels),
        )

    return lowered


def _if(lower: Lowerer, node: Node) -> Form:
    otherwise = NOTHING
    for branch in reversed([node, *node.children_by_field_name("alternative")]):
        condition, body = lower(field(branch, "condition")), lower(field(branch, "body"))
        otherwise = body if condition.op == "nothing" else form("if", condition, body, otherwise)
    return otherwise


DIALECT = Dialect(
    shapes={
        "name variable_name boolean relative_scope": "word",
        "qualified_name named_type": "type",
        "encapsed_string heredoc nowdoc heredoc_body nowdoc_body": "string",
        "nowdoc_string": "verbatim",
        "array_creation_expression": "collection *",
        "array_element_initializer": lambda lower, node: lower.shaped(
            "pair *" if children(node)[1:] else "same 0", node
        ),
        "argument": "entry *",
        "list_literal pair attribute_list attribute_group": "list *",
        "member_access_expression nullsafe_member_access_expression class_constant_access_expression "
        "scoped_property_access_expression": "attribute 0 1",
        "subscript_expression": "index *",
        "function_call_expression object_creation_expression attribute": "call 0 *arguments",
        "member_call_expression nullsafe_member_call_expression "
        "scoped_call_expression": "method 0 name *arguments",
        "unary_op_expression augmented_assignment_expression": "operator",
        "anonymous_function anonymous_function_creation_expression "
        "arrow_function": "lambda [*parameters] body",
        "simple_parameter property_element": "bind name default_value",
        "const_element": "bind 0 1",
        "const_declaration": "block const_element+",
        "property_declaration": "block property_element+",
        "if_statement": _if,
        "foreach_statement": "each 1 0 body",
        "catch_clause": "catch [*type] name body",
        "yield_expression": "yield 0",
        "exit_statement": "return _",
        "method_declaration function_definition": _declaration("function name [*parameters] body"),
        "class_declaration": _declaration("class name [*base_clause] body"),
        "trait_declaration namespace_definition": "module name body",
    },
    words={
        Word.TEST: r"Test|test|it|todo|arch",
        Word.TEST_NAME: r"test\w*",
        Word.SUITE: r"describe",
        Word.SET_UP: r"setUp(BeforeClass)?\(\)|[bB]efore|beforeEach|beforeAll",
        Word.TEAR_DOWN: r"tearDown\(\)|[aA]fter|afterEach",
        Word.VALUES: r"with",
        Word.ROW: r"TestWith",
        Word.PROVIDER: r"[dD]ataProvider",
        Word.EXIT: r"exit|die",
        Word.FAIL: r"(Assert\.)?fail",
        Word.MOCK: r"method|shouldReceive|allows",
        Word.VERIFY: r"expects|should(Not)?(Receive|HaveReceived|BeCalled\w*)",
        Word.SUBJECT: r"expect|and|assertThat",
        Word.EXPECT_ERROR: r"expectException|expectedException|throws",
        Word.EXPECT_MESSAGE: r"expectExceptionMessage(Matches)?",
        Word.FAILURE: r"Throwable|Exception|RuntimeException|AssertionFailedError|ExpectationFailedException",
    },
    assertions={
        r"(Assert\.)?assert(Not)?EqualsWithDelta": "expected subject tolerance",
        r"(\w+\.)?assert\w*|expect(Output\w+|ExceptionCode)": "expected subject",
    },
    marks={
        MarkKind.SKIP: r"skip|todo",
        MarkKind.CONDITIONAL_SKIP: r"(skip|only)On\w+|[rR]equires\w*|[gG]roup:(skip|ignore|disabled"
        r"|broken|flaky)\w*",
        MarkKind.EXPECTED_FAILURE: r"fails",
        MarkKind.FOCUS: r"only",
        MarkKind.NOT_COLLECTED: r"private|protected|abstract",
        MarkKind.RETRIED: r"[rR]etry\w*|flaky",
    },
    marking_calls={MarkKind.SKIP: r"(\w+\.)?markTest(Skipped|Incomplete)", MarkKind.RETRIED: r"retry"},
)
