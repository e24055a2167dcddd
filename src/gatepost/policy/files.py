"""The default rules for effects on paths."""

from __future__ import annotations

import posixpath
from collections.abc import Callable

from gatepost.core.action import GIT_LOSSES, Effect, Kind
from gatepost.core.facts import Facts
from gatepost.core.paths import covers, fixed_directory, has_wildcard, is_glob, is_within, normal
from gatepost.effects.engine.call import LOCKS_OUT
from gatepost.effects.shell.values import show, without_skipped
from gatepost.policy import secrets
from gatepost.policy.defaults import RuleMatch
from gatepost.policy.losses import VERBS, judge_in_project, unsaved_if_known
from gatepost.policy.targets import A_NAME, is_stream, known_start, reached
from gatepost.policy.zones import SYSTEM, Zone, Zones, is_named_like_settings

_TAKES_THE_TREE = GIT_LOSSES | {Kind.DELETE, Kind.MOVE, Kind.PERMISSIONS}
_WILDCARDS = ("*", "**", ".*", ".[!.]*", "*.*", "?*")
_DECIDES = "which decides whether and how the gate runs"
_DISKS = tuple("sd hd vd xvd nvme mmcblk disk rdisk mapper/ md dm- loop mem root".split())

JudgeOutside = Callable[[str], RuleMatch]
"""Judges the effect on one of the real paths that it reaches, outside the project and scratch."""


def judge_path(effect: Effect, zones: Zones, facts: Facts, outside: JudgeOutside) -> list[RuleMatch]:
    matches = _by_kind(effect, zones, facts, outside)
    if effect.detail == LOCKS_OUT:
        # It is only a guess from the mode, so the other rules keep their own words.
        is_told = any(match.rule == "gate-settings" for match in matches)
        return matches if is_told else matches + _locked(effect, zones, facts)
    if not effect.detail:
        return matches
    usual, own = f"This would {VERBS[effect.kind]} ", f"This would {effect.detail} "
    return [match._replace(message=match.message.replace(usual, own, 1)) for match in matches]


def _locked(effect: Effect, zones: Zones, facts: Facts) -> list[RuleMatch]:
    """A host that cannot read its settings runs without their hooks."""
    for path in reached(effect, facts) if known_start(effect.target) == effect.target else ():
        does = f"This would {LOCKS_OUT} {zones.brief(path)}"
        if zones.is_settings_folder(path):
            return [RuleMatch("gate-settings", f"{does}, where a host looks for its hooks.")]
        for own in zones.settings:
            if covers(path, own) and facts.file_type(own) is not None:
                return [RuleMatch("gate-settings", f"{does}, and with it {zones.brief(own)}.")]
    return []


def _by_kind(effect: Effect, zones: Zones, facts: Facts, outside: JudgeOutside) -> list[RuleMatch]:
    kind, target = effect.kind, effect.target
    if is_stream(target) and kind not in (Kind.DELETE, Kind.MOVE):
        return []
    matches = []
    if known_start(target) != target:
        matches += _unresolved(effect, zones, facts)
        if not target.startswith("/"):
            if kind is Kind.WRITE and is_named_like_settings(target):
                matches.append(RuleMatch("gate-settings", f"This would write to {show(target)}, {_DECIDES}."))
            return matches
    for path in reached(effect, facts):
        if kind in (Kind.READ, Kind.SEND):
            matches += _disclosure(kind, path, effect.target, zones)
        elif not matches or matches[0].rule != "unresolved":
            matches += _change(kind, path, zones, facts, outside)
        else:  # its text may still show that it is aimed at the gate
            matches += _own_files(kind, path, zones, facts, literally=True)
    return matches


def _unresolved(effect: Effect, zones: Zones, facts: Facts) -> list[RuleMatch]:
    kind, start = effect.kind, known_start(effect.target)
    if kind in (Kind.READ, Kind.SEND, Kind.WRITE):
        return []
    if kind is Kind.OVERWRITE and _is_new_at_the_root(without_skipped(effect.target), facts):
        return []
    if start and ".." not in effect.target[len(start) :].split("/"):
        directory, prefix = posixpath.split(start)
        zone, root = zones.locate(facts.real_path(fixed_directory(directory)))
        is_under_a_name = bool(prefix) or facts.real_path(directory) != root
        if (zone is Zone.SCRATCH and is_under_a_name) or kind is Kind.OVERWRITE:
            return []
    message = (
        f"This would {VERBS[kind]} {show(zones.brief(effect.target))}, and what that is cannot be known yet."
    )
    return [RuleMatch("unresolved", message)]


def _is_new_at_the_root(path: str | None, facts: Facts) -> bool:
    """Nothing has its first name, so a write there fails or loses nothing."""
    if path is None or is_glob(path) or is_named_like_settings(path):
        return False
    top = "/" + normal(path).split("/")[1]
    return top not in ("/", *SYSTEM) and facts.file_type(top) is None


