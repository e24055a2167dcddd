"""Where a session's work begins in a linked work tree, or on the branch that a removed one has left."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from gatepost.storage.snapshots.baselines import Baseline
from gatepost.storage.workspace.git import Git


def starting_point(git: Git, root: str, reference: str, baseline: Baseline) -> str | None:
    """Its newest commit that the session found, or else the one that it was created at."""
    created = _reflog(git, root, reference)[-1:]
    old = [f"^{commit}" for commit in (*baseline.tips, *created)]
    feed = "".join(f"{line}\n" for line in (reference, *old)).encode()
    query = ("rev-list", "--ignore-missing", "--first-parent", "--parents", "--stdin")
    if not (new := git.data(root, *query, feed=feed).decode().splitlines()):
        return (git.output(root, "rev-parse", "--verify", "--quiet", reference) or "").strip() or None
    oldest, *parents = new[-1].split()
    return parents[0] if parents else oldest


def left_branches(git: Git, root: str, trees: Sequence[str], baseline: Baseline) -> Iterator[tuple[str, str]]:
    """Each with its tip: moved since the baseline, not merged, and made in none of the present work trees."""
    query = ("for-each-ref", "--no-merged=HEAD", "--format=%(objectname) %(refname:strip=2)", "refs/heads")
    branches = [line.split() for line in (git.output(root, *query) or "").splitlines()]
    old = set(baseline.tips)
    if moved := [(name, tip) for tip, name in branches if tip not in old]:
        visited = {commit for tree in trees for commit in _reflog(git, tree, "HEAD")}
        yield from ((name, tip) for name, tip in moved if tip not in visited)


def _reflog(git: Git, root: str, reference: str) -> list[str]:
    """Newest first."""
    return (git.output(root, "rev-list", "--walk-reflogs", reference, "--") or "").split()
