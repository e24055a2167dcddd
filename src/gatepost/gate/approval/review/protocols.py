"""How a question and its answer are spelled in each API.

Neither sends a temperature, which reasoning models refuse.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import NamedTuple

from gatepost.core.errors import NoAnswer
from gatepost.gate.approval.review.opinion import SCHEMA

_MAX_TOKENS = 2048  # a model's reasoning counts too


class Protocol(NamedTuple):
    path: str
    headers: Callable[[str], dict[str, str]]  # from the key, which may be empty
    body: Callable[[str, str, str], dict[str, object]]  # from the model, the instructions and the brief
    schema: Mapping[str, object]  # what to add to the body, to hold the answer to its form
    text: Callable[[object], str]  # from the response


def _openai_headers(key: str) -> dict[str, str]:
    return {"Authorization": f"Bearer {key}"} if key else {}


def _openai_body(model: str, instructions: str, brief: str) -> dict[str, object]:
    messages = [{"role": "system", "content": instructions}, {"role": "user", "content": brief}]
    return {"model": model, "messages": messages, "max_completion_tokens": _MAX_TOKENS}


def _openai_text(response: object) -> str:
    match response:
        case {"choices": [{"finish_reason": "length" | "content_filter" | "error" as why}]}:
            raise NoAnswer(f"the answer was cut short: {why}")
        case {"choices": [{"message": {"content": str(text)}}]}:
            return text
    raise NoAnswer("the response holds no answer")


def _anthropic_headers(key: str) -> dict[str, str]:
    return {"anthropic-version": "2023-06-01"} | ({"x-api-key": key} if key else {})


def _anthropic_body(model: str, instructions: str, brief: str) -> dict[str, object]:
    messages = [{"role": "user", "content": brief}]
    return {"model": model, "system": instructions, "messages": messages, "max_tokens": _MAX_TOKENS}


def _anthropic_text(response: object) -> str:
    match response:
        case {"stop_reason": str(why)} if why != "end_turn":
            raise NoAnswer(f"the answer was cut short: {why}")
        case {"content": [*_, {"type": "text", "text": str(text)}]}:  # after any thinking
            return text
    raise NoAnswer("the response holds no answer")


PROTOCOLS = {
    "openai": Protocol(
        "/chat/completions",
        _openai_headers,
        _openai_body,
        {
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "review", "strict": True, "schema": SCHEMA},
            }
        },
        _openai_text,
    ),
    "anthropic": Protocol(
        "/messages",
        _anthropic_headers,
        _anthropic_body,
        {"output_config": {"format": {"type": "json_schema", "schema": SCHEMA}}},
        _anthropic_text,
    ),
}
