"""Release tools, which tag, push and upload in one go."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.handlers.builders.entries import asks_for_help
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.general.reading import read_generally

_FASTLANE_UPLOADS = frozenset("deliver pilot supply release beta".split())


def fastlane(call: Call) -> None:
    if asks_for_help(call) or _FASTLANE_UPLOADS.isdisjoint(call.arguments[:2]):
        read_generally(call, call.arguments)
    else:
        note(call, Kind.PUBLISH)
