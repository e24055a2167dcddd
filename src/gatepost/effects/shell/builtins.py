"""The builtins that change what later commands mean."""

from __future__ import annotations

import posixpath
from collections.abc import Callable
from typing import TYPE_CHECKING

from gatepost.effects.shell.expansion import Expander
from gatepost.effects.shell.state import MAX_POSSIBILITIES, Flow, State
from gatepost.effects.shell.syntax import Assignment, LimitExceeded
from gatepost.effects.shell.system import Command
from gatepost.effects.shell.values import derived, is_known, unknown

if TYPE_CHECKING:
    from gatepost.effects.shell.interpreter import Interpreter, Streams

Argv = tuple[str, ...]
_LONGEST_PATH = 4096
_MOST_EXPORTED = 1000  # every later command carries a list of them


def assign(assignment: Assignment, expander: Expander) -> State:
    name = assignment.name
    is_array = assignment.items is not None
    items = expander.arguments(assignment.items or ()) if is_array else [expander.assigned(assignment.value)]
    if keyed := [item for item in items if is_array and item.startswith("[") and "]=" in item]:
        expander.arithmetic(" ".join(item.rpartition("]=")[0] for item in keyed))
        items = [derived(f"${name}", *items)]  # `a=([3]=x)` leaves the order unknown
    state = expander.state
    if state.exports_all and len(state.exported) < _MOST_EXPORTED:
        state = state._replace(exported=state.exported | {name})
    if (before := state.variables.get(name)) is None:
        before = () if is_array else (state.get(name),)
    expander.budget.spend(len(before) / 4, characters=sum(map(len, before)))
    if assignment.subscript is not None:
        expander.arithmetic(expander.text(assignment.subscript))
        return state.assign(name, derived(f"${name}", *before, *items))
    if assignment.append:
        return state.assign(name, *([*before, *items] if is_array else ["".join([*before[:1], *items])]))
    return state.assign(name, *items)


def assign_at_once(assignments: list[Assignment], expander: Expander, are_local: bool) -> State:
    """The arguments of `export` and its kin, none of which sees the others."""
    values = {each.name: assign(each, expander).variables.get(each.name) or () for each in assignments}
    state = expander.state
    for name, items in values.items():
        state = state.assign(name, *items)
    return state._replace(locals=state.locals.union(values)) if are_local else state


def _split(argv: Argv, takes_value: str = "") -> tuple[str, list[str]]:
    """A builtin's option letters and its operands."""
    if len(argv) < 2 or not argv[1].startswith("-"):
        return "", list(argv[1:])
    letters, position = [], 1
    while position < len(argv) and len(option := argv[position]) > 1 and option[0] == "-":
        position += 2 if option[-1] in takes_value else 1
        if option == "--":
            break
        letters.append(option[1:])
    return "".join(set("".join(letters))), list(argv[position:])


