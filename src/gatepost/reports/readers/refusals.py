"""Recognises the gate's own refusals in a host's transcript, by the tag that ends each."""

from __future__ import annotations

import re

from gatepost.core.causes import HOST_PROMPT, Cause, PauseCause, find_tag
from gatepost.reports.readers import wording_2415b32
from gatepost.reports.records import Block, BlockCause

LONGEST = 16_000  # characters searched for a tag
_BY_CAUSE: dict[str, BlockCause] = {
    Cause.PERSON: BlockCause.PERSON,
    Cause.REVIEWER: BlockCause.REVIEWER,
    Cause.UNANSWERED: BlockCause.NOBODY,
    Cause.NOBODY_PRESENT: BlockCause.NOBODY,
    Cause.ALREADY_PARKED: BlockCause.NOBODY,
    Cause.LOOP: BlockCause.LOOP,
    HOST_PROMPT: BlockCause.NOBODY,  # a question comes back as an error only if the host could not ask it
}
_BY_PAUSE: dict[str, BlockCause] = {
    PauseCause.UNATTENDED: BlockCause.NOBODY,
    PauseCause.FAILURES: BlockCause.LOOP,
    PauseCause.RETRIES: BlockCause.LOOP,
}
# Only a host's closing markup may follow a tag. One in mid-sentence is part of a quoted command.
_ENDS_A_LINE = re.compile(r"\[cause: [^\]\n]*\](?=(?:</\w+>|[^\w\n])*$)", re.MULTILINE)
_NAMES_THE_GATE = re.compile(r"(?:[^\n`]{0,120}?: )?gatepost\b", re.IGNORECASE)


def block_cause(cause: str, pause: str) -> BlockCause:
    """For the codes of a tag or of a `refused` receipt."""
    return (_BY_PAUSE.get(pause) if cause == Cause.PAUSED else _BY_CAUSE.get(cause)) or BlockCause.RULE


def by_gatepost(text: str) -> Block | None:
    """`text` is a call's error, out of any JSON that holds it. It may only quote a refusal, further on."""
    text = text[:LONGEST].lstrip()
    own = text if _NAMES_THE_GATE.match(text) else text.partition("\n")[0]
    return _by_tag(own) or wording_2415b32.refusal(text)


def by_hook(reason: str) -> Block:
    """`reason` is what the host says that a hook gave, so all of it is that hook's."""
    return _by_tag(reason[:LONGEST]) or wording_2415b32.refusal(reason) or Block(BlockCause.RULE, "hook")


def _by_tag(text: str) -> Block | None:
    tag = next(filter(None, map(find_tag, _ENDS_A_LINE.findall(text))), None)
    return Block(block_cause(tag.cause, tag.pause), "gatepost", tag.rule) if tag else None
