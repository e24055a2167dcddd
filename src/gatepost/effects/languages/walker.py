"""Walks every branch of a program's statements. Each method is named after the node that it reads."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from gatepost.effects.languages.expressions import Expressions
from gatepost.effects.languages.filters import narrowed
from gatepost.effects.languages.libraries.imitations import mocks_in
from gatepost.effects.languages.source import is_unread
from gatepost.effects.languages.values import (
    UNKNOWN,
    Function,
    Scope,
    Scopes,
    Symbol,
    Value,
    as_text,
    either,
    elements,
    instantiate,
    is_environment,
    literal,
    options,
)

if TYPE_CHECKING:
    from gatepost.effects.languages.evaluator import Evaluator

_MOST_UNROLLED = 16
_CALLED_BY_A_FRAMEWORK = ("setUp", "test", "tearDown", "run", "__enter__", "__exit__", "__del__")


class Walker(Expressions):
    def __init__(self, evaluator: Evaluator, scopes: Scopes) -> None:
        super().__init__(evaluator, scopes)
        self._scope = scopes[-1]
        self._returned: list[Value] = []

    @property
    def _is_main(self) -> bool:
        return self.scopes[0].get("__name__") == "__main__"

    def block(self, nodes: Sequence[ast.AST]) -> Value:
        results = [self.value(node) for node in nodes]
        return results[-1] if results else None

    def enter(
        self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.Lambda, arguments: list[Value], named: Scope
    ) -> Value:
        """Runs a function's body. A parameter that is given nothing is unknown."""
        signature = node.args
        positional = [parameter.arg for parameter in (*signature.posonlyargs, *signature.args)]
        keywords = [parameter.arg for parameter in signature.kwonlyargs]
        defaults = dict(zip(keywords, signature.kw_defaults, strict=True))
        defaults |= zip(reversed(positional), reversed(signature.defaults), strict=False)
        given = dict(zip(positional, arguments, strict=False)) | named
        for name in positional + keywords:
            default = self.value(defaults[name]) if defaults.get(name) else Symbol(f"<{name}>")
            self._scope[name] = given.get(name, default)
        if signature.vararg:
            self._scope[signature.vararg.arg] = arguments[len(positional) :]
        if signature.kwarg:
            self._scope[signature.kwarg.arg] = dict(named)
        if isinstance(node, ast.Lambda):
            return self.value(node.body)
        last = self.block(node.body)
        return either(self._returned or [last or UNKNOWN])

    # Names

    def assign(self, target: ast.AST | None, value: Value) -> None:
        match target:
            case ast.Name(name):
                self._bind(name, value)
            case ast.Tuple(targets) | ast.List(targets):
                for position, each in enumerate(targets):
                    item = either(self.item(option, position) for option in options(value))
                    self.assign(each, value if isinstance(each, ast.Starred) else item)
            case ast.Dict(keys, targets):
                for key, each in zip(keys, targets, strict=True):
                    self.assign(
                        each, self.evaluator.member(value, literal(self.value(key))) if key else value
                    )
            case ast.BoolOp(ast.Or(), [inner, default]):
                self.assign(inner, either([value, self.value(default)]))
            case ast.Starred(inner):
                self.assign(inner, value)
            case ast.Attribute(owner, name):
                self._store(self.value(owner), name, value)
            case ast.Subscript(owner, key):
                self._store(self.value(owner), self.value(key), value)
            case _:
                self.value(target)

    def _bind(self, name: str, value: Value) -> None:
        self._scope[name] = value
        if name in self.evaluator.shared_names or not self.evaluator.language.is_python:
            for scope in (each for each in self.scopes[:-1] if name in each):
                scope[name] = either([scope[name], value])

    def _store(self, owners: Value, key: Value, value: Value) -> None:
        """Beside the old value, since a branch does not undo what it stores."""
        call = self.evaluator.call
        for owner in options(owners):
            if isinstance(owner, dict):
                owner[as_text(key)] = either([owner.get(as_text(key)), value])
            elif isinstance(owner, list) and isinstance(key, int) and -len(owner) <= key < len(owner):
                owner[key] = either([owner[key], value])
            elif isinstance(owner, list) and not isinstance(value, list):
                owner.append(value)
            elif is_environment(owner) and literal(key):
                call.state = call.with_variables({literal(key): as_text(value)})

    def _Assign(self, node: ast.Assign) -> Value:
        value = self.value(node.value)
        for target in node.targets:
            self.assign(target, value)
        return value

    def _NamedExpr(self, node: ast.NamedExpr | ast.AnnAssign) -> Value:
        self.assign(node.target, value := self.value(node.value))
        return value

    _AnnAssign = _NamedExpr

    def _AugAssign(self, node: ast.AugAssign) -> None:
        self.assign(node.target, self.operate(self.value(node.target), node.op, self.value(node.value)))

    def _With(self, node: ast.With | ast.AsyncWith) -> None:
        imitations, entered = self.evaluator.imitations, []
        for item in node.items:
            self.assign(item.optional_vars, manager := self.value(item.context_expr))
            imitations.active += (mocks := mocks_in(manager))
            entered += mocks
        self.block(node.body)
        imitations.leave(*entered)

    _AsyncWith = _With

    def _Global(self, node: ast.Global | ast.Nonlocal) -> None:
        self.evaluator.shared_names.update(node.names)

    _Nonlocal = _Global

    def _Expr(self, node: ast.Expr) -> Value:
        if isinstance(node.value, ast.Name):
            is_unread(self.evaluator.call, self.evaluator.source.restored(node.value.id))
        return self.value(node.value)

    # Branches and loops

    def _branches(self, *branches: Callable[[], object]) -> None:
        """Afterwards, a name may hold what any of them left in it, and a mock is active if all left it so."""
        imitations = self.evaluator.imitations
        active, left_active = imitations.active, []
        before, outcomes = dict(self._scope), []
        self.evaluator.spend(len(before) // 20)
        for branch in branches:
            imitations.active = list(active)
            branch()
            left_active.append(imitations.active)
            outcomes.append({name: v for name, v in self._scope.items() if before.get(name, self) is not v})
            self._scope.clear()
            self._scope.update(before)
        imitations.active = [mock for mock in imitations.active if all(mock in each for each in left_active)]
        for name in {name for outcome in outcomes for name in outcome}:
            self._scope[name] = either(outcome.get(name, before.get(name)) for outcome in outcomes)

    def _If(self, node: ast.If | ast.While) -> None:
        def where_true() -> None:
            self._scope.update(narrowed(node.test, self.value))
            self.block(node.body)

        match node:
            case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant(name)])):
                self.block(node.body if self.scopes[0].get("__name__") == name else node.orelse)
                return
        self.value(node.test)
        self._branches(where_true, lambda: self.block(node.orelse))
        match node:
            case ast.If(ast.UnaryOp(ast.Not(), test), [ast.Continue()], []):
                self._scope.update(narrowed(test, self.value))

    _While = _If

    def _Try(self, node: ast.Try | ast.TryStar) -> None:
        self.block(node.body)
        self._branches(*map(self._later, [node.orelse, *(handler.body for handler in node.handlers)]))
        self.block(node.finalbody)

    _TryStar = _Try

    def _Match(self, node: ast.Match) -> None:
        self.value(node.subject)
        self._branches(*map(self._later, [[], *(case.body for case in node.cases)]))

    def _later(self, nodes: list[ast.stmt]) -> Callable[[], object]:
        return lambda: self.block(nodes)

    def _loop(self, target: ast.expr, items: Value, body: Callable[[], object]) -> None:
        each = elements(items)
        for item in each if len(each) <= _MOST_UNROLLED and self.evaluator.is_thorough else [either(each)]:
            self.assign(target, item)
            body()

    def _For(self, node: ast.For | ast.AsyncFor) -> None:
        items = self.value(node.iter)
        self._branches(
            lambda: self._loop(node.target, items, self._later(node.body)), self._later(node.orelse)
        )

    _AsyncFor = _For

    def _ListComp(self, node: ast.ListComp | ast.SetComp | ast.GeneratorExp | ast.DictComp) -> Value:
        inner, found = Walker(self.evaluator, (*self.scopes, {})), []
        result = ast.Tuple([node.key, node.value]) if isinstance(node, ast.DictComp) else node.elt

        def generate(clauses: list[ast.comprehension]) -> None:
            def body() -> None:
                for test in clauses[0].ifs:
                    inner.value(test)
                    inner._scope.update(narrowed(test, inner.value))
                generate(clauses[1:])

            if clauses:
                inner._loop(clauses[0].target, inner.value(clauses[0].iter), body)
            else:
                found.append(inner.value(result))

        generate(node.generators)
        return Symbol(UNKNOWN.name, found) if isinstance(node, ast.DictComp) else found

    _SetComp = _GeneratorExp = _DictComp = _ListComp

    # Functions, classes and modules

    def _Return(self, node: ast.Return | ast.Yield | ast.YieldFrom) -> None:
        value = self.value(node.value)
        self._returned.append([value] if isinstance(node, ast.Yield) else value)

    _Yield = _YieldFrom = _Return

    def _FunctionDef(self, node: ast.FunctionDef | ast.AsyncFunctionDef) -> Value:
        function = self._scope[node.name] = _decorated(Function(node, self.scopes), self._mocks_of(node))
        is_registered = any(getattr(each, "attr", "") == "register" for each in node.decorator_list)
        is_the_subcommand = (
            node.name.replace("_", "-") in self.evaluator.argv or node.name in self.evaluator.argv
        )
        may_be_lost = (
            not self.evaluator.language.is_python
        )  # calls through `this` or a reference are not followed
        is_anonymous = not node.name  # so an importer's call of it cannot be followed
        if is_anonymous or ((is_registered or is_the_subcommand or may_be_lost) and self._is_main):
            self.evaluator.run_later.append(function)
        return function

    _AsyncFunctionDef = _FunctionDef

    def _mocks_of(self, node: ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef) -> list[Symbol]:
        decorators = self.values(node.decorator_list) if self.evaluator.imitations.imported else []
        return [mock for decorator in decorators for mock in mocks_in(decorator)]

    def _ClassDef(self, node: ast.ClassDef) -> None:
        members: Scope = {}
        mocks = self._mocks_of(node)
        for base in self.values(node.bases):
            members |= base if isinstance(base, dict) else {}
        Walker(self.evaluator, (*self.scopes, members)).block(node.body)
        for name, member in members.items():
            if isinstance(member, Function) and member.scopes[-1] is members:
                # A method does not see its class's names.
                members[name] = _decorated(member._replace(scopes=self.scopes), mocks)
        self._scope[node.name], instance = members, instantiate(members)
        if node.bases and self._is_main:
            hooks = [
                m for start in _CALLED_BY_A_FRAMEWORK for n, m in instance.items() if n.startswith(start)
            ]
            self.evaluator.run_later += [hook for hook in hooks if isinstance(hook, Function)]

    def _Import(self, node: ast.Import) -> None:
        for alias in node.names:
            self._load(alias.name)
            first = alias.name.partition(".")[0]
            self._scope[alias.asname or first] = Symbol(alias.name if alias.asname else first)

    def _ImportFrom(self, node: ast.ImportFrom) -> None:
        module = node.module or ""
        self._load(module)
        for alias in node.names:
            if alias.name == "*":
                self.evaluator.star_imports.append(module)
            else:
                self._load(f"{module}.{alias.name}")
                self._scope[alias.asname or alias.name] = self.evaluator.member(Symbol(module), alias.name)

    def _load(self, module: str) -> None:
        self.evaluator.note_import(module)
        beside = posixpath.dirname(literal(self.scopes[0].get("__file__"))) or self.evaluator.call.state.cwd
        stem = f"{beside}/{module.replace('.', '/')}"
        self.evaluator.load(module, [f"{stem}.py", f"{stem}/__init__.py"])


def _decorated(function: Function, mocks: list[Symbol]) -> Function:
    """The body of a coroutine or a generator runs after its decorator has returned."""
    later = (ast.AsyncFunctionDef, ast.Yield, ast.YieldFrom)
    if not mocks or any(isinstance(node, later) for node in ast.walk(function.node)):
        return function
    return function._replace(mocks=(*function.mocks, *mocks))