def _change_directory(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    _, operands = _split(argv)
    stack = state.directories
    if argv[0] == "popd":
        target, stack = (stack[-1], stack[:-1]) if stack else (unknown("popd"), stack)
    elif argv[0] == "pushd" and (not operands or operands[0].startswith("+")):
        target, stack = unknown("pushd"), ()
    else:
        target = operands[0] if operands else state.get("HOME")
        target = state.get("OLDPWD") if target == "-" else target
        stack += (state.cwd,) * (argv[0] == "pushd")
    path = state.absolute(target)
    path = posixpath.normpath(path) if is_known(path) else path
    if len(path) > _LONGEST_PATH:
        raise LimitExceeded(f"it changes to a path of more than {_LONGEST_PATH} characters")
    moved = state.moved(path, stack)
    # After a failed `cd`, the rest of the line runs where it was.
    return Flow([moved], [] if len(operands) < 2 and shell.system.is_directory(path) else [state])


def _declare(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    letters, operands = _split(argv)
    for operand in operands:
        name, equals, value = operand.partition("=")
        if "[" in name or name.endswith("+"):
            name = name.partition("[")[0].rstrip("+")
            state = state.assign(name, derived(f"${name}", state.get(name), value))
        elif equals:
            state = state.assign(name, value)
        elif argv[0] == "local" and name not in state.locals:
            state = state.assign(name)
        if set(letters) & set("aAin"):
            shell.expander(state, streams).arithmetic(state.get(name) if "i" in letters else value)
        if set(letters) & set("nilu"):  # references and conversions change what the value means
            state = state.assign(name, unknown(f"${name}"))
        if argv[0] == "export" or "x" in letters:
            if len(state.exported) >= _MOST_EXPORTED:
                raise LimitExceeded(f"it exports more than {_MOST_EXPORTED} variables")
            state = state._replace(exported=state.exported | {name})
        if argv[0] not in ("export", "readonly") and "g" not in letters:
            shell.budget.spend(len(state.locals) / 8)
            state = state._replace(locals=state.locals | {name})
    return Flow.either([state])


def _unset(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    letters, names = _split(argv)
    if "v" not in letters:
        kept = state.functions.keys() - names
        state = state._replace(functions={name: state.functions[name] for name in kept})
    for operand in names if "f" not in letters else ():
        name, bracket, _ = operand.partition("[")
        state = state.assign(name, unknown(f"${name}")) if bracket else state.assign(name)
    return Flow.either([state])


def _set(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    rest = list(reversed(argv[1:]))
    while rest and rest[-1] != "--" and rest[-1].startswith(("-", "+")):
        option = rest.pop()
        named = rest.pop() if option.endswith("o") and rest else ""
        if "e" in option or named == "errexit":
            state = state._replace(exits_on_error=option[0] == "-")
        if "x" in option or named == "xtrace":
            state = state._replace(traces=option[0] == "-")
        if "a" in option or named == "allexport":
            state = state._replace(exports_all=option[0] == "-")
    rest.reverse()
    return Flow.either([state.assign("@", *rest[rest[0] == "--" :]) if rest else state])


def _shift(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    count = argv[1] if len(argv) > 1 else "1"
    if (arguments := state.variables.get("@")) is not None and count in tuple("0123456789"):
        shell.budget.spend(len(arguments) / 16)
        return Flow.either([state.assign("@", *arguments[int(count) :])])
    return Flow.either([state.forget("@")])


def _lines(shell: Interpreter, streams: Streams) -> list[str]:
    if streams.stdin is None:
        return [unknown("input")]
    text = shell.system.contents(streams.stdin)
    shell.budget.spend(text.count("\n") / 16, characters=len(text))
    lines = list(dict.fromkeys(filter(None, text.split("\n"))))
    return lines if 0 < len(lines) < MAX_POSSIBILITIES else [derived("input", streams.stdin)]


def _read(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    """One state for each line that it could read."""
    letters, names = _split(argv, takes_value="dnNptui")
    states = []
    for line in _lines(shell, streams):
        is_whole = len(names) <= 1 and not set(letters) & set("anNu")
        shell.budget.spend(len(names) * 4, characters=len(names) * len(line))
        after = state
        for name in names or ["REPLY"]:
            after = after.assign(name, line.strip() if is_whole else derived(f"${name}", line))
        states.append(after)
    return Flow.either(states)


def _mapfile(shell: Interpreter, argv: Argv, state: State, streams: Streams) -> Flow:
    _, names = _split(argv, takes_value="dnOsuCc")
    if "-C" in argv[:-1]:
        shell.evaluate(f"{argv[argv.index('-C') + 1]} {unknown('line')}", state, streams)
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
    expander = shell.expander(state, streams)
    expander.arithmetic(", ".join(argv[1:]))
    return Flow.either([expander.state])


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
    shell.enclosing.append("return")
    flow = shell.evaluate(text, inner.assign("@", *operands[1:]) if operands[1:] else inner, streams)
    shell.enclosing.pop()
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
    can_leave = "return" in shell.enclosing if argv[0] == "return" else shell.enclosing[-1:] == ["break"]
    if not can_leave:  # bash complains, and goes on
        return Flow.either([state])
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
