"""Finds the credentials that a push would send and the remote does not have.

It compares whole versions of files and reads no patch, so no attribute or encoding hides a line.
"""

from __future__ import annotations

import os
import re
import tempfile
import time
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from gatepost.core import credentials
from gatepost.core.credentials import Credential
from gatepost.core.facts import FactsUnavailable
from gatepost.core.files import read_start
from gatepost.core.outgoing import Leak, Outgoing, Uncommitted, Version, WorkTree
from gatepost.core.text import UTF16_MARKS, decode
from gatepost.storage.workspace import env_files, paths
from gatepost.storage.workspace.git import Git

SECONDS_ALLOWED = 5.0  # for all the pushes of a call
MOST_COMMITS = 5000
MOST_TEXT = 20 << 20  # that is new
LARGEST_FILE = 5 << 20  # a larger one is data, and is not read
_BATCH = 32 << 20
_MOST_TREES = 8  # of the remote's that are searched for a value
_RAW = ("--raw", "-z", "--no-abbrev", "--no-renames", "--no-relative", "--no-color")


class _Change(NamedTuple):
    path: str
    new: str  # the name of a blob
    old: tuple[str, ...]  # one for each parent that has the file
    place: str


class _Commit(NamedTuple):
    name: str
    parents: list[str]
    message: str
    changes: list[_Change]


