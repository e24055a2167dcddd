"""The values that snapshots, their journal and checkpoints are made of."""

from __future__ import annotations

import stat
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum, StrEnum
from typing import NamedTuple

from gatepost.core.errors import GatepostError

STASH = "stash/"  # with a commit's id, this names one stash among the references
ONGOING = 1 << 62  # the number of a snapshot that is still to come
OUTSIDE = "/"  # the root of a change to a file that only a checkpoint holds
LONGEST_CALL = 600  # seconds; no host lets a readable call take longer
DRAFT = ".gatepost-draft"  # a file that is being restored, until it is whole


class SnapshotError(GatepostError):
    """Something cannot be saved or read."""


class Held(IntEnum):
    """Where a version can be had from."""

    STORE = 0
    GIT = 1
    NOWHERE = 2  # too large, or unreadable
    REBUILDABLE = 3


class Version(NamedTuple):
    """One state of a file, a folder, an entry of git's index or a reference."""

    id: str  # of a file's contents, as git would name them; what git says of an entry or a reference
    mode: int = 0  # as in `st_mode`, so with its type
    size: int = 0
    held: Held = Held.GIT

    @property
    def is_folder(self) -> bool:
        return stat.S_ISDIR(self.mode)

    @property
    def is_watched(self) -> bool:
        """Whether snapshots follow what happens to it, or in it."""
        return self.held is not Held.REBUILDABLE and not (self.is_folder and self.held is Held.NOWHERE)

    @property
    def is_unsaved(self) -> bool:
        """Work that git may not be able to give back."""
        return self.held is Held.NOWHERE or (self.held is Held.STORE and not self.is_folder)


def is_same(one: Version | None, other: Version | None) -> bool:
    return one is other if one is None or other is None else (one.id, one.mode) == (other.id, other.mode)


class Area(StrEnum):
    FILE = "file"
    INDEX = "index"
    REF = "ref"
    PUSH = "push"  # a remote's branch, moved from here


class Change(NamedTuple):
    area: Area
    root: str  # the work tree or project; for references that work trees share, git's directory
    name: str  # an absolute path, or a reference
    before: Version | None
    after: Version | None
    snapshot: int = 0  # the one that found it

    @property
    def place(self) -> str:
        return self.name if self.area in (Area.FILE, Area.INDEX) else self.root

    @property
    def key(self) -> tuple[Area, str, str]:
        return self.area, self.place, self.name

    @property
    def is_gits(self) -> bool:
        """Part of a repository, and not of the work in it."""
        return self.area is not Area.FILE or "/.git/" in f"{self.name}/"

    @property
    def may_lose_work(self) -> bool:
        """Of git's own files, only a hook is work. So are its settings, which git itself never deletes."""
        is_a_hook = "/.git/hooks/" in self.name and not self.name.endswith(".sample")
        return not self.is_gits or is_a_hook or (self.name.endswith("/.git/config") and not self.after)


def commit_of(name: str, version: Version) -> str:
    """What a reference points to. A stash is named by its commit, and its value is its date and subject."""
    return name.removeprefix(STASH) if name.startswith(STASH) else version.id


def net_changes(changes: Iterable[Change]) -> list[Change]:
    """One for each file or reference: from its first state to its last."""
    net: dict[object, Change] = {}
    for change in changes:
        net[change.key] = change._replace(before=net.get(change.key, change).before)
    return [change for change in net.values() if not is_same(change.before, change.after)]


class Intent(NamedTuple):
    """What reading a call has told of it."""

    targets: Sequence[str] = ()  # the paths and globs that it changes
    is_opaque: bool = False  # it may change others too
    runs_git: bool = False
    runs_undo: bool = False
    in_background: bool = False  # the host keeps it running after the call has ended
    starts_jobs: bool = False  # with `&`
    tree: str = ""  # the work tree that it runs in
    branch: str = ""  # the reference that is checked out there
    irreversible: Sequence[str] = ()  # what it does beyond the reach of snapshots
    drops: Sequence[str] = ()  # the commits and stashes that it may drop
    outside: Sequence[str] = ()  # its targets outside the project, unless it moves another's file
    folders: Sequence[str] = ()  # likewise, where its commands run
    projects: Sequence[str] = ()  # those that its snapshots cover, beside its own


Spans = Mapping[str, Sequence[float]]
"""For a file or folder, the first and last change time that the session's own work in it can have."""


class Call(NamedTuple):
    """A call that may write, or an undo that takes whole calls back."""

    id: str  # also of its checkpoint, if it loses anything
    session: str
    key: str  # pairs its end with its start
    time: float
    project: str
    action: str  # redacted
    intent: Intent = Intent()
    is_undo: bool = False
    scope: Sequence[str] = ()  # the folders that its snapshots cover
    # Its changes are in the snapshots after `first`: its own up to `last`, its jobs' up to `last_of_jobs`.
    first: int = 0
    last: int = ONGOING
    last_of_jobs: int = ONGOING
    is_reported: bool = False  # its host has said that it ended
    failed: bool | None = None
    jobs: Sequence[str] = ()  # the processes that it left running
    made: Mapping[str, Sequence[float]] = {}  # `Spans` of the session's own files outside that it worked on

    @property
    def is_open(self) -> bool:
        return self.last == ONGOING


class File(NamedTuple):
    """One version of a file or symlink, in a checkpoint."""

    path: str  # with no symlink above it
    mode: int
    is_staged: bool = False  # the version in git's index, where the disk held another or none

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.mode)


Contents = dict[File, bytes]
"""For a symlink, where it points."""


class Checkpoint(NamedTuple):
    """What one call destroyed, or was about to."""

    id: str
    time: float
    expires: float
    session: str
    action: str  # redacted
    project: str
    trees: list[str]  # the git work trees that its files were in
    folders: dict[str, int]  # their modes, so that a private one does not come back open to all
    refs: Sequence[Sequence[str]] = ()  # repository, name and value of each branch or stash
    lost: Sequence[str] = ()  # what was not the session's own work
    is_restored: bool = False
    is_rewind: bool = False  # taken back whole: an undo of whole calls, or a call that reset a branch


def to_restore(files: Sequence[File], *, staged: bool = False) -> list[File]:
    """One version of each path: the disk's, failing that the index's. With `staged`, only the index's."""
    on_disk = {file.path for file in files if not file.is_staged}
    if staged:
        return [file for file in files if file.is_staged]
    return [file for file in files if not (file.is_staged and file.path in on_disk)]
