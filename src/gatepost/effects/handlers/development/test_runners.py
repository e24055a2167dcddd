"""Test runners. Their operands name tests, so `pytest -k delete` deletes nothing."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import runs_on_code


def pytest(call: Call) -> None:
    runs_on_code(call)
    # It empties this folder before the first test.
    call.affect(Kind.DELETE, *Options(call.arguments, "--basetemp").values("--basetemp"))


def coverage(call: Call) -> str | None:
    runs_on_code(call)
    if call.arguments[:1] != ("run",):
        return None
    options = Options(call.arguments[1:], "--source --rcfile --include --omit --data-file", in_order=True)
    return call.run(["python", *["-m"] * options.has("-m"), *options.operands])
