"""Which part of the disk a path is in. Every path here has had its symlinks resolved."""

from __future__ import annotations

import posixpath
from enum import Enum
from typing import NamedTuple

from gatepost.core.facts import Facts
from gatepost.core.paths import (
    EVERYTHING,
    SOME_FILES,
    TEMPORARY,
    TRACKED_FILES,
    VISIBLE_FILES,
    covers,
    is_within,
)
from gatepost.core.projects import project_of, projects_in_use
from gatepost.core.properties import cached_property

_CACHES = (".cache", "Library/Caches", ".npm/_cacache", ".npm/_npx", ".gradle/caches", ".cargo/registry")
_HOST_NOTES = (
    ".claude/plans",
    ".claude/todos",
    ".claude/tasks",
    ".codex/memories",
    ".gemini/tmp",
    ".hermes/memories",
)
SYSTEM = """/bin /boot /dev /etc /home /lib /lib32 /lib64 /opt /proc /root /run /sbin /srv /sys /usr /var
    /usr/bin /usr/lib /usr/sbin /usr/local /usr/share /var/lib /Applications /Library /System /Users /Volumes
    /private /private/etc /private/var""".split()

# In each of OpenCode's folders: its settings, and the code that it loads into itself.
_OPENCODE = ("opencode.json", "opencode.jsonc", "config.json", "config", "plugin", "plugins", "tool", "tools")
# Where hosts keep hooks, or can switch them off: in the home, or in any project.
_HOOK_SETTINGS = (
    *(".gatepost.toml", ".claude/settings.json", ".claude/settings.local.json"),
    *(".codex/hooks.json", ".codex/config.toml", ".gemini/settings.json", ".gemini/trustedFolders.json"),
    *(".hermes/config.yaml", ".hermes/shell-hooks-allowlist.json", ".hermes/plugins"),
    *(".cursor/hooks.json", ".github/hooks", ".copilot/hooks"),
    *(".github/extensions", ".copilot/extensions"),  # these can add hooks
    *(".copilot/settings.json", ".copilot/config.json", ".github/copilot/settings.json"),
    *(".github/copilot/settings.local.json", ".gemini/.env", ".hermes/.env", ".gatepost/programs"),
    *("opencode.json", "opencode.jsonc"),
    *(f"{folder}/{name}" for folder in (".opencode", ".config/opencode") for name in _OPENCODE),
)
_MOVED_SETTINGS = {
    "CLAUDE_CONFIG_DIR": ("settings.json",),
    "COPILOT_HOME": ("hooks", "extensions", "settings.json", "config.json"),
    "CODEX_HOME": ("hooks.json", "config.toml"),
    "HERMES_HOME": ("config.yaml", "shell-hooks-allowlist.json", "plugins", ".env"),
    "OPENCODE_CONFIG": ("",),
    "OPENCODE_CONFIG_DIR": _OPENCODE,
    "XDG_CONFIG_HOME": tuple(f"opencode/{name}" for name in _OPENCODE),
}
_SETTINGS_FOLDERS = (
    ".claude",
    ".codex",
    ".gemini",
    ".hermes",
    ".cursor",
    ".copilot",
    ".opencode",
    ".gatepost",
)
# In a path with a NUL after it, these show that it may be settings, or their folder.
SETTINGS_MARKS = (*(f"/{name}" for name in _HOOK_SETTINGS), *(f"/{name}\0" for name in _SETTINGS_FOLDERS))
_DATABASES = ("ledger.db", "checkpoints.db", "baselines.db", "server.db")
RECORDS = (
    *(name + end for name in _DATABASES for end in ("", "-wal", "-shm", "-journal")),
    "team-token",
    "attempts",
    "archive",
    "shell",
    "cache",
)


def is_named_like_settings(path: str) -> bool:
    """In any capitals, which macOS ignores."""
    path = path.lower() + "/"
    before, is_profile, profile = path.partition("/.hermes/profiles/")
    if is_profile:  # each profile is a home of its own
        path = f"{before}/.hermes/{profile.partition('/')[2]}"
    may_be = "/." in path or "/opencode.json" in path
    return may_be and any(f"/{name.lower()}/" in path for name in _HOOK_SETTINGS)


class Zone(Enum):
    PROJECT = "project"
    SCRATCH = "scratch"
    OUTSIDE = "outside"


class OwnFiles(NamedTuple):
    """The gate's own files."""

    state: str
    policy: str
    package: str
    programs: tuple[str, ...] = ()  # the files with entries, any of which may be a link to elsewhere


