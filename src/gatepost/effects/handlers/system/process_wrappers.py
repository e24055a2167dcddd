"""Sandboxes, limiters, profilers, debuggers and watchers: each runs a command under some condition."""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.runners import run_command
from gatepost.effects.handlers.builders.verbs import Subcommand
from gatepost.effects.handlers.development.editors import read_calls
from gatepost.effects.handlers.files.text_rewriters import ast_grep

_BWRAP_PAIRS = frozenset(
    """--bind --bind-try --ro-bind --ro-bind-try --dev-bind --dev-bind-try --symlink --setenv --file
    --bind-data --ro-bind-data --chmod""".split()
)
_BWRAP_VALUE_OPTIONS = """--proc --dev --tmpfs --dir --chdir --uid --gid --hostname --unsetenv --mqueue
    --remount-ro --cap-add --cap-drop --seccomp --perms --size --args --lock-file --argv0"""
_HYPERFINE_LINES = "-p -s -c -C --prepare --setup --cleanup --conclude --reference"
_HYPERFINE_VALUE_OPTIONS = """-w -r -m -M -n -S -u -D --warmup --runs --min-runs --max-runs --command-name
    --shell --style --time-unit --export-json --export-csv --export-markdown --input --output --sort"""
_DEBUGGER_COMMANDS = "-ex -iex --ex --eval-command -o -O --one-line"
_DEBUGGER_SHELLS = ("shell ", "!", "platform shell ")
_DEBUGGER_STARTS = ("r", "run", "start", "process launch")


def finds_its_command(value_options: str = "") -> Subcommand:
    """For more options than we can list: a word after one is its value, unless it names a program."""

    def subcommand(call: Call, rest: list[str]) -> str | None:
        call.add(Kind.RUN, call.name)
        return call.run(_command_in(call, rest, value_options.split()))

    return subcommand


def _command_in(call: Call, words: Sequence[str], valued: list[str]) -> Sequence[str]:
    for place, (before, word) in enumerate(zip(("", *words), words, strict=False)):
        if word == "--":
            return words[place + 1 :]
        if word[:1] == "-" or before in valued:
            continue
        may_be_a_value = before[:1] == "-" and "=" not in before
        if not may_be_a_value or word.startswith("./") or call.has_handler(word.rpartition("/")[2]):
            return words[place:]
    return ()


def _without(words: Sequence[str], sizes: dict[str, int]) -> list[str]:
    """Less the options that have several values."""
    kept, rest = [], list(words)
    while rest:
        word = rest.pop(0)
        if word in sizes:
            del rest[: sizes[word]]
        else:
            kept.append(word)
    return kept


def bwrap(call: Call) -> str:
    words = _without(call.arguments, dict.fromkeys(_BWRAP_PAIRS, 2))
    return call.run(Options(words, _BWRAP_VALUE_OPTIONS, in_order=True).operands)


def mpirun(call: Call) -> str | None:
    words = _without(call.arguments, dict.fromkeys(("--mca", "-mca", "-genv", "-env"), 2))
    return finds_its_command("-H -x -f --host -host -hosts --hostfile --bind-to --map-by")(call, words)


def hyperfine(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    words = _without(call.arguments, {"-P": 3, "--parameter-scan": 3, "-L": 2, "--parameter-list": 2})
    options = Options(words, f"{_HYPERFINE_LINES} {_HYPERFINE_VALUE_OPTIONS}")
    for line in options.values(_HYPERFINE_LINES) + options.operands:
        call.shell(line)


def debugger(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    words = call.arguments
    cut = next((n for n, word in enumerate(words) if word in ("--args", "--")), len(words))
    options = Options(words[:cut], f"{_DEBUGGER_COMMANDS} -x -p -s -c", bundles=False)
    argv = [*options.operands[:1], *words[cut + 1 :]]
    for command in options.values(_DEBUGGER_COMMANDS):
        if prefix := next(filter(command.startswith, _DEBUGGER_SHELLS), ""):
            call.shell(command.removeprefix(prefix))
        elif command in _DEBUGGER_STARTS:
            call.run(argv)
        else:
            read_calls(call, command)


def group_or_ast_grep(call: Call) -> str | None:
    """`sg GROUP [-c] LINE`, and ast-grep's short name."""
    first, *rest = call.arguments or ["-"]
    if first[:1] == "-" or first in ("run", "scan", "test", "new", "lsp", "completions"):
        return ast_grep(call)
    return call.shell(" ".join(rest[rest[:1] == ["-c"] :]))


def entr(call: Call) -> str:
    return run_command(call, Options(call.arguments, in_order=True).operands)


def runs_each_operand(call: Call) -> None:
    for line in Options(call.arguments).operands:
        call.shell(line)


def starts_a_shell(call: Call) -> str | None:
    return call.run(["sh"])


def line_after_options(call: Call, rest: list[str]) -> str | None:
    return call.shell(" ".join(_command_in(call, rest, "-g -l -w -a -d".split())))
