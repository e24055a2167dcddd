"""`@gate.tool`: a function's call, as the named arguments that the gate judges, and back."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gatepost.api.gate import Gate


def gated(gate: Gate, name: str, function: Callable[..., Any]) -> Callable[..., Any]:
    signature = inspect.signature(function)

    def prepare(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[dict[str, Any], Callable[..., Any]]:
        bound = signature.bind(*args, **kwargs)
        bound.apply_defaults()
        # An object's address is no part of what a person approves.
        receiver = {str(key): bound.arguments.pop(key) for key in ("self", "cls") if key in bound.arguments}

        def run(**arguments: Any) -> Any:
            final = inspect.BoundArguments(signature, {**receiver, **arguments})
            return function(*final.args, **final.kwargs)

        return bound.arguments, run

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        return gate.call(name, *prepare(args, kwargs)).result()

    @functools.wraps(function)
    async def acall(*args: Any, **kwargs: Any) -> Any:
        return (await gate.acall(name, *prepare(args, kwargs))).result()

    return acall if inspect.iscoroutinefunction(function) else call
