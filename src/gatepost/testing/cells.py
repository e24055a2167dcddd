"""The environments that a gate may find itself in."""

from enum import Enum


class Cell(Enum):
    """Each value says: is there a controlling terminal, is stdin on it, is stdout on it?"""

    TERMINAL = (True, True, True)
    STDIN_REDIRECTED = (True, False, True)
    STDOUT_REDIRECTED = (True, True, False)
    BOTH_REDIRECTED = (True, False, False)
    NO_TERMINAL = (False, False, False)

    def __init__(self, has_terminal: bool, stdin_on_terminal: bool, stdout_on_terminal: bool) -> None:
        self.has_terminal = has_terminal
        self.stdin_on_terminal = stdin_on_terminal
        self.stdout_on_terminal = stdout_on_terminal

    def __str__(self) -> str:
        return self.name.lower().replace("_", "-")


CELLS = tuple(Cell)
