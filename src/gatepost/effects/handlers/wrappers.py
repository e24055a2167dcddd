"""Programs that start another one."""

from __future__ import annotations

import re

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.entries import asks_for_help, wraps
from gatepost.effects.handlers.coreutils.builtins import which
from gatepost.effects.shell.state import State
from gatepost.effects.shell.values import derived, show_command, unknown

_MAX_ITEMS = 200
_SUDO_VALUE_OPTIONS = "-u -g -h -p -C -D -R -T -U -r -t --user --group --host --prompt --chdir"
_PARALLEL_VALUE_OPTIONS = """-j -n -N -P -I -S -a -L -C -d --jobs --joblog --halt --timeout --delay
    --retries --colsep --results --sshlogin --slf --block --tagstring --workdir --load --memfree
    --max-args"""
_PARALLEL_PARTS = {
    "{.}": '"${1%.*}"',
    "{/}": '"$(basename "$1")"',
    "{//}": '"$(dirname "$1")"',
    "{/.}": '"$(basename "${1%.*}")"',
}
_XARGS_VALUE_OPTIONS = (
    "-a -d -E -I -J -L -n -P -s -R -S --arg-file --delimiter --max-args --max-procs --max-chars"
)


def run_with_assignments(call: Call, words: list[str], state: State | None = None) -> str:
    """For `NAME=value ... program ...`."""
    count = next((n for n, word in enumerate(words) if "=" not in word), len(words))
    variables = dict(word.partition("=")[::2] for word in words[:count])
    return call.run(words[count:], call.with_variables(variables, state))


def _env(call: Call) -> str | None:
    value_options = "-a -u -C -S -P --argv0 --unset --chdir --split-string"
    options = Options(call.arguments, value_options, long_options="--chdir --split-string", in_order=True)
    state = call.moved_to(directory) if (directory := options.value("-C --chdir")) else call.state
    words = options.operands[options.operands[:1] == ["-"] :]
    for name in options.values("-u --unset"):
        state = state.assign(name)
    if options.has("-i --ignore-environment") or words != options.operands:
        state = state._replace(exported=frozenset())
    if line := options.value("-S --split-string"):
        return call.shell(f'env {line} "$@"', ["env", *words], state)
    return run_with_assignments(call, words, state) if words else None


def _command(call: Call) -> str:
    options = Options(call.arguments, in_order=True)
    return which(call) if options.has("-v -V") else call.run(options.operands)


def _sudo(call: Call) -> str | None:
    options = Options(call.arguments, _SUDO_VALUE_OPTIONS, in_order=True)
    if asks_for_help(call) or options.has("-l --list -V") or (options.has("-k -K") and not options.operands):
        return None
    call.add(Kind.PRIVILEGE, show_command(call.argv))
    if call.name == "sudoedit" or options.has("-e --edit"):
        call.affect(Kind.WRITE, *options.operands)
        return None
    state = call.moved_to(directory) if (directory := options.value("-D --chdir")) else None
    return run_with_assignments(call, options.operands or ["sh"], state)


def _su(call: Call) -> str | None:
    options = Options(call.arguments, "-c -s -g -G -u --command --shell --user")
    if asks_for_help(call):
        return None
    call.add(Kind.PRIVILEGE, show_command(call.argv))
    if options.has("-c --command"):
        return call.shell(options.value("-c --command"))
    return call.run(options.operands if options.has("-u --user") else ["sh"])


def _items(call: Call, text: str, separators: str) -> list[str]:
    text = call.contents(text)
    items = [item.strip("'\"") for item in re.split(f"[{re.escape(separators)}]", text) if item]
    return list(dict.fromkeys(items))


def _run_on_each(call: Call, argv: list[str], placeholder: str, items: list[str]) -> str:
    if len(items) > _MAX_ITEMS:
        items = [*items[:_MAX_ITEMS], derived("more input", *items)]
    return "".join(call.run([word.replace(placeholder, item) for word in argv], stdin="") for item in items)


def _xargs(call: Call) -> str:
    options = Options(call.arguments, _XARGS_VALUE_OPTIONS, attached_options="-i -l -e", in_order=True)
    argv = options.operands or ["echo"]
    text = call.read(options.value("-a --arg-file", "-"))
    placeholder = options.value("-I -J -i --replace") or "{}" * options.has("-i --replace")
    separators = options.value("-d --delimiter") or ("" if placeholder or options.has("-0 --null") else " \t")
    items = _items(call, text, separators.replace("\\n", "") + "\n\0")
    if placeholder:
        return _run_on_each(call, argv, placeholder, items)
    if options.value("-n -L --max-args") == "1":
        return _run_on_each(call, [*argv, "\0"], "\0", items)
    return call.run([*argv, *items], stdin="")


