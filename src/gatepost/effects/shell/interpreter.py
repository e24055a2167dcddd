"""Walks a script as bash would, without running anything.

Every branch is taken, so it carries a list of possible states, and each command is reported to the
`System` once for each. Code that looks unreachable is reported too.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from gatepost.effects.shell import syntax
from gatepost.effects.shell.budget import Budget
from gatepost.effects.shell.builtins import BUILTINS, assign, assign_at_once
from gatepost.effects.shell.expansion import Expander
from gatepost.effects.shell.parser import parse
from gatepost.effects.shell.redirects import Descriptors
from gatepost.effects.shell.state import Flow, State, join, widen
from gatepost.effects.shell.syntax import LimitExceeded, Node, ParseError, Substitution, Text
from gatepost.effects.shell.system import Command, System
from gatepost.effects.shell.values import ONE_OF_SEVERAL, Origin, derived, is_known, markers_in, unknown

MAX_COMMANDS = 30_000
_CONDITIONAL = (syntax.If, syntax.Case, syntax.AndOr)
_PREFIXES = ("builtin", "command")
_TAKE_NAMES = frozenset({"read", "unset", "declare", "typeset", "local", "export", "readonly"})
_TAKE_NAMES_AFTER_V = frozenset({"printf", "test", "["})
_ARITHMETIC_TESTS = frozenset({"-eq", "-ne", "-lt", "-le", "-gt", "-ge", "-v"})


class Streams(NamedTuple):
    stdin: str | None
    stdout: list[str]


class Interpreter:
    def __init__(self, system: System) -> None:
        self.system = system
        self.escaped: list[State] = []  # states that left through break, continue or return
        self.enclosing: list[str] = []  # "break" for each running loop, "return" for each function
        self.succeeded: list[State] = []  # how the latest shell may have run to its end with status 0
        self.budget = Budget()
        self._commands = self._forks = self._conditions = self._pipes = self._captures = 0
        self._diverted: list[str] = []  # what was printed with `>&2` and the like
        self._calls: list[tuple[str, int]] = []  # running functions, with the forks before each

    def run_shell(self, text: str, state: State, stdin: str | None = None) -> str:
        """Run `text` in a shell of its own, and return what it prints."""
        streams, outer = Streams(stdin, []), self.enclosing
        self.enclosing = []
        try:
            flow = self.evaluate(text, state, streams)
            self.run_traps(flow.states, streams)
            self.succeeded = flow.succeeded
        except RecursionError:  # the system's frames lie between ours, and the budget cannot count those
            raise LimitExceeded("it nests too deeply") from None
        finally:
            self.enclosing = outer
        return "".join(streams.stdout)

    @property
    def errors(self) -> str:
        """What has gone to the standard error, as far as that is known."""
        return "".join(self._diverted)

    def evaluate(self, text: str, state: State, streams: Streams) -> Flow:
        text = self.system.contents(text)
        try:
            script = parse(text, self.budget)
        except ParseError as error:
            self.system.not_understood(text, f"it is not valid bash: {error}")
            script = error.before
        return self._run(script, [state], streams)

    def run_traps(self, states: list[State], streams: Streams) -> None:
        for state in states:
            for trap in state.traps:
                self.run_traps(self.evaluate(trap, state._replace(traps=()), streams).states, streams)

    def expander(self, state: State, streams: Streams) -> Expander:
        return Expander(state, partial(self._substitute, streams.stdin), self.budget)

    def _run(self, node: Node, states: list[State], streams: Streams) -> Flow:
        self._commands += len(states)
        if self._commands > MAX_COMMANDS:
            raise LimitExceeded(f"it runs more than {MAX_COMMANDS} commands")
        start = len(streams.stdout)
        handler = _HANDLERS[type(node)]
        flows = []
        with self.budget:
            for state in states:
                self.budget.spend(_cost_of(state))
                flows.append(handler(self, node, state, streams))
                if isinstance(node, _CONDITIONAL) and not state.traces:
                    flows[-1] = _untraced(flows[-1])
        if len(flows) > 1 or _chooses(node):
            _mark_uncertain(streams.stdout, start)
        return flows[0] if len(flows) == 1 else Flow.joined(flows)

    def _branch(self, node: Node, states: list[State], fallback: list[State], streams: Streams) -> Flow:
        if states:
            return self._run(node, states, streams)
        mark = len(self.escaped)
        self._run(node, fallback, Streams(streams.stdin, []))
        del self.escaped[mark:]
        return Flow([], [])

    def _condition(self, node: Node, states: list[State], fallback: list[State], streams: Streams) -> Flow:
        self._conditions += 1
        flow = self._branch(node, states, fallback, streams)
        self._conditions -= 1
        return flow

    def _block(self, node: syntax.Block, state: State, streams: Streams) -> Flow:
        flow, last = Flow.either([state]), [state]
        for command in node.commands:
            states = flow.states
            last = states or last
            flow = self._branch(command, states, last, streams)
            if last[0].exits_on_error and isinstance(command, syntax.Simple) and not self._conditions:
                flow = Flow(flow.succeeded, [each for each in flow.failed if not each.exits_on_error])
        return flow

    def _and_or(self, node: syntax.AndOr, state: State, streams: Streams) -> Flow:
        flow = self._condition(node.first, [state], [], streams)
        for operator, command in node.rest:
            fallback = flow.states or [state]
            if operator == "&&":
                taken = self._condition(command, flow.succeeded, fallback, streams)
                flow = Flow(taken.succeeded, join(self._skipping(command, flow.failed) + taken.failed))
            else:
                taken = self._condition(command, flow.failed, fallback, streams)
                flow = Flow(join(flow.succeeded + taken.succeeded), taken.failed)
        return flow

    def _skipping(self, node: Node, states: list[State]) -> list[State]:
        """Marks the variables that `node` would have been the first to set. They stay unknown."""
        assignments = node.assignments if isinstance(node, syntax.Simple) and not node.words else ()
        for name in (each.name for each in assignments if self.system.lacks_variable(each.name)):
            mark = unknown(f"${name}", Origin.SKIPPED)
            states = [
                each.assign(name, mark) if each.variables.get(name) is None else each for each in states
            ]
        return states

    def _pipeline(self, node: syntax.Pipeline, state: State, streams: Streams) -> Flow:
        if len(node.commands) == 1:
            flow = self._condition(node.commands[0], [state], [], streams)
            return Flow(flow.failed, flow.succeeded) if node.negated else flow
        text = streams.stdin
        for command in node.commands:
            is_piped = command is not node.commands[-1]
            self._captures += is_piped
            text = self._capture(command, state, text, forks=isinstance(command, syntax.Simple))
            self._captures -= is_piped
        streams.stdout.append(text or "")
        return Flow.either([state])

    def _subshell(self, node: syntax.Subshell, state: State, streams: Streams) -> Flow:
        streams.stdout.append(self._capture(node.body, state, streams.stdin, forks=node.background))
        return Flow.either([state])

    def _capture(self, node: Node, state: State, stdin: str | None, *, forks: bool = False) -> str:
        streams, mark = Streams(stdin, []), len(self.escaped)
        self._forks += forks
        inner = state._replace(traps=()) if state.traps else state
        self.run_traps(self._run(node, [inner], streams).states, streams)
        self._forks -= forks
        del self.escaped[mark:]
        output = "".join(streams.stdout)
        self.budget.spend(characters=len(output))
        return output

    def _if(self, node: syntax.If, state: State, streams: Streams) -> Flow:
        flows, remaining = [], [state]
        for condition, body in node.branches:
            tested = self._condition(condition, remaining, [state], streams)
            flows.append(self._branch(body, tested.succeeded, [state], streams))
            remaining = tested.failed
        otherwise = node.otherwise or syntax.Block(())
        return Flow.joined([*flows, self._branch(otherwise, remaining, [state], streams)])

    def _while(self, node: syntax.While, state: State, streams: Streams) -> Flow:
        """Two rounds as written; a third, with whatever still changes unknown, stands for the rest."""
        seen: list[State] = []
        ended, entering = [], [state]
        for is_last in (False, False, True):
            entering = [each for each in entering if each not in seen]
            if not entering:
                break
            seen += entering
            tested = self._condition(node.condition, [widen(seen)] if is_last else entering, [], streams)
            entering = self._round(node.body, tested.states, [state], streams)
            ended += tested.states + entering
        return Flow.either(join(ended))

    def _for(self, node: syntax.For, state: State, streams: Streams) -> Flow:
        every_argument = ((syntax.Parameter("@", '"$@"', quoted=True),),)
        values = self.expander(state, streams).arguments(every_argument if node.words is None else node.words)
        states, mark = [state], len(self.escaped)
        if not values:
            self._round(node.body, [], [state.assign(node.name, unknown(f"${node.name}"))], streams)
        for value in dict.fromkeys(values):
            entering = join([each.assign(node.name, value) for each in states])
            states = self._round(node.body, entering, [state.assign(node.name, value)], streams)
        may_not_run = [state] if any("*" in value or not is_known(value) for value in values) else []
        skipped = [each.restore([node.name], states[0]) if states else each for each in may_not_run]
        return Flow.either(join(states + skipped + self.escaped[mark:]))

    def _round(self, body: Node, states: list[State], fallback: list[State], streams: Streams) -> list[State]:
        mark = len(self.escaped)
        self.enclosing.append("break")
        flow = self._branch(body, states, fallback, streams)
        self.enclosing.pop()
        return join(flow.states + self.escaped[mark:])

    def _case(self, node: syntax.Case, state: State, streams: Streams) -> Flow:
        expander = self.expander(state, streams)
        for word in (node.subject, *(pattern for patterns, _ in node.arms for pattern in patterns)):
            expander.text(word)
        flows, entering = [], [expander.state]
        for _, body in node.arms:
            flows.append(self._run(body, entering, streams))
            if node.falls_through:
                entering = join(entering + flows[-1].states)
        always_matches = any((Text("*"),) in patterns for patterns, _ in node.arms)
        return Flow.joined(flows if always_matches else [*flows, Flow.either([state])])

    def _test(self, node: syntax.Test, state: State, streams: Streams) -> Flow:
        expander = self.expander(state, streams)
        words = [expander.text(word) for word in node.words]
        if node.arithmetic or not _ARITHMETIC_TESTS.isdisjoint(words):
            for word in words:
                expander.arithmetic(word)
        return Flow.either([expander.state])

    def _function(self, node: syntax.Function, state: State, streams: Streams) -> Flow:
        state = state._replace(functions={**state.functions, node.name: node.body})
        if node.name == "command_not_found_handle":  # any later command may call it
            self._call(node.name, (unknown("$@"),), state, streams)
        return Flow.either([state])

    def _unreadable(self, node: syntax.Unreadable, state: State, streams: Streams) -> Flow:
        self.system.not_understood(node.text, f"it is not valid bash: {node.problem}")
        streams.stdout.append(unknown(node.text))
        return Flow.either([state])

    def _redirected(self, node: syntax.Redirected, state: State, streams: Streams) -> Flow:
        return self._with_redirects(node.redirects, state, streams, partial(self._run, node.body, [state]))

    def _simple(self, node: syntax.Simple, state: State, streams: Streams) -> Flow:
        expander = self.expander(state, streams)
        declared = [word for word in node.words if isinstance(word, syntax.Assignment)]
        argv = expander.arguments(node.words)
        if declared:
            expander.state = assign_at_once(declared, expander, are_local=argv[0] == "local")
        for assignment in node.assignments:
            expander.state = assign(assignment, expander)
        inner = expander.state
        if state.traces:
            assigned = [inner.get(each.name) for each in (*node.assignments, *declared)]
            self._diverted.append(" ".join(["+", *assigned, *argv, "\n"]))
        if not argv and not node.redirects and _cannot_fail(node):
            return Flow([inner], [])
        if not argv:
            return self._with_redirects(node.redirects, inner, streams, lambda _: Flow.either([inner]))
        if not node.assignments and not node.redirects:
            return self._dispatch(tuple(argv), inner, streams)
        temporary = {assignment.name for assignment in node.assignments}
        if temporary:
            inner = inner._replace(exported=inner.exported | temporary)
        dispatch = partial(self._dispatch, tuple(argv), inner)
        flow = self._with_redirects(node.redirects, state, streams, dispatch)
        if not temporary:
            return flow
        return Flow(*([_without(temporary, each, state) for each in states] for states in flow))

    def _dispatch(self, argv: tuple[str, ...], state: State, streams: Streams) -> Flow:
        if state.aliases and (alias := dict(state.aliases).get(argv[0])):
            others = tuple(entry for entry in state.aliases if entry[0] != argv[0])
            self.evaluate(f'{alias} "$@"', state._replace(aliases=others).assign("@", *argv[1:]), streams)
        if argv[0] in state.functions:
            return self._call(argv[0], argv[1:], state, streams)
        if argv[0] in _PREFIXES:
            argv = _without_prefixes(argv)
        if argv[0] in _TAKE_NAMES or (argv[0] in _TAKE_NAMES_AFTER_V and "-v" in argv):
            for word in argv:
                if "[" in word.partition("=")[0][1:]:
                    self.expander(state, streams).arithmetic(word)
        printed = self.system.run(Command(argv, state, streams.stdin, self._captures > 0))
        self.budget.spend(characters=len(printed) + len(streams.stdin or ""))
        if argv[0] in BUILTINS and (flow := BUILTINS[argv[0]](self, argv, state, streams)):
            streams.stdout.append(markers_in(printed))  # `set` and `export` list the environment
            return flow
        streams.stdout.append(printed)
        after = self.system.on_success(state)
        return Flow.either([state]) if after is state else Flow([after], [state])

    def _call(self, name: str, arguments: tuple[str, ...], state: State, streams: Streams) -> Flow:
        forks_before = [forks for function, forks in self._calls if function == name]
        if forks_before and self._forks > forks_before[0]:
            self.system.fork_bomb(name)
            return Flow.either([state])
        if len(forks_before) > 1:
            return Flow.either([state])
        if forks_before:  # one more round, on any arguments, stands for all the recursion
            arguments = tuple(derived(f"${n}", argument) for n, argument in enumerate(arguments, 1))
        self._calls.append((name, self._forks))
        self.enclosing.append("return")
        mark = len(self.escaped)
        flow = self._run(
            state.functions[name], [state._replace(locals=frozenset()).assign("@", *arguments)], streams
        )
        ended = flow.states + self.escaped[mark:]
        del self.escaped[mark:]
        self.enclosing.pop()
        self._calls.pop()
        return Flow.either(
            join([s.restore(s.locals | {"@"}, state)._replace(locals=state.locals) for s in ended])
        )

    def _with_redirects(
        self,
        redirects: tuple[syntax.Redirect, ...],
        state: State,
        streams: Streams,
        run: Callable[[Streams], Flow],
    ) -> Flow:
        if not redirects:
            return run(streams)
        descriptors = Descriptors(self.system, self.expander(state, streams), streams.stdin)
        for redirect in redirects:
            descriptors.apply(redirect)
        printed: list[str] = []
        outer, self._diverted = self._diverted, []
        flow = run(Streams(descriptors.stdin, printed))
        text, diverted = "".join(printed), "".join(self._diverted)
        self.budget.spend(characters=len(text) + len(diverted))
        descriptors.deliver(text, diverted, streams.stdout, outer)
        self._diverted = outer
        return flow

    def _substitute(self, stdin: str | None, part: Substitution, state: State) -> str:
        if part.opener == "$":
            state = state._replace(exits_on_error=False)
            self._captures += 1
            printed = self._capture(_reading_files(part.body), state, stdin)
            self._captures -= 1
            return printed.rstrip("\n")
        self._pipes += 1
        path = f"/dev/fd/{62 + self._pipes}"
        piped = derived(part.source, stdin or "") if part.opener == ">" else stdin
        self.system.store(path, self._capture(part.body, state, piped))
        return path


def _cost_of(state: State) -> float:
    """Of one command, in steps. Each lists the exported variables; the others are seldom copied."""
    copied = len(state.functions) + len(state.aliases) + state.variables.count / 16
    return 1 + copied / 32 + len(state.exported) / 8


def _cannot_fail(node: syntax.Simple) -> bool:
    """Assignments of plain text."""
    return not node.words and all(
        each.items is None and each.subscript is None and all(isinstance(part, Text) for part in each.value)
        for each in node.assignments
    )


def _without_prefixes(argv: tuple[str, ...]) -> tuple[str, ...]:
    """`command -p eval` is `eval`. A program that is started this way is left to the system."""
    start = next((at for at, word in enumerate(argv) if word not in (*_PREFIXES, "-p", "--")), 0)
    return argv[start:] if argv[start] in BUILTINS else argv


def _without(temporary: set[str], state: State, earlier: State) -> State:
    """The state once the assignments in front of a command have ended."""
    exported = state.exported - (temporary - earlier.exported)
    return state.restore(temporary, earlier)._replace(exported=exported)


def _untraced(flow: Flow) -> Flow:
    """A script that traces only on some condition does so for a person who is debugging it."""
    if not any(state.traces for states in flow for state in states):
        return flow
    return Flow(*(join([state._replace(traces=False) for state in states]) for states in flow))


def _chooses(node: Node) -> bool:
    if isinstance(node, syntax.AndOr):
        return any(operator == "||" for operator, _ in node.rest)
    return isinstance(node, (syntax.If, syntax.Case))


def _mark_uncertain(printed: list[str], start: int) -> None:
    """Several branches printed, and only one of them really will."""
    printed[start:] = dict.fromkeys(filter(None, printed[start:]))
    if len(printed) > start + 1:
        printed.append(ONE_OF_SEVERAL)


def _reading_files(body: Node) -> Node:
    """`$(<file)` means `$(cat <file)`."""
    only = body.commands[0] if isinstance(body, syntax.Block) and len(body.commands) == 1 else body
    if isinstance(only, syntax.Simple) and not only.words and not only.assignments:
        return syntax.Simple(((Text("cat"),),), redirects=only.redirects)
    return body


_HANDLERS: dict[type, Callable[..., Flow]] = {
    syntax.Simple: Interpreter._simple,
    syntax.Pipeline: Interpreter._pipeline,
    syntax.AndOr: Interpreter._and_or,
    syntax.Block: Interpreter._block,
    syntax.Subshell: Interpreter._subshell,
    syntax.If: Interpreter._if,
    syntax.While: Interpreter._while,
    syntax.For: Interpreter._for,
    syntax.Case: Interpreter._case,
    syntax.Test: Interpreter._test,
    syntax.Function: Interpreter._function,
    syntax.Redirected: Interpreter._redirected,
    syntax.Unreadable: Interpreter._unreadable,
}
