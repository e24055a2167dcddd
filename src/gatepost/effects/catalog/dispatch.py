"""Finds the handler for a command's program, and calls it."""

from __future__ import annotations

from functools import lru_cache
from importlib import import_module

from gatepost.core.action import Kind
from gatepost.core.paths import is_glob, is_within, normal
from gatepost.effects.catalog.explained import is_explained
from gatepost.effects.catalog.index import FAMILIES
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.databases import check_database
from gatepost.effects.handlers.disclosure import follow_credentials
from gatepost.effects.handlers.general.unlisted import as_unlisted
from gatepost.effects.handlers.lifecycle import follow_lifecycle
from gatepost.effects.handlers.shells import run_executable
from gatepost.effects.shell.values import Origin, is_known, label_of, show, unknown_parts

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
_known: dict[str, Program] = {}


def has_handler(name: str) -> bool:
    return _find_program(name) is not None


def _find_program(name: str) -> Program | None:
    if name not in _known and (family := _family_of(name)):
        for names, program in import_module(f"gatepost.effects.{family}").PROGRAMS.items():
            _known.update(dict.fromkeys(names.split(), program))
    return _known.get(name)


@lru_cache(maxsize=1024)
def _family_of(name: str) -> str | None:
    word = f" {name} "
    return next((family for family, names in FAMILIES.items() if word in names), None)


def dispatch(call: Call) -> str | None:
    """A command counts as running code, unless it is known to do no more than its entry reports."""
    printed = follow_credentials(call, follow_lifecycle(call, _handle(call)))
    check_database(call)
    if not call.is_opaque and not is_explained(call):
        call.add(Kind.RUN, call.name)
    return printed


def _handle(call: Call) -> str | None:
    if not is_known(call.name) or (is_glob(call.name) and call.name not in ("[", "[[")):
        return _computed(call)
    program = _entry(call.name)
    if "/" in call.argv[0]:
        return _by_path(call, program)
    return (program or _unlisted)(call)


def _entry(name: str) -> Program | None:
    """Also under a version (`python3.12`), and in the capitals that macOS ignores."""
    plain = name.lower().removesuffix(".exe")
    return _find_program(name) or _find_program(plain) or _find_program(plain.rstrip("0123456789.-"))


def _by_path(call: Call, program: Program | None) -> str | None:
    call.spellings.append((call.name, *call.arguments))
    path = call.path(call.argv[0])
    if not is_known(path):
        return (program or _computed)(call)
    if path.startswith(_INIT_SCRIPTS):
        return call.run(("service", call.name, *call.arguments))
    if (other := _other_name(call, path)) != call.name and _entry(other):
        call.run((other, *call.arguments))
    if _family_of(call.name) in _HAVE_NAMESAKES and _is_in_project(call, path):
        program = None
    printed = run_executable(call)
    return (program or _unlisted)(call) or printed


def _is_in_project(call: Call, path: str) -> bool:
    project = call.facts.project
    return call.is_local and project is not None and is_within(call.facts.real_path(path), project)


def _other_name(call: Call, path: str) -> str:
    """The name of the program that `path` links to, or that the line copied there."""
    parts = unknown_parts(call.overlay.reference(path))
    source = label_of(parts[0]) if len(parts) == 1 and parts[0][0] == Origin.FILE else normal(path)
    return (call.facts.real_path(source) if call.is_local else source).rpartition("/")[2]


def _computed(call: Call) -> str | None:
    word = call.argv[0]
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


def _unlisted(call: Call) -> str | None:
    return as_unlisted(call)
