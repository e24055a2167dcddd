"""What the breakers remember about a session: one small row, so that a long session costs no more."""

from __future__ import annotations

import json
import time

from gatepost.ledger.fields import storable
from gatepost.ledger.store import Ledger
from gatepost.redact import redact
from gatepost.text import shorten

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_LONGEST_TASK = 4000


class Memory:
    """Load, change and save it inside one transaction. Every attribute is a JSON value."""

    def __init__(self) -> None:
        self.since = time.time()  # when a person last set it going
        self.task = ""
        self.ran = self.failed = self.refused = 0
        self.failures = 0  # in a row
        self.last_failure = ""
        self.streaks: dict[str, Sequence[Any]] = {}
        self.noes: list[list[Any]] = []
        self.retries = 0
        self.was_refused = False  # its latest call

    def start_afresh(self) -> None:
        """A person has stepped in. What they refused stays refused."""
        self.since, self.failures, self.retries, self.streaks = time.time(), 0, 0, {}

    def summary(self) -> str:
        minutes = max(0, round((time.time() - self.since) / 60))
        last = f" The last failure was `{self.last_failure}`." if self.failures else ""
        counts = f"{self.ran} calls ran, {self.failed} of them failed, and {self.refused} were refused"
        return f"{counts}; it has run alone for {minutes} min.{last}"


def load(ledger: Ledger, session: str) -> Memory:
    memory = Memory()
    for (body,) in ledger.execute("SELECT body FROM memories WHERE session = ?", [storable(session)]):
        vars(memory).update(json.loads(body))
    return memory


def save(ledger: Ledger, session: str, memory: Memory) -> None:
    ledger.execute(
        "INSERT OR REPLACE INTO memories VALUES (?, ?)", (storable(session), json.dumps(vars(memory)))
    )


def task_of(ledger: Ledger, session: str) -> str:
    return load(ledger, session).task


def note_prompt(ledger: Ledger, session: str, prompt: str) -> None:
    """New instructions are a change, so the loop breaker starts again."""
    with ledger.transaction():
        memory = load(ledger, session)
        memory.task, memory.streaks = shorten(redact(prompt[: 4 * _LONGEST_TASK]), _LONGEST_TASK), {}
        save(ledger, session, memory)
