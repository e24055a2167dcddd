"""What a change inside the project would lose for good."""

from __future__ import annotations

from gatepost.core.action import GIT_LOSSES, Effect, Kind
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.paths import (
    TRACKED_FILES,
    covers,
    expand,
    fixed_directory,
    has_wildcard,
    is_glob,
    is_within,
)
from gatepost.effects.shell.values import is_bounded
from gatepost.policy.defaults import RuleMatch
from gatepost.policy.targets import reached
from gatepost.policy.zones import Zone, Zones

VERBS = {
    Kind.READ: "read",
    Kind.SEND: "send",
    Kind.WRITE: "write to",
    Kind.OVERWRITE: "overwrite",
    Kind.UNPACK: "unpack an archive over",
    Kind.DELETE: "delete",
    Kind.MOVE: "move",
    Kind.PERMISSIONS: "change the owner or permissions of everything in",
    Kind.REVERT: "discard the uncommitted changes in",
    Kind.CLEAN: "remove the untracked files in",
    Kind.CLEAN_IGNORED: "remove the ignored files in",
}
_GIT_VITALS = ("HEAD", "index", "packed-refs", "objects", "refs", "logs", "modules", "worktrees")
_PACKS = ("objects/pack/pack-0.pack", "objects/pack/pack-0.idx")  # stand-ins, for globs to match
_NAMES_SHOWN = 3
_LOSSES = GIT_LOSSES | {Kind.DELETE, Kind.OVERWRITE, Kind.UNPACK}
_FEW_LOSSES = 3


def judge_in_project(kind: Kind, path: str, root: str, zones: Zones, facts: Facts) -> list[RuleMatch]:
    if kind is Kind.WRITE:
        return []
    is_whole = path in (root, f"{root}/*", f"{root}/**", f"{root}/{TRACKED_FILES}")
    does = f"This would {VERBS[kind]} {_the_whole(root, zones) if is_whole else zones.brief(path)}"
    if kind not in GIT_LOSSES and kind is not Kind.UNPACK:
        if is_whole and kind in (Kind.DELETE, Kind.PERMISSIONS):
            return [RuleMatch("delete-project", f"{does}.", unsaved_if_known(kind, path, root, facts))]
        is_ours = _reaches_history(path, root, facts)
        if is_ours or (kind is Kind.DELETE and _is_an_unpushed_clone(path.removesuffix("/.git"), facts)):
            # Without its history, nothing would tell the project's edits from the rest.
            unsaved = unsaved_if_known(kind, root if is_ours else path, root, facts)
            return [RuleMatch("delete-project", f"{does}, and with it history that git holds.", unsaved)]
    if kind is Kind.MOVE or not (unsaved := unsaved_at(kind, path, root, facts)):
        return []
    message = f"{does}, {_losing(path, unsaved, zones)}."
    return [RuleMatch("discard-work" if is_whole and kind in GIT_LOSSES else "checkpoint", message, unsaved)]


def _the_whole(root: str, zones: Zones) -> str:
    if root == zones.project:
        return "the whole project"
    is_linked = zones.facts.file_type(f"{root}/.git") == "file"
    return f"the whole {'work tree' if is_linked else 'project'} {zones.brief(root)}"


def unsaved_if_known(kind: Kind, path: str, root: str, facts: Facts) -> tuple[str, ...]:
    """For a loss that asks anyway, and whose own reason says more than "not known" would."""
    try:
        return () if kind is Kind.MOVE else unsaved_at(kind, path, root, facts)
    except FactsUnavailable:
        return ()


def _reaches_history(path: str, root: str, facts: Facts) -> bool:
    if path.endswith(".lock") or not (is_glob(path) or ".git" in path or is_within(root, path)):
        return False
    vitals = [f"{root}/.git/{name}" for name in _GIT_VITALS + _PACKS]
    is_reached = any(covers(path, vital) or is_within(path, vital) for vital in vitals)
    return is_reached and facts.file_type(f"{root}/.git") is not None


def _is_an_unpushed_clone(path: str, facts: Facts) -> bool:
    if facts.file_type(f"{path}/.git") != "directory" or facts.is_rebuildable(path):
        return False
    clone = facts.repository(path)
    # A tag may have been fetched, so it vouches for a detached HEAD. It does not for a branch.
    queries = (("--all", "--not", "--remotes", "--tags"), ("--branches", "--not", "--remotes"))
    return not clone or any(facts.git(clone, "rev-list", "-1", *query) != "" for query in queries)


def search_ahead(effects: list[Effect], zones: Zones, facts: Facts) -> None:
    """Each search starts git, so many are made as one. The facts remember what it finds, or why it failed."""
    losses = [effect for effect in effects if effect.kind in _LOSSES]
    if len(losses) <= _FEW_LOSSES:
        return
    starts = []
    try:
        for effect in losses:
            for path in reached(effect, facts) if is_bounded(effect.target) else ():
                zone, root = zones.locate(fixed_directory(path))
                if zone is Zone.PROJECT:
                    starts += _to_search(effect.kind, path, root, facts)
        facts.unsaved(*starts)
    except FactsUnavailable:
        return  # it is raised again for the effects that it concerns


def _to_search(kind: Kind, path: str, root: str, facts: Facts) -> list[str]:
    if is_within(path, f"{root}/.git"):
        return []
    # A rebuildable folder is not walked, so to search it costs less than to expand a glob in it.
    if "**" in path or (has_wildcard(path) and facts.is_rebuildable(fixed_directory(path))):
        return [fixed_directory(path)]
    candidates = dict.fromkeys([path, *expand(path, facts)] if has_wildcard(path) else [path])
    # The index may hold a file that the disk does not.
    return [each for each in candidates if kind is Kind.REVERT or facts.file_type(each) is not None]


def unsaved_at(kind: Kind, path: str, root: str, facts: Facts) -> tuple[str, ...]:
    if not (starts := _to_search(kind, path, root, facts)):
        return ()
    edited, untracked, ignored = facts.unsaved(*starts)
    # Taken from another commit, a named file replaces even one that git does not track here.
    named = (path,) if path in untracked + ignored else ()
    by_kind = {Kind.REVERT: edited + named, Kind.CLEAN: untracked, Kind.CLEAN_IGNORED: ignored}
    return tuple(each for each in by_kind.get(kind, edited + untracked + ignored) if covers(path, each))


def _losing(path: str, unsaved: tuple[str, ...], zones: Zones) -> str:
    if unsaved == (path,):
        return "whose contents are in no commit"
    names = ", ".join(map(zones.brief, unsaved[:_NAMES_SHOWN]))
    more = len(unsaved) - _NAMES_SHOWN
    return f"losing work that is in no commit: {names}" + f" and {more} more" * (more > 0)
