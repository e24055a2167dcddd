"""What the interpreter needs from the machine around the shell."""

from __future__ import annotations

from typing import NamedTuple, Protocol

from gatepost.effects.shell.state import State


class Command(NamedTuple):
    """A program about to start, with all that the text fixes about it."""

    argv: tuple[str, ...]
    state: State
    stdin: str | None = None  # None when the line gives it no input
    is_captured: bool = False  # its output goes into a pipe or a substitution


class System(Protocol):
    def run(self, command: Command) -> str:
        """Note what the command does, and return what it prints."""

    def on_success(self, state: State) -> State:
        """`state`, if the command that was just run has succeeded."""

    def open(self, path: str, mode: str) -> None:
        """A redirect opens `path` in mode "r", "w" or "a"."""

    def store(self, path: str, text: str) -> None:
        """`text` goes to the end of a file that was opened."""

    def contents(self, text: str) -> str:
        """`text`, with each part that stands for a readable file replaced by that file."""

    def script(self, path: str) -> str:
        """The text of a file that is about to be run; empty if there is none."""

    def lacks_variable(self, name: str) -> bool:
        """Whether the environment is known not to have it."""

    def is_directory(self, path: str) -> bool: ...

    def not_understood(self, text: str, why: str) -> None: ...

    def fork_bomb(self, function: str) -> None: ...
