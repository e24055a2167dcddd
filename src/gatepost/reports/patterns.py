"""The pattern that a question may be one case of: a subcommand, a folder, a repository or a variable."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable
from itertools import takewhile
from typing import NamedTuple

from gatepost.core.action import PATH_KINDS, Action, Decision, Effect, Kind, Reason, Step, Verdict
from gatepost.core.facts import Facts
from gatepost.core.paths import is_within
from gatepost.effects.catalog.entries import find_packaged
from gatepost.policy.decide import decide
from gatepost.policy.outside import Place, Places
from gatepost.policy.projects import may_become_a_project
from gatepost.policy.secrets import is_named_like_a_secret
from gatepost.policy.settings import Policy
from gatepost.policy.zones import OwnFiles, Zones
from gatepost.reports.proposals import MAY_BE_ROUTINE, Proposal, exactly, is_literal

# Of a program with no entry, even "destroy" is only a guess from a word, which a person can correct.
_GUESSED = MAY_BE_ROUTINE | {"destroy", "publish"}
_ORDINARY = (Place.PERSONAL, Place.STATE, Place.CACHE)
_PROGRAM = re.compile(r"\w[\w.-]*", re.ASCII)
_SUBCOMMAND = re.compile(r"[A-Za-z][A-Za-z:_-]*")
_VARIABLE = re.compile(r"[A-Za-z_]\w*", re.ASCII)
_EXTENSION = re.compile(r"\.[A-Za-z]\w*", re.ASCII)


class Choices(NamedTuple):
    """What could end one question."""

    exact: Proposal | None
    wider: Proposal | None = None
    case: object = None  # tells this question from the others that `wider` would end


class Judge(NamedTuple):
    policy: Policy
    own: OwnFiles
    facts_in: Callable[[str], Facts]  # for a session that begins in that directory

    def decide(self, action: Action, began_in: str = "") -> Decision:
        return decide(action, self.policy, self.facts_in(began_in or action.cwd), self.own)

    def questions(self, action: Action, began_in: str = "") -> list[Reason]:
        return [each for each in self.decide(action, began_in).reasons if each.verdict is not Verdict.ALLOW]


def choices_for(reason: Reason, action: Action, judge: Judge) -> Choices:
    step, effect = reason.step, reason.effect
    if not step or not effect:
        return Choices(None)
    facts = judge.facts_in(action.cwd)
    if reason.rule == "show-secret":
        return Choices(_variable(effect, facts))
    if effect.kind in PATH_KINDS:
        if reason.rule != "outside" or not is_literal(effect.target):
            return Choices(None)
        path = facts.real_path(effect.target)
        wider = _repository(path, effect, action, judge) or _folder(path, effect, Zones(facts, judge.own))
        return Choices(exactly(reason), wider, path)
    if reason.rule in _GUESSED and _is_a_house_tool(step):
        return Choices(exactly(reason, _GUESSED), _subcommand(step, reason.rule, action, judge), step.argv)
    return Choices(exactly(reason))


def _variable(effect: Effect, facts: Facts) -> Proposal | None:
    """A value of a provider's shape is a secret, however often it was shown."""
    shapes = [each.shape for each in facts.credentials if each.source == effect.target]
    name = effect.target.partition(" in ")[0]
    return Proposal("secret", name) if shapes and not any(shapes) and _VARIABLE.fullmatch(name) else None


def _repository(path: str, effect: Effect, action: Action, judge: Judge) -> Proposal | None:
    """Only if the effect would pass in a session that began there."""
    facts = judge.facts_in(action.cwd)
    found = facts.repository(path)
    if not found or not is_literal(found.root):
        return None
    places = Places(Zones(facts, judge.own))
    if is_within(facts.project or "/", found.root) or places.is_above_guarded(found.root):
        return None
    if places.with_links(found.root) is not Place.PERSONAL or not may_become_a_project(
        found.root, places, facts.home
    ):
        return None
    still_asks = any(each.effect == effect for each in judge.questions(action, found.root))
    return None if still_asks else Proposal("project", found.root)


def _folder(path: str, effect: Effect, zones: Zones) -> Proposal | None:
    """The files of one type in one folder: a rule for all of it would let the folder be deleted."""
    folder, extension, places = posixpath.dirname(path), posixpath.splitext(path)[1], Places(zones)
    if effect.kind not in (Kind.WRITE, Kind.OVERWRITE) or not _EXTENSION.fullmatch(extension):
        return None
    is_broad = is_within(zones.home, folder) or places.is_above_guarded(folder)
    if is_broad or not is_literal(folder) or places.of(path) not in _ORDINARY or is_named_like_a_secret(path):
        return None
    return Proposal("path", f"{folder}/*{extension}")


def _is_a_house_tool(step: Step) -> bool:
    is_unknown = any(effect.kind is Kind.UNKNOWN_PROGRAM for effect in step.effects)
    return is_unknown and bool(step.argv) and not find_packaged(step.program)


def _subcommand(step: Step, rule: str, action: Action, judge: Judge) -> Proposal | None:
    """Every leading word but the last, so that `delete pane a` says nothing of `delete database a`."""
    program, *words = step.argv[0], *takewhile(_SUBCOMMAND.fullmatch, step.argv[1:-1])
    command = " ".join([program, *words])
    if not words or not _PROGRAM.fullmatch(program) or not is_literal(command):
        return None
    # If the words alone pass, it was an operand that asked, and the next one may be worse.
    probe = Action.shell(f"{command} operand", action.cwd)
    return Proposal("subcommand", command) if any(r.rule == rule for r in judge.questions(probe)) else None
