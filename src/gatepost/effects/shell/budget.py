"""The limits on work and nesting, which parsing, expanding and walking a script all draw on."""

from __future__ import annotations

from gatepost.effects.shell.syntax import LimitExceeded

MAX_STEPS = 400_000
MAX_DEPTH = 60
_CHARACTERS_PER_STEP = 128


class Budget:
    """A step is about the work of reading one word. `with budget:` goes one level deeper."""

    def __init__(self) -> None:
        self._steps = 0.0
        self._depth = 0

    def spend(self, steps: float = 1, characters: int = 0) -> None:
        """`characters` are those that are copied or searched in bulk."""
        self._steps += steps + characters / _CHARACTERS_PER_STEP
        if self._steps > MAX_STEPS:
            raise LimitExceeded(f"it takes more than {MAX_STEPS} steps to read")

    def __enter__(self) -> None:
        if self._depth >= MAX_DEPTH:
            raise LimitExceeded(f"it nests more than {MAX_DEPTH} levels deep")
        self._depth += 1

    def __exit__(self, *exception: object) -> None:
        self._depth -= 1
