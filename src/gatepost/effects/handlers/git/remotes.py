"""git's subcommands that change something on another machine."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from gatepost.core.action import Dropped, Kind
from gatepost.core.facts import FactsUnavailable
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.git.context import Git
from gatepost.effects.handlers.git.deletions import deleted
from gatepost.effects.handlers.git.leases import is_as_last_seen, leased
from gatepost.effects.handlers.git.outgoing import BRANCHES, EVERYTHING, TAGS, check_push, default_remote
from gatepost.effects.handlers.git.throwaway import bare_repository
from gatepost.effects.shell.values import is_known, show, unknown

_PUSH_VALUE_OPTIONS = "-o --push-option --repo --receive-pack --exec"
_DEPLOYING = ("heroku", "dokku")
_MERGES = ("merge_request.auto_merge", "merge_request.merge_when_pipeline_succeeds")
_PUSH_COMPLETES = "--force --force-with-lease --delete --mirror --prune --dry-run --all"


def _push(git: Git) -> None:
    options = git.options(_PUSH_VALUE_OPTIONS, _PUSH_COMPLETES)
    if options.has("-n --dry-run"):
        return
    call = git.call
    remote, *refspecs = options.operands or ["origin"]
    is_direct = options.operands and not options.has("--repo --receive-pack --exec --recurse-submodules")
    if is_direct and (bare := bare_repository(git, remote)):
        call.add(Kind.WRITE, bare)
        check_push(git, remote, _sources(git, options, remote))  # it may be pushed on from there
        return
    if any(option.startswith(_MERGES) for option in options.values("-o --push-option")):
        call.add(Kind.REMOTE_CHANGE, remote, "merge a pull request")
    if options.has("--mirror --prune") or git.settings.get(f"remote.{remote}.mirror") == "true":
        call.add(Kind.REMOTE_CHANGE, remote, f"delete the branches on {show(remote)} that are not here")
    if options.has("--all --branches --mirror"):
        refspecs = [unknown("every branch")]
    elif options.has("--tags") and not refspecs:
        refspecs = ["refs/tags/*"]
    for refspec in refspecs or [git.settings.get(f"remote.{remote}.push", "HEAD")]:
        source, colon, destination = refspec.removeprefix("+").partition(":")
        branch = (destination if colon else source).removeprefix("refs/").removeprefix("heads/")
        branch = git.branch if branch in ("HEAD", "@") else branch or unknown("every branch")
        theirs = f"refs/remotes/{remote}/{branch}"
        if options.has("-d --delete") or (destination and not source):
            deletes = f"delete {show(branch)} on {show(remote)}"
            drops = _deleted(git, options, refspec, remote, branch)
            call.add(
                Kind.REMOTE_CHANGE, f"{remote} {branch}", deletes, git.commits("--no-walk", theirs), drops
            )
        elif options.has("-f --force --force-with-lease") or refspec.startswith("+"):
            drops = None if remote in _DEPLOYING else leased(git, options, refspec, branch)
            call.add(Kind.FORCE_PUSH, f"{branch} on {remote}", "", git.commits(theirs, f"^{source}"), drops)
        elif remote in _DEPLOYING:
            call.add(Kind.DEPLOY, remote)
        else:
            call.add(Kind.PUSH, unknown("every branch") if branch == "*" else branch, f"on {show(remote)}")
    # With the last two, git runs it as a part of a push, and names the references on its input.
    if not options.has("-d --delete --stateless-rpc --helper-status"):
        named = options.operands[0] if options.operands else options.value("--repo") or None
        check_push(git, named, _sources(git, options, named), follows_tags=options.has("--follow-tags"))


def _deleted(git: Git, options: Options, refspec: str, remote: str, branch: str) -> Dropped | None:
    if remote in _DEPLOYING or options.has("--repo --receive-pack --exec"):
        return None
    is_forced = options.has("-f --force --no-force-with-lease") or refspec.startswith("+")
    with suppress(FactsUnavailable):
        is_leased = options.has("--force-with-lease") and is_as_last_seen(git, options, remote, branch)
        # A deletion has no local branch that `--force-if-includes` could check.
        is_checked = is_leased and not is_forced and not options.has("--force-if-includes")
        return deleted(git, remote, branch, is_leased=is_checked)
    return None


def _sources(git: Git, options: Options, remote: str | None) -> list[str]:
    """The references whose commits leave."""
    refspecs = options.operands[1:]
    refspecs += [BRANCHES] * options.has("--all --branches") + [EVERYTHING] * options.has("--mirror")
    refspecs += [TAGS] * options.has("--tags")
    with suppress(FactsUnavailable):  # the search then says so
        refspecs = refspecs or [
            git.setting(f"remote.{remote or default_remote(git)}.push")
            or (":" if git.setting("push.default") == "matching" else "HEAD")
        ]
    refspecs = refspecs or ["HEAD"]
    sides = [each.removeprefix("+").partition(":") for each in refspecs if each != "tag"]
    return [source or BRANCHES for source, _, destination in sides if source or not destination]


def _subtree(git: Git) -> None:
    options = git.options("-P --prefix -m --message -b --branch")
    words = options.operands
    if words[:1] == ["push"] and words[1:]:
        folder, source = git.path(options.value("-P --prefix", ".")), words[-1].rpartition(":")[0]
        check_push(git, words[1], [source.lstrip("+") or "HEAD"], folder if is_known(folder) else "")
    git.call.add(*((Kind.PUSH, words[-1]) if words[:1] == ["push"] else (Kind.RUN, "git")))


def _send_email(git: Git) -> None:
    if "--dry-run" not in git.arguments:
        git.call.add(Kind.MESSAGE, "patches by mail")


def _bridge(git: Git) -> None:
    commits = "".join(git.arguments[:1]) in ("dcommit", "submit", "set-tree", "commit-diff", "branch", "tag")
    if commits and not git.options().has("-n --dry-run"):
        git.call.add(Kind.REMOTE_CHANGE, "the upstream repository")


SUBCOMMANDS: dict[str, Callable[[Git], str | None]] = {
    "push send-pack http-push": _push,
    "subtree": _subtree,
    "send-email": _send_email,
    "svn p4": _bridge,
}
