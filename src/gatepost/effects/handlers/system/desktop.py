"""Windows, sound, the screen and the clipboard. What is trivially undone passes, whatever its verb."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options

_BEFORE_A_COMMAND = ("exec", "execr", "spawn", "spawn-sh")


def window_manager(call: Call) -> None:
    """Its message may start a program or end the session."""
    call.add(Kind.RUN, call.name)
    words = " ".join(word for word in call.arguments if word != "--").split(" ")
    start = next((place for place, word in enumerate(words, 1) if word in _BEFORE_A_COMMAND), None)
    if start:
        call.shell(" ".join(word for word in words[start:] if word != "--no-startup-id"))
    elif {"exit", "quit"}.intersection(words):
        call.add(Kind.KILL, call.name, "end the desktop session and every program in it")


def captures(value_options: str = "", output: str = "") -> Program:
    def program(call: Call) -> None:
        options = Options(call.arguments, f"{value_options} {output}")
        for path in options.values(output) or options.operands[-1:]:
            if path != "-":
                call.write(path)

    return program
