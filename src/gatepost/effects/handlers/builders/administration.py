"""Builders for administration tools, whose verbs are as often options as words."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.usages import find_fits, options_in
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.general.subcommands import is_rehearsal

_QUERIES = "|".join(
    """list* ls show* status* stat stats get* print* query* info* read cat help version is-* dump* check*
    test monitor export find* search describe log logs ps top inspect verify validate view display history
    report""".split()
)
_ABOUT_ITSELF = (["--version"], ["-V"], ["-version"], ["--usage"])
_WINDOWS_SWITCH = r"^//?([\w?-]+)(?:[:=]|$|(?={))"


def changes(
    only: str = "",
    *,
    unless: str = "",
    effect: Kind | Program = Kind.SYSTEM,
    value_options: str = "",
    bundles: bool = True,
    any_case: bool = False,
) -> Program:
    """Has the effect in the usages of `only`, or in any if it is empty, but never in those of `unless`.

    Both are keys as in `usages.py`, so `*` is any operand. Only the options in `value_options` have a
    value. With `any_case`, usages are in lower case, options are never bundled, and `/Name:value` is
    `-name=value`.
    """

    def program(call: Call) -> str | None:
        arguments = [_folded(word) if any_case else word for word in call.arguments]
        if is_rehearsal(arguments) or arguments in _ABOUT_ITSELF or "-?" in arguments:
            return None
        options = Options(arguments, value_options, bundles=bundles and not any_case)
        given = options_in(arguments, value_options, bundles=False).union(name for name, _ in options.given)
        fitting = {fit.key for fit in find_fits(filter(None, (only, unless)), options.operands, given)}
        if unless in fitting or (only and only not in fitting):
            return None
        if callable(effect):
            return effect(call)
        note(call, effect)
        return None

    return program


def all_but_queries(nouns: int, also_reads: str) -> tuple[str, str]:
    """The `only` and `unless` of a tool whose verb may follow up to `nouns` other words."""
    queries = ", ".join("* " * count + _QUERIES for count in range(nouns + 1))
    return "* " * (nouns + 1), f"{queries}, {also_reads}" if also_reads else queries


def assigns(call: Call) -> None:
    """For a program that prints `name` and sets `name=value`."""
    if any("=" in word and word[0] != "-" for word in call.arguments):
        note(call, Kind.SYSTEM)


def each(*programs: Program) -> Program:
    """For a tool whose usages have several kinds of effect."""

    def program(call: Call) -> None:
        for part in programs:
            part(call)

    return program


def _folded(word: str) -> str:
    return re.sub(_WINDOWS_SWITCH, r"-\1=", word.lower()).removesuffix("=")
