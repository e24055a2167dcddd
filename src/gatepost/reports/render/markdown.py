"""An analysis as Markdown, for an issue or a pull request."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from gatepost.reports.render import summary
from gatepost.reports.render.comparison import Comparison, compare
from gatepost.reports.render.escape import markdown, markdown_block, markdown_code
from gatepost.reports.results import Analysis, Diagnosis, Evidence, Fix, Replay

_PATTERNS = 8


def as_markdown(analysis: Analysis) -> str:
    comparison = compare(analysis)
    sections: dict[str, Iterable[str]] = {
        "Before and after": _comparison(comparison) if comparison else [],
        "Root cause" if analysis.root_cause else "Summary": [
            markdown(summary.headline(analysis)),
            f"{summary.totals(analysis)}. {markdown(summary.scope(analysis))}",
        ],
        "Rotate these credentials": [
            _list(
                f"{markdown(summary.exposed(each))} At {markdown_code(summary.place(each))}"
                for each in analysis.exposed
            )
        ],
        "Findings": [block for diagnosis in analysis.findings for block in _finding(diagnosis)],
        "Fixes, best first": [block for ranked in enumerate(analysis.fixes, 1) for block in _fix(*ranked)],
        "Traps in the config": [
            _list(
                f"{markdown_code(trap.key)} in {markdown_code(summary.place(trap))}: {markdown(trap.message)}"
                for trap in analysis.traps
            )
        ],
        "What no config change fixes": [_list(map(markdown, analysis.no_fix))],
        "Replay": _replay(analysis.replay) if analysis.replay.judged else [],
        "Skipped": [_list(f"{markdown(what)}: {times:,}" for what, times in analysis.skipped.items())],
    }
    blocks = ["# Gatepost trace analysis"]
    for title, section in sections.items():
        if body := list(filter(None, section)):
            blocks += [f"## {title}", *body]
    return "\n\n".join(blocks) + "\n"


def _list(items: Iterable[str]) -> str:
    return "\n".join(f"- {item}" for item in items)


def _comparison(comparison: Comparison) -> Iterator[str]:
    yield comparison.verdict
    rows = (
        f"| {markdown(row.label)} | {row.before} | {row.after} | {row.change} |" for row in comparison.rows
    )
    yield "\n".join(("| Measure | Before | After | Change |", "|---|--:|--:|--:|", *rows))


def _finding(diagnosis: Diagnosis) -> Iterator[str]:
    yield f"### {markdown(diagnosis.title)}"
    yield f"**{summary.extent(diagnosis)}.** {markdown(diagnosis.explanation)}".rstrip()
    patterns, rest = summary.most_frequent(diagnosis, _PATTERNS)
    if patterns:
        listed = ", ".join(f"{markdown_code(pattern)} ({times:,})" for pattern, times in patterns)
        yield f"Most often: {listed} {rest}".rstrip()
    yield _evidence(diagnosis.evidence)


def _evidence(pieces: list[Evidence]) -> str:
    return _list(
        f"At {markdown_code(summary.place(piece))}"
        + (f": {markdown_code(piece.call)}" if piece.call else "")
        + (f" → {markdown_code(piece.text)}" if piece.text else "")
        for piece in pieces
    )


def _fix(rank: int, fix: Fix) -> Iterator[str]:
    yield f"### {rank}. {markdown(fix.title)}"
    yield f"**{summary.gain(fix)}.**" + (f" In {markdown_code(fix.file)}:" if fix.file else "")
    yield markdown_block(fix.change)
    facts = {"Basis": fix.basis, "Risk": fix.risk, "Limited by": fix.limited_by}
    yield _list(f"{label}: {markdown(text)}" for label, text in facts.items() if text)


def _replay(replay: Replay) -> Iterator[str]:
    yield f"Policy: {markdown(replay.policy)}"
    yield summary.replayed(replay)
    yield markdown(replay.note)
    groups = {
        "Would pass": replay.passing,
        "Would be stopped": replay.stopping,
        "Refused on purpose": replay.refused,
    }
    for title, pieces in groups.items():
        if pieces:
            yield f"### {title}"
            yield _evidence(pieces)
