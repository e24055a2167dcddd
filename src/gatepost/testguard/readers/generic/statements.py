"""The body of a test or a helper, from forms to an outline's statements."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping

from gatepost.testguard.folding import listed, literal, negation, opaque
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
    Mark,
    MarkKind,
    Mock,
    Relation,
    Swallow,
)
from gatepost.testguard.readers import bodies, flow
from gatepost.testguard.readers.generic.assertions import claims, names_of
from gatepost.testguard.readers.generic.dialect import Dialect, Word, marked, traits
from gatepost.testguard.readers.generic.forms import Form, call, form, target_of
from gatepost.testguard.readers.generic.vocabulary import plain
from gatepost.testguard.readers.matchers import FAILURE, Link, links, thrown, together
from gatepost.testguard.readers.trees import FALSE, NONE, called, dotted, line, text

_VALUES = frozenset("name literal attribute call list record index operator template conditional".split())


def placed(statements: Iterable[Assert | Do | Mark | Mock], where: Form) -> Body:
    node = next((part.node for part in where.walk() if part.node), None)
    return flow.placed(statements, node) if node else tuple(statements)


def line_of(where: Form) -> int:
    return next((line(part.node) for part in where.walk() if part.node), 0)


def unread(error: Form) -> Body:
    """Code that did not parse may assert anything, or leave the test: to change or add any is a finding."""
    digest = literal(error.value)
    claim = Assert(Relation.OTHER, opaque("unread"), digest)
    return (*placed([claim], error), If(opaque("unread", digest), (Jump(),)))


class Statements:
    def __init__(self, dialect: Dialect, helpers: Mapping[str, Form]) -> None:
        self._dialect, self._helpers = dialect, helpers
        self.test = ""  # the one that is being read, as a prefix that keeps its own helpers to itself
        self.functions: list[Function] = []  # the helpers met so far
        self._rules: dict[str, Callable[[Form], Body]] = {
            "block": self._block,
            "if": self._if,
            "conditional": self._if,
            "while": self._while,
            "try": self._try,
            "bind": self._bind,
            "return": self._return,
            "break": lambda _: (Jump(is_local=True),),
            "throw": self._throw,
            "operator": self._operator,
            "function": self._local_function,
            "name": lambda step: self._expression(call(step)),
            "other": self._other,
            "mock": lambda step: placed([Mock(self.value(step.parts[0]))], step),
            "unread": unread,
        }

    def value(self, expression: Form) -> Expr:
        return self.plain(expression.expr())

    def function(self, name: str, parameters: Form, body: Form) -> Function:
        """Its last expression is its result, whether or not the language asks for `return`."""
        steps = list(body.statements())
        if steps and steps[-1].op in _VALUES:
            steps[-1] = form("return", steps[-1])
        defaults = tuple(
            Bind(self.value(each.parts[0]), opaque("default", self.value(each.parts[1])))
            for each in parameters.parts
            if each.op == "bind" and each.parts[1].op != "nothing"
        )
        names = tuple(str((each.parts[0] if each.op == "bind" else each).value) for each in parameters.parts)
        helper = Function(name, names, defaults + self.read(form("block", *steps)))
        self.functions.append(helper)
        return helper

    def read(self, step: Form) -> Body:
        if loop := self.as_loop(step):
            body = self.read(loop[2])
            return (Loop(*loop[:2], bodies.inlined(body) if step.op == "call" else body),)
        return self._rules.get(step.op, self._expression)(step)

    def as_loop(self, step: Form) -> tuple[Expr, Expr, Form] | None:
        """The target, the rows and the body of a `for`, or of a call such as `each`."""
        match step.op, step.parts:
            case "each", [target, rows, body]:
                return self.value(target), self.value(rows), body
            case "call", [function, *given, Form("lambda", _, [parameters, body])] if self._dialect.means(
                Word.LOOP, str(function.value)
            ):
                values = [self.value(part) for part in given or function.parts]
                table = together(values) or NONE
                if table.op == "literal":  # a number of times
                    table = called(bodies.named("range"), table)
                return self.value(target_of(parameters)), table, body
        return None

    def plain(self, value: Expr) -> Expr:
        if self._dialect.plain:
            return self._dialect.plain(value)
        return plain(value, self._dialect.words.get(Word.LIST, ""))

    def _if(self, step: Form) -> Body:
        if len(step.parts) != 3:  # `a ?: b`
            return self._other(step)
        condition, then, otherwise = step.parts
        return (If(self.value(condition), self.read(then), self.read(otherwise)),)

    def _return(self, step: Form) -> Body:
        value = step.parts[0]
        effects = self._effects(value)
        is_void = value.op == "nothing" or any(isinstance(each, Assert) for each in effects[-1:])
        return (*effects, Jump(None if is_void else self.value(value)))

    def _throw(self, step: Form) -> Body:
        is_skip = self._dialect.means(Word.SKIP_ERROR, links(step.parts[0].expr())[-1].name)
        return placed([Mark(MarkKind.SKIP) if is_skip else FAILURE], step)

    def _operator(self, step: Form) -> Body:
        if step.value not in ("and", "or", "?:", "??") or len(step.parts) != 2:
            return self._expression(step)
        left, right = step.parts
        goes_on = self.value(left) if step.value == "and" else negation(self.value(left))
        return (*self._effects(left), If(goes_on, self.read(right)))

    def _local_function(self, step: Form) -> Body:
        """It may take the place of the one under test."""
        if self._dialect.has_local_helpers:
            return _changed(self.function(f"{self.test}{step.parts[0].value}", *step.parts[1:3]).body)
        return (*placed([Mock(self.value(step.parts[0]))], step), *self._callbacks(step, []))

    def _other(self, step: Form) -> Body:
        """A `switch`, say: what is in it may or may not run."""
        parts = (part for part in step.parts if part.op != "name")
        inside = tuple(each for part in parts for each in self.read(part) if each != Jump(is_local=True))
        return (If(opaque(str(step.value)), inside),) if inside else ()

    def _effects(self, value: Form) -> Body:
        """What it takes to work out a value, apart from the call that gives it."""
        return () if value.op == "name" else tuple(s for s in self.read(value) if not isinstance(s, Do))

    def _block(self, block: Form) -> Body:
        body: Body = ()
        announced: dict[Word, Expr] = {}
        start = 0
        for step in block.statements():
            word = str(step.parts[0].value) if step.op == "call" and step.parts[1:] else ""
            words = [w for w in (Word.EXPECT_ERROR, Word.EXPECT_MESSAGE) if self._dialect.means(w, word)]
            if words:
                announced[words[0]], start = self.value(step.parts[1]), len(body)
            elif _is_never_called(step, block):
                body += (If(FALSE, self.read(step)),)
            else:
                body += self.read(step)
        if not announced:
            return body
        *before, last = flow.raising(body[start:], announced.get(Word.EXPECT_ERROR))
        if isinstance(last, Assert):
            last = last._replace(message=announced.get(Word.EXPECT_MESSAGE))
        return (*body[:start], *before, last)

    def _while(self, step: Form) -> Body:
        condition, body = self.value(step.parts[0]), self.read(step.parts[1])
        match condition:
            case Expr("literal", False | 0) | Expr("operator", "<", [_, Expr("literal", 0)]):
                return (If(FALSE, body),)
        return (Loop(NONE, opaque("while", condition), body),)

    def _try(self, step: Form) -> Body:
        body: Body = ()
        for part in step.parts:
            if part.op != "catch":
                body += self.read(part)
                continue
            errors, variable, handler = part.parts
            kinds = [self.value(error) for error in errors.parts]
            names = [links(kind)[-1].name for kind in kinds] or [""]
            name = self.value(variable) if variable.op == "name" else None
            handling = self.read(handler)
            catches = self._dialect.means(Word.FAILURE, *names)
            body = flow.attempted(body, together(kinds), name, handling, catches_failures=catches)
        return body

    def _bind(self, step: Form) -> Body:
        target, source = step.parts
        if source.op == "nothing":
            return ()
        value, effects = self.value(source), self._effects(source)
        match effects:
            case [*_, Assert(Relation.RAISES, subject, negated=negated)]:
                value = subject if negated else thrown(subject)
        if source.op == "call" and self._dialect.means(Word.UNWRAP, str(source.parts[0].value)):
            value = self.value(source.parts[1]) if source.parts[1:] else value
        return (*effects, Bind(self.value(target), value, line_of(source)))

    def _expression(self, step: Form) -> Body:
        value, means = step.expr(), self._dialect.means
        chain = links(value)
        first = next((link for link in chain if link.is_call), chain[0])
        names = names_of(first)
        is_helper = len(chain) == 1 and first.name in self._helpers
        found = [] if is_helper else [self._plain_claim(claim) for claim in claims(value, self._dialect)]
        if means(Word.EXIT, *names) and not is_helper:
            return (Jump(),)
        if first.arguments and (means(Word.SKIP_IF, *names) or means(Word.SKIP_UNLESS, *names)):
            condition = self.plain(
                next((a for a in first.arguments if a.op != "literal"), first.arguments[0])
            )
            skips = condition if means(Word.SKIP_IF, *names) else negation(condition)
            return (If(skips, placed([Mark(MarkKind.SKIP)], step)),)
        own_traits = (trait for name in names for trait in traits(name, first.arguments))
        marks = [Mark(kind) for kind in marked(self._dialect.marking_calls, own_traits)]
        done = [] if found or means(Word.TEST, *names) else _done(self.plain(value))
        inside = self._callbacks(step, found)
        body = (*placed([*marks, *done], step), *inside, *placed([*found, *self._mocks(value)], step))
        is_caught = is_helper and inside and _swallows_its_callback(self._helpers[first.name])
        return (Swallow(body),) if is_caught or means(Word.SWALLOW, *names) else body

    def _plain_claim(self, claim: Assert) -> Assert:
        expected = claim.expected and self.plain(claim.expected)
        return claim._replace(subject=self.plain(claim.subject), expected=expected)

    def _callbacks(self, step: Form, found: list[Assert]) -> Body:
        """What its blocks check. One that is expected to throw hides a failure in its last step."""
        inside: Body = ()
        raised = [claim.subject for claim in found if claim.relation is Relation.RAISES and not claim.negated]
        for callback in step.lambdas():
            parameters, block = callback.parts
            body = bodies.inlined(self.read(block))
            if raised and raised[0] in self.value(callback).parts[-1:]:
                inside += (*body[:-1], Swallow(body[-1:])) if bodies.asserts(body[-1:]) else body[:-1]
            elif flow.checks(body) or any(map(self._matters, bodies.statements(body))):
                caught = Bind(self.value(target_of(parameters)), thrown(raised[0])) if raised else None
                inside += (*_changed(body), *([caught] if caught else []), *body, *_changed(body))
            else:
                inside += _changed(body)
        return inside

    def _matters(self, step: object) -> bool:
        is_helper = isinstance(step, Do) and dotted(step.value.parts[0]) in self._helpers
        return is_helper or isinstance(step, Mark | Mock)

    def _mocks(self, value: Expr) -> list[Mock]:
        if Word.MOCK not in self._dialect.words:
            return []
        chain = links(value)
        chain += [inner for link in chain for argument in link.arguments[:1] for inner in links(argument)]
        stubs = [link for link in chain if link.arguments and self._dialect.means(Word.MOCK, link.name)]
        return [Mock(bodies.named(_method(link))) for link in stubs[:1]]


def _changed(callback: Body) -> Body:
    """It may run at any time, so what it assigns is no longer what it was."""
    assigned = dict.fromkeys(each.target for each in bodies.statements(callback) if isinstance(each, Bind))
    return tuple(Bind(name, opaque(f"changed {name.value}")) for name in assigned if name.op == "name")


def _swallows_its_callback(helper: Form) -> bool:
    _, parameters, body, _ = helper.parts
    given = {parameter.value for parameter in parameters.parts}
    return any(
        any(each.op == "call" and each.parts[0].value in given for each in attempt.parts[0].walk())
        and any(part.op == "catch" and not part.parts[2].statements() for part in attempt.parts)
        for attempt in body.statements()
        if attempt.op == "try" and attempt.parts
    )


def _done(value: Expr) -> list[Do]:
    """A method that is called for its effect may change the list or the number that owns it."""
    if value.op != "call":
        return []
    owners = [owner for owner in value.parts[0].parts[:1] if owner.op == "name"]
    return [*(Do(opaque("assignable", owner)) for owner in owners), Do(value)]


def _is_never_called(step: Form, block: Form) -> bool:
    if not (step.op == "bind" and step.parts[1].op == "lambda" and step.parts[0].op == "name"):
        return False
    is_local = not text(step.node).startswith(("@", "$this", "this", "self"))
    return is_local and sum(part[:2] == step.parts[0][:2] for part in block.walk()) == 1


def _method(stub: Link) -> str:
    """The one that a stub names as text, or else calls."""
    for part in listed(*stub.arguments).walk():
        if part.op == "literal" and isinstance(part.value, str):
            return part.value.lstrip(":")
        if part.op == "call":
            return links(part)[-1].name
    return dotted(stub.arguments[0])