def _parallel(call: Call) -> str:
    options = Options(call.arguments, _PARALLEL_VALUE_OPTIONS, in_order=True)
    if options.has("--dry-run --dryrun"):
        return call.unknown_output()
    words = options.operands
    cut = next((n for n, word in enumerate(words) if word.startswith(":::")), len(words))
    given = [word for word in words[cut:] if not word.startswith(":::")]
    items = _items(call, call.read(*given) if "::::" in words else "\n".join(given) or call.input(), "\n\0")
    line = " ".join(words[:cut])
    if not line:
        return "".join(map(call.shell, items))
    line = (line if "{" in line else line + " {}").replace("{}", '"$1"')
    for placeholder, expansion in _PARALLEL_PARTS.items():
        line = line.replace(placeholder, expansion)
    line = re.sub(r"\{[\d./#%]+\}", unknown("{}"), line)
    return _run_on_each(call, ["sh", "-c", line, "sh", "\0"], "\0", items)


def runs_a_line(value_options: str = "") -> Program:
    """Joins its operands and gives them to a shell."""
    return lambda call: call.shell(" ".join(Options(call.arguments, value_options, in_order=True).operands))


def runs_values(options: str) -> Program:
    """Gives the value of each of these options to a shell."""

    def program(call: Call) -> None:
        call.add(Kind.RUN, call.name)
        for line in Options(call.arguments, options, bundles=False).values(options):
            call.shell(line)

    return program


def _setarch(call: Call) -> str:
    """The architecture comes first, and may be left out before an option."""
    words = call.arguments[not "".join(call.arguments[:1]).startswith("-") :]
    return call.run(Options(words, in_order=True).operands)


def _flock(call: Call) -> str:
    words = Options(call.arguments, "-w -E --timeout --wait", in_order=True).operands[1:]
    return call.shell(" ".join(words[1:])) if words[:1] in (["-c"], ["--command"]) else call.run(words)


def _script(call: Call) -> str:
    options = Options(call.arguments, "-c -E -I -O -B -T -m --command")
    if options.has("-c --command"):
        call.affect(Kind.OVERWRITE, *options.operands[:1])
        return call.shell(options.value("-c --command"))
    log, *argv = Options(call.arguments, "-t", in_order=True).operands or ["typescript"]
    call.write(log)
    return call.run(argv or ["sh"])


def _expect(call: Call) -> None:
    def read(code: str) -> None:
        for line in re.findall(r"\b(?:spawn|exec)[ \t]+(?:-\w+[ \t]+)*([^;\n]+)", code):
            call.shell(line)

    options = Options(call.arguments, "-c -f")
    for code in options.values("-c"):
        read(code)
    if not options.has("-c"):
        call.script([*options.values("-f"), *options.operands, "-"][0], read)


PROGRAMS: dict[str, Program] = {
    "env genv": _env,
    "command": _command,
    "sudo sudoedit doas pkexec run0 sudo-rs dzdo pfexec pbrun gksu gksudo kdesu kdesudo": _sudo,
    "su runuser ksu": _su,
    "xargs gxargs": _xargs,
    "parallel": _parallel,
    "timeout gtimeout": wraps("-s -k --signal --kill-after", skip=1),
    "busybox toybox coreutils": wraps(),
    "nohup setsid builtin unbuffer chronic catchsegv eatmydata noglob": wraps(),
    "setarch": _setarch,
    "fakeroot": wraps("-i -s -l"),
    "exec": wraps("-a"),
    "nice gnice": wraps("-n --adjustment"),
    "ionice": wraps("-c -n --class --classdata", unless="-p"),
    "stdbuf gstdbuf": wraps("-i -o -e --input --output --error"),
    "time gtime": wraps("-f --format", output="-o --output"),
    "caffeinate": wraps("-t -w"),
    "taskset chrt": wraps(skip=1, unless="-p"),
    "strace ltrace": wraps("-a -e -I -p -s -P -E -u -X", output="-o"),
    "valgrind prlimit firejail dbus-run-session": wraps(),
    "numactl": wraps("-N -m -C -i -p --cpunodebind --membind --physcpubind --interleave --preferred"),
    "unshare": wraps("-R -w -S -G --root --wd --setuid --setgid --propagation --map-user --map-group"),
    "setpriv": wraps("--reuid --regid --ruid --euid --groups --inh-caps --ambient-caps --bounding-set"),
    "torsocks": wraps("-u -p -a -P"),
    "xvfb-run": wraps("-n -s -e -f -p -w --server-args --server-num"),
    "proxychains": wraps("-f"),
    "systemd-run": wraps(
        "-u -p -E -M --unit --property --setenv --uid --gid --slice --description --on-calendar --on-active"
    ),
    "watch": runs_a_line("-n --interval"),
    "flock": _flock,
    "script": _script,
    "expect": _expect,
}
