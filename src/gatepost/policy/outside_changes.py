"""The default rules for a change outside the project and scratch: `new-file`, `tool-state` and `outside`."""

from __future__ import annotations

import posixpath

from gatepost.core.action import GIT_LOSSES, Action, Effect, Form, Kind, Step
from gatepost.core.facts import FactsUnavailable
from gatepost.core.paths import EVERYTHING, expand, fixed_directory, has_wildcard, is_glob, normal
from gatepost.core.properties import cached_property
from gatepost.effects.shell.values import is_known, show
from gatepost.policy.defaults import RuleMatch
from gatepost.policy.installers import is_an_installer
from gatepost.policy.losses import VERBS
from gatepost.policy.nested import is_nested
from gatepost.policy.outside import Place, Places, is_for_installers, most_guarded
from gatepost.policy.targets import A_NAME, as_glob, known_start
from gatepost.policy.zones import Zones

_ONE_PATH = (Form.EDIT, Form.REPLACE, Form.REMOVE)
_REMOVES = (Kind.DELETE, Kind.MOVE)
_NOT_UNDONE = GIT_LOSSES | {Kind.PERMISSIONS}
_TOOLS_OWN = (Place.STATE, Place.CACHE)
_TAKES_NEW_FILES = (Place.PERSONAL, Place.BROWSER, *_TOOLS_OWN)
_UNDO = Effect(Kind.RUN, "gatepost undo")
_UNKNOWN = "may be any file there"