class Scanner:
    """For one decision. Past a limit, its methods raise `FactsUnavailable`."""

    def __init__(self, environ: Mapping[str, str], live: Sequence[Credential]) -> None:
        self._git, self._live = Git(environ, SECONDS_ALLOWED), live
        self._deadline, self._text_left = time.monotonic() + SECONDS_ALLOWED, MOST_TEXT

    def uncommitted(self, tree: WorkTree, since: str) -> Uncommitted:
        if not os.path.isdir(tree.root):
            return Uncommitted()
        with self._git_for(tree) as git:
            start = [since] if since else []
            staged = git.records(
                tree.root, "diff", "--cached", "--name-only", "--no-renames", "-z", *start, "--"
            )
            edited = git.records(tree.root, "diff-files", "--name-only", "-z")
            others = git.records(tree.root, "ls-files", "--others", "--exclude-standard", "-z")
        return Uncommitted(
            *(tuple(f"{tree.root}/{name}" for name in names) for names in (staged, edited, others))
        )

    def ignored(self, tree: WorkTree, files: Sequence[str]) -> frozenset[str]:
        if not files or not os.path.isdir(tree.root):
            return frozenset()
        with self._git_for(tree) as git:
            return frozenset(
                git.records(tree.root, "check-ignore", "--no-index", "--stdin", "-z", feed=files)
            )

    def leaks(self, push: Outgoing) -> list[Leak]:
        root = push.tree.root
        theirs = [] if push.tree.is_new else self._remote_tips(root, push.remote)
        commits = self._commits(push, theirs)
        changes = [change for commit in reversed(commits) for change in commit.changes]
        staged = [each.path for each in push.versions if each.is_staged]
        found = [
            *self._in_changes(root, changes + self._staged(root, staged)),
            *(leak for each in push.versions if not each.is_staged for leak in self._in_version(each)),
            *push.leaks,
            *(
                Leak(each, f"the message of {place}")
                for place, message in [*((c.name[:7], c.message) for c in commits), *self._tags(push)]
                for each in credentials.in_text(self._counted(message), self._live)
            ),
        ]
        shared = {parent for each in commits for parent in each.parents} - {each.name for each in commits}
        trees = [*sorted(shared)[:_MOST_TREES], *theirs[:_MOST_TREES]]
        if push.versions and push.revisions and not commits:  # the remote has what the line builds on
            trees += self._lines(root, "rev-list", "-1", "--ignore-missing", *push.revisions, "--")
        return self._not_in(root, trees, found)

    @contextmanager
    def _git_for(self, tree: WorkTree) -> Iterator[Git]:
        """Git applies ignore rules only in a repository, so an empty one stands in for the line's."""
        if not tree.is_new:
            yield self._git
            return
        try:
            with tempfile.TemporaryDirectory() as folder:
                for name in ("objects", "refs"):
                    Path(folder, name).mkdir()
                Path(folder, "HEAD").write_text("ref: refs/heads/main\n")
                yield self._git.with_directory(folder)
        except OSError as error:
            raise FactsUnavailable(f"no temporary folder can be made: {error.strerror}") from None

    def _lines(self, root: str, *arguments: str) -> list[str]:
        return (self._git.output(root, *arguments) or "").splitlines()

    def _remote_tips(self, root: str, remote: str) -> list[str]:
        """As last fetched, newest first. Any remote with the same address counts."""
        settings = [
            line.partition(" ") for line in self._lines(root, "config", "--get-regexp", r"^remote\..*\.url$")
        ]
        addresses = {key[7:-4]: _plain(address) for key, _, address in settings}
        ours = addresses.get(remote, _plain(remote))
        folders = [f"refs/remotes/{name}/" for name, address in addresses.items() if address == ours]
        if not folders:
            return []
        return self._lines(root, "for-each-ref", "--sort=-committerdate", "--format=%(objectname)", *folders)

    def _commits(self, push: Outgoing, theirs: Sequence[str]) -> list[_Commit]:
        if not push.revisions:
            return []
        root, only = push.tree.root, ["--", *filter(None, [push.folder])]
        feed = "".join(f"^{tip}\n" for tip in theirs).encode()
        walk = ("--ignore-missing", f"--max-count={MOST_COMMITS + 1}", *push.revisions, "--stdin", *only)
        names = self._git.data(root, "rev-list", *walk, feed=feed)
        if names.count(b"\n") > MOST_COMMITS:
            raise FactsUnavailable(f"it has more than {MOST_COMMITS} commits")
        if not names:
            return []
        options = (*_RAW, "-c", "--root", "--encoding=UTF-8", "--no-notes", "--format=%H %P%n%B")
        log = self._git.data(root, "log", "--no-walk=unsorted", *options, "--stdin", *only, feed=names)
        return list(_parse_log(root, os.fsdecode(log)))

    def _tags(self, push: Outgoing) -> list[tuple[str, str]]:
        if not push.tags:
            return []
        shown = "--format=%(refname:short) %(if)%(taggerdate)%(then)%(contents)%(end)%00"
        listed = self._git.records(push.tree.root, "for-each-ref", shown, *push.tags)
        return [(f"tag {name}", text) for name, _, text in (each.lstrip().partition(" ") for each in listed)]

    def _staged(self, root: str, files: Sequence[str]) -> list[_Change]:
        if not files:
            return []
        entries = (each.split("\t", 1) for each in self._git.records(root, "ls-files", "--stage", "-z"))
        blobs = {f"{root}/{name}": about.split()[1] for about, name in entries if about[:2] != "16"}
        return [_Change(path, blobs[path], (), "") for path in files if path in blobs]

    def _in_version(self, version: Version) -> Iterator[Leak]:
        data = (version.text or "").encode(errors="replace")
        if version.text is None and paths.file_type(version.path) == "file":
            with suppress(OSError):  # git could not read it either
                data = (
                    read_start(version.path, LARGEST_FILE)
                    if paths.size(version.path) <= LARGEST_FILE
                    else b""
                )
        return map(Leak, self._in_file(version.path, data, []))

    def _in_changes(self, root: str, changes: Sequence[_Change]) -> Iterator[Leak]:
        names = {name for change in changes for name in (change.new, *change.old)}
        listed = self._batch(root, "--batch-check", names).decode().splitlines()
        sizes = {row[0]: int(row[2]) for row in map(str.split, listed) if row[1] == "blob"}
        sizes = {name: size for name, size in sizes.items() if size <= LARGEST_FILE}
        for batch, needed in _batches([each for each in changes if each.new in sizes], sizes):
            blobs = dict(_parse_blobs(self._batch(root, "--batch", needed)))
            for path, new, old, place in batch:
                found = self._in_file(path, blobs[new], [blobs[name] for name in old if name in blobs])
                yield from (Leak(each, place) for each in found)

    def _batch(self, root: str, option: str, names: Iterable[str]) -> bytes:
        feed = "".join(f"{name}\n" for name in names if name).encode()
        return feed and self._git.data(root, "cat-file", option, feed=feed)

    def _in_file(self, path: str, data: bytes, before: Sequence[bytes]) -> list[Credential]:
        if _is_binary(data):
            self._counted("")
            held = [each for each in self._live if each.value.encode(errors="replace") in data]
            return [replace(each, file=path, line=1) for each in held]
        text = self._counted(_new_lines(decode(data, "replace"), [decode(old, "replace") for old in before]))
        if not env_files.is_named_for_secrets(path):
            return credentials.in_text(text, self._live, path)
        return credentials.in_settings_file(text, path) + credentials.in_text(
            text, self._live, path, shapes=False
        )

    def _counted(self, text: str) -> str:
        self._text_left -= len(text) - text.count("\n")
        if self._text_left < 0:
            raise FactsUnavailable(f"it adds more than {MOST_TEXT >> 20} MB of text")
        if time.monotonic() > self._deadline:
            raise FactsUnavailable(f"the search takes over {SECONDS_ALLOWED:g} seconds")
        return text

    def _not_in(self, root: str, trees: Sequence[str], found: list[Leak]) -> list[Leak]:
        """The first place of each value in each file, unless one of `trees` has that value."""
        first = {(each.credential.file, each.credential.value): each for each in reversed(found)}
        held = ""
        if first and trees:
            # On its input, since other processes can read its arguments.
            values = "\n".join({line for _, value in first for line in value.split()}).encode(
                errors="replace"
            )
            search = (
                "grep",
                "--text",
                "--no-color",
                "-h",
                "-o",
                "-F",
                "-f",
                "-",
                *dict.fromkeys(trees),
                "--",
            )
            with suppress(FactsUnavailable):  # what was found says more than that this failed
                held = self._git.data(root, *search, feed=values).decode(errors="replace")
        return [
            leak
            for (_, value), leak in reversed(first.items())
            if not all(map(held.__contains__, value.split()))
        ]


