"""Reads the user's policy file and programs, then the project's."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple, cast

from gatepost.core.digest import digest_of
from gatepost.core.entries import Entry
from gatepost.core.errors import PolicyError
from gatepost.core.files import create_privately, read_start
from gatepost.core.locations import Locations
from gatepost.core.text import decode
from gatepost.policy.layers import UNTIL_TRUSTED, override, tighten
from gatepost.policy.programs import PROJECT_FOLDER, folder_beside, program_files, read_entries, untrusted
from gatepost.policy.projects import resolved, why_no_project
from gatepost.policy.salvage import stopping_rules
from gatepost.policy.schema import Layer, spell, validate
from gatepost.policy.settings import Git, Policy, Rule
from gatepost.policy.toml_files import LARGEST_FILE, parse, read_policy_file

PROJECT_FILE = ".gatepost.toml"


class _Source(NamedTuple):
    """A policy file, and the programs beside it."""

    layer: Layer
    programs: tuple[Entry, ...] = ()
    digest: str = ""


def load_policy(
    locations: Locations,
    project: str | None,
    is_trusted: Callable[[str], bool] = lambda digest: False,
    *,
    keeps_copies: bool = False,
) -> Policy:
    """The policy in force in `project`. Raises PolicyError if any of its files cannot be used.

    `is_trusted` gets the digest of the project's files, if it has any. The copies are for `known_policy`.
    """

    def read(path: str, folder: str) -> _Source:
        files = _contents(path, folder)
        source = _checked(_source(path, files), locations, project, is_trusted)
        for each, data in files.items():
            if keeps_copies and (data or os.path.exists(_last_good(each, locations))):
                _keep_copy(_last_good(each, locations), data)
        return source

    return _layered(locations, project, is_trusted, read)


def requires_passkey(locations: Locations) -> bool:
    """By the user's own file. Breaking that does not lift the requirement."""
    try:
        return load_policy(locations, None).approvals.require_passkey
    except PolicyError:
        return True


def known_policy(locations: Locations, project: str | None, is_trusted: Callable[[str], bool]) -> Policy:
    """As `load_policy`. Of a broken file and its last good copy, only what stops calls counts."""

    def salvaged(path: str) -> Layer:
        rules: list[Rule] = []
        for version in (path, _last_good(path, locations)):
            with suppress(OSError, ValueError):
                rules += stopping_rules(decode(read_start(version, LARGEST_FILE), "replace"), path)
        return Layer(path, {}, tuple(rules))

    def entries(path: str) -> tuple[Entry, ...]:
        with suppress(PolicyError):
            return read_entries(path, read_policy_file(path))
        with suppress(PolicyError):
            return untrusted(read_entries(path, read_policy_file(_last_good(path, locations))))
        return ()

    def read(path: str, folder: str) -> _Source:
        with suppress(PolicyError):
            return _checked(_source(path, _contents(path, folder)), locations, project, is_trusted)
        try:
            layer = _checked(_Source(read_layer(path)), locations, project, is_trusted).layer
        except PolicyError:
            layer = salvaged(path)
        with suppress(PolicyError):
            return _Source(layer, tuple(each for file in program_files(folder) for each in entries(file)))
        return _Source(layer)

    return _layered(locations, project, is_trusted, read)


def _layered(
    locations: Locations,
    project: str | None,
    is_trusted: Callable[[str], bool],
    read: Callable[[str, str], _Source],
) -> Policy:
    layer, own, _ = read(locations.policy, folder_beside(locations.policy))
    policy = override(Policy(programs=own), layer)
    if not project:
        return policy
    layer, programs, digest = read(os.path.join(project, PROJECT_FILE), os.path.join(project, PROJECT_FOLDER))
    if digest and is_trusted(digest):
        return override(policy, layer)._replace(programs=own + programs)
    policy = tighten(policy, layer)
    files = dict.fromkeys(entry.file for entry in programs)
    warnings = [f"{file}: its entries can only add effects; {UNTIL_TRUSTED}" for file in files]
    return policy._replace(programs=own + untrusted(programs), warnings=(*policy.warnings, *warnings))


def project_files(project: str) -> dict[str, bytes]:
    """What `gatepost trust` covers. The policy file comes first, and is empty if there is none."""
    return _contents(os.path.join(project, PROJECT_FILE), os.path.join(project, PROJECT_FOLDER))


def digest_of_files(files: Mapping[str, bytes]) -> str:
    """Nothing if they say nothing. Without programs, it is the SHA-256 of the policy file."""
    digests = [sha256(data).hexdigest() for data in files.values()]
    if not any(files.values()):
        return ""
    # The mark in front keeps this apart from the digest of any single file.
    return digests[0] if len(digests) == 1 else f"programs:{digest_of(digests)}"


def _contents(path: str, folder: str) -> dict[str, bytes]:
    return {each: read_policy_file(each) for each in (path, *program_files(folder))}


def _source(path: str, files: Mapping[str, bytes]) -> _Source:
    layer = _layer(path, files[path])
    programs = tuple(
        each for file, data in files.items() if file != path for each in read_entries(file, data)
    )
    return _Source(layer, programs, digest_of_files(files))


def _checked(
    source: _Source, locations: Locations, project: str | None, is_trusted: Callable[[str], bool]
) -> _Source:
    """With its folders checked against this machine, unless they will be ignored."""
    path, names = source.layer.path, cast("tuple[str, ...]", source.layer.values.get("zones.projects", ()))
    if names and (path == locations.policy or is_trusted(source.digest)):
        home = os.path.realpath(locations.home)
        for name in (name for name in names if project or not name.startswith("..")):
            if why := why_no_project(resolved(name, home, project, os.path.realpath), home):
                raise PolicyError(f"{path}: zones.projects cannot have {spell(name)}, which {why}")
    return source


def with_other_projects(policy: Policy, locations: Locations, projects: Iterable[str]) -> Policy:
    """Adds what their own files stop. Trusted or not, those loosen nothing for a session from elsewhere."""
    for project in projects:
        path = os.path.join(project, PROJECT_FILE)
        if os.path.lexists(path) or os.path.lexists(os.path.join(project, PROJECT_FOLDER)):
            theirs = known_policy(locations, project, lambda _: False)
            rules = [rule._replace(project=project) for rule in theirs.rules if rule.source.startswith(path)]
            git = Git((*policy.git.protected_branches, *theirs.git.protected_branches))
            programs = (*policy.programs, *(each for each in theirs.programs if not each.is_trusted))
            policy = policy._replace(rules=(*policy.rules, *rules), git=git, programs=programs)
    return policy


def _last_good(path: str, locations: Locations) -> str:
    return f"{locations.cache}/last-good-{sha256(os.fsencode(path)).hexdigest()[:32]}.toml"


def _keep_copy(copy: str, data: bytes) -> None:
    with suppress(OSError):
        if not os.path.exists(copy) or read_start(copy, LARGEST_FILE) != data:
            create_privately(draft := f"{copy}.{os.urandom(6).hex()}")
            Path(draft).write_bytes(data)
            os.replace(draft, copy)


def policy_in(path: str) -> Policy:
    """What one file and the programs beside it say, on top of the defaults."""
    layer, programs, _ = _source(path, _contents(path, folder_beside(path)))
    return override(Policy(programs=programs), layer)


def read_layer(path: str) -> Layer:
    """What one file says, and no more."""
    return _layer(path, read_policy_file(path))


@lru_cache(maxsize=8)  # an application loads its policy for every call
def _layer(path: str, data: bytes) -> Layer:
    return validate(parse(path, data), path)
