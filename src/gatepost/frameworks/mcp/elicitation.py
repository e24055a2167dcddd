"""Our question as an MCP form, and what the client's answer means. No I/O.

Up to protocol 2025-11-25 a client declares its capabilities in `initialize`, and is sent a request. From
2026-07-28 each request declares them, and the question is a result: the client repeats the call to answer.
"""

from __future__ import annotations

import json

from gatepost.core.redact import redact_value
from gatepost.frameworks.library.outcomes import Event
from gatepost.frameworks.mcp.wire import Json, Message, members
from gatepost.gate.approval.prompt import lay_out, quoted

_VERSION = "io.modelcontextprotocol/protocolVersion"
_CAPABILITIES = "io.modelcontextprotocol/clientCapabilities"
_CLIENT = "io.modelcontextprotocol/clientInfo"
_FORM = {
    "type": "object",
    "properties": {"approve": {"type": "boolean", "title": "Run this call, once", "default": False}},
    "required": ["approve"],
}


def envelope(request: Message) -> Json:
    """What every request carries from 2026-07-28. Empty before that."""
    meta = members(request.params.get("_meta"))
    return {key: meta[key] for key in (_VERSION, _CAPABILITIES, _CLIENT) if key in meta and _VERSION in meta}


def version(request: Message) -> object:
    """The one that it names itself."""
    return envelope(request).get(_VERSION)


def can_ask(request: Message, declared_at_first: Json) -> bool:
    carried = envelope(request)
    modes = members(carried.get(_CAPABILITIES) if carried else declared_at_first).get("elicitation")
    return isinstance(modes, dict) and ("form" in modes or "url" not in modes)  # no mode means forms


def question(asked: Event) -> Json:
    arguments = json.dumps(redact_value(asked.arguments, asked.tool), indent=2, ensure_ascii=False)
    sections = [("Action", quoted(f"{asked.tool} {arguments}")), ("Reason", [asked.reason])]
    params = {"message": lay_out("Gatepost needs your approval", sections), "requestedSchema": _FORM}
    return {"method": "elicitation/create", "params": params}


def approves(answer: Json) -> bool:
    """A form that was dismissed, or never shown, is silence and not a person's no."""
    if answer.get("action") not in ("accept", "decline"):
        raise TimeoutError
    return answer["action"] == "accept" and members(answer.get("content")).get("approve") is True
