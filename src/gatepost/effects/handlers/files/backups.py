"""Backup tools. Taking a backup is routine; thinning them out, or restoring over what is there, is not."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.transfers import has_host
from gatepost.effects.handlers.builders.verbs import (
    Subcommand,
    note,
)

_RESTORE_VALUE_OPTIONS = "-t -r --time --at --restore-as-of --path-to-restore --file-to-restore --encrypt-key"


def restores(options: str = "", *, default: str = "/") -> Subcommand:
    """Into the folder that one of the `options` names, or without any into the operand after the source.

    What a snapshot holds is not known, so any file under the target may be replaced.
    """

    def subcommand(call: Call, rest: list[str]) -> None:
        given = Options(rest, f"{options} {_RESTORE_VALUE_OPTIONS}")
        targets = (given.values(options) if options else given.operands[1:]) or [default]
        if "/" in targets or any(map(has_host, targets)):
            note(call, Kind.SYSTEM)
        else:
            call.affect(Kind.OVERWRITE, *targets)

    return subcommand


def borg_extract(call: Call, rest: list[str]) -> None:
    options = Options(rest, "-e --exclude --strip-components")
    if not options.has("--stdout"):
        call.affect(Kind.OVERWRITE, *options.operands[1:] or ["."])
