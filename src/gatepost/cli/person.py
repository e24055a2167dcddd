"""Shared by the commands for people: confirmation on the terminal, durations, and opening the ledger."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable

import click

from gatepost.core.causes import Cause
from gatepost.core.formatting import SECONDS_IN
from gatepost.core.locations import locate
from gatepost.core.text import visible
from gatepost.gate.approval import terminal
from gatepost.gate.approval.passkey_rule import ONLY_A_PASSKEY
from gatepost.gate.approval.prompt import Section, lay_out
from gatepost.gate.context import GateContext
from gatepost.policy.load import policy_in, requires_passkey
from gatepost.storage.ledger import Ledger, receipts

_WHY_NOT = {
    Cause.NOBODY_PRESENT: "this needs a person at a terminal, and there is none",
    Cause.UNANSWERED: "there was no answer",
    Cause.PERSON: "the code was not typed",
}


def open_ledger() -> Ledger:
    return Ledger(locate(os.environ).ledger)


def has_ledger() -> bool:
    return os.path.exists(locate(os.environ).ledger)


def confirm(
    ledger: Ledger, session: str, title: str, sections: Iterable[Section], covers: Collection[str] = ()
) -> str:
    """Returns only if a person typed the code, with any of `covers` that followed it. Otherwise exits 126."""
    timeout = policy_in(locate(os.environ).policy).approvals.timeout
    answer = terminal.confirm(lay_out(title, sections), timeout, covers)
    if answer.refusal:
        ledger.record(session, receipts.Unconfirmed(title, answer.refusal, answer.detail))
        why = _WHY_NOT.get(answer.refusal) or answer.detail.get("error")
        click.echo(visible(f"gatepost: nothing was changed: {why}."), err=True)
        raise click.exceptions.Exit(126)
    return str(answer.detail.get("cover", ""))


def refuse_where_only_passkeys_approve() -> None:
    """For a command that would get round the requirement, with no more than a terminal."""
    if requires_passkey(locate(os.environ)):
        click.echo(f"gatepost: {ONLY_A_PASSKEY}. For this command, turn that off in your policy.", err=True)
        raise click.exceptions.Exit(126)


def spell_duration(seconds: float) -> str:
    """In its largest unit, rounded."""
    unit = next((unit for unit, size in SECONDS_IN.items() if seconds >= size * 2 or seconds == size), "s")
    return f"{max(0, round(seconds / SECONDS_IN[unit]))}{unit}"


def team_url() -> str:
    """Empty outside a team, and with a broken policy."""
    with GateContext(os.environ, "/") as context:
        return context.known_policy().team.url
