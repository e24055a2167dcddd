"""View models for receipts and test reviews. A forwarded receipt may hold any JSON in any field."""

from __future__ import annotations

from dataclasses import dataclass
from datetime import UTC, datetime

from gatepost.core.requests import answerer
from gatepost.core.templating import as_text
from gatepost.core.text import shorten
from gatepost.gate.messages import exposed_credential, rotate
from gatepost.reports.timeline import STOPPED, has_failed, why_failed
from gatepost.server.inbox import Receipt

_TONES = {
    **dict.fromkeys("allow approved granted legit passed resumed whole".split(), "good"),
    **dict.fromkeys("ask ambiguous warned requested allowed-escape-hatch acknowledged".split(), "warn"),
    **dict.fromkeys(
        "deny denied malicious blocked unresolved error failed refused paused exposed stopped".split(), "bad"
    ),
    **dict.fromkeys(("broken", "chain-flagged"), "bad"),
}
_UNLISTED = ("position", "links", "altered")
_LONGEST_LINE = 400  # the row's fields have the rest
_MOST_FINDINGS = 100
_MOST_LINES = 2000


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
    is_stopped: bool = False  # it allows a call that was then refused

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
        if self.is_stopped or has_failed(self.receipt):
            return [STOPPED if self.is_stopped else "failed"]
        words = [self.get(name) for name in ("event", "outcome", "verdict", "answer", "cause")]
        return [shorten(word, 40) for word in words if word]

    @property
    def action(self) -> str:
        return shorten(self.get("action"), _LONGEST_LINE)

    @property
    def notes(self) -> list[str]:
        if self.get("event") == "exposed":
            return [shorten(rotate(exposed_credential(self.receipt)), _LONGEST_LINE)]
        if self.get("event") == "policy-fetched":
            taken = f"{self.get('machine')} has version {self.get('version')}. {self.get('error')}"
            return [shorten(taken, _LONGEST_LINE)]
        if self.get("event") == "policy-published":
            return [shorten(f"Version {self.get('version')}, by {self.get('by')}", _LONGEST_LINE)]
        if self.is_stopped:
            return ["The policy had no objection, but the call was refused and did not run."]
        if has_failed(self.receipt):
            return [shorten(why_failed(self.receipt), _LONGEST_LINE)]
        reasons = items(self.receipt.get("reasons"))[:5]
        notes = [as_text(each.get("message", each) if isinstance(each, dict) else each) for each in reasons]
        notes += [self.get(name) for name in ("name", "problem", "reason", "rationale", "error")]
        if self.get("event") == "settled":
            notes.append("It happened." if self.receipt.get("happened") else "It did not happen.")
        if self.get("event") == "ended-late":
            again = " A repeat had started by then, so it may have run twice." * bool(self.get("ran_again"))
            notes.append(f"It ended as {self.get('status')} after it had been settled.{again}")
        if by := self.get("by"):
            how = "Under a grant by" if self.receipt.get("grants") else "By"
            notes.append(f"{how} {answerer(by, self.get('via'))}")
        return [shorten(note, _LONGEST_LINE) for note in notes if note]

    @property
    def rules(self) -> list[str]:
        reasons = [each for each in items(self.receipt.get("reasons"))[:5] if isinstance(each, dict)]
        return list(dict.fromkeys(filter(None, (as_text(each.get("rule")) for each in reasons))))

    def link(self, to: str) -> str:
        links = self.receipt.get("links")
        return as_text(links.get(to)) if isinstance(links, dict) else ""

    @property
    def fields(self) -> list[tuple[str, str]]:
        return [(name, value) for name in self.receipt if name not in _UNLISTED and (value := self.get(name))]


@dataclass(frozen=True)
class Review:
    row: Row
    project: str

    @property
    def findings(self) -> list[Row]:
        found = items(self.row.receipt.get("findings"))
        rows = [Row(each if isinstance(each, dict) else {"message": each}) for each in found[:_MOST_FINDINGS]]
        if (rest := len(found) - _MOST_FINDINGS) > 0:
            rows.append(Row({"message": f"And {rest:,} more, in the ledger."}))
        return rows

    @property
    def diff(self) -> list[tuple[str, str]]:
        return coloured(as_text(self.row.receipt.get("diff")))


def coloured(diff: str) -> list[tuple[str, str]]:
    """Each line with its class."""
    # Not splitlines(): a form feed or U+2028 must not begin what looks like a line of its own.
    lines = diff.removesuffix("\n").split("\n") if diff else []
    shown = [(_kind(lines, at), line.expandtabs(4)) for at, line in enumerate(lines[:_MOST_LINES])]
    if (rest := len(lines) - _MOST_LINES) > 0:
        shown.append(("hunk", f"And {rest:,} more lines, in the ledger."))
    return shown


def _kind(lines: list[str], at: int) -> str:
    if _begins_file(lines, at) or (at > 0 and _begins_file(lines, at - 1)):
        return "file"
    return {"+": "added", "-": "removed", "@": "hunk"}.get(lines[at][:1], "same")


def _begins_file(lines: list[str], at: int) -> bool:
    """All three lines, since a removed SQL comment also starts with three dashes."""
    return [line[:4] for line in lines[at : at + 3]] == ["--- ", "+++ ", "@@ -"]
