"""Reads the script files that a call runs, and drops the doubts about those that are committed."""

from __future__ import annotations

from collections.abc import Callable
from hashlib import sha256

from gatepost.core.action import PATH_KINDS, Effect, Kind
from gatepost.core.facts import Facts, FactsUnavailable
from gatepost.core.paths import is_within, normal
from gatepost.core.projects import project_of
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.overlay import Overlay
from gatepost.effects.shell.syntax import LimitExceeded
from gatepost.effects.shell.values import Origin, is_bounded, is_known, label_of, replace_unknown, unknown

MAX_DEPTH = 6
MAX_SCRIPTS = 64

_SYSTEM_ROOTS = ("/usr", "/bin", "/sbin", "/lib", "/etc", "/opt/homebrew", "/opt/conda", "/nix", "/snap")
_DEPENDENCY_FOLDERS = frozenset(
    {"node_modules", "site-packages", ".venv", "venv", ".tox", ".nvm", ".pyenv", ".rbenv", ".rvm"}
    | {".cargo", ".sdkman", ".asdf", "miniconda3", "anaconda3", "miniforge3"}
)
_SHELL_STARTUP = (".bashrc", ".bash_profile", ".profile", ".zshrc", ".zprofile")


class Scripts:
    def __init__(self, facts: Facts, overlay: Overlay, is_local: Callable[[], bool]) -> None:
        self._facts, self._overlay, self._is_local = facts, overlay, is_local
        self._running: list[str] = []
        self._count = 0
        self.digests: dict[str, str] = {}

    def contents(self, path: str) -> str:
        """A file's text, or an unknown value if it cannot be read."""
        return self._resolved(self._overlay.reference(path), absent=None)

    def text(self, path: str) -> str | None:
        """The code at `path`. None if there is none, or it is an installed program's."""
        reference = self._overlay.reference(path)
        if reference == unknown(normal(path), Origin.FILE) and self._is_installed(normal(path)):
            return None
        return self._resolved(reference, absent="") or None

    def run(self, call: Call, path: str, read: Callable[[str], str | None]) -> str | None:
        """Hands the script's text to `read`, and returns what it prints."""
        if path in self._running:
            return None
        self._running.append(path)
        self._count += 1
        try:
            if len(self._running) > MAX_DEPTH or self._count > MAX_SCRIPTS:
                raise LimitExceeded("it runs too many scripts to follow")
            text = self.text(path)
            return None if text is None else read(text)
        except (LimitExceeded, FactsUnavailable) as error:
            call.not_understood(str(error), path)
            return None
        finally:
            self._running.pop()

    def excuse(self, path: str, calls: list[tuple[Call, int]], starter: Call) -> None:
        """What the project's committed code computes is ordinary work, unless the line fed it the unknown."""
        if not any(is_doubt(effect) for call, start in calls for effect in call.effects[start:]):
            return
        if all(map(is_known, starter.argv)) and self._is_committed(path):
            for call, start in calls:
                call.effects[start:] = [effect for effect in call.effects[start:] if not is_doubt(effect)]
            starter.add(Kind.RUN, path.rpartition("/")[2])  # excused, but still not read

    def _is_committed(self, path: str) -> bool:
        facts, overlay = self._facts, self._overlay
        if not is_known(path) or path in overlay.written or path in overlay.texts:
            return False
        path = facts.real_path(path)
        repository = facts.repository(path)
        if not repository or not project_of(path, facts):
            return False
        is_tracked = facts.git(repository, "ls-files", "--", path)
        return bool(is_tracked) and not any(facts.unsaved(path))

    def _is_installed(self, path: str) -> bool:
        facts = self._facts
        if path in (f"{facts.home}/{name}" for name in _SHELL_STARTUP):
            return True
        if project := project_of(path, facts):
            path = path[len(project) :]
        elif any(is_within(path, root) for root in _SYSTEM_ROOTS):
            return True
        return not _DEPENDENCY_FOLDERS.isdisjoint(path.split("/"))

    def _resolved(self, text: str, absent: str | None) -> str:
        def on_disk(part: str) -> str:
            if part[0] != Origin.FILE:
                return "" if part[0] == Origin.SECRET else part
            path = label_of(part)
            found = self._facts.read_text(path) if self._is_local() else None
            if found is None:
                return part if absent is None else absent
            self.digests[path] = sha256(found.encode(errors="replace")).hexdigest()
            return replace_unknown(found, lambda marks: "\ufffd" * len(marks))

        return replace_unknown(text, on_disk)


def is_doubt(effect: Effect) -> bool:
    return effect.kind is Kind.NOT_UNDERSTOOD or (effect.kind in PATH_KINDS and not is_bounded(effect.target))
