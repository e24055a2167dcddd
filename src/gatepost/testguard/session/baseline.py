"""Snapshots the working tree at a session's start."""

from __future__ import annotations

import time

from gatepost.core.errors import GatepostError
from gatepost.storage.snapshots.baselines import Baseline
from gatepost.storage.snapshots.contents import blob_id
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.testguard.trees.commits import commit_tree, resolve
from gatepost.testguard.trees.disk import contents, list_files, stamp, statuses
from gatepost.testguard.trees.ignored import list_ignored
from gatepost.testguard.trees.tree import as_text, is_about_tests

_SPARE_ROOM = 8 << 20  # for copies of tests that git holds too, in case its history is rewritten
_MOST_KEPT = 256 << 20
_CLOCK_TICK = 2  # seconds, on the coarsest file systems; a second write within one may keep the stamp


def take_baseline(git: Git, root: str) -> tuple[Baseline, dict[str, str]]:
    """Also returns the texts to keep, by id: all that no commit holds, and some tests that one does."""
    repository = repository_at(root)
    head = resolve(git, root, "HEAD") if repository else None
    committed = set(commit_tree(git, root, head).ids.values()) if head else set()
    ids, stamps, texts, kept = {}, {}, {}, 0
    settled = time.time() - _CLOCK_TICK
    paths = sorted(list_files(git, root), key=lambda path: (not is_about_tests(path), path))
    for path, status in statuses(root, paths):
        if (data := contents(root, path, status)) is None:
            continue
        ids[path] = name = blob_id(data)
        if status.st_ctime < settled:
            stamps[path] = stamp(status)
        if name not in committed or (kept < _SPARE_ROOM and is_about_tests(path)):
            texts[name] = as_text(data)
            kept += len(texts[name])
        if kept > _MOST_KEPT:
            raise GatepostError(f"over {_MOST_KEPT >> 20} MB of text in the project is in no commit")
    tips = sorted(set((git.output(root, "rev-parse", "--all") or "").split())) if head else []
    branch = repository.branch if repository else None
    return Baseline(ids, stamps, list_ignored(git, root), head, branch, tips), texts
