"""Builders for the table of a program with subcommands, or with options that act as such."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.vocabulary import ROUTINE
from gatepost.effects.handlers.builders.usages import Fit, find_fits, is_given, options_in
from gatepost.effects.handlers.general.reading import read_verb
from gatepost.effects.handlers.general.subcommands import (
    is_rehearsal,
    required_places,
    shell_setup,
)
from gatepost.effects.shell.values import is_known, show, show_command

Subcommand = Callable[[Call, list[str]], str | None]
"""Gets the call, and its arguments less the words that chose the subcommand."""
Meaning = Kind | tuple[Kind, str] | Subcommand


def cli(
    verbs: Mapping[str, Meaning] | None = None,
    *,
    value_options: str = "",
    switches: str = "",
    dry_run: str = "",
    bundles: bool = True,
    changes: Kind = Kind.RUN,
    otherwise: Meaning | None = None,
) -> Program:
    """A program with subcommands.

    The keys of `verbs` are as in `usages.py`. The most precise that fits wins, and of equals one that asks.
    `Kind.READ` means no effect, and a pair adds what completes "This would ...". Where no key fits,
    `otherwise` applies if given, and else the general reading, in which a verb such as `create` or `update`
    has the effect `changes`. `value_options` and `switches` name the options with and without a value that
    may stand before a subcommand. Without `bundles`, `-abc` is one option. Help and a dry run, with this
    program's own flags in `dry_run`, pass.
    """
    table = verbs or {}

    def rank(fit: Fit) -> tuple[object, ...]:
        return *fit.precision, table[fit.key] not in ROUTINE

    def program(call: Call) -> str | None:
        printed = None if is_rehearsal(call.arguments, dry_run) else read(call)
        return shell_setup(call.arguments) if printed is None else printed

    def read(call: Call) -> str | None:
        places = required_places(call.arguments, value_options, switches)
        words = [call.arguments[place] for place in places]
        given = options_in(call.arguments, value_options, bundles=bundles)
        if best := max(find_fits(table, words, given), key=rank, default=None):
            rest = [word for n, word in enumerate(call.arguments) if n not in places[: best.words]]
            return _apply(call, table[best.key], rest)
        if words and not is_known(words[0]):
            call.not_understood("its subcommand is computed", show(words[0]))
            return None
        if otherwise is not None:
            return _apply(call, otherwise, list(call.arguments))
        kind = read_verb(words, call.arguments) or Kind.RUN
        return _apply(call, changes if kind is Kind.NETWORK_WRITE else kind, [])

    return program


def service(
    verbs: Mapping[str, Meaning] | None = None,
    *,
    value_options: str = "",
    switches: str = "",
    dry_run: str = "",
    otherwise: Meaning | None = None,
) -> Program:
    """The client of a live service, where any change asks."""
    return cli(
        verbs,
        value_options=value_options,
        switches=switches,
        dry_run=dry_run,
        changes=Kind.REMOTE_CHANGE,
        otherwise=otherwise,
    )


def with_flag(flags: str, meaning: Meaning, otherwise: Meaning = Kind.RUN) -> Subcommand:
    """One meaning if any of the flags or words is given, and another if none is."""

    def subcommand(call: Call, rest: list[str]) -> str | None:
        is_present = is_given("|".join(flags.split()), options_in(rest).union(rest))
        return _apply(call, meaning if is_present else otherwise, rest)

    return subcommand


def on_operands(
    kind: Kind,
    value_options: str = "",
    *,
    skip: int = 0,
    take: int | None = None,
    if_none: str = "",
    output: str = "",
) -> Subcommand:
    """Has this effect on the paths that follow the subcommand, or on `if_none` if none does."""

    def subcommand(call: Call, rest: list[str]) -> None:
        options = Options(rest, f"{value_options} {output}")
        call.affect(kind, *options.operands[skip:][:take] or [if_none])
        for path in options.values(output):
            call.write(path)

    return subcommand


def on_values(kind: Kind, options: str) -> Subcommand:
    """Has this effect on the paths that these options name."""
    return lambda call, rest: call.affect(kind, *Options(rest, options, bundles=False).values(options))


def starts(*argv: str) -> Subcommand:
    """Hands the remaining arguments to another program, or without `argv` to this one again."""
    return lambda call, rest: call.run((*(argv or (call.name,)), *rest[rest[:1] == ["--"] :]))


def runs_after_dashes(call: Call, rest: list[str]) -> str | None:
    """For `tool run --option -- program ...`."""
    call.add(Kind.RUN, call.name)
    return call.run(rest[rest.index("--") + 1 :]) if "--" in rest else None


def note(call: Call, kind: Kind) -> None:
    """The whole command has this effect."""
    _apply(call, kind, [])


def _apply(call: Call, meaning: Meaning, rest: list[str]) -> str | None:
    if callable(meaning):
        return meaning(call, rest)
    kind, detail = meaning if isinstance(meaning, tuple) else (meaning, "")
    if kind is not Kind.READ:
        call.add(kind, call.name if kind is Kind.RUN else show_command((call.name, *call.arguments)), detail)
    return None
