"""A program that we have no entry for."""

from __future__ import annotations

from collections.abc import Callable

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.programs.gate import look_for_gatepost
from gatepost.effects.programs.verbs import is_rehearsal, read_generally
from gatepost.effects.vocabulary import kind_of, words_of
from gatepost.shell.values import show_command

_INTRODUCES_A_COMMAND = ("--", "exec", "run")


def read_unlisted(call: Call, find_program: Callable[[str], Program | None]) -> str | None:
    call.add(Kind.UNKNOWN_PROGRAM, call.name)
    look_for_gatepost(call)
    arguments = call.arguments
    for place, word in enumerate(arguments[:-1], 1):
        if word in _INTRODUCES_A_COMMAND and find_program(arguments[place].rpartition("/")[2]):
            read_generally(call, arguments[:place])
            return call.run(arguments[place:])
    read_generally(call, arguments)
    # An installed `aws-nuke` or `delete-cluster`. A script of the project's is read instead.
    is_installed = "/" not in call.argv[0] and not is_rehearsal(arguments)
    if is_installed and kind_of(words_of(call.name)) is Kind.DESTROY:
        call.add(Kind.DESTROY, show_command(call.argv))
    return None
