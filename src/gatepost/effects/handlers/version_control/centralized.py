"""Version control with one central repository, where a commit changes the server at once."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import Meaning, Subcommand, note, with_flag

_SVN_VALUE_OPTIONS = (
    "-m --message -F --file -r --revision --depth --username --password --config-dir --config-option"
)
_CVS_VALUE_OPTIONS = "-d -e -s -T -z"


def _is_a_url(word: str) -> bool:
    return "://" in word or word.startswith("^/")


def commits_to_a_url(which: slice, otherwise: Meaning = Kind.RUN) -> Subcommand:
    """Subversion commits at once if one of these operands is a URL."""

    def subcommand(call: Call, rest: list[str]) -> str | None:
        if any(map(_is_a_url, Options(rest, _SVN_VALUE_OPTIONS).operands[which])):
            note(call, Kind.REMOTE_CHANGE)
            return None
        return with_flag("--force", otherwise)(call, rest)

    return subcommand


def cvs(call: Call, *, program: Program) -> str | None:
    """The same letter means one thing before the command and another after it."""
    options = Options(call.arguments, _CVS_VALUE_OPTIONS, in_order=True)
    before = call.arguments[: len(call.arguments) - len(options.operands)]
    if before and options.operands:
        return None if options.has("-n -H") else call.run((call.name, *options.operands))
    return program(call)
