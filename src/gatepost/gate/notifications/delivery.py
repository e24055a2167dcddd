"""The background process: it tries every service once, side by side, and records how each went."""

from __future__ import annotations

import math
import os
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from gatepost.core.installation import how_to_add
from gatepost.gate.notifications import services
from gatepost.gate.notifications.dispatch import service_of
from gatepost.storage.ledger import Ledger, LedgerError
from gatepost.storage.ledger.receipts import Notified

_SECONDS_TO_RECORD = 10


def main(orders: dict[str, Any]) -> None:
    # The kernel ends the process then, whatever it is stuck in.
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.pthread_sigmask(signal.SIG_UNBLOCK, [signal.SIGALRM])
    signal.alarm(math.ceil(orders["seconds"]) + _SECONDS_TO_RECORD)
    deliver(orders)
    os._exit(0)  # an ordinary exit would wait for Apprise's threads


def deliver(orders: dict[str, Any]) -> None:
    began = time.monotonic()
    for url, error in _attempts(orders["urls"], orders["title"], orders["body"], orders["seconds"]):
        seconds = round(time.monotonic() - began, 3)
        receipt = Notified(orders["about"], service_of(url), not error, seconds, error, orders["held_back"])
        with suppress(LedgerError), Ledger(orders["ledger"]) as ledger:
            ledger.record(orders["session"], receipt)


def _attempts(urls: list[str], title: str, body: str, seconds: float) -> Iterator[tuple[str, str]]:
    """Each URL with its error, as it ends."""
    deadline = time.monotonic() + seconds
    try:
        loaded = {url: services.load(url) for url in urls}
    except ImportError:
        missing = f"{services.MISSING} {how_to_add('notify')}"
        yield from ((url, missing) for url in urls)
        return
    ended: SimpleQueue[tuple[str, str]] = SimpleQueue()

    def attempt(url: str) -> None:
        ended.put((url, services.send(loaded[url], title, body) if loaded[url] else services.UNUSABLE))

    for url in loaded:
        threading.Thread(target=attempt, args=[url], daemon=True).start()
    waiting = list(loaded)
    with suppress(Empty):
        while waiting:
            url, error = ended.get(timeout=max(0, deadline - time.monotonic()))
            waiting.remove(url)
            yield url, error
    yield from ((url, f"no answer within {seconds:g} s") for url in waiting)
