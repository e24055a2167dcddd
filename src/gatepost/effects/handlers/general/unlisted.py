"""A program that we have no entry for."""

from __future__ import annotations

import re
from collections.abc import Mapping

from gatepost.core.action import Kind
from gatepost.core.projects import project_of
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.vocabulary import kind_of, words_of
from gatepost.effects.handlers.builders.verbs import Meaning, cli
from gatepost.effects.handlers.gatepost_cli import look_for_gatepost
from gatepost.effects.handlers.general.consoles import read_statements
from gatepost.effects.handlers.general.operands import read_paths
from gatepost.effects.handlers.general.reading import read_generally
from gatepost.effects.handlers.general.subcommands import is_rehearsal, shell_setup
from gatepost.effects.handlers.powershell import is_cmdlet, run_cmdlet
from gatepost.effects.shell.values import show_command

_INTRODUCES_A_COMMAND = ("--", "exec", "run")
_WRAPPED = (("git",), ("gh",))  # a first argument that can be nothing but a command
_ALSO_NOUNS = ("jobs", "service", "env", "script", "history", "file", "test", "task", "host", "alias")
_INSTALLED = ("/usr/", "/opt/", "/sbin/", "/bin/", "/scripts/")
# A vendor's prefix hides the verb: `db2idrop`, `tmpreaper`, `amrmtape`.
_DESTROYING_NAME = r"""(?x) (?:nuke|(?<!^s)wiper?|erase|eraser|reaper|shredder|destroyer|purger|killer)$
    | (?<!mine)sweeper$ | (?:\di?|db|[-_])drop$ | ^[a-z]{2,3}(?:delete|destroy|remove|purge)(?![dr])
    | (?<!mo)(?<!fo)(?<!te)(?:rm|del)(?:tape|user|vol|db|node|fs|snapshot|disk|fileset)$"""
_REBUILDABLE = frozenset({"cache", "caches", "unused"})
_LOOKS = ("list", "ls", "inspect", "status", "show", "explain", "version", "completion")


def as_unlisted(call: Call) -> str | None:
    call.add(Kind.UNKNOWN_PROGRAM, call.name)
    look_for_gatepost(call)
    arguments = call.arguments
    if call.argv[0][:1].isupper() and is_cmdlet(call.argv[0]):
        return run_cmdlet(call, call.name, arguments)
    if arguments[:1] in _WRAPPED:
        return call.run(arguments)
    for place, word in enumerate(arguments[:-1], 1):
        started = arguments[place].rpartition("/")[2]
        if word in _INTRODUCES_A_COMMAND and started not in _ALSO_NOUNS and call.has_handler(started):
            read_generally(call, arguments[:place])
            return call.run(arguments[place:])
    if not _resets_scratch(call):
        read_generally(call, arguments)
    if not is_rehearsal(arguments):
        _read_name(call)
        read_statements(call)
        read_paths(call)
    return shell_setup(arguments)


def mostly_unlisted(
    verbs: Mapping[str, Meaning],
    *,
    value_options: str = "",
    switches: str = "",
    dry_run: str = "",
    bundles: bool = True,
) -> Program:
    """An entry that knows only these usages. The rest, such as `exec`, are read as without it."""
    return cli(
        verbs,
        value_options=value_options,
        switches=switches,
        dry_run=dry_run,
        bundles=bundles,
        otherwise=lambda call, _: as_unlisted(call),
    )


def _resets_scratch(call: Call) -> bool:
    """A `reset` that names nothing is about the directory that it runs in."""
    words = [word for word in call.arguments if not word.startswith("-")]
    return (
        words == ["reset"]
        and call.state.cwd.startswith("/tmp/")
        and not project_of(call.state.cwd, call.facts)
    )


def _read_name(call: Call) -> None:
    """An installed `aws-nuke` or `k3s-uninstall.sh`. A script of the project's is read instead."""
    words = words_of(call.name)
    is_installed = "/" not in call.argv[0] or call.argv[0].startswith(_INSTALLED)
    first = "".join(call.arguments[:1])
    if (
        not is_installed
        or not _REBUILDABLE.isdisjoint(words)
        or first.lstrip("-").partition("-")[0] in _LOOKS
    ):
        return
    is_a_verb = kind_of(words) is Kind.DESTROY or {"uninstall", "killall"}.intersection(words)
    if is_a_verb or re.search(_DESTROYING_NAME, call.name):
        call.add(Kind.DESTROY, show_command(call.argv))
