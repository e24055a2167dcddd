"""What the gate has at hand for one call: the ledger, the policy and the facts. Each opens on first use."""

from __future__ import annotations

import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from copy import copy

from gatepost.core.action import Action, Decision
from gatepost.core.errors import PolicyError
from gatepost.core.facts import OtherProjects, UndoRequest
from gatepost.core.locations import PACKAGE, home_directory, locate
from gatepost.core.properties import cached_property
from gatepost.core.requests import Narration
from gatepost.gate.ownership import Ownership
from gatepost.gate.projects import find_others
from gatepost.gate.team.policy import fetch_first, keep_current
from gatepost.policy.decide import decide
from gatepost.policy.doubts import Doubt, doubts_about
from gatepost.policy.examples import wrong_examples
from gatepost.policy.load import known_policy, load_policy, with_other_projects
from gatepost.policy.programs import PROJECT_FOLDER, folder_beside, program_files
from gatepost.policy.projects import projects_of
from gatepost.policy.schema import Layer
from gatepost.policy.settings import Policy
from gatepost.policy.zones import OwnFiles
from gatepost.storage.ledger import Ledger, LedgerError, trust
from gatepost.storage.snapshots.choice import would_restore
from gatepost.storage.snapshots.ownership import SessionWork
from gatepost.storage.snapshots.store import Store
from gatepost.storage.workspace.disk import DiskFacts, find_project
from gatepost.storage.workspace.live_credentials import remember_credentials, remember_env_files


