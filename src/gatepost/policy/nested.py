"""How the policy differs for what a running command does, as opposed to what an agent types.

What such a program goes on to do is seen, so nothing asks for want of understanding it. And the call's
snapshot holds the project, so nothing there is saved again.
"""

from __future__ import annotations

import posixpath
from typing import Any, cast

from gatepost.core.action import PUSH_KINDS, Action, Effect, Kind, Reason, Step
from gatepost.core.facts import Facts, Repository, Unsaved
from gatepost.core.paths import covers, is_within
from gatepost.effects.shell.values import is_known, show_command
from gatepost.policy.outside import Place, Places, is_shipped
from gatepost.policy.targets import reached
from gatepost.policy.zones import Zone, Zones

SUPERVISOR = "supervisor"  # as an action's host
_NOT_UNDERSTOOD = ("not-understood", "unresolved", "unknown-program", "over-limit")
_TEST_FOLDERS = frozenset("test tests __tests__ spec fixtures __fixtures__ testdata".split())
_LOOPBACK = ("localhost", "127.0.0.1", "[::1]")


def is_nested(action: Action) -> bool:
    return action.host == SUPERVISOR


def after_a_snapshot(zones: Zones) -> Facts:
    return cast("Facts", _AfterASnapshot(zones))


class _AfterASnapshot:
    """The facts, with nothing unsaved in the project, and no time spent on asking git about scratch."""

    def __init__(self, zones: Zones) -> None:
        self._zones = zones

    def __getattr__(self, name: str) -> Any:
        return getattr(self._zones.facts, name)

    def unsaved(self, *_: str) -> Unsaved:
        return Unsaved()

    def git(self, repository: Repository, *arguments: str) -> str | None:
        is_scratch = self._zones.locate(repository.root)[0] is Zone.SCRATCH
        return None if is_scratch else self._zones.facts.git(repository, *arguments)


def applies(reason: Reason, zones: Zones) -> bool:
    """Whether a default rule that would stop the typed command also stops it nested."""
    step, effect = reason.step, reason.effect
    if reason.rule in _NOT_UNDERSTOOD:
        return False
    if not step or not effect:
        return True
    if reason.rule == "gate-settings":
        paths = list(reached(effect, zones.facts))
        return not paths or not all(is_shipped(path, zones) for path in paths)
    if reason.rule == "outside" and effect.target.startswith("/") and zones.is_settings(effect.target):
        return not all(_is_shipped_to_a_cache(path, zones) for path in reached(effect, zones.facts))
    if reason.rule == "delete-project":
        return any(_is_the_projects_own(path, zones) for path in reached(effect, zones.facts))
    if reason.rule == "lose-work" and effect.target.startswith("/"):
        # Snapshots hold references, and all of a repository that lies inside the project.
        is_held = bool(effect.loses) or _is_throw_away(effect.target, zones)
        return not is_held or zones.locate(effect.target)[0] is not Zone.PROJECT
    if effect.kind in PUSH_KINDS and step.program == "git":
        return not _is_a_rehearsed_push(step, effect, zones)
    pushes = [each for each in step.effects if each.kind in PUSH_KINDS]
    if effect.kind is Kind.PUSH_SECRET and step.program == "git" and pushes:
        return not all(_is_a_rehearsed_push(step, each, zones) for each in pushes)
    return not _is_a_guess_about_own_code(step, effect, zones)


def _is_shipped_to_a_cache(path: str, zones: Zones) -> bool:
    return is_shipped(path, zones) and Places(zones).by_name(path) is Place.CACHE


def _is_the_projects_own(path: str, zones: Zones) -> bool:
    return any(
        covers(path, f"{each}/.git") or is_within(path, f"{each}/.git") or path.rstrip("/*") == each
        for each in zones.projects
    )


def _is_throw_away(folder: str, zones: Zones) -> bool:
    """In scratch, or in a repository that lies inside the project, as a test's may."""
    facts = zones.facts
    zone, _ = zones.locate(folder := facts.real_path(folder))
    if zone is not Zone.PROJECT:
        return zone is Zone.SCRATCH
    theirs = facts.repository(folder)
    ours = {each.common_dir for each in map(facts.repository, zones.projects) if each}
    is_bare = facts.file_type(f"{folder}/objects") and facts.file_type(f"{folder}/HEAD")
    return bool(is_bare) or (theirs is not None and theirs.common_dir not in ours)


def _is_a_rehearsed_push(step: Step, effect: Effect, zones: Zones) -> bool:
    """From a throw-away repository to another, or to a server on this machine."""
    facts, folder = zones.facts, step.cwd
    for option, value in zip(step.argv, step.argv[1:], strict=False):
        if option in ("-C", "--git-dir"):
            folder = value if value.startswith("/") else f"{folder}/{value}"
    has_another = any(word.startswith("--git-dir=") for word in step.argv)
    if (
        has_another
        or dict(step.variables).get("GIT_DIR", ".git") != ".git"
        or not _is_throw_away(folder, zones)
    ):
        return False
    if effect.kind is Kind.REMOTE_CHANGE:
        remote = effect.target.partition(" ")[0]
    else:
        remote = f" {effect.detail or effect.target}".partition(" on ")[2]
    repository = facts.repository(folder) or Repository(folder, folder, None)
    if not is_known(remote):
        return False
    addresses = (
        facts.git(repository, "remote", "get-url", "--push", "--all", "--", remote) or remote
    ).splitlines()
    return all(_is_a_throw_away_remote(address, repository.root, zones) for address in addresses)


def _is_a_throw_away_remote(address: str, root: str, zones: Zones) -> bool:
    path = address.removeprefix("file://")
    if "://" in path:
        host = path.partition("://")[2].partition("/")[0].rpartition("@")[2]
        return any(host == each or host.startswith(f"{each}:") for each in _LOOPBACK)
    is_local = ":" not in path.partition("/")[0]
    return is_local and _is_throw_away(path if path.startswith("/") else f"{root}/{path}", zones)


def _is_a_guess_about_own_code(step: Step, effect: Effect, zones: Zones) -> bool:
    """From the words given to a program that the project has built, or to a script that its tests run.

    As in `./bin/tool delete x`, and `node tests/fixtures/cli.js publish`.
    """
    if effect.kind in (Kind.GATE_CONTROL, Kind.SEND):
        return False
    if any(each.kind is Kind.UNKNOWN_PROGRAM for each in step.effects) and "/" in step.argv[0]:
        return zones.locate(_path(step, step.argv[0]))[0] is not Zone.OUTSIDE
    if effect.target != show_command(step.argv):  # it was read from the code
        return False
    names = {each.target for each in step.effects if each.kind is Kind.RUN} - {step.program}
    scripts = [word for word in step.argv[1:] if posixpath.basename(word) in names] or step.argv[:1]
    return any(_is_a_tests_own(_path(step, word), zones) for word in scripts[:1])


def _is_a_tests_own(path: str, zones: Zones) -> bool:
    zone, root = zones.locate(path)
    is_among_tests = not _TEST_FOLDERS.isdisjoint(path[len(root) :].split("/")[:-1])
    is_a_file = zones.facts.file_type(path) == "file"
    return zone is not Zone.OUTSIDE and is_among_tests and is_a_file and not is_shipped(path, zones)


def _path(step: Step, word: str) -> str:
    return posixpath.normpath(posixpath.join("/", step.cwd, word))
