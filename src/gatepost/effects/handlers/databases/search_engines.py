"""The tools that load, secure and administer search engines and HTTP caches."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.endpoints import is_loopback, split_url
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note


def elasticdump(call: Call, rest: list[str]) -> None:
    output = Options(rest, "--output").value("--output")
    if "://" not in output:
        call.affect(Kind.WRITE, *[output] * (output != "$"))
    elif not is_loopback(split_url(output)[0]):
        note(call, Kind.REMOTE_CHANGE)
