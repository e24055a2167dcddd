"""Reads the user's policy file, then the project's."""

from __future__ import annotations

import os
import re
import tomllib
import unicodedata
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import cast

from gatepost.core.errors import PolicyError
from gatepost.core.files import create_privately, read_start
from gatepost.core.locations import Locations
from gatepost.core.text import decode
from gatepost.policy.layers import override, tighten
from gatepost.policy.projects import resolved, why_no_project
from gatepost.policy.salvage import stopping_rules
from gatepost.policy.schema import Layer, spell, validate
from gatepost.policy.settings import Git, Policy, Rule

PROJECT_FILE = ".gatepost.toml"
_LARGEST_FILE = 256 << 10


def load_policy(
    locations: Locations,
    project: str | None,
    is_trusted: Callable[[str], bool] = lambda digest: False,
    *,
    keeps_copies: bool = False,
) -> Policy:
    """The policy in force in `project`. Raises PolicyError if either file cannot be used.

    `is_trusted` gets the SHA-256 of the project's file, if there is one. The copies are for `known_policy`.
    """

    def read(path: str) -> tuple[Layer, bytes]:
        layer, data = _checked_layer(path, locations, project, is_trusted)
        if keeps_copies and (data or os.path.exists(_last_good(path, locations))):
            _keep_copy(_last_good(path, locations), data)
        return layer, data

    return _layered(locations, project, is_trusted, read)


def known_policy(locations: Locations, project: str | None, is_trusted: Callable[[str], bool]) -> Policy:
    """As `load_policy`. Of a broken file and its last good copy, the rules that stop calls count."""

    def read(path: str) -> tuple[Layer, bytes]:
        with suppress(PolicyError):
            return _checked_layer(path, locations, project, is_trusted)
        rules: list[Rule] = []
        for version in (path, _last_good(path, locations)):
            with suppress(OSError, ValueError):
                rules += stopping_rules(decode(read_start(version, _LARGEST_FILE), "replace"), path)
        return Layer(path, {}, tuple(rules)), b""

    return _layered(locations, project, is_trusted, read)


def _layered(
    locations: Locations,
    project: str | None,
    is_trusted: Callable[[str], bool],
    read: Callable[[str], tuple[Layer, bytes]],
) -> Policy:
    policy = override(Policy(), read(locations.policy)[0])
    if not project:
        return policy
    layer, data = read(os.path.join(project, PROJECT_FILE))
    return (override if data and is_trusted(sha256(data).hexdigest()) else tighten)(policy, layer)


def _checked_layer(
    path: str, locations: Locations, project: str | None, is_trusted: Callable[[str], bool]
) -> tuple[Layer, bytes]:
    """With its folders checked against this machine, unless they will be ignored."""
    layer = _layer(path, data := read_policy_file(path))
    names = cast("tuple[str, ...]", layer.values.get("zones.projects", ()))
    if names and (path == locations.policy or is_trusted(sha256(data).hexdigest())):
        home = os.path.realpath(locations.home)
        for name in (name for name in names if project or not name.startswith("..")):
            if why := why_no_project(resolved(name, home, project, os.path.realpath), home):
                raise PolicyError(f"{path}: zones.projects cannot have {spell(name)}, which {why}")
    return layer, data


def with_other_projects(policy: Policy, locations: Locations, projects: Iterable[str]) -> Policy:
    """Adds what their own files stop. Trusted or not, those loosen nothing for a session from elsewhere."""
    for project in projects:
        path = os.path.join(project, PROJECT_FILE)
        if os.path.lexists(path):
            theirs = known_policy(locations, project, lambda _: False)
            rules = [rule._replace(project=project) for rule in theirs.rules if rule.source.startswith(path)]
            git = Git((*policy.git.protected_branches, *theirs.git.protected_branches))
            policy = policy._replace(rules=(*policy.rules, *rules), git=git)
    return policy


def _last_good(path: str, locations: Locations) -> str:
    return f"{locations.cache}/last-good-{sha256(os.fsencode(path)).hexdigest()[:32]}.toml"


def _keep_copy(copy: str, data: bytes) -> None:
    with suppress(OSError):
        if not os.path.exists(copy) or read_start(copy, _LARGEST_FILE) != data:
            create_privately(draft := f"{copy}.{os.urandom(6).hex()}")
            Path(draft).write_bytes(data)
            os.replace(draft, copy)


def policy_in(path: str) -> Policy:
    """What one file says, on top of the defaults."""
    return override(Policy(), read_layer(path))


def read_layer(path: str) -> Layer:
    """What one file says, and no more."""
    return _layer(path, read_policy_file(path))


@lru_cache(maxsize=8)  # an application loads its policy for every call
def _layer(path: str, data: bytes) -> Layer:
    return validate(_parse(path, data), path)


def read_policy_file(path: str) -> bytes:
    """Empty if there is no such file. One that is there but unreadable may hold a deny, so it is an error."""
    is_there = False
    try:
        is_there = bool(os.lstat(path))
        data = read_start(path, _LARGEST_FILE + 1)
    except (FileNotFoundError, NotADirectoryError, ValueError):
        if is_there and os.path.islink(path):
            raise PolicyError(f"{path}: is a link to a file that does not exist") from None
        return b""
    except OSError as error:
        raise PolicyError(f"{path}: cannot be read: {error.strerror}") from None
    if len(data) > _LARGEST_FILE:
        raise PolicyError(f"{path}: is larger than the limit of {_LARGEST_FILE >> 10} KiB")
    return data


def _parse(path: str, data: bytes) -> dict[str, object]:

    try:
        return tomllib.loads(decode(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PolicyError(f"{path}: line {line} is not UTF-8 text; save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise PolicyError(f"{path}: is not valid TOML: {error}{_lookalike(decode(data), error)}") from None


def _lookalike(text: str, error: Exception) -> str:
    """Names a curly quote or a no-break space at the error, since the line looks right to its author."""

    if place := re.search(r"line (\d+), column (\d+)\)$", str(error)):
        char = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not char.isascii():
            return f"; it has a {unicodedata.name(char, ascii(char)).lower()} there, so retype that"
    return ""
