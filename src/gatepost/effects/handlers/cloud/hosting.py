"""Platforms that host applications, sites and functions."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.places import Place
from gatepost.effects.handlers.builders.platforms import (
    in_place,
    subcommand_words,
)
from gatepost.effects.handlers.builders.verbs import note

_VERCEL_VALUE_OPTIONS = "-t -S -A -Q -e -b -m --token --scope --cwd --local-config --env --target"


def vercel(call: Call, *, program: Program) -> str | None:
    """With no subcommand, or only a folder, it deploys."""
    words = subcommand_words(call.arguments, _VERCEL_VALUE_OPTIONS)
    is_bare = not words or words[0].startswith(".") or "/" in words[0]
    if is_bare and {"-v", "--version", "-h", "--help"}.isdisjoint(call.arguments):
        note(call, Kind.DEPLOY)
        return None
    return program(call)


def heroku_run(call: Call, rest: list[str]) -> str | None:
    """A dyno's files are thrown away, but its database is the application's."""
    options = Options(rest, "-a -r -s -e --app --remote --size --env", in_order=True)
    line = " ".join(options.operands)
    note(call, Kind.REMOTE_CHANGE)
    return in_place(call, Place("a dyno", is_container=True, is_disposable=True), ["sh", "-c", line])


def heroku_redis(call: Call, _: list[str]) -> str | None:
    """Its commands come from the standard input."""
    return call.run(["redis-cli"])


def emulated(call: Call, rest: list[str]) -> str | None:
    return call.shell("".join(Options(rest, "--only --project --import").operands[:1]))
