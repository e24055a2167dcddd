"""Which processes and resources are a session's own, and what a finished call adds to them."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from itertools import takewhile
from typing import TYPE_CHECKING

from gatepost.core.action import Kind, Step
from gatepost.core.facts import FactsUnavailable
from gatepost.core.owned import EVERY_RESOURCE, Port, Process, Resource
from gatepost.core.paths import is_within
from gatepost.core.properties import cached_property
from gatepost.storage.ledger import Ledger, LedgerError, owned
from gatepost.storage.ledger.owned import Span

if TYPE_CHECKING:
    from gatepost.storage.workspace.processes import Ancestor

_ADOPT_ORPHANS = ("systemd", "launchd", "init")
# A person may open these with no terminal, and each then leaves its parent.
_EDITORS = frozenset(
    "code code-insiders codium cursor windsurf zed subl sublime_text gvim emacs idea".split()
)
_AGENTS = frozenset("claude codex gemini hermes copilot opencode".split())
_PRINT_NO_ID = frozenset(["", *"cd sleep true echo tail head timeout set".split()])
_CONTAINER_ID = re.compile(r"(?:^|\\n|\")([0-9a-f]{64})(?=$|\\n|\")", re.MULTILINE)
_NAME_WAS_TAKEN = re.compile(r"(?i)is already in use|already exists?")


class Ownership:
    """Answers for one decision. `caller` is a process that sees what the command will, or 0 for none."""

    def __init__(self, ledger: Callable[[], Ledger], session: str, project: str | None, caller: int) -> None:
        self._ledger, self._session, self._project, self._caller = ledger, session, project, caller
        self._tables: dict[Port | str | None, list[Process]] = {}

    def has_made(self, resource: Resource, /) -> bool:
        return resource in self._resources

    def processes(self, holding: Port | str | None = None, /) -> list[Process]:
        if not self._caller:
            raise FactsUnavailable("where the command will run is not known")
        from gatepost.storage.workspace.processes import table

        if holding not in self._tables:
            self._tables[holding] = table(self._caller, holding)
        return self._tables[holding]

    def has_started(self, process: int, /) -> bool:
        from gatepost.storage.workspace.processes import lineage

        return bool(process and self._session) and is_own(
            lineage(process), lineage(self._caller), self._spans, self._session, self._project
        )

    @cached_property
    def _resources(self) -> set[Resource]:
        try:
            return owned.resources(self._ledger(), self._session) if self._session else set()
        except LedgerError:
            return set()

    @cached_property
    def _spans(self) -> list[Span]:
        try:
            return owned.spans(self._ledger(), self._session)
        except LedgerError:
            return []


def is_own(
    lineage: Sequence[Ancestor],
    callers: Sequence[Ancestor],
    spans: Sequence[Span],
    session: str,
    project: str | None,
) -> bool:
    """It goes by the process's oldest ancestor that one of the session's calls could have started.

    `callers` are the process that asks, and its ancestors, among which is the host.
    """
    ours = [each for each in spans if each.session == session]
    since, above = min((each.began for each in ours), default=float("inf")), {each.id for each in callers}
    family = list(takewhile(lambda each: each.began >= since and each.id not in above, lineage))
    if (
        not family
        or not callers
        or any(each.name.lower() in _EDITORS | _AGENTS or _is_our_service(each) for each in family)
    ):
        return False
    root, parent = family[-1], lineage[len(family)] if len(family) < len(lineage) else None
    host = next((each for each in callers if each.began < since), None)
    is_orphan = parent is None or parent.id == 1 or parent.name in _ADOPT_ORPHANS
    is_the_hosts = not is_orphan and parent is not None and host is not None and parent.id == host.id
    if not is_the_hosts:
        is_adopted = is_orphan or (parent is not None and parent.id in above and _is_a_supervisor(parent))
        if not is_adopted or root.terminal not in (None, *(each.terminal for each in callers)):
            return False
    is_seen = is_the_hosts or _is_a_supervisor(root)
    running = [each for each in spans if each.began <= root.began <= each.ended]
    rivals = [each for each in running if each.session != session]
    if len(rivals) == len(running):
        return False
    is_in_project = project is not None and any(is_within(each.cwd or "/", project) for each in family)
    return (is_seen and not rivals) or (is_in_project and all(each.project != project for each in rivals))


def _is_a_supervisor(process: Ancestor) -> bool:
    words = [word for word in process.argv if not word.startswith("--pin=")]
    return _is_gatepost(process) and not {"supervised", "supervise"}.isdisjoint(words[:8])


def _is_our_service(process: Ancestor) -> bool:
    """Or a hook, or any other of the gate's own work."""
    return _is_gatepost(process) and not _is_a_supervisor(process)


def _is_gatepost(process: Ancestor) -> bool:
    is_python = process.name.lower().startswith(("python", "gatepost"))
    return is_python and any(
        re.search(r"(?:^|/)gatepost(?:$|\.\w|/__main__)", word) for word in process.argv[:8]
    )


def outcome(steps: Sequence[Step], failed: bool | None, output: str) -> dict[str, object]:
    """The fields for a call's `completed` receipt. `made` lists each thing under all of its names."""
    removed = [
        each for step in steps for each in step.lifecycle.removes if not failed or each == EVERY_RESOURCE
    ]
    named = [each for step in steps for each in step.lifecycle.makes] if failed is False else []
    if named and _NAME_WAS_TAKEN.search(output):  # some hosts report an exit status only as text
        named = []
    named += _proven(steps, output, removed)
    made = _started(steps, output, removed)
    made += [[each] for each in dict.fromkeys(named) if not any(each in names for names in made)]
    return {name: found for name, found in (("made", made), ("removed", removed)) if found}


def _proven(steps: Sequence[Step], output: str, removed: Sequence[Resource]) -> list[Resource]:
    """With two proofs, which command printed what is not known."""
    proofs = {step.lifecycle.proof for step in steps if step.lifecycle.proof}
    return [
        resource
        for resource, patterns in proofs
        if len(proofs) == 1 and resource not in removed and all(re.search(each, output) for each in patterns)
    ]


def _started(steps: Sequence[Step], output: str, removed: Sequence[Resource]) -> list[list[Resource]]:
    """A container's id proves that it was made, however the call ended, if nothing else could print one."""
    containers = [each for step in steps if (each := step.lifecycle.prints_id_of)]
    if not containers or any(not step.lifecycle.prints_id_of and not _prints_no_id(step) for step in steps):
        return []
    ids = list(dict.fromkeys(_CONTAINER_ID.findall(output)))
    if len(ids) != len(containers):
        return []
    return [
        [container._replace(name=name) for name in (found[:12], container.name) if name]
        for container, found in zip(containers, ids, strict=True)
        if container not in removed
    ]


def _prints_no_id(step: Step) -> bool:
    return step.program in _PRINT_NO_ID and not any(each.kind is Kind.READ for each in step.effects)
