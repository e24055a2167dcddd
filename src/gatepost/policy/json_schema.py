"""The policy file's JSON Schema, for editors. It is made from the tables that the validator reads."""

from __future__ import annotations

from typing import Any

from gatepost.policy.meanings import MEANINGS
from gatepost.policy.schema import (
    BUDGET_KEYS,
    BUDGET_NEEDS,
    KEYS,
    MATCHERS,
    REVIEWER_KEYS,
    REVIEWER_NEEDS,
    VERDICT,
    Key,
)
from gatepost.policy.settings import Policy, Reviewer

Schema = dict[str, Any]


def json_schema() -> Schema:
    top: Schema = {}
    for name, key in KEYS.items():
        table, _, field = name.rpartition(".")
        owner = top.setdefault(table, _table(table, {}))["properties"] if table else top
        owner[field] = _value(name, key, Policy().setting(name))
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",  # the newest that TOML editors all read
        "title": "Gatepost policy",
        "type": "object",
        "properties": {**top, "rule": _rules(), "reviewer": _reviewers(), "budget": _budgets()},
        "additionalProperties": False,
    }


def _table(name: str, properties: Schema) -> Schema:
    closed = {"type": "object", "properties": properties, "additionalProperties": False}
    return {"description": MEANINGS[name], **closed}


def _value(name: str, key: Key, default: object = None) -> Schema:
    shape = dict(key.shape)
    if words := [word for word in shape.get("enum", ()) if isinstance(word, str)]:
        # Editors offer the list, and the pattern lets any letter case through.
        any_case = "|".join("".join(f"[{char}{char.upper()}]" for char in word) for word in words)
        shape = {"type": "string", "anyOf": [shape, {"pattern": f"^({any_case})$"}]}
    return {"description": MEANINGS[name], **shape, **({} if default is None else {"default": default})}


def _rules() -> Schema:
    def text(field: str) -> Schema:
        return {"description": MEANINGS[f"rule.{field}"], "type": "string"}

    matchers = {field: {**text(field), "pattern": r"\S"} for field in MATCHERS}
    rule = _table("rule", {**matchers, "verdict": _value("rule.verdict", VERDICT), "reason": text("reason")})
    needs = {"required": ["verdict"], "oneOf": [{"required": [field]} for field in MATCHERS]}
    return {"type": "array", "items": rule | needs}


def _reviewers() -> Schema:
    defaults = Reviewer("", "")._asdict()
    fields = {
        field: _value(f"reviewer.{field}", key, defaults[field] or None)
        for field, key in REVIEWER_KEYS.items()
    }
    return {"type": "array", "items": _table("reviewer", fields) | {"required": REVIEWER_NEEDS}}


def _budgets() -> Schema:
    fields = {field: _value(f"budget.{field}", key) for field, key in BUDGET_KEYS.items()}
    return {"type": "array", "items": _table("budget", fields) | {"required": BUDGET_NEEDS}}
