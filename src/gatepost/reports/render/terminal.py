"""An analysis on a terminal: the cause and the fixes first, and one piece of evidence for each finding."""

from __future__ import annotations

from rich.console import Console
from rich.table import Table
from rich.text import Text

from gatepost.core.text import shorten, visible
from gatepost.reports.render import summary
from gatepost.reports.render.comparison import Comparison, compare
from gatepost.reports.results import Analysis, Diagnosis, Evidence, Exposure, Fix, Replay

_PATTERNS = 3
_EXAMPLES = 3
_LONGEST_CALL = 150
_TRENDS = {"better": "green", "worse": "red", "": "dim"}


def print_analysis(analysis: Analysis, console: Console) -> None:
    out = _Printer(console)
    if comparison := compare(analysis):
        _comparison(out, comparison)
    out.say(("Root cause: " if analysis.root_cause else "") + summary.headline(analysis), "bold")
    out.say(summary.totals(analysis) + ".")
    _exposed(out, analysis.exposed)
    if analysis.findings:
        out.heading("Findings")
        for diagnosis in analysis.findings:
            _finding(out, diagnosis)
    if analysis.fixes:
        out.heading("Fixes, best first")
        for rank, fix in enumerate(analysis.fixes, 1):
            _fix(out, rank, fix)
    if analysis.traps:
        out.heading("Traps in the config")
        for trap in analysis.traps:
            out.say(f"{trap.key}: {trap.message}", lead="- ")
            out.verbatim(f"  {visible(summary.place(trap))}", "dim")
    if analysis.no_fix:
        out.heading("What no config change fixes")
        for text in analysis.no_fix:
            out.say(text, lead="- ")
    if analysis.replay.judged:
        _replay(out, analysis.replay)
    console.print()
    out.say(summary.scope(analysis), "dim")
    if analysis.skipped:
        out.say(
            "Skipped: " + "; ".join(f"{what} ({n:,})" for what, n in analysis.skipped.items()) + ".", "dim"
        )


class _Printer:
    """Prints only `Text`, in which rich reads no markup, whatever the console's settings."""

    def __init__(self, console: Console) -> None:
        self.console = console

    def heading(self, title: str) -> None:
        self.console.print()
        self.say(title, "bold underline")

    def say(self, words: str, style: str = "", *, lead: str = "") -> None:
        """Wraps under the end of `lead`, unless the console has no edge."""
        if not words:
            return
        text = Text(visible(words), style)
        width = max(20, self.console.width - len(lead))
        for line in [text] if self.console.soft_wrap else text.wrap(self.console, width):
            line.rstrip()
            self.console.print(Text(lead) + line, soft_wrap=True)
            lead = " " * len(lead)

    def verbatim(self, text: str, style: str) -> None:
        """Neither indented nor wrapped, so that it can be copied."""
        for line in text.split("\n"):
            self.console.print(Text(visible(line), style), soft_wrap=True)


def _comparison(out: _Printer, comparison: Comparison) -> None:
    out.say(comparison.verdict, "bold")
    table = Table("", box=None, pad_edge=False)
    for title in ("Before", "After", "Change"):
        table.add_column(title, justify="right", no_wrap=True)
    for row in comparison.rows:
        cells = (Text(visible(cell)) for cell in (row.label, row.before, row.after))
        table.add_row(*cells, Text(row.change, _TRENDS[row.trend]))
    out.console.print(table, soft_wrap=False)
    out.console.print()


def _exposed(out: _Printer, exposed: list[Exposure]) -> None:
    if exposed:
        out.heading("Rotate these credentials")
    for exposure in exposed:
        out.say(summary.exposed(exposure), "red", lead="- ")
        out.verbatim(f"  {visible(summary.place(exposure))}", "dim")


def _finding(out: _Printer, diagnosis: Diagnosis) -> None:
    out.say(diagnosis.title, "bold", lead="- ")
    out.say(f"{summary.extent(diagnosis)}. {diagnosis.explanation}", lead="  ")
    patterns, rest = summary.most_frequent(diagnosis, _PATTERNS)
    if patterns:
        listed = ", ".join(f"{shorten(pattern, _LONGEST_CALL)} ({times:,})" for pattern, times in patterns)
        out.say(f"Most often: {listed} {rest}".rstrip(), lead="  ")
    for piece in diagnosis.evidence[:1]:
        _evidence(out, piece, "Example")


def _evidence(out: _Printer, piece: Evidence, label: str) -> None:
    out.say(f"{label}: {shorten(piece.call or piece.text, _LONGEST_CALL)}", lead="  ")
    out.verbatim(f"  {visible(summary.place(piece))}", "dim")


def _fix(out: _Printer, rank: int, fix: Fix) -> None:
    if rank > 1:
        out.console.print()
    lead = f"{rank}. "
    under = " " * len(lead)
    out.say(fix.title, "bold", lead=lead)
    out.say(f"{summary.gain(fix)}.", "green", lead=under)
    for label, text in (("Basis", fix.basis), ("Risk", fix.risk), ("Limited by", fix.limited_by)):
        out.say(text and f"{label}: {text}", lead=under)
    if fix.file:
        out.verbatim(f"{under}In {visible(fix.file)}:", "")
    out.console.print()
    out.verbatim(fix.change.strip("\n"), "cyan")


def _replay(out: _Printer, replay: Replay) -> None:
    out.heading("Replay")
    out.say(f"Policy: {replay.policy}")
    out.say(summary.replayed(replay))
    for piece in replay.stopping[:_EXAMPLES]:
        _evidence(out, piece, "Would stop")
    for piece in replay.refused[:_EXAMPLES]:
        _evidence(out, piece, "Refused on purpose")
    out.say(replay.note, "dim")
