"""Replays a recorded call under a policy, with assumed facts. Nothing is run or recorded."""

from __future__ import annotations

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from gatepost.core.action import Action, Decision, Form, Input, Kind, Reason, Verdict
from gatepost.core.credentials import Credential
from gatepost.core.facts import (
    FactsUnavailable,
    FileType,
    NoOwner,
    NoOwnWork,
    OtherProjects,
    Owner,
    OwnWork,
    Repository,
    UndoRequest,
    Unsaved,
)
from gatepost.core.outgoing import Leak, Outgoing, Uncommitted, WorkTree
from gatepost.core.paths import is_within, normal
from gatepost.core.requests import EffectKey
from gatepost.gate.approval.effect_keys import effect_keys
from gatepost.policy.decide import decide
from gatepost.policy.defaults import DEFAULTS
from gatepost.policy.settings import Policy
from gatepost.policy.zones import OwnFiles

ASSUMPTIONS = (
    "The disk's facts at the time are unknown. Each session's first directory is taken as a git project "
    "with unsaved work, on an unprotected branch. Scripts and symlinks are not seen, "
    "and no file outside is taken as new."
)
_HOME = re.compile(r"/(?:home|Users)/[^/]+|/root(?=/|$)")
_BRANCH = "the-current-branch"
_ONLY_UNCLEAR = ("not-understood", "unresolved", "over-limit")
_LONGEST_REMEMBERED = 2000


class PastFacts:
    """`Facts` for a recorded call. Its disk is gone, so they are assumed, and none is read from today's."""

    owner: Owner = NoOwner()

    def __init__(self, began_in: str, usual_home: str) -> None:
        found = _HOME.match(began_in)
        self.home = found[0] if found and not is_within(began_in, usual_home) else usual_home
        self.project = None if is_within(self.home, began_in) else began_in
        self.environment, self.session = {"HOME": self.home}, ""
        self.own_work: OwnWork = NoOwnWork()
        self.other_projects = OtherProjects()
        self.search_path: tuple[str, ...] = ()
        self.credentials: tuple[Credential, ...] = ()
        self.inherited_credentials = self.credentials

    def credentials_in(self, path: str) -> tuple[Credential, ...]:
        return ()

    def is_set(self, variable: str, /) -> bool:
        return False

    def real_path(self, path: str) -> str:
        return normal(path)

    def file_type(self, path: str) -> FileType | None:
        return "directory" if is_within(f"{self.project or self.home}/.git", normal(path)) else None

    def is_absent(self, path: str) -> bool:
        return False

    def read_text(self, path: str) -> str | None:
        return None

    def matches(self, pattern: str) -> list[str]:
        return []

    def repository(self, path: str) -> Repository | None:
        if self.project and is_within(path, self.project):
            return Repository(self.project, f"{self.project}/.git", _BRANCH)
        return None

    def default_branches(self, repository: Repository) -> frozenset[str]:
        return frozenset()

    def git(self, repository: Repository, *arguments: str) -> str | None:
        return None

    def uncommitted(self, tree: WorkTree, since: str = "") -> Uncommitted:
        return Uncommitted()

    def ignored(self, tree: WorkTree, *files: str) -> frozenset[str]:
        return frozenset(files)  # whether they were is not known, and most env files are

    def leaks(self, push: Outgoing) -> list[Leak]:
        return list(push.leaks)

    def unsaved(self, *paths: str) -> Unsaved:
        work = tuple(f"{path}/any unsaved work" for path in paths if path == self.project)
        return Unsaved(edited=work, untracked=work)

    def is_rebuildable(self, path: str) -> bool:
        return False

    def size_to_save(self, *files: str) -> int:
        return 0

    def restored_by_undo(self, request: UndoRequest, /) -> Mapping[str, str | None]:
        raise FactsUnavailable("the checkpoints of that time are gone")


class ReplayInput(NamedTuple):
    """Enough of a call to judge it again."""

    action: Action
    began_in: str


class Replayer:
    def __init__(self, policy: Policy, own: OwnFiles, home: str) -> None:
        self.policy, self.own, self._home = policy, own, home
        self._remembered = lru_cache(maxsize=2048)(self._by_inputs)  # agents repeat themselves

    def with_policy(self, policy: Policy) -> Replayer:
        return Replayer(policy, self.own, self._home)

    def decide(self, call: ReplayInput) -> Decision:
        action = call.action
        if any(form is Form.TOOL or len(text) > _LONGEST_REMEMBERED for form, text in action.inputs):
            return self._decide(call)
        return self._remembered(action.tool, action.inputs, action.cwd, call.began_in)

    def marks(self, call: ReplayInput, decision: Decision) -> list[EffectKey]:
        return effect_keys(call.action, decision, PastFacts(call.began_in, self._home))

    def _by_inputs(self, tool: str, inputs: tuple[Input, ...], cwd: str, began_in: str) -> Decision:
        return self._decide(ReplayInput(Action(tool, {}, cwd, inputs), began_in))

    def _decide(self, call: ReplayInput) -> Decision:
        try:
            return decide(call.action, self.policy, PastFacts(call.began_in, self._home), self.own)
        except Exception as error:  # the gate would have refused it too
            return Decision(Verdict.DENY, (Reason(Verdict.DENY, "gate-error", f"{error!r}"),))


def destructive_reason(decision: Decision) -> Reason | None:
    """Why the defaults would stop it, even where approvals are off. Being unclear is not enough."""
    for reason in decision.reasons:
        default = DEFAULTS.get(reason.rule)
        if reason.rule == "outside" and reason.effect and reason.effect.kind is Kind.WRITE:
            continue  # it only adds
        if default and default.verdict is not Verdict.ALLOW and reason.rule not in _ONLY_UNCLEAR:
            return reason
    return None
