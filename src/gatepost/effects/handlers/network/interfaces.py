"""This machine's network: interfaces, routes, name resolution, firewalls and VPNs."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.general.subcommands import is_rehearsal, subcommand_places

_IFCONFIG_QUERIES = ((), ("inet",), ("inet6",), ("-a",), ("-v",))
_OVS_CHANGES = "del add set mod replace emer remove clear destroy create exit".split()


def ifconfig(call: Call) -> None:
    places = subcommand_places(call.arguments, switches="-a -l -s -v")
    settings = call.arguments[places[0] + 1 :] if places else ()
    if settings not in _IFCONFIG_QUERIES and settings[0] not in ("list", "scan", "help"):
        note(call, Kind.SYSTEM)


def vtysh(call: Call) -> None:
    options = Options(call.arguments, "-c -d -f --command --inputfile")
    verbs = [command.strip().partition(" ")[0] for command in options.values("-c --command")]
    only_looks = all(verb.startswith(("sh", "ping", "trace")) and verb != "shutdown" for verb in verbs)
    if not options.has("-C") and (options.has("-f --inputfile -b --boot -w") or not only_looks):
        note(call, Kind.SYSTEM)


def open_vswitch(call: Call) -> None:
    """One line holds several commands, each after `--`: `del-br`, or in OVN `ls-del`."""
    ends = {word.split("-")[end] for word in call.arguments if word[:1] != "-" for end in (0, -1)}
    if not ends.isdisjoint(_OVS_CHANGES) and not is_rehearsal(call.arguments):
        note(call, Kind.SYSTEM)
