"""One command as its handler sees it: what it was given, and how to report what it does."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import lru_cache
from typing import Protocol

from gatepost.core.action import OPAQUE_KINDS, PATH_KINDS, Dropped, Effect, EntryName, Kind, Step
from gatepost.core.credentials import Credential
from gatepost.core.facts import Facts
from gatepost.core.owned import Lifecycle, Resource
from gatepost.core.paths import expand, has_wildcard, normal
from gatepost.effects.engine.overlay import Overlay
from gatepost.effects.engine.places import Place
from gatepost.effects.engine.secrets import Secrets
from gatepost.effects.engine.sending import as_content
from gatepost.effects.shell.state import State
from gatepost.effects.shell.system import Command
from gatepost.effects.shell.values import Origin, is_known, origins_of, show, unknown, unknown_parts

TYPED_LATER = unknown("what is typed into it")
LOCKS_OUT = "take away access to"  # the verb of a change after which the owner may not read a path
_NEITHER = Lifecycle()
_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")
_DISTRUSTED = {Origin.DOWNLOAD.value: "downloaded", Origin.DECODED.value: "decoded"}


@lru_cache(maxsize=64)
def _output_of(program: str) -> str:
    return unknown(f"$({show(program)} …)")


class Engine(Protocol):
    """All that a call may ask of the analysis that it is part of."""

    secrets: Secrets

    @property
    def is_local(self) -> bool: ...
    @property
    def follows_shell(self) -> bool: ...

    def has_handler(self, name: str) -> bool: ...

    def contents(self, text: str) -> str: ...

    def seen_from_here(self, effect: Effect) -> Effect | None: ...

    def run_wrapped(self, wrapper: Call, command: Command) -> str: ...

    def run_shell(self, text: str, state: State, stdin: str | None) -> str: ...

    def run_script(self, starter: Call, path: str, read: Callable[[str], str | None]) -> str | None: ...

    def run_apart(self, starter: Call, start: Callable[[], None]) -> list[Call]: ...

    def run_in(self, place: Place, start: Callable[[], str | None]) -> str | None: ...


class Call:
    def __init__(
        self, engine: Engine, facts: Facts, overlay: Overlay, start: State, command: Command
    ) -> None:
        self._engine, self.facts, self.overlay = engine, facts, overlay
        self._start, self.secrets = start, engine.secrets
        self.argv, self.state, self.stdin, self.is_captured = command
        self.name = self.argv[0].rpartition("/")[2] if self.argv else ""
        self.arguments = self.argv[1:]
        self.effects: list[Effect] = []
        self.relayed: list[str] = []  # what its recipes print
        self.spellings: list[tuple[str, ...]] = []
        self.lifecycle = _NEITHER
        self.via: tuple[tuple[str, ...], ...] = ()  # the commands that started this one, outermost first
        self.entries: list[EntryName] = []

    def step(self, made: frozenset[Resource]) -> Step:
        """`made` is what the whole line has made, if it succeeds."""
        effects = tuple(dict.fromkeys(self.effects))
        # Such as a push, or code that was not understood: nothing says which files that changes.
        if not self.is_opaque and (other := next((e for e in effects if e.kind not in PATH_KINDS), None)):
            effects += (Effect(Kind.RUN, self.name or other.target),)
        lifecycle = self.lifecycle
        if lifecycle.makes:
            lifecycle = lifecycle._replace(makes=tuple(each for each in lifecycle.makes if each in made))
        spellings, entries = tuple(self.spellings), tuple(self.entries)
        return Step(
            self.argv, effects, self.via, spellings, self.state.cwd, self.exported, lifecycle, entries
        )

    @property
    def is_opaque(self) -> bool:
        return any(effect.kind in OPAQUE_KINDS for effect in self.effects)

    @property
    def exported(self) -> tuple[tuple[str, str], ...]:
        """The variables that the line has added to its environment, or changed in it."""
        now, start = self.state, self._start
        if now is start:
            return ()
        changed = [
            name for name in now.exported if name not in start.exported or now.get(name) != start.get(name)
        ]
        return tuple(sorted((name, now.get(name)) for name in changed))

    @property
    def is_local(self) -> bool:
        """Whether the facts about the disk are about the machine that it runs on."""
        return self._engine.is_local

    @property
    def follows_shell(self) -> bool:
        """Not so where a supervisor will see each command of a shell text, as and if it runs."""
        return self._engine.follows_shell

    # What it does

    def add(
        self,
        kind: Kind,
        target: str = "",
        detail: str = "",
        loses: tuple[str, ...] = (),
        drops: Dropped | None = None,
    ) -> None:
        """`detail` completes "This would ...", where the kind and target do not say enough."""
        if effect := self._engine.seen_from_here(Effect(kind, target, detail, loses, drops)):
            self.effects.append(effect)

    def affect(self, kind: Kind, *paths: str, verb: str = "", are_whole: bool = False) -> None:
        """For the kinds whose target is a path. These may be relative, globs or partly unknown.

        `verb` is for where the kind's own would mislead. With `are_whole`, a line break is part of a name.
        """
        # A filter passes all its lines on, so a word with several may be any one of them.
        lines = paths if are_whole else (line for word in paths for line in word.split("\n"))
        for path in filter(None, lines):
            path = self.overlay.followed(self.path(path), to_the_end=kind not in (Kind.DELETE, Kind.MOVE))
            self.add(kind, path, verb)
            if kind is Kind.SEND and self.is_local and is_known(path):
                self._send_file(path)
            if kind in (Kind.DELETE, Kind.OVERWRITE, Kind.CLEAN):
                for source in self.overlay.moved_into(path):
                    self.add(Kind.DELETE, source)
            if kind in (Kind.WRITE, Kind.OVERWRITE):
                self.overlay.written.add(normal(path))
            if kind in (Kind.DELETE, Kind.MOVE):
                self.overlay.removed.add(normal(path))
            if kind is Kind.OVERWRITE:
                self.overlay.replace(path, "")

    def read(self, *paths: str) -> str:
        """Returns a stand-in for the files' contents. "-" is the standard input."""
        self.affect(Kind.READ, *(path for path in paths if path not in _STANDARD_INPUT))
        return "".join(
            self.input() if path in _STANDARD_INPUT else self.overlay.reference(self.path(path))
            for path in paths
        )

    def write(self, path: str, text: str | None = None, *, append: bool = False) -> None:
        """Without `text`, what is written is unknown."""
        text = self.unknown_output() if text is None else text
        self.affect(Kind.WRITE if append else Kind.OVERWRITE, path)
        self.overlay.append(self.overlay.followed(self.path(path)), text)

    def unlink(self, path: str) -> None:
        """For a program that puts a new file in a symlink's place, where most would write through it."""
        whole = self.overlay.followed(self.path(path), to_the_end=False)
        if self.is_local and is_known(whole) and self.facts.file_type(whole) == "link":
            self.add(Kind.DELETE, whole, "replace the symlink")

    def send(self, *texts: str, to: str | None = None) -> None:
        """The texts leave the machine, and with them any file that they were made from."""
        self.send_files(*texts)
        self.send_credentials(*texts, to=to)

    def send_files(self, *texts: str) -> None:
        self.affect(Kind.SEND, *self.overlay.sources("".join(texts)))

    def send_credentials(self, *texts: str, to: str | None = None) -> None:
        """In a request `to` a host, which may be unknown, a login's field may hold one."""
        for exposure in self.secrets.in_text("\n".join(texts), shapes=True):
            sent = exposure.credentials if to is None else as_content(exposure, to if is_known(to) else "")
            self.leak(Kind.SEND_SECRET, sent, "send {} off this machine")

    def send_copies(self, *texts: str) -> None:
        """Where a credential alone is likely a login, and only a file or an environment with some is not."""
        copies = [each for each in self.secrets.in_text("\n".join(texts)) if each.is_copy]
        self.send_credentials(self.secrets.marker(copies))

    def _send_file(self, path: str) -> None:
        if normal(path) in self.overlay.texts:
            self.send_credentials(self.overlay.reference(path))
            return
        for file in self.secrets.env_files(path) if self.overlay.is_directory(path) else [normal(path)]:
            for exposure in self.secrets.in_files(file, shapes=True):
                self.leak(Kind.SEND_SECRET, exposure.credentials, "send {} off this machine")

    def leak(self, kind: Kind, credentials: Iterable[Credential], does: str) -> None:
        for each in credentials:
            self.add(kind, each.source, does.format(each.describe(self.facts.project)))

    def not_understood(self, why: str, target: str = "") -> None:
        if self.stdin == TYPED_LATER and show(TYPED_LATER) in show(target):
            why, target = "no hook would see what is typed into this interactive program", self.name
        self.add(Kind.NOT_UNDERSTOOD, target[:200], why)

    def distrusts(self, code: str) -> bool:
        """Notes it if `code`, about to be run, was downloaded or decoded."""
        for part in unknown_parts(code):
            if how := _DISTRUSTED.get(part[0]):
                self.add(
                    Kind.UNTRUSTED_CODE, show(part), f"run {how} code that nobody has read ({show(part)})"
                )
                return True
        return False

    # What it starts

    def run(self, argv: Sequence[str], state: State | None = None, stdin: str | None = None) -> str:
        """Starts another program, as a wrapper does, and returns what that prints."""
        if not argv:
            return ""
        command = Command(tuple(argv), state or self.state, self.stdin if stdin is None else stdin)
        return self._engine.run_wrapped(self, command)

    def shell(self, text: str, arguments: Sequence[str] = (), state: State | None = None) -> str:
        """Runs `text` in a new shell. `arguments` begin with `$0`."""
        if not self.follows_shell:
            return self.unknown_output()
        parent = state or self.state
        child = State.starting(parent.cwd, parent.environment())._replace(functions=parent.functions)
        name, *rest = arguments or ["sh"]
        child = child.assign("0", name).assign("BASH_SOURCE", name).assign("@", *rest)
        return self._engine.run_shell(text, child, self.stdin)

    def script(self, path: str, read: Callable[[str], str | None]) -> str | None:
        """Runs a file: `read` is given its text, if there is any to read."""
        if path in _STANDARD_INPUT:
            code, self.stdin = self.contents(self.stdin or ""), None
            return read(code)
        path = self.path(path)
        found = expand(path, self.facts) if has_wildcard(path) and is_known(path) and self.is_local else []
        printed = [self._engine.run_script(self, each, read) for each in found or [path]]
        return printed[0] if len(printed) == 1 else None

    def apart(self, start: Callable[[], None]) -> list[Call]:
        """Returns the calls that `start` makes. As a script's do, they spend none of the line's limits."""
        return self._engine.run_apart(self, start)

    def elsewhere(self, place: Place, start: Callable[[State], str | None], cwd: str = "") -> str | None:
        """Whatever `start` runs, in the state that it is given, happens in `place`."""
        home = self.facts.home
        return self._engine.run_in(
            place._replace(home=home), lambda: start(State.starting(cwd or home, {"HOME": home}))
        )

    # What it can know

    def has_handler(self, name: str) -> bool:
        """Whether a program of this name has an entry."""
        return self._engine.has_handler(name)

    def path(self, word: str) -> str:
        return self.state.absolute(word)

    def with_home(self, word: str) -> str:
        """For a program that expands `~` itself."""
        return self.facts.home + word[1:] if word == "~" or word.startswith("~/") else word

    def moved_to(self, directory: str) -> State:
        path = self.path(directory)
        path = normal(path) if is_known(path) else path
        return self.state._replace(cwd=path).assign("PWD", path)

    def with_variables(self, variables: Mapping[str, str], state: State | None = None) -> State:
        state = state or self.state
        for name, value in variables.items():
            state = state.assign(name, value)
        return state._replace(exported=state.exported.union(variables))

    def input(self) -> str:
        return unknown("input") if self.stdin is None else self.stdin

    def contents(self, text: str) -> str:
        """`text`, with the files that it stands for read in. An approval is then bound to them."""
        return self._engine.contents(text)

    def unknown_output(self, *sources: str) -> str:
        return _output_of(self.name) + origins_of(self.stdin or "", *self.arguments, *sources)


Program = Callable[[Call], str | None]
"""Notes a call's effects on it, and returns what it prints, or None if that is unknown."""
