"""What `git push --force-with-lease` would drop. Git refuses it unless the remote is as it was last seen."""

from __future__ import annotations

from contextlib import suppress

from gatepost.core.action import Dropped
from gatepost.core.facts import FactsUnavailable
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.git.context import Git
from gatepost.effects.handlers.git.history import FETCH_VALUE_OPTIONS, expires_reflogs
from gatepost.effects.handlers.git.outgoing import default_remote
from gatepost.effects.shell.values import is_known

_LEASE = "--force-with-lease"
# After these, a branch still holds every commit that it held.
KEEP_COMMITS = frozenset(
    """add stage rm mv restore stash commit merge cherry-pick revert tag fetch push config status diff log
    show rev-parse rev-list merge-base ls-files ls-remote grep""".split()
)


def leased(git: Git, options: Options, refspec: str, branch: str) -> Dropped | None:
    """None unless the remote's state is known, and the reflog here will keep it."""
    if options.has("-f --force --no-force-with-lease --repo") or refspec.startswith("+"):
        return None
    with suppress(FactsUnavailable):
        remote = options.operands[0] if options.operands else default_remote(git)
        seen = f"refs/remotes/{remote}/{branch}"
        if (
            is_as_last_seen(git, options, remote, branch)
            and (":" in refspec or _goes_to_its_own_name(git, remote, branch))
            and not expires_reflogs(git)
            and (commits := git.commit_ids(seen, "--not", *_kept(git, refspec, remote, branch))) is not None
        ):
            return Dropped(git.root, commits, branch=branch)
    return None


def is_as_last_seen(git: Git, options: Options, remote: str, branch: str) -> bool:
    """A fetch earlier on the line would renew the lease, over commits that nobody has looked at."""
    tip = git.ask("rev-parse", "--verify", "--quiet", f"refs/remotes/{remote}/{branch}")
    if not tip or git.recall(f"moved {remote}"):
        return False
    for name, colon, expected in (value.partition(":") for value in options.values(_LEASE)):
        if name.removeprefix("refs/heads/") != branch:
            return False
        if colon and git.ask("rev-parse", "--verify", "--quiet", expected) != tip:
            return False
        if colon and tip.startswith(expected):
            return True
    # With that option, git also refuses unless the local branch has had the remote's tip.
    checks_inclusion = options.has("--force-if-includes") and not options.has("--no-force-if-includes")
    return not any(
        _may_fetch(name, arguments, branch) and not (name == "fetch" and checks_inclusion)
        for name, *arguments in git.earlier
    )


def _may_fetch(subcommand: str, arguments: list[str], branch: str) -> bool:
    if subcommand not in ("fetch", "pull"):
        return subcommand == "update-ref" or (subcommand == "remote" and "update" in arguments)
    options = Options(arguments, f"{FETCH_VALUE_OPTIONS} -s -X --strategy --strategy-option")
    refspecs = options.operands[1:]
    if not refspecs or options.has("--all -m --multiple"):
        return True
    return any(not is_known(each) or "*" in each or branch in each for each in refspecs)


def _goes_to_its_own_name(git: Git, remote: str, branch: str) -> bool:
    if git.setting(f"remote.{remote}.push") or git.setting(f"remote.{remote}.mirror"):
        return False
    mode = git.setting("push.default")
    if mode in ("upstream", "tracking"):
        return git.setting(f"branch.{branch}.merge") == f"refs/heads/{branch}"
    return mode != "matching"


def _kept(git: Git, refspec: str, remote: str, branch: str) -> list[str]:
    """What the remote will surely still hold, whatever the line does before it pushes."""
    others = [f"--exclude={remote}/{branch}", f"--remotes={remote}"]
    if not KEEP_COMMITS.issuperset(name for name, *_ in git.earlier):
        return others
    amends = sum(
        name == "commit" and Options(arguments, long_options="--amend").has("--amend")
        for name, *arguments in git.earlier
    )
    return [*others, refspec.partition(":")[0] + "^" * bool(amends)]
