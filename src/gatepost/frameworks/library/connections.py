"""Open ledgers, which all gates and threads share: opening one costs more than a whole call."""

from __future__ import annotations

import atexit
import os
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from gatepost.core.threads import prepare_for_forks, working
from gatepost.gate.context import GateContext
from gatepost.storage.ledger import Ledger

MOST_IDLE = 16
File = tuple[int, int]
_idle: deque[tuple[Ledger, File | None]] = deque()


@contextmanager
def connected(context: GateContext) -> Iterator[GateContext]:
    """Queues for a turn to work, with a ledger at hand."""
    with working(), _lent(context):
        yield context


@contextmanager
def _lent(context: GateContext) -> Iterator[None]:
    """Lends `post` the latest idle ledger, unless that is another file, or one that was deleted."""
    lent, file = _take_idle() or (None, None)
    if lent and file and file == _file_at(context.locations.ledger):
        context.use_ledger(lent)
    elif lent:
        lent.close()
    try:
        yield
    finally:
        ledger = context.give_up_ledger()
        if ledger and len(_idle) < MOST_IDLE:
            _idle.append((ledger, file if ledger is lent else _file_at(ledger.path)))
        elif ledger:
            ledger.close()


def _take_idle() -> tuple[Ledger, File | None] | None:
    try:
        return _idle.pop()
    except IndexError:
        return None


def _close_idle() -> None:
    while idle := _take_idle():
        idle[0].close()


def _file_at(path: str) -> File | None:
    try:
        status = os.stat(path)
    except OSError:
        return None
    return status.st_dev, status.st_ino


prepare_for_forks()
atexit.register(_close_idle)
