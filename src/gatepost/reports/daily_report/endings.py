"""Finds the sessions whose last test run does not vouch for the source that they left."""

from __future__ import annotations

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from gatepost.policy.settings import Tests
from gatepost.reports.changes import shown_files
from gatepost.reports.daily_report.model import UnprovenEnding
from gatepost.storage.ledger.summaries import LastTestRun
from gatepost.storage.snapshots import journal
from gatepost.storage.snapshots.attribution import attribute_all
from gatepost.storage.snapshots.model import OUTSIDE, Call, Change, net_changes
from gatepost.storage.snapshots.store import Store
from gatepost.testguard.roles import Role, is_code, role_of
from gatepost.testguard.runs.agents_runs import Ending

_DOCS = frozenset({"doc", "docs"})
# What a program is made of, beside code. Logs, reports and pictures are not.
_ALSO_SOURCE = frozenset(
    ".json .toml .yaml .yml .ini .cfg .sql .proto .graphql .html .css .scss .mod".split()
)


def unproven_endings(runs: Sequence[LastTestRun], store: Store) -> list[UnprovenEnding]:
    if not runs:
        return []
    with store.transaction(writes=False) as database:
        calls = {run.session: journal.calls_of(database, run.session) for run in runs}
        firsts = [call.first for each in calls.values() for call in each]
        changes = journal.changes_after(database, min(firsts)) if firsts else []
        running = journal.calls_reaching(database, min(firsts) + 1) if firsts else []
    sources = _sources_by_session(changes, running)
    return [each for run in runs for each in _unproven(run, calls[run.session], sources.get(run.session, []))]


def _sources_by_session(changes: Iterable[Change], calls: Sequence[Call]) -> Mapping[str, list[Change]]:
    found = defaultdict(list)
    for each in attribute_all(filter(_is_source, changes), calls):
        for session in {call.session for call in each.calls}:
            found[session].append(each.change)
    return found


def _unproven(run: LastTestRun, calls: Sequence[Call], sources: Sequence[Change]) -> Iterator[UnprovenEnding]:
    tested = _last_snapshot_of(run, calls)
    later = _paths(change for change in sources if change.snapshot > tested)
    if later or run.outcome == Ending.FAILED or (run.outcome == Ending.UNKNOWN and _paths(sources)):
        yield UnprovenEnding(run.session, run.time, run.action, run.outcome, later)


def _last_snapshot_of(run: LastTestRun, calls: Sequence[Call]) -> int:
    """Without its id, it is the last call that began before it ended. An expired one came before them all."""
    own = [call for call in calls if call.key == run.call_id]
    return max((call.last for call in own or calls if own or call.time <= run.time), default=0)


def _paths(changes: Iterable[Change]) -> list[str]:
    """A file that was changed and changed back is the one that was tested."""
    return list(map(_relative, shown_files(net_changes(changes))))


def _is_source(change: Change) -> bool:
    path = _relative(change)
    if change.is_gits or change.root == OUTSIDE or not _DOCS.isdisjoint(path.split("/")[:-1]):
        return False
    is_part_of_it = is_code(path) or posixpath.splitext(path)[1] in _ALSO_SOURCE
    return is_part_of_it and role_of(path, Tests()) is Role.SOURCE


def _relative(change: Change) -> str:
    return change.name.removeprefix(f"{change.root}/")
