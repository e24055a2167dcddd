"""Virtual machines, system containers, and their disk images.

A developer's own are started and stopped freely. On a hypervisor that serves others, any change asks.
"""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.vocabulary import KIND_OF_WORD, ROUTINE, words_of
from gatepost.effects.handlers.builders.platforms import subcommand_words
from gatepost.effects.handlers.builders.verbs import note

_DOTTED_READS = frozenset(
    """ls info ip about find tree events tasks logs env version collect sample usage download export spec
    ps df console get getallvms getstate summary hostsummary list""".split()
)
_GUESTFISH_CHANGES = tuple(
    "rm write upload mk zero wipefs truncate part- lvremove copy-in tar-in mv chmod chown edit".split()
)


def starts(call: Call, rest: list[str]) -> None:
    is_remote = any("://" in word and ":///" not in word for word in rest)
    note(call, Kind.REMOTE_CHANGE if is_remote else Kind.RUN)


def dotted(call: Call) -> None:
    """The verb ends one word, as in `vm.power` and `vmsvc/power.off`."""
    parts = words_of("".join(subcommand_words(call.arguments)[:1]))
    is_help = not {"-h", "-help", "--help"}.isdisjoint(call.arguments) or parts[:1] == ["help"]
    if parts and not is_help and _DOTTED_READS.isdisjoint(parts) and not parts[-1].startswith("get"):
        kind = KIND_OF_WORD.get(parts[-1])
        if kind is not Kind.READ and parts[-1] not in ("login", "logout"):
            note(call, kind if kind and kind not in ROUTINE else Kind.REMOTE_CHANGE)


def guestfish(call: Call) -> None:
    options = Options(call.arguments, "-a -d -m -f --add --domain --mount --file")
    words = [*options.operands, *call.contents(call.stdin or "").split()]
    if not options.has("-r --ro") and any(word.startswith(_GUESTFISH_CHANGES) for word in words):
        note(call, Kind.DESTROY)


def proxmox(call: Call, rest: list[str]) -> None:
    """Any unambiguous beginning names a subcommand, so we list the reads."""
    verb = "".join(subcommand_words(rest)[:1])
    reads = "list listsnapshot status config pending showcmd df cpusets console enter terminal wait help"
    if not any(read.startswith(verb) for read in reads.split()):
        note(call, Kind.DESTROY if verb.startswith("de") else Kind.REMOTE_CHANGE)
