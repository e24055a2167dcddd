"""Takes a snapshot: brings the manifest up to date with the disk, and says what changed.

Only the folders whose signature has changed are listed, and only the files whose stamp has changed are read.
"""

from __future__ import annotations

import math
import os
import stat
import time
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from sqlite3 import Connection
from typing import NamedTuple

from gatepost.core.facts import FactsUnavailable
from gatepost.core.paths import is_within
from gatepost.storage.snapshots import contents, disk, git_state, manifest, selection
from gatepost.storage.snapshots.manifest import Entry
from gatepost.storage.snapshots.model import DRAFT, Area, Change, Held, Version, is_same
from gatepost.storage.snapshots.selection import Room
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.storage.workspace.rebuildable import may_be_rebuildable, rebuildable_among
from gatepost.storage.workspace.staged import find_staged, read_staged

_SECONDS_TO_LIST, _SECONDS_IN_ALL = 5, 10  # a hook has 25


class Orders(NamedTuple):
    project: str
    tops: Collection[str]  # the project, and its linked work trees outside it
    room: Room
    skipped: Collection[str]  # the gate's own files
    is_survey: bool  # what was left out is judged again


class _Listed(NamedTuple):
    listing: disk.Listing
    time: int
    old: dict[str, Entry]
    new: dict[str, Entry]


