"""Programs that work on container images where they lie, in a registry."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.handlers.builders.verbs import note

_LOCAL_TRANSPORTS = ("dir", "oci", "oci-archive", "docker-archive", "docker-daemon", "containers-storage")


def copy(call: Call, rest: list[str]) -> None:
    """The last image that is named is the destination."""
    transports = [word.partition(":")[0] for word in rest]
    named = [each for each in transports if each == "docker" or each in _LOCAL_TRANSPORTS]
    is_local = len(named) > 1 and named[-1] != "docker"
    note(call, Kind.RUN if is_local else Kind.PUBLISH)
