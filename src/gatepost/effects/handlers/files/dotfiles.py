"""Dotfile managers and folder synchronisers, which replace files that the command does not name."""

from __future__ import annotations

import posixpath

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.transfers import transfer


def stow(call: Call) -> None:
    """It links into the parent of its folder, unless it is told where."""
    options = Options(call.arguments, "-d -t --dir --target --ignore --defer --override")
    if options.operands and not options.has("-n --no --simulate"):
        parent = posixpath.join(options.value("-d --dir", "."), "..")
        call.affect(Kind.WRITE, call.with_home(options.value("-t --target", parent)))


def fpsync(call: Call) -> str | None:
    options = Options(call.arguments, "-n -f -s -w -d -t -o -O -m -M -T -r")
    return transfer(call, options.operands, merges=True, mirrors=options.has("-E"))
