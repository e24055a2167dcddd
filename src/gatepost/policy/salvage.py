"""The rules that can still be read in a broken policy file, so that a typo lifts no deny."""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator
from contextlib import suppress

from gatepost.core.errors import PolicyError
from gatepost.policy.schema import MATCHERS, validate
from gatepost.policy.settings import Rule


def stopping_rules(text: str, path: str) -> tuple[Rule, ...]:
    """A rule that does not plainly allow or ask counts as a deny."""
    rules = []
    for number, table in enumerate(_rule_tables(text), 1):
        verdict = str(table.get("verdict")).lower()
        for matcher in MATCHERS if verdict != "allow" else ():
            rule = {matcher: table.get(matcher), "verdict": "ask" if verdict == "ask" else "deny"}
            with suppress(PolicyError):
                [valid] = validate({"rule": [rule]}, path).rules
                rules.append(valid._replace(source=f"{path}, rule {number}"))
    return tuple(rules)


def _rule_tables(text: str) -> Iterator[dict[str, object]]:
    """In text that is not TOML as a whole, each line of a `[[rule]]` is read by itself."""
    if isinstance(tables := _parsed(text).get("rule"), list):
        yield from (table for table in tables if isinstance(table, dict))
        return
    for section in re.split(r"(?m)^\s*\[", text):
        if re.match(r"\[?\s*rules?\b", section):
            yield {key: value for line in section.splitlines() for key, value in _parsed(line).items()}


def _parsed(text: str) -> dict[str, object]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError):
        return {}
