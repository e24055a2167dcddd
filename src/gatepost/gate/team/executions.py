"""At most once across machines: the server knows which approved calls have begun, and how they ended."""

from __future__ import annotations

import json
from contextlib import suppress

from gatepost.gate.context import GateContext
from gatepost.gate.team import sync
from gatepost.gate.team.server import MAX_BODY, Server, ServerError, find_token
from gatepost.storage.ledger import executions
from gatepost.storage.ledger.messages import add_to_outbox

KEY_VARIABLE = "GATEPOST_RESULT_KEY"
_UNREADABLE = json.dumps(
    f"This call has run. Its result cannot be read here, since it needs another token or {KEY_VARIABLE}."
)


def under_way(key: str) -> executions.Execution:
    return executions.Execution(key, "", "", 0, 0, None, None)


def find(context: GateContext, key: str) -> executions.Execution | None:
    """None also if the server cannot say. It is asked again by the claim, which is what counts."""
    with suppress(ServerError):
        if found := Server.of(context).send("executions/find", {"key": key})["execution"]:
            status, value = found["status"], found["value"]
            if status and "encrypted" in found:
                from gatepost.gate.team.encryption import decrypt  # slow to load

                value = decrypt(found["encrypted"], _secrets(context), key, status) or _UNREADABLE
            return under_way(key)._replace(status=status, value=value)
    return None


def report(context: GateContext, key: str) -> None:
    """Tells the server what this ledger now says of the call, at once or as soon as it can."""
    if (known := executions.find(context.ledger, key)) is None:
        add_to_outbox(context.ledger, context.policy.team.url, "executions/forget", {"key": key})
    elif known.status:
        ending = {"key": key, "status": known.status, "value": None}
        if known.value and len(known.value) < MAX_BODY // 4 and (secrets := _secrets(context)):
            from gatepost.gate.team.encryption import encrypt  # slow to load

            ending["encrypted"] = encrypt(known.value, secrets[0], key, known.status)
        add_to_outbox(context.ledger, context.policy.team.url, "executions/end", ending)
    with suppress(ServerError):
        sync.deliver(context.ledger, Server.of(context))


def _secrets(context: GateContext) -> list[str]:
    """The first encrypts. The token still opens what was stored before a key was set."""
    token = find_token(context.environ, context.locations.team_token)
    return [secret for secret in (context.environ.get(KEY_VARIABLE), token) if secret]
