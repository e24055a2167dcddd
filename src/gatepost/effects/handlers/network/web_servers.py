"""Web servers, application servers, gateways and load balancers."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import note

_LOOKS_AT_JBOSS = (
    "read-",
    "ls",
    "cd",
    "pwd",
    "connect",
    "version",
    "deployment-info",
    "test-",
    "query",
    "whoami",
)


def jboss(call: Call) -> None:
    """A request is a command, or `/address:operation(arguments)`."""
    options = Options(call.arguments, "--command --commands --file --controller -u -p --user --password")
    script = call.contents(call.read(*options.values("--file")))
    requests = [*options.values("--command"), *options.value("--commands").split(","), *script.splitlines()]
    for request in filter(None, (*requests, *options.operands)):
        if not request.partition("(")[0].rpartition(":")[2].strip().startswith(("#", *_LOOKS_AT_JBOSS)):
            note(call, Kind.REMOTE_CHANGE)
