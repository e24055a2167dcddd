"""Calls the test guard from a hook, and sends its notifications. The guard fails open."""

from __future__ import annotations

from collections.abc import Callable, Mapping

from gatepost.core.errors import GatepostError, PolicyError
from gatepost.gate.context import GateContext
from gatepost.gate.notifications import announce
from gatepost.hosts.events import Reply
from gatepost.storage.ledger import LedgerError, receipts
from gatepost.storage.ledger.guarded import is_guarded, mark_guarded
from gatepost.storage.ledger.session_state import find_pause
from gatepost.testguard.session.guard import at_stop, begin, begin_elsewhere


def ensure_baseline(context: GateContext, *, is_start: bool = False) -> None:
    """Tried at a start and at the first event in each project only, so that no later call pays for it."""
    try:
        if not context.session or not (project := context.project) or _is_off(context):
            return
        if is_start or not is_guarded(context.ledger, context.session):
            _attempt(context, lambda: begin(context, project))
            mark_guarded(context.ledger, context.session)
        _attempt(context, lambda: begin_elsewhere(context, context.other_projects.in_use))
    except LedgerError:  # the call's own answer reports that
        return


def review_stop(context: GateContext, flags: Mapping[str, str]) -> Reply:
    try:
        if not context.session or not context.project or _is_off(context):
            return Reply()
        stop = at_stop(context, flags, is_paused=bool(find_pause(context.ledger, context.session)))
    except Exception as error:
        return Reply(warning=_record_failure(context, error))
    if stop.notification:
        title, body, command = stop.notification
        announce(context, "test-change", context.session, title, body, "/sessions", command=command)
    return Reply(context=stop.objection, warning=stop.warning)


def _is_off(context: GateContext) -> bool:
    try:
        return context.policy.tests.mode == "off"
    except PolicyError:  # it may be mended before the stop, when a baseline would come too late
        return False


def _attempt(context: GateContext, take_baseline: Callable[[], None]) -> None:
    try:
        take_baseline()
    except Exception as error:
        _record_failure(context, error)


def _record_failure(context: GateContext, error: Exception) -> str:
    problem = str(error) if isinstance(error, GatepostError) else repr(error)
    context.ledger.record(context.session, receipts.TestReview("error", {"error": problem}))
    return f"gatepost: the tests were not reviewed: {problem}"
