"""The rules `own-work` and `lease-push`: a loss needs no answer if all of it is the session's or user's."""

from __future__ import annotations

import posixpath

from gatepost.core.action import GIT_LOSSES, PATH_KINDS, Dropped, Effect, Kind, Step
from gatepost.core.facts import Facts, FactsUnavailable, Repository
from gatepost.core.paths import expand, fixed_directory, has_wildcard, is_within
from gatepost.effects.engine.options import Options
from gatepost.effects.shell.values import is_known
from gatepost.policy.defaults import OWN_WORK, RuleMatch
from gatepost.policy.losses import unsaved_at
from gatepost.policy.outside import Place, Places
from gatepost.policy.targets import reached
from gatepost.policy.zones import Zone, Zones

_INERT = (Place.PERSONAL, Place.STATE, Place.CACHE)  # nothing there runs or instructs later
_ADDS_NOTHING = GIT_LOSSES | {Kind.DELETE, Kind.MOVE, Kind.PERMISSIONS}
_HELD_ELSEWHERE = ("--not", "--remotes")

Files = tuple[str, ...]


class OwnLosses:
    """Judges those of one call, in their order. Its checks give the files to save first, or None for a no."""

    def __init__(self, zones: Zones) -> None:
        self._zones, self._facts = zones, zones.facts
        self._new: list[str] = []  # what the call itself has made outside so far

    def reconsider(self, match: RuleMatch, step: Step, effect: Effect) -> RuleMatch:
        if not self._facts.session:
            return match
        try:
            self._new += self._made_by(match, step, effect)
            unsaved = self._if_own(match, effect)
        except FactsUnavailable:
            return match
        if unsaved is None:
            return match
        does = match.message.partition(", which is outside the project")[0].removesuffix(".")
        return RuleMatch(OWN_WORK, f"{does}. That is this session's own work.", unsaved)

    def _made_by(self, match: RuleMatch, step: Step, effect: Effect) -> list[str]:
        if match.rule == "new-file" and is_known(effect.target):
            # A link, even a hard one, is only another name for what may be a person's.
            is_a_link = step.program == "cp" and Options(step.argv[1:]).has("-l -s --link --symbolic-link")
            return [] if is_a_link else [fixed_directory(path) for path in reached(effect, self._facts)]
        if step.program == "git" and step.argv[1:3] == ("worktree", "add"):
            paths = Options(step.argv[3:], "-b -B --reason").operands[:1]
            return [self._facts.real_path(posixpath.join(step.cwd, each)) for each in paths if is_known(each)]
        return []

    def _if_own(self, match: RuleMatch, effect: Effect) -> Files | None:
        if match.rule == "discard-work":
            return self._written(match.unsaved)
        if not (is_known(effect.target) and effect.target.startswith("/")):
            return None
        if match.rule == "lose-work" and effect.kind is Kind.LOSE_WORK:
            return self._history(self._facts.real_path(effect.target), effect.drops)
        if match.rule == "delete-project" and effect.kind is Kind.DELETE:
            return _all([self._repository(path) for path in reached(effect, self._facts)])
        if match.rule == "outside" and effect.kind in PATH_KINDS:
            return _all([self._outside(effect, path) for path in reached(effect, self._facts)])
        return None

    def _written(self, files: Files) -> Files | None:
        return files if not files or self._facts.own_work.has_written(*files) else None

    def _history(self, root: str, drops: Dropped | None) -> Files | None:
        facts = self._facts
        if self._zones.locate(root)[0] is Zone.OUTSIDE:
            is_whole = facts.file_type(f"{root}/.git") != "file"  # a linked work tree's history is shared
            return () if is_whole and drops and self._is_made(root) else None
        if not drops or not (repository := facts.repository(root)):
            return None
        if drops.commits and not facts.own_work.has_committed(repository, *drops.commits):
            return None
        swept = (file for kind, path in drops.swept for file in unsaved_at(kind, path, root, facts))
        return self._written(tuple(dict.fromkeys(swept)))

    def _repository(self, path: str) -> Files | None:
        """A clone in the project, or a linked work tree. The snapshot holds either whole."""
        facts, root = self._facts, path.removesuffix("/.git")
        repository = facts.repository(root)
        if not repository or repository.root != root or is_within(self._zones.project or root, root):
            return None
        if not facts.own_work.has_created(repository):
            return None
        is_linked = not is_within(repository.common_dir, root)
        only_here = ("HEAD", *_HELD_ELSEWHERE, "--branches") if is_linked else ("--all", *_HELD_ELSEWHERE)
        if (commits := facts.git(repository, "rev-list", "--topo-order", *only_here, "--")) is None:
            return None
        drops = Dropped(root, tuple(commits.split()), ((Kind.DELETE, root),))
        return self._history(root, drops)

    def _outside(self, effect: Effect, path: str) -> Files | None:
        facts, places, kind = self._facts, Places(self._zones), effect.kind
        folder = fixed_directory(path)
        found = expand(path, facts) if has_wildcard(path) else [path]
        if self._zones.locate(folder)[0] is not Zone.OUTSIDE or places.by_name(effect.target) not in _INERT:
            return None
        if not (self._is_made(folder) or (found and facts.own_work.has_made(*found))):
            return None
        if kind not in _ADDS_NOTHING and places.is_above_guarded(folder):
            return None
        named = [path] if kind in _ADDS_NOTHING and self._is_made(folder) else [path, *found]
        if any(places.of(each) not in _INERT for each in named):
            return None
        if kind is Kind.WRITE:
            return tuple(each for each in found if facts.file_type(each) == "file")
        return unsaved_at(Kind.DELETE if kind not in GIT_LOSSES else kind, path, folder, facts)

    def _is_made(self, path: str) -> bool:
        if self._facts.is_absent(path):
            return any(is_within(path, new) for new in self._new)
        return self._facts.own_work.has_made(path)


def drops_only_the_users(drops: Dropped, repository: Repository, facts: Facts) -> bool:
    """Whether git's configured user both wrote and committed each of the commits."""
    if not drops.commits:
        return True
    try:
        user = facts.git(repository, "config", "--get", "user.email") or ""
        people = facts.git(repository, "log", "--no-walk", "--format=%ae%n%ce", *drops.commits, "--") or ""
    except FactsUnavailable:
        return False
    return bool(user.strip()) and set(people.lower().splitlines()) == {user.strip().lower()}


def is_finished(drops: Dropped, facts: Facts) -> bool:
    """A person may have an open request to merge their branch, which deleting it would close."""
    if not facts.session or not (repository := facts.repository(drops.root)):
        return False
    try:
        return not drops.is_unmerged or facts.own_work.has_committed(repository, *drops.commits)
    except FactsUnavailable:
        return False


def _all(answers: list[Files | None]) -> Files | None:
    if not answers or None in answers:
        return None
    return tuple(file for files in answers for file in files or ())
