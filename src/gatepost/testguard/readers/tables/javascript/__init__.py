"""JavaScript and TypeScript: jest, vitest, mocha, node:test, ava and tape. Types are left out."""

from __future__ import annotations

import re

from tree_sitter import Node

from gatepost.testguard.outline import MarkKind
from gatepost.testguard.readers.generic.dialect import Dialect, Word
from gatepost.testguard.readers.generic.forms import NOTHING, Form, call, chain, form, literal, name
from gatepost.testguard.readers.generic.lowering import Lowerer
from gatepost.testguard.readers.tables.javascript import promises
from gatepost.testguard.readers.tables.javascript.assertions import claims, without_claims
from gatepost.testguard.readers.tables.javascript.declarations import MARKS, declared, template_rows
from gatepost.testguard.readers.trees import field, text

# The runner's own function, or a built-in matcher, replaced for the whole file.
_REPLACED = re.compile(
    r"\b(?:it|test|describe) = \w+\.(?:skip|todo)\b|\b(?:skip|todo|xit|xtest) as (?:it|test)\b"
    r"|expect\.extend\(\{\s*to(?:Be|Equal|StrictEqual|Throw)\b"
)
_RUNNER_NAMES = frozenset("expect assert it test describe".split())
_MOCKING = frozenset("jest vi sinon sandbox mock t td".split())
_BEHAVIOUR = re.compile(r"mock(Return|Resolved|Rejected|Implementation)\w*")
_LAMBDA = "lambda [parameter,*parameters] body"


def _program(lower: Lowerer, node: Node) -> Form:
    shams = (call(name("#sham"), literal(found)) for found in _REPLACED.findall(text(node)))
    return form("block", *shams, *lower.parts(node, "*"))


def _call(lower: Lowerer, node: Node) -> Form:
    given = field(node, "arguments")
    if given and given.type == "template_string":
        function = lower(field(node, "function"))
        return call(function, template_rows(lower, given) if function.value == "each" else lower(given))
    match called := lower.shaped("call function|constructor *arguments", node):
        case Form(parts=[Form("attribute", "forEach") as method, Form("lambda", _, [names, body]), *_]):
            return call(method, form("lambda", form("list", *names.parts[:1]), body))
        case Form(parts=[Form("attribute", "spyOn"), owner, Form("literal", str(key)), *_]):
            return Form("attribute", key, (owner,))  # A spy replaces nothing until it is given a behaviour.
    return declared(called, node) or promises.awaited(called, node) or called


def _statement(lower: Lowerer, node: Node) -> Form:
    step = lower.shaped("same 0", node)
    return _with_mocks(promises.swallowed(step) if promises.is_dropped(node) else step, step)


def _with_mocks(step: Form, value: Form) -> Form:
    target = _replaced(value)
    return form("block", Form("mock", None, (target,), value.node), step) if target else step


def _replaced(value: Form) -> Form | None:
    match value:
        case Form("bind", _, [Form("attribute") as target, stand_in]) if stand_in.op == "lambda" or (
            stand_in.op == "call" and chain(stand_in)[0].value in _MOCKING
        ):
            return target
        case Form("bind", _, [_, source]):
            return _replaced(source)
    first, *rest = chain(value)
    for link in rest:
        match link.parts if link.op == "call" else ():
            case [Form("attribute", str(method), [spy]), *_] if _BEHAVIOUR.fullmatch(method):
                return spy if spy.op != "call" else None
            case _ if first.value not in _MOCKING:
                continue
            case [Form(_, "mock" | "doMock" | "unstable_mockModule" | "setMock" | "module"), module, *_]:
                return module
            case [Form(_, "stub" | "replace" | "replaceProperty"), owner, Form("literal", key), *_] | [
                Form(_, "method"),
                owner,
                Form("literal", key),
                _,
                *_,
            ]:
                return Form("attribute", key, (owner,))
            case [Form(_, "stub" | "replace"), owner, *_]:
                return owner
    return None


def _declarator(lower: Lowerer, node: Node) -> Form:
    target, value = lower(field(node, "name")), lower(field(node, "value"))
    if value.op == "lambda" and target.op == "name":
        return _defined(target, value, node)
    is_import = chain(value)[0].value in ("require", "import")
    return NOTHING if is_import else _with_mocks(Form("bind", None, (target, value), node), value)


