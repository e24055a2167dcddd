"""What a line stages and commits. It is only noted, and worked out if a push follows."""

from __future__ import annotations

import posixpath
from collections.abc import Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from gatepost.core.action import Kind
from gatepost.core.outgoing import Uncommitted, Version, WorkTree
from gatepost.core.paths import SOME_FILES, covers, is_glob, is_within
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.git.context import Git
from gatepost.effects.shell.values import Origin, is_known, label_of, unknown, unknown_parts

_COMMIT_VALUE_OPTIONS = """-m -F -c -C -t --message --file --author --date --template --fixup --squash
    --trailer --reuse-message --reedit-message --cleanup --pathspec-from-file"""
_MERGE_VALUE_OPTIONS = "-m -F -s -X --message --file --strategy --strategy-option --onto --exec"
_EXCLUDES = (":!", ":^", ":(exclude)")
Reach = Literal["tracked", "untracked", "ignored"]  # each includes those before it
_NEW_FILES = {"tracked": (), "untracked": (Kind.CLEAN,), "ignored": (Kind.CLEAN, Kind.CLEAN_IGNORED)}


class Add(NamedTuple):
    paths: list[str]
    excluded: list[str]
    reach: Reach
    texts: Mapping[str, str]  # of the files that the line has written by then
    removed: frozenset[str]  # likewise

    def names(self, path: str) -> bool:
        return _any_covers(self.paths, path) and not _any_covers(self.excluded, path)


class Unstage(NamedTuple):
    paths: list[str]
    untracks: bool = False


class Rewind(NamedTuple):
    """The branch's last commits are undone, and their changes kept."""

    branch: str
    tip: str
    keeps_message: bool = False


class Commit(NamedTuple):
    branch: str
    message: str
    only: Add | None = None  # with paths, the rest of the index stays behind


class Merge(NamedTuple):
    revisions: list[str]
    message: str


class Tag(NamedTuple):
    name: str
    message: str


Event = Add | Unstage | Rewind | Commit | Merge | Tag


def events(git: Git) -> list[Event]:
    return git.call.overlay.events.setdefault(f"git {git.root}", [])


def note(git: Git, subcommand: str) -> None:
    if read := _READERS.get(subcommand):
        events(git).extend(list(read(git)))


def _add(git: Git) -> Iterable[Event]:
    options = git.options("--chmod --pathspec-from-file", "--force --update --dry-run --all")
    if not options.has("-n --dry-run"):
        reach: Reach = "ignored" if options.has("-f --force") else "untracked"
        add = _adding(git, options.operands, "tracked" if options.has("-u --update") else reach)
        git.taken.extend((kind, path) for kind in _NEW_FILES[add.reach] for path in add.paths)
        yield add


def _adding(git: Git, pathspecs: list[str], reach: Reach) -> Add:
    excluded = [word.removeprefix(mark) for word in pathspecs for mark in _EXCLUDES if word.startswith(mark)]
    paths = [git.path(word) for word in pathspecs if not word.startswith(_EXCLUDES)] or [git.root]
    overlay = git.call.overlay
    return Add(
        [git.call.facts.real_path(path) if is_known(path) else git.root for path in paths],
        list(map(git.path, excluded)),
        reach,
        dict(overlay.texts),
        frozenset(overlay.removed),
    )


def _commit(git: Git) -> Iterable[Event]:
    options = Options(
        git.arguments, _COMMIT_VALUE_OPTIONS, attached_options="-u -S", long_options="--amend --all"
    )
    if options.has("--dry-run"):
        return
    message, add = _message(git, options), _adding(git, options.operands, "tracked")
    if options.has("--amend") and not any(isinstance(each, Commit | Rewind | Merge) for each in events(git)):
        yield Rewind(git.branch, "HEAD^", keeps_message=not message)
    if options.operands or options.has("-a --all --pathspec-from-file"):
        yield add
    yield Commit(git.branch, message, add if options.operands and not options.has("-i --include") else None)


def _message(git: Git, options: Options) -> str:
    files = [
        git.call.input() if name == "-" else git.call.overlay.reference(git.path(name))
        for name in options.values("-F --file")
    ]
    return "\n".join([*options.values("-m --message --trailer"), *files])


def _tag(git: Git) -> Iterable[Event]:
    options = git.options("-m -F -u --message --file --local-user")
    if options.operands and not options.has("-d --delete -l --list -v --verify"):
        name, start, *_ = *options.operands, git.branch
        git.remember(f"start {name}", start)
        yield Tag(name, _message(git, options))


def _branch(git: Git) -> Iterable[Event]:
    options = git.options("-u --set-upstream-to --sort --format --contains --points-at")
    if options.operands and not options.has("-d -D --delete -l --list -u --set-upstream-to"):
        name, start, *_ = *options.operands, git.branch
        is_renamed = options.has("-m -M -c -C --move --copy")
        if is_renamed and options.operands[1:]:
            name, start = start, name
        git.remember(f"start {name}", "HEAD" if start == name else start)
    return ()


def _merge(git: Git) -> Iterable[Event]:
    options = git.options(_MERGE_VALUE_OPTIONS)
    if options.has("--continue"):
        yield Commit(git.branch, "")
    yield Merge([word.rpartition("..")[2] for word in options.operands], _message(git, options))


