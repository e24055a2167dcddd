"""At most once across machines: the server knows which approved calls have begun, and how they ended."""

from __future__ import annotations

from contextlib import suppress

from gatepost.ledger import executions
from gatepost.post import Post
from gatepost.team import outbox
from gatepost.team.server import Server, ServerError
from gatepost.team.wire import MAX_BODY


def under_way(key: str) -> executions.Execution:
    return executions.Execution(key, "", "", 0, 0, None, None)


def find(post: Post, key: str) -> executions.Execution | None:
    """None also if the server cannot say. It is asked again by the claim, which is what counts."""
    with suppress(ServerError):
        if found := Server.of(post).send("executions/find", {"key": key})["execution"]:
            return under_way(key)._replace(status=found["status"], value=found["value"])
    return None


def report(post: Post, key: str) -> None:
    """Tells the server what this ledger now says of the call, at once or as soon as it can."""
    if (known := executions.find(post.ledger, key)) is None:
        outbox.add(post.ledger, post.policy.team.url, "executions/forget", {"key": key})
    elif known.status:
        value = known.value if len(known.value or "") < MAX_BODY // 4 else None
        ending = {"key": key, "status": known.status, "value": value}
        outbox.add(post.ledger, post.policy.team.url, "executions/end", ending)
    with suppress(ServerError):
        outbox.deliver(post.ledger, Server.of(post))
