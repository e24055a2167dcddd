"""Pointing the user's policy at a team's server."""

from __future__ import annotations

import os
from pathlib import Path

import tomlkit

from gatepost.core.files import replace_privately
from gatepost.core.locations import Locations
from gatepost.core.text import decode
from gatepost.policy.load import policy_in
from gatepost.policy.schema import validate
from gatepost.policy.toml_files import read_policy_file


def policy_with_team(path: Path, url: str, allows_http: bool) -> str:
    """The file's new text, with its comments. Raises PolicyError for a bad file or address."""
    policy_in(str(path))
    team = {"url": url, **({"allow_http": True} if allows_http else {})}
    validate({"team": team}, "the address")
    document = tomlkit.parse(decode(read_policy_file(str(path))))
    table = document.setdefault("team", tomlkit.table())
    table.pop("allow_http", None)
    table.update(team)
    return tomlkit.dumps(document)


def save(locations: Locations, policy: str, token: str) -> None:
    """The token first, since a policy that names a server is of no use without it."""
    replace_privately(locations.team_token, f"{token}\n".encode())
    replace_privately(os.path.realpath(locations.policy), policy.encode())
