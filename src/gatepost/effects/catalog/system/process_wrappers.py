"""Sandboxes, limiters, profilers, debuggers and watchers: each runs a command under some condition."""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.effects.catalog.development.editors import read_calls
from gatepost.effects.catalog.files.text_rewriters import ast_grep
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import wraps
from gatepost.effects.handlers.builders.runners import launches, run_command, whole, with_runners
from gatepost.effects.handlers.builders.verbs import Subcommand, cli, runs_after_dashes
from gatepost.effects.handlers.wrappers import runs_a_line, runs_values

_BWRAP_PAIRS = frozenset(
    """--bind --bind-try --ro-bind --ro-bind-try --dev-bind --dev-bind-try --symlink --setenv --file
    --bind-data --ro-bind-data --chmod""".split()
)
_BWRAP_VALUE_OPTIONS = """--proc --dev --tmpfs --dir --chdir --uid --gid --hostname --unsetenv --mqueue
    --remount-ro --cap-add --cap-drop --seccomp --perms --size --args --lock-file --argv0"""
_HYPERFINE_LINES = "-p -s -c -C --prepare --setup --cleanup --conclude --reference"
_HYPERFINE_VALUE_OPTIONS = """-w -r -m -M -n -S -u -D --warmup --runs --min-runs --max-runs --command-name
    --shell --style --time-unit --export-json --export-csv --export-markdown --input --output --sort"""
_WATCHEXEC_VALUE_OPTIONS = """-w -W -e -f -i -d -s -E -o --watch --exts --filter --ignore --debounce
    --signal --shell --env --on-busy-update --stop-signal --stop-timeout --workdir --project-origin
    --delay-run"""
_DEBUGGER_COMMANDS = "-ex -iex --ex --eval-command -o -O --one-line"
_DEBUGGER_SHELLS = ("shell ", "!", "platform shell ")
_DEBUGGER_STARTS = ("r", "run", "start", "process launch")


def _finds_its_command(value_options: str = "") -> Subcommand:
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


def _after_verbs(verbs: str, value_options: str = "") -> Program:
    """`perf record ... command`."""
    return with_runners({verbs: _finds_its_command(value_options)}, cli(otherwise=Kind.RUN))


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


def _bwrap(call: Call) -> str:
    words = _without(call.arguments, dict.fromkeys(_BWRAP_PAIRS, 2))
    return call.run(Options(words, _BWRAP_VALUE_OPTIONS, in_order=True).operands)


def _mpirun(call: Call) -> str | None:
    words = _without(call.arguments, dict.fromkeys(("--mca", "-mca", "-genv", "-env"), 2))
    return _finds_its_command("-H -x -f --host -host -hosts --hostfile --bind-to --map-by")(call, words)


