"""The credentials in a project's env files, and in any one file."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import suppress

from gatepost.core import credentials
from gatepost.core.credentials import Credential
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.files import read_start
from gatepost.core.projects import projects_in_use
from gatepost.core.text import decode
from gatepost.core.token_shapes import PRIVATE_KEY
from gatepost.storage.workspace.layout import may_track

_DEPTH = 2  # as in `apps/web/.env`
_MOST_FOLDERS = 200
_MOST_DEEPEST = 3000  # entries; past them, the deepest folders are asked for the usual names only
_USUAL_NAMES = (".env", ".env.local", ".env.production", ".envrc")
_LARGEST = 1 << 20
_NOT_ENTERED = frozenset({"node_modules", "vendor", "target", "dist", "build", "venv", "__pycache__"})
_ENV_FILE = re.compile(r"\.env(?:rc)?(?:[._-].*)?|.*\.env|\.dev\.vars|\.flaskenv|\.secrets")
_OTHER_SECRET_FILE = re.compile(
    r"id_(?:rsa|dsa|ecdsa|ed25519).*|.*(?:\.(?:pem|key|p8|tfvars)|_key)|\.(?:npmrc|pypirc|netrc|mcp\.json)"
    r"|.*(?:credentials|service.?account|secrets?|adminsdk).*\.(?:json|ya?ml|toml|ini)|credentials"
    r"|\.(?:bashrc|bash_profile|profile|zshrc|zshenv|zprofile)|config\.fish"
)
_SETTINGS_FILE = re.compile(r".*\.(?:ya?ml|toml|ini|cfg|conf|properties)|.*(?:config|settings).*\.json")


def in_project(facts: Facts) -> list[Credential]:
    paths = (path for project in projects_in_use(facts) for path in paths_in(project))
    return [each for path in paths for each in _declared(facts.real_path(path), facts)]


def in_file(path: str, facts: Facts) -> tuple[Credential, ...]:
    """Source code is full of made-up tokens, so a shape counts only in a file that is kept for secrets."""
    is_named = is_named_for_secrets(path) or path.endswith("/.git/config")
    found = _declared(path, facts) if is_named or _SETTINGS_FILE.fullmatch(os.path.basename(path)) else []
    if found and not is_named and not _is_ignored(path, facts):
        found = []
    if live := facts.credentials:
        found += credentials.in_text(text_of(path), live, path, shapes=False)
    return tuple({(each.line, each.value): each for each in reversed(found)}.values())[::-1]


def is_named_for_secrets(path: str) -> bool:
    name = os.path.basename(path)
    return bool(_ENV_FILE.fullmatch(name) or _OTHER_SECRET_FILE.fullmatch(name))


def holds_settings(path: str) -> bool:
    return is_named_for_secrets(path) or bool(_SETTINGS_FILE.fullmatch(os.path.basename(path)))


def _declared(path: str, facts: Facts) -> list[Credential]:
    """In a committed file, a password or a key is one for tests. A provider's token is not."""
    found = credentials.in_settings_file(text_of(path), path)
    issued = [each for each in found if each.shape not in ("", PRIVATE_KEY)]
    if len(issued) == len(found) or not (repository := facts.repository(path)):
        return found
    committed = ""
    with suppress(FactsUnavailable, OSError):
        if may_track(repository, os.path.basename(path)):  # most are not, and git takes a while to start
            name = os.path.relpath(path, repository.root)
            committed = facts.git(repository, "cat-file", "blob", f"HEAD:{name}") or ""
    return [each for each in found if each in issued or each.value not in committed]


def _is_ignored(path: str, facts: Facts) -> bool:
    repository = facts.repository(path)
    return bool(repository and facts.git(repository, "check-ignore", "--", path))


def text_of(path: str) -> str:
    """Its first megabyte."""
    try:
        return decode(read_start(path, _LARGEST), "replace")
    except (OSError, ValueError):
        return ""


def is_env_file(path: str) -> bool:
    return bool(_ENV_FILE.fullmatch(os.path.basename(path)))


def paths_in(project: str) -> Iterator[str]:
    """Breadth first, so that the limit spares those near the top."""
    folders, deepest_seen = [(project, 0)], 0
    for folder, depth in folders:
        if deepest_seen > _MOST_DEEPEST:  # a data set, which every call would list
            yield from filter(os.path.isfile, (f"{folder}/{name}" for name in _USUAL_NAMES))
            continue
        with suppress(OSError), os.scandir(folder) as entries:
            for entry in entries:
                deepest_seen += depth == _DEPTH
                if _ENV_FILE.fullmatch(entry.name) and entry.is_file():
                    yield entry.path
                elif depth < _DEPTH and len(folders) < _MOST_FOLDERS and _is_entered(entry):
                    folders.append((entry.path, depth + 1))


def _is_entered(entry: os.DirEntry[str]) -> bool:
    is_source = entry.name[0] != "." and entry.name not in _NOT_ENTERED
    return is_source and entry.is_dir(follow_symlinks=False)
