"""Puts git's references and index back, and reads what git holds. Only an undo comes here. No hook runs."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress

from gatepost.core.facts import FactsUnavailable
from gatepost.storage.snapshots.contents import blob_id
from gatepost.storage.snapshots.model import STASH, Change, Version, commit_of
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import find_repository, git_directory, repository_at
from gatepost.storage.workspace.objects import blob_sizes, read_blobs

KEPT = "refs/gatepost/undo"
_WHY = ("-m", "gatepost undo")
_SECONDS = 120
_MOST_COMMITS = 200  # of one branch; a pull may bring any number


class Repositories:
    """Every failure is a `FactsUnavailable`."""

    def __init__(self, environ: Mapping[str, str]) -> None:
        self._git = Git(environ, _SECONDS)

    def read(self, versions: Mapping[str, Version]) -> dict[str, bytes]:
        """By path. It leaves out what git has lost, or could give only through a filter such as LFS."""
        by_root: dict[str, dict[str, Version]] = {}
        for path, version in versions.items():
            if repository := find_repository(os.path.dirname(path)):
                by_root.setdefault(repository.root, {})[path] = version
        found: dict[str, bytes] = {}
        for root, wanted in by_root.items():
            with suppress(FactsUnavailable):
                found.update(self._read_in(root, wanted))
        return found

    def _read_in(self, root: str, versions: Mapping[str, Version]) -> Iterator[tuple[str, bytes]]:
        blobs = read_blobs(
            self._git, root, blob_sizes(self._git, root, {each.id for each in versions.values()})
        )
        for path, (name, _, size, _) in versions.items():
            data = blobs.get(name)
            if data is not None and len(data) != size:  # git changes its line endings
                data = self._run(root, "cat-file", "--filters", f"--path={os.path.relpath(path, root)}", name)
            if data is not None and len(data) == size:
                yield path, data

    def value_of(self, root: str, reference: str) -> str:
        """Empty if there is no such reference."""
        return (self._git.output(root, "rev-parse", "--quiet", "--verify", reference) or "").strip()

    def missing_branch(self, root: str) -> str:
        """The reference that the work tree has checked out, if there is none of that name."""
        branch = (self._git.output(root, "symbolic-ref", "--quiet", "HEAD") or "").strip()
        return branch if branch and not self.value_of(root, branch) else ""

    def keep_reachable(self, step: Change, undo: str) -> str | None:
        """Returns the reference that now holds the commit which `step` will move away from."""
        if not step.before or (commit := commit_of(step.name, step.before)).startswith("refs/"):
            return None
        name = f"{KEPT}/{undo}/" + (
            f"detached/{commit}" if step.name == "HEAD" else step.name.removeprefix("refs/")
        )
        self._run(step.root, "update-ref", name, commit)
        return name

    def commits(self, move: Change, moves: Sequence[Change]) -> list[tuple[str, str]]:
        """The id and subject of those that `move` gained. `moves` are all that happened with it."""
        if not move.after or move.after.id.startswith("refs/"):
            return []
        others = [each.before.id for each in moves if each.before and not each.before.id.startswith("refs/")]
        if move.before and move.name != "HEAD":
            others = [move.before.id]
        else:
            others += [
                *(f"--exclude={each.name.removeprefix('refs/heads/')}" for each in moves),
                "--branches",
            ]
        query = (
            "log",
            "--format=%h %s",
            f"--max-count={_MOST_COMMITS}",
            move.after.id,
            "--not",
            *others,
            "--",
        )
        lines = (self._git.output(move.root, *query) or "").split("\n")
        return [line.partition(" ")[::2] for line in lines if line]

    def move(self, step: Change) -> None:
        """Only from where the step says that it is."""
        root, name, before, after = step.root, step.name, step.before, step.after
        if name.startswith(STASH):
            self._move_stash(step)
        elif name == "HEAD" and after:
            is_named = after.id.startswith("refs/")
            self._run(
                root,
                *(("symbolic-ref",) if is_named else ("update-ref", "--no-deref")),
                *_WHY,
                name,
                after.id,
            )
        elif after:
            self._run(root, "update-ref", *_WHY, name, after.id, before.id if before else "")
        elif before:
            self._run(root, "update-ref", *_WHY, "-d", name, before.id)

    def _move_stash(self, step: Change) -> None:
        commit = step.name.removeprefix(STASH)
        stashes = (
            self._git.output(step.root, "rev-list", "--walk-reflogs", "refs/stash", "--") or ""
        ).split()
        if step.after and commit not in stashes:
            self._run(step.root, "stash", "store", "-m", step.after.id.partition(" ")[2], commit)
        elif not step.after and commit in stashes:
            self._run(step.root, "stash", "drop", f"stash@{{{stashes.index(commit)}}}")

    def set_index(self, root: str, steps: Sequence[Change], blobs: Sequence[bytes]) -> None:
        """`blobs` are staged versions, which git may have pruned since."""
        by_id = {blob_id(data): data for data in blobs}
        for name in by_id.keys() - blob_sizes(self._git, root, by_id):
            self._run(root, "hash-object", "-w", "--no-filters", "--stdin", feed=by_id[name])
        lines = []
        for step in steps:
            name = os.path.relpath(step.name, root)
            lines += [f"0 {step.before.id.split()[1]}\t{name}\0"] if step.before else []
            lines += [f"{side}\t{name}\0" for side in step.after.id.split("\n")] if step.after else []
        self._run(root, "update-index", "-z", "--index-info", feed=os.fsencode("".join(lines)))

    def refresh_index(self, root: str) -> None:
        """A linked work tree that comes back has none."""
        if repository_at(root) and not os.path.exists(f"{git_directory(root)}/index"):
            self._git.output(root, "read-tree", "HEAD")

    def _run(self, root: str, *arguments: str, feed: bytes = b"") -> bytes:
        return self._git.data(root, *arguments, feed=feed)
