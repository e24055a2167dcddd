"""Whether a database's host is this machine, or one of the project's containers."""

from __future__ import annotations

import re

from gatepost.effects.engine.call import Call
from gatepost.effects.engine.endpoints import is_loopback
from gatepost.effects.handlers.databases.sources import folders_of, peek
from gatepost.effects.handlers.recipes.documents import from_yaml, items, scalar, table

_ALSO_HERE = ("172.17.0.1", "host.containers.internal", "docker.for.mac.localhost", "(local)", ".")
# What containers are usually called, as in a CI job, whose services no compose file lists.
_CONTAINERS = frozenset("db database postgres postgresql pg mysql mariadb mongo mongodb mssql".split())


def is_elsewhere(call: Call, host: str) -> bool:
    if (
        not re.fullmatch(r"[\w.:\[\]-]+", host)
        or is_loopback(host)
        or host in _ALSO_HERE
        or host in _CONTAINERS
    ):
        return False
    return host not in _compose_names(call) if call.is_local else "." in host


def _compose_names(call: Call) -> set[str]:
    names = set()
    for folder in folders_of(call):
        for place in ("", "/*", "/.devcontainer", "/.docker"):
            for path in call.facts.matches(f"{folder}{place}/*compose*.y*ml"):
                services = table((from_yaml(peek(call, path)) or {}).get("services"))
                for name, service in services.items():
                    service = table(service)
                    networks = map(table, table(service.get("networks")).values())
                    aliases = [alias for network in networks for alias in items(network.get("aliases"))]
                    names |= set(
                        map(scalar, [name, service.get("container_name"), service.get("hostname"), *aliases])
                    )
    return set(map(str.lower, names))
