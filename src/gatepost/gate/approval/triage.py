"""Narrowing and grouping requests by project and session, alike in the terminal and the inbox. Pure."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple, Protocol, TypeVar


class Placed(Protocol):
    @property
    def project(self) -> str | None: ...
    @property
    def sessions(self) -> Sequence[str]:
        """The one that filed it, then those that joined."""


Item = TypeVar("Item", bound=Placed)


class Filter(NamedTuple):
    """An empty member does not narrow."""

    project: str = ""
    session: str = ""

    def admits(self, project: str | None, sessions: Sequence[str]) -> bool:
        return self.project in ("", project) and self.session in ("", *sessions)

    def narrow(self, items: Iterable[Item]) -> list[Item]:
        return [item for item in items if self.admits(item.project, item.sessions)]


def grouped(items: Iterable[Item]) -> dict[str, dict[str, list[Item]]]:
    """By project, then by session. Each group is where its first item was."""
    groups: dict[str, dict[str, list[Item]]] = {}
    for item in items:
        groups.setdefault(item.project or "", {}).setdefault(item.sessions[0], []).append(item)
    return groups


def short_names(projects: Iterable[str]) -> dict[str, str]:
    """Each by the fewest last folders that tell it from the others."""
    parts = {project: project.split("/") for project in projects}

    def name(own: list[str]) -> str:
        endings = (own[-length:] for length in range(1, len(own)))
        unique = (end for end in endings if sum(each[-len(end) :] == end for each in parts.values()) == 1)
        return "/".join(next(unique, own))

    return {project: name(own) or project or "No project" for project, own in parts.items()}
