"""Network devices, fleets of connected things, and home automation."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note

_LOOKS_AT_A_DEVICE = frozenset("sh sho show display get dir ping traceroute term terminal exit".split())


def rancid_login(call: Call) -> None:
    options = Options(call.arguments, "-c -x -u -p -f -t")
    script = ";".join([*options.values("-c"), call.contents(call.read(*options.values("-x")))])
    statements = filter(None, map(str.strip, script.replace("\n", ";").split(";")))
    if not all(statement.split()[0] in _LOOKS_AT_A_DEVICE for statement in statements):
        note(call, Kind.REMOTE_CHANGE)
