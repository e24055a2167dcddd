"""The rule against reading the gate's stores, which hold calls, results and files whole."""

from __future__ import annotations

import posixpath
from collections.abc import Iterator
from glob import escape

from gatepost.core.action import Action, Effect, Kind, Step
from gatepost.core.locations import RUN_OWNERS
from gatepost.core.paths import EVERYTHING, and_above, covers, fixed_directory, is_glob
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.coreutils.searches import SEARCHES, Scope, Search
from gatepost.effects.shell.values import is_known
from gatepost.policy.defaults import RuleMatch
from gatepost.policy.losses import VERBS
from gatepost.policy.targets import reached
from gatepost.policy.zones import RECORDS, Zone, Zones

_HOLD_NO_COPIES = ("shell", "cache")
_STORES = tuple(name for name in RECORDS if name not in _HOLD_NO_COPIES)
_OPEN_NO_FOLDER = "cat tac head tail less more sed awk cut sort uniq nl strings od xxd hexdump jq".split()
_TAKE_ONLY_THE_NAME = ("gatepost", "git", "lsof", "fuser")  # git's handlers report what it reads


def judge_reads(step: Step, action: Action, zones: Zones) -> tuple[Effect, RuleMatch] | None:
    """The step's first read of a store."""
    reads = [effect for effect in step.effects if effect.kind in (Kind.READ, Kind.SEND)]
    search = search_of(step, action)
    scope = _scope_of(step, search)
    for effect in (*reads, *_unreported(step, search)):
        for path in reached(effect, zones.facts) if effect.target.startswith("/") else ():
            if _is_a_store(path, zones):
                why = "which is part of the gate's records"
            elif _reaches_a_store(path, scope, zones):
                why = f"and with it the gate's records in {zones.brief(zones.state)}"
            else:
                continue
            message = f"This would {VERBS[effect.kind]} {zones.brief(path)}, {why}."
            return effect, RuleMatch("gate-records", message)
    return None


def search_of(step: Step, action: Action) -> Search | None:
    if step.program in SEARCHES:
        return Search(step.program, step.argv[1:])
    return None if step.argv else Search.of_tool(action)


def _scope_of(step: Step, search: Search | None) -> Scope:
    """The files that it shows, when it is given a folder."""
    if search:
        return search.scope if search.shows_contents else Scope(descends=False)
    if step.program in ("tar", "rsync"):
        return Scope(but=Options(step.argv[1:], "--exclude").values("--exclude"))
    return Scope(descends=step.program not in _OPEN_NO_FOLDER)


def _unreported(step: Step, search: Search | None) -> list[Effect]:
    """A narrow search of the home is not reported as a read, nor is a link, or a rare program's operand."""
    words = list(search.paths or ["."]) if step.argv and search and search.scope.descends else []
    runs = any(effect.kind in (Kind.RUN, Kind.UNKNOWN_PROGRAM) for effect in step.effects)
    if step.program == "ln" or (runs and step.program not in _TAKE_ONLY_THE_NAME):
        operands = (word.rpartition("=")[2] for word in step.argv[1:])
        words += [word for word in operands if any(name in word for name in _STORES)]
    return [Effect(Kind.READ, posixpath.join(step.cwd, word)) for word in words if is_known(word)]


def _is_a_store(path: str, zones: Zones) -> bool:
    """By its name, whether or not it is there yet."""
    if not zones.is_records(path) or is_glob(path[len(zones.state) :]):
        return False
    name = path[len(zones.state) + 1 :].partition("/")[0]
    is_store = name.startswith(_STORES) and zones.facts.file_type(path) != "directory"
    return is_store and not _is_of_own_run(path, zones)


def _is_of_own_run(path: str, zones: Zones) -> bool:
    attempts = f"{zones.state}/attempts/"
    if not path.startswith(attempts):
        return False
    folder, facts = attempts + path[len(attempts) :].partition("/")[0], zones.facts
    if zones.locate(f"{folder}/tmp")[1] == f"{folder}/tmp":  # the run that this call is part of
        return True
    owners = (facts.read_text(f"{folder}/{RUN_OWNERS}") or "").splitlines()
    return bool(facts.session) and facts.session in owners


def _reaches_a_store(path: str, scope: Scope, zones: Zones) -> bool:
    """Through a glob or a folder."""
    if not _may_lead_to(path, zones.state):
        return False
    # Where people search all day, only what a search would print counts. Of a database, that is its name.
    folder = fixed_directory(path)
    is_everyday = zones.locate(folder)[0] is not Zone.OUTSIDE and not zones.is_records(folder)
    for store in _stores(zones):
        is_a_folder = store.endswith("/tmp") and EVERYTHING not in path
        if not (_may_lead_to if is_a_folder else covers)(path, store):
            continue
        named = [each for each in (*and_above(store), "/") if covers(path, each) and EVERYTHING not in path]
        given = named[-1] if named else store
        if given != store and not scope.holds(store[len(given) :].lstrip("/")):
            continue
        if not (is_everyday and _is_passed_over(store, scope, zones)) and not _is_of_own_run(store, zones):
            return True
    return False


def _may_lead_to(path: str, folder: str) -> bool:
    """Whether a path or glob names the folder, one above it, or something in it."""
    start, deep, _ = path.partition(f"/{EVERYTHING}")
    names = start.split("/")[: folder.count("/") + 1]
    return covers("/".join(names) + deep or "/", folder)


def _is_passed_over(store: str, scope: Scope, zones: Zones) -> bool:
    if scope.skips_binary and ".db" in posixpath.basename(store):
        return True
    repository = zones.facts.repository(zones.state) if scope.skips_ignored else None
    return bool(repository and zones.facts.git(repository, "check-ignore", "--", zones.state))


def _stores(zones: Zones) -> Iterator[str]:
    """Those that exist. Of a run's temporary folder, only the folder."""
    for name in _STORES:
        path = f"{zones.state}/{name}"
        if (kind := zones.facts.file_type(path)) == "directory":
            yield from zones.facts.matches(escape(path) + ("/*/*" if name == "attempts" else "/*"))
        elif kind is not None:
            yield path
