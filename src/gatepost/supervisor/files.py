"""Judges a change to a file that the supervisor's terms do not settle."""

from __future__ import annotations

import os
import re
import stat
from collections.abc import Iterator, Sequence

from gatepost.core.action import Action, Decision, Form, Input, Reason, Verdict
from gatepost.core.paths import SOME_FILES, is_within
from gatepost.gate import allowances
from gatepost.policy.nested import SUPERVISOR
from gatepost.policy.outside import Place, Places, is_for_installers
from gatepost.policy.zones import Zone, Zones
from gatepost.supervisor import processes
from gatepost.supervisor.asking import Desk, View
from gatepost.supervisor.operations import (
    CHANGE_MODE,
    CREATE,
    DELETE,
    OVERWRITE,
    REMOVE_FOLDER,
    RENAME,
    REPLACE,
    WRITE,
    Change,
)
from gatepost.supervisor.programs import HOSTS, gatepost_command
from gatepost.supervisor.scope import Mark, Scope, Standing

_FORMS = {
    **dict.fromkeys((WRITE, CREATE, CHANGE_MODE), Form.EDIT),
    **dict.fromkeys((OVERWRITE, REPLACE), Form.REPLACE),
    **dict.fromkeys((DELETE, REMOVE_FOLDER, RENAME), Form.REMOVE),
}
_ABOUT_OUTSIDE = ("outside", "no-checkpoint", *allowances.SEEN_LATER)
_OF_A_PROCESS = re.compile(r"/proc/\d+/")
# They fetch a toolchain whenever one is missing. What they go on to start is no installer.
_INSTALL_AS_NEEDED = ("uv", "rustup", "pixi", "mise")
_UNHELD = "no snapshot holds it"


class Files:
    """`unheld` are the project's paths that no snapshot holds."""

    def __init__(self, scope: Scope, began: float, program: str) -> None:
        self.unheld: Sequence[str] = ()
        self._scope, self._began, self._hosts = scope, began, (*HOSTS, program)
        self._made: set[tuple[str, str]] = set()  # each with the id of the call that made it
        self._saved: set[tuple[str, str]] = set()
        self._caches: set[tuple[str, str]] = set()  # those that have had the call's one receipt
        self._trees: set[str] = set()  # folders that something tried to remove while they were full

    def judge(self, thread: int, changes: Sequence[Change], desk: Desk) -> None:
        """Raises Refused."""
        changes = [(verb, path) for verb, path in changes if self._has_an_effect(thread, verb, path)]
        if (program := processes.program(thread)).startswith("git"):
            zones = desk.view(self._scope.session).zones
            changes = [(verb, path) for verb, path in changes if not _is_gits_own_work(path, zones)]
        if changes and gatepost_command(processes.command_line(thread)) is None:  # judged as it started
            standing = self._scope.standing(thread)
            standing = standing._replace(installs=standing.installs or program in _INSTALL_AS_NEEDED)
            for verb, path in changes:
                self._judge(thread, verb, path, standing, desk)

    def _has_an_effect(self, thread: int, verb: str, path: str) -> bool:
        """On a file of this machine's disk."""
        if _OF_A_PROCESS.match(path) or not processes.shares_our_view(thread, path):
            return False
        if _is_out_of_reach(verb, path) or (verb == CREATE and _is_a_browsers_habit(thread, path)):
            return False
        try:
            mode = os.lstat(path).st_mode
        except OSError:
            return verb in (WRITE, OVERWRITE, CREATE, REPLACE)
        if stat.S_ISDIR(mode) and verb in (DELETE, REMOVE_FOLDER):
            if is_full := _holds_anything(path):
                self._trees.add(path)
            return verb == REMOVE_FOLDER and not is_full
        if (
            stat.S_ISSOCK(mode)
            or stat.S_ISFIFO(mode)
            or (stat.S_ISCHR(mode) and _FORMS[verb] is not Form.REMOVE and verb != REPLACE)
        ):
            return False
        return verb not in (CREATE, REMOVE_FOLDER)

    def _judge(self, thread: int, verb: str, path: str, standing: Standing, desk: Desk) -> None:
        call, is_new = standing.call, not os.path.lexists(path)
        view = desk.view(call.session)
        if standing.installs and _is_plainly_installed(path, view):
            return
        zones = Zones(view.context.facts(), view.context.own_files)
        is_unheld = any(is_within(path, each) or is_within(each, path) for each in self.unheld)
        verb = CREATE if is_new and verb != REPLACE else verb
        action, decision = _decide(verb, path, call.session, desk, is_unheld)
        effects = standing.effects
        if standing.is_hosts_own and decision.reasons:
            effects = [
                *effects,
                *(e for each in allowances.of_file_tools(desk.ledger, self._began) for e in each.effects),
            ]
        is_open = not all(
            self._is_settled(reason, path, standing._replace(effects=effects), zones)
            for reason in decision.reasons
        )
        if (
            is_open
            and decision.verdict is Verdict.ASK
            and verb == DELETE
            and (tree := self._tree_of(thread, path, zones))
        ):
            wider = _decide(verb, f"{tree}/{SOME_FILES}", call.session, desk, is_unheld)
            action, decision = wider if wider[1].verdict is Verdict.ASK else (action, decision)
        if is_open and (cache := _cache_of(path, decision, zones)):
            is_open = (call.call_id, cache) not in self._caches
            self._caches.add((call.call_id, cache))
        if is_open or desk.was_refused(action, decision):
            desk.ask(action, decision, call)
            if decision.verdict is Verdict.ASK:
                self._scope.mark(
                    thread, Mark(effects=list(allowances.allowed_by(decision.reasons, zones.facts)))
                )
            elif path in decision.checkpoint:
                self._saved.add((call.call_id, path))
        if is_new:
            self._made.add((call.call_id, path))

    def _is_settled(self, reason: Reason, path: str, standing: Standing, zones: Zones) -> bool:
        """Whether it needs neither an answer nor a receipt."""
        if reason.verdict is Verdict.DENY:
            return False
        if allowances.is_allowed(reason, standing.effects, zones.facts):
            return True
        if reason.rule not in _ABOUT_OUTSIDE:
            return False
        name = standing.call.call_id
        is_its_own = any((name, each) in self._made for each in _and_above(path))
        # What is new in a new folder may still be something that runs later.
        if is_its_own and (reason.verdict is Verdict.ALLOW or os.path.lexists(path)):
            return True
        if reason.verdict is Verdict.ALLOW and (name, path) in self._saved:
            return True
        if standing.is_hosts_own and self._is_a_hosts(path, zones):
            return True
        return standing.installs and is_for_installers(path, zones)

    def _is_a_hosts(self, path: str, zones: Zones) -> bool:
        moved = (
            zones.facts.environment.get(name) for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "HERMES_HOME")
        )
        names = "|".join(map(re.escape, self._hosts))
        usual = rf"{re.escape(zones.home)}/\.(?:config/|local/(?:share|state|bin)/)?(?:{names})(?:[./-]|$)"
        return bool(re.match(usual, path)) or any(is_within(path, each) for each in moved if each)

    def _tree_of(self, thread: int, path: str, zones: Zones) -> str | None:
        """The folder that a program is emptying, so that one request stands for all its files."""
        tried = [folder for folder in _and_above(path) if folder in self._trees]
        held_open, walked = processes.open_folders_above(thread, path), []
        for folder in list(_and_above(path))[1:]:
            if folder not in held_open:
                break
            walked.append(folder)
        folders = [
            each
            for each in tried or walked
            if not zones.is_vital(each) and not is_within(zones.project or "", each)
        ]
        return folders[-1] if folders else None


