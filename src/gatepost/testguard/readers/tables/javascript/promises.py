"""Promises, put as `await` and `try` would put them, and the failures that nothing waits for."""

from __future__ import annotations

import re

from tree_sitter import Node

from gatepost.testguard.languages import is_function
from gatepost.testguard.readers.generic.forms import NOTHING, Form, call, closure, form
from gatepost.testguard.readers.generic.lowering import Lowerer
from gatepost.testguard.readers.trees import children, field, text

_DEFERRED = frozenset(
    "then catch finally resolves rejects eventually rejected rejectedWith throwsAsync notThrowsAsync "
    "doesNotReject setTimeout setImmediate nextTick queueMicrotask waitFor".split()
)
# Signs that the runner is made to wait for what the test does not await.
_SIGNALS = re.compile(r"\b(done|resolve|t\.end|t\.plan|expect\.(assertions|hasAssertions)|\w+Timers\w*)\b")
_COUNTS = re.compile(r"\b(t\.plan|expect\.(assertions|hasAssertions))\(")
_ASSERTS = re.compile(r"\b(expect\(|assert\b|t\.\w+\()")
_FAILURE = form("throw", NOTHING)


def enclosing(node: Node) -> Node:
    while node.parent and not is_function(node):
        node = node.parent
    return node


def awaited(called: Form, node: Node) -> Form | None:
    match called.parts:
        case [Form("attribute", "then", [promise]), Form("lambda", _, [names, body])]:
            result = form("bind", names.parts[0], promise) if names.parts else promise
            return call(closure(form("block", result, body)))
        case [Form("attribute", "catch", [promise]), Form("lambda", _, [names, handler])]:
            return call(closure(_attempt(promise, (*names.parts, NOTHING)[0], handler, node)))
    return None


def try_statement(lower: Lowerer, node: Node) -> Form:
    body, error, handler, last = lower.shaped(
        "list body handler.parameter handler.body finalizer", node
    ).parts
    return form("block", body if handler.op == "nothing" else _attempt(body, error, handler, node), last)


def _attempt(body: Form, error: Form, handler: Form, node: Node) -> Form:
    is_only_judge = _ASSERTS.search(text(handler.node)) and not _ASSERTS.search(text(body.node))
    if is_only_judge and _COUNTS.search(text(enclosing(node))):  # The count fails if nothing is thrown.
        body = form("block", body, _FAILURE)
    if re.search(r"\b(done|reject)\(\w", text(handler.node)):
        handler = _FAILURE
    return form("try", body, form("catch", form("list"), error, handler))


def swallowed(step: Form) -> Form:
    return form("try", step, form("catch", form("list"), NOTHING, NOTHING))


def is_dropped(statement: Node) -> bool:
    """Whether it starts something that may fail after the test has passed."""
    link = next(iter(children(statement)), None)
    written, words = text(link), set()
    if written.startswith("void "):
        return True
    while link and link.type in ("call_expression", "member_expression", "identifier"):
        words.add(text(field(link, "property") or link) if link.type != "call_expression" else "")
        link = field(link, "function") or field(link, "object")
    if "forEach" in words and re.search(r"\.forEach\(\s*async\b", written.partition("=>")[0]):
        return True
    is_deferred = words & _DEFERRED or written.startswith("(async")
    return bool(is_deferred and not _SIGNALS.search(text(enclosing(statement))))
