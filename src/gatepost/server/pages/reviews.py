"""The test guard's receipts: findings, and a diff to colour."""

from __future__ import annotations

from dataclasses import dataclass

from gatepost.core.templating import as_text
from gatepost.server.pages.receipts import Row, items

_MOST_FINDINGS = 100
_MOST_LINES = 2000


@dataclass(frozen=True)
class Review:
    row: Row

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