def _decide(verb: str, path: str, session: str, desk: Desk, is_unheld: bool) -> tuple[Action, Decision]:
    action = Action(verb, {"path": path}, "/", (Input(_FORMS[verb], path),), SUPERVISOR, session)
    return action, desk.decide(action, _UNHELD * is_unheld)


def _cache_of(path: str, decision: Decision, zones: Zones) -> str | None:
    """The whole cache, if this change is allowed only as one of the thousands that a build makes there."""
    is_routine = all(reason.rule == "tool-state" for reason in decision.reasons)
    if decision.verdict is not Verdict.ALLOW or decision.checkpoint or not is_routine:
        return None
    places = Places(zones)
    return min((each for each in _and_above(path) if places.by_name(each) is Place.CACHE), default=path)


def _is_out_of_reach(verb: str, path: str) -> bool:
    """The kernel will refuse it. Programs often try a system folder first, and then the user's own."""
    is_in_place = verb in (WRITE, OVERWRITE, CHANGE_MODE) and os.path.lexists(path)
    needed = path if is_in_place else os.path.dirname(path)
    try:
        is_anothers = os.lstat(needed).st_uid != os.geteuid()  # an owner can get round a mode
    except OSError:
        return False
    return is_anothers and not os.access(needed, os.W_OK, follow_symlinks=False)


def _is_a_browsers_habit(thread: int, path: str) -> bool:
    """At each start, Chromium makes an empty folder beside its own file."""
    folder, name = os.path.split(path)
    return name == "extensions" and processes.file(thread) in (f"{folder}/chromium", f"{folder}/chrome")


def _is_plainly_installed(path: str, view: View) -> bool:
    """An installer writes thousands of files, so those that no other rule can reach get no full decision."""
    has_rules = view.refused or any(rule.path for rule in view.context.known_policy().rules)
    return not has_rules and not os.path.isdir(path) and is_for_installers(path, view.zones)


def _is_gits_own_work(path: str, zones: Zones) -> bool:
    """Each git command has had its verdict. That leaves a repository's hooks, and work trees elsewhere."""
    if zones.locate(path)[0] is Zone.PROJECT:
        return not zones.is_records(path) and ("/.git/" in f"{path}/" or zones.is_settings(path))
    is_a_repository = (
        each
        for each in _and_above(path)
        if os.path.isdir(f"{each}/objects") and os.path.isfile(f"{each}/HEAD")
    )
    repository = next(is_a_repository, None)
    return repository is not None and not is_within(path, f"{repository}/hooks")


def _and_above(path: str) -> Iterator[str]:
    while path:
        yield path
        path = path.rpartition("/")[0]


def _holds_anything(folder: str) -> bool:
    try:
        with os.scandir(folder) as entries:
            return any(entries)
    except OSError:
        return False
