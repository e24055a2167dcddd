"""The facts of the real disk."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any, TypeVar

from gatepost.core.credentials import Credential, in_environment
from gatepost.core.database_addresses import addresses_in
from gatepost.core.facts import (
    FileType,
    NoOwner,
    NoOwnWork,
    OtherProjects,
    Owner,
    OwnWork,
    Repository,
    UndoRequest,
    Unsaved,
)
from gatepost.core.locations import home_directory
from gatepost.core.outgoing import Leak, Outgoing, Uncommitted, WorkTree
from gatepost.core.projects import projects_in_use
from gatepost.core.properties import cached_property
from gatepost.storage.workspace import env_files, layout, paths
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.globbing import matches
from gatepost.storage.workspace.layout import find_project
from gatepost.storage.workspace.outgoing import Scanner
from gatepost.storage.workspace.rebuildable import Rebuildables
from gatepost.storage.workspace.searches import Searches
from gatepost.storage.workspace.staged import find_staged

T = TypeVar("T")
Restorer = Callable[[UndoRequest], Mapping[str, str | None]]


__all__ = ["DiskFacts", "find_project"]

# Variables that place files. Any other may hold a secret, or differ in the agent's shell.
_SHARED_VARIABLES = (
    *("HOME", "USER", "TMPDIR", "GATEPOST_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "HERMES_HOME"),
    "COPILOT_HOME",
    *("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME", "XDG_RUNTIME_DIR"),
    *("OPENCODE_CONFIG", "OPENCODE_CONFIG_DIR"),
)
_USUAL_PATH_LENGTH = 300
_NO_OTHERS = OtherProjects()


def _remembered(find: Callable[[DiskFacts, str], T]) -> Callable[[DiskFacts, str], T]:
    """`functools.cache` for each instance, with nothing to set up and no cycle to collect."""

    def answer(facts: DiskFacts, question: str, /) -> T:
        key = (find, question)
        if key not in facts._answers:
            facts._answers[key] = find(facts, question)
        found: T = facts._answers[key]
        return found

    return answer


class DiskFacts:
    """Implements `Facts`. It remembers its answers, so make a new one for each decision."""

    owner: Owner = NoOwner()  # the ledger is a layer above this one

    def __init__(
        self,
        project: str | None,
        environ: Mapping[str, str],
        restorer: Restorer = lambda *_: {},
        session: str = "",
        other_projects: OtherProjects = _NO_OTHERS,
    ) -> None:
        self._environ, self.session, self.other_projects = environ, session, other_projects
        self.restored_by_undo = restorer  # the checkpoints are a layer above this one
        self.own_work: OwnWork = NoOwnWork()  # so is the journal
        self._answers: dict[tuple[object, str], Any] = {}
        self._project = project
        self.environment = {name: environ[name] for name in _SHARED_VARIABLES if name in environ}
        self.environment |= addresses_in(environ)

    def is_set(self, variable: str, /) -> bool:
        return variable in self._environ

    @cached_property
    def inherited_credentials(self) -> tuple[Credential, ...]:
        return in_environment(self._environ)

    @cached_property
    def credentials(self) -> tuple[Credential, ...]:
        return (*self.inherited_credentials, *env_files.in_project(self))

    @_remembered
    def credentials_in(self, path: str) -> tuple[Credential, ...]:
        return env_files.in_file(self.real_path(path), self)

    @cached_property
    def home(self) -> str:
        return self.real_path(home_directory(self._environ))

    @cached_property
    def project(self) -> str | None:
        return self.real_path(self._project) if self._project else None

    @cached_property
    def search_path(self) -> tuple[str, ...]:
        folders = self._environ.get("PATH", "").split(":")
        return tuple(self.real_path(folder) for folder in folders if folder.startswith("/"))

    @_remembered
    def real_path(self, path: str) -> str:
        """From its parent's answer, so that each folder is looked at once."""
        parent, _, name = path.rpartition("/")
        if (
            name in ("", ".", "..")
            or len(path) > _USUAL_PATH_LENGTH
            or not path.isprintable()
            or path[0] != "/"
            or sys.platform == "darwin"  # where a name may be spelled otherwise on disk
        ):
            return paths.real_path(path)
        real_parent = self.real_path(parent).rstrip("/") if parent else ""
        joined = f"{real_parent}/{name}"
        return paths.real_path(joined) if self.file_type(joined) == "link" else joined

    @_remembered
    def file_type(self, path: str) -> FileType | None:
        return paths.file_type(path)

    def is_absent(self, path: str) -> bool:
        return self.file_type(path) is None

    @_remembered
    def read_text(self, path: str) -> str | None:
        return paths.read_text(path)

    @_remembered
    def matches(self, pattern: str) -> list[str]:
        return matches(pattern)

    @_remembered
    def repository(self, path: str) -> Repository | None:
        repository = layout.find_repository(self.real_path(path))
        if repository and layout.uses_reftable(repository):
            branch = self.git(repository, "branch", "--show-current") or ""
            return repository._replace(branch=branch.strip() or None)
        return repository

    def git(self, repository: Repository, *arguments: str) -> str | None:
        return self._queries(repository, *arguments)

    def uncommitted(self, tree: WorkTree, since: str = "") -> Uncommitted:
        return self._scanner.uncommitted(tree, since)

    def ignored(self, tree: WorkTree, *files: str) -> frozenset[str]:
        return self._scanner.ignored(tree, files)

    def leaks(self, push: Outgoing) -> list[Leak]:
        return self._scanner.leaks(push)

    def unsaved(self, *paths: str) -> Unsaved:
        return self._searches.unsaved(paths)

    def is_rebuildable(self, path: str) -> bool:
        return bool(self._rebuildables.covered([self._resolve_parents(path)]))

    def size_to_save(self, *files: str) -> int:
        return sum(map(paths.size, files)) + sum(each.size for each in find_staged(files, self._git))

    @cached_property
    def _queries(self) -> Callable[..., str | None]:
        return cache(self._query)

    # Few calls need a glob or git, so their modules are imported on first use.

    @cached_property
    def _git(self) -> Git:
        return Git(self._environ)

    @cached_property
    def _scanner(self) -> Scanner:
        return Scanner(self._environ, self.credentials)

    @cached_property
    def _rebuildables(self) -> Rebuildables:
        return Rebuildables(projects_in_use(self), self._git)

    @cached_property
    def _searches(self) -> Searches:
        return Searches(self._rebuildables, self._git, self._resolve_parents)

    def _resolve_parents(self, path: str) -> str:
        """A final symlink stays, because deleting it loses the link and not its target."""
        parent, name = os.path.split(path)
        resolved = os.path.join(self.real_path(parent), name)
        return resolved if self.file_type(resolved) == "link" else self.real_path(resolved)

    def _query(self, repository: Repository, *arguments: str) -> str | None:
        return self._git.output(repository.root, *arguments)

    def default_branches(self, repository: Repository) -> frozenset[str]:
        if layout.uses_reftable(repository):
            heads = self.git(repository, "for-each-ref", "--format=%(symref:lstrip=3)", "refs/remotes/*/HEAD")
            return frozenset((heads or "").split())
        return layout.remote_heads(repository)
