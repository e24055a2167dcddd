"""`@gate.tool`: a function's call, as the named arguments that the gate judges, and back."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gatepost.frameworks.library.gate import Gate

CallId = Callable[[Mapping[str, Any]], str | int]


def gated(gate: Gate, name: str, function: Callable[..., Any], call_id: CallId | None) -> Callable[..., Any]:
    signature = inspect.signature(function)
    # An object's address is no part of what a person approves.
    receiver = [name for name in list(signature.parameters)[:1] if name in ("self", "cls")]
    rest = [each.name for each in signature.parameters.values() if each.kind is each.VAR_KEYWORD]
    positional = [each.name for each in signature.parameters.values() if each.kind is each.VAR_POSITIONAL]

    def prepare(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[dict[str, Any], Callable[..., Any]]:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        shown = {name: value for name, value in bound.arguments.items() if name not in receiver + rest}
        shown |= {name: list(shown[name]) for name in positional}
        extra = bound.arguments[rest[0]] if rest else {}
        if twice := shown.keys() & extra.keys():
            raise TypeError(f"{name}() got two arguments named {twice.pop()!r}")

        def run(**arguments: Any) -> Any:
            bound.arguments.update({key: arguments.pop(key) for key in shown})
            bound.arguments.update(dict.fromkeys(rest, arguments))
            return function(*bound.args, **bound.kwargs)

        return shown | extra, run

    def id_of(arguments: dict[str, Any]) -> str | None:
        if call_id and (given := call_id(arguments)) in (None, ""):
            raise TypeError(f"the call_id of {name} gave {given!r}, so the call could run twice")
        return str(given) if call_id else None

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        arguments, run = prepare(args, kwargs)
        return gate.call(name, arguments, run, call_id=id_of(arguments)).result()

    @functools.wraps(function)
    async def acall(*args: Any, **kwargs: Any) -> Any:
        arguments, run = prepare(args, kwargs)
        return (await gate.acall(name, arguments, run, call_id=id_of(arguments))).result()

    return acall if inspect.iscoroutinefunction(function) else call
