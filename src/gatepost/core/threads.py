"""What the threads of one process agree on: how many do the gate's work at once, and when a fork is safe."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable

MOST_AT_WORK = 4
_SECONDS_TO_FREE_A_SLOT = 0.25
_SECONDS_A_FORK_WAITS_FOR_WORK = 10.0


class NoFork:
    """A `with` block that no other thread forks in. Many threads may be in one, and it may be nested."""

    def __init__(self) -> None:
        self._entrance = threading.RLock()
        self._depths: dict[int, int] = {}

    def __enter__(self) -> None:
        if (me := threading.get_ident()) in self._depths:
            self._depths[me] += 1
        else:
            with self._entrance:
                self._depths[me] = 1

    def __exit__(self, *_: object) -> None:
        if (depth := self._depths.get(me := threading.get_ident(), 0)) > 1:
            self._depths[me] = depth - 1
        else:
            self._depths.pop(me, None)

    def register(self, then: Callable[[], object] = lambda: None, seconds: float = float("inf")) -> None:
        """From now on a fork waits that long for the blocks to end, and calls `then` before it goes on."""

        def before() -> None:
            self._entrance.acquire()
            deadline = time.monotonic() + seconds
            while set(self._depths) - {threading.get_ident()} and time.monotonic() < deadline:
                time.sleep(0.001)
            then()

        def in_child() -> None:
            self._entrance, me = threading.RLock(), threading.get_ident()
            self._depths = {me: self._depths[me]} if me in self._depths else {}

        os.register_at_fork(
            before=before, after_in_parent=lambda: self._entrance.release(), after_in_child=in_child
        )


class _Slots:
    """A few threads work and the rest queue, so that a burst runs out of neither files nor time limits."""

    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self._queue, self._freed = threading.Lock(), threading.Lock()
        self._holders: dict[int, None] = {}  # the oldest first

    def take(self) -> None:
        with self._queue:
            while len(holders := list(self._holders)) >= MOST_AT_WORK:
                if not self._freed.acquire(timeout=_SECONDS_TO_FREE_A_SLOT):
                    self._holders.pop(holders[0], None)  # it waits for something, perhaps for this thread
            self._holders[threading.get_ident()] = None

    def give_back(self) -> None:
        self._holders.pop(threading.get_ident(), None)
        try:
            self._freed.release()
        except RuntimeError:  # already signalled
            return


class _Mode:
    """A `with` block in which this thread works, or does not."""

    def __init__(self, works: bool) -> None:
        self._works = works

    def __enter__(self) -> None:
        self._worked = is_working()
        _set_working(self._works)

    def __exit__(self, *_: object) -> None:
        _set_working(self._worked)


using_sqlite = NoFork()
"""A child would inherit SQLite's mutexes, and its belief that it holds locks which are its parent's."""

unforked = NoFork()
"""For the rest of the gate's work: a child would inherit half-done imports, file locks and git's pipes."""

_slots = _Slots()
_this_thread = threading.local()


def working() -> _Mode:
    """For the gate's own work in an application. It queues, and forks wait for it."""
    return _Mode(True)


def waiting() -> _Mode:
    """For a wait within that work, as for a person. It holds up neither other calls nor a fork."""
    return _Mode(False)


def is_working() -> bool:
    return getattr(_this_thread, "works", False)


def _set_working(works: bool) -> None:
    if works == is_working():
        return
    if works:
        _slots.take()
        unforked.__enter__()
    else:
        unforked.__exit__()
        _slots.give_back()
    _this_thread.works = works


def prepare_for_forks() -> None:
    """Call it after importing the ledger and `logging`. Their hooks then run later, as work needs both."""
    unforked.register(seconds=_SECONDS_A_FORK_WAITS_FOR_WORK)
    os.register_at_fork(after_in_child=_slots.reset)
