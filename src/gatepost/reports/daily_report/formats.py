"""The report as JSON, and its summary as terminal text, Markdown and HTML."""

from __future__ import annotations

import textwrap
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import click

from gatepost.core.formatting import count, iso
from gatepost.core.redact import redact_value
from gatepost.core.text import shorten
from gatepost.reports.daily_report import steps
from gatepost.reports.daily_report.model import DailyReport
from gatepost.reports.daily_report.summary import Item, Summary
from gatepost.reports.render.escape import markdown, markdown_block, markdown_code
from gatepost.reports.session_changes import ChangedFile, SessionChanges

_INDENT = "    "
_FILES_SHOWN = 8
_DIFF_LINES_SHOWN = 16  # for a session; a diff that does not fit is folded to its counts
_COLOURS = {"added": "green", "removed": "red", "hunk": "cyan"}


def as_json(report: DailyReport) -> dict[str, object]:
    """No list is cut."""
    needs = steps.needs(report)
    return {
        "time": iso(report.now),
        "since": iso(report.since),
        "session": redact_value(report.session),
        "is_on_record": report.is_on_record,
        "needs_a_person": bool(needs),
        "needs": needs,
        "inbox": redact_value(report.inbox) or None,
        "team_error": redact_value(report.team_error) or None,
        "sessions": _rows(report.sessions, steps.for_session),
        "changes": list(map(_changes, report.changes)),
        "requests": _rows(report.requests, lambda each: steps.for_request(each, report.needs_a_passkey)),
        "unknown": _rows(report.unknown, steps.for_unknown),
        "pauses": _rows(report.pauses, steps.for_pause),
        "refusals": _rows(report.refusals, steps.for_session),
        "reviews": _rows(report.reviews, steps.for_review),
        "unproven": _rows(report.unproven, steps.for_ending),
        "hatch_uses": _rows(report.overrides, lambda _: []),
        "errors": _rows(report.errors, steps.for_error),
        "losses": _rows(report.losses, steps.for_loss),
        "exposed": _rows(report.exposed, steps.for_session),
        "not_saved": _rows(report.not_saved, lambda _: []),
        "unsupervised": _rows(report.unsupervised, lambda _: []),
        "proposals": _rows(report.proposals, lambda _: []),
        "checkpoints": _rows(report.checkpoints, steps.for_checkpoint),
    }


def _rows(rows: Sequence[Any], commands: Callable[[Any], list[str]]) -> list[dict[str, object]]:
    return [
        {key: iso(value) if key == "time" else redact_value(value) for key, value in row._asdict().items()}
        | {"commands": commands(row)}
        for row in rows
    ]


def _changes(changes: SessionChanges) -> dict[str, object]:
    [row] = _rows([changes._replace(files=(), commits=(), irreversible=())], steps.for_changes)
    return row | {
        "files": [each._asdict() for each in changes.files],
        "commits": [each._asdict() for each in changes.commits],
        "irreversible": [each._asdict() for each in changes.irreversible],
    }


def as_text(summary: Summary, width: int) -> Iterator[str]:
    """Styled lines. A command is never cut or wrapped, so that it can be pasted."""
    yield click.style(summary.title, bold=True)
    for line in textwrap.wrap(summary.verdict, width):
        yield click.style(line, fg="red" if summary.needs_a_person else "green")
    if summary.inbox:
        yield f"Inbox: {summary.inbox}"
    for section in summary.sections:
        yield ""
        yield click.style(section.title, bold=True, fg="yellow" if section.is_urgent else None)
        for item in section.items:
            yield from _item_lines(item, width, summary.is_whole)
        if section.more:
            yield f"  and {section.more:,} more: {click.style(section.rest, fg='cyan')}"


def _item_lines(item: Item, width: int, is_whole: bool) -> Iterator[str]:
    text = shorten(item.text, max(20, width - len(item.label) - 4))
    yield f"  {click.style(item.label, bold=True)}  {text}".rstrip()
    yield from (shorten(f"{_INDENT}{label:<9}{fact}", width) for label, fact in item.facts)
    yield from _file_lines(item.files, width, is_whole)
    for line in textwrap.wrap(item.detail, width - len(_INDENT), max_lines=3, placeholder=" …"):
        yield _INDENT + click.style(line, dim=True)
    yield from (_INDENT + click.style(line, fg="cyan") for line in item.change.splitlines())
    commands = [f"$ {click.style(command, fg='cyan')}" for command in item.commands]
    if len(click.unstyle(together := "   ".join(commands))) + len(_INDENT) <= width:
        commands = [together] if commands else []
    yield from (_INDENT + command for command in commands)


def _file_lines(files: Sequence[ChangedFile], width: int, is_whole: bool) -> Iterator[str]:
    """A diff stands behind a bar, so that none of its lines can pose as a command of ours."""
    shown = files if is_whole or len(files) <= _FILES_SHOWN + 1 else files[:_FILES_SHOWN]
    room = _DIFF_LINES_SHOWN
    for file in shown:
        yield f"{_INDENT}{file.change:<9}{file.path}  {click.style(_about(file), dim=True)}"
        if is_whole or len(file.lines) <= room:
            room -= len(file.lines)
            for kind, line in file.lines:
                text = shorten(line, width - len(_INDENT) - 4)
                yield f"{_INDENT}  │ {click.style(text, fg=_COLOURS.get(kind))}"
            if file.lines_left_out:
                yield f"{_INDENT}  and {count(file.lines_left_out, 'more line')}"
    if rest := len(files) - len(shown):
        yield f"{_INDENT}and {count(rest, 'more file')}"


def _about(file: ChangedFile) -> str:
    counts = [f"+{file.added:,}" * bool(file.added), f"-{file.removed:,}" * bool(file.removed)]
    return " ".join(filter(None, [*counts, file.note, "(unsure)" * (not file.is_sure)]))


def as_markdown(summary: Summary) -> str:
    lines = [f"# {markdown(summary.title)}", "", markdown(summary.verdict)]
    for section in summary.sections:
        lines += ["", f"## {markdown(section.title)}", ""]
        for item in section.items:
            lines.append(f"- **{markdown(item.label)}** {markdown_code(item.text)}".rstrip())
            lines += [f"  - {label} {markdown_code(fact)}" for label, fact in item.facts]
            lines += [f"  - {f.change} {markdown_code(f.path)} {markdown(_about(f))}" for f in item.files]
            lines += [f"  - {markdown(item.detail)}"] if item.detail else []
            lines += [f"  - Run {markdown_code(command)}" for command in item.commands]
            lines += ["", textwrap.indent(markdown_block(item.change), "  "), ""] if item.change else []
        if section.more:
            lines.append(f"- and {section.more:,} more: {markdown_code(section.rest)}")
    return "\n".join(lines)


def as_html(summary: Summary) -> str:
    from gatepost.reports.render.html import render  # only a page waits for Jinja

    return render("daily_report.html", summary=summary)
