"""macOS's administration tools."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options


def hdiutil_create(call: Call) -> None:
    if "-ov" in call.arguments:
        value_options = "-size -fs -volname -srcfolder -format -type -o -layout -imagekey"
        options = Options(call.arguments[1:], value_options, bundles=False)
        call.affect(Kind.OVERWRITE, *(options.values("-o") or options.operands[-1:]))
