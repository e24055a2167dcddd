"""Finds the folders that count as projects for a session, beside the one that it began in."""

from __future__ import annotations

import os
from collections.abc import Iterable
from contextlib import suppress
from typing import TYPE_CHECKING

from gatepost.core.errors import GatepostError
from gatepost.core.facts import OtherProjects
from gatepost.core.paths import fixed_directory, is_glob
from gatepost.core.projects import project_of
from gatepost.core.requests import Cover
from gatepost.gate.approval.lifecycle import granted_projects
from gatepost.gate.team.server import Server
from gatepost.policy.projects import resolved
from gatepost.policy.zones import Zones
from gatepost.storage.ledger.requests import RequestTables
from gatepost.storage.snapshots.choice import recent_places
from gatepost.storage.workspace.disk import DiskFacts

if TYPE_CHECKING:
    from gatepost.gate.context import GateContext

_SECONDS_FOR_THE_SERVER = 2


def find_others(context: GateContext, now: float, also: Iterable[str] = ()) -> OtherProjects:
    """In use are those that are named one by one, and those that the session has lately worked in."""
    if not context.project:
        return OtherProjects()
    names, granted = context.known_policy().zones.projects, [*_granted(context, now), *also]
    if not names and not granted:
        return OtherProjects()
    facts = DiskFacts(context.project, context.environ)
    if not Zones(facts, context.own_files).has_project:  # no snapshot would be taken
        return OtherProjects()
    listed = (resolved(name, facts.home, facts.project, facts.real_path) for name in names)
    facts.other_projects = OtherProjects(named := (*listed, *granted))
    places = [*(each for each in named if not is_glob(each)), *recent_places(context.store, context.session)]
    found = {project_of(fixed_directory(place), facts) for place in places}
    return OtherProjects(named, tuple(sorted(each for each in found if each and each != facts.project)))


def _granted(context: GateContext, now: float) -> list[str]:
    """Where that cannot be found out, none: the call then asks."""
    with suppress(GatepostError):
        if context.session and os.path.exists(context.locations.ledger):
            tables = RequestTables(context.ledger)
            if not context.known_policy().team.url:
                return granted_projects(tables.grants(), context.session, context.project, now)
            if tables.has_offered(Cover.PROJECT, context.session):  # few have, and the rest never wait
                server = Server.of(context).within(_SECONDS_FOR_THE_SERVER)
                asked = {"session": context.session, "project": context.project}
                return list(server.send("projects", asked)["projects"])
    return []
