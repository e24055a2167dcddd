"""Go expressions. Composite literals need the file's types, to give positional fields their names."""

from __future__ import annotations

import re

from tree_sitter import Node

from gatepost.testguard.outline import Expr
from gatepost.testguard.readers import trees
from gatepost.testguard.readers.bodies import named, operation
from gatepost.testguard.readers.trees import NONE, Lowering, Rule, called, children, field, text

_EQUALITIES = frozenset("reflect.DeepEqual bytes.Equal slices.Equal maps.Equal errors.Is".split())
_INCLUSIONS = frozenset("strings.Contains bytes.Contains slices.Contains".split())
# Checking the errors of these claims nothing about the code under test, so they are taken to be nil.
_CHORES = frozenset("os.Chdir os.Mkdir os.MkdirAll os.RemoveAll os.Setenv os.Unsetenv".split())
_CHORES_WITH_RESULTS = frozenset("os.Getwd os.MkdirTemp os.CreateTemp ioutil.TempDir ioutil.TempFile".split())
_SEQUENCES = frozenset("slice_type array_type implicit_length_array_type".split())
_NUMBER_TYPE = re.compile(r"u?int\d*|float\d+|byte|rune|time\.Duration")
_LENIENT = re.compile("Ignore(?!Unexported)|EquateApprox|Filter")
_ZEROES = {"string": Expr("literal", ""), "bool": trees.FALSE}


def comparison(want: Expr, got: Expr, *options: Expr) -> Expr:
    """go-cmp's. Options that leave something out make it a partial match."""
    words = (str(node.value) for option in options for node in option.walk())
    return operation("in", want, got) if any(map(_LENIENT.match, words)) else operation("==", got, want)


def _call(lower: Lowering, node: Node) -> Expr:
    """The standard library's comparisons become operators, to match their spelling in testify."""
    call = trees.call("function")(lower, node)
    function, *arguments = call.parts
    match trees.dotted(function), arguments:
        case name, [left, right] if name in _EQUALITIES:
            return operation("==", left, right)
        case name, [whole, part] if name in _INCLUSIONS:
            return operation("in", part, whole)
        case "cmp.Equal", [_, _, *_]:
            return comparison(*arguments)
        case name, _ if name in _CHORES:
            return NONE
        case name, _ if name in _CHORES_WITH_RESULTS:
            return Expr("list", None, (call, NONE))
        case "errors.As", [error, target]:
            return called(named("isinstance"), error, target)
        case "string", [value]:
            return value
        case "math.Abs", _:
            return called(named("abs"), *arguments)
    return call


def _unary(lower: Lowering, node: Node) -> Expr:
    is_pointer = text(field(node, "operator")) in ("&", "*")
    return lower(field(node, "operand")) if is_pointer else trees.operator(lower, node)


def _type_name(node: Node | None) -> str:
    return re.sub(r"\s", "", text(node)).replace("interface{}", "any")


def _zero(kind: Node | None) -> Expr:
    return Expr("literal", 0) if _NUMBER_TYPE.fullmatch(text(kind)) else _ZEROES.get(text(kind), NONE)


def _fields(struct: Node | None) -> dict[str, Node | None]:
    """Each field's type, in order. An embedded field is named after its type."""
    if not struct or struct.type != "struct_type":
        return {}
    return {
        text(name): field(declaration, "type")
        for declaration in children(children(struct)[0])
        for name in declaration.children_by_field_name("name") or children(declaration)[:1]
    }


def _type_specs(root: Node) -> list[Node]:
    declaring = (node for node in children(root) if "type " in text(node))
    return [node for top in declaring for node in trees.descendants(top) if node.type == "type_spec"]


class GoLowering(Lowering):
    def __init__(self, root: Node) -> None:
        super().__init__({**_RULES, "composite_literal": self._composite})
        self._types = _type_specs(root)

    def _composite(self, _: Lowering, node: Node) -> Expr:
        return self._value(field(node, "body"), field(node, "type"))

    def _definition(self, kind: Node) -> Node | None:
        """Tests reuse names such as `testCase`, so the nearest definition above wins."""
        specs = [spec for spec in self._types if text(field(spec, "name")) == text(kind)]
        above = [spec for spec in specs if spec.start_byte < kind.start_byte]
        return field((above or specs)[-1], "type") if specs else kind

    def _value(self, body: Node | None, kind: Node | None, is_row: bool = False) -> Expr:
        if kind and kind.type == "pointer_type":
            kind = children(kind)[0]
        shape = kind and self._definition(kind)
        if shape and shape.type in _SEQUENCES:
            element = field(shape, "element")
            return Expr("list", None, tuple(self._element(item, element) for item in children(body)))
        if shape and shape.type == "map_type":
            return Expr("record", None, tuple(self._pair(item, shape) for item in children(body)))
        name = _type_name(kind) if kind and kind.type != "struct_type" else None
        return Expr("record", name, self._struct(body, _fields(shape), is_row))

    def _element(self, element: Node | None, kind: Node | None) -> Expr:
        value = children(element)[0] if element and element.type == "literal_element" else element
        if value and value.type == "literal_value":
            return self._value(value, kind, is_row=True)
        return self(value)

    def _pair(self, entry: Node, kind: Node | None) -> Expr:
        sides = (self._element(field(entry, side), field(kind, side)) for side in ("key", "value"))
        return Expr("pair", None, tuple(sides))

    def _struct(self, body: Node | None, fields: dict[str, Node | None], is_row: bool) -> tuple[Expr, ...]:
        # A row that leaves out `wantErr` says that it is false.
        values = {name: _zero(kind) for name, kind in fields.items()} if is_row else {}
        positions = dict(enumerate(fields))
        for position, item in enumerate(children(body)):
            if item.type == "keyed_element":
                values[text(field(item, "key"))] = self._element(field(item, "value"), None)
            else:
                values[positions.get(position, str(position))] = self._element(item, None)
        return tuple(Expr("keyword", name, (value,)) for name, value in values.items())


_RULES: dict[str, Rule] = {
    **dict.fromkeys(("identifier", "type_identifier", "field_identifier", "package_identifier"), trees.name),
    **dict.fromkeys(("int_literal", "float_literal"), trees.number),
    **dict.fromkeys(("interpreted_string_literal", "rune_literal"), trees.string),
    **dict.fromkeys(("parenthesized_expression", "type_assertion_expression"), trees.inner(0)),
    "raw_string_literal": lambda _, node: Expr("literal", text(node)[1:-1]),
    "interface_type": lambda _, node: named(_type_name(node)),
    "slice_type": lambda *_: Expr("list"),  # as testify's IsType is given it: `[]int{}`
    "type_conversion_expression": trees.inner(-1),
    "true": trees.constant(True),
    "false": trees.constant(False),
    "nil": trees.constant(None),
    "selector_expression": trees.attribute("operand", "field"),
    "index_expression": trees.index("operand", "index"),
    "call_expression": _call,
    "unary_expression": _unary,
    "binary_expression": trees.operator,
}
