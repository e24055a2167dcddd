"""Compilers and bundlers, which write where they are told to."""

from __future__ import annotations

from collections.abc import Iterable

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import Subcommand
from gatepost.effects.shell.values import is_known


def affect_beyond(call: Call, kind: Kind, paths: Iterable[str]) -> None:
    """Build output and formatting are routine in the working folder, so only paths that leave it count."""
    call.add(Kind.RUN, call.name)
    call.affect(kind, *(path for path in paths if is_known(path) and path.startswith(("/", "../"))))


def writes_to(options: str, kind: Kind = Kind.WRITE) -> Subcommand:
    """These options name where the output goes."""
    return lambda call, rest: affect_beyond(call, kind, Options(rest, options, bundles=False).values(options))


def cmake(call: Call) -> str | None:
    """`-E` is a portable shell."""
    call.add(Kind.RUN, call.name)
    match call.arguments:
        case ["-E", "rm" | "remove" | "remove_directory", *rest]:
            return call.run(["rm", "-r", *rest])
        case ["-E", "copy" | "copy_if_different" | "copy_directory", *rest]:
            return call.run(["cp", "-r", *rest])
        case ["-E", "rename", *rest]:
            return call.run(["mv", *rest])
        case ["-E", "env" | "time" | "touch" | "cat" as name, *rest]:
            return call.run([name, *rest])
    return None
