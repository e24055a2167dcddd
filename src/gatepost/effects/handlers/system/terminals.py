"""Terminal emulators, multiplexers and recorders. The text that they start or type is a shell's input."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.runners import run_command
from gatepost.effects.shell.values import is_known

_BEFORE_A_COMMAND = ("-e", "-x", "--", "--command", "--execute")
_TMUX_STARTS = ("new", "split", "run", "respawn", "pipe", "popup", "display-popup")
_TMUX_VALUE_OPTIONS = "-s -n -t -c -x -y -e -l -p -F -w -h -T"


def emulator(call: Call) -> str:
    call.add(Kind.RUN, call.name)
    for place, word in enumerate(call.arguments, 1):
        option, equals, line = word.partition("=")
        if option in _BEFORE_A_COMMAND:
            return call.shell(line) if equals else run_command(call, call.arguments[place:])
    return ""


def _types(call: Call, keys: list[str]) -> None:
    typed = "".join("\n" if key in ("Enter", "C-m") else "" if key.startswith("C-") else key for key in keys)
    call.shell(typed.replace("\\n", "\n").replace("\\r", "\n").replace("^M", "\n"))


def multiplexer(call: Call) -> None:
    options = Options(call.arguments, "-S -L -f -p -c", in_order=True)
    words = options.operands
    if words == ["quit"] and options.has("-S"):  # one session of screen's, by its name
        return
    while words and is_known(words[0]):
        end = words.index(";") if ";" in words and call.name != "screen" else len(words)
        _multiplexer_command(call, words[:end] or [""])
        words = words[end + 1 :]


def _multiplexer_command(call: Call, words: list[str]) -> None:
    if words[0] in ("kill-server", "quit"):
        call.add(Kind.KILL, f"every process under {call.name}")
    elif words[0] == "kill-session" and "-a" in words:
        call.add(Kind.KILL, f"every other session of {call.name}")
    elif words[0] in ("send", "send-keys", "stuff"):
        _types(call, Options(words[1:], "-t -N", in_order=True).operands)
    elif call.name == "screen":
        call.run(words[words[0] == "exec" :])
    elif words[0] in ("if", "if-shell"):
        call.shell("".join(Options(words[1:], "-t", in_order=True).operands[:1]))
    elif words[0].startswith(_TMUX_STARTS):
        value_options = _TMUX_VALUE_OPTIONS if "popup" in words[0] else _TMUX_VALUE_OPTIONS.replace(" -h", "")
        argv = Options(words[1:], value_options, in_order=True).operands
        call.run(argv if len(argv) != 1 else ["sh", "-c", *argv])


def sends_text(call: Call, rest: list[str]) -> None:
    _types(call, Options(rest, "-m -t --match --match-tab --to --pane-id").operands)


def as_ssh(call: Call, rest: list[str]) -> str | None:
    return call.run(["ssh", *rest])
