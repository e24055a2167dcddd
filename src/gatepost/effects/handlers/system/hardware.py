"""Drives, RAID controllers, tapes, storage networks and the controllers that manage a server."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.handlers.builders.verbs import note

_RAID_CHANGES = tuple(
    """cfgclr cfgldd cfgldadd cfgspanadd cfgforeign cfgrestore pdoffline pdclear pdmake pdmarkmissing pdprprmv
    ldinit ldsetprop ldrecon adpfwflash adpfacdefset adpsetprop discard del erase secureerase init offline add
    create modify set remove download romupdate reset spindown migrate""".split()
)
_RAID_QUERIES = ("show", "scan", "dsply", "showprog", "preview", "getconfig", "help")


def raid(call: Call) -> None:
    """These ignore case, and the dash before a verb."""
    words = [word.lower().lstrip("-") for word in call.arguments]
    if set(words).isdisjoint(_RAID_QUERIES) and any(word.startswith(_RAID_CHANGES) for word in words):
        note(call, Kind.DESTROY)
