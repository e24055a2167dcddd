"""What a push would send, as the reading of a line describes it to the scan."""

from __future__ import annotations

from typing import NamedTuple

from gatepost.core.credentials import Credential


class WorkTree(NamedTuple):
    root: str
    is_new: bool = False  # the line itself makes the repository


class Uncommitted(NamedTuple):
    staged: tuple[str, ...] = ()
    edited: tuple[str, ...] = ()  # since they were staged
    untracked: tuple[str, ...] = ()  # and not ignored


class Version(NamedTuple):
    """A file as the line would commit it. By default, as it is on disk."""

    path: str
    is_staged: bool = False  # as the index has it
    text: str | None = None  # as the line writes it


class Leak(NamedTuple):
    credential: Credential  # located in the file that is pushed, if it is in one
    place: str = ""  # such as "commit 1a2b3c4"


class Outgoing(NamedTuple):
    tree: WorkTree
    remote: str  # a name or an address; nothing for one that is new
    revisions: tuple[str, ...] = ()  # for `git log`
    tags: tuple[str, ...] = ()  # patterns of the references whose messages leave too
    folder: str = ""  # the only one that leaves, as with `git subtree`
    versions: tuple[Version, ...] = ()
    leaks: tuple[Leak, ...] = ()  # in what the line itself writes
