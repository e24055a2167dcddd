"""The changes that pass without a word with the judge: most of those in the project and in scratch."""

from __future__ import annotations

from gatepost.supervisor.operations import RENAME, REPLACE


class Terms:
    """`places` says of a path, or with a final slash of all inside it, whether it is free. The deepest wins.

    A path that holds one of `marks` is never free, and a mark ends in a NUL where the path must end.
    """

    def __init__(self, places: dict[str, bool], marks: tuple[str, ...]) -> None:
        self.places, self.marks = places, marks

    def is_free(self, verb: str, path: str) -> bool:
        if "/." in path and any(mark in f"{path}\0" for mark in self.marks):
            return False
        if verb in (RENAME, REPLACE) and any(place.startswith(f"{path}/") for place in self.places):
            return False
        place = path
        while place and place not in self.places:
            place = place[: place.rfind("/", 0, -1) + 1]
        return self.places.get(place, not path.startswith("/"))  # such as "pipe:[1]"
