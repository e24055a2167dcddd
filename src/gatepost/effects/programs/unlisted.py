"""A program that we have no entry for."""

from __future__ import annotations

import re
from collections.abc import Callable

from gatepost.action import Kind
from gatepost.effects.call import Call
from gatepost.effects.options import Options
from gatepost.effects.programs.gate import look_for_gatepost
from gatepost.effects.programs.verbs import is_rehearsal, read_generally
from gatepost.effects.vocabulary import KIND_OF_WORD, kind_of, words_of
from gatepost.paths import is_within
from gatepost.shell.values import is_known, show, show_command

_INTRODUCES_A_COMMAND = ("--", "exec", "run")
_ALSO_NOUNS = ("jobs", "service", "env", "script", "history", "file", "test", "task", "host", "alias")
_STATEMENTS = "-e -c -q --execute --exec --eval --command --cmd --sql --statement --alter"
_QUOTED = r"""["][^"]*["]|'[^']*'"""
_CALLED = r"\b(\w+)!?\("
_OF_LISTS = ("drop", "clear", "empty", "reset", "flush", "remove", "truncate")
_CONSOLES = ("shell", "sql", "ctl", "adm", "admin", "Cli.sh", "rman")
_OUTPUTS = "-o -out --out --output --outfile --out-file --output-file"


def read_unlisted(call: Call, is_listed: Callable[[str], bool]) -> str | None:
    call.add(Kind.UNKNOWN_PROGRAM, call.name)
    look_for_gatepost(call)
    arguments = call.arguments
    if call.argv[0][0].isupper():
        from gatepost.effects.code.powershell import is_cmdlet, run_cmdlet

        if is_cmdlet(call.argv[0]):
            return run_cmdlet(call, call.name, arguments)
    for place, word in enumerate(arguments[:-1], 1):
        started = arguments[place].rpartition("/")[2]
        if word in _INTRODUCES_A_COMMAND and started not in _ALSO_NOUNS and is_listed(started):
            read_generally(call, arguments[:place])
            return call.run(arguments[place:])
    if not _resets_scratch(call):
        read_generally(call, arguments)
    if not is_rehearsal(arguments):
        _read_name(call)
        _read_statements(call)
        for path in Options(arguments, _OUTPUTS, bundles=False).values(_OUTPUTS):
            if is_known(path) and ("/" in path or "." in path) and not any(mark in path for mark in ":={"):
                call.write(path, append=call.overlay.is_directory(call.path(path)))
    return None


def _resets_scratch(call: Call) -> bool:
    """A `reset` that names nothing is about the directory that it runs in."""
    words = [word for word in call.arguments if not word.startswith("-")]
    cwd, project = call.state.cwd, call.facts.project
    return words == ["reset"] and cwd.startswith("/tmp/") and not (project and is_within(cwd, project))


def _read_name(call: Call) -> None:
    """An installed `aws-nuke` or `k3s-uninstall.sh`. A script of the project's is read instead."""
    words = words_of(call.name)
    is_installed = "/" not in call.argv[0] or call.argv[0].startswith(("/usr/", "/opt/", "/sbin/", "/bin/"))
    if is_installed and (kind_of(words) is Kind.DESTROY or {"uninstall", "killall"}.intersection(words)):
        call.add(Kind.DESTROY, show_command(call.argv))


def _read_statements(call: Call) -> None:
    """A console takes its verbs in one string, `-e 'destroy region'` or `-e 'rm(path)'`, or on its input."""
    texts = Options(call.arguments, _STATEMENTS, bundles=False).values(_STATEMENTS)
    if call.name.endswith(_CONSOLES) or call.arguments[:1] in (("shell",), ("console",), ("sql",)):
        texts.append(call.stdin or "")
    for statement in ";".join(texts).replace("\n", ";").split(";"):
        verb, _, operand = statement.strip().partition(" ")
        called = [
            name for name in re.findall(_CALLED, re.sub(_QUOTED, "", statement)) if name not in _OF_LISTS
        ]
        kinds = [KIND_OF_WORD.get(verb.lower()) if operand else None, *map(kind_of, map(words_of, called))]
        if Kind.DESTROY in kinds:
            call.add(Kind.DESTROY, f"{call.name}: {show(statement.strip())}")
