"""The body of a Rust test or helper."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from tree_sitter import Node

from gatepost.testguard.outline import (
    Assert,
    Bind,
    Body,
    Do,
    Expr,
    Function,
    If,
    Jump,
    Loop,
    Relation,
    Swallow,
)
from gatepost.testguard.readers import bodies
from gatepost.testguard.readers.bodies import named
from gatepost.testguard.readers.rust_expressions import (
    TRUE,
    arguments,
    bindings,
    fails,
    fits,
    lower,
    macro_name,
    matches,
    succeeds,
    tokens,
)
from gatepost.testguard.readers.rust_items import built_if
from gatepost.testguard.readers.trees import FALSE, NONE, called, children, field, line, text

_FAILURES = frozenset("panic unreachable unimplemented todo bail".split())
_PRINTS = frozenset("print println eprint eprintln".split())
_UNWRAPS = {"unwrap": succeeds, "expect": succeeds, "unwrap_err": fails, "expect_err": fails}
_CLOSURES = ("closure_expression", "async_block")
_CHECKER = re.compile(r"(?<![a-z])(assert|check|verify)")
_DEFAULT_TOLERANCE = Expr("literal", 2.0**-52)


def parameters(function: Node) -> tuple[str, ...]:
    given = (node for node in children(field(function, "parameters")) if node.type != "attribute_item")
    return tuple(text(field(node, "pattern") or node) for node in given)


def macro_function(name: str, arity: int) -> str:
    """The name of the helper that stands for one rule of a macro."""
    return f"{name}!{arity}"


def _claim(name: str, macro: Node) -> Assert | None:
    """What an assertion macro claims. Those of other crates and files are known by their names."""
    given = [lower(node) for node in arguments(tokens(macro))]
    if name in _FAILURES:
        return Assert(Relation.TRUE, FALSE)
    if name == "assert_matches":
        return Assert(Relation.TRUE, matches(macro))
    match given:
        case [condition, *_] if name in ("assert", "ensure"):
            return Assert(Relation.TRUE, condition)
        case [left, right, *rest] if re.search("approx|relative|abs_diff|float_eq", name):
            limits = (extra.parts[-1] if extra.parts else extra for extra in rest)
            return Assert(Relation.CLOSE, left, right, tolerance=next(limits, _DEFAULT_TOLERANCE))
        case [left, right, *_] if re.search("^eq|_eq$|_ne$", name):
            return Assert(Relation.EQUAL, left, right, negated=name.endswith("_ne"))
        case [subject, *_] if name.endswith("snapshot"):
            return Assert(Relation.SNAPSHOT, subject)
    return Assert(Relation.OTHER, next(iter(given), NONE), lower(macro)) if _CHECKER.search(name) else None


def _outside_closures(node: Node) -> Iterator[Node]:
    """The node and all below it, down to the closures, and through the arguments of macros."""
    if node.type == "macro_invocation":
        # Only the first two: the rest make a message, which is evaluated on failure alone.
        below = arguments(tokens(node))[: 1 if macro_name(node) == "assert" else 2]
    else:
        below = [] if node.type in _CLOSURES else children(node)
    for child in below:
        yield from _outside_closures(child)
    yield node


class BodyReader:
    """Reads one function, given the names of the file's helpers."""

    def __init__(self, helpers: frozenset[str]) -> None:
        self._helpers = helpers
        self._closures: dict[str, Function] = {}

    def function(self, node: Node) -> Body:
        """With its last expression returned, if it has a result."""
        body = self.read(field(node, "body"))
        last = children(field(node, "body"))[-1:]
        if (
            field(node, "return_type")
            and last
            and last[0].type not in ("expression_statement", "if_expression")
        ):
            return (*body, Jump(lower(last[0])))
        return body

    def read(self, node: Node | None) -> Body:
        if not node or (node.type.endswith("_item") and node.type not in _STATEMENTS):
            return ()
        return _STATEMENTS.get(node.type, BodyReader._effect)(self, node)

    def _block(self, node: Node) -> Body:
        body: Body = ()
        condition = None
        for child in children(node):
            if child.type == "attribute_item":
                condition = built_if(child) or condition
                continue
            body += (If(condition, self.read(child)),) if condition else self.read(child)
            condition = None
        return _without_needless_unwraps(body)

    def _inner_function(self, node: Node) -> Body:
        self._closures[text(field(node, "name"))] = Function("", parameters(node), self.function(node))
        return ()

    def _implied(self, root: Node | None) -> Body:
        """The checks within an expression: what it unwraps, and what its closures assert."""
        body: Body = ()
        for node in _outside_closures(root) if root else ():
            function = field(node, "function")
            if outcome := _UNWRAPS.get(text(field(function, "field"))):
                body += (Assert(Relation.TRUE, outcome(lower(node)), line=line(node), text=text(node)),)
            elif node.type == "try_expression":
                body += (Assert(Relation.TRUE, succeeds(lower(node)), line=line(node), text=text(node)),)
            elif node.type in _CLOSURES and root:
                body += self._callback(node, root)
        return body

    def _callback(self, closure: Node, statement: Node) -> Body:
        body = bodies.inlined(self.read(field(closure, "body") or children(closure)[-1]))
        call = closure.parent and closure.parent.parent
        method, names = field(call, "function"), children(field(closure, "parameters"))
        if text(field(method, "field")) == "for_each" and names:
            return (Loop(lower(names[0]), lower(field(method, "value")), body),)
        if not bodies.asserts(body):
            return ()
        code, around = text(statement).replace(text(closure), ""), text(_enclosing_block(statement))
        is_caught = "catch_unwind" in code and not re.search(r"is_ok\(\)\s*[,)]|resume_unwind", around)
        is_detached = "spawn(" in code and not re.search(
            r"\.(join\(\)|await)\s*(\?|\.unwrap\(|\.expect)", around
        )
        return (Swallow(body),) if is_caught or is_detached else body

    def _let(self, node: Node) -> Body:
        pattern, value = field(node, "pattern") or field(node, "name"), field(node, "value")
        if not pattern or not value:
            return ()
        if value.type == "closure_expression":
            self._closures[text(pattern)] = Function("", parameters(value), self.read(field(value, "body")))
            return (Bind(lower(pattern), lower(value), line(node)),)
        is_branching = value.type in ("match_expression", "if_expression", "block")
        body = self.read(value) if is_branching or pattern.type == "_" else self._implied(value)
        if otherwise := field(node, "alternative"):
            body += (If(fits(lower(value), pattern), (), self.read(otherwise)),)
        return body + _binds(lower(value), pattern)

    def _assign(self, node: Node) -> Body:
        value = field(node, "right")
        return (*self._implied(value), Bind(lower(field(node, "left")), lower(value), line(node)))

    def _if(self, node: Node) -> Body:
        condition = field(node, "condition")
        then = _binds(lower(field(condition, "value")), field(condition, "pattern"))
        then += self.read(field(node, "consequence"))
        return (*self._implied(condition), If(lower(condition), then, self.read(field(node, "alternative"))))

    def _match(self, node: Node) -> Body:
        value = lower(field(node, "value"))
        before, arms = self._implied(field(node, "value")), []
        for arm in children(field(node, "body")):
            pattern = field(arm, "pattern")
            before += _binds(value, pattern)  # a guard may use them
            arms.append((fits(value, pattern), self.read(field(arm, "value"))))
        # A match is exhaustive: its last arm takes whatever is left.
        return before + (bodies.branches(arms[:-1], arms[-1][1]) if arms else ())

    def _for(self, node: Node) -> Body:
        row = named(f"row at {line(node)}")
        body = _binds(row, field(node, "pattern")) + self.read(field(node, "body"))
        return (Loop(row, lower(field(node, "value")), body),)

    def _while(self, node: Node) -> Body:
        condition = lower(field(node, "condition")) if field(node, "condition") else TRUE
        return (If(condition, (Loop(named("_"), condition, self.read(field(node, "body"))),)),)

    def _return(self, node: Node) -> Body:
        if re.match(r"return\s+Err\(", text(node)) and "#[test]" in text(_attribute_above(node)):
            return (Assert(Relation.TRUE, FALSE, line=line(node), text=text(node)),)
        return (Jump(next(iter(lower.each(node)), None)),)

    def _macro(self, node: Node) -> Body:
        name, given = macro_name(node).removeprefix("debug_").removeprefix("prop_"), arguments(tokens(node))
        if (helper := macro_function(name, len(given))) in self._helpers:
            return (Do(called(named(helper), *map(lower, given)), line(node), text(node)),)
        if name in _PRINTS:
            return ()
        if claim := _claim(name, node):
            implied = () if name in _FAILURES else self._implied(node)
            return (*implied, claim._replace(line=line(node), text=text(node)))
        return self._effect(node)

    def _effect(self, node: Node) -> Body:
        value, function = lower(node), field(node, "function")
        if closure := self._closures.get(text(function)):
            return bodies.applied(closure, value.parts[1:], line(node))
        if text(function).endswith("process::exit"):
            return (Jump(),)
        if value.op == "call" and self._is_checker(value):
            subject = (*value.parts[0].parts, *value.parts[1:], NONE)[0]
            return (
                *self._implied(node),
                Assert(Relation.OTHER, subject, value, line=line(node), text=text(node)),
            )
        return (*self._implied(node), Do(value, line(node), text(node)))

    def _is_checker(self, call: Expr) -> bool:
        """`assert_sorted(..)` from another file, or a chain such as `command.assert().success()`."""
        while call.op in ("call", "attribute"):
            call = call.parts[0]
            if str(call.value).startswith(("assert", "expected")) and call.value not in self._helpers:
                return True
        return False


