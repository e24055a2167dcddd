"""A program that we have no entry for."""

from __future__ import annotations

from collections.abc import Callable

from gatepost.action import Kind
from gatepost.effects.call import Call
from gatepost.effects.options import Options
from gatepost.effects.programs.gate import look_for_gatepost
from gatepost.effects.programs.verbs import is_rehearsal, read_generally
from gatepost.effects.vocabulary import kind_of, words_of
from gatepost.paths import is_within
from gatepost.shell.values import is_known, show_command

_INTRODUCES_A_COMMAND = ("--", "exec", "run")
_ALSO_NOUNS = ("jobs", "service", "env", "script", "history", "file", "test", "task", "host", "alias")
_OUTPUTS = "-o -out --out --output --outfile --out-file --output-file"


def read_unlisted(call: Call, is_listed: Callable[[str], bool]) -> str | None:
    call.add(Kind.UNKNOWN_PROGRAM, call.name)
    look_for_gatepost(call)
    arguments = call.arguments
    for place, word in enumerate(arguments[:-1], 1):
        started = arguments[place].rpartition("/")[2]
        if word in _INTRODUCES_A_COMMAND and started not in _ALSO_NOUNS and is_listed(started):
            read_generally(call, arguments[:place])
            return call.run(arguments[place:])
    if not _resets_scratch(call):
        read_generally(call, arguments)
    if not is_rehearsal(arguments):
        _read_name(call)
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
    if "/" not in call.argv[0] and (kind_of(words) is Kind.DESTROY or "uninstall" in words):
        call.add(Kind.DESTROY, show_command(call.argv))
