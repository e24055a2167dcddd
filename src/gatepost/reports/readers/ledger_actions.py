"""Rebuilds a call's arguments and inputs from its receipt's `form` and `action`, redactions included."""

from __future__ import annotations

import json

from gatepost.core.action import Action, Form, Input
from gatepost.reports.readers import wording_2415b32
from gatepost.storage.ledger.history import ParsedReceipt

_PATHS = (Form.READ, Form.EDIT, Form.REPLACE, Form.REMOVE)
_NAMES = (Form.TOOL, Form.BUILT_IN, Form.DANGEROUS, Form.ROUTINE)


def action_of(receipt: ParsedReceipt) -> Action:
    text = receipt.text
    host, tool, call_id = text("host"), text("tool"), text("call_id") or f"receipt-{receipt.seq}"
    arguments, inputs = rebuild(host, tool, text("action"), text("form"))
    return Action(tool, arguments, text("cwd"), inputs, host, receipt.session, call_id)


def key_of(receipt: ParsedReceipt) -> tuple[str, ...]:
    """Gemini gives its calls no ids."""
    if call_id := receipt.text("call_id"):
        return receipt.session, call_id
    return receipt.session, receipt.text("tool"), receipt.text("action")


def rebuild(host: str, tool: str, summary: str, form: str) -> tuple[dict[str, object], tuple[Input, ...]]:
    """A program, a patch or a query gets no input: the receipt does not say which argument held it."""
    rest = summary.removeprefix(f"{tool} ")
    arguments = _object(rest) if rest != summary else None
    form = form or wording_2415b32.form_of(host, tool, summary, arguments is not None) or ""
    if form == Form.SHELL:
        return {"command": summary}, (Input(Form.SHELL, summary),)
    if form in _PATHS:
        return {"path": rest}, (Input(Form(form), rest),)
    if arguments is None:  # absent, or cut short: the text still tells one call from another
        arguments = {} if summary in ("", tool) else {"summary": rest}
    return arguments, (Input(Form(form), tool),) if form in _NAMES else ()


def _object(text: str) -> dict[str, object] | None:
    try:
        return json.loads(text) if text.startswith("{") else None
    except (ValueError, RecursionError):
        return None
