"""AI tools that the gate is not installed in. A prompt is text, whatever it says."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call


def takes_a_prompt(call: Call, rest: list[str]) -> None:
    call.add(Kind.UNKNOWN_PROGRAM, call.name)
