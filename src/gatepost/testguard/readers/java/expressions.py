"""Java expressions. Type arguments, casts and `this.` are left out, and collections read as literals."""

from __future__ import annotations

import re
import textwrap

from tree_sitter import Node

from gatepost.testguard.outline import Expr
from gatepost.testguard.readers import trees
from gatepost.testguard.readers.bodies import member
from gatepost.testguard.readers.matchers import by_name
from gatepost.testguard.readers.trees import Lowering, Rule, called, children, dotted, field, text

_LISTS = re.compile(
    r"(Immutable)?(List|Set)\.of|\w*Stream\.of|(Arrays\.)?asList|Arguments\.of|(Arguments\.)?arguments"
    r"|(Collections\.)?(singleton(List)?|empty(List|Set))|(Lists\.)?newArrayList"
)
_BOXED = {"Boolean.TRUE": Expr("literal", True), "Boolean.FALSE": trees.FALSE}
_MAPS = re.compile(r"(Immutable)?Map\.of|(Collections\.)?(singleton|empty)Map")


def type_name(node: Node | None) -> Expr:
    """Without package or type arguments, which an import or a diamond may replace."""
    return Expr("name", text(node).partition("<")[0].rpartition(".")[2].strip())


def _member(lower: Lowering, owner: Node | None, name: Node | None) -> Expr:
    return member(lower(owner), text(name)) if owner and owner.type != "this" else Expr("name", text(name))


def _field(lower: Lowering, node: Node) -> Expr:
    return _BOXED.get(text(node)) or _member(lower, field(node, "object"), field(node, "field"))


def _invocation(lower: Lowering, node: Node) -> Expr:
    function = _member(lower, field(node, "object"), field(node, "name"))
    arguments = lower.each(field(node, "arguments"))
    if _LISTS.fullmatch(dotted(function)):
        return Expr("list", None, arguments)
    if _MAPS.fullmatch(dotted(function)):
        pairs = zip(arguments[::2], arguments[1::2], strict=False)
        return Expr("record", None, tuple(Expr("pair", None, pair) for pair in pairs))
    return called(function, *arguments)


def _creation(lower: Lowering, node: Node) -> Expr:
    anonymous = [lower(body) for body in children(node) if body.type == "class_body" and children(body)]
    return called(type_name(field(node, "type")), *lower.each(field(node, "arguments")), *anonymous)


def _array(lower: Lowering, node: Node) -> Expr:
    return lower(value) if (value := field(node, "value")) else trees.other(lower, node)


def _lambda(lower: Lowering, node: Node) -> Expr:
    body = field(node, "body")
    return Expr("other", "lambda", lower.each(body) if body and body.type == "block" else (lower(body),))


def _reference(lower: Lowering, node: Node) -> Expr:
    """`a::b` is `() -> a.b()`."""
    name = text(node).rpartition("::")[2].strip()
    return Expr("other", "lambda", (called(member(lower(children(node)[0]), name)),))


def _string(lower: Lowering, node: Node) -> Expr:
    if not text(node).startswith('"""'):
        return trees.string(lower, node)
    return Expr("literal", trees.unescape(textwrap.dedent(text(node)[3:-3].partition("\n")[2])))


def _operator(lower: Lowering, node: Node) -> Expr:
    """A long string may be split anywhere."""
    match expr := trees.operator(lower, node):
        case Expr("operator", "+", [Expr("literal", str(left)), Expr("literal", str(right))]):
            return Expr("literal", left + right)
    return expr


def _instance_of(lower: Lowering, node: Node) -> Expr:
    return Expr("operator", "instanceof", (lower(field(node, "left")), type_name(field(node, "right"))))


_RULES: dict[str, Rule] = {
    "identifier this": trees.name,
    "type_identifier scoped_type_identifier generic_type": lambda _, node: type_name(node),
    "class_literal": lambda _, node: type_name(children(node)[0]),
    "decimal_integer_literal hex_integer_literal binary_integer_literal "
    "decimal_floating_point_literal": trees.number,
    "string_literal character_literal": _string,
    "true": trees.constant(True),
    "false": trees.constant(False),
    "null_literal modifiers": trees.constant(None),
    "field_access": _field,
    "array_access": trees.index("array", "index"),
    "array_initializer element_value_array_initializer": trees.items,
    "array_creation_expression": _array,
    "method_invocation": _invocation,
    "object_creation_expression": _creation,
    "lambda_expression": _lambda,
    "method_reference": _reference,
    "binary_expression unary_expression": _operator,
    "instanceof_expression": _instance_of,
    "parenthesized_expression expression_statement return_statement": trees.inner(0),
    "cast_expression local_variable_declaration variable_declarator": trees.inner(-1),
}

lower = Lowering(by_name(_RULES))
