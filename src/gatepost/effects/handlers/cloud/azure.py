"""Microsoft's cloud. A command takes no operands, so its verb is the last word before the options."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, ROUTINE, kind_of, words_of
from gatepost.effects.handlers.builders.platforms import (
    over_ssh,
    subcommand_words,
)
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.general.reading import read_verb
from gatepost.effects.shell.values import is_known, show

_SWITCHES = "--only-show-errors --version"
_ALSO_READS = frozenset(
    """exist browse url logs log what if export test name usage stats summarize filter monitor output quotas
    who result tunnel proxy evaluate calculate""".split()
)
_SECRET_GROUPS = ("keys", "admin-key", "query-key", "connection-string", "shared-key", "secretvalue")
_SECRET_ENDINGS = tuple(
    """-key -keys -access-token -connection-string -connection-strings -credential -secret -secrets
    -publishing-credentials -publishing-profiles list-credentials admin-credentials""".split()
)


def command(call: Call, rest: list[str]) -> None:
    words = subcommand_words(rest, switches=_SWITCHES)
    first = rest.index(words[0]) if words else 0
    end = next((n for n, word in enumerate(rest) if n > first and word[:1] == "-"), len(rest))
    *groups, verb = rest[first:end] if words else [""]
    parts = words_of(verb)
    if not groups:
        return
    if not is_known(verb):
        call.not_understood("its subcommand is computed", show(verb))
    elif verb not in KIND_OF_WORD and "-" not in verb and (earlier := read_verb(groups[1:])):
        note(call, Kind.REMOTE_CHANGE if earlier in (Kind.RUN, Kind.NETWORK_WRITE) else earlier)
    elif (kind := kind_of(parts)) is Kind.READ:
        is_secret = groups[-1] in _SECRET_GROUPS or verb.endswith(_SECRET_ENDINGS)
        note(call, Kind.SECRET if is_secret else Kind.READ)
    elif parts and parts[0] not in _ALSO_READS:
        note(call, kind if kind and kind not in ROUTINE else Kind.REMOTE_CHANGE)


def read_rest(call: Call, rest: list[str]) -> None:
    method = Options(rest, "-m --method").value("-m --method", "get").lower()
    if method not in ("get", "head", "options"):
        note(call, Kind.DESTROY if method == "delete" else Kind.REMOTE_CHANGE)


def ssh(call: Call, rest: list[str]) -> str | None:
    return over_ssh(skip=0)(call, rest[rest.index("--") :] if "--" in rest else [])