def _without_needless_unwraps(body: Body) -> Body:
    """That a value is there goes without saying where it is compared with something."""
    values = {step.target: step.value for step in body if isinstance(step, Bind)}
    claims = [step for step in body if isinstance(step, Assert)]
    equalities = (claim for claim in claims if claim.relation is Relation.EQUAL and not claim.negated)
    sides = {side for claim in equalities for side in (claim.subject, claim.expected) if side}
    implied = {succeeds(value) for side in sides for value in (side, values.get(side, side))}
    return tuple(step for step in body if not (isinstance(step, Assert) and step.subject in implied))


def _binds(value: Expr, pattern: Node | None) -> Body:
    return (
        tuple(Bind(name, part, line(pattern)) for name, part in bindings(value, pattern)) if pattern else ()
    )


def _enclosing_block(node: Node) -> Node:
    while node.parent and node.type != "block":
        node = node.parent
    return node


def _attribute_above(node: Node) -> Node | None:
    while node.parent and node.type != "function_item":
        node = node.parent
    return node.prev_named_sibling


_STATEMENTS: dict[str, Callable[[BodyReader, Node], Body]] = {
    **dict.fromkeys("block unsafe_block expression_statement else_clause".split(), BodyReader._block),
    **dict.fromkeys(("let_declaration", "const_item", "static_item"), BodyReader._let),
    **dict.fromkeys(("while_expression", "loop_expression"), BodyReader._while),
    **dict.fromkeys(("break_expression", "continue_expression"), lambda *_: (Jump(is_local=True),)),
    **dict.fromkeys(("use_declaration", "empty_statement", "macro_definition"), lambda *_: ()),
    "function_item": BodyReader._inner_function,
    "assignment_expression": BodyReader._assign,
    "if_expression": BodyReader._if,
    "match_expression": BodyReader._match,
    "for_expression": BodyReader._for,
    "return_expression": BodyReader._return,
    "macro_invocation": BodyReader._macro,
}
