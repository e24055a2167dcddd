"""The calls that mean something in a Python test: assertions, skips and patches."""

from __future__ import annotations

import ast
import re

from gatepost.testguard.folding import listed, literal, operation
from gatepost.testguard.outline import Assert, Expr, Mark, MarkKind, Mock, Relation
from gatepost.testguard.readers.python_expressions import Source, argument

# Assertions go by their names in lower case, without "assert" and underscores.
_RELATIONS = {
    name.lstrip("!"): (relation, name.startswith("!"))
    for relation, names in {
        Relation.EQUAL: """equal equals is !notequal !notequals !isnot listequal tupleequal dictequal setequal
            sequenceequal multilineequal arrayequal frameequal seriesequal indexequal""",
        Relation.CLOSE: "almostequal almostequals !notalmostequal arrayalmostequal allclose close",
        Relation.LESS: "less arrayless",
        Relation.AT_MOST: "lessequal",
        Relation.GREATER: "greater",
        Relation.AT_LEAST: "greaterequal",
        Relation.CONTAINS: "startswith endswith contains !notcontains",
        Relation.MATCHES: "regex regexpmatches !notregex",
        Relation.TYPE: "isinstance !notisinstance",
    }.items()
    for name in names.split()
}
_RAISES = re.compile(r"(pytest\.(raises|warns|deprecated_call)|\.assert_?(Raises|Warns|raises)\w*)$")
_PATCH = re.compile(r"(^|\.)(mock|mocker)\.patch(\.object|\.multiple)?$|(^|patch\w*\.|\b(m|mp)\.)setattr$")
_CALLED_MARKS = {
    "pytest.skip": MarkKind.SKIP,
    "pytest.exit": MarkKind.SKIP,
    "self.skipTest": MarkKind.SKIP,
    "unittest.SkipTest": MarkKind.SKIP,
    "pytest.skip.Exception": MarkKind.SKIP,
    "pytest.xfail": MarkKind.EXPECTED_FAILURE,
    "pytest.importorskip": MarkKind.CONDITIONAL_SKIP,
}
_DECORATING_MARKS = {
    "skip": MarkKind.SKIP,
    "skipif": MarkKind.SKIP,
    "skipIf": MarkKind.SKIP,
    "skipUnless": MarkKind.SKIP,
    "xfail": MarkKind.EXPECTED_FAILURE,
    "expectedFailure": MarkKind.EXPECTED_FAILURE,
    "flaky": MarkKind.RETRIED,
    "retry": MarkKind.RETRIED,
    "only": MarkKind.FOCUS,
    "fixture": MarkKind.NOT_COLLECTED,
    "nottest": MarkKind.NOT_COLLECTED,
    "property": MarkKind.NOT_COLLECTED,
}
FAILURE = Assert(Relation.TRUE, literal(False))


def read_assertion(source: Source, call: ast.Call) -> Assert | None:
    dotted, operands = source.dotted(call), [source.lower(operand) for operand in call.args]
    if dotted in ("pytest.fail", "self.fail"):
        return FAILURE
    if expects_error(source, call):
        rest = operands[2 if "regex" in dotted.lower() else 1 :]
        return read_raises(source, call, Expr("call", None, tuple(rest))) if rest else None
    word = source.last_word(call)
    if not word.startswith("assert"):
        return None
    name = word.removeprefix("assert").replace("_", "").lower()
    if re.search("call|await", name) and isinstance(call.func, ast.Attribute) and "_" in word:
        return _mock_assertion(name, source.lower(call.func.value), source.lower(call).parts[1:])
    if name in _RELATIONS and len(operands) >= 2:
        relation, negated = _RELATIONS[name]
        tolerance = _tolerance(source, call, operands[1]) if relation is Relation.CLOSE else None
        return Assert(relation, operands[0], operands[1], negated, tolerance)
    return _special_assertion(name, operands)


def _special_assertion(name: str, operands: list[Expr]) -> Assert | None:
    match name, operands:
        case "true" | "" | "false", [subject, *_]:
            return Assert(Relation.TRUE, subject, negated=name == "false")
        case "isnone" | "isnotnone", [subject, *_]:
            return Assert(Relation.EQUAL, subject, literal(None), negated=name == "isnotnone")
        case "in" | "notin", [item, container, *_]:
            return Assert(Relation.TRUE, operation("in", item, container), negated=name == "notin")
        case "countequal", [left, right, *_]:
            return Assert(Relation.EQUAL, Expr("call", None, (Expr("name", "sorted"), left)), right)
    return None


