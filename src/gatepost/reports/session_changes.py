"""What each session changed, cut to a size for the morning report and the inbox. It only reads."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from gatepost.core.formatting import count
from gatepost.core.locations import locate
from gatepost.core.redact import redact
from gatepost.core.text import shorten
from gatepost.reports import changes as described
from gatepost.reports.diffs import Differ
from gatepost.storage.snapshots.history import History, histories_of
from gatepost.storage.snapshots.model import Area, Change, is_same
from gatepost.storage.snapshots.repository import Repositories
from gatepost.storage.snapshots.store import Store
from gatepost.storage.workspace.live_credentials import remember_credentials

_MOST_FILES = 100  # listed for a session
_MOST_DIFFS = 50  # likewise
_MOST_LINES = 200  # of a file's diff
_LONGEST_LINE = 300
# Redacting and comparing take most of the time, so one reading does only so much, the newest session first.
_FILES_TO_DIFF = 200
_BYTES_TO_DIFF = 1 << 20
_LINE_KINDS = {"+": "added", "-": "removed", "@": "hunk"}


class ChangedFile(NamedTuple):
    path: str  # from the project, if it lies there
    change: str
    is_sure: bool
    added: int = 0
    removed: int = 0
    diff: str = ""  # without the two lines that name the file
    lines_left_out: int = 0
    note: str = ""  # why it has no diff

    @property
    def lines(self) -> list[tuple[str, str]]:
        """Each with its kind."""
        return [(_LINE_KINDS.get(line[:1], "same"), line) for line in self.diff.split("\n") if line]


class SessionChanges(NamedTuple):
    """All of the session, since that is what `undo --session` takes back. Redacted."""

    session: str
    time: float
    project: str
    files: Sequence[ChangedFile]
    files_left_out: int
    references: Sequence[str]
    commits: Sequence[described.Commit]
    pushes: Sequence[str]
    irreversible: Sequence[described.Irreversible]
    can_undo: bool  # false once all that an undo reaches is as the session found it
    has_open_call: bool

    @property
    def totals(self) -> str:
        numbers = (
            (len(self.files) + self.files_left_out, "file", "files"),
            (len(self.commits), "commit", "commits"),
            (len(self.pushes), "push", "pushes"),
        )
        return ", ".join(count(*each) for each in numbers if each[0]) or "No files"

    @property
    def facts(self) -> list[tuple[str, str]]:
        """All but the files, each with its label. What no undo reaches comes first."""
        return [
            *(("pushed", each) for each in self.pushes),
            *(("for good", f"{each.effect}, by `{each.action}`") for each in self.irreversible),
            *(("commit", f"{each.id} {each.subject} (on {each.on})") for each in self.commits),
            *(("git", each) for each in self.references),
        ]

    @property
    def remarks(self) -> list[str]:
        remarks = {
            "Its changes here have been taken back.": bool(self.files or self.commits) and not self.can_undo,
            "No undo takes back a push.": bool(self.pushes),
            "No undo takes back what is done for good.": bool(self.irreversible),
            "What is unsure may be someone else's doing.": not all(each.is_sure for each in self.files),
            "A call has not ended, so there may be more.": self.has_open_call,
        }
        return [remark for remark, applies in remarks.items() if applies]


def read_changes(environ: Mapping[str, str], sessions: Iterable[str]) -> list[SessionChanges]:
    """Of those that changed anything, the newest first. Raises SnapshotError."""
    store = Store(locate(environ).checkpoints)
    with store.transaction(writes=False) as database:
        histories = sorted(histories_of(database, sessions), key=lambda each: -each.calls[-1].time)
    if not histories:
        return []
    for project in {each.calls[0].project for each in histories}:
        remember_credentials(environ, project)
    reader = _Reader(store, Repositories(environ))
    return [each for each in map(reader.describe, histories) if each.files or each.facts]


class _Reader:
    def __init__(self, store: Store, git: Repositories) -> None:
        self._git, self._differ = git, Differ(store, git)
        self._files_left, self._bytes_left = _FILES_TO_DIFF, _BYTES_TO_DIFF

    def describe(self, history: History) -> SessionChanges:
        first, net = history.calls[0], described.net_changes(history)
        files, commits = described.shown_files(net), described.commits(net, self._git)
        local = [thread for thread in history.threads if thread.net.area is not Area.PUSH]
        told = {f"refs/heads/{each.on}" for each in commits}
        references = [each for each in net if each.area is Area.REF and each.name not in told]
        return SessionChanges(
            session=first.session,
            time=history.calls[-1].time,
            project=redact(first.project),
            files=self._files(files[:_MOST_FILES], history),
            files_left_out=len(files[_MOST_FILES:]),
            references=[redact(_moved(each, first.project)) for each in references],
            commits=commits,
            pushes=list(map(redact, described.pushes(history))),
            irreversible=[described.Irreversible(*map(redact, e)) for e in described.irreversible(history)],
            can_undo=any(not is_same(thread.latest, thread.net.before) for thread in local),
            has_open_call=any(call.is_open for call in history.calls),
        )

    def _files(self, changes: Sequence[Change], history: History) -> list[ChangedFile]:
        sure = {thread.net.key for thread in history.threads if thread.is_sure}
        chosen = [change for change in changes[:_MOST_DIFFS] if self._afford(change)]
        diffs = dict(zip(chosen, self._differ.diffs(chosen), strict=True))
        files = []
        for change in changes:
            path = redact(described.path_of(change).removeprefix(f"{history.calls[0].project}/"))
            file = ChangedFile(path, described.kind_of(change), change.key in sure)
            files.append(_with_diff(file, diffs.get(change)))
        return files

    def _afford(self, change: Change) -> bool:
        size = sum(version.size for version in (change.before, change.after) if version)
        if not self._files_left or size > self._bytes_left // 2:  # one large file must not crowd out the rest
            return False
        self._files_left -= 1
        self._bytes_left -= size
        return True


def _with_diff(file: ChangedFile, diff: list[str] | None) -> ChangedFile:
    if diff is None:
        return file._replace(note="diff left out")
    if len(diff) < 2:
        return file._replace(note=redact("".join(diff)).removeprefix(f"{file.path} "))
    lines = diff[2:]
    return file._replace(
        added=sum(line.startswith("+") for line in lines),
        removed=sum(line.startswith("-") for line in lines),
        diff="\n".join(shorten(line.expandtabs(4), _LONGEST_LINE) for line in lines[:_MOST_LINES]),
        lines_left_out=len(lines[_MOST_LINES:]),
    )


def _moved(change: Change, project: str) -> str:
    now = described.value_of(change, change.after)
    if change.before and now:
        return f"moved {described.name_of(change, project)} to {now}"
    return f"{described.kind_of(change)} {described.name_of(change, project)}" + f" at {now}" * bool(now)
