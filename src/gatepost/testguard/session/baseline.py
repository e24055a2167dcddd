"""Snapshots the working tree at a session's start."""

from __future__ import annotations

import time

from gatepost.storage.snapshots.baselines import Baseline
from gatepost.storage.snapshots.contents import blob_id
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.testguard.trees.commits import commit_tree, resolve
from gatepost.testguard.trees.data import is_about_tests, is_data
from gatepost.testguard.trees.disk import contents, list_files, spare, stamp, statuses
from gatepost.testguard.trees.ignored import list_ignored
from gatepost.testguard.trees.tree import as_text

_SPARE_ROOM = 8 << 20  # for copies of tests that git holds too, in case its history is rewritten
_MOST_KEPT = 256 << 20
_CLOCK_TICK = 2  # seconds, on the coarsest file systems; a second write within one may keep the stamp


def take_baseline(git: Git, root: str) -> tuple[Baseline, dict[str, str]]:
    """Also returns the texts to keep, by id: those that no commit holds, and some tests that one does."""
    repository = repository_at(root)
    head = resolve(git, root, "HEAD") if repository else None
    committed = set(commit_tree(git, root, head).ids.values()) if head else set()
    settled = time.time() - _CLOCK_TICK
    files = statuses(root, list_files(git, root))
    ids, texts, kept = spare(git, root, files), {}, 0
    for path in sorted(
        files.keys() - ids.keys(), key=lambda path: (is_data(path), not is_about_tests(path), path)
    ):
        if (data := contents(root, path, files[path])) is None:
            continue
        ids[path] = name = blob_id(data)
        if kept < _MOST_KEPT and (name not in committed or (kept < _SPARE_ROOM and is_about_tests(path))):
            texts[name] = as_text(data)
            kept += len(texts[name])
    stamps = {path: stamp(files[path]) for path in ids if files[path].st_ctime < settled}
    # Unlike `rev-parse`, this lists the detached heads of linked work trees too.
    tips = sorted((git.output(root, "rev-list", "--no-walk", "--all") or "").split()) if head else []
    branch = repository.branch if repository else None
    return Baseline(ids, stamps, list_ignored(git, root), head, branch, tips, is_journaled=True), texts
