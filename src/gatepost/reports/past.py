"""The disk of a recorded call. It is gone, so these facts are assumed, and none is read from today's."""

from __future__ import annotations

import re
from collections.abc import Mapping

from gatepost.core.facts import FactsUnavailable, Repository, Unsaved
from gatepost.core.paths import is_within, normal

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gatepost.core.facts import FileType

ASSUMPTIONS = (
    "The disk's facts at the time are unknown. Each session's first directory is taken as a git project "
    "with unsaved work, on an unprotected branch. Scripts and symlinks are not seen."
)
_HOME = re.compile(r"/(?:home|Users)/[^/]+|/root(?=/|$)")
_BRANCH = "the-current-branch"


class PastFacts:
    """Implements `Facts`."""

    def __init__(self, began_in: str, usual_home: str) -> None:
        found = _HOME.match(began_in)
        self.home = found[0] if found and not is_within(began_in, usual_home) else usual_home
        self.project = None if is_within(self.home, began_in) else began_in
        self.environment = {"HOME": self.home}

    def real_path(self, path: str) -> str:
        return normal(path)

    def file_type(self, path: str) -> FileType | None:
        return "directory" if is_within(f"{self.project or self.home}/.git", normal(path)) else None

    def read_text(self, path: str) -> str | None:
        return None

    def matches(self, pattern: str) -> list[str]:
        return []

    def repository(self, path: str) -> Repository | None:
        if self.project and is_within(path, self.project):
            return Repository(self.project, f"{self.project}/.git", _BRANCH)
        return None

    def default_branches(self, repository: Repository) -> frozenset[str]:
        return frozenset()

    def git(self, repository: Repository, *arguments: str) -> str | None:
        return None

    def unsaved(self, *paths: str) -> Unsaved:
        work = tuple(f"{path}/any unsaved work" for path in paths if path == self.project)
        return Unsaved(edited=work, untracked=work)

    def size_to_save(self, *files: str) -> int:
        return 0

    def restored_by_undo(self, checkpoint: str | None, cwd: str, /) -> Mapping[str, str | None]:
        raise FactsUnavailable("the checkpoints of that time are gone")