class Scan:
    """Runs inside one transaction."""

    def __init__(self, database: Connection, orders: Orders, git: Git) -> None:
        self.changes: list[Change] = []
        self.unheld: list[str] = []  # for the first time
        self._database, self._orders, self._git = database, orders, git
        self._began = time.monotonic()
        self._pending: list[str] = []
        self._listed: dict[str, _Listed] = {}
        self._adopted: set[str] = set()  # folders that were there already, so what they hold is not new
        self._left_out: dict[str, Held] = {}
        self._to_judge: dict[str, bool] = {}  # what may be rebuildable, and whether each is a folder
        self._unread: dict[str, os.stat_result] = {}
        self._work_trees: set[str] = set()
        self._clean: dict[str, str] = {}  # the blobs of files that git has just found as HEAD has them
        self._misfiled: set[str] = set()  # untouched, but committed or no longer so
        self._weights = selection.Weights(orders.room, self._clean)

    def run(self, changed: Iterable[str], adopted: Iterable[str]) -> None:
        """`changed` are folders to list. Those that are `adopted` are new to us, not to the disk."""
        self._adopted.update(adopted)
        self._pending = sorted(changed, reverse=True)
        for top in self._orders.tops:
            for root in {top, *manifest.work_trees(self._database, top)}:
                self._follow_git(root)
        while self._pending:
            while self._pending:
                self._list(self._pending.pop())
            self._judge_rebuildables()
        self._read_files()
        for folder in sorted(self._listed):
            if not self._is_left_out(folder):
                self._save(folder)
        come_or_gone = {each.name for each in self.changes if not (each.before and each.after)}
        self.changes = [each for each in self.changes if selection.is_worth_noting(each.name, come_or_gone)]

    def _follow_git(self, root: str) -> None:
        if not (repository := repository_at(root)):
            if manifest.git_stamp(self._database, root) is not None:
                manifest.forget_git_state(self._database, root)
                self._refile(root, {})
            return
        self._work_trees.add(root)
        with suppress(FactsUnavailable):  # the old state stays, and files are held by the store instead
            self.changes += git_state.follow_references(self._database, repository, self._git)
            if new := git_state.read_work_tree(self._database, repository, self._git):
                old = manifest.git_state(self._database, root)
                if not old or not old.stamp or (old.tip, old.records) != (new.tip, new.records):
                    clean, staged = git_state.committed_files(root, new, self._git)
                    self._refile(root, clean)
                    self._hold_staged(staged)
                self.changes += git_state.work_tree_changes(root, old, new) if old else []
                manifest.save_git_state(self._database, root, new)

    def _refile(self, root: str, clean: Mapping[str, str]) -> None:
        self._clean.update(clean)
        in_git, stored = (manifest.files_under(self._database, root, held) for held in (Held.GIT, Held.STORE))
        nested = tuple(f"{each}/" for each in manifest.work_trees(self._database, root) if each != root)
        misfiled = {path for path in in_git - clean.keys() if not path.startswith(nested)} | (
            stored & clean.keys()
        )
        self._misfiled |= misfiled
        self._pending += set(map(os.path.dirname, misfiled))

    def _hold_staged(self, paths: list[str]) -> None:
        staged = find_staged(paths, self._git)
        missing = contents.missing(self._database, (each.blob for each in staged))
        sizes = {each.path: each.size for each in staged if each.blob in missing}
        chosen = selection.fitting(sizes, self._orders.project, self._orders.room)
        for each, data in read_staged([each for each in staged if each.path in chosen], self._git):
            contents.put(self._database, each.blob, data)

    def _list(self, folder: str) -> None:
        if folder in self._listed or self._is_left_out(folder) or os.path.realpath(folder) != folder:
            return
        top, listed_at, old = self._top_of(folder), time.time_ns(), manifest.entries(self._database, folder)
        most = len(old) + len(self._clean) + self._orders.room.files
        if not old and time.monotonic() - self._began > _SECONDS_TO_LIST:
            most = 0
        try:
            listing = disk.list_folder(folder, math.inf if folder == top else most)
        except (FileNotFoundError, NotADirectoryError):  # the folder above has changed too
            return
        except OSError:
            self._leave_out(folder)
            return
        if ".git" in listing and folder not in self._work_trees:
            self._follow_git(folder)
        self._listed[folder] = listed = _Listed(listing, listed_at, old, {})
        for name, status in list(listing.items()):
            path = f"{folder}/{name}"
            if name == ".":
                continue
            if name == DRAFT or path in self._orders.skipped or not selection.is_covered(path, top):
                del listing[name]
            else:
                self._sort(path, status, listed)
        sizes = [
            status.st_size
            for name, status in listing.items()
            if name not in old and (path := f"{folder}/{name}") in self._unread and path not in self._clean
        ]
        if sizes and (too_large := self._weights.add(folder, top, len(sizes), sum(sizes))):
            self._leave_out(too_large)

    def _sort(self, path: str, status: os.stat_result, listed: _Listed) -> None:
        """Keeps an entry that still holds, and queues the work for any other."""
        folder, name = os.path.split(path)
        is_folder, stamp = stat.S_ISDIR(status.st_mode), disk.stamp(status, listed.time)
        old = listed.old.get(name)
        was = old.version if old and old.version.is_folder == is_folder else None
        is_judged = was is not None and not self._orders.is_survey
        if was and is_judged and not was.is_watched:
            listed.new[name] = Entry(0, was._replace(mode=status.st_mode))
            return
        if not is_judged and may_be_rebuildable(path, is_folder):
            self._to_judge[path] = is_folder
        if is_folder:
            listed.new[name] = Entry(0, Version("", status.st_mode, 0, Held.STORE))
            if (folder in self._adopted) if was is None else not was.is_watched:
                self._adopted.add(path)
            if not is_judged and path not in self._to_judge:
                self._pending.append(path)
        elif old and stamp and stamp == old.stamp and not self._needs_another_look(path, old.version):
            listed.new[name] = old
        else:
            self._unread[path] = status

    def _needs_another_look(self, path: str, version: Version) -> bool:
        return path in self._misfiled or (self._orders.is_survey and version.held is Held.NOWHERE)

    def _judge_rebuildables(self) -> None:
        """Many at once, since it takes git."""
        by_root: dict[str | None, dict[str, bool]] = {}
        for path, is_folder in self._to_judge.items():
            by_root.setdefault(self._work_tree_of(os.path.dirname(path)), {})[path] = is_folder
        self._to_judge = {}
        for root, candidates in by_root.items():
            with suppress(FactsUnavailable):
                self._left_out |= dict.fromkeys(
                    rebuildable_among(candidates, root, self._git), Held.REBUILDABLE
                )
            self._pending += [path for path, is_folder in candidates.items() if is_folder]

    def _leave_out(self, folder: str) -> None:
        if folder not in self._orders.tops:
            self._left_out[folder] = Held.NOWHERE
            self._pending.append(os.path.dirname(folder))  # which has its entry

    def _is_left_out(self, path: str) -> bool:
        while self._left_out and path not in self._left_out and path != "/":
            path = os.path.dirname(path)
        return path in self._left_out

    def _read_files(self) -> None:
        unread = {path: status for path, status in self._unread.items() if not self._is_left_out(path)}
        sizes = {path: status.st_size for path, status in unread.items() if path not in self._clean}
        sizes |= self._converted({p: status.st_size for p, status in unread.items() if p not in sizes})
        chosen = selection.fitting(sizes, self._orders.project, self._orders.room)
        already_open = disk.open_files() if unread else {}
        # The smallest first, in case time runs out.
        for path, status in sorted(unread.items(), key=lambda each: each[1].st_size):
            folder, name = os.path.split(path)
            listed = self._listed[folder]
            stamp, old = disk.stamp(status, listed.time), listed.old.get(name)
            blob = self._clean.get(path)
            version = Version(blob, status.st_mode, status.st_size, Held.GIT) if blob else _unread(status)
            if path in chosen and time.monotonic() - self._began < _SECONDS_IN_ALL:
                with suppress(OSError):
                    version = self._hold(disk.read(path, status, already_open), status.st_mode, path, old)
            elif blob and old and old.stamp == stamp and old.version.held is Held.STORE:
                version = version if old.version.id == blob else old.version  # git converts it
            listed.new[name] = Entry(stamp, version)

    def _converted(self, sizes: Mapping[str, int]) -> dict[str, int]:
        """Those of these committed files that git may not give back byte for byte."""
        by_root: dict[str, dict[str, tuple[str, int]]] = {}
        for path, size in sizes.items():
            if path not in self._misfiled and (root := self._work_tree_of(os.path.dirname(path))):
                by_root.setdefault(root, {})[path] = self._clean[path], size
        found: dict[str, int] = {}
        for root, files in by_root.items():
            with suppress(FactsUnavailable):
                found |= {path: sizes[path] for path in git_state.converted(root, files, self._git)}
        return found

    def _hold(self, data: bytes, mode: int, path: str, old: Entry | None) -> Version:
        name = contents.blob_id(data)
        if old and old.version.id == name and path not in self._misfiled:
            return old.version._replace(mode=mode)
        contents.put(self._database, name, data)
        return Version(name, mode, len(data), Held.STORE)

    def _save(self, folder: str) -> None:
        listing, listed_at, old, new = self._listed[folder]
        for name, status in list(listing.items()):
            if held := self._left_out.get(f"{folder}/{name}"):
                new[name] = Entry(0, Version("", status.st_mode, 0, held))
            if name in new and not new[name].version.is_watched:
                del listing[name]  # what happens inside it must not make its folder look changed
        changed = {name: entry for name, entry in new.items() if entry != old.get(name)}
        gone = old.keys() - new.keys()
        manifest.save_folder(self._database, folder, disk.summary(listing, listed_at), changed, gone)
        for name in (*changed, *gone):
            self._note(f"{folder}/{name}", old.get(name), new.get(name))

    def _note(self, path: str, old: Entry | None, new: Entry | None) -> None:
        before, after = old and old.version, new and new.version
        if after and after.held is Held.NOWHERE and not (before and before.held is Held.NOWHERE):
            self.unheld.append(path)
        if (
            before
            and before.is_folder
            and before.is_watched
            and not (after and after.is_folder and after.is_watched)
        ):
            self.drop(path)
        if old and new and before and after:
            is_untouched = old.stamp == new.stamp != disk.UNSETTLED
            if is_untouched or (
                before.is_folder == after.is_folder and not (before.is_watched and after.is_watched)
            ):
                return  # only the way that it is held has changed
        if not is_same(before, after) and (old or os.path.dirname(path) not in self._adopted):
            self.add_change(path, before, after)

    def drop(self, folder: str) -> None:
        """Stops following what is in it, and notes all that has changed or gone there."""
        is_there = os.path.isdir(folder) and not os.path.islink(folder)
        for path, (stamp, version) in manifest.entries_under(self._database, folder).items():
            status = disk.status_of(path) if is_there else None
            if status is None:
                self.add_change(path, version, None)
            elif version.id and stamp != disk.stamp(status, time.time_ns()):
                self.add_change(path, version, _unread(status))
        manifest.remove_under(self._database, folder)

    def add_change(self, path: str, before: Version | None, after: Version | None) -> None:
        root = self._work_tree_of(os.path.dirname(path)) or self._top_of(path)
        self.changes.append(Change(Area.FILE, root, path, before, after))

    def _top_of(self, path: str) -> str:
        return next((top for top in self._orders.tops if is_within(path, top)), path)

    def _work_tree_of(self, path: str) -> str | None:
        while path not in self._work_trees and path != "/":
            path = os.path.dirname(path)
        return path if path in self._work_trees else None


def _unread(status: os.stat_result) -> Version:
    return Version(
        f"unread {status.st_size} {status.st_mtime_ns}", status.st_mode, status.st_size, Held.NOWHERE
    )
