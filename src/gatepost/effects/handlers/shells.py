"""Shells, and files that are run by their first line."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options

_SHELLS = "sh bash zsh dash ksh ash mksh csh tcsh rbash yash posh oksh loksh pdksh lksh osh hush"
_FISH_LINES = "-c -C --command --init-command"
_LONG_VALUE_OPTIONS = ("--rcfile", "--init-file")


def _shell(call: Call) -> str | None:
    letters, words = _split(call.arguments)
    if "n" in letters or {"--version", "--help"}.intersection(call.arguments[:1]):
        return None
    prelude = "set -e; " * ("e" in letters) + '. "$BASH_ENV"; ' * ("BASH_ENV" in call.state.exported)
    prelude += "set -x; " * ("x" in letters)
    if "c" in letters:
        return call.shell(prelude + words[0], words[1:]) if words else None
    if "s" in letters or not words:
        words = ["-", *words]
    printed = call.script(words[0], lambda text: call.shell(prelude + _with_unix_lines(text), words))
    if printed is None:  # installed, binary, or not there yet
        call.add(Kind.RUN, words[0].rpartition("/")[2])
    return printed


def _fish(call: Call) -> str | None:
    """It takes several lines, each as an option's value."""
    lines = Options(call.arguments, _FISH_LINES, in_order=True).values(_FISH_LINES)
    return "".join(map(call.shell, lines)) if lines else _shell(call)


def _foreign_shell(call: Call) -> None:
    """A simple line means what it does in sh. Its scripts are in a language that we do not read."""
    call.add(Kind.RUN, call.name)
    options = Options(call.arguments, "-c -e --commands --execute")
    for line in options.values("-c -e --commands --execute"):
        call.shell(line)
    if not options.given and not options.operands:
        call.shell(call.stdin or "")


def _split(arguments: tuple[str, ...]) -> tuple[str, list[str]]:
    letters, words = "", list(arguments)
    while words and words[0][:1] in ("-", "+"):
        option = words.pop(0)
        if option in ("-", "--"):
            break
        is_long = option.startswith("--")
        letters += option[1:] if option[0] == "-" and not is_long else ""
        del words[: option in _LONG_VALUE_OPTIONS if is_long else option.lower().count("o")]
    return letters, words


def _with_unix_lines(text: str) -> str:
    return text.replace("\r\n", "\n")


def run_executable(call: Call) -> str | None:
    """Gives a script to the interpreter that it names. A file that names none is a shell's."""

    def read(text: str) -> str | None:
        if not text.startswith("#!"):
            return call.shell(_with_unix_lines(text), call.argv)
        interpreters.append(text[2:].partition("\n")[0].split())
        return None

    interpreters: list[list[str]] = []
    printed = call.script(call.argv[0], read)
    return call.run([*interpreters[0], *call.argv]) if interpreters and interpreters[0] else printed


PROGRAMS: dict[str, Program] = {
    _SHELLS: _shell,
    "fish": _fish,
    "nu xonsh elvish murex ysh ion": _foreign_shell,
}
