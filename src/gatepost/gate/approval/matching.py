"""Which approvals, grants and denials apply to a call. One machine and a team's server share these rules."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from gatepost.core.requests import Cover, Edit, Grant, Reach, Request, Scope, State
from gatepost.gate.approval.edits import key_approved
from gatepost.gate.approval.effect_keys import overlap
from gatepost.gate.approval.scopes import WHOLE_CALL, all_covered

LOSS = "loses"


class Entitlement(NamedTuple):
    """At most one of these is set."""

    approval: Request | None = None
    grants: Sequence[Grant] = ()
    denial: Request | None = None
    edit: Edit | None = None


def entitlement(
    call: Reach, approved: Iterable[Request], denied: Iterable[Request], grants: Sequence[Grant]
) -> Entitlement:
    """What lets the call pass unasked, or the denial that outranks the grants which would have."""
    denials = [request for request in denied if forbids(request.reach, call)]
    for approval in approved:
        if _is_for(approval, call) and not any(_overrules(each, approval, call) for each in denials):
            return Entitlement(approval=approval)
    if not (used := _covering(grants, call)):
        return Entitlement()
    return Entitlement(denial=denials[-1]) if denials else Entitlement(grants=used)


def edit_of(call: Reach, answered: Iterable[Request]) -> Edit | None:
    """The edit that stands in this call's place. Under a call id it still does once it is spent."""
    for request in answered:
        shown = request.preview.call
        if not (request.edit and shown and shown.arguments):
            continue
        if shown.keeps_id if request.state is State.CLAIMED else fits(call, request.reach):
            named = (request.id, key_approved(request))
            return Edit(*named, shown.arguments, request.edit, request.by, request.via)
    return None


def _is_for(approval: Request, call: Reach) -> bool:
    if not approval.edit:
        return fits(call, approval.reach)
    # An edit may name other targets. What the call would lose there, its approver was not shown.
    loses_more = any(key.startswith(LOSS) for key in unshown(call, approval.reach))
    return call.edit_key == key_approved(approval) and not loses_more


def _overrules(denial: Request, approval: Request, call: Reach) -> bool:
    """The later answer counts. But a no to a mere duplicate leaves the yes to the session that got it."""
    is_later = denial.changed >= approval.changed
    if _share_a_session(approval.reach, call):
        return is_later and set(denial.reach.effects) != set(approval.reach.effects)
    return is_later or _share_a_session(denial.reach, call)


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
    effects = [key for key in denied.effects if key[1].startswith("/") or denied.project == call.project]
    return denied.digest == call.digest or _meet(denied.scopes, call.scopes) or overlap(effects, call.effects)


def outranked_until(denied: Reach, grants: Iterable[Grant]) -> float:
    """A denial must last as long as the grants that it outranks."""
    return max(
        (grant.expires for grant in grants if _meet([*denied.scopes, *denied.offers], grant.scopes)),
        default=0,
    )


def _covering(grants: Sequence[Grant], call: Reach) -> list[Grant]:
    """The grants that together cover all of it, in each of its sessions; or none."""
    used: dict[str, Grant] = {}
    for session in call.sessions:
        ours = [g for g in grants if g.project == call.project and (session in g.sessions or not g.sessions)]
        held = [scope for grant in ours for scope in grant.scopes]
        ways = [call.scopes, *filter(None, map(call.offered, Cover))]
        if (needed := next((way for way in ways if all_covered(way, held)), None)) is None:
            return []
        used |= {g.id: g for g in ours if any(all_covered([scope], g.scopes) for scope in needed)}
    return list(used.values())


def _meet(some: list[Scope], others: list[Scope]) -> bool:
    return any(one.covers(other) or other.covers(one) for one in some for other in others)


def _share_a_session(one: Reach, other: Reach) -> bool:
    return not set(one.sessions).isdisjoint(other.sessions)
