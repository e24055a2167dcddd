"""`gatepost analyze --apply`: writes the safe fixes to Hermes' config, once a person agrees."""

from __future__ import annotations

import sys
import time
from collections.abc import Sequence
from pathlib import Path

import click

from gatepost.cli.output import iso_time
from gatepost.cli.person import confirm, open_ledger
from gatepost.core.errors import GatepostError
from gatepost.core.redact import MASK, redact
from gatepost.core.text import visible
from gatepost.hosts.setup.changes import Change, UnusableFile, apply, read
from gatepost.reports.daily_report import steps
from gatepost.reports.hermes_config import Advice
from gatepost.storage.ledger import receipts

_DIFF_COLOURS = {"+": "green", "-": "red", "@": "cyan"}


def apply_advice(advice: Advice, transcripts: Sequence[Path] = ()) -> None:
    if not advice.has_config:
        raise GatepostError("--apply needs the file to change, as in: --config ~/.hermes/config.yaml")
    changes = advice.changes()
    for fix in advice.left:
        click.echo(f"Left to you: {fix.title}")
    if not changes:
        click.echo("There is nothing to apply.")
        return
    diff = [line for change in changes for line in _redacted_diff(change)]
    for line in diff:
        click.secho(line, fg=_DIFF_COLOURS.get(line[0]))
    sections = [
        ("Diff", [] if sys.stdout.isatty() else diff),  # whoever confirms must have seen it
        ("Files", [str(change.path) for change in changes]),
        ("Fixes", [fix.title for fix in advice.fixes if fix not in advice.left]),
    ]
    _refuse_if_changed(changes)
    with open_ledger() as ledger:
        confirm(ledger, "", "Change Hermes' settings", sections)
        _refuse_if_changed(changes)
        for change in changes:
            backup = apply(change)
            applied = receipts.Applied(
                path=str(change.path.absolute()),
                backup=str(backup.absolute()) if backup else None,
                diff="\n".join(_redacted_diff(change)),
            )
            ledger.record("", applied)
            click.echo(visible(f"Wrote {change.path}" + (f" (backup: {backup.name})" if backup else "")))
    now = iso_time(time.time())
    # The same transcripts, or other agents' sessions would blur the comparison.
    again = steps.command("analyze", *(str(path.absolute()) for path in transcripts), "--compare", now)
    click.echo(f"Restart Hermes. After its next runs, see what changed: {again}")


def _redacted_diff(change: Change) -> list[str]:
    """The context may begin in the middle of a secret, which only the whole file shows to be one."""
    safe = set(redact(change.before or "").splitlines())
    lines = []
    for position, line in enumerate(change.diff()):
        mark, text = line[0], redact(line[1:])
        is_old_text = position > 1 and mark in " -"
        lines.append(visible((mark + (MASK if is_old_text and text not in safe else text)).expandtabs()))
    return lines


def _refuse_if_changed(changes: list[Change]) -> None:
    """Looks at all before any is written."""
    for change in changes:
        if read(change.path) != change.before:
            raise UnusableFile(change.path, "another program changed it meanwhile")
