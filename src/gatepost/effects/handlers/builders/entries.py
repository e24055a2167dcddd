"""Builders for the common shapes of a table entry."""

from __future__ import annotations

import re
from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.runners import whole
from gatepost.effects.handlers.builders.verbs import Subcommand
from gatepost.effects.shell.values import Origin, show_command, unknown


def inert(call: Call) -> None:
    """Changes nothing, and reads no file's contents."""


def prints(text: str) -> Program:
    return lambda call: text


def prints_a(origin: Origin) -> Program:
    return lambda call: unknown(f"$({show_command(call.argv)})", origin)


def ids_under(call: Call, paths: Sequence[str]) -> str:
    """A search of /proc picks processes, as `pgrep` does. This is a line that stands for their ids."""
    searches = any(re.match(r"/proc/?$|/proc/[^/]*[*?\[]", path) for path in map(call.path, paths))
    return unknown(f"$({show_command(call.argv)})", Origin.PROCESSES) + "\n" if searches else ""


def asks_for_help(call: Call) -> bool:
    return call.arguments in (("--help",), ("--version",))


def does(kind: Kind, detail: str = "", *, unless: str = "") -> Program:
    """Always has this effect, except with one of the words in `unless`."""

    def program(call: Call) -> None:
        if not asks_for_help(call) and set(unless.split()).isdisjoint(call.arguments):
            call.add(kind, show_command(call.argv), detail)

    return program


def does_with(words: str, kind: Kind, detail: str = "") -> Program:
    """Has this effect only with one of the `words`, and not in a dry run."""

    def program(call: Call) -> None:
        given = {word.partition("=")[0] for word in call.arguments}
        if not given.isdisjoint(words.split()) and given.isdisjoint(("--help", "--dry-run")):
            call.add(kind, show_command(call.argv), detail)

    return program


def affects(kind: Kind, value_options: str = "", *, skip: int = 0) -> Program:
    """Has this effect on each operand after the first `skip`."""
    return lambda call: call.affect(kind, *Options(call.arguments, value_options).operands[skip:])


def reads(value_options: str = "", *, skip: int = 0, output: str = "") -> Program:
    """Prints something made from its operands. The options in `output` name a file to write."""

    def program(call: Call) -> str:
        options = Options(call.arguments, f"{value_options} {output}")
        printed = call.unknown_output(call.read(*options.operands[skip:]))
        for path in options.values(output):
            call.write(path, printed)
        return printed

    return program


def runs_operands(
    value_options: str = "", *, skip: int = 0, unless: str = "", output: str = ""
) -> Subcommand:
    """Runs the command that follows its options and `skip` operands, except with an option in `unless`."""

    def subcommand(call: Call, rest: list[str]) -> str | None:
        options = Options(rest, f"{value_options} {output}", in_order=True)
        for path in options.values(output):
            call.write(path)
        argv = options.operands[skip:]
        return None if options.has(unless) else call.run(argv[argv[:1] == ["--"] :])

    return subcommand


def wraps(value_options: str = "", *, skip: int = 0, unless: str = "", output: str = "") -> Program:
    return whole(runs_operands(value_options, skip=skip, unless=unless, output=output))


def runs_on_code(call: Call) -> None:
    """For a program whose operands name code or data, and are never verbs."""
    call.add(Kind.RUN, call.name)
