"""The builtins that change what later commands mean."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from gatepost.shell.expansion import Expander
from gatepost.shell.state import MAX_POSSIBILITIES, Flow, State
from gatepost.shell.syntax import Assignment
from gatepost.shell.system import Command
from gatepost.shell.values import Origin, derived, is_known, unknown

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gatepost.shell.interpreter import Interpreter, Streams

Argv = tuple[str, ...]


def assign(assignment: Assignment, expander: Expander) -> State:
    name = assignment.name
    is_array = assignment.items is not None
    items = expander.arguments(assignment.items or ()) if is_array else [expander.text(assignment.value)]
    state = expander.state
    before = state.variables.get(name, () if is_array else (unknown(f"${name}"),))
    if assignment.subscript is not None:
        expander.text(assignment.subscript)
        return state.assign(name, derived(f"${name}", *before, *items))
    if assignment.append:
        return state.assign(name, *([*before, *items] if is_array else ["".join([*before[:1], *items])]))
    return state.assign(name, *items)


def _split(argv: Argv, takes_value: str = "") -> tuple[str, list[str]]:
    """A builtin's option letters and its operands."""
    letters, rest = "", list(argv[1:])
    while rest and len(rest[0]) > 1 and rest[0][0] == "-":
        option = rest.pop(0)
        if option == "--":
            break
        letters += option[1:]
        if option[-1] in takes_value:
            del rest[:1]
    return letters, rest


def _change_directory(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    _, operands = _split(argv)
    stack = state.directories
    if argv[0] == "popd":
        target, stack = (stack[-1], stack[:-1]) if stack else (unknown("popd"), stack)
    else:
        target = operands[0] if operands else state.get("HOME")
        target = state.get("OLDPWD") if target == "-" else target
        stack += (state.cwd,) * (argv[0] == "pushd")
    path = state.absolute(target)
    path = posixpath.normpath(path) if is_known(path) else path
    moved = state._replace(cwd=path, directories=stack).assign("OLDPWD", state.cwd).assign("PWD", path)
    # After a failed `cd`, the rest of the line runs where it was.
    return Flow([moved], [] if shell.system.is_directory(path) else [state])


def _declare(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    letters, operands = _split(argv)
    for operand in operands:
        name, equals, value = operand.partition("=")
        if equals:
            state = state.assign(name, value)
        if set(letters) & set("nilu"):  # references and conversions change what the value means
            state = state.assign(name, unknown(f"${name}"))
        if argv[0] == "export" or "x" in letters:
            state = state._replace(exported=state.exported | {name})
        if argv[0] not in ("export", "readonly") and "g" not in letters:
            state = state._replace(locals=state.locals | {name})
    return Flow.either([state])


def _unset(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    letters, names = _split(argv)
    if "v" not in letters:
        state = state._replace(functions={k: v for k, v in state.functions.items() if k not in names})
    for name in names if "f" not in letters else ():
        state = state.assign(name)
    return Flow.either([state])


def _set(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    rest = list(argv[1:])
    while rest and rest[0] != "--" and rest[0].startswith(("-", "+")):
        option = rest.pop(0)
        named = rest.pop(0) if option.endswith("o") and rest else ""
        if "e" in option or named == "errexit":
            state = state._replace(exits_on_error=option[0] == "-")
    return Flow.either([state.assign("@", *rest[rest[0] == "--" :]) if rest else state])


def _shift(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    count = argv[1] if len(argv) > 1 else "1"
    if "@" in state.variables and count in tuple("0123456789"):
        return Flow.either([state.assign("@", *state.variables["@"][int(count) :])])
    return Flow.either([state.restore(["@"], State("", {}))])


def _lines(shell: Interpreter, streams: Streams) -> list[str]:
    if streams.stdin is None:
        return [unknown("input")]
    lines = list(dict.fromkeys(filter(None, shell.system.contents(streams.stdin).split("\n"))))
    return lines if 0 < len(lines) < MAX_POSSIBILITIES else [derived("input", streams.stdin)]


def _read(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    """One state for each line that it could read."""
    letters, names = _split(argv, takes_value="dnNptui")
    states = []
    for line in _lines(shell, streams):
        is_whole = len(names) <= 1 and not set(letters) & set("anNu")
        after = state
        for name in names or ["REPLY"]:
            after = after.assign(name, line.strip() if is_whole else derived(f"${name}", line))
        states.append(after)
    return Flow.either(states)


def _mapfile(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    _, names = _split(argv, takes_value="dnOsuCc")
    return Flow.either([state.assign(names[0] if names else "MAPFILE", *_lines(shell, streams))])


def _printf(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow | None:
    if len(argv) < 4 or argv[1] != "-v":
        return None
    return Flow.either([state.assign(argv[2], shell.system.run(Command(("printf", *argv[3:]), state)))])


def _getopts(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    for name in (*argv[2:3], "OPTARG"):
        state = state.assign(name, unknown(f"${name}"))
    return Flow.either([state])


def _let(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    for expression in argv[1:]:
        name = expression.partition("=")[0].strip("+-*/ ")
        state = state.assign(name, unknown(f"${name}", Origin.NAME))
    return Flow.either([state])


def _eval(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    return shell.evaluate(" ".join(argv[1 + (argv[1:2] == ("--",)) :]), state, streams)


def _source(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    _, operands = _split(argv)
    if not operands:
        return Flow.either([state])
    path = state.absolute(operands[0])
    text = streams.stdin or "" if path == "/dev/stdin" else shell.system.script(path)
    inner = state.assign("BASH_SOURCE", path)
    mark = len(shell.escaped)
    flow = shell.evaluate(text, inner.assign("@", *operands[1:]) if operands[1:] else inner, streams)
    return Flow.either([each.restore(["BASH_SOURCE"], state) for each in flow.states + shell.escaped[mark:]])


def _trap(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    _, operands = _split(argv)
    handlers = tuple(operands[:1]) if len(operands) > 1 and operands[0] != "-" else ()
    return Flow.either([state._replace(traps=state.traps + handlers)])


def _alias(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    defined = [(name, value) for name, _, value in (word.partition("=") for word in argv[1:]) if value]
    return Flow.either([state._replace(aliases=(*state.aliases, *defined))])


def _exit(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    shell.run_traps([state], streams)
    return Flow([], [])


def _leave(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    shell.escaped.append(state)
    return Flow([], [])


# A builtin that returns None leaves the command to the system.
BUILTINS: dict[str, Callable[[Interpreter, Argv, State, Streams], Flow | None]] = {
    **dict.fromkeys(("cd", "pushd", "popd"), _change_directory),
    **dict.fromkeys(("declare", "typeset", "local", "export", "readonly"), _declare),
    **dict.fromkeys(("mapfile", "readarray"), _mapfile),
    **dict.fromkeys(("source", "."), _source),
    **dict.fromkeys(("break", "continue", "return"), _leave),
    "unset": _unset,
    "set": _set,
    "shift": _shift,
    "read": _read,
    "printf": _printf,
    "getopts": _getopts,
    "let": _let,
    "eval": _eval,
    "trap": _trap,
    "alias": _alias,
    "exit": _exit,
}
