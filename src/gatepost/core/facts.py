"""What a decision may know about the disk and git.

Analysis and policy do no I/O: they ask this interface, and only when a call needs it.
Paths are absolute. A method that cannot find out raises `FactsUnavailable`.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple, Protocol

from gatepost.core.credentials import Credential
from gatepost.core.outgoing import Leak, Outgoing, Uncommitted, WorkTree
from gatepost.core.owned import Port, Process, Resource

FileType = Literal["file", "directory", "link", "block-device", "other"]


class FactsUnavailable(Exception):
    """Git is missing, failed or took too long, or there is too much to look at."""


class Repository(NamedTuple):
    root: str  # the work tree
    common_dir: str  # the git directory that linked work trees share
    branch: str | None  # None when HEAD is detached


class Unsaved(NamedTuple):
    """Files and symlinks whose present contents no commit holds."""

    edited: tuple[str, ...] = ()  # tracked or staged, and different from HEAD
    untracked: tuple[str, ...] = ()  # outside git, every file
    ignored: tuple[str, ...] = ()


class OtherProjects(NamedTuple):
    """The folders that count as projects, beside the one that the session began in."""

    named: tuple[str, ...] = ()  # real paths and globs, from the policy and from grants
    in_use: tuple[str, ...] = ()  # the projects among them that this call's snapshots cover


class UndoRequest(NamedTuple):
    """What a `gatepost undo` asks for."""

    cwd: str
    checkpoint: str | None = None
    session: str | None = None
    takes_calls_back: bool = False  # with `--session` or `--since`


class Owner(Protocol):
    """What the session owns besides files."""

    def has_made(self, resource: Resource, /) -> bool:
        """Whether an earlier call is known to have made it, and none has removed it since."""

    def processes(self, holding: Port | str | None = None, /) -> list[Process]:
        """As the command would find them: all, or those that hold a port, or a socket whose path ends so."""

    def has_started(self, process: int, /) -> bool: ...


class NoOwner:
    """Where there is no session, or nothing is known of it."""

    def has_made(self, resource: Resource, /) -> bool:
        return False

    def processes(self, holding: Port | str | None = None, /) -> list[Process]:
        raise FactsUnavailable("the processes are not known")

    def has_started(self, process: int, /) -> bool:
        return False


class OwnWork(Protocol):
    """What the session's own calls have made. In doubt, the answer is no."""

    def has_written(self, *files: str) -> bool:
        """Whether all that is unsaved in these files of the project, on disk or staged, is its work."""

    def has_committed(self, repository: Repository, *commits: str) -> bool:
        """Whether it made these commits or stashes, given children first, and of its own work alone."""

    def has_created(self, repository: Repository) -> bool:
        """Whether it cloned, initialised or added this work tree of the project."""

    def has_made(self, *paths: str) -> bool:
        """Whether it made these files or folders outside, and nobody else has changed them since."""


class NoOwnWork:
    """Without a session, or without a record of it."""

    def has_written(self, *files: str) -> bool:
        return False

    def has_committed(self, repository: Repository, *commits: str) -> bool:
        return False

    def has_created(self, repository: Repository) -> bool:
        return False

    def has_made(self, *paths: str) -> bool:
        return False


class Facts(Protocol):
    @property
    def owner(self) -> Owner: ...

    @property
    def home(self) -> str:
        """With symlinks resolved."""

    @property
    def project(self) -> str | None:
        """The work tree or directory that the session began in; never the home or above it."""

    @property
    def other_projects(self) -> OtherProjects:
        """Ask `core/projects.py` which project holds a path."""

    @property
    def session(self) -> str:
        """The one that makes the call, or nothing."""

    @property
    def own_work(self) -> OwnWork:
        """That session's."""

    @property
    def environment(self) -> Mapping[str, str]:
        """The variables that an agent's shell shares with us, such as HOME and TMPDIR.

        Database addresses are among them, without their credentials.
        """

    def is_set(self, variable: str, /) -> bool:
        """Whether the host's environment has it. Its value may be a secret."""

    @property
    def inherited_credentials(self) -> tuple[Credential, ...]:
        """Those in the host's environment. Cheap."""

    @property
    def credentials(self) -> tuple[Credential, ...]:
        """The live ones: those inherited, and those in the project's env files."""

    def credentials_in(self, path: str) -> tuple[Credential, ...]:
        """What showing this file would show. Any file may hold a copy of a live one."""

    @property
    def search_path(self) -> tuple[str, ...]:
        """The folders on the gate's PATH, with symlinks resolved."""

    def real_path(self, path: str) -> str:
        """With every symlink resolved. The path need not exist."""

    def file_type(self, path: str) -> FileType | None:
        """None if nothing is there. A final symlink is not followed."""

    def is_absent(self, path: str) -> bool:
        """Whether it is known that nothing is there, so that a write would make a new file."""

    def read_text(self, path: str) -> str | None:
        """A regular file's text; None if it is missing, unreadable or binary."""

    def matches(self, pattern: str) -> list[str]:
        """The existing paths that a shell glob matches. `**` crosses directories, hidden ones too."""

    def repository(self, path: str) -> Repository | None:
        """The work tree that holds `path`. Cheap: starts no process."""

    def default_branches(self, repository: Repository) -> frozenset[str]:
        """The branches that its remotes' HEADs name."""

    def git(self, repository: Repository, *arguments: str) -> str | None:
        """The output of a read-only git query, or None if it exits with an error."""

    def uncommitted(self, tree: WorkTree, since: str = "") -> Uncommitted:
        """What `git add` and `git commit` could take. The index is compared with `since`, or else HEAD."""

    def ignored(self, tree: WorkTree, *files: str) -> frozenset[str]:
        """Those that git's ignore rules match. They need not exist."""

    def leaks(self, push: Outgoing) -> list[Leak]:
        """The credentials that it would send, and that the remote does not have."""

    def unsaved(self, *paths: str) -> Unsaved:
        """What is unsaved at or under `paths`, leaving out what can be rebuilt."""

    def is_rebuildable(self, path: str) -> bool:
        """Whether it is, or lies in, something that a build, an install or a test run would make again."""

    def size_to_save(self, *files: str) -> int:
        """The bytes in these files, and in the versions of them that only git's index holds."""

    def restored_by_undo(self, request: UndoRequest, /) -> Mapping[str, str | None]:
        """The paths that `gatepost undo` would write, each with its target if it is a symlink."""
