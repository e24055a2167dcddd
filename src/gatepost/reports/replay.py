"""Replays a recorded call under a policy, with what its transcript shows. Nothing is run or recorded."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from gatepost.core.action import PATH_KINDS, Action, Decision, Form, Input, Kind, Reason, Verdict
from gatepost.core.credentials import Credential
from gatepost.core.facts import (
    FactsUnavailable,
    FileType,
    OtherProjects,
    Owner,
    OwnWork,
    Repository,
    UndoRequest,
    Unsaved,
)
from gatepost.core.outgoing import Leak, Outgoing, Uncommitted, WorkTree
from gatepost.core.owned import Port, Process, Resource, Selector
from gatepost.core.paths import is_within, normal
from gatepost.core.requests import EffectKey
from gatepost.gate.approval.effect_keys import effect_keys
from gatepost.policy.decide import decide
from gatepost.policy.defaults import DEFAULTS
from gatepost.policy.own import picked
from gatepost.policy.settings import Policy
from gatepost.policy.zones import OwnFiles
from gatepost.reports.git_history import root_of
from gatepost.reports.history import History, Known
from gatepost.reports.records import RecordedCall, Shown

ASSUMPTIONS = (
    "The disk's facts at the time are unknown. Each session's first directory is taken as a git project "
    "with unsaved work, on an unprotected branch, until the transcript shows otherwise. Work trees, edits, "
    "branches, stashes, files, containers and processes are the session's own only where its calls and "
    "their output show it. A branch that it pushed is taken to hold only the user's commits, made here; "
    "a pattern that matches a process that it started, to match no other; and a local port that it freed, "
    "or used after starting one, to be that one's. Scripts and symlinks are not seen."
)
_HOME = re.compile(r"/(?:home|Users)/[^/]+|/root(?=/|$)")
_BRANCH = "the-current-branch"
_ONLY_UNCLEAR = ("not-understood", "unresolved", "over-limit")
_BY_ARGUMENTS = (Form.TOOL, Form.BUILT_IN)
_LONGEST_REMEMBERED = 2000
_UNSAVED, _IGNORED = "any unsaved work", "any ignored file"
_STRANGER = Process(1, "init", ("/sbin/init",))  # so that a selector that picks everything is not its own
_NOTHING = Known()


class _PastOwner:
    def __init__(self, known: Known) -> None:
        self._known = known

    def has_made(self, resource: Resource, /) -> bool:
        return resource in self._known.resources

    def processes(self, holding: Port | str | None = None, /) -> list[Process]:
        if isinstance(holding, Port) and holding.number in self._known.ports:
            return list(self._known.processes)
        if holding or not self._known.processes:
            raise FactsUnavailable("the processes of that time are not known")
        return [_STRANGER, *self._known.processes]

    def has_started(self, process: int, /) -> bool:
        return process != _STRANGER.id


class _PastWork:
    def __init__(self, known: Known) -> None:
        self._trees, self._made = known.trees, known.made

    def has_written(self, *files: str) -> bool:
        # A status does not show ignored files, so those are its own only in a tree that it added.
        return all(
            root in self._trees.own and (name == _UNSAVED or root in self._trees.added)
            for root, name in map(posixpath.split, files)
        )

    def has_committed(self, repository: Repository, *commits: str) -> bool:
        return self._trees.references.issuperset(commits)

    def has_created(self, repository: Repository) -> bool:
        return repository.root in self._trees.added

    def has_made(self, *paths: str) -> bool:
        return all(any(is_within(path, made) for made, _ in self._made) for path in paths)


class PastFacts:
    """`Facts` for a recorded call. Its disk is gone, and none is read from today's."""

    def __init__(self, began_in: str, usual_home: str, known: Known | None = None) -> None:
        found = _HOME.match(began_in)
        self.home = found[0] if found and not is_within(began_in, usual_home) else usual_home
        self.project = None if is_within(self.home, began_in) else began_in
        self.other_projects = OtherProjects()
        self.environment, self.session = {"HOME": self.home}, "replayed" if known else ""
        self._known = known or _NOTHING
        self.owner: Owner = _PastOwner(self._known)
        self.own_work: OwnWork = _PastWork(self._known)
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
        path = normal(path)
        for made, is_folder in self._known.made:
            if made == path:
                return "directory" if is_folder else "file"
        roots = self.project or self.home, *self._known.trees.linked
        return "directory" if any(is_within(f"{root}/.git", path) for root in roots) else None

    def is_absent(self, path: str) -> bool:
        return any(is_within(path, each) for each in self._known.absent)

    def read_text(self, path: str) -> str | None:
        return None

    def matches(self, pattern: str) -> list[str]:
        return []

    def repository(self, path: str) -> Repository | None:
        trees = self._known.trees
        if root := root_of(path, self.project, trees.linked):
            return Repository(root, f"{self.project}/.git", dict(trees.branches).get(root, _BRANCH))
        return None

    def default_branches(self, repository: Repository) -> frozenset[str]:
        return frozenset()

    def git(self, repository: Repository, *arguments: str) -> str | None:
        """Knows only the session's own references. The name of one stands for the commits it alone holds."""
        own = self._known.trees.references
        match arguments:
            case ("rev-parse", "--verify", *_, name) if name in own:
                return name
            case ("rev-list", _, "--topo-order", name, "--not", *_) if name in own:
                return name
            case ("rev-list", "-1", name, "--not", *_, "--remotes", "--") if name in self._known.trees.pushed:
                return ""
            case ("log", "--walk-reflogs", *_):
                return "\n".join(own)
            case ("ls-files", "--", *_):
                return ""  # no hidden file is known, and without an answer a list might hold `.git`
            case ("config", "--get", "user.email"):
                return "user"
            case ("log", "--no-walk", "--format=%ae%n%ce", name, "--") if name in own:
                return "user"
        return None

    def uncommitted(self, tree: WorkTree, since: str = "") -> Uncommitted:
        return Uncommitted()

    def ignored(self, tree: WorkTree, *files: str) -> frozenset[str]:
        return frozenset(files)  # whether they were is not known, and most env files are

    def leaks(self, push: Outgoing) -> list[Leak]:
        return list(push.leaks)

    def unsaved(self, *paths: str) -> Unsaved:
        roots = [path for path in paths if path == self.project or path in self._known.trees.linked]
        work = tuple(f"{root}/{_UNSAVED}" for root in roots)
        return Unsaved(work, work, tuple(f"{root}/{_IGNORED}" for root in roots))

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
    known: Known = _NOTHING


