"""A mapping from paths that finds a path's relatives without looking at every other."""

from __future__ import annotations

from bisect import bisect_left

from gatepost.core.paths import covers, fixed_directory, is_glob


class PathMap(dict[str, str]):
    """Change it only by assignment and `take`."""

    def __init__(self) -> None:
        self._sorted: list[str] = []
        self._lengths: set[int] = set()

    def __setitem__(self, path: str, value: str) -> None:
        if path not in self:
            self._sorted.insert(self._place(path), path)
            self._lengths.add(len(path))
        super().__setitem__(path, value)

    def take(self, path: str) -> str | None:
        if path in self:
            del self._sorted[self._place(path)]
        return self.pop(path, None)

    def above(self, path: str) -> list[str]:
        """The folders that hold `path`, outermost first."""
        return [
            path[:cut] for cut in sorted(self._lengths) if path[cut : cut + 1] == "/" and path[:cut] in self
        ]

    def below(self, directory: str) -> list[str]:
        return self._starting_with(directory.rstrip("/") + "/")

    def has_below(self, directory: str) -> bool:
        start = directory.rstrip("/") + "/"
        place = self._place(start)
        return place < len(self._sorted) and self._sorted[place].startswith(start)

    def covered_by(self, pattern: str) -> list[str]:
        if not is_glob(pattern):
            return [pattern] * (pattern in self) + self.below(pattern)
        start = fixed_directory(pattern).partition("[")[0]
        return [path for path in self._starting_with(start) if covers(pattern, path)]

    def _starting_with(self, start: str) -> list[str]:
        return self._sorted[self._place(start) : self._place(start + "\U0010ffff")]

    def _place(self, path: str) -> int:
        if not self._sorted:
            return 0
        return bisect_left(self._sorted, path)
