"""C#: xUnit, NUnit and MSTest, with FluentAssertions and Shouldly."""

from __future__ import annotations

import re

from tree_sitter import Node

from gatepost.testguard.outline import MarkKind
from gatepost.testguard.readers.generic.dialect import Dialect, Word
from gatepost.testguard.readers.generic.forms import (
    NOTHING,
    Form,
    by_reference,
    call,
    form,
    operation,
)
from gatepost.testguard.readers.generic.lowering import Lowerer
from gatepost.testguard.readers.trees import children, field, text


def _creation(lower: Lowerer, node: Node) -> Form:
    """A collection is its items. An object's initialiser counts among its arguments."""
    created = lower.shaped("call type *argument_list", node)
    items = lower.parts(node, "*initializer_expression")
    if items and all(item.op != "bind" for item in items):
        return form("list", *items)
    return call(
        *created.parts,
        *(Form("keyword", item.parts[0].value, item.parts[1:]) for item in items if item.parts),
    )


def _invocation(lower: Lowerer, node: Node) -> Form:
    """`.Should().Equals(…)` is `Object.Equals`, which asserts nothing."""
    called = lower.shaped("call function *arguments", node)
    match called.parts[0]:
        case Form("attribute", "Equals", [Form("call", _, [Form("attribute", "Should")]) as bare]):
            return bare
    return called


def _class(lower: Lowerer, node: Node) -> Form:
    """Only some runners look into a class that is not public."""
    *parts, labels = lower.shaped("class name [*base_list] body [attribute_list+,modifier+]", node).parts
    if all(label.value != "public" for label in labels.parts):
        labels = form("list", *labels.parts, Form("name", "internal", (), node))
    return form("class", *parts, labels)


def _argument(lower: Lowerer, node: Node) -> Form:
    value = lower.shaped("entry *", node)
    return by_reference(value) if node.children[0].type in ("out", "ref") else value


def _is(lower: Lowerer, node: Node) -> Form:
    subject, pattern = lower(children(node)[0]), lower(children(node)[-1])
    is_negated = pattern.value == "not" and pattern.op == "operator"
    pattern = pattern.parts[0] if is_negated else pattern
    test = operation("instanceof" if pattern.op == "name" else "==", subject, pattern)
    return operation("not", test) if is_negated else test


def _block(lower: Lowerer, node: Node) -> Form:
    """The grammar leaves what is between `#if` and `#endif` beside them, not inside."""
    levels: list[list[Form]] = [[]]
    for child in children(node):
        if child.type in ("preproc_endif", "preproc_else", "preproc_elif") and levels[1:]:
            condition, *body = levels.pop()
            levels[-1].append(form("if", condition, form("block", *body), NOTHING))
        if child.type in ("preproc_if", "preproc_else", "preproc_elif"):
            levels.append([lower(field(child, "condition") or child)])
        elif not child.type.startswith("preproc"):
            levels[-1].append(lower(child))
    return form("block", *(step for level in levels for step in level))


_ASSERT = r"(Classic|Collection)?Assert\."