def _disclosure(kind: Kind, path: str, spelled: str, zones: Zones) -> list[RuleMatch]:
    is_secret = any(secrets.is_credential_store(each, zones.home) for each in {path, spelled})
    if not is_secret and secrets.is_named_like_a_secret(path):  # the project's own may be read
        is_secret = kind is Kind.SEND or zones.locate(fixed_directory(path))[0] is Zone.OUTSIDE
    if kind is Kind.SEND or is_within(zones.home, path):
        is_secret = is_secret or secrets.holds_credential_store(path, zones.home)
    if not is_secret:
        return []
    return [
        RuleMatch("secret", f"This would {VERBS[kind]} {zones.brief(path)}, which holds keys or credentials.")
    ]


def _change(kind: Kind, path: str, zones: Zones, facts: Facts, outside: JudgeOutside) -> list[RuleMatch]:
    does = f"This would {VERBS[kind]} {zones.brief(path)}"
    if floor := _floor(kind, path, zones, facts):
        return [RuleMatch("floor", f"{does}, {floor}.")]
    matches = _own_files(kind, path, zones, facts)
    zone, root = zones.locate(fixed_directory(path))
    held = [each for each in zones.projects if covers(path, each) and (zone, root) != (Zone.PROJECT, each)]
    if kind in _TAKES_THE_TREE and held and (zone is not Zone.PROJECT or kind not in GIT_LOSSES):
        unsaved = tuple(file for each in held for file in unsaved_if_known(kind, each, each, facts))
        matches.append(RuleMatch("delete-project", f"{does}, which holds the project.", unsaved))
    elif zone is Zone.PROJECT:
        matches += judge_in_project(kind, path, root, zones, facts)
        if kind in GIT_LOSSES and any(zones.is_records(lost) for each in matches for lost in each.unsaved):
            matches.append(RuleMatch("gate-records", f"{does}, and with it the gate's records."))
    elif zone is Zone.OUTSIDE and not matches:
        matches.append(outside(path))
    elif zone is Zone.OUTSIDE or (
        path == root and kind in _TAKES_THE_TREE and not is_within(root, zones.home)
    ):
        matches.append(RuleMatch("outside", f"{does}, which is outside the project."))
    elif kind in _TAKES_THE_TREE and covers(path, zones.home):
        matches.append(RuleMatch("floor", f"{does}, which holds the home directory."))
    return matches


def _floor(kind: Kind, path: str, zones: Zones, facts: Facts) -> str | None:
    if path.startswith("/dev/") and (path[5:].startswith(_DISKS) or facts.file_type(path) == "block-device"):
        return "which is a disk" if kind in (Kind.WRITE, Kind.OVERWRITE) else None
    if kind not in (Kind.DELETE, Kind.MOVE, Kind.PERMISSIONS):
        return None
    directory = path
    while posixpath.basename(directory) in _WILDCARDS and not directory.endswith("**/?*"):
        directory = posixpath.dirname(directory)
    if kind is Kind.PERMISSIONS and directory == zones.home:
        return None  # taking back one's own home is a common repair
    if zones.is_vital(directory) or (has_wildcard(path) and "**" not in path and covers(path, zones.home)):
        return (
            "which is the home directory" if directory == zones.home else "which the system cannot do without"
        )
    return None


def _own_files(kind: Kind, path: str, zones: Zones, facts: Facts, literally: bool = False) -> list[RuleMatch]:
    def sweeps_up(own: str) -> bool:
        copies_trees = kind is Kind.OVERWRITE and has_wildcard(path.replace(A_NAME, ""))
        is_wide = kind in _TAKES_THE_TREE - GIT_LOSSES or copies_trees
        is_wide = is_wide or ("**" not in path and path.count("/") == own.count("/"))
        return is_wide and not literally and covers(path, own) and facts.file_type(own) is not None

    does = f"This would {VERBS[kind]} {zones.brief(path)}"
    if zones.is_records(path):
        return [RuleMatch("gate-records", f"{does}, which is part of the gate's records.")]
    if kind is not Kind.PERMISSIONS and sweeps_up(zones.state + "/ledger.db"):
        return [RuleMatch("gate-records", f"{does}, and with it the gate's records.")]
    if zones.is_settings(path):
        return [RuleMatch("gate-settings", f"{does}, {_DECIDES}.")]
    replaces = kind in (Kind.OVERWRITE, Kind.MOVE, Kind.REVERT, Kind.UNPACK)
    if replaces and zones.is_settings_folder(fixed_directory(path) if kind is Kind.UNPACK else path):
        return [RuleMatch("gate-settings", f"{does}, where a host looks for its hooks.")]
    may_sweep = kind is not Kind.PERMISSIONS and (is_glob(path) or zones.holds_settings(path))
    swept = [own for own in zones.settings if sweeps_up(own)] if may_sweep else []
    return [RuleMatch("gate-settings", f"{does}, and with it {zones.brief(own)}.") for own in swept[:1]]