class OutsideChanges:
    """Judges those of one call."""

    def __init__(self, action: Action, zones: Zones) -> None:
        self._action, self._zones, self._facts = action, zones, zones.facts
        # A file tool or a system call writes only the path that it names; a command, perhaps all in it.
        self._is_exact = all(form in _ONE_PATH for form, _ in action.inputs)
        self._last_read: tuple[Step | None, set[str]] = None, set()

    @cached_property
    def _places(self) -> Places:
        return Places(self._zones)

    def judge(self, step: Step, effect: Effect, path: str) -> RuleMatch:
        """`path` is one of the real paths or globs that the effect reaches."""
        kind = effect.kind
        # `ln` is read as taking away whatever has the new link's name.
        if kind in _REMOVES and step.argv[:1] == ("ln",) and not self._existing(path):
            kind = Kind.OVERWRITE
        # Neither what is edited in place nor what an undo brings back is new.
        is_undo = step.effects[0] == _UNDO
        may_be_new = not is_undo and effect.target not in self._read_by(step)
        installs = (
            kind not in _REMOVES
            and is_known(effect.target)
            and any(map(is_an_installer, filter(None, step.via)))
        )
        try:
            if installs and is_for_installers(fixed_directory(path), self._zones):
                return RuleMatch("installer", f"This would install {self._name(path)}.")
            match = self._judge(kind, path, effect.target, may_be_new)
        except FactsUnavailable as error:
            return self._match("outside", kind, path, f"could not be looked at: {error}")
        # An undo saves what it overwrites. A checkpoint made now would be the newest, and so be restored.
        return match._replace(unsaved=()) if is_undo else match

    def _read_by(self, step: Step) -> set[str]:
        if self._last_read[0] is not step:
            self._last_read = step, {each.target for each in step.effects if each.kind is Kind.READ}
        return self._last_read[1]

    def _judge(self, kind: Kind, path: str, target: str, may_be_new: bool) -> RuleMatch:
        place = self._place(path, target)
        if place not in _TAKES_NEW_FILES:
            return self._match("outside", kind, path, place.value)
        if known_start(target) != target:
            return self._match("outside", kind, path, _UNKNOWN)
        if why := self._too_wide(kind, path, place):
            return self._match("outside", kind, path, why)
        if place is Place.CACHE:
            return self._match("tool-state", kind, path, place.value)
        existing = self._existing(path)
        if (
            may_be_new
            and not existing
            and kind not in _REMOVES
            and self._is_one_new_thing(kind, path, target)
        ):
            return RuleMatch("new-file", f"This would create {self._name(path)}, outside the project.")
        if place is Place.STATE:
            return self._saved_first(kind, path, existing)
        # A browser opens its databases for writing whenever it starts.
        if place is Place.BROWSER and kind is Kind.WRITE and self._is_exact and not has_wildcard(path):
            return self._match("tool-state", kind, path, place.value)
        return self._match("outside", kind, path, _UNKNOWN if has_wildcard(path) else place.value)

    def _place(self, path: str, target: str) -> Place:
        places, folder = self._places, fixed_directory(path)
        place = places.of(path)
        if folder != path and place is Place.CACHE and not places.is_shared(folder):
            place = most_guarded(place, places.of(folder))  # `*.lock` may match anything of that name
        may_add_servers = is_nested(self._action) or "mcpServers" in str(
            (self._action.arguments, self._action.inputs)
        )
        if may_add_servers and path.endswith("/.claude.json"):
            return Place.INSTRUCTIONS  # the rest of that file is what the host notes as it runs
        # A link's own name may say more than where it leads.
        spelled = places.by_name(normal(as_glob(target)))
        is_guarded = spelled in (Place.CREDENTIALS, Place.INSTRUCTIONS, Place.RUNS_LATER)
        return most_guarded(place, spelled) if is_guarded else place

    def _too_wide(self, kind: Kind, path: str, place: Place) -> str:
        """Why, or nothing."""
        places, folder = self._places, fixed_directory(path)
        if kind in _NOT_UNDONE and place is not Place.CACHE:
            return "would stay so, since no checkpoint takes that back"
        is_everything = not path[len(folder) :].strip("/*?.[!]")
        if place in _TOOLS_OWN and kind in (*_REMOVES, *_NOT_UNDONE) and self._is_whole(path, is_everything):
            return "is all that a tool keeps there"
        if folder != path:
            if place in _TOOLS_OWN and places.is_shared(folder) and places.is_whole(_first_wild(path)):
                return _UNKNOWN
            may_add_a_tree = kind is Kind.UNPACK or (is_everything and kind not in _REMOVES)
        elif kind is Kind.WRITE:
            is_made = places.is_shared(path) and self._facts.file_type(path) is None
            may_add_a_tree = not self._is_exact and not is_made
        else:
            may_add_a_tree = kind not in _REMOVES
        if may_add_a_tree and places.is_above_guarded(folder):
            return "may hold credentials, or what runs later"
        return ""

    def _is_whole(self, path: str, is_everything: bool) -> bool:
        if has_wildcard(path):
            return is_everything and self._places.is_whole(fixed_directory(path))
        return self._places.is_whole(path) and self._facts.file_type(path) != "file"

    def _is_one_new_thing(self, kind: Kind, path: str, target: str) -> bool:
        """A file, one whose name has a date or a number in it, or the contents of a new folder."""
        if not self._facts.is_absent(path):
            return False
        if not has_wildcard(path):
            return True
        folder, name = fixed_directory(path), posixpath.basename(path)
        if kind is Kind.UNPACK:
            return self._facts.is_absent(folder)
        is_dated = not is_known(target) and not has_wildcard(path.replace(A_NAME, ""))
        return is_dated and posixpath.dirname(path) == folder and bool(name.replace(A_NAME, ""))

    def _existing(self, path: str) -> list[str]:
        found = expand(path, self._facts) if is_glob(path) else []
        return list(dict.fromkeys([path] * bool(self._facts.file_type(path)) + found))

    def _saved_first(self, kind: Kind, path: str, existing: list[str]) -> RuleMatch:
        facts, unsaved = self._facts, []
        reached = dict.fromkeys(existing)
        if not (kind is Kind.WRITE and self._is_exact):
            for folder in (each for each in existing if facts.file_type(each) == "directory"):
                if posixpath.dirname(folder) not in reached:
                    reached |= dict.fromkeys(expand(f"{folder}/{EVERYTHING}", facts))
        # What surrounds a file is looked at once for each folder.
        around: dict[tuple[str, Place], Place] = {}
        for each in reached:
            if facts.file_type(each) not in ("file", "link"):
                continue
            folder = posixpath.dirname(each)
            if facts.real_path(folder) != folder:
                return self._match("outside", kind, path, "leads through a symlink")
            place = self._places.with_links(each)
            if place in _TOOLS_OWN:
                if (folder, place) not in around or folder == self._zones.home:
                    around[folder, place] = self._places.of(each)
                place = around[folder, place]
            if place not in _TOOLS_OWN:
                why = f"reaches {self._name(each)}, which {place.value}"
                return self._match("outside", kind, path, why)
            unsaved += [each] * (place is Place.STATE)
        return self._match("tool-state", kind, path, Place.STATE.value)._replace(unsaved=tuple(unsaved))

    def _match(self, rule: str, kind: Kind, path: str, why: str) -> RuleMatch:
        return RuleMatch(
            rule, f"This would {VERBS[kind]} {self._name(path)}, which is outside the project. It {why}."
        )

    def _name(self, path: str) -> str:
        return show(self._zones.brief(path))


def _first_wild(pattern: str) -> str:
    """As far as the end of the first name that has a wildcard."""
    folder = fixed_directory(pattern).rstrip("/")
    return f"{folder}/{pattern[len(folder) + 1 :].partition('/')[0]}"
