"""Terminal emulators, multiplexers and recorders. The text that they start or type is a shell's input."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import wraps
from gatepost.effects.handlers.builders.runners import launches, run_command, whole, with_runners
from gatepost.effects.handlers.builders.verbs import cli, runs_after_dashes
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.handlers.wrappers import runs_values
from gatepost.effects.shell.values import is_known

_BEFORE_A_COMMAND = ("-e", "-x", "--", "--command", "--execute")
_TMUX_STARTS = ("new", "split", "run", "respawn", "pipe", "popup", "display-popup")
_TMUX_VALUE_OPTIONS = "-s -n -t -c -x -y -e -l -p -F -w -h -T"


def _emulator(call: Call) -> str:
    call.add(Kind.RUN, call.name)
    for place, word in enumerate(call.arguments, 1):
        option, equals, line = word.partition("=")
        if option in _BEFORE_A_COMMAND:
            return call.shell(line) if equals else run_command(call, call.arguments[place:])
    return ""


def _types(call: Call, keys: list[str]) -> None:
    typed = "".join("\n" if key in ("Enter", "C-m") else "" if key.startswith("C-") else key for key in keys)
    call.shell(typed.replace("\\n", "\n").replace("\\r", "\n").replace("^M", "\n"))


def _multiplexer(call: Call) -> None:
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


def _sends_text(call: Call, rest: list[str]) -> None:
    _types(call, Options(rest, "-m -t --match --match-tab --to --pane-id").operands)


_KITTY_VALUE_OPTIONS = (
    "-c -d -o -T --config --directory --override --title --class --name --session --type --cwd --to"
)
_KITTY_REMOTE = {"@ send-text": _sends_text, "@ launch": launches(_KITTY_VALUE_OPTIONS)}

PROGRAMS: dict[str, Program] = {
    "xterm uxterm rxvt urxvt konsole gnome-terminal kgx ptyxis xfce4-terminal mate-terminal lxterminal "
    "qterminal terminator terminology tilix alacritty ghostty x-terminal-emulator": _emulator,
    "foot footclient xdg-terminal-exec": wraps("-c -a -T -t -f -D -o -w -W --title --app-id"),
    "kitty": with_runners(
        {**_KITTY_REMOTE, "@|+kitten|+": lambda call, rest: None}, whole(launches(_KITTY_VALUE_OPTIONS))
    ),
    "kitten": with_runners({**_KITTY_REMOTE, "ssh": lambda call, rest: call.run(["ssh", *rest])}, cli()),
    "wezterm": cli(
        {"start, cli spawn|split-pane": runs_after_dashes, "cli send-text": _sends_text}, otherwise=Kind.RUN
    ),
    "tmux screen byobu tmate": _multiplexer,
    "dtach abduco": wraps("-e -r", skip=1),
    "ttyd gotty": wraps("-p -i -c -t -a -w --port --interface --credential --address"),
    "asciinema": with_runners(
        {"rec|record": lambda call, rest: runs_values("-c --command")(call)},
        mostly_unlisted({"upload": Kind.PUBLISH}),
    ),
}
