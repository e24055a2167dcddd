"""Recognising the gate's own refusals, as a host's transcript records them."""

from __future__ import annotations

import re

from gatepost.reports.records import Block, Why

# Only a host's label may come first, so that output which quotes a refusal further on is not one.
_REFUSAL = re.compile(
    r"\s*(?:[^\n`]{0,120}?: )?gatepost: (?:refused|held)(?: `.*?`\. |, because )", re.DOTALL
)
_ASKED = re.compile(r"\s*(?:[^\n`]{0,120}?: )?gatepost: ")
_RULE = re.compile(r" \[([\w.:-]+|[^\[\n]+, rule \d+)\](?=\s|\Z)")  # a default, or one of the user's
_LONGEST = 4000
_CAUSES = (
    (r"A person said no|This [^.]*, and a person said no", Why.PERSON),
    (r"A reviewing model said no", Why.REVIEWER),
    (r"It has ended the same way", Why.LOOP),
    (r"This session is paused: a call needed approval|This [^.]*, which is parked as", Why.NOBODY),
    (r"This session is paused: it has used its", Why.RULE),
    (r"This session is paused", Why.LOOP),
    (r".*?(?:It needs a person's approval, and nobody|a call needed approval, and nobody)", Why.NOBODY),
)


def by_gatepost(text: str) -> Block | None:
    """`text` is a call's error, out of any JSON that holds it."""
    if not (found := _REFUSAL.match(text[:_LONGEST])):
        return None
    because = text[found.end() : _LONGEST]
    why = next((why for pattern, why in _CAUSES if re.match(pattern, because, re.DOTALL)), Why.RULE)
    return Block(why, "gatepost", _rule(because))


def asked_by_gatepost(text: str) -> Block | None:
    """The gate left the question to the host, which had nobody to show it to."""
    rule = _rule(text[:_LONGEST]) if _ASKED.match(text) else ""
    return Block(Why.NOBODY, "gatepost", rule) if rule else None


def by_hook(reason: str) -> Block:
    return by_gatepost(reason) or Block(Why.RULE, "hook")


def _rule(because: str) -> str:
    found = _RULE.search(
        re.sub(r'(?:Their reason|request \S+): ".*?"(?= |\Z)', ".", because, flags=re.DOTALL)
    )
    return found[1] if found else ""
