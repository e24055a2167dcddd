"""git's subcommands that can lose commits."""

from __future__ import annotations

from collections.abc import Callable

from gatepost.core.action import Kind
from gatepost.effects.handlers.git.context import Git
from gatepost.effects.handlers.git.merges import is_squashed, trunk_of
from gatepost.effects.shell.values import show

_REWRITE = "rewrite the repository's whole history"
_ERASE = "erase for good the commits and stashes that no branch holds"
_EXPIRY_OPTIONS = "--prune --unpack-unreachable --cruft-expiration"
_EXPIRY_SETTINGS = ("gc.pruneexpire", "gc.reflogexpire", "gc.reflogexpireunreachable")
FETCH_VALUE_OPTIONS = "-j -o --jobs --depth --deepen --filter --refmap --upload-pack --shallow-since"
_BRANCH_VALUE_OPTIONS = "-u --set-upstream-to --sort --format --contains --points-at"


def _branch(git: Git) -> str | None:
    options = git.options(_BRANCH_VALUE_OPTIONS, "--force --delete")
    if options.has("--show-current"):
        return git.branch + "\n"
    names = options.operands
    if names and not options.has("-l --list"):
        git.call.add(Kind.RUN, "git")
    is_forced = options.has("-f --force -D -M -C")
    if options.has("-m -M --move") and names:
        git.remember("committed")  # commits may now be under a name that the disk does not know
        git.remember("renamed")
    if options.has("-m -M --move") and len(names) == 1:
        git.remember("branch", names[0])
    if not is_forced or options.has("-r --remotes"):
        return None
    if options.has("-d -D --delete"):
        for name in names:
            is_absent = git.ask("for-each-ref", f"refs/heads/{name}") == ""
            is_fresh = (is_absent or git.recall(f"made {name}")) and not git.recall("committed")
            if not is_fresh and git.holds_commits_alone(name):
                _delete_branch(git, name)
            git.remember("deleted", f"{git.recall('deleted') or ''} {name}")
    elif names:
        _replace_branch(git, names[-1] if options.has("-m -M -c -C --move --copy") else names[0])
    return None


def _delete_branch(git: Git, name: str) -> None:
    loss = f"delete the branch {show(name)}, which may hold commits that are nowhere else"
    is_as_on_disk = not any(map(git.recall, ("committed", "rewound", "unstashed", f"start {name}")))
    is_merged = is_as_on_disk and is_squashed(git, f"refs/heads/{name}", trunk_of(git, "origin"))
    git.lose_branch(loss, name, is_merged=is_merged)


def _replace_branch(git: Git, name: str) -> None:
    exists = git.ask("rev-parse", "--verify", "--quiet", f"refs/heads/{name}")
    if exists and git.repository and name != git.repository.branch and git.holds_commits_alone(name):
        git.lose_branch(f"abandon the commits that only the branch {show(name)} holds", name)


def _rebase(git: Git) -> None:
    git.call.add(Kind.RUN, "git")
    options = git.options("-x --exec --onto -s -X --strategy --strategy-option")
    git.remember("rewound")
    for branch in options.operands[1:2]:
        git.remember("branch", branch)
    for line in options.values("-x --exec"):
        git.call.shell(line, state=git.state)


def _bisect(git: Git) -> None:
    git.call.add(Kind.RUN, "git")
    if git.arguments[:1] == ["run"]:
        git.call.run(git.arguments[1:], git.state)


def _rewrites(git: Git) -> None:
    if not git.options().has("--dry-run --analyze --version"):
        git.lose(_REWRITE)


def _reflog(git: Git) -> None:
    options = git.options()
    if options.operands[:1] in (["expire"], ["delete"], ["drop"]) and not options.has("-n --dry-run"):
        git.lose("erase the reflog, through which lost commits are found")


def _gc(git: Git) -> None:
    git.call.add(Kind.RUN, "git")
    dates = [*git.options().values(_EXPIRY_OPTIONS), *(git.settings.get(key, "") for key in _EXPIRY_SETTINGS)]
    if any(map(_is_today, dates)):
        git.lose(_ERASE)


def expires_reflogs(git: Git) -> bool:
    """Whether git keeps none, or clears them at its next chance."""
    is_off = (git.setting("core.logAllRefUpdates") or "").lower() in ("false", "no", "off", "0")
    return is_off or any(_is_today(git.setting(key) or "") for key in _EXPIRY_SETTINGS[1:])


def _is_today(date: str) -> bool:
    is_recent = any(unit in date for unit in ("second", "minute", "hour"))
    return is_recent or date.partition(".")[0] in ("now", "all", "0")


def _prune(git: Git) -> None:
    if not git.options().has("-n --dry-run"):
        git.lose(_ERASE)


def _update_ref(git: Git) -> None:
    options = git.options("-m")
    git.call.add(Kind.RUN, "git")
    name = "".join(options.operands[:1])
    if options.has("-d") and name.startswith("refs/heads/"):
        branch = name.removeprefix("refs/heads/")
        git.lose_branch(f"delete the reference {show(name)}", branch)
        git.remember("deleted", f"{git.recall('deleted') or ''} {branch}")
    elif options.has("-d --stdin"):
        git.lose(f"delete the reference {show(name)}")
    elif name.startswith("refs/heads/"):
        _replace_branch(git, name.removeprefix("refs/heads/"))


def _fetch(git: Git) -> None:
    """A refspec can make it write over local branches."""
    git.call.add(Kind.RUN, "git")
    options = git.options(FETCH_VALUE_OPTIONS)
    if options.has("--dry-run"):
        return
    if options.has("-P --prune-tags") and options.has("-p --prune"):
        git.lose("delete the tags that were never pushed")
    for refspec in options.operands[1:]:
        branch = refspec.partition(":")[2].removeprefix("refs/heads/")
        is_forced = refspec.startswith("+") or options.has("-f --force")
        if branch == "*" and (is_forced or options.has("-p --prune")):
            git.lose("replace every local branch with the remote's")
        elif is_forced and branch == git.branch and options.has("-u --update-head-ok"):
            git.lose(f"replace the branch {show(branch)} with the remote's")
        elif is_forced and branch:
            _replace_branch(git, branch)


def _fast_import(git: Git) -> None:
    git.call.add(Kind.RUN, "git")
    if git.options().has("--force"):
        git.lose("replace branches, even if that drops their commits")


SUBCOMMANDS: dict[str, Callable[[Git], str | None]] = {
    "branch": _branch,
    "rebase": _rebase,
    "bisect": _bisect,
    "filter-branch filter-repo": _rewrites,
    "reflog": _reflog,
    "gc repack": _gc,
    "prune": _prune,
    "update-ref": _update_ref,
    "fetch": _fetch,
    "fast-import": _fast_import,
}