def _rm(git: Git) -> Iterable[Event]:
    options = git.options()
    if not options.has("-n --dry-run"):
        yield Unstage(list(map(git.path, options.operands)), untracks=True)


def _remote(git: Git) -> Iterable[Event]:
    match git.options("-t -m").operands:
        case ["set-url" | "add", name, *_]:  # what was fetched under this name is another repository's
            git.remember(f"moved {name}")
    return ()


def _mv(git: Git) -> Iterable[Event]:
    yield _adding(git, git.options().operands[-1:], "ignored")


def _restore(git: Git) -> Iterable[Event]:
    options = git.options("-s --source", "--staged")
    if options.has("-S --staged"):
        yield Unstage(list(map(git.path, options.operands)))


def _reset(git: Git) -> Iterable[Event]:
    options = git.options()
    words = options.operands
    if len(words) == 1 and words[0] == git.recall("uncommitted") and is_known(words[0]):
        if not any(isinstance(each, Commit | Rewind | Merge) for each in events(git)):
            yield Rewind(git.branch, words[0])
        words = []
    if options.has("--hard"):
        yield Merge(words, "")
    elif not options.has("--soft -p --patch"):
        yield Unstage([git.path(word) for word in words if word != "HEAD"] or [git.root])


_READERS = {
    **dict.fromkeys(("add", "stage"), _add),
    **dict.fromkeys(("merge", "cherry-pick", "rebase"), _merge),
    "commit": _commit,
    "tag": _tag,
    "rm": _rm,
    "mv": _mv,
    "restore": _restore,
    "reset": _reset,
    "remote": _remote,
    "branch": _branch,
}


class Index:
    """Git's index, as the line's events leave it. It holds only the files that differ from `since`."""

    def __init__(self, git: Git, tree: WorkTree, since: str) -> None:
        self._git, self._tree, self._facts = git, tree, git.call.facts
        self._disk: Uncommitted = self._facts.uncommitted(tree, since)
        self._staged = {path: Version(path, is_staged=True) for path in self._disk.staged}
        self._tracked = {f"{tree.root}/{name}" for name in (git.ask("ls-files", "-z") or "").split("\0")}
        self._untracked = list(self._disk.untracked)

    def add(self, add: Add) -> None:
        texts = dict(self._written(add.texts))
        changed = [*self._disk.staged, *self._disk.edited, *texts]
        paths = [path for path in changed if path in self._tracked and add.names(path)]
        others = [
            path for path in (*self._untracked, *texts) if path not in self._tracked and add.names(path)
        ]
        if add.reach == "ignored":
            patterns = [pattern for path in add.paths for pattern in (path, f"{path}/{SOME_FILES}")]
            found = [
                path for each in patterns for path in (self._facts.matches(each) if is_glob(each) else [each])
            ]
            paths += others + [path for path in found if add.names(path) and "/.git/" not in path]
        elif add.reach == "untracked":
            ignored = self._facts.ignored(self._tree, *others)
            paths += [path for path in others if path not in ignored and not _is_newly_ignored(path, texts)]
        self._staged.update((path, Version(path, text=texts.get(path))) for path in paths)
        self._tracked.update(paths)
        for path in add.removed.intersection(paths).difference(texts):
            del self._staged[path]

    def _written(self, texts: Mapping[str, str]) -> Iterator[tuple[str, str]]:
        """The files of this work tree, with each copied folder as the files in it."""
        for path, text in texts.items():
            if not is_known(path) or not is_within(path := self._facts.real_path(path), self._tree.root):
                continue
            source = "".join(map(label_of, unknown_parts(text)[:1]))
            if text != unknown(source, Origin.FILE) or self._facts.file_type(source) != "directory":
                yield path, text
                continue
            for file in self._facts.matches(f"{source}/{SOME_FILES}"):
                yield path + file[len(source) :], unknown(file, Origin.FILE)

    def unstage(self, unstage: Unstage) -> None:
        known = {*self._staged, *(self._disk.edited if unstage.untracks else ())}
        for path in sorted(path for path in known if _any_covers(unstage.paths, path)):
            self._staged.pop(path, None)
            if unstage.untracks or not self._git.ask("ls-tree", "HEAD", "--", path):
                self._tracked.discard(path)
                self._untracked.append(path)

    def commit(self, only: Add | None) -> list[Version]:
        return [self._staged.pop(path) for path in list(self._staged) if only is None or only.names(path)]


def _any_covers(patterns: Iterable[str], path: str) -> bool:
    return any(covers(pattern, path) for pattern in patterns)


def _is_newly_ignored(path: str, texts: Mapping[str, str]) -> bool:
    """By a rule that the line itself writes, which git cannot be asked about yet."""
    is_ignored = False
    for file, text in texts.items():
        folder, name = posixpath.split(file)
        if name != ".gitignore" or not is_within(path, folder):
            continue
        for rule in "".join(char if is_known(char) else "\n" for char in text).split():
            pattern = rule.removeprefix("!").rstrip("/")
            if pattern and covers(
                f"{folder}/{pattern.lstrip('/') if '/' in pattern else f'**/{pattern}'}", path
            ):
                is_ignored = not rule.startswith("!")
    return is_ignored
