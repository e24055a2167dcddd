"""Puts on record what a project's settings do to the gate, and says it to the person."""

from __future__ import annotations

import os
from contextlib import suppress

from gatepost.core.text import visible
from gatepost.gate.context import GateContext
from gatepost.hosts import overrides
from gatepost.storage.ledger import LedgerError, receipts
from gatepost.storage.ledger.guarded import has_receipt

ABOUT_SUPERVISION = (overrides.SHELL, overrides.SANDBOX)


def describe(name: str, path: str) -> str:
    if name in ABOUT_SUPERVISION:
        effect = "so commands there are not supervised"
    elif name in overrides.RESTORED:
        effect = "which is not a project's to choose. The gate ignores it"
    elif name in overrides.LOADING:
        effect = "which can load the project's code into the gate's hook"
    elif name == overrides.NO_HOOKS:
        effect = "so no hook runs, and only shell commands are judged"
    else:
        effect = "which can silence hooks"
    return f"{visible(path)} sets {name}, {effect}."


def tell(found: overrides.Overrides, context: GateContext) -> str:
    """The lines that this session has not had yet."""
    lines = []
    for name, path in sorted(found.items()):
        if name in ABOUT_SUPERVISION and context.known_policy().supervision.mode == "off":
            continue
        why = describe(name, path)
        with suppress(LedgerError):  # then it is said each time
            if has_receipt(context.ledger, context.session, "overridden", f" sets {name},"):
                continue
            context.ledger.record(context.session, receipts.Overridden(path, name, why))
        lines.append(f"gatepost: {why} Run `gatepost doctor`.")
    return "\n".join(lines)


def tell_from_the_shell(found: overrides.Overrides) -> str:
    """For a session in which no hook runs."""
    with GateContext(os.environ, "/", os.environ.get("CLAUDE_CODE_SESSION_ID", "")) as context:
        return tell(found, context)
