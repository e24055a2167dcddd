"""Where a hook meets the test guard, which it imports only when needed. The guard fails open."""

from __future__ import annotations

from collections.abc import Mapping

from gatepost.action import Decision, Effect, Kind, Reason, Verdict
from gatepost.breakers import pauses
from gatepost.errors import GatepostError, PolicyError
from gatepost.hosts.events import Reply
from gatepost.lean import find_installed_packages
from gatepost.ledger import LedgerError
from gatepost.ledger.fields import storable
from gatepost.paths import is_within
from gatepost.post import Post

_HATCH = Effect(Kind.RUN, "gatepost allow-test-change")
_EDITS = (Kind.WRITE, Kind.OVERWRITE, Kind.DELETE, Kind.MOVE, Kind.REVERT)


def ensure_baseline(post: Post, *, is_start: bool = False) -> None:
    """Tried at a start and at the first event only, so that no later call pays for it."""
    key = [storable(post.session)]
    try:
        if not is_start and post.ledger.execute("SELECT 1 FROM guarded WHERE session = ?", key):
            return
        if post.session and post.project and not _is_off(post):
            _take_baseline(post, post.project)
            post.ledger.execute("INSERT OR IGNORE INTO guarded VALUES (?)", key)
    except LedgerError:  # the call's own answer reports that
        return


def review_stop(post: Post, flags: Mapping[str, str]) -> Reply:
    try:
        if not post.session or not post.project or _is_off(post):
            return Reply()
        find_installed_packages()
        from gatepost.tamper.session.guard import at_stop

        stop = at_stop(post, flags, is_paused=bool(pauses.find(post.ledger, post.session)))
    except Exception as error:
        return Reply(warning=_record_failure(post, error))
    return Reply(context=stop.objection, warning=stop.warning)


def judge_hatch(decision: Decision, post: Post) -> Decision:
    """An agent may allow ambiguous findings. It must never reach the prompt for a malicious one."""
    calls = [step.argv for step in decision.steps if _HATCH in step.effects]
    if not calls or decision.verdict is Verdict.DENY:
        return decision
    if any(e.kind in _EDITS and is_within(e.target, post.project or "/") for e in decision.effects):
        return _denied(decision, "Allow a test change in a call of its own, after the edits are made.")
    find_installed_packages()
    from gatepost.tamper.session.guard import needs_a_person

    # Any word may name a session, however the option is spelled.
    if found := needs_a_person(post, {word.removeprefix("--session=") for argv in calls for word in argv}):
        where = f"{found[0].path}:{found[0].line}"
        return _denied(decision, f"The change at {where} is malicious, and only a person can allow that.")
    return decision


def _denied(decision: Decision, message: str) -> Decision:
    return decision._replace(verdict=Verdict.DENY, reasons=(Reason(Verdict.DENY, "test-guard", message),))


def _is_off(post: Post) -> bool:
    try:
        return post.policy.tests.mode == "off"
    except PolicyError:  # it may be mended before the stop, when a baseline would come too late
        return False


def _take_baseline(post: Post, project: str) -> None:
    try:
        from gatepost.tamper.session.guard import begin

        begin(post, project)
    except Exception as error:
        _record_failure(post, error)


def _record_failure(post: Post, error: Exception) -> str:
    problem = str(error) if isinstance(error, GatepostError) else repr(error)
    post.ledger.append("test-review", post.session, outcome="error", error=problem)
    return f"gatepost: the tests were not reviewed: {problem}"
