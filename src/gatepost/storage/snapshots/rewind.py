"""Takes whole calls back. It is itself a call between two snapshots, so it can be killed, or taken back."""

from __future__ import annotations

import errno
import os
import shutil
import stat
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from sqlite3 import Connection
from typing import NamedTuple

from gatepost.core.facts import FactsUnavailable
from gatepost.core.paths import is_within
from gatepost.storage.snapshots import checkpoints, contents, disk, manifest, outside, writing
from gatepost.storage.snapshots.history import History, Plan, plan
from gatepost.storage.snapshots.model import (
    DRAFT,
    OUTSIDE,
    Area,
    Call,
    Change,
    Checkpoint,
    File,
    Held,
    Version,
)
from gatepost.storage.snapshots.recorder import Recorder
from gatepost.storage.snapshots.repository import Repositories
from gatepost.storage.snapshots.restore import MISSING
from gatepost.storage.snapshots.store import Store
from gatepost.storage.workspace.layout import find_repository, git_directory, linked_work_trees, repository_at


class Rewound(NamedTuple):
    failed: dict[Change, str]  # and why
    kept: dict[Change, str]  # for each move of a reference, the one that now holds its commits
    stayed: set[Change]  # folders that still hold something


def plan_rewind(database: Connection, history: History, *, force: bool) -> Plan:
    """The manifest must be up to date."""
    elsewhere = {thread.net.name for thread in history.threads if thread.net.root == OUTSIDE}
    made = plan(history, partial(_present, database, elsewhere), force=force)
    made = made if force else _without_trees_in_use(made, history)
    references = [step for step in made.steps if step.area is Area.REF or step.name.endswith("/.git")]
    stuck = {(step.root, step.name) for step, _ in made.left if step not in references}
    held_back = {
        step: "its branch stays where it is" if step.area is Area.INDEX else "it is checked out"
        for step in made.steps
        if _is_head_stuck(step, stuck) or _deletes_a_branch_in_use(step, references, history.calls[0])
    }
    steps = [step for step in made.steps if step not in held_back]
    left = [*made.left, *held_back.items(), *outside.unfollowed(database, history)]
    return made._replace(steps=steps, left=left)


def _without_trees_in_use(made: Plan, history: History) -> Plan:
    """A linked work tree that someone else has worked in stays whole."""
    for link in [step for step in made.steps if step.name.endswith("/.git") and not step.after]:
        tree = repository_at(os.path.dirname(link.name))
        if tree and any(c.root == tree.root or c.name == f"refs/heads/{tree.branch}" for c in history.others):
            parts = (tree.root, os.path.realpath(git_directory(tree.root)))
            steps = [step for step in made.steps if not any(is_within(step.place, part) for part in parts)]
            left = [(step, why) for step, why in made.left if not is_within(step.place, tree.root)]
            whole = link._replace(name=tree.root, before=Version("", stat.S_IFDIR))
            made = made._replace(
                steps=steps, left=[*left, (whole, "someone else has worked in this work tree")]
            )
    return made


def _present(database: Connection, elsewhere: set[str], path: str) -> Version | None:
    """The manifest has no entry for a top, nor for what is in a folder that it does not follow."""
    if path in elsewhere:
        return outside.present(path)[0]
    if (version := manifest.version_at(database, path)) or not (status := disk.status_of(path)):
        return version
    if os.path.realpath(parent := os.path.dirname(path)) != parent:
        return None
    return Version("", status.st_mode, 0, Held.STORE if manifest.has_folder(database, path) else Held.NOWHERE)


def _is_head_stuck(step: Change, stuck: set[tuple[str, str]]) -> bool:
    """An index that went back without its HEAD would stage the reverse of the commits."""
    tree = repository_at(step.root) if step.area is Area.INDEX and stuck else None
    return bool(tree and stuck & {(step.root, "HEAD"), (tree.common_dir, f"refs/heads/{tree.branch}")})


def _deletes_a_branch_in_use(step: Change, others: Sequence[Change], first: Call) -> bool:
    """Unless it was checked out, with no commit yet, when the calls began."""
    if step.area is not Area.REF or step.after or step.name == first.intent.branch:
        return False
    leaving = {each.root if each.name == "HEAD" else each.name.removesuffix("/.git") for each in others}
    main = find_repository(step.root)
    trees = [repository_at(root) for root in (linked_work_trees(main) if main else ()) if root not in leaving]
    return any(tree and step.name == f"refs/heads/{tree.branch}" for tree in trees)


