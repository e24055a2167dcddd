"""What calls have changed, in a person's terms: files, commits, branches, and what cannot be taken back."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from gatepost.core.redact import redact
from gatepost.storage.snapshots.history import History
from gatepost.storage.snapshots.model import STASH, Area, Change, Held, Version, is_same
from gatepost.storage.snapshots.repository import Repositories

_TELLING_IN_GIT = re.compile(r"(?s)(.*/\.git)/(?:config|(?:hooks|info)/.+|[A-Z_]+_HEAD|rebase-\w+|sequencer)")


class Commit(NamedTuple):
    id: str
    subject: str
    on: str


class Irreversible(NamedTuple):
    action: str
    effect: str


def net_changes(history: History) -> list[Change]:
    return [thread.net for thread in history.threads if not is_same(thread.net.before, thread.net.after)]


def shown_files(changes: Sequence[Change]) -> list[Change]:
    """Without git's bookkeeping, what can be rebuilt, and the folders that only came or went with files."""
    whole = {change.name for change in changes if change.name.endswith("/.git")}
    files = [
        change
        for change in changes
        if change.area is Area.FILE
        and (not change.is_gits or ((own := _TELLING_IN_GIT.fullmatch(change.name)) and own[1] not in whole))
    ]
    parents = {change.name.rpartition("/")[0] for change in files}
    return sorted(
        (
            change
            for change in files
            if all(each.held is not Held.REBUILDABLE for each in _versions(change))
            and not (change.name in parents and all(each.is_folder for each in _versions(change)))
        ),
        key=lambda change: change.name,
    )


def path_of(change: Change) -> str:
    return change.name + "/" * all(each.is_folder for each in _versions(change))


def kind_of(change: Change) -> str:
    return "added" if not change.before else "modified" if change.after else "deleted"


def name_of(change: Change, project: str) -> str:
    """Of a reference, an entry of the index or a file."""
    if change.area is Area.INDEX:
        return f"the staged {change.name}"
    if change.area is Area.FILE:
        return path_of(change)
    where = f" in {change.root}" * (change.root not in (project, f"{project}/.git"))
    if change.name.startswith(STASH):
        return f'the stash "{_versions(change)[0].id.partition(" ")[2]}"{where}'
    return change.name.replace("refs/heads/", "the branch ", 1).replace("refs/tags/", "the tag ", 1) + where


def value_of(change: Change, version: Version | None) -> str:
    """Where a reference points."""
    if not version or change.name.startswith(STASH):
        return ""
    return version.id.removeprefix("refs/heads/") if version.id.startswith("refs/") else version.id[:10]


def commits(changes: Sequence[Change], git: Repositories) -> list[Commit]:
    """Those that the changes have put on a branch, or under a detached HEAD. Each once, newest first."""
    moves = [c for c in changes if c.area is Area.REF and c.name.startswith(("refs/heads/", "HEAD"))]
    found: dict[str, Commit] = {}
    for move in moves:
        for name, subject in git.commits(move, [each for each in moves if each.root == move.root]):
            found.setdefault(name, Commit(name, redact(subject), move.name.removeprefix("refs/heads/")))
    return list(found.values())


def pushes(history: History) -> list[str]:
    """As git recorded them, so also those that no command named."""
    pushed = [thread.net for thread in history.threads if thread.net.area is Area.PUSH]
    return [f"{change.name} to {value_of(change, change.after)}" for change in pushed]


def irreversible(history: History) -> list[Irreversible]:
    """As the calls were read. One that failed, or whose end is not known, may have done it too."""
    found = (Irreversible(call.action, each) for call in history.calls for each in call.intent.irreversible)
    is_recorded = bool(pushes(history))
    return [each for each in dict.fromkeys(found) if not (is_recorded and each.effect.startswith("push "))]


def unfinished(history: History) -> list[str]:
    """The calls whose end was never reported, and which may have been given what others did later."""
    doubted = {
        change.snapshot for thread in history.threads if not thread.is_sure for change in thread.changes
    }
    return [call.action for call in history.calls if not call.is_reported and call.last in doubted]


def _versions(change: Change) -> list[Version]:
    return [version for version in (change.before, change.after) if version]
