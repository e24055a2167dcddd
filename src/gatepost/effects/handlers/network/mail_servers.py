"""Mail servers, their queues, lists and stores."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note


def postconf(call: Call) -> None:
    options = Options(call.arguments, "-c -o -C")
    if options.has("-e -X -#") or any("=" in word for word in options.operands):
        note(call, Kind.SYSTEM)


def cyradm(call: Call) -> None:
    verbs = {verb for line in (call.stdin or "").splitlines() for verb in line.split()[:1]}
    if any(verb.startswith(("d", "ren", "sam", "set", "sq", "xfer")) for verb in verbs):
        note(call, Kind.REMOTE_CHANGE)
