"""What a command makes and ends, so that the policy can tell what is the session's own.

It runs after the command's own handler. Each reader knows a fixed set of options, and says nothing of a
command with any other, which then asks as usual.
"""

from __future__ import annotations

from gatepost.effects.engine.call import Call
from gatepost.effects.handlers.lifecycle import compose, containers, processes, servers

_READERS = {
    name: reader
    for module in (compose, containers, processes, servers)
    for names, reader in module.READERS.items()
    for name in names.split()
}


def follow_lifecycle(call: Call, printed: str | None) -> str | None:
    """Returns what the command prints, which may now stand for certain processes or a container."""
    reader = _READERS.get(call.name) if call.is_local else None
    return (reader and reader(call)) or printed
