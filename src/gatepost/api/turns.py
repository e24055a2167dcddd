"""A lock between processes, which lasts no longer than its holder."""

from __future__ import annotations

import fcntl
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def alone(path: str) -> Iterator[None]:
    """Workers with the same call take turns, so that the second neither prompts nor parks."""
    while True:
        with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "rb", buffering=0) as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            try:
                if os.fstat(lock.fileno()).st_nlink:  # else its last holder removed it, and it guards nothing
                    try:
                        yield
                    finally:
                        with suppress(FileNotFoundError):
                            os.unlink(path)
                    return
            finally:
                fcntl.flock(lock, fcntl.LOCK_UN)  # closing is not enough, if a child was forked meanwhile
