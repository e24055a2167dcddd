"""What a session can own besides files: processes, and named things such as containers."""

from __future__ import annotations

from typing import NamedTuple


class Resource(NamedTuple):
    kind: str  # "container", "database"
    name: str
    where: str = ""  # the engine or server that holds it


EVERY_RESOURCE = Resource("*", "*")  # what a change of engine takes away: each name then means another thing


class Pattern(NamedTuple):
    """An extended regular expression, and the text of a process that it is tried on."""

    regex: str
    on: str  # "name", "command" or "listing", which is a row of `ps`
    ignores_case: bool = False
    is_inverted: bool = False


class Port(NamedTuple):
    number: int
    protocol: str = ""  # "tcp", "udp" or both
    with_clients: bool = False


class Selector(NamedTuple):
    """Picks the processes that fit all of its parts. It may pick more than the command does, never fewer."""

    patterns: tuple[Pattern, ...] = ()
    names: tuple[str, ...] = ()  # any of them
    user: str = ""
    port: Port | None = None
    socket: str = ""  # how the path of a Unix socket ends


class Process(NamedTuple):
    id: int
    name: str = ""
    argv: tuple[str, ...] = ()
    user: str = ""
    columns: str = ""  # what else `ps` shows of it


class Proof(NamedTuple):
    """A resource is new if the output has a match for each pattern."""

    resource: Resource
    patterns: tuple[str, ...]


class Lifecycle(NamedTuple):
    """What one command starts and ends."""

    # All that it stops or removes, less what its own line has made. None if that is not known.
    ends: tuple[Resource | Selector, ...] | None = None
    removes: tuple[Resource, ...] = ()  # these names are free again
    makes: tuple[Resource, ...] = ()  # if it succeeds; in a step, if its whole line does
    prints_id_of: Resource | None = None  # a new container, perhaps with no name
    proof: Proof | None = None
