"""Users, groups and quotas, and what SELinux, AppArmor and capabilities let them do."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options

_CONTEXT_OPTIONS = "-u -r -t -l --user --role --type --range --reference"


def relabels(call: Call) -> None:
    """The first operand is the context, unless an option gives it."""
    options = Options(call.arguments, _CONTEXT_OPTIONS)
    call.affect(Kind.WRITE, *options.operands[not options.has(_CONTEXT_OPTIONS) :])
