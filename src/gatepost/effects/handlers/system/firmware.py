"""Boot loaders, firmware, and the tools that flash a chip or a board."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note

_OPENOCD_WRITES = ("program", "erase", "write_image", "write_bank", " lock", " unlock", "recover")


def avrdude(call: Call) -> None:
    """`-U memory:w:file` writes, and so does `-U file`."""
    options = Options(call.arguments, "-U -p -c -P -b -B -C")
    writes = any(":r:" not in work and ":v:" not in work for work in options.values("-U"))
    if (writes or options.has("-e")) and not options.has("-n"):
        note(call, Kind.DESTROY)


def openocd(call: Call) -> None:
    commands = Options(call.arguments, "-c --command -f -s").values("-c --command")
    note(
        call, Kind.DESTROY if any(word in each for each in commands for word in _OPENOCD_WRITES) else Kind.RUN
    )
