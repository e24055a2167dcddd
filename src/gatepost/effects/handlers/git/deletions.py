"""What deleting a branch on a remote would drop, going by how the remote was last seen."""

from __future__ import annotations

import re
from contextlib import suppress

from gatepost.core.action import Dropped
from gatepost.core.facts import FactsUnavailable
from gatepost.effects.handlers.git.context import Git
from gatepost.effects.handlers.git.history import expires_reflogs
from gatepost.effects.handlers.git.leases import KEEP_COMMITS
from gatepost.effects.handlers.git.merges import is_squashed, trunk_of

# Sites, deployments and other people's work hang on these, whatever commits they hold.
_LONG_LIVED = frozenset(
    "gh-pages pages trunk dev devel develop development stage staging next stable release live".split()
)
_ONLY_MOVE_ON = KEEP_COMMITS | {"pull", "checkout", "switch"}
# Git keeps such an entry for 30 days. A linked work tree's log goes with the tree.
_RECENTLY_CHECKED_OUT = ("log", "--walk-reflogs", "--since=7.days", "--format=%H", "main-worktree/HEAD", "--")


def deleted(git: Git, remote: str, branch: str, *, is_leased: bool = False) -> Dropped | None:
    """The commits that must be the user's. None unless all are merged, or stay reachable here."""
    seen = f"refs/remotes/{remote}/{branch}"
    with suppress(FactsUnavailable):
        if not _is_a_topic(git, remote, branch) or not (
            tip := git.ask("rev-parse", "--verify", "--quiet", seen)
        ):
            return None
        trunk = trunk_of(git, remote)
        if (commits := git.commit_ids(seen, "--not", *filter(None, [trunk]))) is None:
            return None
        if not commits or is_squashed(git, seen, trunk):
            # A colleague may have pushed to theirs since the last fetch, which only a lease would catch.
            return Dropped(git.root, () if is_leased else (tip,), branch=branch)
        if tip in (git.ask(*_RECENTLY_CHECKED_OUT) or "").split() and not expires_reflogs(git):
            return Dropped(git.root, commits, branch=branch, is_unmerged=True)
        # The local branch is now their last holder, so the rest of the line must not count on this one.
        git.remember("unpushed", f"{git.recall('unpushed') or ''} {remote}/{branch}")
        if _keeps_its_branches(git) and git.ask("rev-list", "-1", seen, "--not", "--branches", "--") == "":
            return Dropped(git.root, commits, branch=branch, is_unmerged=True)
    return None


def _is_a_topic(git: Git, remote: str, branch: str) -> bool:
    """And one of the repository that is fetched from. Git would as soon delete a tag of that name."""
    return not (
        branch in _LONG_LIVED
        or branch.startswith("tags/")
        or git.recall(f"moved {remote}")
        or any(key.startswith(("remote.", "url.")) for key in git.settings)
        or git.setting(f"remote.{remote}.url") != git.ask("config", "--get", f"remote.{remote}.url")
        or git.setting(f"remote.{remote}.pushurl")
        or git.ask("rev-parse", "--verify", "--quiet", f"refs/tags/{branch}")
    )


def _keeps_its_branches(git: Git) -> bool:
    """Whether no earlier command of the line can have deleted or replaced a local branch."""
    return not git.recall("rewound") and all(
        name in _ONLY_MOVE_ON
        and not any(
            ":" in word if name in ("fetch", "pull") else re.match(r"-\w*[BC]|--(?:amend|force-c)", word)
            for word in arguments
        )
        for name, *arguments in git.earlier
    )
