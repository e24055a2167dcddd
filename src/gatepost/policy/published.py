"""A team's policy: what may be published, and the copy that a machine keeps for each server.

The copy is the policy's own text under one comment, which says what it is and holds a checksum.
"""

from __future__ import annotations

import json
import os
import time
from functools import lru_cache
from hashlib import sha256

from gatepost.core.errors import PolicyError
from gatepost.core.files import read_start
from gatepost.core.text import decode
from gatepost.policy.schema import Layer, validate
from gatepost.policy.settings import Policy, Published
from gatepost.policy.toml_files import LARGEST_FILE, parse, read_policy_file

SOURCE = "the team's policy"  # without its version, since a grant is bound to the name of its rule
_NEVER_PUBLISHED = ("team.", "notify.urls")  # the way to the server, and addresses that are secrets
_LARGEST_COPY = 2 * LARGEST_FILE


def text_of(path: str) -> str:
    """Of a file to publish. An empty one is more likely a script's slip than a wish to lift every rule."""
    parse(path, data := read_policy_file(path))
    if not (text := decode(data)).strip():
        raise PolicyError(f'{path}: is empty; to publish the defaults, write profile = "default"')
    return text


def checked(text: str, path: str) -> Layer:
    """As any policy file, but for the keys that only a machine can set."""
    layer = validate(parse(path, text.encode()), path)
    if name := next((each for each in layer.values if each.startswith(_NEVER_PUBLISHED)), None):
        raise PolicyError(f"{path}: {name} is for each machine's own file, and cannot be published")
    return layer


@lru_cache(maxsize=4)  # an application loads its policy for every call
def layer_of(published: Published) -> Layer:
    """The server has checked it, so what fails here is newer than this machine. Skipping it could allow."""
    try:
        layer = checked(published.text, SOURCE)
    except PolicyError as error:
        raise PolicyError(
            f"{error}. This Gatepost cannot use version {published.version}: upgrade it, "
            "or have the team go back to an earlier version"
        ) from None
    if published.needs_passkey:  # so that no reviewing model approves in a passkey's place
        return layer._replace(values={**layer.values, "approvals.require_passkey": True})
    return layer


def standing(policy: Policy) -> str:
    """Which version this machine runs, in a sentence. Empty outside a team."""
    if not policy.team.url:
        return ""
    if not (published := policy.published):
        return "The team's server has yet to say whether it has a policy, so local files alone decide."
    if not published.version:
        return "The team's server has no policy, so local files alone decide."
    when = time.strftime("%Y-%m-%d %H:%M UTC", time.gmtime(published.time))
    return f"Version {published.version} of {SOURCE}, published by {published.by} at {when}."


def copy_path(cache: str, server: str) -> str:
    return f"{cache}/team-policy-{sha256(server.encode()).hexdigest()[:32]}.toml"


def spare_path(cache: str, server: str) -> str:
    """Of the last version that could be used. Its rules hold beside a copy that cannot."""
    return f"{copy_path(cache, server)}.last-good"


def as_copy(published: Published) -> bytes:
    body = f"{json.dumps(published[:-1])}\n{published.text}".encode()
    return b"# %s %s" % (sha256(body).hexdigest().encode(), body)


def read_copy(cache: str, server: str) -> Published | None:
    """None if this machine has not heard from that server. Raises PolicyError if the copy is damaged."""
    if not os.path.lexists(path := copy_path(cache, server)):
        return None
    try:
        data = read_start(path, _LARGEST_COPY)
        header, _, text = data.decode().partition("\n")
        published = Published._make([*json.loads(header.split(" ", 2)[2]), text])
        if published.server == server and as_copy(published) == data:
            return published
    except (OSError, ValueError, TypeError, IndexError):
        pass
    raise PolicyError(f"{path}: this copy of {SOURCE} is damaged; `gatepost sync` fetches it again")