class GateContext:
    """`began_in` is where the session started, as far as this call can tell."""

    def __init__(
        self, environ: Mapping[str, str], began_in: str, session: str = "", in_code: Layer | None = None
    ) -> None:
        self.environ = environ
        self.locations = locate(environ)
        remember_credentials(environ, began_in)  # before anything can be said or recorded of the call
        self.session = session
        self.caller = 0  # a process that sees what the commands will, where an entry knows one
        self.narration: Callable[[], Narration] = Narration  # an entry that knows more replaces it
        self._began_in = began_in
        self._in_code = in_code
        self._ledger: Ledger | None = None
        self._unopenable: LedgerError | None = None

    def __enter__(self) -> GateContext:
        return self

    def __exit__(self, *_: object) -> None:
        if ledger := self.give_up_ledger():
            ledger.close()

    @property
    def ledger(self) -> Ledger:
        """Tried once: each try at a locked file takes seconds, and a hook has few."""
        if self._unopenable:
            raise self._unopenable
        try:
            self._ledger = self._ledger or Ledger(self.locations.ledger)
        except LedgerError as error:
            self._unopenable = error
            raise
        return self._ledger

    def use_ledger(self, ledger: Ledger) -> None:
        """One that is open already."""
        self._ledger = ledger

    def give_up_ledger(self) -> Ledger | None:
        """The caller closes it."""
        ledger, self._ledger = self._ledger, None
        return ledger

    @cached_property
    def project(self) -> str | None:
        """Fixed by the session's first call, so that `cd` does not move it."""
        try:
            stored = self.ledger.project_of(self.session, None) if self.session else None
            if stored is None and self.session:
                stored = self.ledger.project_of(self.session, self._project_here() or "")
        except LedgerError:
            stored = None
        if stored and stored != self._began_in:
            remember_env_files(stored, home_directory(self.environ))
        return self._project_here() if stored is None else stored or None

    def _project_here(self) -> str | None:
        return find_project(self._began_in, os.path.realpath(home_directory(self.environ)))

    @cached_property
    def policy(self) -> Policy:
        where = (self.locations, self.project, self.is_trusted)
        return load_policy(*where, keeps_copies=bool(self.session), in_code=self._in_code)

    def reload_policy(self) -> None:
        """After a wait, in which a person may have changed it."""
        vars(self).pop("policy", None)
        vars(self).pop("other_projects", None)

    def known_policy(self) -> Policy:
        """As much of it as can be loaded."""
        try:
            return self.policy
        except PolicyError:
            return known_policy(self.locations, self.project, self.is_trusted, self._in_code)

    def is_trusted(self, digest: str) -> bool:
        if not os.path.exists(self.locations.ledger):
            return False
        try:
            return trust.is_trusted(self.ledger, self.project or "", digest)
        except LedgerError:
            return False

    @cached_property
    def other_projects(self) -> OtherProjects:
        return self._with_credentials_known(find_others(self, time.time()))

    def use_projects(self, projects: Iterable[str]) -> bool:
        """From now on their rules, credentials and snapshots count. Returns whether any is new."""
        named, in_use = self.other_projects
        if new := sorted(set(projects) - {self.project, *in_use}):
            vars(self)["other_projects"] = self._with_credentials_known(OtherProjects(named, (*in_use, *new)))
        return bool(new)

    def supposing(self, projects: Iterable[str]) -> GateContext:
        """As it would be if these were projects too. It shares this one's ledger."""
        other = copy(self)
        vars(other)["other_projects"] = find_others(self, time.time(), projects)
        return other

    def _with_credentials_known(self, others: OtherProjects) -> OtherProjects:
        for project in others.in_use:
            remember_env_files(project, self.locations.home)
        return others

    def with_their_rules(self, policy: Policy) -> Policy:
        """Those of the other projects in use."""
        return with_other_projects(policy, self.locations, self.other_projects.in_use)

    @cached_property
    def own_files(self) -> OwnFiles:
        programs: list[str] = []
        with suppress(PolicyError):  # loading the policy reports it
            programs += program_files(folder_beside(self.locations.policy))
            programs += program_files(f"{self.project}/{PROJECT_FOLDER}") if self.project else []
        return OwnFiles(self.locations.state, self.locations.policy, PACKAGE, tuple(programs))

    def facts(self) -> DiskFacts:
        """As they are now."""
        facts = DiskFacts(
            self.project, self.environ, self._restored_by_undo, self.session, self.other_projects
        )
        facts.own_work = SessionWork(self.store, self.session, self.environ)
        facts.owner = Ownership(lambda: self.ledger, self.session, self.project, self.caller)
        return facts

    def _restored_by_undo(self, request: UndoRequest) -> Mapping[str, str | None]:
        return would_restore(self.store, request, home_directory(self.environ), self.session)

    @property
    def store(self) -> Store:
        return Store(self.locations.checkpoints)

    def decide(self, action: Action, policy: Policy | None = None, *, cannot_save: str = "") -> Decision:
        """A call that leads into a project that was not in use is read again, with that one's rules."""
        if not policy and keep_current(self):
            self.reload_policy()
        given, policy, facts = policy, policy or self.policy, self.facts()
        decision = decide(action, self.with_their_rules(policy), facts, self.own_files, cannot_save)
        if policy.awaits_the_teams and not decision.only_reads and fetch_first(self):
            self.reload_policy()
            return self.decide(action, given and self.known_policy(), cannot_save=cannot_save)
        steps = decision.steps if facts.other_projects.named else ()
        if self.use_projects(each for step in steps for each in projects_of(step, facts)):
            return self.decide(action, policy, cannot_save=cannot_save)
        return decision

    def wrong_examples(self) -> list[str]:
        """Of the user's entries and the project's, as if all were trusted and no rule applied."""
        programs = tuple(entry._replace(is_trusted=True) for entry in self.policy.programs)
        policy, cwd = Policy(programs=programs), self.project or self._began_in
        return list(wrong_examples(programs, lambda command: self.decide(Action.shell(command, cwd), policy)))

    def doubts(self) -> list[Doubt]:
        return doubts_about(self.policy, os.path.realpath(self.locations.home), self.project)

    def decide_if_trusted(self, action: Action) -> Decision | None:
        """As after `gatepost trust`. None if there is nothing to trust, or it could then not be loaded."""
        with suppress(PolicyError):
            if self.policy.warnings:
                trusted = load_policy(self.locations, self.project, lambda _: True, in_code=self._in_code)
                other = copy(self)
                vars(other)["policy"] = trusted
                vars(other).pop("other_projects", None)
                return other.decide(action)
        return None
