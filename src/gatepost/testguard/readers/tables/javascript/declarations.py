"""The many spellings of a test, a suite or a hook, brought to one: `#test(title, skip=True, callback)`."""

from __future__ import annotations

import re

from tree_sitter import Node

from gatepost.testguard.outline import MarkKind
from gatepost.testguard.readers.generic.forms import Form, call, chain, closure, form, literal, name
from gatepost.testguard.readers.generic.lowering import Lowerer
from gatepost.testguard.readers.trees import children, text

_MODIFIERS = {
    MarkKind.SKIP: "skip|todo|fixme|skipIf|runIf|x(it|test|specify|describe|context)",
    MarkKind.FOCUS: "only|fit|fdescribe",
    MarkKind.EXPECTED_FAILURE: "failing|fails?|expectFailure",
    MarkKind.RETRIED: "retry|retries",
}
MARKS = {kind: rf"#\w+:({words})=\w+" for kind, words in _MODIFIERS.items()} | {
    MarkKind.SKIP: rf"#\w+:({_MODIFIERS[MarkKind.SKIP]})=True",
    MarkKind.CONDITIONAL_SKIP: rf"#\w+:({_MODIFIERS[MarkKind.SKIP]})=maybe",
}
_MODIFIER = re.compile("|".join(_MODIFIERS.values()))
_SUITE = re.compile(r"[xf]?describe|x?context|suite")
_DECLARES = re.compile(
    rf"((t|Deno)\.)?({_SUITE.pattern}|[xf]?it|x?test|x?specify)"
    rf"(\.({_MODIFIER.pattern}|describe|suite|each|for|concurrent|sequential|serial|cb))*"
)
_HOOK = re.compile(r"(test\.)?(serial\.)?((?P<before>before|setup)|after|teardown)(Each|All)?")


def declared(called: Form, node: Node) -> Form | None:
    callee, *given = called.parts
    if callee.op == "attribute" and callee.value in ("skipIf", "runIf", "each", "for"):
        return None  # The next call declares.
    options = []
    if callee.op == "conditional":  # `(isWindows ? it.skip : it)`
        options.append(_option("skip", callee))
        callee = min(callee.parts[1:], key=lambda branch: len(chain(branch)))
    links = chain(callee)
    words = [str(link.value) for link in links if link.op != "call"]
    callback = next((part for part in given if part.op == "lambda"), None)
    if callback and (hook := _HOOK.fullmatch(".".join(words))):
        return call(name("#before" if hook["before"] else "#after"), callback)
    if not (given and links[0].op == "name" and _DECLARES.fullmatch(".".join(words))):
        return None
    title, *rest = given
    if not (callback or title.op in ("literal", "template") or any(part.op == "name" for part in rest[:1])):
        return None  # Playwright's `test.skip(condition, reason)`, or a helper named `test`
    if rest and rest[0].op != "record" and (rest[0].op == "name" or not callback):  # or an ava macro
        callback = closure(call(rest[0], *([name("t"), *rest[1:]] if rest[1:] else []))._replace(node=node))
    arguments = {link.parts[0].value: link.parts[1] for link in links if link.op == "call" and link.parts[1:]}
    options += [_option(word, arguments.get(word, literal(True))) for word in words]
    fields = (each for part in given if part.op == "record" for each in part.parts if each.op == "keyword")
    options += [_option(str(each.value), each.parts[0]) for each in fields]
    is_suite = any(map(_SUITE.fullmatch, words))
    if not callback and not is_suite:
        options.append(_option("todo", literal(True)))
    callback = callback or closure(Form("block", node=node))
    heading = title if title.op == "literal" else literal(text(title.node).partition("\n")[0])
    declaration = call(
        name("#suite" if is_suite else "#test"), heading, *filter(None, options), callback
    )._replace(node=node)
    if not (rows := arguments.get("each") or arguments.get("for")):
        return declaration
    names = callback.parts[0]
    is_spread = "each" in arguments and (names.parts[1:] or any(row.op == "list" for row in rows.parts[:1]))
    return form("each", names if is_spread or not names.parts else names.parts[0], rows, declaration)


def _option(word: str, condition: Form) -> Form | None:
    is_certain = condition.op == "literal"
    if not _MODIFIER.fullmatch(word) or (is_certain and bool(condition.value) == (word == "runIf")):
        return None
    return Form("keyword", word, (literal(is_certain or "maybe"),))


def template_rows(lower: Lowerer, table: Node) -> Form:
    """A heading such as `a | b`, then the cells."""
    columns = [column.strip() for column in text(table)[1:].partition("${")[0].split("|")]
    cells = [lower(cell) for cell in children(table) if cell.type == "template_substitution"]
    fields = [Form("keyword", columns[at % len(columns)], (cell,)) for at, cell in enumerate(cells)]
    starts = range(0, len(fields), len(columns))
    return form("list", *(form("record", *fields[at : at + len(columns)]) for at in starts))
