"""A session on record, by the start of its id."""

from __future__ import annotations

import os
from contextlib import suppress

import click

from gatepost.core.locations import locate
from gatepost.core.text import visible
from gatepost.storage.ledger import Ledger, LedgerError, queries
from gatepost.storage.ledger.fields import storable

_SHORTEST = 8  # or a slip such as `s1` could undo `s10`


def whole_id(typed: str | None) -> str | None:
    """As typed, unless it is the start of exactly one session's id."""
    path, found = locate(os.environ).ledger, []
    if typed and len(typed) >= _SHORTEST and os.path.exists(path):
        with suppress(LedgerError), Ledger(path) as ledger:  # `undo` works without it
            found = queries.sessions_from(ledger, storable(typed), 2)
    if len(found) > 1 and typed not in found:
        raise click.BadParameter(visible(f"it could be {' or '.join(found)}."), param_hint="--session")
    return found[0] if found else typed