def _defined(word: Form, function: Form, node: Node) -> Form:
    """One that a test hands to its subject runs as a callback; one that it calls is a helper."""
    is_exported = any(
        text(outer).startswith("export") for outer in (node.parent, node.parent and node.parent.parent)
    )
    steps = [form("function", word, *function.parts, form("list", *[name("export")] * is_exported))]
    scope = promises.enclosing(node.parent or node)
    mentions = rf"(?<!function )\b{re.escape(str(word.value))}\b(?!\(| =)"
    if scope.parent and re.search(mentions, text(scope)):
        steps.append(form("bind", word, function))
    if word.value in _RUNNER_NAMES and all(
        s.op in ("return", "record") for s in function.parts[1].statements()
    ):
        steps.append(call(name("#sham"), word))
    return form("block", *steps)


def _for(lower: Lowerer, node: Node) -> Form:
    target, rows, body = lower.shaped("each left right body", node).parts
    return form(
        "each", target, call(name("keys"), rows) if text(field(node, "operator")) == "in" else rows, body
    )


def _record(lower: Lowerer, node: Node) -> Form:
    fields = lower.parts(node, "*")
    return form("record", *(Form("keyword", f.value, (f,)) if f.op == "name" else f for f in fields))


def _pair(lower: Lowerer, node: Node) -> Form:
    key, value = lower(field(node, "key")), lower(field(node, "value"))
    return (
        Form("keyword", str(key.value), (value,))
        if key.op in ("name", "literal")
        else form("pair", key, value)
    )


def _regex(_: Lowerer, node: Node) -> Form:
    flags = text(field(node, "flags"))
    return literal((f"(?{flags})" if flags else "") + text(field(node, "pattern")))


DIALECT = Dialect(
    shapes={
        "identifier property_identifier shorthand_property_identifier shorthand_property_identifier_pattern "
        "this import": lambda _, node: name(text(node)),
        "undefined": lambda *_: literal(None),
        "number": "number",
        "template_string": "string",
        "regex": _regex,
        "array array_pattern": "list *",
        "object object_pattern": _record,
        "pair pair_pattern": _pair,
        "spread_element": "spread 0",
        "member_expression": "attribute object property",
        "subscript_expression": "index object index",
        "call_expression new_expression": _call,
        "augmented_assignment_expression": "operator",
        "as_expression satisfies_expression non_null_expression template_substitution required_parameter "
        "optional_parameter assignment_pattern object_assignment_pattern": "same 0",
        "type_assertion labeled_statement": "same -1",
        "arrow_function function_expression generator_function": _LAMBDA,
        "method_definition": lambda lower, node: Form(
            "keyword", text(field(node, "name")), (lower.shaped(_LAMBDA, node),)
        ),
        "function_declaration generator_function_declaration": lambda lower, node: _defined(
            lower(field(node, "name")), lower.shaped(_LAMBDA, node), node
        ),
        "program": _program,
        "statement_block lexical_declaration variable_declaration export_statement": "block *",
        "expression_statement": _statement,
        "variable_declarator": _declarator,
        "for_in_statement": _for,
        "try_statement": promises.try_statement,
        "import_statement type_alias_declaration interface_declaration": "nothing",
    },
    words={
        Word.TEST: r"#test",
        Word.SUITE: r"#suite",
        Word.SET_UP: r"#before",
        Word.TEAR_DOWN: r"#after",
        Word.LOOP: r"forEach",
        Word.SKIP_IF: r"((t|ctx|context|test)\.)?skip",
        Word.FAILURE: r"",
    },
    assertions=claims,
    marks=MARKS,
    marking_calls={
        **MARKS,
        MarkKind.SKIP: rf"{MARKS[MarkKind.SKIP]}|((t|ctx|context|test)\.)?skip|t\.todo|pending|process\.exit",
        MarkKind.RETRIED: r"retries|jest\.retryTimes",
        MarkKind.SHADOWED: r"#sham",
    },
    plain=without_claims,
    needs_tests=False,
    has_local_helpers=True,
)
