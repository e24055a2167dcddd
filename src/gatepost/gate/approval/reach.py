"""Which approvals, grants and denials apply to a call. One machine and a team's server share these rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Generic, Protocol, TypeVar

from gatepost.core.lean import NamedTuple
from gatepost.gate.approval.marks import Mark, overlap
from gatepost.gate.approval.scopes import WHOLE_CALL, Scope, all_covered

LOSS = "loses"


class Reach(NamedTuple):
    """What a call would do. A request keeps that of the call which it shows."""

    digest: str
    sessions: Sequence[str]  # those that made the call
    project: str | None
    scopes: list[Scope]  # what asks
    extent: Sequence[str] | None  # a key for each target and loss; None in a request that did not keep them
    marks: Sequence[Mark]
    is_private: bool  # an answer is for its own session alone


class Grant(NamedTuple):
    id: str
    expires: float
    project: str | None
    sessions: Sequence[str]  # none: any session in the project
    scopes: list[Scope]
    by: str = ""

    def is_for(self, session: str, project: str | None) -> bool:
        return project == self.project and (session in self.sessions or not self.sessions)


class _Request(Protocol):
    @property
    def reach(self) -> Reach: ...


R = TypeVar("R", bound=_Request)


class Entitlement(Generic[R]):
    """At most one of these is set."""

    def __init__(
        self, approval: R | None = None, grants: Sequence[Grant] = (), denial: R | None = None
    ) -> None:
        self.approval, self.grants, self.denial = approval, grants, denial


def entitlement(
    call: Reach, approved: Iterable[R], denied: Iterable[R], grants: Sequence[Grant]
) -> Entitlement[R]:
    """What lets the call pass unasked, or the denial that outranks the grants which would have."""
    denials = [request for request in denied if forbids(request.reach, call)]
    was_told_no = any(_share_a_session(request.reach, call) for request in denials)
    for request in approved:
        if fits(call, request.reach) and (not was_told_no or _share_a_session(request.reach, call)):
            return Entitlement(approval=request)
    if not (used := _covering(grants, call)):
        return Entitlement()
    return Entitlement(denial=denials[-1]) if denials else Entitlement(grants=used)


def fits(call: Reach, shown: Reach) -> bool:
    """Whether it is the call that was shown, with no other target and no greater loss."""
    # The digest already stands for the whole call.
    is_whole = any(scope.kind == WHOLE_CALL for scope in shown.scopes)
    needed = [scope for scope in call.scopes if not (is_whole and scope.kind == WHOLE_CALL)]
    is_same = call.digest == shown.digest and (call.is_private or call.project == shown.project)
    return is_same and all_covered(needed, shown.scopes) and not unshown(call, shown)


def unshown(call: Reach, shown: Reach) -> list[str]:
    if shown.extent is None:
        return [key for key in call.extent or () if key.startswith(LOSS)]
    known = set(shown.extent)
    return [key for key in call.extent or () if key not in known]


def forbids(denied: Reach, call: Reach) -> bool:
    """Whether the call does any part of what was denied."""
    if denied.is_private and not _share_a_session(denied, call):
        return False
    # Only a path means the same in every project.
    marks = [mark for mark in denied.marks if mark[1].startswith("/") or denied.project == call.project]
    return denied.digest == call.digest or _meet(denied.scopes, call.scopes) or overlap(marks, call.marks)


def outranked_until(denied: Reach, grants: Iterable[Grant]) -> float:
    """A denial must last as long as the grants that it outranks."""
    return max((grant.expires for grant in grants if _meet(denied.scopes, grant.scopes)), default=0)


def _covering(grants: Sequence[Grant], call: Reach) -> list[Grant]:
    """The grants that together cover all of it, in each of its sessions; or none."""
    used: dict[str, Grant] = {}
    for session in call.sessions:
        ours = [grant for grant in grants if grant.is_for(session, call.project)]
        if not all_covered(call.scopes, [scope for grant in ours for scope in grant.scopes]):
            return []
        used |= {g.id: g for g in ours if any(all_covered([scope], g.scopes) for scope in call.scopes)}
    return list(used.values())


def _meet(some: list[Scope], others: list[Scope]) -> bool:
    return any(one.covers(other) or other.covers(one) for one in some for other in others)


def _share_a_session(one: Reach, other: Reach) -> bool:
    return not set(one.sessions).isdisjoint(other.sessions)
