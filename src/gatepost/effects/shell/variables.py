"""A shell's variables, as a mapping that is never changed and is cheap to derive another from."""

from __future__ import annotations

from collections.abc import Mapping

Items = tuple[str, ...]
_MOST_RECENT = 128


class Variables:
    """A scalar has one item and a variable known to be unset has none. "@" holds the arguments.

    Each command keeps the state that it ran in. So that thousands of states do not each copy thousands
    of variables, they share the settled ones.
    """

    __slots__ = ("_recent", "_settled", "count")

    def __init__(self, settled: dict[str, Items | None], recent: dict[str, Items | None]) -> None:
        self._settled, self._recent = settled, recent
        self.count = len(settled) + len(recent)  # one that is in both counts twice

    def get(self, name: str) -> Items | None:
        """None if it is unknown."""
        return self._recent[name] if name in self._recent else self._settled.get(name)

    def updated(self, changes: Mapping[str, Items | None]) -> Variables:
        recent = {**self._recent, **changes}
        if len(recent) > _MOST_RECENT:
            return Variables(self._settled | recent, {})
        return Variables(self._settled, recent)

    def differences(self, other: Variables) -> list[str]:
        changed = self._recent.items() ^ other._recent.items()
        if self._settled is not other._settled:
            changed |= self._settled.items() ^ other._settled.items()
        return [name for name in dict(changed) if self.get(name) != other.get(name)]

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Variables):
            return NotImplemented
        if self._settled is other._settled and self._recent.keys() == other._recent.keys():
            return self._recent == other._recent
        # States that differ mostly do so in what was set last.
        if any(self._recent[name] != other.get(name) for name in reversed(self._recent)):
            return False
        return not self.differences(other)
