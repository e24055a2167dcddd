"""A receipt as a line of a timeline. A forwarded one may hold any JSON in any field."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime

from gatepost.core.templating import as_text
from gatepost.core.text import shorten
from gatepost.server.inbox import Receipt

EVENTS = """
    allowed-escape-hatch answered applied checkpoint claimed completed credential-issued credential-revoked
    decided entered joined logged-in notified opened paused pruned refused requested restored resumed
    reviewed revoked settled started test-review trusted unconfirmed undelivered warned
""".split()

_TONES = {
    **dict.fromkeys("allow approved granted legit passed resumed".split(), "good"),
    **dict.fromkeys("ask ambiguous warned requested allowed-escape-hatch".split(), "warn"),
    **dict.fromkeys("deny denied malicious blocked unresolved error failed refused paused".split(), "bad"),
}
_LONGEST_LINE = 400  # the row's fields have the rest


def tone(word: str) -> str:
    """A class of ours, so that no agent's word becomes one."""
    return _TONES.get(word, "plain")


def items(value: object) -> list[object]:
    if isinstance(value, list):
        return value
    return [value] if value else []


@dataclass(frozen=True)
class Row:
    receipt: Receipt

    def get(self, name: str) -> str:
        return as_text(self.receipt.get(name))

    @property
    def time(self) -> str:
        try:
            return datetime.fromisoformat(self.get("time")).astimezone(UTC).strftime("%Y-%m-%d %H:%M:%S UTC")
        except (ValueError, OverflowError):
            return shorten(self.get("time"), 40)

    @property
    def labels(self) -> list[str]:
        words = [self.get(name) for name in ("event", "outcome", "verdict", "answer", "cause")]
        if self.receipt.get("failed") is True:
            words.append("failed")
        return [shorten(word, 40) for word in words if word]

    @property
    def action(self) -> str:
        return shorten(self.get("action"), _LONGEST_LINE)

    @property
    def notes(self) -> list[str]:
        reasons = items(self.receipt.get("reasons"))[:5]
        notes = [as_text(each.get("message", each) if isinstance(each, dict) else each) for each in reasons]
        notes += [self.get(name) for name in ("name", "reason", "rationale", "error")]
        if by := self.get("by"):
            notes.append(f"By {by}")
        return [shorten(note, _LONGEST_LINE) for note in notes if note]

    @property
    def fields(self) -> list[tuple[str, str]]:
        return [(name, value) for name in self.receipt if name != "position" and (value := self.get(name))]
