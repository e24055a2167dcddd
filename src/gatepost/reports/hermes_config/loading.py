"""Finds, parses and type-checks Hermes' config files."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError
from ruamel.yaml.nodes import MappingNode, ScalarNode, SequenceNode

from gatepost.core.errors import GatepostError
from gatepost.core.redact import redact
from gatepost.hosts.setup.changes import UnusableFile, read
from gatepost.reports.hermes_config.profile import ALLOWLIST, LOOPS, TIMEOUT, Key, Profile

_BOOLEANS = {form for word in ("yes", "no", "on", "off") for form in (word, word.title(), word.upper())}
_SHAPES: dict[Key, type] = {
    ("approvals",): dict,
    ("terminal",): dict,
    (LOOPS,): dict,
    ALLOWLIST: list,
}
_NAME = "config.yaml"


def parse_profile(path: Path, text: str) -> Profile:
    """As in Hermes, a bare `off` or `no` is false, and the last of two equal keys wins. Raises ValueError."""
    yaml = YAML(typ="safe", pure=True)
    lines: dict[Key, int] = {}
    overridden: list[tuple[str, int]] = []
    try:
        root = yaml.compose(text.removeprefix("\ufeff"))
        for key, line in _visit(root, (), set(), overridden):
            lines[key] = line
        values = None if root is None else yaml.constructor.construct_document(root)
    except YAMLError as error:
        mark = getattr(error, "problem_mark", None)
        problem = getattr(error, "problem", None) or str(error).splitlines()[0]
        where = f" at line {mark.line + 1}" if mark else ""
        raise ValueError(f"not valid YAML{where} ({problem})") from error
    except RecursionError as error:
        raise ValueError("its YAML is nested too deeply") from error
    except (TypeError, KeyError) as error:
        raise ValueError("not valid YAML (a key or a tagged value cannot be read)") from error
    if not isinstance(values, dict | None):
        raise ValueError("it must hold a mapping of settings")
    profile = Profile(path, text, values or {}, lines, tuple(overridden))
    _check_types(profile)
    return profile


def _visit(node: Any, at: Key, seen: set[int], lost: list[tuple[str, int]]) -> Iterator[tuple[Key, int]]:
    """Yields the line of each key and item, and rewrites the nodes that Hermes would read otherwise."""
    if id(node) in seen:  # an alias
        return
    seen.add(id(node))
    if isinstance(node, ScalarNode) and not node.style and node.value in _BOOLEANS:
        node.tag = "tag:yaml.org,2002:bool"
    elif isinstance(node, SequenceNode):
        for index, item in enumerate(node.value):
            yield (*at, index), item.start_mark.line + 1
            yield from _visit(item, (*at, index), seen, lost)
    elif isinstance(node, MappingNode):
        last = {str(key.value): (key, value) for key, value in node.value}
        for key, _ in node.value:
            if last[str(key.value)][0] is not key:
                lost.append((".".join(map(str, (*at, key.value))), key.start_mark.line + 1))
        node.value = list(last.values())
        for name, (key, value) in last.items():
            yield (*at, name), key.start_mark.line + 1
            yield from _visit(value, (*at, name), seen, lost)


def _check_types(profile: Profile) -> None:
    def wrong(key: Key, wanted: str) -> ValueError:
        name = ".".join(part for part in key if isinstance(part, str))
        where = f" at line {profile.lines[key]}" if key in profile.lines else ""
        return ValueError(f"{name}{where} must be {wanted}")

    for key, shape in _SHAPES.items():
        if profile.get(*key) is not None and not isinstance(profile.get(*key), shape):
            raise wrong(key, "a mapping" if shape is dict else "a list")
    for index, entry in enumerate(profile.allowlist):
        if isinstance(entry, dict | list):
            raise wrong((*ALLOWLIST, index), "text: quote this entry, or Hermes drops the whole list")
    try:
        _ = profile.timeout
    except (TypeError, ValueError, OverflowError) as error:
        raise wrong(TIMEOUT, "a number of seconds") from error


def load_profiles(config: Path) -> list[Profile]:
    if not os.path.isdir(config):
        return [_load(config)]
    others = "*" if config.name == "profiles" else "profiles/*"
    distinct: dict[str, Path] = {}  # profiles may share one file through links
    for path in (config / _NAME, *sorted(config.glob(f"{others}/{_NAME}"))):
        if os.path.lexists(path):
            distinct.setdefault(os.path.realpath(path), path)
    if not distinct:
        raise GatepostError(f"cannot read {config}: it holds neither {_NAME} nor {others}/{_NAME}")
    return [_load(path) for path in distinct.values()]


def _load(path: Path) -> Profile:
    try:
        text = read(path)
        if text is None:
            raise ValueError("there is no such file")
        return parse_profile(path, text)
    except UnusableFile as error:
        raise GatepostError(f"cannot read {path}: {error.cause}") from error
    except ValueError as error:
        raise GatepostError(f"cannot read {path}: {redact(str(error))}") from error
