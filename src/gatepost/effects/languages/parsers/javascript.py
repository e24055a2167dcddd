"""Converts tree-sitter's tree of JavaScript or TypeScript into Python's syntax tree."""

from __future__ import annotations

import ast
import re
from collections.abc import Callable, Iterable
from functools import cache
from typing import TYPE_CHECKING

from gatepost.effects.languages.parsers import nodes
from gatepost.effects.languages.parsers.tokens import unescaped
from gatepost.effects.shell.syntax import LimitExceeded

if TYPE_CHECKING:
    from tree_sitter import Language, Parser
    from tree_sitter import Node as Syntax

    from gatepost.effects.languages.parsers.nodes import Node

MAX_BYTES = 600_000
MAX_NODES = 120_000
_CHUNK = 256
_MAX_PASSES = 16

_SHELL_TAG = re.compile(r"(?s)(\w+\.)?(\$|execa|execaSync)(\.sync)?(\(.*)?")  # of Bun, zx and execa
_CONSTANTS = {"true": 1, "false": 0, "null": None, "undefined": None}
_NAMES = frozenset(
    """identifier this super import type_identifier shorthand_property_identifier
    shorthand_property_identifier_pattern""".split()
)
_RUNS_NOTHING = frozenset(
    """comment html_comment hash_bang_line empty_statement break_statement debugger_statement
    interface_declaration type_alias_declaration ambient_declaration function_signature method_signature
    abstract_method_signature index_signature implements_clause type_arguments type_parameters export_clause
    namespace_export import_attribute property_identifier private_property_identifier
    jsx_text jsx_closing_element jsx_namespace_name html_character_reference""".split()
)
# Worth their first child.
_TRANSPARENT = frozenset(
    """parenthesized_expression await_expression as_expression satisfies_expression non_null_expression
    instantiation_expression computed_property_name template_substitution""".split()
)
# Their children run, and their own value does not matter.
_CONTAINERS = frozenset(
    """throw_statement yield_expression try_statement finally_clause switch_statement switch_body decorator
    class_heritage extends_clause class_static_block enum_declaration enum_body enum_assignment
    lexical_declaration variable_declaration using_declaration jsx_element jsx_self_closing_element
    jsx_opening_element jsx_attribute jsx_expression ERROR""".split()
)
_FUNCTION_DECLARATIONS = ("function_declaration", "generator_function_declaration")
_NUMBER = ast.Constant(0.0)


def parse(code: str) -> list[ast.stmt]:
    source = code.encode(errors="replace")
    if len(source) > MAX_BYTES:
        raise LimitExceeded(f"its code is longer than {MAX_BYTES} bytes")
    root = _best_tree(source)
    converter = _Converter()
    statements = converter.statements(root)
    unread = [*_errors(root), *converter.unread]
    return [*(nodes.unread(_text(node) or _text(node.parent)) for node in unread[:1]), *statements]


@cache
def _grammars() -> list[Language]:
    """TypeScript is first, because JavaScript's grammar reads the call `run<T>(x)` as two comparisons."""
    import tree_sitter_javascript as javascript
    import tree_sitter_typescript as typescript
    from tree_sitter import Language

    grammars = (typescript.language_typescript(), javascript.language(), typescript.language_tsx())
    return list(map(Language, grammars))


def _best_tree(source: bytes) -> Syntax:
    """That of the first grammar that accepts the code, or else the first one's."""
    grammars, roots = _grammars(), []
    from tree_sitter import Parser

    for grammar in grammars:
        roots.append(root := _bounded_parse(Parser(grammar), source))
        if not root.has_error:
            return root
    return roots[0]


def _bounded_parse(parser: Parser, source: bytes) -> Syntax:
    """Recovery from errors can scan the rest of the code at every token, so the input is metered."""
    chunks_left = _MAX_PASSES * len(source) // _CHUNK + 1000

    def read(offset: int, _: object) -> bytes:
        nonlocal chunks_left
        chunks_left -= 1
        return source[offset : offset + _CHUNK] if chunks_left > 0 else b""

    tree = parser.parse(read)
    if chunks_left <= 0 or tree.root_node.descendant_count > MAX_NODES:
        raise LimitExceeded("its code takes too much work to parse")
    return parser.parse(source, tree).root_node  # the same tree, holding its text


