"""What stands between a name and a site: DNS servers and providers, caches and certificates."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.shell.values import is_known


def nsupdate(call: Call) -> None:
    options = Options(call.arguments, "-k -y -t -p -r -u")
    script = call.contents(call.read(*options.operands or ["-"]))
    words = set(script.split())
    if options.has("-V --help") or (
        words and is_known(script) and words.isdisjoint(("add", "del", "delete"))
    ):
        return
    note(call, Kind.REMOTE_CHANGE if words.isdisjoint(("del", "delete")) else Kind.DESTROY)
