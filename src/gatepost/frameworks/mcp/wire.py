"""JSON-RPC messages, one to a line. No I/O."""

from __future__ import annotations

import json
import math
import os
from collections.abc import Iterable
from typing import Any, NamedTuple, TypeGuard

from gatepost.core.errors import GatepostError
from gatepost.core.text import decode_lossy

Json = dict[str, Any]

PARSE_ERROR, INVALID_REQUEST, INVALID_PARAMS, CONNECTION_CLOSED = -32700, -32600, -32602, -32000
METHOD_NOT_FOUND = -32601
CALL, CANCELLED = "tools/call", "notifications/cancelled"
_OURS = "gatepost-"
_THIS_PROXY = _OURS + os.urandom(8).hex()


class Rejected(GatepostError):
    """The client gets this as a JSON-RPC error."""

    def __init__(self, code: int, problem: str) -> None:
        super().__init__(f"gatepost: {problem}")
        self.code = code

    def response_to(self, request_id: object) -> Message:
        return Message.of(id=request_id, error={"code": self.code, "message": str(self)})


class Message(NamedTuple):
    body: Json
    line: bytes

    @classmethod
    def of(cls, **members: object) -> Message:
        body = {"jsonrpc": "2.0", **members}
        return cls(body, encode(body))

    @property
    def id(self) -> Any:
        return self.body.get("id")

    @property
    def key(self) -> str:
        return key_of(self.id)

    @property
    def method(self) -> Any:
        return self.body.get("method")

    @property
    def params(self) -> Json:
        return members(self.body.get("params"))

    @property
    def result(self) -> Json:
        return members(self.body.get("result"))

    @property
    def is_request(self) -> bool:
        return "method" in self.body and "id" in self.body

    @property
    def is_response(self) -> bool:
        return "method" not in self.body and "id" in self.body

    def but(self, **changes: object) -> Message:
        return Message.of(**self.body | changes)


def members(value: object) -> Json:
    return value if isinstance(value, dict) else {}


def with_notice(response: Json, notice: str) -> Json:
    """The `error` or `result` of a call's response, with our words added."""
    if error := members(response.get("error")):
        return {"error": error | {"message": f"{error.get('message', '')}\n{notice}"}}
    result = members(response.get("result"))
    content = blocks if isinstance(blocks := result.get("content"), list) else []
    return {"result": result | {"content": [*content, {"type": "text", "text": notice}]}}


def key_of(request_id: object) -> str:
    """1 and "1" are different ids. A server may answer 1.0 as 1."""
    is_whole = isinstance(request_id, float) and request_id.is_integer()
    return json.dumps(request_id).removesuffix(".0" if is_whole else "")


def new_token() -> str:
    """For our own requests and rounds. A server cannot guess one, so it cannot pose our question."""
    return _THIS_PROXY + os.urandom(16).hex()


def is_token(token: object) -> TypeGuard[str]:
    """From any proxy, such as that of an earlier connection."""
    return isinstance(token, str) and token.startswith(_OURS) and len(token) == len(_THIS_PROXY) + 32


def is_ours(token: object) -> bool:
    """Another proxy may be in front of this one or behind it, and its messages have to cross."""
    return is_token(token) and token.startswith(_THIS_PROXY)


def encode(value: object) -> bytes:
    return json.dumps(value, separators=(",", ":")).encode() + b"\n"


def read_strictly(line: bytes) -> tuple[Any, bytes]:
    """A client's line, and bytes that no server can read otherwise: nearly always the same ones."""
    is_ambiguous = b"\r" in line.rstrip()  # white space to JSON, and the end of a line to some servers

    def last_wins(pairs: list[tuple[str, Any]]) -> Json:
        nonlocal is_ambiguous
        found = dict(pairs)
        is_ambiguous |= len(found) < len(pairs)
        return found

    try:
        value = json.loads(
            line.decode(), object_pairs_hook=last_wins, parse_float=_finite, parse_constant=_finite
        )
        return value, encode(value) if is_ambiguous else line
    except (ValueError, RecursionError) as error:  # a laxer parser might find a call in it
        raise Rejected(PARSE_ERROR, f"the line is not JSON: {error}") from None


def read_loosely(line: bytes) -> Any:
    """A server's line is relayed whatever it holds. A response that we missed would never end its call."""
    try:
        return json.loads(decode_lossy(line), strict=False)
    except (ValueError, RecursionError):
        return None


def check(body: object) -> None:
    """Rejects what a server might take for another message than we do."""
    if not isinstance(body, dict) or not isinstance(body.get("method", ""), str):
        raise Rejected(INVALID_REQUEST, "a message must be an object, and its method text")
    _check_spelling(body, ("id", "method", "params"))
    if body.get("method") == CALL:
        params = members(body.get("params"))
        _check_spelling(params, ("name", "arguments"))
        if not isinstance(params.get("name"), str) or not isinstance(params.get("arguments"), dict | None):
            raise Rejected(INVALID_PARAMS, "a tool's name must be text, and its arguments an object")


def _check_spelling(keys: Iterable[str], names: tuple[str, ...]) -> None:
    """Go's JSON library matches keys in any case."""
    for key in keys:
        if key not in names and key.casefold() in names:
            raise Rejected(INVALID_REQUEST, f"the key {key!r} must be spelled {key.casefold()!r}")


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(f"{text[:20]} is not a finite number")
    return number
