"""Builders for the tools that operate a live service, whose verbs are too many or too odd to list."""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.vocabulary import ROUTINE
from gatepost.effects.handlers.builders.verbs import Subcommand, note
from gatepost.effects.handlers.general.reading import read_verb
from gatepost.effects.handlers.general.subcommands import subcommand_places

_QUERY_BEGINNINGS = ("list", "get", "show", "dump", "print", "describe")
_QUERY_ENDINGS = tuple("info status stats list show version uptime health report logs login logout".split())
_ONLY_LOCAL = ("test", "export", "doctor", "completion", "use")


def unless_a_query(effect: Kind, value_options: str = "", switches: str = "") -> Subcommand:
    """A subcommand that is not worded as a query has the `effect`."""

    def otherwise(call: Call, arguments: list[str]) -> None:
        words = [arguments[place] for place in subcommand_places(arguments, value_options, switches)]
        kind = read_verb(words, arguments)
        if kind and kind not in ROUTINE:
            note(call, kind)
        elif words and kind is not Kind.READ and (kind is Kind.NETWORK_WRITE or not _is_a_query(words)):
            note(call, effect)

    return otherwise


def _is_a_query(words: Sequence[str]) -> bool:
    """`zonestatus` and `group listmembers` are. `backend.set_health` and `load dump.txt` are not."""
    names = [word.lower().rpartition(".")[2] for word in words[:2]]
    is_worded_so = any(name.startswith(_QUERY_BEGINNINGS) or name.endswith(_QUERY_ENDINGS) for name in names)
    return (is_worded_so and not names[0].startswith("set")) or words[0] in _ONLY_LOCAL


def console(statements: str, program: Program, value_options: str = "") -> Program:
    """Takes its subcommands in the options `statements` or on its input, as well as in its arguments."""

    def whole(call: Call) -> str | None:
        options = Options(call.arguments, f"{statements} {value_options}", bundles=False)
        texts = options.values(statements) or [word for word in options.operands[:1] if " " in word]
        if not texts and not options.operands and call.stdin:
            texts = [call.contents(call.stdin)]
        if not texts:
            return program(call)
        for statement in ";".join(texts).replace("\n", ";").split(";"):
            if statement.split() not in ([], ["exit"], ["quit"]):
                call.run((call.name, *statement.split()), stdin="")
        return None

    return whole
