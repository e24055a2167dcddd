"""A lock between threads and processes, which lasts no longer than its holder.

Each is one byte of a shared file, so any number cost one descriptor, and a forked child holds none.
"""

from __future__ import annotations

import errno
import fcntl
import os
import threading
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from weakref import WeakValueDictionary

from gatepost.core.digest import digest_of
from gatepost.core.threads import waiting

_SECONDS_BETWEEN_TRIES = 0.05
_guard = threading.Lock()
_descriptors: dict[str, int] = {}
_users: Counter[str] = Counter()
_locks: WeakValueDictionary[tuple[str, int], threading.Lock] = WeakValueDictionary()


@contextmanager
def alone(ledger: str, name: str) -> Iterator[None]:
    """Workers with the same call take turns, so that the second neither prompts nor parks."""
    file, byte = f"{os.path.realpath(ledger)}-locks", int(digest_of(name)[:15], 16)
    with _guard:
        among_threads = _locks.setdefault((file, byte), threading.Lock())
    with _opened(file) as descriptor, ExitStack() as held:
        with waiting():
            held.enter_context(among_threads)
            held.callback(fcntl.lockf, descriptor, fcntl.LOCK_UN, 1, byte)
            _lock(descriptor, byte)
        yield


def _lock(descriptor: int, byte: int) -> None:
    while True:
        try:
            fcntl.lockf(descriptor, fcntl.LOCK_EX, 1, byte)
            return
        except OSError as error:
            if error.errno != errno.EDEADLK:  # which is false: the kernel takes all our threads for one
                raise
            time.sleep(_SECONDS_BETWEEN_TRIES)


@contextmanager
def _opened(file: str) -> Iterator[int]:
    """Once for all threads: closing any descriptor of a file drops all the process's locks on it."""
    with _guard:
        if not _users[file]:
            _descriptors[file] = os.open(file, os.O_RDWR | os.O_CREAT, 0o600)
        _users[file] += 1
    try:
        yield _descriptors[file]
    finally:
        with _guard:
            _users[file] -= 1
            if not _users[file]:
                del _users[file]
                os.close(_descriptors.pop(file))


def _forget_other_threads() -> None:
    global _guard
    _guard = threading.Lock()
    _locks.clear()


os.register_at_fork(after_in_child=_forget_other_threads)
