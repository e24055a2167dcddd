"""The facts of the real disk."""

from __future__ import annotations

from functools import cache, cached_property

from gatepost.locations import home_directory
from gatepost.workspace import layout, paths
from gatepost.workspace.layout import find_project

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from gatepost.facts import Repository, Unsaved
    from gatepost.workspace.git import Git

__all__ = ["DiskFacts", "find_project"]

# Variables that place files. Any other may hold a secret, or differ in the agent's shell.
_SHARED_VARIABLES = (
    *("HOME", "USER", "TMPDIR", "GATEPOST_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "HERMES_HOME"),
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"),
)


class DiskFacts:
    """Implements `Facts`. It remembers its answers, so make a new one for each decision."""

    def __init__(self, project: str | None, environ: Mapping[str, str]) -> None:
        self.home = paths.real_path(home_directory(environ))
        self.project = paths.real_path(project) if project else None
        self.environment = {name: environ[name] for name in _SHARED_VARIABLES if name in environ}
        self._environ = environ

        self.real_path = cache(paths.real_path)
        self.file_type = cache(paths.file_type)
        self.read_text = cache(paths.read_text)
        self.matches = cache(self._matches)
        self.repository = cache(self._repository)
        self.default_branches = cache(self._default_branches)
        self.git = cache(self._query)
        self.unsaved = cache(self._unsaved)

    # Few calls need a glob or git, so their modules are imported on first use.

    @cached_property
    def _git(self) -> Git:
        from gatepost.workspace.git import Git

        return Git(self._environ)

    def _matches(self, pattern: str) -> list[str]:
        from gatepost.workspace.globbing import matches

        return matches(pattern)

    def _unsaved(self, *targets: str) -> Unsaved:
        from gatepost.workspace.unsaved import find_unsaved

        return find_unsaved(targets, self.project, self._git)

    def _query(self, repository: Repository, *arguments: str) -> str | None:
        return self._git.output(repository.root, *arguments)

    def _repository(self, path: str) -> Repository | None:
        repository = layout.find_repository(self.real_path(path))
        if repository and layout.uses_reftable(repository):
            branch = self.git(repository, "branch", "--show-current") or ""
            return repository._replace(branch=branch.strip() or None)
        return repository

    def _default_branches(self, repository: Repository) -> frozenset[str]:
        if layout.uses_reftable(repository):
            heads = self.git(repository, "for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD")
            return frozenset((heads or "").split())
        return layout.remote_heads(repository)