def unknown_assertion(call: Expr) -> Assert:
    """About its owner, as in `result.assert_outcomes()`, or else its first argument."""
    function, *arguments = call.parts
    owners = [owner for owner in function.parts if owner != Expr("name", "self")]
    return Assert(Relation.OTHER, (*owners, *arguments, function)[0], call)


def _mock_assertion(name: str, mock: Expr, arguments: tuple[Expr, ...]) -> Assert:
    """As a condition on the mock's record, so that dropping "once" or "with" shows as a loss."""
    count = Expr("attribute", "call_count", (mock,))
    if name.startswith("not"):
        return Assert(Relation.EQUAL, count, literal(0))
    conditions = [operation("==", count, literal(1))] if "once" in name else []
    if name.endswith("with"):
        conditions.append(operation("==", Expr("attribute", "call_args", (mock,)), listed(*arguments)))
    elif arguments:
        conditions.append(operation("in", listed(*arguments), Expr("attribute", "call_args", (mock,))))
    return Assert(Relation.TRUE, operation("and", *conditions or [operation(">", count, literal(0))]))


def _tolerance(source: Source, call: ast.Call, expected: Expr) -> Expr | None:
    if source.last_word(call).endswith("close"):
        given = argument(call, 2, "rtol"), argument(call, None, "atol")
        size = abs(expected.value) if isinstance(expected.value, int | float) else 1
        relative = operation("*", source.lower(given[0]) if given[0] else literal(1e-7), literal(size))
        return operation("+", relative, source.lower(given[1])) if given[1] else relative
    if delta := argument(call, None, "delta"):
        return source.lower(delta)
    places = argument(call, 2, "places", "decimal")
    digits = source.lower(places) if places else literal(7)
    return None if digits == literal(7) else operation("**", literal(10), operation("-", digits))


def expects_error(source: Source, node: ast.expr) -> bool:
    return isinstance(node, ast.Call) and bool(_RAISES.search(source.dotted(node)))


def read_raises(source: Source, call: ast.expr, subject: Expr) -> Assert:
    error = argument(call, 0, "expected_exception", "expected_warning")
    message = argument(call, 1 if re.search("(?i)regex|message", source.last_word(call)) else None, "match")
    return Assert(
        Relation.RAISES,
        subject,
        source.lower(error) if error and not isinstance(error, ast.Constant) else None,
        message=source.lower(message) if message else None,
    )


def read_patch(source: Source, node: ast.expr) -> Mock | None:
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "start":
        node = node.func.value
    dotted = source.dotted(node)
    if not (isinstance(node, ast.Call) and node.args and _PATCH.search(dotted)):
        return None
    target = source.lower(node.args[0])
    match node.args:
        case [_, ast.Constant(str(name)), *_] if target.op != "literal":
            target = Expr("attribute", name, (target,))
    return Mock(target, *source.locate(node))


def read_called_mark(source: Source, node: ast.expr) -> Mark | None:
    if source.last_word(node) in ("add_marker", "applymarker") and (mark := argument(node, 0, "marker")):
        kind = _DECORATING_MARKS.get(source.last_word(mark))
    else:
        kind = _CALLED_MARKS.get(source.dotted(node))
    return Mark(kind, *source.locate(node)) if kind else None


def read_decorating_mark(source: Source, node: ast.expr) -> tuple[Mark, Expr] | None:
    """The mark, and the condition under which it holds."""
    word = source.last_word(node)
    if word not in _DECORATING_MARKS:
        return None
    is_conditional = word in ("skipif", "skipIf", "skipUnless", "xfail")
    given = argument(node, 0, "condition") if is_conditional else None
    condition = source.lower(given) if given else literal(True)
    if isinstance(condition.value, str) and condition.op == "literal":  # pytest evaluates a string
        condition = Expr("name", condition.value)
    mark = Mark(_DECORATING_MARKS[word], *source.locate(node))
    return mark, operation("not", condition) if word == "skipUnless" else condition
