"""Follows the files and folders that a session makes outside the project, where no snapshot looks.

Each has a span of change times, kept with the call that last worked on it. No program can set a file's
change time, so a file whose time lies outside the span was written, or moved there, by someone else.
"""

from __future__ import annotations

import os
import stat
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count

from gatepost.core.paths import and_above, covers, fixed_directory, is_within
from gatepost.storage.snapshots.disk import status_of
from gatepost.storage.snapshots.model import Call, Spans

_TICK = 0.02  # by which the file system's clock may lag
_MOST_FILES = 100_000
# Even a look at a repository rewrites its index, and a local clone links its objects.
_NO_WORK = ("/.git/index", "/.git/objects", "/__pycache__")


def spans_of(calls: Iterable[Call]) -> Spans:
    """`calls` are one session's, oldest first."""
    return {path: span for call in calls if call.is_reported for path, span in call.made.items()}


def is_made(path: str, spans: Spans) -> bool:
    """Whether it is, or lies in, something that the session made, and holds nobody else's change."""
    status = status_of(path)
    if not status or (stat.S_ISREG(status.st_mode) and status.st_nlink > 1):  # another name may be a person's
        return False
    return any(_is_untouched(path, *spans[top]) for top in and_above(path) if top in spans)


def at_the_start(call: Call, spans: Spans) -> Spans:
    """What the call may create, and what it works on that is still the session's."""
    targets = call.intent.outside
    places = [*map(fixed_directory, targets), *call.intent.folders]
    reached = (
        top
        for top in spans
        if any(is_within(place, top) for place in places) or any(covers(each, top) for each in targets)
    )
    kept = {top: spans[top] for top in reached if is_made(top, spans)}
    new = (path for each in targets for path in and_above(fixed_directory(each)) if not os.path.lexists(path))
    return kept | dict.fromkeys(new, (call.time - _TICK, call.time))


def at_the_end(call: Call) -> Spans:
    spans = {}
    for top, (since, _) in call.made.items():
        with suppress(OSError):
            spans[top] = since, max(_change_times(top), default=since)
    return spans


def _is_untouched(path: str, since: float, until: float) -> bool:
    try:
        return all(since <= changed <= until for changed in _change_times(path))
    except OSError:
        return False


def _change_times(top: str) -> Iterator[float]:
    """Of all but folders, whose times also change when something leaves them. Raises OSError."""
    pending, seen = [top], count()
    while pending:
        status = os.lstat(path := pending.pop())
        if next(seen) > _MOST_FILES:
            raise OSError(f"{top} holds too many files")
        if stat.S_ISDIR(status.st_mode):
            inside = (f"{path}/{name}" for name in os.listdir(path))
            pending += [each for each in inside if not each.endswith(_NO_WORK)]
        else:
            yield status.st_ctime