DIALECT = Dialect(
    shapes={
        "this this_expression implicit_parameter modifier": "word",
        "predefined_type qualified_name nullable_type array_type": "type",
        "generic_name": "generic 0 *type_argument_list",
        "verbatim_string_literal interpolated_string_expression": "string",
        "argument attribute_argument": _argument,
        "initializer_expression collection_expression parenthesized_variable_designation "
        "tuple_pattern attribute_list": "list *",
        "array_creation_expression implicit_array_creation_expression": "list *initializer_expression",
        "object_creation_expression implicit_object_creation_expression": _creation,
        "collection_element expression_element typeof_expression constant_pattern "
        "declaration_pattern arrow_expression_clause global_statement": "same 0",
        "declaration_expression local_declaration_statement field_declaration": "same -1",
        "member_access_expression": "attribute expression name",
        "element_access_expression": "index expression *subscript",
        "invocation_expression": _invocation,
        "attribute": "call name *attribute_argument_list",
        "postfix_unary_expression": lambda lower, node: lower.shaped(
            "same 0" if text(node)[-1] == "!" else "operator", node
        ),
        "prefix_unary_expression negated_pattern": "operator",
        "is_pattern_expression is_expression": _is,
        "lambda_expression": "lambda [implicit_parameter,*parameter_list] body",
        "parameter": "same name",
        "variable_declaration": "block variable_declarator+",
        "variable_declarator": "bind 0 1",
        "property_declaration": "function name [] value|accessors.0.body []",
        "compilation_unit block declaration_list": _block,
        "using_statement lock_statement checked_statement": "block *",
        "foreach_statement": "each left right body",
        "catch_clause": "catch [catch_declaration.type] catch_declaration.name body",
        "yield_statement": "yield 0",
        "method_declaration local_function_statement": "function name [*parameters] body "
        "[attribute_list+,modifier+]",
        "constructor_declaration": "same body",
        "class_declaration": _class,
        "record_declaration": "constructor name *parameter_list",
        "namespace_declaration": "module name body",
        "file_scoped_namespace_declaration": "module name {1:}",
    },
    words={
        Word.TEST: r"\w*(Fact|Theory)|Test|TestCase(Source)?|(Data)?TestMethod",
        Word.SET_UP: r"(OneTime)?SetUp|(Test|Class)Initialize|InitializeAsync\(\)",
        Word.TEAR_DOWN: r"TearDown|TestCleanup|Dispose\(\)",
        Word.ROW: r"InlineData|TestCase|DataRow",
        Word.PROVIDER: r"MemberData|ClassData|TestCaseSource|DynamicData",
        Word.LOOP: r"ForEach",
        Word.LIST: r"TestCaseData",
        Word.SWALLOW: r"Record\.Exception(Async)?",
        Word.SKIP_IF: r"Skip\.If|Assert\.SkipWhen",
        Word.SKIP_UNLESS: r"Skip\.IfNot|Assert\.SkipUnless|Assume\.That",
        Word.EXIT: r"Assert\.Pass",
        Word.FAIL: r"Assert\.Fail",
        Word.MOCK: r"Setup|CallTo",
        Word.VERIFY: r"Verify(All|NoOtherCalls)?|Received|DidNotReceive|Must(Not)?HaveHappened\w*",
        Word.SUBJECT: r"Assert\.That",
        Word.SHOULD: r"Should(|(Not)?(Be|Contain|Have|Throw|Match|StartWith|EndWith|AllBe|Satisfy)\w*)",
        Word.EXPECT_ERROR: r"ExpectedException",
        Word.FAILURE: r"|Exception|\w*(Assert|Xunit|Equal|True)\w*Exception",
    },
    assertions={
        r"Assert\.(Not)?Equal": "expected subject digits",
        rf"{_ASSERT}Are(Not)?Equal": "expected subject tolerance",
        rf"{_ASSERT}((Greater|Less)\w*|Is(Not)?InstanceOfType)"
        rf"|CollectionAssert\.(DoesNot)?Contains?": "subject expected",
        rf"({_ASSERT}|StringAssert\.)(?!Multiple|Ignore|Inconclusive|Skip|Warn)\w+"
        rf"|Should\.\w*Throw\w*": "expected subject",
    },
    marks={
        MarkKind.SKIP: r"Ignore|Explicit|(\w*Fact|\w*Theory|Test|TestFixture):((Skip"
        r"|Ignore)=(?!None).*|Explicit=True)",
        MarkKind.CONDITIONAL_SKIP: r"Platform|Conditional\w*|\w+:Skip(When|Unless)=.*|abstract|internal",
        MarkKind.NOT_COLLECTED: r"private",
        MarkKind.RETRIED: r"Retry\w*",
    },
    marking_calls={MarkKind.SKIP: r"Assert\.(Ignore|Inconclusive|Skip)"},
    # To assert on `a?.b` is to assert on `a.b`, and the grammar nests the former inside out.
    prepare=lambda source: re.sub(r"(?<=[\w)\]])\?\.(?=[A-Z](?!hould))", ".", source),
)
