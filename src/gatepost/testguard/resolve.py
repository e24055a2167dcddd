"""Walks each test of an outline as it would run, putting in variables, helpers and table rows.

Some `other` expressions mean something here, for the readers that need them:

    default(value)        bound only if the variable has no value yet
    fixture(name)         likewise: the result of that function, if we have it
    lazy(value)           worked out where it is used, so that binding it is no step
    when(condition, row)  a row that runs only under the condition
    conditional(condition, then, otherwise)
    template(parts)       an interpolated string
    error()               what a RAISES assertion caught
    break()               as the value of a local Jump: the later rows do not run
"""

from __future__ import annotations

import re
from bisect import bisect_left
from collections.abc import Sequence
from typing import NamedTuple

from gatepost.testguard.claims import failure_in, merge_messages, normalise
from gatepost.testguard.expressions import called
from gatepost.testguard.folding import fold, listed, literal, negation, opaque, operation, rows_of, truth
from gatepost.testguard.helpers import Helpers, pass_arguments
from gatepost.testguard.model import Check, Test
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
    Outline,
    Relation,
    Statement,
    Swallow,
)
from gatepost.testguard.scope import Scope, variable

_MAX_DEPTH = 5
_MAX_ROWS = 400
_MAX_STATEMENTS = 10_000  # for each test; beyond it, no more helpers or tables are expanded
_MUTATORS = frozenset("append extend insert add update pop push push_str put set remove clear".split())
_ASSIGNMENT = re.compile("assign|update_expression|(inc|dec)_statement")
_DEFERRED = re.compile("lambda|func|closure")


def resolve(path: str, outline: Outline, shared: Sequence[Outline] = ()) -> list[Test]:
    helpers = Helpers(outline, shared)
    top = _Walk(helpers, "", Scope())
    for source in (*shared, outline):
        top.block(source.constants, _Place())
    tests = []
    for case in outline.tests:
        walk = _Walk(helpers, case.name, top.scope.fork())
        walk.block(case.body, _Place())
        marks, mocks = {it[:3]: it for it in (*case.marks, *walk.marks)}.values(), dict.fromkeys(walk.mocks)
        steps = walk.steps()
        places = list(steps)
        checks = [it._replace(steps_before=bisect_left(places, it.steps_before)) for it in walk.checks]
        tests.append(
            Test(path, case.name, case.line, merge_messages(checks), (*marks,), (*mocks,), (*steps.values(),))
        )
    return tests


class _Place(NamedTuple):
    """How a statement is reached."""

    guards: tuple[Expr, ...] = ()
    is_unreachable: bool = False
    is_swallowed: bool = False
    row: Expr | None = None
    callers: tuple[str, ...] = ()
    site: tuple[int, str] = (0, "")  # the line and text of the test's own statement

    def under(self, condition: Expr) -> _Place:
        known = truth(condition)
        if known is None and condition not in self.guards:
            return self._replace(guards=(*self.guards, condition))
        return self._replace(is_unreachable=True) if known is False else self

    def at(self, line: int, text: str) -> _Place:
        return self if self.callers and all(self.site) else self._replace(site=(line, text))


class _Exit(NamedTuple):
    guards: tuple[Expr, ...]
    value: Expr | None
    is_local: bool


