"""Message brokers and job queues."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.endpoints import is_aimed_at_a_live_system, is_loopback, split_url
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.general.subcommands import is_rehearsal


def _is_on_this_machine(call: Call) -> bool:
    hosts = (split_url(word.rpartition("=")[2])[0] for word in call.arguments)
    return any(map(is_loopback, hosts)) and not is_aimed_at_a_live_system(call)


def kafka_admin(call: Call) -> None:
    """The verb is an option. `--reset-offsets` only plans, until `--execute` is added."""
    options = Options(call.arguments)
    if is_rehearsal(call.arguments):
        return
    if options.has("--delete --delete-offsets --delete-config --remove --expire"):
        note(call, Kind.DESTROY)
    elif options.has("--create") and _is_on_this_machine(call):
        note(call, Kind.NETWORK_WRITE)
    elif options.has("--create --alter --add --execute --election-type"):
        note(call, Kind.REMOTE_CHANGE)