class Replayer:
    def __init__(self, policy: Policy, own: OwnFiles, home: str) -> None:
        self.policy, self.own, self._home = policy, own, home
        self._remembered = lru_cache(maxsize=2048)(self._by_inputs)  # agents repeat themselves

    def with_policy(self, policy: Policy) -> Replayer:
        return Replayer(policy, self.own, self._home)

    def decide(self, call: ReplayInput) -> Decision:
        action = call.action
        if any(form in _BY_ARGUMENTS or len(text) > _LONGEST_REMEMBERED for form, text in action.inputs):
            return self._decide(call)
        return self._remembered(action.tool, action.inputs, action.cwd, call.began_in, call.known)

    def marks(self, call: ReplayInput, decision: Decision) -> list[EffectKey]:
        return effect_keys(call.action, decision, self.facts(call.began_in, call.known))

    def facts(self, began_in: str, known: Known = _NOTHING) -> PastFacts:
        return PastFacts(began_in, self._home, known)

    def _by_inputs(
        self, tool: str, inputs: tuple[Input, ...], cwd: str, began_in: str, known: Known
    ) -> Decision:
        return self._decide(ReplayInput(Action(tool, {}, cwd, inputs), began_in, known))

    def _decide(self, call: ReplayInput) -> Decision:
        try:
            facts = self.facts(call.began_in, call.known)
            decision = decide(call.action, self.policy, facts, self.own)
            if call.known.processes and _picks_an_unknown_process(decision, facts):
                return self._decide(call._replace(known=call.known._replace(processes=())))
            return decision
        except Exception as error:  # the gate would have refused it too
            return Decision(Verdict.DENY, (Reason(Verdict.DENY, "gate-error", f"{error!r}"),))


class SessionReplay:
    """Judges one session's calls in order, each with what the earlier ones have shown."""

    def __init__(self, replayer: Replayer, began_in: str) -> None:
        self._replayer, self._began_in = replayer, began_in
        self._project = replayer.facts(began_in).project
        self._history, self._file, self._time = History(self._project), "", 0.0

    def take(self, call: RecordedCall, shown: Shown) -> tuple[ReplayInput, Decision]:
        if call.source.path != self._file and call.began < self._time:
            self._history = History(self._project)  # a subagent's file goes back to before what is known
        self._file, self._time = call.source.path, call.began
        replayed = ReplayInput(call.action, self._began_in, self._history.known)
        decision = self._replayer.decide(replayed)
        created = self._history.follow(call, decision.steps, shown) + _only_made_folders(decision)
        if created and decision.verdict is not Verdict.ALLOW:  # the live gate saw that nothing was there
            replayed = replayed._replace(known=replayed.known._replace(absent=created))
            decision = self._replayer.decide(replayed)
        return replayed, decision


def _only_made_folders(decision: Decision) -> tuple[str, ...]:
    """Live, each was new or `mkdir` or `git clone` spared it. Which matters only if the call does more."""
    changes = [
        (step.program == "mkdir" or (step.program == "git" and step.argv[1:2] == ("clone",)), each.target)
        for step in decision.steps
        for each in step.effects
        if each.kind in PATH_KINDS and each.kind is not Kind.READ
    ]
    return tuple(path for _, path in changes) if all(only_makes for only_makes, _ in changes) else ()


def _picks_an_unknown_process(decision: Decision, facts: PastFacts) -> bool:
    """Live, a selector that matches nothing is harmless. Here it is aimed at what the transcript lacks."""
    ends = (each for step in decision.steps for each in step.lifecycle.ends or ())
    return any(isinstance(each, Selector) and picked([each], facts) == [] for each in ends)


def destructive_reason(decision: Decision) -> Reason | None:
    """Why the defaults would stop it, even where approvals are off. Being unclear is not enough."""
    for reason in decision.reasons:
        default = DEFAULTS.get(reason.rule)
        if reason.rule == "outside" and reason.effect and reason.effect.kind is Kind.WRITE:
            continue  # it only adds
        if default and default.verdict is not Verdict.ALLOW and reason.rule not in _ONLY_UNCLEAR:
            return reason
    return None
