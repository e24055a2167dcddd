"""YAML and TOML, in which any value may have another type than it should."""

from __future__ import annotations

import tomllib
from typing import Any

from gatepost.effects.shell.values import is_known, show

Table = dict[str, Any]


def table(value: object) -> Table:
    return {str(key): each for key, each in value.items()} if isinstance(value, dict) else {}


def items(value: object) -> list[Any]:
    """A single value stands for a list of one."""
    return value if isinstance(value, list) else [] if value is None else [value]


def scalar(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None or isinstance(value, dict | list) else str(value)


def from_toml(text: str) -> Table | None:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError:
        return None


def from_yaml(text: str) -> Table | None:
    # Slow to load, and few calls need it.
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    parser = YAML(typ="safe", pure=True)
    parser.allow_duplicate_keys = True
    try:
        return table(parser.load(text if is_known(text) else show(text)))
    except (YAMLError, ValueError, TypeError):
        return None