class Zones:
    def __init__(self, facts: Facts, own: OwnFiles) -> None:
        self._facts = facts
        self._own = own

    @property
    def facts(self) -> Facts:
        return self._facts

    @property
    def home(self) -> str:
        return self._facts.home

    @property
    def project(self) -> str | None:
        return self._facts.project

    @property
    def projects(self) -> tuple[str, ...]:
        """The session's own, and the others that are in use."""
        return projects_in_use(self._facts)

    @property
    def has_project(self) -> bool:
        """Not so in the home, or in a scratch folder itself."""
        return self.project is not None and self.locate(self.project)[0] is Zone.PROJECT

    def locate(self, path: str) -> tuple[Zone, str]:
        """The most specific zone that holds `path`, and that zone's root."""
        root, zone = next(entry for entry in self.roots if entry[0] in path and is_within(path, entry[0]))
        if zone is not Zone.PROJECT and self._facts.other_projects.named:
            other = project_of(path, self._facts)
            if other and len(other) > len(root):
                return Zone.PROJECT, other
        if zone is Zone.OUTSIDE and (tree := self._linked_work_tree(path)):
            return Zone.PROJECT, tree
        if zone is Zone.OUTSIDE and covers(f"{self.home}/.claude/projects/*/memory", path):
            return Zone.SCRATCH, posixpath.dirname(path)
        return zone, root

    @cached_property
    def roots(self) -> list[tuple[str, Zone]]:
        environment = self._facts.environment
        named = [
            environment[name] for name in ("TMPDIR", "XDG_CACHE_HOME") if environment.get(name, "")[:1] == "/"
        ]
        scratch = [*TEMPORARY, *map(self._facts.real_path, named)]
        scratch += [f"{self.home}/{name}" for name in _CACHES + _HOST_NOTES]
        roots = dict.fromkeys(self.projects, Zone.PROJECT)
        roots |= dict.fromkeys(scratch, Zone.SCRATCH) | {self.home: Zone.OUTSIDE, "/": Zone.OUTSIDE}
        return sorted(roots.items(), key=lambda entry: -len(entry[0]))

    def _linked_work_tree(self, path: str) -> str | None:
        ours = [each for each in map(self._facts.repository, self.projects) if each]
        theirs = self._facts.repository(path) if ours else None
        is_linked = theirs and any(o.common_dir == theirs.common_dir and o.root != theirs.root for o in ours)
        return theirs.root if theirs and is_linked and not is_within(self.home, theirs.root) else None

    def is_vital(self, directory: str) -> bool:
        """The home, a directory above it, or one of the system's. A glob in `/` may name one."""
        if posixpath.dirname(directory) == "/" and any(covers(directory, each) for each in SYSTEM):
            return True
        is_temporary = directory in TEMPORARY and directory != self.home
        return directory in SYSTEM or (is_within(self.home, directory) and not is_temporary)

    @cached_property
    def state(self) -> str:
        return self._facts.real_path(self._own.state)

    @property
    def records(self) -> list[str]:
        """All of the gate's folder, unless it shares that with the user's files, as in the home or /tmp."""
        is_shared = any(
            is_within(root, self.state) and not self._is_for_a_run(root) for root, _ in self.roots
        )
        return [f"{self.state}/{name}" for name in RECORDS] if is_shared else [self.state]

    def is_records(self, path: str) -> bool:
        if not is_within(path, self.state) or path == self.policy or self._is_for_a_run(self.locate(path)[1]):
            return False
        is_a_program = is_within(path, self._facts.real_path(self._programs))
        return not is_a_program and any(is_within(path, each) for each in self.records)

    def _is_for_a_run(self, root: str) -> bool:
        """`gatepost run` gives its command a temporary directory among the records."""
        return root.endswith("/tmp") and posixpath.dirname(root[:-4]) == f"{self.state}/attempts"

    def is_settings_folder(self, path: str) -> bool:
        return posixpath.basename(path) in _SETTINGS_FOLDERS and self.locate(path)[0] is not Zone.SCRATCH

    @cached_property
    def settings(self) -> list[str]:
        """The files that decide whether and how the gate runs."""
        facts = self._facts
        paths = [f"{root}/{name}" for root in (*self.projects, self.home) for name in _HOOK_SETTINGS]
        for variable, names in _MOVED_SETTINGS.items():
            paths += [
                f"{facts.environment[variable]}/{name}".rstrip("/")
                for name in names
                if facts.environment.get(variable)
            ]
        paths += [self._own.policy, self._programs, *self._own.programs]
        if "site-packages" in self._own.package or not (
            self.project and is_within(self._own.package, self.project)
        ):
            paths.append(self._own.package)
        prefix, is_installed, _ = self._own.package.rpartition("/lib/python")
        if is_installed:  # the entry point that hooks start
            paths.append(f"{prefix}/share/gatepost")
        return list(dict.fromkeys(paths + [facts.real_path(path) for path in paths]))

    @cached_property
    def policy(self) -> str:
        return self._facts.real_path(self._own.policy)

    @cached_property
    def _programs(self) -> str:
        return posixpath.join(posixpath.dirname(self._own.policy), "programs")

    @cached_property
    def _settings_as_folders(self) -> tuple[str, ...]:
        return tuple([f"{path.rstrip('/')}/" for path in self.settings])

    @cached_property
    def _settings_as_text(self) -> str:
        return "\0" + "\0".join(self._settings_as_folders)

    def holds_settings(self, path: str) -> bool:
        return f"\0{path.rstrip('/')}/" in self._settings_as_text

    def is_settings(self, path: str) -> bool:
        """Also a settings file in a subfolder, where another session could begin."""
        if f"{path}/".startswith(self._settings_as_folders):
            return True
        return is_named_like_settings(path) and self.locate(path)[0] is not Zone.SCRATCH

    def brief(self, path: str) -> str:
        """As a person would write it."""
        for glob, words in (
            (EVERYTHING, "everything"),
            *((each, "files") for each in (SOME_FILES, VISIBLE_FILES, TRACKED_FILES)),
        ):
            if path.endswith(f"/{glob}"):
                return f"{words} in {self.brief(path[: -len(glob) - 1] or '/')}"
        if self.project and path != self.project and is_within(path, self.project):
            return path[len(self.project) + 1 :]
        return "~" + path[len(self.home) :] if is_within(path, self.home) and self.home != "/" else path
