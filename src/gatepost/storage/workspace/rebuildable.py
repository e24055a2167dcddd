"""Which paths a build, an install or a test run would make again.

The name must be recognised, and something must bear it out: in git, that the project ignores it; where git
has nothing to say, a marker on disk.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping

from gatepost.core.paths import is_within
from gatepost.policy.rebuildable import (
    IN_VIRTUAL_ENVIRONMENT,
    PLACEHOLDERS,
    VIRTUAL_ENVIRONMENT,
    is_recognised,
    markers_of,
)
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import find_repository
from gatepost.storage.workspace.paths import file_type

MOST_PATHSPECS = 100  # git tries each on every file; with more, we ask about the folder that holds them
_ANY_NAME = "0gatepost-probe0"  # only a rule for everything in a folder matches it


def has_marker(path: str, is_directory: bool) -> bool:
    """Whether something beside the path or inside it shows that a tool made it. Git is not asked."""
    parent, name = os.path.split(path)
    beside, inside, only = markers_of(name, is_directory)
    if any(os.path.exists(os.path.join(parent, marker)) for marker in beside):
        return True
    if any(os.path.exists(f"{path}/{marker}") for marker in inside):
        return True
    if only and (names := _names_in(path)) is not None:
        return all(each.endswith(only) for each in names)
    return is_directory and _is_virtual_environment(path)


def rebuildable_among(candidates: Mapping[str, bool], root: str | None, git: Git) -> set[str]:
    """Those that can be made again, each judged by its own last component.

    `candidates` maps absolute paths, with no symlink above them, to whether each is a directory. `root` is
    the work tree that holds them, or None outside git. At most three queries are made, and none unless a
    candidate is recognised. Raises `FactsUnavailable` if git fails.
    """
    recognised = {
        path: kind for path, kind in candidates.items() if path != root and may_be_rebuildable(path, kind)
    }
    if root is None or not recognised:
        return {path for path, is_directory in recognised.items() if has_marker(path, is_directory)}

    folders = [path for path, is_directory in recognised.items() if is_directory]
    probes = {*recognised, *map(_anything_in, folders), *map(_anything_beside, recognised)}
    ignored = ignored_among(probes, root, git)
    found = {
        path
        for path, is_directory in recognised.items()
        if (_anything_in(path) if is_directory else path) in ignored
        # A rule for the whole of `data/` says nothing about `data/target/`.
        and (_anything_beside(path) not in ignored or has_marker(path, is_directory))
    }
    found -= _holding_files(found, root, git, "--cached")
    # Under `dist/*`, unlike `dist/`, a later rule can make an exception.
    return found - _holding_files(found - ignored, root, git, "--others", "--exclude-standard")


def ignored_among(paths: Collection[str], root: str, git: Git) -> set[str]:
    """By the rules alone, whether or not a path exists or is tracked."""
    if not paths:
        return set()
    # Absolute, so that a name that starts with a colon is not read as pathspec magic.
    return set(git.records(root, "check-ignore", "-z", "--stdin", "--no-index", feed=paths))


class Rebuildables:
    """Judges paths together with the folders above them, and each folder only once."""

    def __init__(self, projects: Collection[str], git: Git) -> None:
        self._projects, self._git = projects, git
        self._verdicts: dict[str, bool] = {}

    def covered(self, paths: Iterable[str]) -> set[str]:
        """Those that are rebuildable or lie in a folder that is. No symlink may be above them."""
        lines = {path: list(self._line(path)) for path in paths}
        new = {step for line in lines.values() for step in line} - self._verdicts.keys()
        by_root: dict[str | None, dict[str, bool]] = {}
        for step in new:
            if (kind := file_type(step)) and may_be_rebuildable(step, kind == "directory"):
                repository = find_repository(os.path.dirname(step))
                by_root.setdefault(repository.root if repository else None, {})[step] = kind == "directory"
        found: set[str] = set()
        for root, candidates in by_root.items():
            found |= rebuildable_among(candidates, root, self._git)
        self._verdicts |= {step: step in found for step in new}
        return {path for path, line in lines.items() if any(self._verdicts[step] for step in line)}

    def _line(self, path: str) -> Iterator[str]:
        """The path and the folders above it that count: a project in ~/build is not a build product."""
        top = next((each for each in self._projects if is_within(path, each)), None)
        if not top:
            repository = find_repository(os.path.dirname(path))
            top = repository.root if repository else os.path.dirname(path)
        while len(path) > len(top):
            yield path
            path = os.path.dirname(path)


def may_be_rebuildable(path: str, is_directory: bool) -> bool:
    """Whether it is worth asking git."""
    if "/.git/" in path:  # a branch may be named build/x
        return False
    if not is_directory:
        return is_recognised(os.path.basename(path), False)
    is_known = is_recognised(os.path.basename(path), True) or _is_virtual_environment(path)
    return is_known and not os.path.lexists(f"{path}/.git")  # a work tree is somebody's, whatever its name


def _is_virtual_environment(path: str) -> bool:
    is_marked = os.path.isfile(f"{path}/{VIRTUAL_ENVIRONMENT}")
    return is_marked and (names := _names_in(path)) is not None and IN_VIRTUAL_ENVIRONMENT.issuperset(names)


def _names_in(folder: str) -> list[str] | None:
    try:
        return os.listdir(folder)
    except (OSError, ValueError):
        return None


def _anything_in(folder: str) -> str:
    return os.path.join(folder, _ANY_NAME)


def _anything_beside(path: str) -> str:
    return _anything_in(os.path.dirname(path))


def _holding_files(paths: set[str], root: str, git: Git, *selection: str) -> set[str]:
    """Those at or under which `git ls-files` lists something other than a placeholder."""
    if not paths:
        return set()
    prefix = os.path.join(root, "")
    names = {path[len(prefix) :] for path in paths}
    pathspecs = sorted(names) if len(names) <= MOST_PATHSPECS else [os.path.commonpath(list(names)) or "."]
    reached: set[str] = set()
    for name in git.records(root, "ls-files", "-z", *selection, "--", *pathspecs):
        if name.rpartition("/")[2] not in PLACEHOLDERS:
            while name and name not in reached:
                reached.add(name)
                name = name.rpartition("/")[0]
    return {prefix + name for name in names & reached}