def _errors(node: Syntax) -> list[Syntax]:
    """The first place that the grammar could not read, if there is one."""
    if not node.has_error:
        return []
    while not node.is_error and (inner := next((each for each in node.children if each.has_error), None)):
        node = inner
    return [node]


def _text(node: Syntax | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _children(node: Syntax | None) -> list[Syntax]:
    children = node.named_children if node else []
    return [child for child in children if child.type not in ("comment", "html_comment")]


def _field_text(node: Syntax, field: str) -> str:
    return unescaped(_text(node.child_by_field_name(field)))


def _branch(body: list[Node], test: Node = nodes.NOTHING) -> Node:
    """Code that may or may not run."""
    return ast.If(test, body, [])


class _Converter:
    """Each method whose name begins with `on_` converts the kind of node that it is named after."""

    def __init__(self) -> None:
        self.unread: list[Syntax] = []

    def convert(self, node: Syntax | None) -> Node:
        if node is None or (kind := node.type) in _RUNS_NOTHING:
            return nodes.NOTHING
        method: Callable[[Syntax], Node] | None = getattr(self, f"on_{kind}", None)
        if method:
            return method(node)
        if kind in _NAMES:
            return ast.Name(unescaped(_text(node)))
        if kind in _CONSTANTS:
            return ast.Constant(_CONSTANTS[kind])
        if kind in _TRANSPARENT:
            return self.convert(next(iter(_children(node)), None))
        if kind not in _CONTAINERS:
            self.unread.append(node)
        return nodes.group(self._all(_children(node)))

    def statements(self, node: Syntax | None) -> list[Node]:
        """A function may be called above its declaration."""
        is_block = node is not None and node.type in ("program", "statement_block")
        found = self._all(_children(node) if is_block else [node])
        return sorted(found, key=lambda each: not isinstance(each, ast.FunctionDef))

    def _all(self, children: Iterable[Syntax | None]) -> list[Node]:
        return [self.convert(child) for child in children]

    def _field(self, node: Syntax, field: str) -> Node:
        return self.convert(node.child_by_field_name(field))

    def _body(self, node: Syntax, field: str = "body") -> list[Node]:
        return self.statements(node.child_by_field_name(field))

    # Statements

    def on_expression_statement(self, node: Syntax) -> Node:
        value = self.convert(_children(node)[0])
        return ast.Expr(value) if isinstance(value, ast.Name) else value

    def on_statement_block(self, node: Syntax) -> Node:
        return _branch(self.statements(node))

    def on_labeled_statement(self, node: Syntax) -> Node:
        return _branch(self._body(node))

    on_internal_module = on_module = on_labeled_statement

    def on_catch_clause(self, node: Syntax) -> Node:
        error = ast.Assign([self._field(node, "parameter")], ast.Name("<error>"))
        return _branch([error, *self._body(node)])

    def on_if_statement(self, node: Syntax) -> Node:
        """A chain of `else if` becomes a row of branches, so that a long one is not deep."""
        branches = []
        rest: list[Syntax] = [node]
        while rest and (link := rest[0]).type == "if_statement":
            branches.append(_branch(self._body(link, "consequence"), self._field(link, "condition")))
            rest = _children(link.child_by_field_name("alternative"))
        return nodes.group([*branches, *(_branch(self.statements(last)) for last in rest)])

    def on_switch_case(self, node: Syntax) -> Node:
        return _branch(self._all(_children(node)))

    on_switch_default = on_switch_case

    def on_while_statement(self, node: Syntax) -> Node:
        """The step comes before the body, where the counter then stands for all of its values."""
        start, test, step = (self._field(node, part) for part in ("initializer", "condition", "increment"))
        return nodes.group([start, _branch([test, step, *self._body(node)])])

    on_do_statement = on_for_statement = on_while_statement

    def on_for_in_statement(self, node: Syntax) -> Node:
        items = nodes.last([self._field(node, "value"), self._field(node, "right")])
        return ast.For(self._field(node, "left"), items, self._body(node), [])

    def on_continue_statement(self, node: Syntax) -> Node:
        return ast.Continue()

    def on_return_statement(self, node: Syntax) -> Node:
        return ast.Return(nodes.last(self._all(_children(node))))

    def on_variable_declarator(self, node: Syntax) -> Node:
        name, value = self._field(node, "name"), self._field(node, "value")
        if isinstance(name, ast.Name) and isinstance(value, ast.FunctionDef):
            value.name = name.id
        return nodes.NOTHING if node.child_by_field_name("value") is None else ast.Assign([name], value)

    # Modules

    def _required(self, node: Syntax) -> Node:
        return ast.Call(ast.Name("require"), [self._field(node, "source")], [])

    def on_import_statement(self, node: Syntax) -> Node:
        """As the assignments from `require` that it amounts to."""
        clause = next(iter(_children(node)), node)
        if clause.type == "import_require_clause":
            return ast.Assign([self.convert(_children(clause)[0])], self._required(clause))
        bindings = _children(clause) if clause.type == "import_clause" else []
        return ast.Assign(self._all(bindings), self._required(node))

    def on_namespace_import(self, node: Syntax) -> Node:
        return self.convert(_children(node)[0])

    def on_named_imports(self, node: Syntax) -> Node:
        pattern = ast.Dict([], [])
        for specifier in _children(node):
            name = _field_text(specifier, "name").strip("'\"")
            pattern.keys.append(None if name == "default" else ast.Constant(name))
            pattern.values.append(ast.Name(_field_text(specifier, "alias") or name))
        return pattern

    def on_import_alias(self, node: Syntax) -> Node:
        name, value = self._all(_children(node)[:2])
        return ast.Assign([name], value)

    def on_export_statement(self, node: Syntax) -> Node:
        if node.child_by_field_name("source"):
            return self._required(node)
        return nodes.group(self._all(_children(node)))

    # Functions and classes

    def on_function_expression(self, node: Syntax) -> Node:
        single = node.child_by_field_name("parameter")
        parameters = [single] if single else _children(node.child_by_field_name("parameters"))
        name = _field_text(node, "name") if node.type in _FUNCTION_DECLARATIONS else ""
        patterns = self._all(each for each in parameters if not _text(each).startswith("this:"))
        return nodes.function(name, patterns, self._body(node))

    on_function_declaration = on_generator_function_declaration = on_function_expression
    on_generator_function = on_arrow_function = on_method_definition = on_function_expression

    def on_required_parameter(self, node: Syntax) -> Node:
        pattern = self._field(node, "pattern")
        if decorators := self._all(node.children_by_field_name("decorator")):
            return nodes.with_default(pattern, nodes.last([*decorators, self._field(node, "value")]))
        has_default = node.child_by_field_name("value")
        return nodes.with_default(pattern, self._field(node, "value")) if has_default else pattern

    on_optional_parameter = on_required_parameter

    def on_class(self, node: Syntax) -> Node:
        """A dictionary of its members."""
        before = [each for each in _children(node) if each.type in ("decorator", "class_heritage")]
        return nodes.last([*self._all(before), self._field(node, "body")])

    def on_class_declaration(self, node: Syntax) -> Node:
        return ast.Assign([ast.Name(_field_text(node, "name"))], self.on_class(node))

    on_abstract_class_declaration = on_class_declaration

    def on_object(self, node: Syntax) -> Node:
        result, decorators = ast.Dict([], []), []
        for member in _children(node):
            key, value = self._member(member)
            result.keys.append(key)
            result.values.append(value)
            decorators += self._all(member.children_by_field_name("decorator"))
        return nodes.last([*decorators, result])

    on_object_pattern = on_class_body = on_object

    def _member(self, node: Syntax) -> tuple[Node, Node]:
        """Its key, which is None for a spread, and its value."""
        if node.type in ("spread_element", "rest_pattern"):
            return None, self.convert(_children(node)[0])
        names = (node.child_by_field_name(field) for field in ("key", "name", "property", "left"))
        name = next(filter(None, names), node)
        has_own_value = node.type in ("pair", "pair_pattern", "field_definition", "public_field_definition")
        value = self._field(node, "value") if has_own_value else self.convert(node)
        if name.type in ("computed_property_name", "string"):
            return self.convert(name), value
        text = unescaped(_text(name))
        return ast.Constant("__init__" if text == "constructor" else text), value

    # Expressions

    def on_call_expression(self, node: Syntax) -> Node:
        function = node.child_by_field_name("function") or node.child_by_field_name("constructor")
        callee, arguments = self.convert(function), node.child_by_field_name("arguments")
        if arguments is None or arguments.type != "template_string":
            return ast.Call(callee, self._all(_children(arguments)), [])
        if _SHELL_TAG.fullmatch(_text(function)):
            given = callee.args if isinstance(callee, ast.Call) else []
            return ast.Call(ast.Name("<tagged>"), [self.convert(arguments), *given], [])
        is_raw = _text(function) == "String.raw"
        return ast.Call(callee, [self.on_template_string(arguments, str if is_raw else unescaped)], [])

    on_new_expression = on_call_expression

    def on_member_expression(self, node: Syntax) -> Node:
        return ast.Attribute(self._field(node, "object"), _field_text(node, "property"))

    on_nested_identifier = on_member_expression

    def on_meta_property(self, node: Syntax) -> Node:
        owner, _, name = _text(node).partition(".")
        return ast.Attribute(ast.Name(owner.strip()), name.strip())

    def on_subscript_expression(self, node: Syntax) -> Node:
        return ast.Subscript(self._field(node, "object"), self._field(node, "index"))

    def on_assignment_expression(self, node: Syntax) -> Node:
        return ast.Assign([self._field(node, "left")], self._field(node, "right"))

    def on_assignment_pattern(self, node: Syntax) -> Node:
        return nodes.with_default(self._field(node, "left"), self._field(node, "right"))

    on_object_assignment_pattern = on_assignment_pattern

    def on_augmented_assignment_expression(self, node: Syntax) -> Node:
        left, operator = self._field(node, "left"), _field_text(node, "operator").removesuffix("=")
        return ast.Assign([left], self._operation(left, operator, self._field(node, "right")))

    def on_binary_expression(self, node: Syntax) -> Node:
        # A long sum leans left, and would otherwise be as deep as it is long.
        chain = [node]
        while (left := chain[-1].child_by_field_name("left")) and left.type == node.type:
            chain.append(left)
        result = self.convert(left)
        for link in reversed(chain):
            result = self._operation(result, _field_text(link, "operator"), self._field(link, "right"))
        return result

    def _operation(self, left: Node, operator: str, right: Node) -> Node:
        return nodes.binary(left, "join" if operator == "+" else operator, right)

    def on_unary_expression(self, node: Syntax) -> Node:
        operand, operator = self._field(node, "argument"), _field_text(node, "operator")
        if operator in ("!", "-"):
            return ast.UnaryOp(ast.Not() if operator == "!" else ast.USub(), operand)
        return operand

    def on_update_expression(self, node: Syntax) -> Node:
        return ast.Assign([self._field(node, "argument")], _NUMBER)

    def on_ternary_expression(self, node: Syntax) -> Node:
        test, body, other = (self._field(node, part) for part in ("condition", "consequence", "alternative"))
        return ast.IfExp(test, body, other)

    def on_sequence_expression(self, node: Syntax) -> Node:
        return nodes.last(self._all(_children(node)))

    on_type_assertion = on_sequence_expression

    def on_spread_element(self, node: Syntax) -> Node:
        return ast.Starred(self.convert(_children(node)[0]))

    on_rest_pattern = on_spread_element

    def on_array(self, node: Syntax) -> Node:
        """With its holes, as in `[, second]`."""
        items: list[Node] = []
        previous = ""
        for child in node.children:
            if child.type == "," and previous in ("[", ","):
                items.append(nodes.NOTHING)
            elif child.is_named and child.type != "comment":
                items.append(self.convert(child))
            previous = previous if child.type == "comment" else child.type
        return ast.List(items)

    on_array_pattern = on_array

    def on_string(self, node: Syntax) -> Node:
        return ast.Constant(unescaped(_text(node)[1:-1]))

    def on_template_string(self, node: Syntax, decode: Callable[[str], str] = unescaped) -> Node:
        pieces = [
            self.convert(each) if each.type == "template_substitution" else ast.Constant(decode(_text(each)))
            for each in node.named_children
        ]
        return ast.JoinedStr(nodes.merged_text(pieces))

    def on_number(self, node: Syntax) -> Node:
        return nodes.number(_text(node))

    def on_regex(self, node: Syntax) -> Node:
        return nodes.PATTERN