def _plain(address: str) -> str:
    """Alike for the SSH and HTTPS addresses of one repository."""
    bare = re.sub(r"^(?:\w+://)?(?:[^/@]*@)?", "", address)
    return bare.replace(":", "/").rstrip("/").removesuffix(".git")


def _is_binary(data: bytes) -> bool:
    return b"\0" in data[:8000] and not data.startswith(UTF16_MARKS)


def _new_lines(text: str, before: Sequence[str]) -> str:
    """Old lines are left empty, which keeps the numbers. A key's first line stays, as it marks the rest."""
    if not before:
        return text
    old = {line for each in before for line in each.split("\n")}
    return "\n".join([line if line not in old or "PRIVATE KEY" in line else "" for line in text.split("\n")])


def _parse_log(root: str, log: str) -> Iterator[_Commit]:
    fields, entries = iter(log.split("\0")), list[tuple[str, list[tuple[list[str], str]]]]()
    for field in filter(None, (each.lstrip("\n") for each in fields)):
        if field.startswith(":"):  # modes, blobs and a status; then the path
            words, path = field.lstrip(":").split(), next(fields)
            modes, blobs = words[: len(words) // 2], words[len(words) // 2 : -1]
            # A partial clone would try to fetch what is no file: a submodule's commit, or nothing.
            blobs = [blob * mode.startswith(("10", "12")) for mode, blob in zip(modes, blobs, strict=True)]
            entries[-1][1].append((blobs, path))
        else:
            entries.append((field, []))
    for heading, files in entries:
        names, _, message = heading.partition("\n")
        name, *parents = names.split()
        old = {blob for blobs, _ in files for blob in blobs[:-1]}  # so that a renamed file is not read
        changes = [
            _Change(f"{root}/{path}", blobs[-1], tuple(blobs[:-1]), f"commit {name[:7]}")
            for blobs, path in files
            if blobs[-1] not in old or env_files.is_named_for_secrets(path)
        ]
        yield _Commit(name, parents, message, changes)


def _batches(
    changes: Sequence[_Change], sizes: Mapping[str, int]
) -> Iterator[tuple[list[_Change], set[str]]]:
    """Each with the blobs that it needs, which fit in memory together."""
    batch, needed, size = list[_Change](), set[str](), 0
    for change in changes:
        more = {name for name in (change.new, *change.old) if name in sizes} - needed
        batch.append(change)
        needed |= more
        if (size := size + sum(sizes[name] for name in more)) > _BATCH:
            yield batch, needed
            batch, needed, size = [], set(), 0
    yield batch, needed


def _parse_blobs(output: bytes) -> Iterator[tuple[str, bytes]]:
    position = 0
    while position < len(output):
        start = output.index(b"\n", position) + 1
        name, _, size = output[position:start].split()
        position = start + int(size) + 1
        yield name.decode(), output[start : position - 1]
