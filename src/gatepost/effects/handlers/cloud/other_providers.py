"""The clients of clouds other than the big three, and of the services that reach into them."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import Subcommand
from gatepost.effects.languages.sql.statements import read_sql


def runs_sql(option: str = "", value_options: str = "", dialect: str = "") -> Subcommand:
    """The statement is the value of `option`, or else the operands, a file or the standard input."""

    def subcommand(call: Call, rest: list[str]) -> None:
        options = Options(rest, f"{option} {value_options} --file")
        statements = options.values(option) if option else options.operands
        texts = [*statements, *map(call.read, options.values("--file"))] or [call.stdin or ""]
        call.add(Kind.RUN, call.name)
        read_sql(call, call.contents(";\n".join(texts)), dialect)

    return subcommand
