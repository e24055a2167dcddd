"""Gathers what explains a request, once, as it is filed. A call that is allowed never comes here."""

from __future__ import annotations

import os
from collections.abc import Iterator
from hashlib import sha256

from gatepost.core.action import LEAKS, Action, Decision, Form, Input, Verdict
from gatepost.core.errors import GatepostError
from gatepost.core.facts import FactsUnavailable
from gatepost.core.redact import redact
from gatepost.core.requests import Exhibit, Explanation
from gatepost.core.text import shorten
from gatepost.gate.approval.depiction import Depiction, depict
from gatepost.gate.approval.prompt import is_shown_as_text, script_label
from gatepost.gate.context import GateContext
from gatepost.storage.ledger import session_state

_LONGEST_PURPOSE = 1000
_LONGEST_TASK = 4000
_LONGEST_FILE = 64_000
_MOST_SCRIPTS = 8
_LONGEST_CALL = 500_000  # a team's server takes a message of limited size, and is sent the call as well


def explain(action: Action, decision: Decision, context: GateContext) -> Explanation:
    state, told = session_state.load(context.ledger, action.session), context.narration()
    headline, exhibits = _depicted(action, context)
    is_too_long = sum(len(exhibit.text) for exhibit in exhibits) > _LONGEST_CALL
    return Explanation(
        purpose=_bounded(told.purpose, _LONGEST_PURPOSE),
        task=_bounded(state.task or told.read_task(), _LONGEST_TASK),
        first_task=_bounded(state.first_task, _LONGEST_TASK),
        headline=None if is_too_long else headline,
        exhibits=(*(() if is_too_long else exhibits), *_scripts(decision, context)),
    )


def _bounded(text: str, limit: int) -> str:
    """Redacted before the last cut, since half a secret would not be recognised."""
    return shorten(redact(text[: 4 * limit]).strip(), limit)


def _depicted(action: Action, context: GateContext) -> Depiction:
    if is_shown_as_text(action):
        return Depiction()
    paths = [text for form, text in action.inputs if form is Form.REPLACE and not action.is_elsewhere]
    old = _read(os.path.join(action.cwd, paths[0]), context) if paths else None
    return depict(action.tool, action.arguments, old if old and len(old) <= _LONGEST_FILE else None)


def _scripts(decision: Decision, context: GateContext) -> Iterator[Exhibit]:
    """Only the very text that the approval is bound to."""
    for path, digest in decision.scripts[:_MOST_SCRIPTS]:
        text = _read(path, context)
        if text and sha256(text.encode(errors="replace")).hexdigest() == digest:
            rest = f"\n[The rest is in {redact(path)}]" * (len(text) > _LONGEST_FILE)
            yield Exhibit("script", script_label(path, digest), _bounded(text, _LONGEST_FILE) + rest)


def _read(path: str, context: GateContext) -> str | None:
    """Only what the agent may read: it can list requests, and a team's server gets them too."""
    try:
        reading = context.decide(Action("Read", {"file_path": path}, "/", (Input(Form.READ, path),)))
        is_open = reading.verdict is Verdict.ALLOW and not any(each.kind in LEAKS for each in reading.effects)
        return context.facts().read_text(path) if is_open else None
    except (GatepostError, FactsUnavailable):  # the request does without
        return None
