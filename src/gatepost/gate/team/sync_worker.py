"""The one background process that carries a machine's receipts to the server, and answers and policy back."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from gatepost.core.errors import PolicyError
from gatepost.gate.team import executions, policy, sync
from gatepost.gate.team.server import Server, ServerError, find_token
from gatepost.gate.team.sync_compare import compare
from gatepost.gate.team.sync_lock import lock_of, take_lock
from gatepost.storage.ledger import Ledger

_SECONDS_BETWEEN_ROUNDS = 1
_SECONDS_IDLE = 30
_SECONDS_OF_PATIENCE = 900  # with a server that is down, or a person who has yet to answer
_LONGEST_BACK_OFF = 15
_SECONDS_BETWEEN_COMPARISONS = 3600


def main(orders: Mapping[str, str]) -> None:
    path, url = orders["ledger"], orders["url"]

    def server() -> Server:
        return Server(url, find_token(os.environ, orders["token_file"]))

    while (file := _identity(path)) and (lock := take_lock(path, url)) is not None:
        with Ledger(path) as ledger:
            try:
                seen = _work(ledger, file, server, orders["cache"])
            finally:
                os.close(lock)
            # A hook that found the lock held a moment ago started nobody.
            if _identity(path) == file and ledger.last_seq() == seen:
                return


def _work(ledger: Ledger, file: int, current_server: Callable[[], Server], cache: str) -> int:
    """Until nothing has happened for a while, or the ledger is replaced. Returns the last row that it saw."""
    held: int | None = None
    seen, active, delay = -1, time.monotonic(), 0.0
    policy_is_due = active
    while _identity(ledger.path) == file:
        if (newest := ledger.last_seq()) != seen:
            seen, active = newest, time.monotonic()
        server, has_more = current_server(), False
        if time.monotonic() >= policy_is_due:
            with suppress(ServerError, PolicyError):  # neither holds up an answer or a receipt
                policy.refresh(cache, server)
                policy_is_due = time.monotonic() + policy.SECONDS_BETWEEN_FETCHES
        try:
            sync.deliver(ledger, server)
            executions.share_unknown(ledger, server, os.environ)
            has_more = sync.pull_answers(
                ledger, server
            )  # first, so that a refused receipt holds up no answer
            held, delay = sync.forward(ledger, server, held), _SECONDS_BETWEEN_ROUNDS
            _compare_if_due(ledger, server)
        except ServerError as error:
            if error.is_about_the_token:  # the next call brings whatever token there is by then
                break
            held, has_more = None, has_more or not error.is_final
            delay = min(2 * delay + 1, _LONGEST_BACK_OFF)
        if time.monotonic() - active > (_SECONDS_OF_PATIENCE if has_more else _SECONDS_IDLE):
            break
        time.sleep(delay)
    return seen


def _compare_if_due(ledger: Ledger, server: Server) -> None:
    """Forwarding would never notice an edit to an older row. The lock's date is that of the last look."""
    lock = Path(lock_of(ledger.path, server.url))
    with suppress(FileNotFoundError):
        if abs(time.time() - lock.stat().st_mtime) > _SECONDS_BETWEEN_COMPARISONS:
            compare(ledger, server)
            lock.touch()


def _identity(path: str) -> int:
    """0 if there is no such file."""
    try:
        return os.stat(path).st_ino
    except OSError:
        return 0
