"""What the gate does at each moment of a session, whichever the host."""

from __future__ import annotations

from collections.abc import Callable

from gatepost import wording
from gatepost.approval.answers import Attendance
from gatepost.gate import admit
from gatepost.hosts.events import Event, Moment, Permission, Reply
from gatepost.post import Post
from gatepost.ruling import Outcome, Ruling

_PERMISSIONS = {Outcome.PASSED: None, Outcome.APPROVED: Permission.ALLOW, Outcome.HOST_ASKS: Permission.ASK}


def handle(event: Event, post: Post, may_wait: Callable[[float], float]) -> Reply:
    if event.moment is Moment.OTHER:
        return Reply()
    if event.moment is Moment.BEFORE_TOOL and event.action:
        return reply_for(admit(event.action, post, Attendance(host_asks=event.can_ask, may_wait=may_wait)))
    if event.moment is Moment.AFTER_TOOL and event.action:
        post.ledger.append("completed", event.session, **wording.describe(event.action), failed=event.failed)
    return Reply(context="\n".join(_news(event, post)))


def reply_for(ruling: Ruling) -> Reply:
    return Reply(_PERMISSIONS.get(ruling.outcome, Permission.DENY), ruling.message, warning=ruling.warning)


def _news(event: Event, post: Post) -> list[str]:
    from gatepost.approval import notices

    earlier = (
        notices.for_a_new_session(post.ledger, post.project) if event.moment is Moment.SESSION_START else []
    )
    return list(dict.fromkeys(earlier + notices.collect(post.ledger, event.session)))
