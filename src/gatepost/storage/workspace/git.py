"""Asks git questions without running anything that a repository's configuration names.

The agent can write that configuration, and even `git status` would obey it before any verdict.
"""

from __future__ import annotations

import copy
import os
import subprocess
import time
from collections.abc import Iterable, Mapping, Sequence
from subprocess import CompletedProcess

from gatepost.core.facts import FactsUnavailable

SECONDS_ALLOWED = 8.0  # for all queries together, well inside a host's deadline

_INHERITED = ("HOME", "XDG_CONFIG_HOME")  # they lead to the user's own ignore rules
_ENVIRONMENT = {
    "LC_ALL": "C",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_ALLOW_PROTOCOL": "",  # a partial clone would fetch, through a command of its choice
    "GIT_NO_LAZY_FETCH": "1",
}
_SETTINGS = (
    "core.fsmonitor=",
    "core.hooksPath=/dev/null",
    "diff.autoRefreshIndex=false",  # it writes the index, optional locks or not
    "diff.submodule=short",
    "log.showSignature=false",
    "gpg.program=",
    "gpg.ssh.program=",
    "gpg.x509.program=",
)

# To see if a submodule is dirty, git starts again inside it, with filters that we have not turned off.
_NO_SUBMODULES = "--ignore-submodules=dirty"
_PLAIN_DIFF = ("--no-ext-diff", "--no-textconv", _NO_SUBMODULES)
_OPTIONS = {
    "status": (_NO_SUBMODULES,),
    "blame": ("--no-textconv",),
    **dict.fromkeys(("diff", "diff-files", "diff-index", "diff-tree", "log", "show"), _PLAIN_DIFF),
}
# Status 1 means that these found nothing. From any other, it must not pass for a clean tree.
_SEARCHES = ("check-ignore", "grep")


class Git:
    """Read-only queries that share one allowance of time."""

    def __init__(self, environ: Mapping[str, str], seconds: float | None = None) -> None:
        # A relative entry would find a `git` that the project supplies.
        search_path = os.pathsep.join(filter(os.path.isabs, environ.get("PATH", "").split(os.pathsep)))
        inherited = {name: environ[name] for name in _INHERITED if name in environ}
        self._environment = {**inherited, **_ENVIRONMENT, "PATH": search_path or os.defpath}
        self._seconds = self._seconds_left = seconds or SECONDS_ALLOWED
        self._filters_off: dict[str, list[str]] = {}

    def with_directory(self, git_directory: str) -> Git:
        """For a work tree that has none of its own."""
        other = copy.copy(self)
        other._environment, other._filters_off = {**self._environment, "GIT_DIR": git_directory}, {}
        return other

    def output(self, root: str, *arguments: str) -> str | None:
        """None if git exits with an error."""
        result = self._query(root, arguments)
        if result.returncode < 0:  # killed, which is no answer
            _checked(result)
        return None if result.returncode else os.fsdecode(result.stdout)

    def records(self, root: str, *arguments: str, feed: Iterable[str] = ()) -> list[str]:
        """The NUL-separated output of a query that has to work. `feed` goes to its input likewise."""
        return _split(self.data(root, *arguments, feed=os.fsencode("".join(f"{item}\0" for item in feed))))

    def data(self, root: str, *arguments: str, feed: bytes) -> bytes:
        """The raw output of a query that has to work."""
        return _checked(self._query(root, arguments, feed), arguments[0] in _SEARCHES)

    def filters(self, root: str) -> set[str]:
        """The names of those that are configured."""
        return {setting.removeprefix("filter.").rpartition(".")[0] for setting in self._without_filters(root)}

    def _without_filters(self, root: str) -> list[str]:
        if root not in self._filters_off:
            self._filters_off[root] = self._turn_filters_off(root)
        return self._filters_off[root]

    def _query(self, root: str, arguments: Sequence[str], feed: bytes = b"") -> CompletedProcess[bytes]:
        command, *rest = arguments
        options = [word for setting in (*_SETTINGS, *self._without_filters(root)) for word in ("-c", setting)]
        if command != "check-ignore":  # it takes plain names already, and rejects the option
            options.append("--literal-pathspecs")
        return self._run(root, [*options, command, *_OPTIONS.get(command, ()), *rest], feed)

    def _turn_filters_off(self, root: str) -> list[str]:
        """Git has no switch for this, so each filter's settings are emptied by name."""
        # A listing always succeeds, so this first query also shows up a git that only fails.
        listed = _split(_checked(self._run(root, ["config", "-z", "--name-only", "--list"])))
        names = [name for name in listed if name.startswith("filter.")]
        if any("=" in name for name in names):  # `-c` would cut the name there
            raise FactsUnavailable(f"{root} has a git filter that cannot be turned off")
        return [f"{name}=" for name in names]

    def _run(self, root: str, arguments: Sequence[str], feed: bytes = b"") -> CompletedProcess[bytes]:
        started = time.monotonic()
        try:
            return subprocess.run(
                ["git", "--no-pager", "-C", root, "--work-tree=.", *arguments],
                input=feed,
                capture_output=True,
                env=self._environment,
                timeout=self._seconds_left,
            )
        except subprocess.TimeoutExpired:
            raise FactsUnavailable(f"git took over {self._seconds:g} seconds in {root}") from None
        except (OSError, ValueError) as error:
            raise FactsUnavailable(f"git could not be started: {error}") from None
        finally:
            self._seconds_left -= time.monotonic() - started


def _split(output: bytes) -> list[str]:
    return os.fsdecode(output).split("\0")[:-1]


def _checked(result: CompletedProcess[bytes], is_search: bool = False) -> bytes:
    if result.returncode and not (is_search and result.returncode == 1):
        cause = result.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise FactsUnavailable(f"git failed: {cause or f'status {result.returncode}'}")
    return result.stdout