class _Walk:
    def __init__(self, helpers: Helpers, test_name: str, scope: Scope) -> None:
        self.helpers, self.test_name, self.scope = helpers, test_name, scope
        self.checks: list[Check] = []
        self.marks: list[Mark] = []
        self.mocks: list[Mock] = []
        self.calls: list[tuple[Expr, bool]] = []  # with whether the result is kept
        self.overwritten: dict[Expr, Expr] = {}  # fields that were assigned since the last call
        self.said: set[Check] = set()  # since anything last changed; to say it again adds nothing
        self.fixtures: set[str] = set()
        self.budget = _MAX_STATEMENTS

    def steps(self) -> dict[int, Expr]:
        """By their place among the calls. `r = f(); assert r` has the steps of `assert f()`: none."""
        sides = {
            side for check in self.checks for side in (check.claim.subject, check.claim.expected) if side
        }
        asserted = {node for side in sides for node in side.walk() if node.op == "call"}
        return {
            at: call for at, (call, is_kept) in enumerate(self.calls) if not (is_kept and call in asserted)
        }

    def block(self, body: Body, place: _Place) -> list[_Exit]:
        exits: list[_Exit] = []
        for statement in body:
            self.budget -= 1
            for leaving in self._statement(statement, place):
                exits.append(leaving)
                own = [guard for guard in leaving.guards if guard not in place.guards]
                place = place.under(negation(own[0] if len(own) == 1 else operation("and", *own)))
        return exits

    def _statement(self, statement: Statement, place: _Place) -> list[_Exit]:
        match statement:
            case If():
                return self._branch(statement, place)
            case Loop():
                return self._loop(statement, place)
            case Swallow(body):
                return self.block(body, place._replace(is_swallowed=True))
            case Jump(value, is_local):
                result = value and self._value(value, place)
                return [] if place.is_unreachable else [_Exit(place.guards, result, is_local)]
            case Bind():
                self._bind(statement, place.at(statement.line, ""))
            case Assert():
                self._check(statement, place.at(statement.line, statement.text))
            case Do(value, line, text):
                self._note_call(self._value(value, place.at(line, text)), place, is_kept=False)
            case Mock(target) if not place.is_unreachable:
                self.mocks.append(statement._replace(target=self._mocked(target, place)))
            case Mark() if not place.is_unreachable:
                kind = MarkKind.CONDITIONAL_SKIP if place.guards else statement.kind
                self.marks.append(statement._replace(kind=kind, guards=place.guards))
        return []

    def _check(self, claim: Assert, place: _Place) -> None:
        subject = self._value(claim.subject, place)
        expected, tolerance, message = (
            part and self._value(part, place) for part in (claim.expected, claim.tolerance, claim.message)
        )
        resolved = Assert(claim.relation, subject, expected, claim.negated, tolerance, message, *place.site)
        for part in normalise(resolved):
            if self.overwritten and part.subject in self.overwritten:
                part = part._replace(subject=opaque("assigned", self.overwritten[part.subject]))
            check = Check(part, place.guards, place.is_unreachable, place.is_swallowed, place.row)
            if (said := check._replace(claim=part._replace(line=0, text=""))) not in self.said:
                self.said.add(said)
                self.checks.append(check._replace(steps_before=len(self.calls)))
        if claim.relation is Relation.RAISES or not _MUTATORS.isdisjoint(called(subject)):
            self.said.clear()

    def _bind(self, statement: Bind, place: _Place) -> None:
        target, value = statement.target, statement.value
        if value.op == "other" and value.value in ("default", "fixture"):
            if variable(target) in self.scope:
                return
            if value.value == "fixture":
                if not self.helpers.find(value.parts[0], 0, self.test_name):
                    return
                self.fixtures.add(str(target.value))
            value = value.parts[0] if value.value == "default" else Expr("call", None, value.parts)
        is_lazy = value[:2] == ("other", "lazy")
        value = self._value(value.parts[0] if is_lazy else value, place)
        if not is_lazy:
            self._note_call(value, place, is_kept=True)
        if target.op in ("attribute", "index") and not variable(target):
            self.overwritten[field := self._value(target, place)] = value
            if field.op == "attribute" and not place.is_unreachable:
                self.calls.append((Expr("call", "=", (field, value)), False))
        if target.op != "name":
            self.said.clear()
        if not place.is_unreachable or variable(target) not in self.scope:
            self.scope.bind(target, value)

    def _note_call(self, value: Expr, place: _Place, is_kept: bool) -> None:
        if value.op == "call" and not place.is_unreachable:
            self.calls.append((value, is_kept))
            self.overwritten.clear()
            self.said.clear()

    def _mocked(self, target: Expr, place: _Place) -> Expr:
        return self._value(target, place) if target.parts else self.scope.lookup(target) or target

    def _branch(self, branch: If, place: _Place) -> list[_Exit]:
        for failing, rest, negated in (
            (branch.then, branch.otherwise, True),
            (branch.otherwise, branch.then, False),
        ):
            if failure := failure_in(failing):
                return self.block((failure._replace(subject=branch.condition, negated=negated), *rest), place)
        condition = self._value(branch.condition, place)
        before, self.scope = self.scope, self.scope.fork()
        exits = self.block(branch.then, place.under(condition))
        after_then, self.scope = self.scope, before
        exits += self.block(branch.otherwise, place.under(negation(condition)))
        if truth(condition):
            self.scope = after_then
        elif truth(condition) is None and not any(isinstance(last, Jump) for last in branch.then[-1:]):
            self.scope.join(after_then)
        return exits

    def _loop(self, loop: Loop, place: _Place) -> list[_Exit]:
        table = self._value(loop.rows, place)
        rows = rows_of(table) if self.budget > 0 else None
        if not rows:
            self.scope.bind(loop.target, opaque("element", table))
            exits = self.block(loop.body, place.under(literal(rows is None)))
            return [leaving for leaving in exits if not leaving.is_local]
        if table.op == "record" and loop.target.op == "name":
            rows = tuple(entry.parts[0] for entry in rows)
        if len(rows) > _MAX_ROWS:
            rows = (*rows[:_MAX_ROWS], opaque("element", listed(*rows[_MAX_ROWS:])))
        exits, earlier = [], set(self.fixtures)
        for entry in rows:  # One row's exit spares the next: rows are often tests of their own.
            condition, row = entry.parts if entry[:2] == ("other", "when") else (literal(True), entry)
            for name in self.fixtures - earlier:  # Fixtures are made anew for each row.
                self.scope.pop(name, None)
            self.scope.bind(loop.target, row)
            exits += self.block(loop.body, place.under(condition)._replace(row=row))
            if _Exit(place.guards, opaque("break"), is_local=True) in exits[-1:]:
                place = place._replace(is_unreachable=True)
        return [leaving for leaving in dict.fromkeys(exits) if not leaving.is_local]

    def _value(self, node: Expr, place: _Place) -> Expr:
        if node.op in ("name", "attribute") and (known := self.scope.lookup(node)):
            return known
        if not node.parts:
            return node
        node = self.helpers.with_callbacks_called(node, self.test_name)
        for changed in self._changed_by(node):
            self.scope.disturb(changed)
        if node.op == "other" and _DEFERRED.search(str(node.value)):
            place = place._replace(callers=("",) * _MAX_DEPTH)  # It may never run: follow no helper.
        resolved = Expr(node.op, node.value, tuple([self._value(part, place) for part in node.parts]))
        if node.op == "call" and len(place.callers) < _MAX_DEPTH and self.budget > 0:
            count, find = len(node.parts) - 1, self.helpers.find
            helper = find(node.parts[0], count, self.test_name) or find(
                resolved.parts[0], count, self.test_name
            )
            if helper and helper.name not in place.callers:
                return self._follow(helper, resolved, place)
        return resolved if node.op in ("call", "keyword", "list") else fold(resolved)

    def _changed_by(self, node: Expr) -> Sequence[Expr]:
        if node.op == "call":  # An empty container is passed to be filled.
            passed = [(part, self.scope.lookup(part)) for part in node.parts[1:]]
            return [part for part, value in passed if value and value.op != "literal" and not value.parts]
        is_mutator = node.op == "attribute" and node.value in _MUTATORS
        if is_mutator and (owner := self.scope.lookup(node.parts[0])):
            return node.parts if fold(node._replace(parts=(owner,))).op == "attribute" else ()
        return node.parts[:1] if node.op == "other" and _ASSIGNMENT.search(str(node.value)) else ()

    def _follow(self, helper: Function, call: Expr, place: _Place) -> Expr:
        # A helper sees its caller's variables, which stands in for closures and fields.
        outer, self.scope = self.scope, pass_arguments(helper, call.parts[1:], self.scope)
        exits = self.block(helper.body, place._replace(callers=(*place.callers, helper.name)))
        inner, self.scope = self.scope, outer
        for name in inner.keys() - helper.parameters:
            if name.startswith("self.") or outer.get(name, literal(None)) == literal(None):
                outer[name] = inner[name]
        results = list(dict.fromkeys(leaving.value for leaving in exits if leaving.value))
        if not results:
            return opaque("result", *call.parts[1:])
        return results[0] if len(results) == 1 else opaque("either", *results)
