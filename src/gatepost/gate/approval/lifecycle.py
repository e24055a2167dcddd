"""The states of a request, and the steps between them. Pure: the time is passed in."""

from __future__ import annotations

from collections.abc import Iterable

from gatepost.core.errors import GatepostError
from gatepost.core.requests import OPEN, Cover, Grant, Request, State

SECONDS_PENDING = 7 * 86_400
SECONDS_FOR_A_SESSION = 7 * 86_400  # hosts do not reliably say when a session ends
LONGEST_GRANT = 30 * 86_400
_CLOCK_SLACK = 300  # a clock set back further than this must not stretch a yes

TRANSITIONS = {
    (State.PENDING, "approve"): State.APPROVED,
    (State.PENDING, "grant"): State.GRANTED,
    (State.PENDING, "deny"): State.DENIED,
    (State.PENDING, "expire"): State.EXPIRED,
    (State.APPROVED, "claim"): State.CLAIMED,
    (State.APPROVED, "expire"): State.EXPIRED,
    (State.DENIED, "expire"): State.EXPIRED,
    # A person may change their mind.
    (State.APPROVED, "deny"): State.DENIED,
    (State.APPROVED, "grant"): State.GRANTED,
    (State.GRANTED, "deny"): State.DENIED,
    (State.DENIED, "approve"): State.APPROVED,
    (State.DENIED, "grant"): State.GRANTED,
    (State.APPROVED, "withdraw"): State.WITHDRAWN,
    (State.GRANTED, "revoke"): State.REVOKED,
    (State.REVOKED, "deny"): State.DENIED,
}


class StepNotOpen(GatepostError):
    pass


def filed(draft: Request, now: float) -> Request:
    return draft._replace(state=State.PENDING, changed=now, expires=now + SECONDS_PENDING)


def advance(request: Request, step: str, now: float, seconds: float = SECONDS_PENDING) -> Request:
    """The new state lasts for `seconds`. A request holds its unredacted call only while it is open."""
    state = next_state(as_of(request, now), step)
    action = request.action if state in OPEN else None
    edit = request.edit if state is State.CLAIMED else None
    return request._replace(
        state=state, changed=now, expires=now + seconds, reason="", action=action, edit=edit
    )


def next_state(request: Request, step: str) -> State:
    if (request.state, step) not in TRANSITIONS:
        how = "has expired" if request.state is State.EXPIRED else f"is already {request.state}"
        why = f". {request.reason}" if request.state is State.EXPIRED and request.reason else ""
        raise StepNotOpen(f"request {request.id} {how}{why}")
    return TRANSITIONS[request.state, step]


def as_of(request: Request, now: float) -> Request:
    """Time expires a request whether or not anyone writes that down."""
    is_over = now >= request.expires or (request.state is State.APPROVED and _is_ahead(request.changed, now))
    return (
        request._replace(state=State.EXPIRED, action=None) if request.state in OPEN and is_over else request
    )


def without_its_folder(request: Request) -> Request:
    why = "Its directory no longer exists."
    return request._replace(state=State.EXPIRED, action=None, reason=why)


def granted(shown: Request, now: float, seconds: float | None, by: str, cover: str = "") -> Grant:
    """Without `seconds`, for the sessions that the request named when it was shown.

    With a `Cover`, for what the request offers of that kind.
    """
    scopes = shown.reach.offered(cover) if cover else shown.reach.scopes
    if cover and not scopes:
        raise StepNotOpen(f"request {shown.id} offers no grant for a {cover}")
    if cover == Cover.PROJECT and seconds is not None:
        raise StepNotOpen("a grant for a project lasts for a session. For longer, set zones.projects")
    if seconds is not None and not 0 < seconds <= LONGEST_GRANT:
        raise StepNotOpen("a grant lasts for a session, or for a time up to 30 days")
    if not (shown.session if seconds is None else shown.project):
        raise StepNotOpen(f"request {shown.id} has no {'project' if seconds else 'session'} to grant it for")
    sessions = () if seconds else shown.reach.sessions
    expires = now + (seconds or SECONDS_FOR_A_SESSION)
    return Grant(shown.id, now, expires, shown.project, sessions, scopes, by)


def check_yes(
    request: Request, now: float, *, is_grant: bool, seconds: float | None = None, cover: str = ""
) -> None:
    """Raises what answering would, so that nobody is asked in vain."""
    next_state(as_of(request, now), "grant" if is_grant else "approve")
    if is_grant:
        granted(request, now, seconds, "", cover)


def is_in_force(grant: Grant, now: float) -> bool:
    return now < grant.expires and not _is_ahead(grant.given, now)


def granted_projects(grants: Iterable[Grant], session: str, project: str | None, now: float) -> list[str]:
    ours = (g for g in grants if session in g.sessions and g.project == project and is_in_force(g, now))
    return [scope.key for grant in ours for scope in grant.scopes if scope.kind == Cover.PROJECT]


def _is_ahead(moment: float, now: float) -> bool:
    return moment > now + _CLOCK_SLACK
