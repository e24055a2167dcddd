"""At most once across machines: the server knows which approved calls have begun, and how they ended."""

from __future__ import annotations

from contextlib import suppress

from gatepost.gate.context import GateContext
from gatepost.gate.team import sync
from gatepost.gate.team.server import MAX_BODY, Server, ServerError
from gatepost.storage.ledger import executions
from gatepost.storage.ledger.messages import add_to_outbox


def under_way(key: str) -> executions.Execution:
    return executions.Execution(key, "", "", 0, 0, None, None)


def find(context: GateContext, key: str) -> executions.Execution | None:
    """None also if the server cannot say. It is asked again by the claim, which is what counts."""
    with suppress(ServerError):
        if found := Server.of(context).send("executions/find", {"key": key})["execution"]:
            return under_way(key)._replace(status=found["status"], value=found["value"])
    return None


def report(context: GateContext, key: str) -> None:
    """Tells the server what this ledger now says of the call, at once or as soon as it can."""
    if (known := executions.find(context.ledger, key)) is None:
        add_to_outbox(context.ledger, context.policy.team.url, "executions/forget", {"key": key})
    elif known.status:
        value = known.value if len(known.value or "") < MAX_BODY // 4 else None
        ending = {"key": key, "status": known.status, "value": value}
        add_to_outbox(context.ledger, context.policy.team.url, "executions/end", ending)
    with suppress(ServerError):
        sync.deliver(context.ledger, Server.of(context))
