"""Phones and tablets, over a cable or the network."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.places import Place
from gatepost.effects.handlers.files.text_rewriters import write_outputs

_ADB_VALUE_OPTIONS = "-s -t -H -P -L"


def device_shell(call: Call, rest: list[str]) -> str | None:
    line = " ".join(Options(rest, _ADB_VALUE_OPTIONS, in_order=True).operands)
    return call.elsewhere(
        Place("the device", is_container=True), lambda state: call.shell(line or "sh", state=state)
    )


def pull(call: Call, rest: list[str]) -> None:
    write_outputs(call, Options(rest, _ADB_VALUE_OPTIONS).operands[1:][-1:])


def push(call: Call, rest: list[str]) -> None:
    *sources, target = Options(rest, _ADB_VALUE_OPTIONS).operands or [""]
    call.affect(Kind.SEND, *sources)
    if target.startswith(("/system", "/vendor", "/product", "/dev/")):
        call.add(Kind.SYSTEM, f"{target} on the device")
