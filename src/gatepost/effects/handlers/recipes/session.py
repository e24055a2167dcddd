"""What the readers of all recipe files share: the files, the environment, and the way to the shell."""

from __future__ import annotations

import posixpath
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import takewhile

from gatepost.core.action import Effect, Kind
from gatepost.core.facts import FactsUnavailable
from gatepost.core.paths import and_above, is_within, normal
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.dotenv import text_of
from gatepost.effects.engine.scripts import is_doubt
from gatepost.effects.shell.state import State
from gatepost.effects.shell.syntax import LimitExceeded
from gatepost.effects.shell.values import (
    ONE_OF_SEVERAL,
    Origin,
    is_known,
    label_of,
    replace_unknown,
    show,
    unknown,
    unknown_parts,
)

MAX_STEPS = 400_000  # for all recipes of one call. A step is about one variable's expansion
MAX_PASSES = 8
_STEPS_PER_COMMAND = 40
_SPENT = "steps spent on recipes"
_GIVES_UP = (LimitExceeded, FactsUnavailable, RecursionError)
_SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "ash")
_RUNS_OWN_CODE = re.compile(
    r"(python|node|tsx|ts-node|deno|bun|ruby|php|perl|java|Rscript)[\d.]*( |$)"
    r"|(go|cargo|dotnet|mix) (run|xtask)|ssh |kubectl |docker(-compose| compose| exec| run)"
)
_UNSEEN = (Kind.UNKNOWN_PROGRAM, Kind.NETWORK_WRITE, Kind.PUSH)
_ECHOES_IF = re.compile(r"(&&|\|\||\bthen)\s*echo\b")
_COMPUTES = re.compile(r"\$[({]shell|`|!=|\bsh:|\b(shell|exec)\(")


def with_recipes(read: Callable[[Recipes], bool], by_name: Program) -> Program:
    """`read` says whether it found every task. Their names are judged only where reading fell short."""

    def program(call: Call) -> str | None:
        call.add(Kind.RUN, call.name)
        if not call.follows_shell:
            return None
        recipes = Recipes(call)
        return None if recipes.follow(read) and not recipes.is_vague else by_name(call)

    return program


