"""Ruby: RSpec, minitest and its specs, Test::Unit and Rails."""

from __future__ import annotations

import textwrap

from tree_sitter import Node

from gatepost.testguard.outline import MarkKind
from gatepost.testguard.readers.generic.dialect import Dialect, Word
from gatepost.testguard.readers.generic.forms import (
    NOTHING,
    Form,
    attribute,
    call,
    form,
    literal,
    name,
    operation,
)
from gatepost.testguard.readers.generic.lowering import Lowerer
from gatepost.testguard.readers.trees import field, text


def _call(lower: Lowerer, node: Node) -> Form:
    called = lower.shaped("method receiver method *arguments block", node)
    match called:
        case Form(parts=[Form("name", "raise" | "fail"), *error]):
            return form("throw", error[0] if error else NOTHING)
        case Form(parts=[Form("name", "should" | "should_not") as verb, matcher]):
            return call(attribute(name("subject"), verb), matcher)
        case Form(parts=[Form("name", "assert_operator"), left, Form("literal", str(symbol)), right, *_]):
            return call(name("assert"), operation(symbol[1:], left, right))
        case Form(
            parts=[
                Form("name", "assert_predicate" | "refute_predicate" as verb),
                subject,
                Form("literal", str(question)),
            ]
        ):
            return call(name(str(verb)[:6]), call(attribute(subject, name(question[1:]))))
        case Form(parts=[Form("name", "lambda" | "proc"), block]):
            return block
        case Form(parts=[Form("attribute", "freeze", [value])]):
            return value
    return called


def _identifier(_: Lowerer, node: Node) -> Form:
    return call(name("expect"), name("subject")) if text(node) == "is_expected" else name(text(node))


def _pair(lower: Lowerer, node: Node) -> Form:
    """`:a => 1` is `a: 1`."""
    key, value = lower(field(node, "key")), lower(field(node, "value") or field(node, "key"))
    is_symbol = any(child.type in ("hash_key_symbol", "simple_symbol") for child in node.children[:1])
    return Form("keyword", str(key.value).lstrip(":"), (value,)) if is_symbol else form("pair", key, value)


def _body(lower: Lowerer, node: Node) -> Form:
    """Any body may end in `rescue`."""
    has_rescue = any(child.type == "rescue" for child in node.children)
    return lower.shaped("try *" if has_rescue else "block *", node)


def _heredoc(_: Lowerer, node: Node) -> Form:
    """Its text follows the statement that it begins in."""
    tag, around = text(node).strip("<~-'\""), node
    while around.parent:
        later = around
        while later.next_named_sibling:
            later = later.next_named_sibling
            if later.type == "heredoc_body" and text(later).rstrip().endswith(tag):
                return literal(textwrap.dedent(text(later).rstrip().removesuffix(tag)).lstrip("\n"))
        around = around.parent
    return literal(tag)


DIALECT = Dialect(
    shapes={
        "identifier": _identifier,
        "constant instance_variable self nil hash_key_symbol": "word",
        "simple_symbol": "verbatim",
        "bare_string bare_symbol regex": "string",
        "chained_string": "template *",
        "heredoc_beginning": _heredoc,
        "heredoc_body": "nothing",
        "array string_array symbol_array left_assignment_list right_assignment_list "
        "destructured_parameter": "list *",
        "hash": "record *",
        "pair": _pair,
        "scope_resolution": "attribute scope name",
        "element_reference": "index *",
        "call": _call,
        "binary unary assignment operator_assignment": "operator",
        "conditional": "conditional *",
        "parenthesized_statements": "group *",
        "block do_block": "lambda [*parameters] body",
        "lambda": "lambda [*parameters] body.body",
        "optional_parameter keyword_parameter": "bind name value",
        "body_statement begin": _body,
        "block_body then else ensure do": "block *",
        "if elsif": "if condition consequence alternative",
        "unless": "unless condition consequence alternative",
        "if_modifier": "if condition body _",
        "unless_modifier": "unless condition body _",
        "for": "each pattern value.0 body",
        "while while_modifier": "while condition body",
        "rescue": "catch [*exceptions] variable.0 body",
        # A bare `rescue` lets failures through, but not the error that the code under test raises.
        "rescue_modifier": lambda lower, node: form(
            "try", lower(field(node, "body")), lower.shaped("catch [] _ handler", node)
        ),
        "return next": "return argument_list.0",
        "break": "break",
        "retry": "word",
        "method singleton_method": "function name [*parameters] body []",
        "class": "class name [superclass.0] body []",
        "module": "module name body",
    },
    words={
        Word.TEST: r"[xf]?(it|its|specify|example|scenario)|test|skip|pending|focus|it_behaves_like"
        r"|include_examples",
        Word.TEST_NAME: r"test_\w*[?!]?",
        Word.SUITE: r"(RSpec\.)?([xf]?(describe|context|feature)|shared_(examples(_for)?|context))",
        Word.SET_UP: r"before|around|setup(\(\))?",
        Word.TEAR_DOWN: r"after|teardown(\(\))?",
        Word.AROUND: r"around",
        Word.SHARED: r"shared_\w+",
        Word.INCLUDE: r"it_(behaves|should_behave)_like|include_(examples|context)",
        Word.LET: r"(let|subject)!?",
        Word.LOOP: r"each|each_pair|times",
        Word.SWALLOW: r"suppress|Thread\.new",
        Word.EXIT: r"exit!?",
        Word.FAIL: r"flunk",
        Word.MOCK: r"receive|stubs?|expects|define_singleton_method",
        Word.VERIFY: r"receive|have_received|expects",
        Word.SUBJECT: r"expect|_|value",
        Word.SHOULD: r"should(_not)?|(must|wont)_\w+",
        Word.APPLY: r"to|not_to|to_not|should(_not)?|and",
        Word.FAILURE: r"|Exception|StandardError|Assertion\w*|ExpectationNotMetError",
    },
    assertions={
        r"(assert|refute)_(not_)?in_(delta|epsilon)": "expected subject tolerance",
        r"(assert|refute)_(not?_)?(equal|same|match|kind_of|instance_of|raises?)": "expected subject",
        r"(assert|refute)(_\w+)?": "subject expected",
    },
    marks={
        MarkKind.SKIP: r"x\w+|skip|\w+:(:skip|skip=(?!False).*|if=False)",
        MarkKind.CONDITIONAL_SKIP: r"\w+:(if|unless)=(?!False).*",
        MarkKind.EXPECTED_FAILURE: r"pending|\w+:(:pending|pending=(?!False).*)",
        MarkKind.FOCUS: r"f(it|specify|example|describe|context|ocus)|\w+:(:focus|focus=True)",
        MarkKind.RETRIED: r"\w+:retry=.*",
    },
    marking_calls={
        MarkKind.SKIP: r"skip|omit",
        MarkKind.EXPECTED_FAILURE: r"pending|pend",
        MarkKind.RETRIED: r"retry",
    },
)
