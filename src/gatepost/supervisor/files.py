"""Judges a change to a file that the supervisor's terms do not settle."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from gatepost.core.action import Action, Decision, Form, Input, Reason, Verdict
from gatepost.core.errors import GatepostError
from gatepost.core.facts import FactsUnavailable
from gatepost.core.paths import SOME_FILES, and_above, is_within
from gatepost.core.projects import project_of
from gatepost.gate import allowances, snapshots
from gatepost.gate.context import GateContext
from gatepost.policy.defaults import OWN_WORK
from gatepost.policy.nested import SUPERVISOR
from gatepost.policy.outside import Place, Places, is_for_installers
from gatepost.policy.zones import Zone, Zones
from gatepost.storage.snapshots.choice import covered_projects, unheld_in
from gatepost.supervisor import operations, processes
from gatepost.supervisor.asking import Decider, Refused, View
from gatepost.supervisor.effective import has_an_effect, holds_anything
from gatepost.supervisor.operations import CREATE, DELETE, REMOVE_FOLDER, REPLACE, Change
from gatepost.supervisor.programs import HOSTS, gatepost_command
from gatepost.supervisor.scope import Mark, Scope, Standing
from gatepost.testguard.session.guard import begin_elsewhere

_FORMS = {
    **dict.fromkeys((CREATE, operations.WRITE, operations.CHANGE_MODE), Form.EDIT),
    **dict.fromkeys((REPLACE, operations.OVERWRITE), Form.REPLACE),
    **dict.fromkeys((DELETE, REMOVE_FOLDER, operations.RENAME), Form.REMOVE),
}
_ABOUT_OUTSIDE = ("outside", "no-checkpoint", OWN_WORK, *allowances.SEEN_LATER)
# They fetch a toolchain whenever one is missing. What they go on to start is no installer.
_INSTALL_AS_NEEDED = ("uv", "rustup", "pixi", "mise")
_MOVE_A_HOST = ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "COPILOT_HOME", "HERMES_HOME")


class Files:
    """`program` is the one that was started. A whole agent's own folders are named after it."""

    def __init__(self, scope: Scope, began: float, program: str) -> None:
        self.unheld: Sequence[str] = ()  # the project's paths that no snapshot holds
        self._scope, self._began = scope, began
        self._hosts = "|".join(map(re.escape, (*HOSTS, program)))
        self._recorded: set[tuple[str, str]] = (
            set()
        )  # each file that a call has saved, and each cache it used
        self._tried: set[str] = set()  # folders that something tried to remove while they were full

    def judge(self, thread: int, changes: Sequence[Change], decider: Decider) -> None:
        """Raises Refused."""
        if decider.view(self._scope.session).context.other_projects.named:
            self._cover(changes, decider.view(self._scope.standing(thread).call.session).context)
        if (program := processes.program(thread)).startswith("git"):
            zones = decider.view(self._scope.session).zones
            changes = [(verb, path) for verb, path in changes if not _is_gits_own_work(path, zones)]
        self._tried |= {
            path for verb, path in changes if verb in (DELETE, REMOVE_FOLDER) and holds_anything(path)
        }
        changes = [(verb, path) for verb, path in changes if has_an_effect(thread, verb, path)]
        if changes and gatepost_command(processes.command_line(thread)) is None:  # judged as it started
            standing = self._scope.standing(thread)
            standing = standing._replace(installs=standing.installs or program in _INSTALL_AS_NEEDED)
            if standing.is_hosts_own:
                file_tools = allowances.of_file_tools(decider.ledger, self._began)
                standing.effects.extend(effect for call in file_tools for effect in call.effects)
            for verb, path in changes:
                is_new = not os.path.lexists(path)
                self._judge(thread, CREATE if is_new and verb != REPLACE else verb, path, standing, decider)
                if is_new:
                    self._scope.note_made(standing.call, path)

    def _cover(self, changes: Sequence[Change], context: GateContext) -> None:
        """A project that reading did not foresee gets its snapshot and baseline before its first change."""
        facts = context.facts()
        projects = {
            each for _, path in changes if (each := project_of(path, facts)) and each != facts.project
        }
        if projects and not projects <= covered_projects(context.store, context.session):
            context.use_projects(projects)
            snapshots.widen(context)
            self.unheld = [*self.unheld, *(p for each in projects for p in unheld_in(context.store, each))]
            with suppress(GatepostError, FactsUnavailable):  # the test guard fails open
                begin_elsewhere(context, projects)

    def _judge(self, thread: int, verb: str, path: str, standing: Standing, decider: Decider) -> None:
        call, view = standing.call, decider.view(standing.call.session)
        may_be_a_persons = verb != CREATE and _is_a_program_in_the_home(path, view.zones)
        if standing.installs and not may_be_a_persons and _is_plainly_installed(path, view):
            return
        zones = Zones(view.context.facts(), view.context.own_files)
        action, decision = self._decide(verb, path, view, decider)
        is_settled = all(self._is_settled(reason, path, standing, zones) for reason in decision.reasons)
        if verb == REMOVE_FOLDER and standing.is_hosts_own and decision.verdict is not Verdict.DENY:
            is_settled = True  # an empty one, such as the mount point with which a sandbox hid ~/.aws
        if is_settled and standing.installs and may_be_a_persons and not self._scope.has_made(call, path):
            is_settled, decision = False, _saved_first(path, decision)
        if not is_settled and decision.verdict is Verdict.ASK and verb == DELETE:
            wider = (tree := self._tree_of(thread, path, zones)) and self._decide(
                verb, f"{tree}/{SOME_FILES}", view, decider
            )
            action, decision = wider if wider and wider[1].verdict is Verdict.ASK else (action, decision)
        once = (call.call_id, _cache_of(path, decision, zones) or path)
        is_settled = is_settled or (decision.verdict is Verdict.ALLOW and once in self._recorded)
        if is_settled and not decider.was_refused(action, decision):
            return
        try:
            decider.ask(action, decision, call)
        except Refused as refusal:
            raise Refused(str(refusal) and f"{refusal}{self._about_what_is_gone(path, call)}") from None
        if any(reason.rule == OWN_WORK for reason in decision.reasons) and not os.path.isdir(path):
            self._scope.note_made(call, path)  # or its next change would look like someone else's
        if decision.verdict is Verdict.ASK:
            self._scope.mark(thread, Mark(effects=list(allowances.allowed_by(decision.reasons, zones.facts))))
        elif decision.checkpoint or once[1] != path:
            self._recorded.add(once)

    def _decide(self, verb: str, path: str, view: View, decider: Decider) -> tuple[Action, Decision]:
        context, folder = view.context, path.removesuffix(f"/{SOME_FILES}")
        inputs = (Input(_FORMS[verb], path),)
        action = Action(verb, {"path": path}, context.project or "/", inputs, SUPERVISOR, context.session)
        is_unheld = any(is_within(folder, each) or is_within(each, folder) for each in self.unheld)
        return action, decider.decide(action, "no snapshot holds it" * is_unheld)

    def _is_settled(self, reason: Reason, path: str, standing: Standing, zones: Zones) -> bool:
        """Whether it needs neither an answer nor a receipt."""
        if reason.verdict is Verdict.DENY:
            return False
        if allowances.is_allowed(reason, standing.effects, zones.facts):
            return True
        if reason.rule not in _ABOUT_OUTSIDE:
            return False
        # What is new in a new folder may still be something that runs later.
        if self._scope.has_made(standing.call, path) and (
            reason.verdict is Verdict.ALLOW or os.path.lexists(path)
        ):
            return True
        if standing.is_hosts_own and self._is_a_hosts(path, zones):
            return True
        return standing.installs and is_for_installers(path, zones)

    def _is_a_hosts(self, path: str, zones: Zones) -> bool:
        usual = (
            rf"{re.escape(zones.home)}/\.(?:config/|local/(?:share|state|bin)/)?(?:{self._hosts})(?:[./-]|$)"
        )
        moved = filter(None, map(zones.facts.environment.get, _MOVE_A_HOST))
        return bool(re.match(usual, path)) or any(is_within(path, folder) for folder in moved)

    def _tree_of(self, thread: int, path: str, zones: Zones) -> str | None:
        """The folder that a program is emptying, so that one request stands for all its files."""
        above = and_above(os.path.dirname(path))
        held_open = processes.open_folders_above(thread, path)
        folders = [each for each in above if each in self._tried] or takewhile(held_open.__contains__, above)
        narrow = [
            each
            for each in folders
            if not zones.is_vital(each) and not any(is_within(project, each) for project in zones.projects)
        ]
        return narrow[-1] if narrow else None

    def _about_what_is_gone(self, folder: str, call: allowances.Allowance) -> str:
        if any(name == call.call_id and path.startswith(f"{folder}/") for name, path in self._recorded):
            return f" What it has removed there already is saved: `gatepost undo {call.checkpoint}`"
        return ""


