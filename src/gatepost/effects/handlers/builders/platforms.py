"""Builders for the clients of clouds, clusters and hosting platforms."""

from __future__ import annotations

from collections.abc import Sequence

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.places import Place
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, words_of
from gatepost.effects.handlers.builders.verbs import Subcommand, note
from gatepost.effects.handlers.general.flags import kind_by_flag
from gatepost.effects.handlers.general.reading import read_verb
from gatepost.effects.handlers.general.subcommands import required_places
from gatepost.effects.handlers.ssh import on_host
from gatepost.effects.shell.values import show

# Elsewhere these are nouns or local work.
_ALSO_CHANGES = frozenset(
    """boot poweron rescue unrescue unshelve standby clone install authorize issue bootstrap join
    instantiate resync reapply retype expand deny enforce subscribe failback cutover defrag distribute
    setenv unmount sanitize""".split()
)
OWN_SETUP = "telemetry|analytics|completion|autocomplete|version|self-update|plugin|plugins|plugins:*"
_SECRET_ENDINGS = tuple(
    """secret password token credentials kubeconfig api-key access-key secret-key private-key key-pem key-base
    database-url connection-string""".split()
)
_SSH_VALUE_OPTIONS = "-D -L -R -i -l -o -p"


def subcommand_words(arguments: Sequence[str], value_options: str = "", switches: str = "") -> list[str]:
    return [arguments[place] for place in required_places(arguments, value_options, switches)]


def kind_on_platform(words: Sequence[str], arguments: Sequence[str]) -> Kind:
    """The general reading, where every change is a live one and `logs` is a verb."""
    if "logs" in words:
        place = words.index("logs")
        if read_verb(words[:place]) is None and KIND_OF_WORD.keys().isdisjoint(words[place + 1 : place + 2]):
            return kind_by_flag(arguments) or Kind.READ
    kind = read_verb(words, arguments) or Kind.RUN
    names = (name for word in words if "/" not in word and "." not in word for name in word.split(":"))
    heads = (head for name in names for head in words_of(name)[:1])
    verb = next((head for head in heads if head in KIND_OF_WORD or head in _ALSO_CHANGES), None)
    is_a_change = kind is Kind.NETWORK_WRITE or (kind is Kind.RUN and verb in _ALSO_CHANGES)
    return Kind.REMOTE_CHANGE if is_a_change else kind


def on_platform(value_options: str = "", switches: str = "") -> Subcommand:
    """For a service that runs machines or applications."""
    return lambda call, rest: note(
        call, kind_on_platform(subcommand_words(rest, value_options, switches), rest)
    )


def if_named_a_secret(call: Call, rest: list[str]) -> None:
    """For a subcommand that prints one setting."""
    names = subcommand_words(rest, switches="-raw -json -s")
    if any("-".join(words_of(name)).endswith(_SECRET_ENDINGS) for name in names):
        note(call, Kind.SECRET)


def in_place(call: Call, place: Place, argv: Sequence[str], cwd: str = "") -> str | None:
    return call.elsewhere(place, lambda state: call.run(argv, state), cwd)


def split_command(
    rest: Sequence[str], value_options: str, skip: int, line: str = ""
) -> tuple[str, list[str]]:
    """Where a command runs, and its words: after `--`, in the option `line`, or after `skip` operands."""
    options = Options(rest, f"{value_options} {line}", bundles=False)
    if options.dashes is not None or options.has(line):
        before = len(options.operands) if options.dashes is None else options.dashes
        where, words = options.operands[:before], options.values(line) or options.operands[before:]
    else:
        operands = Options(rest, value_options, in_order=True, bundles=False).operands
        where, words = operands[:skip], operands[skip:]
    return "".join(where[:1]), Options(words, f"{value_options} {_SSH_VALUE_OPTIONS}", in_order=True).operands


def over_ssh(value_options: str = "", *, skip: int = 1, line: str = "") -> Subcommand:
    """Gives a command to a host's shell. The parameters are those of `split_command`."""

    def subcommand(call: Call, rest: list[str]) -> str | None:
        host, words = split_command(rest, value_options, skip, line)
        return on_host(call, host or f"that {call.name} reaches", words)

    return subcommand


def in_guest(value_options: str = "", *, skip: int = 1, line: str = "") -> Subcommand:
    """Runs a command in a lasting container or virtual machine. A single word goes to its shell."""

    def subcommand(call: Call, rest: list[str]) -> str | None:
        name, argv = split_command(rest, value_options, skip, line)
        call.add(Kind.RUN, call.name)
        place = Place(f"the guest {show(name)}" if name else f"a guest of {call.name}", is_container=True)
        return in_place(call, place, ["sh", "-c", *argv] if len(argv) == 1 else argv)

    return subcommand
