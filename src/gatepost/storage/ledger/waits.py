"""Which requests a hook is waiting for. Each wait is a locked file, so it ends with its process."""

from __future__ import annotations

import fcntl
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path


@contextmanager
def holding(ledger_path: str, request_id: str, seconds: float) -> Iterator[None]:
    """A wait that cannot be shown goes ahead all the same."""
    folder, until = _folder(ledger_path), round(time.time() + seconds)
    with ExitStack() as held:
        with suppress(OSError):
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            for path, _, ended in _marks(folder):
                if ended < time.time():  # left by a hook that was killed
                    path.unlink(missing_ok=True)
            mark = folder / f"{until}-{os.urandom(4).hex()}-{request_id}"
            fcntl.flock(held.enter_context(mark.open("x")), fcntl.LOCK_EX)
            held.callback(mark.unlink, missing_ok=True)
        yield


def current(ledger_path: str) -> dict[str, float]:
    """When the last hook gives up, by request."""
    marks = _marks(_folder(ledger_path))
    return {request_id: until for path, request_id, until in marks if until > time.time() and _is_held(path)}


def _folder(ledger_path: str) -> Path:
    return Path(ledger_path).parent / "cache" / "waits"


def _marks(folder: Path) -> Iterator[tuple[Path, str, int]]:
    """Each with its request and its end, the earliest first."""
    for path in sorted(folder.glob("*-*-*")):
        until, _, request_id = path.name.split("-", 2)
        if until.isdecimal():
            yield path, request_id, int(until)


def _is_held(path: Path) -> bool:
    try:
        with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK)) as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False