def _is_a_program_in_the_home(path: str, zones: Zones) -> bool:
    """People keep scripts of their own beside those that installers put there."""
    folder = os.path.dirname(path)
    is_shared = folder in (f"{zones.home}/bin", f"{zones.home}/.local/bin")
    return is_shared and os.path.isfile(path)


def _saved_first(path: str, decision: Decision) -> Decision:
    reason = Reason(Verdict.ALLOW, "installer", f"An installer would change {path}, which is saved first.")
    return decision._replace(verdict=Verdict.ALLOW, reasons=(reason,), checkpoint=(path,))


def _cache_of(path: str, decision: Decision, zones: Zones) -> str | None:
    """The whole cache, if this change is allowed only as one of the thousands that a build makes there."""
    if decision.checkpoint or {reason.rule for reason in decision.reasons} != {"tool-state"}:
        return None
    places = Places(zones)
    caches = (f"{each}/" for each in and_above(path) if places.by_name(each) is Place.CACHE)
    return min(caches, default=None)


def _is_plainly_installed(path: str, view: View) -> bool:
    """An installer writes thousands of files, so those that no other rule can reach get no full decision."""
    has_rules = view.refused or any(rule.path for rule in view.context.known_policy().rules)
    return not has_rules and not os.path.isdir(path) and is_for_installers(path, view.zones)


def _is_gits_own_work(path: str, zones: Zones) -> bool:
    """Each git command has had its verdict. That leaves a repository's hooks, and work trees elsewhere."""
    if zones.locate(path)[0] is Zone.PROJECT:
        return not zones.is_records(path) and ("/.git/" in f"{path}/" or zones.is_settings(path))
    repository = next(filter(_is_a_git_directory, and_above(path)), None)
    return repository is not None and not is_within(path, f"{repository}/hooks")


def _is_a_git_directory(folder: str) -> bool:
    return os.path.isdir(f"{folder}/objects") and os.path.isfile(f"{folder}/HEAD")
