"""Finds a file's tests, with what their suites pass on to them: names, set-up, marks and conditions."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gatepost.testguard.expressions import names
from gatepost.testguard.folding import listed, negation, opaque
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
    Outline,
    Relation,
    Swallow,
    TestCase,
    Unreadable,
)
from gatepost.testguard.readers import bodies, flow
from gatepost.testguard.readers.generic.dialect import Dialect, Word, marked, traits_of
from gatepost.testguard.readers.generic.forms import NOTHING, Form, closure, form
from gatepost.testguard.readers.generic.rows import provided_by, rows
from gatepost.testguard.readers.generic.statements import Statements, line_of, placed, unread
from gatepost.testguard.readers.matchers import Link, links, unknown
from gatepost.testguard.readers.trees import NONE, dotted

_HIDDEN = frozenset({"private", "protected", "fileprivate", "static"})
_OF_TESTING = re.compile(r"(?i)assert|expect|should|check|verif|test|spec|config|require|load|^(it|is|ok)$")
_TEST_CLASS = re.compile(r"(Tests?|Spec|IT|^Test\w+) > $")


class _Suite(NamedTuple):
    name: str = ""
    marks: tuple[Mark, ...] = ()
    values: tuple[tuple[str, Expr], ...] = ()  # named by `let`; an inner one replaces an outer
    variables: Body = ()  # with whatever else stands among its tests, since the last of `around`
    set_up: Body = ()
    tear_down: Body = ()
    around: tuple[tuple[Body, If | Loop], ...] = ()  # each after its variables and without its body
    has_base: bool = True  # only in such a class does a name make a test

    def inside(self, header: If | Loop) -> _Suite:
        return self._replace(variables=(), around=(*self.around, (self.variables, header)))

    def test(self, name: str, line: int, body: Body, marks: Sequence[Mark]) -> TestCase:
        tear_down = self.tear_down if bodies.asserts(self.tear_down) else ()
        body = (*_in_order(dict(self.values)), *self.variables, *self.set_up, *body, *tear_down)
        for variables, header in reversed(self.around):
            body = (
                *variables,
                header._replace(then=body) if isinstance(header, If) else header._replace(body=body),
            )
        return TestCase(self.name + name, line, body, (*self.marks, *marks))


def _in_order(values: dict[str, Expr]) -> Iterator[Bind]:
    """Each after those that it uses."""
    while values:
        name = next((name for name in values if not names(values[name]) & (values.keys() - {name})), None)
        name = next(iter(values)) if name is None else name
        yield Bind(bodies.named(name), values.pop(name))


def _labels(labels: Form) -> Iterator[tuple[Link, Form]]:
    for label in labels.parts:
        if label.op == "list":
            yield from _labels(label)
        else:
            yield links(label.expr())[-1], label


class File:
    def __init__(self, root: Form, dialect: Dialect) -> None:
        self._root, self._dialect, self._means = root, dialect, dialect.means
        forms = list(root.walk())
        self._uses = Counter(each.value for each in forms if each.op in ("name", "attribute", "literal"))
        calls = [(str(each.parts[0].value), each.parts[1:]) for each in forms if each.op == "call"]
        self._may_test = any(_OF_TESTING.search(name) for name, _ in calls)
        self._included = {
            given[0].value for name, given in calls if given and self._means(Word.INCLUDE, name)
        }
        self._defined = {str(each.parts[0].value): each for each in forms if each.op == "function"}
        self._statements = Statements(dialect, self._defined)
        self._provided = (
            dict(self._providers(forms)) if {Word.PROVIDER, Word.VALUES} & {*dialect.words} else {}
        )

    def outline(self) -> Outline:
        tests = list(self._suite(self._root, _Suite()))
        top = self._statements.read(form("block", *filter(self._is_plain, self._root.statements())))
        functions = self._statements.functions
        is_script = any(isinstance(s, Do) and dotted(s.value.parts[0]) in self._defined for s in top)
        lacks_tests = not tests and self._dialect.needs_tests
        if lacks_tests and (is_script or bodies.asserts(top)):
            tests.append(TestCase("the script", 1, top))
        elif lacks_tests and self._may_test and not any(bodies.asserts(each.body) for each in functions):
            raise Unreadable("no tests of a known framework")
        constants = tuple(step for step in top if isinstance(step, Bind))
        return Outline(tuple(tests), tuple(functions), constants)

    def _providers(self, forms: list[Form]) -> Iterator[tuple[str, Expr]]:
        for each in forms:
            match each.op, each.parts:
                case "function", [name, _, body, _] if self._uses[name.value] > 1:
                    yield str(name.value), self._statements.value(provided_by(body))
                case ("bind", [name, table]) | ("call", [Form("name", "dataset"), name, table]):
                    yield str(name.value), self._statements.value(table)

    def _suite(self, block: Form, suite: _Suite) -> Iterator[TestCase]:
        members = block.statements()
        for member in members:
            suite = self._extended(suite, member)
        last = {member.parts[0].value: member for member in members if member.op == "function"}
        section: list[Link] = []  # Ruby's `private` holds for all that follows
        for member in members:
            if member.op == "name" and member.value in ("private", "protected", "public"):
                section = [Link(str(member.value))]
            elif member.op == "function":
                yield from self._function(member, suite, section, last[member.parts[0].value] is not member)
            else:
                yield from self._member(member, suite)

    def _extended(self, suite: _Suite, member: Form) -> _Suite:
        """With what this member does for every test in it."""
        name, body = "", member
        if member.op == "unread":
            return suite._replace(marks=suite.marks + _marks([MarkKind.CONDITIONAL_SKIP], member))
        if member.op == "function":
            own = [f"{member.parts[0].value}()", *(label.name for label, _ in _labels(member.parts[3]))]
            name = next((n for n in own if self._means(Word.SET_UP, n) or self._means(Word.TEAR_DOWN, n)), "")
            body = member.parts[2]
        elif member.op == "call" and member.parts[-1].op == "lambda":
            name, body = str(member.parts[0].value), member.parts[-1].parts[1]
        if self._means(Word.LET, name):
            variable = str(member.parts[1].value).lstrip(":") if member.parts[2:] else name
            value = self._statements.value(provided_by(body))
            value = value if name.endswith("!") else Expr("other", "lazy", (value,))
            aliases = (variable, "subject") if name.startswith("subject") else (variable,)
            return suite._replace(values=(*suite.values, *((alias, value) for alias in aliases)))
        if self._means(Word.TEAR_DOWN, name):
            return suite._replace(tear_down=bodies.inlined(self._statements.read(body)) + suite.tear_down)
        if self._means(Word.AROUND, name):
            steps = tuple(bodies.statements(self._statements.read(body)))
            is_lenient = any(isinstance(step, Loop | Swallow) for step in steps)
            suite = suite._replace(marks=suite.marks + _marks([MarkKind.RETRIED] * is_lenient, member))
        if self._means(Word.SET_UP, name):
            return suite._replace(set_up=suite.set_up + bodies.inlined(self._statements.read(body)))
        is_inherited = self._is_plain(member) and (suite.name or member.op != "bind")
        steps = self._statements.read(member) if is_inherited else ()
        return suite._replace(variables=suite.variables + tuple(s for s in steps if not isinstance(s, Do)))

    def _is_plain(self, member: Form) -> bool:
        """Whether it is a statement, and declares no tests."""
        return member.op not in ("function", "class", "module", "unread") and not any(
            each.op == "function" or self._declared(each) or self._is_hook(each) for each in member.walk()
        )

    def _is_hook(self, member: Form) -> bool:
        hooks = (Word.SET_UP, Word.TEAR_DOWN, Word.LET)
        return member.op == "call" and any(self._means(word, str(member.parts[0].value)) for word in hooks)

    def _declared(self, member: Form) -> Word | None:
        """Whether a call declares a suite or a test."""
        if member.op != "call":
            return None
        while member.parts[0].op in ("call", "attribute"):
            member = member.parts[0]
        name = dotted(member.expr()) if member.op == "attribute" else str(member.parts[0].value)
        return next((word for word in (Word.SUITE, Word.TEST) if self._means(word, name)), None)

    def _member(self, member: Form, suite: _Suite) -> Iterator[TestCase]:
        if word := self._declared(member):
            yield from self._block(member, suite, word)
        elif loop := self._statements.as_loop(member):
            yield from self._suite(loop[2], suite.inside(Loop(*loop[:2], ())))
        elif member.op == "class":
            yield from self._class(member, suite)
        elif member.op == "module":
            yield from self._suite(member.parts[1], suite)
        elif member.op == "if":
            condition = self._statements.value(member.parts[0])
            yield from self._suite(member.parts[1], suite.inside(If(condition, ())))
            yield from self._suite(member.parts[2], suite.inside(If(negation(condition), ())))
        elif member.op == "unread":
            yield TestCase(f"{suite.name}code that does not parse", line_of(member), unread(member))
        elif not self._is_plain(member) and not self._is_hook(member):  # It may or may not run its blocks.
            blocks = [each.parts[1] for each in member.lambdas()] if member.op in ("call", "bind") else []
            for block in blocks or member.parts:
                yield from self._suite(block, suite.inside(If(opaque(member.op), ())))

    def _class(self, declaration: Form, suite: _Suite) -> Iterator[TestCase]:
        name, bases, body, labels = declaration.parts
        inner = suite._replace(
            name=f"{suite.name}{name.value} > ",
            marks=suite.marks + self._label_marks(labels),
            has_base=bool(bases.parts),
        )
        return self._suite(form("block", *(each.parts[1] for each in bases.lambdas()), body), inner)

    def _block(self, declaration: Form, suite: _Suite, word: Word) -> Iterator[TestCase]:
        heading = (closure(NOTHING) if part.op == "lambda" else part for part in declaration.parts)
        chain = links(form("call", *heading).expr())
        arguments = next(link.arguments for link in chain if link.is_call)
        first = arguments[0] if arguments and arguments[0].value != "lambda" else NONE
        title = " ".join(str(part.value) for part in first.walk() if part.op in ("literal", "name"))
        marks = _marks(marked(self._dialect.marks, traits_of(chain)), declaration)
        parameters, block = next(declaration.lambdas(), form("lambda", form("list"), form("block"))).parts
        if self._means(Word.SHARED, *(link.name for link in chain)) and first.value not in self._included:
            marks += _marks([MarkKind.CONDITIONAL_SKIP], declaration)
        if word is Word.SUITE:
            described = (("described_class", first),) if first.op in ("name", "attribute") else ()
            inner = suite._replace(name=f"{suite.name}{title} > ", marks=suite.marks + marks)
            yield from self._suite(block, inner._replace(values=suite.values + described))
            return
        self._statements.test = f"{suite.name}{title} > "
        body, self._statements.test = self._statements.read(block), ""
        if not block.parts and block.node is None:  # It brings in examples from elsewhere.
            body = placed([unknown(first, Link("examples", arguments))], declaration)
        yield suite.test(title, line_of(declaration), self._run(body, chain, parameters, title), marks)

    def _function(
        self, declaration: Form, suite: _Suite, section: list[Link], is_redefined: bool
    ) -> Iterator[TestCase]:
        word, parameters, block, labels = declaration.parts
        name, chain = str(word.value), [*section, *(label for label, _ in _labels(labels))]
        words = {label.name for label in chain}
        marks = self._label_marks(labels)
        if (
            self._dialect.has_local_helpers
            and any(map(self._declared, block.walk()))
            and not self._means(Word.TEST, *words)
        ):
            is_unused = self._uses[name] == 1 and "export" not in words
            marks += _marks([MarkKind.NOT_COLLECTED] * is_unused, word)
            yield from self._suite(block, suite._replace(marks=suite.marks + marks))
            return
        if not self._means(Word.TEST, *words):
            helper = self._statements.function(name, parameters, block)
            if self._means(Word.TEST_NAME, name) and (not parameters.parts or self._rows(chain, name, 1)):
                is_collected = suite.has_base and not words & _HIDDEN
                marks += _marks([MarkKind.SHADOWED] * is_redefined, word)
            elif self._is_forgotten(helper, suite, words):
                is_collected = False
            else:
                return
            marks += _marks([MarkKind.NOT_COLLECTED] * (not is_collected), word)
        body = self._run(self._statements.read(block), chain, parameters, name)
        yield suite.test(name, line_of(word), body, marks)

    def _is_forgotten(self, helper: Function, suite: _Suite, labels: set[str]) -> bool:
        """It looks like a test, and nothing calls it."""
        own = (f"{helper.name}()", *labels)
        is_hook = self._means(Word.SET_UP, *own) or self._means(Word.TEAR_DOWN, *own)
        is_unused = self._uses[helper.name] == 1 and not is_hook and not labels & {"override", "Override"}
        is_like_a_test = not helper.parameters and bodies.asserts(helper.body)
        return is_unused and is_like_a_test and bool(_TEST_CLASS.search(suite.name))

    def _rows(self, chain: Sequence[Link], name: str, width: int) -> list[Expr] | None:
        plain = [
            link._replace(arguments=tuple(map(self._statements.plain, link.arguments))) for link in chain
        ]
        return rows(plain, name, width, self._provided, self._dialect)

    def _run(self, body: Body, chain: Sequence[Link], parameters: Form, name: str) -> Body:
        """The body, as the labels have it run: for each row, or expecting an error."""
        for link in chain:
            given = {part.value: part.parts[0] for part in link.arguments if part.op == "keyword"}
            error = given.get("expected") or given.get("expectedExceptions")
            if self._means(Word.EXPECT_ERROR, link.name) and link.arguments:
                error = link.arguments[0]
            if error:
                body = flow.raising(body, error)
        targets = [(each.parts[0] if each.op == "bind" else each).expr() for each in parameters.parts]
        table = self._rows(chain, name, len(targets))
        if table is None:
            return body
        if any(len(row.parts) > len(targets) for row in table if row.op == "list") and body:
            body = _returning(body, result := bodies.named("expected result"))
            targets.append(result)
        return (Loop(listed(*targets), listed(*table), body),)

    def _label_marks(self, labels: Form) -> tuple[Mark, ...]:
        return tuple(
            mark
            for label, where in _labels(labels)
            for mark in _marks(marked(self._dialect.marks, traits_of([label])), where)
        )


def _returning(body: Body, expected: Expr) -> Body:
    """A row with one value too many says what the test returns."""
    match body:
        case [*start, Jump(Expr() as result) | Do(result)]:
            return (*start, Assert(Relation.EQUAL, result, expected))
    return body


def _marks(kinds: Sequence[MarkKind], where: Form) -> tuple[Mark, ...]:
    found = (mark for mark in placed(map(Mark, kinds), where) if isinstance(mark, Mark))
    return tuple(mark._replace(text=mark.text.partition("\n")[0]) for mark in found)
