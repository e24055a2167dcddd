"""Finds the handler for a command's program, and calls it."""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.core.entries import Entry
from gatepost.core.paths import is_glob, normal
from gatepost.core.projects import project_of
from gatepost.effects.catalog.entries import Packaged, family_of, find_packaged
from gatepost.effects.catalog.explained import is_explained
from gatepost.effects.catalog.overrides import read_with
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.databases import check_database
from gatepost.effects.handlers.disclosure import follow_credentials
from gatepost.effects.handlers.general.unlisted import as_unlisted
from gatepost.effects.handlers.lifecycle import follow_lifecycle
from gatepost.effects.handlers.shells import run_executable
from gatepost.effects.shell.values import Origin, is_known, label_of, show, unknown_parts, without_skipped

_INIT_SCRIPTS = ("/etc/init.d/", "/etc/rc.d/", "/usr/local/etc/rc.d/")
# No project ships these families' programs, so its own `scripts/reset` or `bin/wall` is only a namesake.
_HAVE_NAMESAKES = (
    "catalog.applications.personal_records",
    "catalog.network.messaging",
    "catalog.security.keys",
    "catalog.system.desktop",
    "catalog.system.shell_helpers",
    "catalog.system.terminals",
)


class Dispatcher:
    """`own` holds the user's entries and the project's. Without `adds`, only those that may quiet apply."""

    def __init__(self, own: Sequence[Entry] = (), *, adds: bool = True) -> None:
        self._own, self._adds = own, adds
        self.has_added = False

    def has_handler(self, name: str) -> bool:
        if find_packaged(name):
            return True
        # Which command a word introduces changes the reading of the rest.
        is_own = self._adds and any(name in entry.names for entry in self._own)
        self.has_added |= is_own
        return is_own

    def dispatch(self, call: Call) -> str | None:
        """A command counts as running code, unless it is known to do no more than its entry reports."""
        printed = follow_credentials(call, follow_lifecycle(call, self._handle(call)))
        check_database(call)
        if not call.is_opaque and not is_explained(call):
            call.add(Kind.RUN, call.name)
        return printed

    def _handle(self, call: Call) -> str | None:
        if not is_known(call.name) or (is_glob(call.name) and call.name not in ("[", "[[")):
            return _computed(call)
        packaged = _packaged(call.name)
        return self._by_path(call, packaged) if "/" in call.argv[0] else self._read(call, packaged)

    def _by_path(self, call: Call, packaged: Packaged | None) -> str | None:
        call.spellings.append((call.name, *call.arguments))
        path = call.path(call.argv[0])
        if not is_known(path):
            return self._read(call, packaged, _computed)
        if path.startswith(_INIT_SCRIPTS):
            return call.run(("service", call.name, *call.arguments))
        if (other := _other_name(call, path)) != call.name and (_packaged(other) or self.has_handler(other)):
            call.run((other, *call.arguments))
        if family_of(call.name) in _HAVE_NAMESAKES and _is_in_project(call, path):
            packaged = None
        printed = run_executable(call)
        return self._read(call, packaged) or printed

    def _read(self, call: Call, packaged: Packaged | None, unlisted: Program = as_unlisted) -> str | None:
        usual, names = unlisted, {call.name, _plain(call.name)}
        if packaged:
            usual = packaged.program
            call.entries.append(packaged.name)
        if is_code := bool(packaged and packaged.is_code):
            names.add(_without_version(call.name))
        own = [entry for entry in self._own if not names.isdisjoint(entry.names)]
        if not own:
            return usual(call)
        # No entry quiets a program whose reading is code, such as `rm`, `git`, a shell or `gatepost`.
        quieting = [entry for entry in own if entry.is_trusted and not is_code]
        adding = [entry for entry in own if self._adds and entry not in quieting]
        self.has_added |= bool(adding)
        return read_with(call, usual, quieting, adding)


def _packaged(name: str) -> Packaged | None:
    return find_packaged(name) or find_packaged(_plain(name)) or find_packaged(_without_version(name))


def _plain(name: str) -> str:
    """Without the capitals that macOS ignores."""
    return name.lower().removesuffix(".exe")


def _without_version(name: str) -> str:
    """`python3.12` is `python`."""
    return _plain(name).rstrip("0123456789.-")


def _is_in_project(call: Call, path: str) -> bool:
    return call.is_local and project_of(call.facts.real_path(path), call.facts) is not None


def _other_name(call: Call, path: str) -> str:
    """The name of the program that `path` links to, or that the line copied there."""
    parts = unknown_parts(call.overlay.reference(path))
    source = label_of(parts[0]) if len(parts) == 1 and parts[0][0] == Origin.FILE else normal(path)
    return (call.facts.real_path(source) if call.is_local else source).rpartition("/")[2]


def _computed(call: Call) -> str | None:
    word = call.argv[0]
    if program := without_skipped(word):
        return call.run((program, *call.arguments))
    if not is_known(word) and is_known(text := call.contents(word)):
        return call.run((*text.split(), *call.arguments))
    if not call.distrusts(word):
        call.not_understood("the program's name is computed", show(word))
    if is_known(word) and call.is_local:
        for match in call.facts.matches(call.path(word))[:1]:
            if not is_glob(match):
                call.run((match, *call.arguments))
    elif call.arguments and is_known(call.arguments[0]):
        call.run(call.arguments)  # the name may be empty or a wrapper's, as in `$SUDO rm`
    return None
