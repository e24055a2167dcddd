"""Listing directories, with a bound on the whole search."""

from __future__ import annotations

import errno
import os

from gatepost.core.facts import FactsUnavailable

MOST_ENTRIES = 200_000
_NOTHING_THERE = (errno.ENOENT, errno.ENOTDIR, errno.ELOOP)


class Lister:
    """Lists the directories of one search, and gives up when it has seen too many entries."""

    def __init__(self) -> None:
        self._remaining = MOST_ENTRIES

    def entries(self, directory: str) -> list[os.DirEntry[str]]:
        found = []
        try:
            with os.scandir(directory) as entries:
                for entry in entries:
                    self._remaining -= 1
                    if self._remaining < 0:
                        raise FactsUnavailable(f"there are over {MOST_ENTRIES:,} files to look at")
                    found.append(entry)
        except ValueError:  # no directory can have this name
            pass
        except OSError as error:
            if error.errno not in _NOTHING_THERE:
                raise FactsUnavailable(f"cannot list {directory}: {error.strerror}") from None
        return found
