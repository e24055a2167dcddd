"""Calls the test guard from a hook, and sends its notifications. The guard fails open."""

from __future__ import annotations

from collections.abc import Mapping
from contextlib import suppress

from gatepost.core.errors import PolicyError
from gatepost.core.redact import redact
from gatepost.core.text import visible
from gatepost.gate.context import GateContext
from gatepost.gate.notifications import announce
from gatepost.hosts.events import Reply
from gatepost.storage.ledger import LedgerError, receipts
from gatepost.storage.ledger.guarded import has_receipt, is_guarded, mark_guarded
from gatepost.storage.ledger.session_state import find_pause
from gatepost.testguard.session.guard import at_stop, begin, begin_elsewhere, cause_of

_NO_PROJECT = "the session began in the home directory or above it, which is no project"


def ensure_baseline(context: GateContext, *, is_start: bool = False) -> None:
    """Tried at a start and at the first event in each project only, so that no later call pays for it."""
    try:
        if not context.session or not (project := context.project) or _is_off(context):
            return
        if is_start or not is_guarded(context.ledger, context.session):
            begin(context, project)
            mark_guarded(context.ledger, context.session)
        begin_elsewhere(context, context.other_projects.in_use)
    except LedgerError:  # the call's own answer reports that
        return
    except Exception as error:
        _record_failure(context, cause_of(error))


def review_stop(context: GateContext, flags: Mapping[str, str]) -> Reply:
    try:
        if not context.session or _is_off(context):
            return Reply()
        if not context.project:
            is_told = has_receipt(context.ledger, context.session, "test-review", _NO_PROJECT)
            return Reply(warning="" if is_told else _record_failure(context, _NO_PROJECT))
        stop = at_stop(context, flags, is_paused=bool(find_pause(context.ledger, context.session)))
    except Exception as error:
        return Reply(warning=_record_failure(context, cause_of(error)))
    if stop.notification:
        title, body, command = stop.notification
        announce(context, "test-change", context.session, title, body, "/sessions", command=command)
    return Reply(context=stop.objection, warning=stop.warning)


def _is_off(context: GateContext) -> bool:
    try:
        return context.policy.tests.mode == "off"
    except PolicyError:  # it may be mended before the stop, when a baseline would come too late
        return False


def _record_failure(context: GateContext, problem: str) -> str:
    with suppress(LedgerError):  # the person must hear the first cause, not this one
        context.ledger.record(
            context.session, receipts.TestReview("error", {"error": problem}, context.project)
        )
    return visible(redact(f"gatepost: the tests were not reviewed: {problem}"))