def _hyperfine(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    words = _without(call.arguments, {"-P": 3, "--parameter-scan": 3, "-L": 2, "--parameter-list": 2})
    options = Options(words, f"{_HYPERFINE_LINES} {_HYPERFINE_VALUE_OPTIONS}")
    for line in options.values(_HYPERFINE_LINES) + options.operands:
        call.shell(line)


def _debugger(call: Call) -> None:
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


def _group_or_ast_grep(call: Call) -> str | None:
    """`sg GROUP [-c] LINE`, and ast-grep's short name."""
    first, *rest = call.arguments or ["-"]
    if first[:1] == "-" or first in ("run", "scan", "test", "new", "lsp", "completions"):
        return ast_grep(call)
    return call.shell(" ".join(rest[rest[:1] == ["-c"] :]))


def _entr(call: Call) -> str:
    return run_command(call, Options(call.arguments, in_order=True).operands)


def _runs_each_operand(call: Call) -> None:
    for line in Options(call.arguments).operands:
        call.shell(line)


_runs_its_command = runs_values("-c --command")

PROGRAMS: dict[str, Program] = {
    # Sandboxes and other users
    "bwrap": _bwrap,
    "nsjail minijail0 landrun": whole(_finds_its_command("-u -g --user --group")),
    "proot": wraps("-r -b -m -w -q -k -i -R -S"),
    "sandbox-exec": wraps("-f -n -p -D"),
    "schroot": wraps("-c -d -u --chroot --directory --user"),
    "fakechroot linux32 linux64 i386 steam-run rootlesskit flatpak-spawn host-spawn nocache": wraps(),
    "gosu su-exec setuidgid envuidgid envdir setlock faketime": wraps(skip=1),
    "chpst softlimit": wraps("-u -U -b -e -n -l -L -m -d -o -p -f -c -/"),
    "runcon": whole(_finds_its_command("-u -r -t -l")),
    "aa-exec": wraps("-p -n --profile --namespace"),
    "qemu-x86_64 qemu-aarch64 qemu-arm qemu-riscv64": wraps("-L -E -U -g -cpu"),
    "cgexec": wraps("-g"),
    "newgrp": lambda call: call.run(["sh"]),
    "nix-shell": runs_values("--run --command"),
    "sg": _group_or_ast_grep,
    # Limits, networks and graphics cards
    "cpulimit": wraps("-l -p -e -P -c -s --limit --pid --exe --path --cpu --signal"),
    "trickle": wraps("-d -u -w -t -l -n -P"),
    "choom": wraps("-n -p --adjust --pid"),
    "timelimit": wraps("-t -T -s -S"),
    "taskpolicy": wraps("-c -d -g -t -l -p"),
    "torify tsocks proxychains-ng gamemoderun mangohud prime-run optirun primusrun vglrun pw-jack": wraps(),
    "systemd-inhibit systemd-cat gnome-session-inhibit kde-inhibit": wraps(
        "-t -p --what --who --why --mode --identifier --priority --inhibit --reason"
    ),
    "dbus-launch pasuspender winpty cronic nq ifne annotate-output zrun": wraps(),
    "rlwrap": wraps("-b -C -D -e -f -g -H -l -M -O -P -q -s -S -t -w -z"),
    "logsave": wraps(skip=1),
    "lckdo run-one run-this-one keep-one-running run-one-until-success": whole(_finds_its_command()),
    "retry": wraps("-t -d -u -w --times --delay --until --while"),
    # Inits and daemons
    "tini dumb-init catatonit": wraps("-p -e -r --rewrite"),
    "daemonize": wraps("-c -e -E -o -p -u -l"),
    "daemon": whole(_finds_its_command("-n -u -p -P -o --name --user")),
    "tsp": wraps("-L -N -D -S -c -t -i -o -r -w -k -u -U -s -p"),
    "pueue": with_runners(
        {"add": lambda call, rest: call.shell(" ".join(_command_in(call, rest, "-g -l -w -a -d".split())))},
        cli({"kill|remove|send|clean|shutdown, group remove": Kind.RUN, "kill -a|--all": Kind.KILL}),
    ),
    "mpirun mpiexec": _mpirun,
    # Profilers and debuggers
    "perf": _after_verbs("stat|record|trace", "-e -o -p -F -r -C --event --output"),
    "rr samply uftrace trace-cmd": _after_verbs("record", "-e -o -p"),
    "py-spy": _after_verbs("record|top", "-o -p -f"),
    "nsys": _after_verbs("profile|launch", "-o -t"),
    "heaptrack nvprof compute-sanitizer dtruss ktrace multitime": whole(_finds_its_command("-o")),
    "bear intercept-build scan-build ccache sccache distcc": whole(_finds_its_command("-o --output")),
    "hyperfine": _hyperfine,
    "gdb lldb cgdb rust-gdb rust-lldb": _debugger,
    # Watchers and pipes
    "entr": _entr,
    "watchexec": runs_a_line(_WATCHEXEC_VALUE_OPTIONS),
    "viddy hwatch": runs_a_line("-n --interval"),
    "reflex": whole(launches("-r -R -g -G -d --regex --glob")),
    "chokidar": _runs_its_command,
    "watchmedo": cli({"auto-restart": runs_after_dashes}, otherwise=lambda call, _: _runs_its_command(call)),
    "multitail": runs_values("-l -L"),
    "fzf sk": runs_values("--preview"),
    "pee mispipe mprocs": _runs_each_operand,
}
