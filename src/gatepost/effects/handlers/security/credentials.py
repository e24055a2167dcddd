"""Programs that hand out credentials: desktop key rings, credential helpers and token brokers."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note


def envchain(call: Call) -> str | None:
    options = Options(call.arguments, in_order=True)
    if options.has("-v --show-value") or options.operands[1:2] in (["env"], ["printenv"]):
        note(call, Kind.SECRET)
    elif options.has("--unset"):
        note(call, Kind.DESTROY)
    return None if options.given else call.run(options.operands[1:])
