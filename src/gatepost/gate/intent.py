"""What reading a call tells of the changes that it will make, for the journal of snapshots."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from itertools import pairwise

from gatepost.core.action import OPAQUE_KINDS, PATH_KINDS, Action, Decision, Effect, Form, Kind
from gatepost.core.facts import Facts
from gatepost.effects.engine.file_operations import MOVE_AWAY, SET_UP
from gatepost.effects.shell.parser import starts_jobs
from gatepost.effects.shell.values import is_known, show
from gatepost.gate import messages
from gatepost.policy.defaults import DEFAULTS, OWN_WORK
from gatepost.policy.targets import is_stream, known_start, reached
from gatepost.policy.zones import Zone, Zones
from gatepost.storage.snapshots.model import Intent

_CHANGES_FILES = PATH_KINDS - {Kind.READ, Kind.SEND}
_LASTS = frozenset(
    {Kind.NETWORK_WRITE, Kind.FORCE_PUSH, Kind.REMOTE_CHANGE, Kind.DESTROY, Kind.DATABASE, Kind.PUBLISH}
    | {Kind.DEPLOY, Kind.MESSAGE, Kind.DANGEROUS_TOOL, Kind.KILL, Kind.SYSTEM}
)
_MOST_NAMED = 10


def intent_of(action: Action, decision: Decision, facts: Facts, zones: Zones) -> Intent:
    changing = [effect for effect in decision.effects if effect.kind in _CHANGES_FILES]
    placed = [effect for effect in changing if known_start(effect.target) == effect.target]
    paths = {effect: reached(effect, facts) for effect in placed}
    targets = list(dict.fromkeys(path for each in paths.values() for path in each))
    repository = facts.repository(facts.real_path(action.cwd))
    is_read = bool(action.inputs) and placed == changing and not any(map(_is_opaque, decision.effects))
    saved = {reason.effect for reason in decision.reasons if reason.rule == "tool-state"}
    saved -= {reason.effect for reason in decision.reasons if reason.rule != "tool-state"}
    unsaved = [path for effect in placed if effect not in saved for path in paths[effect]]
    lasting = dict.fromkeys([*_beyond_files(decision.effects), *_outside(unsaved, decision, zones)])
    takes_over = any(_moves_anothers(effect, decision, zones) for effect in changing)
    set_up = [
        facts.real_path(e.target) for e in decision.effects if e.detail == SET_UP and is_known(e.target)
    ]
    outside, folders = ([], []) if takes_over else ([*targets, *set_up], list(_folders(decision, facts)))
    return Intent(
        targets,
        is_opaque=not is_read,
        runs_git=any(step.program == "git" for step in decision.steps),
        runs_undo=Effect(Kind.RUN, "gatepost undo") in decision.effects,
        starts_jobs=any(form is Form.SHELL and starts_jobs(text) for form, text in action.inputs),
        tree=repository.root if repository else "",
        branch=f"refs/heads/{repository.branch}" if repository and repository.branch else "",
        irreversible=[messages.line(each) for each in list(lasting)[:_MOST_NAMED]],
        drops=[
            commit
            for effect in decision.effects
            if effect.kind is Kind.LOSE_WORK and effect.drops
            for commit in effect.drops.commits
        ],
        outside=[path for path in outside if _is_outside(path, zones)],
        folders=[path for path in dict.fromkeys(folders) if _is_outside(path, zones)],
    )


def _moves_anothers(effect: Effect, decision: Decision, zones: Zones) -> bool:
    """A file does not become the session's by being moved."""
    if effect.kind is not Kind.MOVE and effect.detail != MOVE_AWAY:
        return False
    is_own = any(reason.rule == OWN_WORK and reason.effect == effect for reason in decision.reasons)
    return (
        not is_own and zones.locate(effect.target if effect.target[:1] == "/" else "/")[0] is not Zone.SCRATCH
    )


def _folders(decision: Decision, facts: Facts) -> Iterator[str]:
    for step in decision.steps:
        named = [value for option, value in pairwise(step.argv) if option == "-C"]
        if is_known(folder := posixpath.join("/", step.cwd, *named)):
            yield facts.real_path(folder)


def _is_outside(path: str, zones: Zones) -> bool:
    return is_known(path) and not is_stream(path) and zones.locate(path)[0] is Zone.OUTSIDE


def _is_opaque(effect: Effect) -> bool:
    return effect.kind in OPAQUE_KINDS


def _beyond_files(effects: list[Effect]) -> Iterator[str]:
    for kind, target, detail, *_ in effects:
        if kind is Kind.PUSH:
            yield f"push {show(target)}"
        elif kind in _LASTS:
            yield detail or DEFAULTS[kind].does.format(show(target))


def _outside(paths: list[str], decision: Decision, zones: Zones) -> Iterator[str]:
    saved = set(decision.checkpoint)
    for path in (path for path in paths if path not in saved):
        if _is_outside(path, zones):
            yield f"change {path}, outside the project"
