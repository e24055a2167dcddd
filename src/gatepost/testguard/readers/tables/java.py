"""Java: JUnit 3, 4 and 5, TestNG, AssertJ, Truth, Hamcrest and Mockito."""

from __future__ import annotations

import textwrap

from tree_sitter import Node

from gatepost.testguard.readers.generic.dialect import Dialect, Word
from gatepost.testguard.readers.generic.forms import Form, attribute, call, closure, form, literal, name
from gatepost.testguard.readers.generic.lowering import Lowerer
from gatepost.testguard.readers.tables import junit
from gatepost.testguard.readers.trees import children, field, text, unescape


def _string(lower: Lowerer, node: Node) -> Form:
    if not text(node).startswith('"""'):
        return lower.shaped("string", node)
    return literal(unescape(textwrap.dedent(text(node)[3:-3].partition("\n")[2])))


def _invocation(lower: Lowerer, node: Node) -> Form:
    """The roundabout ways to say a thing are put in the plain way."""
    called = lower.shaped("method object name *arguments", node)
    function, *given = called.parts
    match function.value, function.parts, given:
        case "that", [_], [subject]:
            return call(name("assertThat"), subject)
        case "isThrownBy", [Form("call", _, [entry, *error])], [action]:
            implied = name(str(entry.value).removeprefix("assertThat"))
            return call(name("assertThrows"), error[0] if error else implied, action)
        case "expect", [_], [Form("name") as error]:  # JUnit 4's rule
            return call(name("expectException"), error)
        case "contains", [], _:  # Hamcrest's
            return call(name("containsExactly"), *given)
        case str(method), [Form("call", _, [Form("attribute", "when" | "given"), _])], _:
            return call(name("when"), literal(method))  # `doReturn(1).when(mock).method()`
        case "of", [Form("name", "Map" | "ImmutableMap")], _:
            return form(
                "record", *(form("pair", *pair) for pair in zip(given[::2], given[1::2], strict=False))
            )
    return called


def _class(lower: Lowerer, node: Node) -> Form:
    """JUnit does not look into an inner class unless it is told to."""
    is_inner = node.parent and node.parent.type == "class_body"
    declared = lower.shaped("class name [superclass.0] body [modifiers]", node)
    *parts, labels = declared.parts
    if is_inner and not any(label.value in ("Nested", "static") for label in labels.walk()):
        return form("class", *parts, form("list", labels, name("private")._replace(node=parts[0].node)))
    return declared


def _reference(lower: Lowerer, node: Node) -> Form:
    """`a::b` is `() -> a.b()`."""
    return closure(call(attribute(lower(children(node)[0]), name(text(node.children[-1])))))


def _field(lower: Lowerer, node: Node) -> Form:
    is_boxed = text(node) in ("Boolean.TRUE", "Boolean.FALSE")
    return lower.shaped("same field" if is_boxed else "attribute object field", node)


def _lambda(lower: Lowerer, node: Node) -> Form:
    parameters = field(node, "parameters")
    is_bare = parameters and parameters.type == "identifier"
    return lower.shaped("lambda [parameters] body" if is_bare else "lambda [*parameters] body", node)


def _block(lower: Lowerer, node: Node) -> Form:
    """Soft assertions fail only when they are asked to."""
    block = lower.shaped("block *", node)
    is_never_reported = "new SoftAssertions(" in text(node) and "assertAll" not in text(node)
    return call(name("Thread"), closure(block)) if is_never_reported else block


DIALECT = Dialect(
    shapes={
        "this": "word",
        "type_identifier scoped_type_identifier scoped_identifier generic_type": "type",
        "decimal_integer_literal hex_integer_literal binary_integer_literal "
        "decimal_floating_point_literal": "number",
        "string_literal": _string,
        "array_initializer element_value_array_initializer": "list *",
        "array_creation_expression": "same value|dimensions",
        "element_value_pair": "entry *",
        "class_literal": "same 0",
        "field_access": _field,
        "array_access": "index *",
        "method_invocation": _invocation,
        "object_creation_expression": "call type *arguments *class_body",
        "annotation marker_annotation": "call name *arguments",
        "instanceof_expression": "instanceof left right",
        "lambda_expression": _lambda,
        "method_reference": _reference,
        "formal_parameter spread_parameter": "same name|-1.name",
        "variable_declarator resource": "bind name value",
        "local_variable_declaration field_declaration": "block declarator+",
        "block": _block,
        "constructor_body interface_body resource_specification labeled_statement "
        "synchronized_statement": "block *",
        "assert_statement": lambda lower, node: call(name("assertTrue"), lower(children(node)[0])),
        "enhanced_for_statement": "each name value body",
        "try_with_resources_statement": "try *",
        "catch_clause": "catch [*0.catch_type] 0.name body",
        "method_declaration": "function name [*parameters] body [modifiers]",
        "constructor_declaration": "same body",
        "class_declaration interface_declaration": _class,
    },
    words={
        **junit.WORDS,
        Word.TEST_NAME: r"test\w*",
        Word.EXPECT_ERROR: r"expectException",
        Word.EXPECT_MESSAGE: r"expectMessage",
    },
    assertions=junit.ASSERTIONS,
    marks=junit.MARKS,
    marking_calls=junit.MARKING_CALLS,
)
