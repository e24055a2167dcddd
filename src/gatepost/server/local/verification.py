"""Incremental verification of the hash chain in a background thread, with a periodic full pass."""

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
class _Verified:
    chain: Chain
    rows: int
    head: str
    problem: str | None = None
    sound_head: str | None = None  # the newest that was ever sound; the chain must go on holding it
    full_pass: float = -math.inf


class ChainWatch:
    def __init__(self, path: str) -> None:
        self._path = path
        self._lock = threading.Lock()
        self._worker: threading.Thread | None = None
        self._verified: _Verified | None = None
        self._failure: LedgerError | None = None
        self._wanted = -math.inf  # when a person last asked for a full pass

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
        verified = self._verified_of(chain)
        rows = max(verified.rows, last_seq - chain.anchor_seq)
        began = None if verified.full_pass == -math.inf else verified.full_pass
        return ChainView(
            *(chain.id, "", os.uname().nodename, rows, verified.head, verified.problem),
            state="broken"
            if verified.problem
            else "whole"
            if began and verified.rows == rows
            else "unchecked",
            checked_at=began,
            checked_rows=verified.rows,
            checked=_describe(verified, rows),
        )

    def check_again(self, ledger: Ledger) -> bool:
        """From the first row. Returns whether that has ended."""
        self._wanted = time.time()
        return (self.status(ledger).checked_at or 0) >= self._wanted

    def _verified_of(self, chain: Chain) -> _Verified:
        verified = self._verified
        return verified if verified and verified.chain == chain else _Verified(chain, 0, chain.anchor_hash)

    def _work(self) -> None:
        try:
            with Ledger(self._path) as ledger:
                self._failure = None
                self._verified = self._check(ledger)
        except LedgerError as error:
            self._failure = error

    def _check(self, ledger: Ledger) -> _Verified:
        chain, last_seq = ledger.chain(), ledger.last_seq()
        verified, now = self._verified_of(chain), time.time()
        if self._wanted <= verified.full_pass <= now < verified.full_pass + SECONDS_BETWEEN_FULL_PASSES:
            if verified.problem:
                return verified
            seq = chain.anchor_seq + verified.rows
            if queries.has_row(ledger, seq, verified.head):
                _, rows, head, problem = verify(
                    Chain(chain.id, seq, verified.head), ledger.rows(seq), last_seq
                )
                return replace(
                    verified, rows=verified.rows + rows, head=head, problem=problem, sound_head=head
                )
        _, rows, head, problem = ledger.verify(verified.sound_head)
        return _Verified(chain, rows, head, problem, verified.sound_head if problem else head, now)


def _describe(verified: _Verified, total: int) -> str:
    if verified.full_pass == -math.inf:
        return f"Not verified yet: its {total:,} rows are being checked."
    when = time.strftime("%H:%M UTC", time.gmtime(verified.full_pass))
    checked = f"Verified from the first row at {when}, and newer rows once each since."
    left = 0 if verified.problem else total - verified.rows
    return f"{checked} The newest {left:,} are not verified yet." if left > 0 else checked
