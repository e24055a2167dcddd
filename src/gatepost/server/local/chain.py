"""The chain's status for a page: new rows are verified at each look, and all rows now and then."""

from __future__ import annotations

import math
import os
import threading
import time
from dataclasses import dataclass, replace

from gatepost.server.inbox import ChainView
from gatepost.storage.ledger import Ledger, LedgerError, queries
from gatepost.storage.ledger.chain import Chain, verify

SECONDS_BETWEEN_FULL_PASSES = 900
SECONDS_TO_WAIT = 0.25  # a longer pass goes on behind the page


@dataclass(frozen=True)
class _Known:
    chain: Chain
    rows: int
    head: str
    problem: str | None = None
    best_head: str | None = None  # the newest that was ever sound; the chain must go on holding it
    full_pass: float = -math.inf


class ChainWatch:
    def __init__(self, path: str) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._worker: threading.Thread | None = None
        self._known: _Known | None = None
        self._failure: LedgerError | None = None

    def status(self, ledger: Ledger) -> ChainView:
        chain, last_seq = ledger.chain(), ledger.last_seq()
        with self._lock:
            if not self._worker or not self._worker.is_alive():
                self._worker = threading.Thread(target=self._work, name="verify", daemon=True)
                self._worker.start()
            worker = self._worker
        worker.join(SECONDS_TO_WAIT)
        if failure := self._failure:
            raise failure
        known = self._known_of(chain)
        checked = _what_was_checked(known, last_seq - chain.anchor_seq)
        return ChainView(chain.id, "", os.uname().nodename, known.rows, known.head, known.problem, checked)

    def _known_of(self, chain: Chain) -> _Known:
        known = self._known
        return known if known and known.chain == chain else _Known(chain, 0, chain.anchor_hash)

    def _work(self) -> None:
        try:
            with Ledger(self._path) as ledger:
                self._failure = None
                self._known = self._check(ledger)
        except LedgerError as error:
            self._failure = error

    def _check(self, ledger: Ledger) -> _Known:
        chain, last_seq = ledger.chain(), ledger.last_seq()
        known, now = self._known_of(chain), time.time()
        if 0 <= now - known.full_pass < SECONDS_BETWEEN_FULL_PASSES:
            if known.problem:
                return known
            seq = chain.anchor_seq + known.rows
            if queries.has_row(ledger, seq, known.head):
                _, rows, head, problem = verify(Chain(chain.id, seq, known.head), ledger.rows(seq), last_seq)
                return replace(known, rows=known.rows + rows, head=head, problem=problem, best_head=head)
        _, rows, head, problem = ledger.verify(known.best_head)
        return _Known(chain, rows, head, problem, known.best_head if problem else head, now)


def _what_was_checked(known: _Known, total: int) -> str:
    if known.full_pass == -math.inf:
        return f"Not verified yet: its {total:,} rows are being checked."
    when = time.strftime("%H:%M UTC", time.gmtime(known.full_pass))
    checked = f"Verified from the first row at {when}, and newer rows once each since."
    left = 0 if known.problem else total - known.rows
    return f"{checked} The newest {left:,} are not verified yet." if left > 0 else checked
