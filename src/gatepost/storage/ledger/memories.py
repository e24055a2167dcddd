"""What the breakers remember about a session: one small row, so that a long session costs no more."""

from __future__ import annotations

import json
import re
import time

from gatepost.core.lean import digest_of, json_writer
from gatepost.core.redact import redact
from gatepost.core.text import shorten
from gatepost.storage.ledger.fields import storable
from gatepost.storage.ledger.store import Ledger

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence
    from typing import Any

_LONGEST_TASK = 4000
_PROMPTS_REMEMBERED = 20
_compact = json_writer(separators=(",", ":"))
# An application mostly loads what it has just saved, and need not decode that.
_last_saved: list[tuple[str | None, dict[str, Any]]] = [(None, {})]


class Memory:
    """Load, change and save it inside one transaction. Each attribute is JSON, and never changed in place."""

    def __init__(self) -> None:
        self.since = time.time()  # when a person last set it going
        self.task = ""
        self.prompts: list[str] = []  # digests of the latest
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
    """Raises one of `MISSHAPEN` if the row is damaged."""
    memory = Memory()
    for (body,) in ledger.execute("SELECT body FROM memories WHERE session = ?", [storable(session)]):
        saved_body, members = _last_saved[0]
        vars(memory).update(members if body == saved_body else _decode(body))
    return memory


def _decode(body: str) -> dict[str, Any]:
    members = vars(Memory())
    for name, value in json.loads(body).items():
        if name in members and not isinstance(value, int | float if name == "since" else type(members[name])):
            raise TypeError(name)
        members[name] = value
    return members


def save(ledger: Ledger, session: str, memory: Memory) -> None:
    body = _compact(vars(memory))
    ledger.execute(
        "INSERT INTO memories VALUES (?, ?) ON CONFLICT (session) DO UPDATE SET body = excluded.body",
        (storable(session), body),
    )
    _last_saved[0] = body, vars(memory).copy()


def task_of(ledger: Ledger, session: str) -> str:
    return load(ledger, session).task


def note_prompt(ledger: Ledger, session: str, prompt: str, is_attended: bool | None) -> None:
    """A person's prompt is a change, so the loop breaker starts again. A schedule's is none.

    Where the host does not say which it is, a person's is one that is new in more than its numbers.
    """
    words = digest_of(re.sub(r"\d+", "", prompt))[:16]
    with ledger.transaction():
        memory = load(ledger, session)
        if is_attended or (is_attended is None and words not in memory.prompts):
            memory.streaks = {}
        memory.task = shorten(redact(prompt[: 4 * _LONGEST_TASK]), _LONGEST_TASK)
        memory.prompts = [*(each for each in memory.prompts if each != words), words][-_PROMPTS_REMEMBERED:]
        save(ledger, session, memory)
