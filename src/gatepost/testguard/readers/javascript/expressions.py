"""JavaScript and TypeScript expressions. Types are left out: they do not change what a test checks."""

from __future__ import annotations

from functools import lru_cache

from tree_sitter import Node

from gatepost.testguard.outline import Expr
from gatepost.testguard.readers import trees
from gatepost.testguard.readers.javascript.assertions import claims
from gatepost.testguard.readers.matchers import by_name
from gatepost.testguard.readers.trees import Lowering, Rule, called, children, field, text

FUNCTIONS = frozenset(
    "arrow_function function_expression function_declaration generator_function "
    "generator_function_declaration method_definition".split()
)


def parameters(function: Node) -> tuple[Expr, ...]:
    single = field(function, "parameter")
    declared = (lower(single),) if single else lower.each(field(function, "parameters"))
    return tuple(parameter for parameter in declared if parameter != Expr("name", "this"))


def is_import(expr: Expr) -> bool:
    """`require("a").b`, `import("a")`, or a declaration of either."""
    while expr.op == "attribute" or (expr.op == "other" and "declarat" in str(expr.value)):
        expr = expr.parts[-1]
    return expr.op == "call" and expr.parts[0].value in ("require", "import")


def _function(lower: Lowering, node: Node) -> Expr:
    """Its assertions are read as statements; left in, to strengthen one would look like a new input."""
    body = field(node, "body")
    steps = lower.each(body) if body and body.type == "statement_block" else (lower(body),)
    return Expr("other", "lambda", tuple(step for step in steps if not claims(step) and not is_import(step)))


@lru_cache(maxsize=1024)  # a call is looked at again for each callback that it stands in
def _call(lower: Lowering, node: Node) -> Expr:
    function, arguments = (
        lower(field(node, "function") or field(node, "constructor")),
        field(node, "arguments"),
    )
    if arguments and arguments.type == "template_string":
        return called(function, lower(arguments))
    return called(function, *lower.each(arguments))


def _template(lower: Lowering, node: Node) -> Expr:
    if all(part.type != "template_substitution" for part in children(node)):
        return trees.string(lower, node)
    return Expr("other", "template", lower.each(node))


def _fragment(_: Lowering, node: Node) -> Expr:
    return Expr("literal", trees.unescape(text(node)))


def _regex(_: Lowering, node: Node) -> Expr:
    flags = text(field(node, "flags"))
    return Expr("literal", (f"(?{flags})" if flags else "") + text(field(node, "pattern")))


def _entry(lower: Lowering, node: Node) -> Expr:
    key = lower(field(node, "key"))
    value = lower(field(node, "value"))
    if key.op in ("name", "literal"):
        return Expr("keyword", str(key.value), (value,))
    return Expr("pair", None, (key, value))


def _record(lower: Lowering, node: Node) -> Expr:
    def entry(child: Node) -> Expr:
        value = lower(child)
        if child.type == "method_definition":
            return Expr("keyword", text(field(child, "name")), (value,))
        return Expr("keyword", value.value, (value,)) if value.op == "name" else value

    return Expr("record", None, tuple(map(entry, children(node))))


def _declarator(lower: Lowering, node: Node) -> Expr:
    return Expr("other", "declarator", (lower(field(node, "name")), lower(field(node, "value"))))


_RULES: dict[str, Rule] = {
    "identifier property_identifier shorthand_property_identifier shorthand_property_identifier_pattern "
    "this": trees.name,
    "number": trees.number,
    "string": trees.string,
    "template_string": _template,
    "string_fragment escape_sequence": _fragment,
    "regex": _regex,
    "true": trees.constant(True),
    "false": trees.constant(False),
    "null undefined": trees.constant(None),
    "array array_pattern": trees.items,
    "object object_pattern": _record,
    "pair pair_pattern": _entry,
    "member_expression": trees.attribute("object", "property"),
    "subscript_expression": trees.index("object", "index"),
    "call_expression new_expression": _call,
    "binary_expression unary_expression": trees.operator,
    "parenthesized_expression await_expression as_expression satisfies_expression non_null_expression "
    "template_substitution expression_statement return_statement required_parameter optional_parameter "
    "assignment_pattern object_assignment_pattern": trees.inner(0),
    "type_assertion": trees.inner(-1),
    "variable_declarator": _declarator,
    " ".join(FUNCTIONS): _function,
}

lower = Lowering(by_name(_RULES))
