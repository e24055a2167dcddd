"""Follows a repository's index, HEAD, branches, tags, stashes and pushes. Git runs only after a change."""

from __future__ import annotations

import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from sqlite3 import Connection

from gatepost.core.facts import Repository
from gatepost.storage.snapshots import disk, manifest
from gatepost.storage.snapshots.manifest import GitState
from gatepost.storage.snapshots.model import STASH, Area, Change, Version
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import git_directory
from gatepost.storage.workspace.objects import blob_sizes

_MOST_MEASURED = 10_000  # more would take the time that a first snapshot needs for unsaved work
_REMOTES = "refs/remotes/"
_TABLE_OF_REFERENCES = "reftable/tables.list"


def follow_references(database: Connection, repository: Repository, git: Git) -> list[Change]:
    """Those that all its work trees share. Raises FactsUnavailable."""
    common = repository.common_dir
    stamp = disk.stamp_of(_reference_files(common))
    if stamp != disk.UNSETTLED and stamp == manifest.git_stamp(database, common):
        return []
    old, new = (
        manifest.git_state(database, common),
        GitState(stamp, "", "", _references(repository.root, git)),
    )
    manifest.save_git_state(database, common, new)
    changes = []
    for name, before, after in _differences(old.records, new.records) if old else ():
        if not name.startswith(_REMOTES):
            changes.append(Change(Area.REF, common, name, before, after))
        elif after and _was_pushed(repository.root, name, git):
            changes.append(Change(Area.PUSH, common, name.removeprefix(_REMOTES), before, after))
    return changes


def read_work_tree(database: Connection, repository: Repository, git: Git) -> GitState | None:
    """None if nothing can have changed since it was saved. Raises FactsUnavailable."""
    root, common, own = repository.root, repository.common_dir, git_directory(repository.root)
    files = [
        f"{own}/HEAD",
        f"{own}/index",
        f"{own}/{_TABLE_OF_REFERENCES}",
        f"{common}/{_TABLE_OF_REFERENCES}",
    ]
    stamp = disk.stamp_of([*files, f"{common}/packed-refs", f"{common}/refs/heads/{repository.branch}"])
    if stamp != disk.UNSETTLED and stamp == manifest.git_stamp(database, root):
        return None
    tip = (git.output(root, "rev-parse", "--quiet", "--verify", "HEAD") or "").strip()
    head = (git.output(root, "symbolic-ref", "--quiet", "HEAD") or tip).strip()
    return GitState(stamp, head, tip, git.records(root, "ls-files", "-z", "-v", "--stage"))


def work_tree_changes(root: str, old: GitState, new: GitState) -> list[Change]:
    moved = [Change(Area.REF, root, "HEAD", Version(old.head), Version(new.head))] * (old.head != new.head)
    differing = set(old.records).symmetric_difference(new.records)
    # Without the tag, which only says how closely git watches the file.
    before, after = ([each[2:] for each in state.records if each in differing] for state in (old, new))
    return moved + [
        Change(Area.INDEX, root, f"{root}/{name}", was, now) for name, was, now in _differences(before, after)
    ]


def committed_files(root: str, state: GitState, git: Git) -> tuple[dict[str, str], list[str]]:
    """The blob of each file that is as HEAD has it, and the staged files. Raises FactsUnavailable."""
    status = git.records(root, "status", "-z", "--porcelain", "--no-renames", "--untracked-files=no")
    changed = {record[3:] for record in status}
    clean = {}
    for record in state.records:
        details, _, name = record.partition("\t")
        # Any other tag means that git does not look at the file. A mode of 16… is a submodule.
        if details.startswith("H 1") and details[3] != "6" and name not in changed:
            clean[f"{root}/{name}"] = details[9:-2]
    return clean, [f"{root}/{record[3:]}" for record in status if record[0] in "AMT"]


def converted(root: str, files: Mapping[str, tuple[str, int]], git: Git) -> list[str]:
    """`files` gives each one's blob and size on disk. LFS keeps its own copies. Raises FactsUnavailable."""
    configured = git.filters(root)
    found = {
        path
        for path, name in _filters(root, files if configured - {"lfs"} else (), git)
        if name in configured
    }
    if len(files) <= _MOST_MEASURED:
        sizes = blob_sizes(git, root, {blob for blob, _ in files.values()})
        found |= {path for path, (blob, size) in files.items() if sizes.get(blob) != size}
    return [path for path, name in _filters(root, found, git) if name != "lfs"]


def _filters(root: str, paths: Collection[str], git: Git) -> Iterator[tuple[str, str]]:
    answers = git.records(root, "check-attr", "-z", "--stdin", "filter", feed=paths) if paths else []
    return zip(answers[::3], answers[2::3], strict=True)


def _reference_files(common: str) -> list[str]:
    """Git replaces a reference by a rename, which changes its folder."""
    folders = [folder for folder, _, _ in os.walk(f"{common}/refs")]
    return [
        *folders,
        *(f"{common}/{name}" for name in ("packed-refs", "logs/refs/stash", _TABLE_OF_REFERENCES)),
    ]


def _references(root: str, git: Git) -> list[str]:
    """Each as its value, a tab and its name."""
    kinds = ("refs/heads", "refs/tags", "refs/remotes", "refs/stash")
    shape = "--format=%(if)%(symref)%(then)%(else)%(objectname)%09%(refname)%(end)%00"
    records = [
        each for record in git.records(root, "for-each-ref", shape, *kinds) if (each := record.strip())
    ]
    others = [record for record in records if not record.endswith("\trefs/stash")]
    if others == records:
        return records
    stashes = git.records(
        root, "log", "-z", "--walk-reflogs", f"--format=%ct %gs%x09{STASH}%H", "refs/stash", "--"
    )
    return others + stashes


def _was_pushed(root: str, reference: str, git: Git) -> bool:
    latest = git.output(root, "log", "--walk-reflogs", "--max-count=1", "--format=%gs", reference, "--")
    return "by push" in (latest or "")


def _differences(
    old: Iterable[str], new: Iterable[str]
) -> Iterator[tuple[str, Version | None, Version | None]]:
    before, after = _by_name(old), _by_name(new)
    for name in sorted(before.keys() | after.keys()):
        if before.get(name) != after.get(name):
            yield name, before.get(name), after.get(name)


def _by_name(records: Iterable[str]) -> Mapping[str, Version]:
    """A file with a conflict has one line for each side."""
    lines: dict[str, list[str]] = {}
    for record in records:
        value, _, name = record.partition("\t")
        lines.setdefault(name, []).append(value)
    return {name: Version("\n".join(values)) for name, values in lines.items()}
