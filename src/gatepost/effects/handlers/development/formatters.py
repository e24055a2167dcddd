"""Code formatters, and linters that mend what they find."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.development.compilers import affect_beyond
from gatepost.effects.handlers.general.subcommands import subcommand_places


def formats(*, given: str = "", unless: str = "--check --diff") -> Program:
    """Edits its operands if one of the words in `given` is there, and none of those in `unless`.

    Only paths that leave the working folder count.
    """

    def program(call: Call) -> None:
        words = set(call.arguments)
        edits = words.isdisjoint(unless.split()) and not (given and words.isdisjoint(given.split()))
        places = subcommand_places(call.arguments, switches=given) if edits else []
        affect_beyond(call, Kind.WRITE, (call.arguments[place] for place in places))

    return program
