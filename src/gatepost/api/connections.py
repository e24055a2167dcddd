"""One connection to the ledger for each thread, whatever the number of gates. It closes with its thread."""

from __future__ import annotations

import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from gatepost.ledger import Ledger
from gatepost.post import Post


class _Idle:
    def __init__(self, ledger: Ledger, file: tuple[int, int] | None) -> None:
        self.ledger, self.file = ledger, file

    def __del__(self) -> None:
        with suppress(sqlite3.ProgrammingError):  # another thread's, in a forked child
            self.ledger.close()


_this_thread = threading.local()
# SQLite's locks do not survive a fork, and a child that believed it held them could lose its writes.
os.register_at_fork(before=lambda: vars(_this_thread).clear())


@contextmanager
def connected(post: Post) -> Iterator[Post]:
    """Lends `post` this thread's connection, unless that is to another file, or one that was deleted."""
    idle = vars(_this_thread).pop("idle", None)
    if idle and idle.file and idle.file == _file_at(post.locations.ledger):
        post.ledger = idle.ledger
    else:
        idle = None
    try:
        yield post
    finally:
        if ledger := vars(post).pop("ledger", None):
            _this_thread.idle = idle or _Idle(ledger, _file_at(ledger.path))


def _file_at(path: str) -> tuple[int, int] | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino
