"""Amazon's cloud. An operation's name begins with its verb."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, ROUTINE, kind_of, words_of
from gatepost.effects.handlers.builders.platforms import (
    subcommand_words,
)
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.shell.values import is_known, show

_VALUE_OPTIONS = "--profile --region --output --query --endpoint-url --color --ca-bundle --cli-binary-format"
_SWITCHES = "--cli-auto-prompt --version"
_QUALIFIERS = ("batch", "admin", "transact")
_ALSO_READS = frozenset(
    """filter select receive test detect decode generate sample is evaluate calculate translate recognize
    classify predict suggest discover converse synthesize encrypt geocode render contains""".split()
)
# The ports of LocalStack and of DynamoDB Local. Any other may be a tunnel to the real thing.
_EMULATORS = tuple(f"//{host}:{port}" for host in ("localhost", "127.0.0.1") for port in (4566, 8000))


def read_operation(call: Call, rest: list[str]) -> None:
    """Reads are few and regular, so any other verb is a change."""
    operation = "".join(subcommand_words(rest, _VALUE_OPTIONS, _SWITCHES)[1:2])
    parts = [part for part in words_of(operation) if part not in _QUALIFIERS]
    if rest[-1:] == ["help"] or any(word.startswith("--generate-cli-skeleton") for word in rest):
        return
    if not is_known(operation):
        call.not_understood("its subcommand is computed", show(operation))
    elif parts and KIND_OF_WORD.get(parts[0]) is not Kind.READ and parts[0] not in _ALSO_READS:
        kind = kind_of(parts)
        if kind and kind not in ROUTINE:
            note(call, kind)
        elif not Options(rest, _VALUE_OPTIONS).value("--endpoint-url").rstrip("/").endswith(_EMULATORS):
            note(call, Kind.REMOTE_CHANGE)


def download(call: Call, rest: list[str]) -> None:
    """The file to write is the one operand."""
    for path in subcommand_words(rest, _VALUE_OPTIONS)[-1:]:
        call.write(path)