class Recipes:
    """The recipe files that one command reads."""

    def __init__(self, call: Call) -> None:
        self.call = call
        self.is_vague = False  # a recipe starts something that does more than we can see
        self._is_new = False
        self._texts: dict[str, str] = {}
        self._installed: set[str] = set()
        self._printed: dict[object, str] = {}
        self._assumed: dict[str, bool] = {}
        self._tried: Counter[tuple[str, bool]] = Counter()

    def follow(self, read: Callable[[Recipes], bool]) -> bool:
        """Calls `read` again until each condition that is not known has gone both ways."""
        call, notes = self.call, self.call.overlay.notes
        running = f"recipes of {call.argv} in {call.state.cwd} with {hash(call.exported)}"
        if not call.is_local or running in notes:
            return call.is_local
        notes[running] = ""
        try:
            is_found = read(self)
            for _ in range(MAX_PASSES - 1):
                if all(self._tried[condition, not way] for condition, way in list(self._tried)):
                    break
                self._assumed = {}
                is_found = read(self) or is_found
            return is_found
        except _GIVES_UP as error:
            self.unread("it nests too deeply" if isinstance(error, RecursionError) else str(error))
            return False
        finally:
            del notes[running]

    def assume(self, condition: str) -> bool:
        """An answer for this pass, to a condition that is not known."""
        if condition not in self._assumed:
            way = self._tried[condition, True] <= self._tried[condition, False]
            self._assumed[condition] = way
            self._tried[condition, way] += 1
        return self._assumed[condition]

    def spend(self, steps: int = 1) -> None:
        notes = self.call.overlay.notes
        spent = int(notes.get(_SPENT, 0)) + steps
        notes[_SPENT] = str(spent)
        if spent > MAX_STEPS:
            raise LimitExceeded("its recipes are too long to follow")

    def unread(self, why: str) -> None:
        self.is_vague = True
        if not self._is_settled(None):
            self.call.not_understood(why, self.call.name)

    # Files and variables

    def text(self, path: str) -> str | None:
        """An approval is bound to it. None if there is none, or nothing of it is known."""
        path = normal(path)
        if not is_known(path):
            return None
        try:
            text = text_of(self.call, path)
        except FactsUnavailable:
            self._texts[path] = ""
            raise
        if self.call.distrusts(text) or not replace_unknown(text, lambda part: "").strip():
            return None
        # The marks at the start of an edited file say only that it has changed in places.
        self._texts[path] = text = re.sub("^[\U00100000-\U0010ffff]+", "", text)
        return text

    def first(self, paths: Iterable[str]) -> tuple[str, str] | None:
        """The path and text of the first that is there."""
        return next(((normal(path), text) for path in paths if (text := self.text(path))), None)

    def upward(self, directory: str) -> Iterator[str]:
        return takewhile(is_known, and_above(normal(directory)))

    def is_a_tools(self, path: str) -> None:
        """Notes that a tool wrote this file, so that nobody would have committed it."""
        self._installed.add(normal(path))

    def is_on_the_line(self, text: str) -> None:
        """Notes a recipe that no file holds."""
        self._is_new = True
        self.call.distrusts(text)

    def variable(self, name: str, state: State | None = None) -> str | None:
        """From the environment. None if it is not set."""
        state = state or self.call.state
        items = state.variables.get(name)
        if items == ():
            return None
        if name in state.exported or name == "PWD":
            return state.get(name)
        return unknown(f"${name}") if self.call.facts.is_set(name) else None

    # Running

    def run(self, line: str, source: str, state: State, arguments: Sequence[str] = ()) -> None:
        """`source` is the line as its file has it. `arguments` begin with `$0`."""
        self.call.relayed.append(self._shell(line, source, state, arguments, is_a_task=True))

    def run_with(
        self, interpreter: Sequence[str], code: str, source: str, state: State, arguments: Sequence[str] = ()
    ) -> None:
        """`interpreter` is what a shebang or a setting names."""
        words = [word for word in interpreter if not word.endswith("/env") and word != "-S"] or ["sh"]
        if posixpath.basename(words[0]) in _SHELLS or not is_known(words[0]):
            stops = any(re.fullmatch(r"-[a-z]*e[a-z]*", word) for word in words)
            self.run("set -e\n" * stops + code, source, state, arguments)
        elif words[-1] in ("-c", "-e", "-Command"):
            self.run('"$@"', source, state, ["sh", *words, code])
        else:
            path = f"/tmp/recipe-{len(self.call.overlay.texts)}"
            self.call.overlay.replace(path, code)
            self.run('"$@"', source, state, ["sh", *words, path, *arguments[1:]])

    def run_file(self, path: str, state: State, arguments: Sequence[str]) -> None:
        """By its first line, so that its name is not taken for a program's."""
        if (text := self.text(path)) is None:
            self.is_vague = True
            return
        interpreter = text[2:].partition("\n")[0].split() if text.startswith("#!") else []
        self.run('"$@"', text, state, ["sh", *(interpreter or ["sh"]), path, *arguments])

    def output(self, line: str, source: str, state: State) -> str:
        """What a command prints, made fit to stand in another line."""
        printed = self._shell(line, source, state, (), is_a_task=False).strip()
        printed = self._one_outcome(line, printed)
        if (
            unknown_parts(printed) == [printed]
            and printed[0] == Origin.FILE
            and ".env" not in label_of(printed)
        ):
            contents = self.call.contents(printed).strip()
            printed = contents if re.fullmatch(r"[\w./~+ -]{0,200}", contents) else printed
        # The shell would take a file's stand-in for code to read in.
        return replace_unknown(printed, lambda part: unknown(show(part)) if part[0] == Origin.FILE else part)

    def _one_outcome(self, line: str, printed: str) -> str:
        """The shell reader prints what every branch does, as in `test -f x && echo a || echo b`."""
        *outcomes, last = printed.split("\n")
        if last != ONE_OF_SEVERAL:
            may_not_print = is_known(printed) and _ECHOES_IF.search(line)
            return printed if not may_not_print or self.assume(f"{line} prints") else unknown(f"$({line})")
        if not 1 < len(outcomes) <= MAX_PASSES // 2:
            return printed
        return next((each for each in outcomes[:-1] if self.assume(f"{line} prints {each}")), outcomes[-1])

    def _shell(self, line: str, source: str, state: State, arguments: Sequence[str], is_a_task: bool) -> str:
        key = (line, state.cwd, tuple(arguments), frozenset(state.environment().items()))
        if key in self._printed or not line.strip():
            return self._printed.get(key, "")
        self._printed[key] = unknown(f"$({line})")

        def start() -> None:
            try:
                self._printed[key] = self.call.shell(line, arguments, state)
            except LimitExceeded as error:
                self.unread(str(error))

        started = self.call.apart(start)
        self.is_vague = self.is_vague or (is_a_task and any(map(_hides_something, started)))
        if any(_is_unknown(effect) for call in started for effect in call.effects) and self._is_settled(
            source
        ):
            for call in started:
                call.effects[:] = [
                    each for each in call.effects if not _is_unknown(each) or self._was_fed(each)
                ]
        self.spend(_STEPS_PER_COMMAND * len(started) + len(line) // 16 + len(state.exported))
        return self._printed[key]

    def _was_fed(self, doubt: Effect) -> bool:
        """Whether what is unknown came from the line, and not from the recipe."""
        given = " ".join(
            [*self.call.arguments, *(value for name, value in self.call.exported if name != "PATH")]
        )
        return any(
            show(part) in show(doubt.target) for part in unknown_parts(given) if part[0] != Origin.NAME
        )

    def _is_settled(self, source: str | None) -> bool:
        """Whether this line, or with None every line, is the project's own and no new work."""
        return not self._is_new and all(self._is_settled_in(path, source) for path in self._texts)

    def _is_settled_in(self, path: str, source: str | None) -> bool:
        facts, overlay = self.call.facts, self.call.overlay
        if path in overlay.written or path in overlay.texts:
            return False
        real = facts.real_path(path)
        repository = facts.repository(real)
        if path in self._installed or (repository and is_within(real, repository.common_dir)):
            return True
        if not repository:  # somebody else's, such as a system's include
            return real.startswith(("/usr/share/", "/usr/include/", "/usr/lib/"))
        unsaved = facts.unsaved(real)
        if not unsaved.edited:
            return not unsaved.untracked
        committed = facts.git(repository, "show", f"HEAD:{posixpath.relpath(real, repository.root)}")
        if source is None or committed is None:
            return False
        new = set(self._texts[path].splitlines()).difference(committed.splitlines())
        own = [line for line in map(str.strip, source.splitlines()) if line and line not in committed]
        is_new = any(line in self._texts[path] for line in own)
        return not is_new and not any(map(_COMPUTES.search, new))


def _is_unknown(effect: Effect) -> bool:
    """Work that is lost in an unknown repository is no better known than a delete of an unknown path."""
    return is_doubt(effect) or (effect.kind is Kind.LOSE_WORK and not is_known(effect.target))


def _hides_something(call: Call) -> bool:
    if any(effect.kind in _UNSEEN or _is_unknown(effect) for effect in call.effects):
        return True
    is_a_script = not call.argv or "/" in call.argv[0] or call.name in _SHELLS
    return call.is_opaque and (
        is_a_script or bool(_RUNS_OWN_CODE.match(" ".join([call.name, *call.arguments[:1]])))
    )
