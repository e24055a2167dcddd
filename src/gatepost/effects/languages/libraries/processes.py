"""Functions that start programs, end them, or run more code."""

from __future__ import annotations

from gatepost.effects.languages.use import Use
from gatepost.effects.languages.values import (
    NUMBER,
    Function,
    Symbol,
    Value,
    as_text,
    combinations,
    contents,
    either,
    options,
    texts,
)
from gatepost.effects.shell.state import State
from gatepost.effects.shell.values import Origin, is_known, label_of, unknown, unknown_parts

_NOT_WORDS = frozenset("local cmd contrib Command bake run popen run_fg run_tee".split())
_NOT_PROGRAMS = frozenset("path cwd env cli colors pushd which".split())


def starts(use: Use) -> Value:
    """The first argument is a line for the shell, or a list of words."""
    return _start(use, use.value(0, "args cmd command"))


def spawns(use: Use) -> Value:
    """The words are the arguments, or are in lists among them. One alone is a line for the shell."""
    given = [each for each in use.arguments if not isinstance(each, dict | Function)]
    if len(given) < 2:
        return _start(use, given[0] if given else use.option("cmd"))
    words = [word for each in given for word in (each if isinstance(each, list) else [each])]
    if use.option("shell") or use.name == "system2":
        return _start(use, either(" ".join(argv) for argv in combinations(words)))
    return _start(use, words)


def replaces_process(use: Use) -> Value:
    """`os.execv(path, argv)` and its kin, where the words begin with a name that is only shown."""
    program, *given = use.arguments[use.method.startswith("spawn") :] or [None]
    words = [word for each in given for word in (each if isinstance(each, list) else [each])]
    return _start(use, [program, *words[1:]])


def runs_member(use: Use, program: Symbol) -> Value:
    """`sh.git.push(force=True)`, `local["rm"]["-r"](path)`. Words are judged as soon as they are bound."""
    package, *members = use.name.split(".")
    owner: Value = program
    while isinstance(owner, Symbol):
        owner = owner.source
    words = [*(owner if isinstance(owner, list) else []), *(m for m in members if m not in _NOT_WORDS)]
    if not _NOT_PROGRAMS.isdisjoint(members):
        return None
    words += [word for each in use.arguments for word in (each if isinstance(each, list) else [each])]
    for name, value in use.named.items():
        if package == "sh" and not name.startswith("_") and value:
            words += [flag(name), *([] if value == 1 else texts(value))]
    printed = _start(use, words)
    return Symbol(f"{package}.Command", words) if use.method in ("bake", "Command") else printed


def flag(keyword: str) -> str:
    """The option that a keyword argument stands for."""
    return f"-{keyword}" if len(keyword) == 1 else f"--{keyword.replace('_', '-')}"


def kills_by_name(use: Use) -> Value:
    for name in use.texts(0):
        use.call.run(["kill" if name.isdecimal() else "pkill", name])
    return NUMBER


def _start(use: Use, commands: Value) -> Value:
    call, stdin, printed = use.call, use.call.stdin, []
    if (given := use.option("input stdin")) is not None and "DEVNULL" not in getattr(given, "name", ""):
        call.stdin = as_text(given)
    for command in options(commands):
        for state in _states(use):
            if isinstance(command, list):
                printed += [call.run(argv, state) for argv in combinations(command)]
            elif command is not None:
                printed.append(call.shell(as_text(command), state=state))
    call.stdin = stdin
    return either(printed)


def _states(use: Use) -> list[State]:
    call, given = use.call, use.option("env")
    variables = given if isinstance(given, dict) else {}
    exported = {name: as_text(value) for name, value in variables.items() if is_known(name)}
    folders = options(use.option("cwd _cwd chdir workdir"))
    states = [call.state if folder is None else call.moved_to(as_text(folder)) for folder in folders]
    return [call.with_variables(exported, state) for state in states]


def kills(use: Use) -> Value:
    if use.value(1) != 0:
        use.call.run(["kill", "-TERM", *use.texts(0, "pid")])
    return NUMBER


def signals(use: Use) -> Value:
    """`kill SIGNAL, ids`"""
    return kills(use.given([use.arguments[1:], use.value(0)]))


def ends(use: Use) -> Value:
    """A process's own method. It matters only if the process was picked from a list of them."""
    found = [part for part in unknown_parts(contents(use.value(0))) if part[0] == Origin.PROCESSES]
    return kills(use.given([found[0]])) if found else None


def lists_processes(use: Use) -> Value:
    return [unknown(f"{use.name}()", Origin.PROCESSES)]


def evaluates(use: Use) -> Value:
    """Code that is plain unknown is data being parsed, as in `eval(line)`, unless it is run by `exec`."""
    results: list[Value] = []

    def run(code: str) -> None:
        results.append(use.evaluator.run(code, *use.scopes or [{}]))

    for code in use.texts(0):
        if not use.call.distrusts(code):
            code = use.call.contents(code)
            if not is_known(code) and use.name == "eval" and use.evaluator.language.is_python:
                continue
            if use.call.is_local and (path := _whole_file(code)):
                use.call.script(path, run)
            else:
                run(code)
    return either(results)


def _whole_file(code: str) -> str:
    """The ordinary file that `code` is all of. To run it so is to run it as a script."""
    path = label_of(code) if code[:1] == Origin.FILE and unknown_parts(code) == [code] else ""
    return "" if path.startswith(("/dev/", "/proc/")) else path


def runs_file(use: Use) -> Value:
    def read(code: str) -> None:
        use.evaluator.run(code, {"__name__": "__main__", "__file__": use.call.path(path)})

    for path in use.texts(0):
        if path.startswith(("http://", "https://")):
            use.call.distrusts(unknown(path, Origin.DOWNLOAD))
        else:
            use.call.script(path, read)
    return None