def rewind(recorder: Recorder, steps: Sequence[Change], call: Call, environ: Mapping[str, str]) -> Rewound:
    """`call` is the undo, dated before the snapshot that the steps were planned on."""
    recorder.open(call)
    files = [step for step in steps if step.area is Area.FILE]
    replaced = {File(s.name, s.before.mode): s.before for s in files if s.before and not s.before.is_folder}
    checkpoint = Checkpoint(
        call.id, time.time(), recorder.expiry, call.session, call.action, recorder.project, [], {}
    )
    with recorder.store.transaction(writes=True) as database:
        for step in (step for step in files if step.root == OUTSIDE):
            outside.hold(database, step.name)
        checkpoints.add(database, checkpoint._replace(is_rewind=True), replaced)
    work = _Rewind(recorder.store, call, Repositories(environ))
    references = [step for step in steps if step.area is Area.REF]
    work.keep_commits(references)
    work.remove(files)
    work.write(files)
    work.move_references(references)
    work.set_indexes([step for step in steps if step.area is Area.INDEX])
    recorder.close(call.session, [call.key], failed=bool(work.failed), steps=files)
    return Rewound(work.failed, work.kept, work.stayed)


class _Rewind:
    def __init__(self, store: Store, call: Call, git: Repositories) -> None:
        self.failed: dict[Change, str] = {}
        self.kept: dict[Change, str] = {}
        self.stayed: set[Change] = set()
        self._store, self._call, self._git = store, call, git

    @contextmanager
    def _trying(self, *steps: Change) -> Iterator[None]:
        """One step's trouble does not hold up the others."""
        try:
            yield
        except (OSError, FactsUnavailable) as error:
            self.failed |= dict.fromkeys(steps, getattr(error, "strerror", None) or str(error))

    def keep_commits(self, steps: Sequence[Change]) -> None:
        for step in steps:
            with self._trying(step):
                if name := self._git.keep_reachable(step, self._call.id):
                    self.kept[step] = name

    def remove(self, steps: Sequence[Change]) -> None:
        for step in sorted(steps, key=lambda step: step.name, reverse=True):
            if step.before and not (step.after and step.after.is_folder == step.before.is_folder):
                with self._trying(step):
                    if step.before.is_folder:
                        self._remove_folder(step)
                    else:
                        self._check_untouched(step.name)
                        writing.remove(step.name)

    def _remove_folder(self, step: Change) -> None:
        """With what tools have left in it, but only if nothing else is."""
        path = step.name
        with self._store.transaction(writes=False) as database:
            entries = manifest.entries(database, path)
        spare = {DRAFT, *(name for name, entry in entries.items() if entry.version.held is Held.REBUILDABLE)}
        is_gits_record = os.path.dirname(path).endswith("/.git/worktrees") and not os.path.exists(
            f"{path}/gitdir"
        )
        if is_gits_record or spare.issuperset(os.listdir(path)):
            with writing.unlocked(os.path.dirname(path)):
                shutil.rmtree(path)
        elif step.after:
            raise OSError(errno.ENOTEMPTY, "a folder that is not empty is in its place")
        else:
            self.stayed.add(step)

    def write(self, steps: Sequence[Change]) -> None:
        wanted = {step: step.after for step in sorted(steps, key=lambda step: step.name) if step.after}
        in_git = {}
        for step, version in wanted.items():
            with self._trying(step):
                if version.is_folder:
                    writing.make_folder(step.name, version.mode)
                elif (data := self._stored(version.id)) is not None or version.held is not Held.GIT:
                    self._put(step, version, data)
                else:
                    in_git[step] = version
        # Only now, since a `.git` may have been among the others.
        found = self._git.read({step.name: version for step, version in in_git.items()})
        for step, version in in_git.items():
            with self._trying(step):
                self._put(step, version, found.get(step.name))
        for step, version in reversed(wanted.items()):
            with self._trying(step):
                if version.is_folder and step not in self.failed:
                    writing.set_mode(step.name, version.mode)
                elif step.name.endswith("/.git"):
                    self._git.refresh_index(os.path.dirname(step.name))

    def _put(self, step: Change, version: Version, data: bytes | None) -> None:
        if problem := MISSING[version.held] if data is None else writing.obstacle(step.name):
            raise OSError(errno.EIO, problem)
        self._check_untouched(step.name)
        writing.put_back(step.name, version.mode, data or b"", {})

    def _check_untouched(self, path: str) -> None:
        """What was written after the snapshot is in none."""
        status = disk.status_of(path)
        if status and min(status.st_mtime, status.st_ctime) > self._call.time:
            raise OSError(errno.EBUSY, "something has just written to it")

    def _stored(self, name: str) -> bytes | None:
        with self._store.transaction(writes=False) as database:
            return contents.get(database, name)

    def move_references(self, steps: Sequence[Change]) -> None:
        """Deletions first, as one may be in another's way; then stashes by age; and HEAD last."""
        for step in sorted(
            steps, key=lambda step: (step.name == "HEAD", step.after.id if step.after else "")
        ):
            if step not in self.failed and (step.name != "HEAD" or repository_at(step.root)):
                with self._trying(step):
                    self._git.move(step)

    def set_indexes(self, steps: Sequence[Change]) -> None:
        for root in filter(repository_at, {step.root for step in steps}):
            here = [step for step in steps if step.root == root]
            staged = (self._stored(step.after.id.split()[1]) for step in here if step.after)
            with self._trying(*here):
                self._git.set_index(root, here, [data for data in staged if data is not None])
