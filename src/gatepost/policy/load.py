"""Reads the team's policy, the user's file and programs, then the project's."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from typing import NamedTuple, cast

from gatepost.core.digest import digest_of
from gatepost.core.entries import Entry
from gatepost.core.errors import PolicyError
from gatepost.core.files import read_start, replace_privately
from gatepost.core.locations import Locations
from gatepost.core.text import decode
from gatepost.policy.layers import UNDER_A_TEAM, UNTIL_TRUSTED, override, tighten, within
from gatepost.policy.programs import PROJECT_FOLDER, folder_beside, program_files, read_entries, untrusted
from gatepost.policy.projects import resolved, why_no_project
from gatepost.policy.published import SOURCE, copy_path, layer_of, read_copy, spare_path
from gatepost.policy.salvage import stopping_rules
from gatepost.policy.schema import Layer, spell, validate
from gatepost.policy.settings import Git, Policy, Published, Rule, Team
from gatepost.policy.toml_files import LARGEST_FILE, parse, read_policy_file

PROJECT_FILE = ".gatepost.toml"


class _Source(NamedTuple):
    """A policy file, and the programs beside it."""

    layer: Layer
    programs: tuple[Entry, ...] = ()
    digest: str = ""


class _Teams(NamedTuple):
    published: Published
    layer: Layer


def load_policy(
    locations: Locations,
    project: str | None,
    is_trusted: Callable[[str], bool] = lambda digest: False,
    *,
    keeps_copies: bool = False,
    in_code: Layer | None = None,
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

    def read_teams(server: str) -> _Teams | None:
        return _read_teams(server, locations, project)

    return _layered(locations, project, is_trusted, read, read_teams, in_code)


def requires_passkey(locations: Locations) -> bool:
    """By the user's own file. Breaking that does not lift the requirement."""
    try:
        return policy_in(locations.policy).approvals.require_passkey
    except PolicyError:
        return True


def known_policy(
    locations: Locations, project: str | None, is_trusted: Callable[[str], bool], in_code: Layer | None = None
) -> Policy:
    """As `load_policy`. Of a broken file and its last good copy, only what stops calls counts."""

    def salvaged(path: str, *versions: str) -> Layer:
        rules: list[Rule] = []
        for version in versions:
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
            layer = salvaged(path, path, _last_good(path, locations))
        with suppress(PolicyError):
            return _Source(layer, tuple(each for file in program_files(folder) for each in entries(file)))
        return _Source(layer)

    def read_teams(server: str) -> _Teams | None:
        with suppress(PolicyError):
            return _read_teams(server, locations, project)
        copies = copy_path(locations.cache, server), spare_path(locations.cache, server)
        return _Teams(Published(server, version=-1), salvaged(SOURCE, *copies))

    return _layered(locations, project, is_trusted, read, read_teams, in_code)


def _layered(
    locations: Locations,
    project: str | None,
    is_trusted: Callable[[str], bool],
    read: Callable[[str, str], _Source],
    read_teams: Callable[[str], _Teams | None],
    in_code: Layer | None,
) -> Policy:
    sources = [(read(locations.policy, folder_beside(locations.policy)), True)]
    if project:
        source = read(os.path.join(project, PROJECT_FILE), os.path.join(project, PROJECT_FOLDER))
        sources.append((source, bool(source.digest) and is_trusted(source.digest)))
    if in_code:
        sources.append((_Source(in_code), True))
    named = (source.layer.values.get("team.url") for source, may_loosen in sources if may_loosen)
    policy = teams = _beneath([str(url).rstrip("/") for url in named if url is not None], read_teams)
    for source, may_loosen in sources:
        if teams.is_the_teams:
            source, overruled = _under(teams, source)
            policy = policy._replace(overruled=(*policy.overruled, *overruled))
        policy = _with_source(policy, source, may_loosen)
    return policy


def _beneath(servers: list[str], read_teams: Callable[[str], _Teams | None]) -> Policy:
    """The policy of the first team named that has one, so that no later layer can leave it. Else defaults."""
    found = None
    for server in servers:
        if (found := read_teams(server) if server else None) and found.published.version:
            return override(Policy(team=Team(server), published=found.published), found.layer)
    return Policy(published=found.published if found else None)


def _read_teams(server: str, locations: Locations, project: str | None) -> _Teams | None:
    if not (published := read_copy(locations.cache, server)):
        return None
    check_projects(layer := layer_of(published), locations, project)
    return _Teams(published, layer)


def _under(teams: Policy, source: _Source) -> tuple[_Source, list[str]]:
    layer, ignored = within(teams, source.layer)
    overruled = [f"{what}; {UNDER_A_TEAM}" for what in (*ignored, *_only_adding(source.programs))]
    return _Source(layer, untrusted(source.programs)), overruled


def _with_source(policy: Policy, source: _Source, may_loosen: bool) -> Policy:
    if may_loosen:
        return override(policy, source.layer)._replace(programs=policy.programs + source.programs)
    policy = tighten(policy, source.layer)
    warnings = (*policy.warnings, *(f"{what}; {UNTIL_TRUSTED}" for what in _only_adding(source.programs)))
    return policy._replace(programs=policy.programs + untrusted(source.programs), warnings=warnings)


def _only_adding(programs: Iterable[Entry]) -> list[str]:
    files = dict.fromkeys(entry.file for entry in programs if entry.is_trusted)
    return [f"{file}: its entries can only add effects" for file in files]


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
    layer = source.layer
    if layer.values.get("zones.projects") and (layer.path == locations.policy or is_trusted(source.digest)):
        check_projects(layer, locations, project)
    return source


def check_projects(layer: Layer, locations: Locations, project: str | None) -> None:
    """Raises PolicyError if `zones.projects` has a folder that can be no project on this machine."""
    for name in cast("tuple[str, ...]", layer.values.get("zones.projects", ())):
        if project or not name.startswith(".."):
            home = os.path.realpath(locations.home)
            if why := why_no_project(resolved(name, home, project, os.path.realpath), home):
                raise PolicyError(f"{layer.path}: zones.projects cannot have {spell(name)}, which {why}")


def with_other_projects(policy: Policy, locations: Locations, projects: Iterable[str]) -> Policy:
    """Adds what their own files stop. Trusted or not, those loosen nothing for a session from elsewhere."""
    for project in projects:
        path = os.path.join(project, PROJECT_FILE)
        if os.path.lexists(path) or os.path.lexists(os.path.join(project, PROJECT_FOLDER)):
            theirs = known_policy(locations, project, lambda _: False)
            rules = [rule._replace(project=project) for rule in theirs.rules if rule.source.startswith(path)]
            git = Git((*policy.git.protected_branches, *theirs.git.protected_branches))
            folder = os.path.join(project, PROJECT_FOLDER)
            programs = (*policy.programs, *(each for each in theirs.programs if each.file.startswith(folder)))
            policy = policy._replace(rules=(*policy.rules, *rules), git=git, programs=programs)
    return policy


def _last_good(path: str, locations: Locations) -> str:
    return f"{locations.cache}/last-good-{sha256(os.fsencode(path)).hexdigest()[:32]}.toml"


def _keep_copy(copy: str, data: bytes) -> None:
    with suppress(OSError):
        if not os.path.exists(copy) or read_start(copy, LARGEST_FILE) != data:
            replace_privately(copy, data)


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
