"""Reads the user's policy file, then the project's."""

from __future__ import annotations

import os
from functools import lru_cache

from gatepost.core.action import Verdict
from gatepost.core.errors import PolicyError
from gatepost.core.files import read_start
from gatepost.core.lean import sha256
from gatepost.core.text import decode
from gatepost.policy.settings import Policy, Rule

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from gatepost.core.locations import Locations
    from gatepost.policy.schema import Layer

PROJECT_FILE = ".gatepost.toml"
_LARGEST_FILE = 256 << 10


def load_policy(
    locations: Locations,
    project: str | None,
    is_trusted: Callable[[str], bool] = lambda digest: False,
    cache: bool = True,
) -> Policy:
    """The policy in force in `project`. Raises PolicyError if either file cannot be used.

    `is_trusted` gets the SHA-256 of the project's file, if there is one.
    With `cache` off, nothing is written.
    """
    return _layered(locations, project, is_trusted, lambda path: _read(path, locations, cache))


def known_policy(locations: Locations, project: str | None, is_trusted: Callable[[str], bool]) -> Policy:
    """As `load_policy`, where a broken file counts for the rules of it that are still known."""

    def read(path: str) -> tuple[Layer, bytes] | None:
        try:
            return _read(path, locations, False)
        except PolicyError:
            return _remains_of(path, locations), b""

    return _layered(locations, project, is_trusted, read)


def _layered(
    locations: Locations,
    project: str | None,
    is_trusted: Callable[[str], bool],
    read: Callable[[str], tuple[Layer, bytes] | None],
) -> Policy:
    policy = Policy()
    users, projects = read(locations.policy), read(os.path.join(project, PROJECT_FILE)) if project else None
    if not users and not projects:
        return policy
    from gatepost.policy.layers import override, tighten

    if users:
        policy = override(policy, users[0])
    if projects:
        layer, data = projects
        policy = (override if is_trusted(sha256(data).hexdigest()) else tighten)(policy, layer)
    return policy


def _read(path: str, locations: Locations, cache: bool) -> tuple[Layer, bytes] | None:
    data = read_policy_file(path)
    return (_layer(path, data, locations, cache), data) if data else None


def _remains_of(path: str, locations: Locations) -> Layer:
    """The rules that stop calls, in the file as it is and as it last loaded."""
    from contextlib import suppress

    from gatepost.policy.cache import last_good
    from gatepost.policy.salvage import stopping_rules
    from gatepost.policy.schema import Layer, validate

    rules: list[Rule] = []
    with suppress(OSError, ValueError):
        rules += stopping_rules(decode(read_start(path, _LARGEST_FILE), "replace"), path)
    with suppress(PolicyError):
        earlier = validate(last_good(locations.cache, path), path).rules
        rules += [rule for rule in earlier if rule.verdict is not Verdict.ALLOW]
    return Layer(path, {}, tuple(rules))


def policy_in(path: str) -> Policy:
    """What one file says, on top of the defaults."""
    from gatepost.policy.layers import override

    return override(Policy(), read_layer(path))


def read_layer(path: str) -> Layer:
    """What one file says, and no more."""
    from gatepost.policy.schema import validate

    return validate(_parse(path, read_policy_file(path)), path)


@lru_cache(maxsize=8)  # an application loads its policy for every call
def _layer(path: str, data: bytes, locations: Locations, cache: bool) -> Layer:
    from gatepost.policy.cache import recall, remember
    from gatepost.policy.schema import validate

    if (document := recall(locations.cache, path, data)) is not None:
        return validate(document, path)
    document = _parse(path, data)
    checked = validate(document, path)  # first, since TOML can hold dates and JSON cannot
    if cache:
        remember(locations.cache, path, data, document)
    return checked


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
    import tomllib

    try:
        return tomllib.loads(decode(data))
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise PolicyError(f"{path}: line {line} is not UTF-8 text; save the file as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise PolicyError(f"{path}: is not valid TOML: {error}{_lookalike(decode(data), error)}") from None


def _lookalike(text: str, error: Exception) -> str:
    """Names a curly quote or a no-break space at the error, since the line looks right to its author."""
    import re
    import unicodedata

    if place := re.search(r"line (\d+), column (\d+)\)$", str(error)):
        char = text.split("\n")[int(place[1]) - 1][int(place[2]) - 1 :][:1]
        if not char.isascii():
            return f"; it has a {unicodedata.name(char, ascii(char)).lower()} there, so retype that"
    return ""
