"""Lowers Python expressions, and tells what a name refers to in its file."""

from __future__ import annotations

import ast
import re
from itertools import chain

from gatepost.testguard.folding import listed, literal, negation, opaque, operation
from gatepost.testguard.outline import Expr

_SYMBOLS = {
    kind: symbol.replace("_", " ")
    for kind, symbol in (
        entry.split(":")
        for entry in """Add:+ Sub:- Mult:* Div:/ FloorDiv:// Mod:% Pow:** MatMult:@ LShift:<< RShift:>>
        BitOr:| BitXor:^ BitAnd:& And:and Or:or Not:not Invert:~ UAdd:+ USub:- Eq:== NotEq:!= Lt:< LtE:<=
        Gt:> GtE:>= Is:is IsNot:is_not In:in NotIn:not_in""".split()
    )
}
_DISABLING_MARK = re.compile(r"\bmark\.(skip|skipif|xfail)$")


class Source:
    """One file's text, imports and top-level assignments."""

    def __init__(self, text: str, module: ast.Module) -> None:
        self._lines = text.encode(errors="replace").splitlines(keepends=True)
        self.imports: dict[str, str] = {}
        self.assigned: dict[str, ast.expr] = {}
        self.defined: set[str] = set()  # functions, at any depth
        self.mentioned: set[str] = set()  # names and attributes that are read
        for node in ast.walk(module):
            self._index(node)
        for node in module.body:
            match node:
                case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(
                    ast.Name(name), _, ast.expr() as value
                ):
                    self.assigned[name] = value

    def _index(self, node: ast.AST) -> None:
        match node:
            case ast.Name(name, ast.Load()) | ast.Attribute(_, name, ast.Load()):
                self.mentioned.add(name)
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                self.defined.add(name)
            case ast.Import(aliases):
                self.imports |= {a.asname: a.name for a in aliases if a.asname}
                roots = [a.name.partition(".")[0] for a in aliases if not a.asname]
                self.imports |= {root: root for root in roots}
            case ast.ImportFrom(module, aliases):
                self.imports |= {a.asname or a.name: f"{module or ''}.{a.name}" for a in aliases}

    def locate(self, node: ast.expr | ast.stmt | ast.excepthandler) -> tuple[int, str]:
        """Its line, and its text as written."""
        lines = self._lines[node.lineno - 1 : node.end_lineno]
        lines[-1] = lines[-1][: node.end_col_offset]
        return node.lineno, b"".join(lines)[node.col_offset :].decode(errors="replace")

    def dotted(self, node: ast.expr) -> str:
        """What is named or called, through imports: "pytest.mark.skip"."""
        match node:
            case ast.Name(name):
                return self.imports.get(name, name)
            case ast.Attribute(owner, name):
                return f"{self.dotted(owner)}.{name}"
            case ast.Call(function):
                return self.dotted(function)
        return ""

    def last_word(self, node: ast.expr) -> str:
        return self.dotted(node).rpartition(".")[2]

    def marks_in(self, node: ast.expr) -> list[ast.expr]:
        """The items of one mark or a list of them, with `slow = pytest.mark.skip` put in."""
        node = self.assigned.get(node.id, node) if isinstance(node, ast.Name) else node
        items = node.elts if isinstance(node, ast.List | ast.Tuple) else [node]
        return [self.assigned.get(item.id, item) if isinstance(item, ast.Name) else item for item in items]

    def lower(self, node: ast.AST | None) -> Expr:
        match node:
            case ast.Constant(value):
                return literal(value if isinstance(value, str | int | float | None) else repr(value))
            case ast.Name(name):
                return Expr("name", name)
            case ast.Attribute(ast.Name("request"), "param"):
                return Expr("name", "request.param")
            case ast.Attribute(owner, name):
                return Expr("attribute", name, (self.lower(owner),))
            case ast.Call():
                return self._call(node)
            case ast.keyword(name, value):
                return (
                    Expr("keyword", name, (self.lower(value),)) if name else opaque("**", self.lower(value))
                )
            case ast.List(items) | ast.Tuple(items) | ast.Set(items):
                return listed(*map(self.lower, items))
            case ast.Dict(keys, values):
                return Expr("record", None, tuple(map(self._entry, keys, values)))
            case ast.Subscript(container, key):
                return Expr("index", None, (self.lower(container), self.lower(key)))
            case ast.Await(value) | ast.NamedExpr(_, value):
                return self.lower(value)
        return self._compound(node) if node else literal(None)

    def _compound(self, node: ast.AST) -> Expr:
        match node:
            case ast.BinOp(left, symbol, right):
                return self._operation(symbol, left, right)
            case ast.UnaryOp(symbol, operand):
                return self._operation(symbol, operand)
            case ast.BoolOp(symbol, operands):
                return self._operation(symbol, *operands)
            case ast.Compare(left, symbols, rights):
                links = list(map(self._operation, symbols, [left, *rights], rights))
                return operation("and", *links) if links[1:] else links[0]
            case ast.IfExp(condition, then, otherwise):
                return opaque("conditional", *map(self.lower, (condition, then, otherwise)))
            case ast.Slice(start, stop, step):
                return opaque("slice", *map(self.lower, (start, stop, step)))
            case ast.Starred(value):
                return opaque("spread", self.lower(value))
            case ast.Lambda(_, body):
                return opaque("lambda", self.lower(body))
            case ast.JoinedStr(pieces):
                return opaque("template", *(self.lower(_unformatted(piece)) for piece in pieces))
        return opaque(type(node).__name__.lower(), *map(self.lower, ast.iter_child_nodes(node)))

    def _operation(self, symbol: ast.AST, *operands: ast.expr) -> Expr:
        return operation(_SYMBOLS[type(symbol).__name__], *map(self.lower, operands))

    def _entry(self, key: ast.expr | None, value: ast.expr) -> Expr:
        if isinstance(key, ast.Constant) and isinstance(key.value, str):
            return Expr("keyword", key.value, (self.lower(value),))
        return Expr("pair", None, (self.lower(key), self.lower(value)))

    def _call(self, call: ast.Call) -> Expr:
        name = self.dotted(call.func)
        if name == "pytest.param":
            return self._row(call)
        if template := self._formatted(call):
            return template
        if name == "typing.cast" and len(call.args) == 2:
            return self.lower(call.args[1])
        if name in ("dict", "list", "set", "tuple") and not call.args:
            return Expr("record" if name == "dict" else "list", None, tuple(map(self.lower, call.keywords)))
        return Expr("call", None, tuple(map(self.lower, (call.func, *call.args, *call.keywords))))

    def _formatted(self, call: ast.Call) -> Expr | None:
        """`"a{}".format(b)` as the f-string that it would be."""
        match call.func:
            case ast.Attribute(ast.Constant(str(text)), "format") if text.count("{}") == len(call.args) > 0:
                values = [*map(self.lower, call.args), literal("")]
                pieces = chain.from_iterable(zip(map(literal, text.split("{}")), values, strict=True))
                return opaque("template", *(piece for piece in pieces if piece != literal("")))
        return None

    def _row(self, call: ast.Call) -> Expr:
        row = self.lower(call.args[0]) if len(call.args) == 1 else listed(*map(self.lower, call.args))
        marks = argument(call, None, "marks")
        for mark in self.marks_in(marks) if marks else ():
            if _DISABLING_MARK.search(self.dotted(mark)):
                condition = None if self.last_word(mark) == "skip" else argument(mark, 0, "condition")
                return opaque("when", negation(self.lower(condition)) if condition else literal(False), row)
        return row


def _unformatted(piece: ast.expr) -> ast.expr:
    match piece:
        case ast.FormattedValue(value, -1, None):
            return value
    return piece


def argument(call: ast.expr | None, position: int | None, *keywords: str) -> ast.expr | None:
    if not isinstance(call, ast.Call):
        return None
    if position is not None and position < len(call.args):
        return call.args[position]
    return next((keyword.value for keyword in call.keywords if keyword.arg in keywords), None)
