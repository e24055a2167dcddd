"""What a condition says about a file's name: under `if name.endswith(".pyc")`, `*` is `*.pyc`."""

from __future__ import annotations

import ast
import posixpath
from collections.abc import Callable

from gatepost.effects.languages.values import Scope, Value, either, options, texts

_PATTERNS = {"endswith": "*{}", "startswith": "{}*", "suffix": "*{}", "name": "{}"}
_ANY_NAME = ("*", "?*")


def filtered(item: Value, name: str, test: ast.AST | None) -> Value:
    """An item that has passed a test in which it is called `name`."""

    def evaluate(node: ast.expr) -> Value:
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        return ast.literal_eval(node) if is_text else item

    return narrowed(test, evaluate).get(name, item)


def narrowed(test: ast.AST | None, evaluate: Callable[[ast.expr], Value]) -> Scope:
    match test:
        case ast.BoolOp(ast.And(), tests):
            return {name: value for each in tests for name, value in narrowed(each, evaluate).items()}
        case ast.BoolOp(ast.Or(), tests):
            first, *others = (narrowed(each, evaluate) for each in tests)
            shared = [name for name in first if all(name in other for other in others)]
            return {name: either(each[name] for each in (first, *others)) for name in shared}
        case ast.Call(
            ast.Attribute(ast.Name() | ast.Attribute(ast.Name(), "name") as subject, part), [wanted]
        ):
            variable = subject.value if isinstance(subject, ast.Attribute) else subject
        case ast.Compare(ast.Attribute(variable, part), [ast.Eq() | ast.In()], [wanted]):
            pass
        case ast.Compare(variable, [ast.Eq() | ast.In()], [wanted]):
            part = "name"
        case _:
            return {}
    pattern = _PATTERNS.get(part.lower())
    is_plain = isinstance(wanted, ast.Constant | ast.Tuple | ast.List | ast.Set)
    if not pattern or not is_plain or not isinstance(variable, ast.Name):
        return {}
    paths = options(evaluate(variable))
    if not all(isinstance(path, str) and posixpath.basename(path) in _ANY_NAME for path in paths):
        return {}
    names = [pattern.format(text) for text in texts(evaluate(wanted))]
    folders = [posixpath.dirname(path) for path in texts(list(paths))]
    return {variable.id: either(posixpath.join(folder, name) for folder in folders for name in names)}
