"""Asks each reviewer in turn. The first answer stands, and with none the call goes to a person."""

from __future__ import annotations

import json
import time
from collections.abc import Iterable, Mapping, Sequence
from http import HTTPStatus

from gatepost.core.errors import NoAnswer
from gatepost.core.redact import MASK, redact
from gatepost.core.text import shorten, visible
from gatepost.core.transport import Response, post
from gatepost.gate.approval.review.opinion import Advice, Opinion, read_opinion
from gatepost.gate.approval.review.prompt import INSTRUCTIONS
from gatepost.gate.approval.review.protocols import PROTOCOLS
from gatepost.policy.settings import Reviewer

_LONGEST_REMARK = 500
_SHORTEST_KEY = 8  # a local server's placeholder, such as "x", is no secret to hide in every word


def consult(reviewers: Sequence[Reviewer], brief: str, environ: Mapping[str, str], seconds: float) -> Opinion:
    began = time.monotonic()
    keys = [environ.get(reviewer.key_env, "").strip() for reviewer in reviewers]
    opinion, failures = Opinion(Advice.ESCALATE, "No reviewer answered."), []
    for place, (reviewer, key) in enumerate(zip(reviewers, keys, strict=True)):
        # When time is short, each gets its share, so that one that hangs cannot starve its fallbacks.
        now = time.monotonic()
        share = min((began + seconds - now) / sum(each.timeout for each in reviewers[place:]), 1)
        try:
            answer = _ask(reviewer, key, _without(keys, brief), now + share * reviewer.timeout)
        except NoAnswer as error:
            failures.append(_remark(keys, f"{reviewer.model}: {error}"))
        else:
            opinion = Opinion(answer.verdict, _remark(keys, answer.rationale), reviewer.model)
            break
    return opinion._replace(seconds=round(time.monotonic() - began, 3), failures=tuple(failures))


def _ask(reviewer: Reviewer, key: str, brief: str, deadline: float) -> Opinion:
    if reviewer.key_env and not (key and key.isascii() and key.isprintable()):
        raise NoAnswer(f"the variable {reviewer.key_env} does not hold a key")
    protocol = PROTOCOLS[reviewer.api]
    url, headers = _endpoint(reviewer.url, protocol.path), protocol.headers(key)
    body = protocol.body(reviewer.model, INSTRUCTIONS, brief)
    response = post(url, headers, {**body, **protocol.schema}, deadline)
    if response.status == HTTPStatus.BAD_REQUEST:  # not every server or model takes a schema
        response = post(url, headers, body, deadline)
    return read_opinion(protocol.text(_document(response)))


def _endpoint(url: str, path: str) -> str:
    """Providers document a bare host, a base or the whole address, so all three will do."""
    base, mark, query = url.partition("?")
    base = base.rstrip("/").removesuffix(path)
    is_bare = base.count("/") == 2
    return f"{base}{'/v1' * is_bare}{path}{mark}{query}"


def _document(response: Response) -> object:
    try:
        document = json.loads(response.body)
    except (ValueError, RecursionError):
        document = None
    if response.status == HTTPStatus.OK:
        return document
    match document:
        # A complaint about the key may quote a part of it.
        case {"error": {"message": str(why)} | str(why)} if response.status not in (401, 403):
            raise NoAnswer(f"HTTP {response.status}: {why}")
    raise NoAnswer(f"HTTP {response.status}")


def _remark(keys: Iterable[str], text: str) -> str:
    """A server's words, made fit for a receipt, a terminal and the agent."""
    return visible(shorten(" ".join(redact(_without(keys, text)).split()), _LONGEST_REMARK))


def _without(keys: Iterable[str], text: str) -> str:
    for key in keys:
        text = text.replace(key, MASK) if len(key) >= _SHORTEST_KEY else text
    return text
