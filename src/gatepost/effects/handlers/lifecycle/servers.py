"""Local databases and clusters. Making one fails if its name is taken."""

from __future__ import annotations

from gatepost.core.owned import Resource
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.endpoints import is_loopback
from gatepost.effects.handlers.lifecycle.containers import engine_of
from gatepost.effects.handlers.lifecycle.reporting import ends, makes, only

_POSTGRES_SWITCHES = "-e -f -w --echo --force --if-exists --no-password"
_POSTGRES_VALUE_OPTIONS = (
    "-h -p -U -O -T -E -l --host --port --username --owner --template --encoding --locale"
)


def _database(call: Call) -> None:
    options, variables = (
        only(call.arguments, _POSTGRES_SWITCHES, _POSTGRES_VALUE_OPTIONS),
        call.state.environment(),
    )
    if not options or not options.operands or variables.keys() & {"PGSERVICE", "PGHOSTADDR", "PGCLUSTER"}:
        return
    host = options.value("-h --host", variables.get("PGHOST", ""))
    port = options.value("-p --port", variables.get("PGPORT", ""))
    if not host or host.startswith("/") or is_loopback(host):
        report = makes if call.name == "createdb" else ends
        report(call, Resource("database", options.operands[0], f"{host}:{port}"))


def _kind(call: Call) -> None:
    options = only(call.arguments, "-q --quiet --retain", "-n --name --image --wait --config --kubeconfig")
    if options and (name := options.value("-n --name", "" if options.has("--config") else "kind")):
        if not options.has("-n --name") and "KIND_CLUSTER_NAME" in call.state.exported:
            return
        cluster = Resource("kind cluster", name, engine_of(call))
        if options.operands == ["create", "cluster"]:
            makes(call, cluster)
        elif options.operands == ["delete", "cluster"]:
            ends(call, cluster)


def _k3d(call: Call) -> None:
    match call.arguments:
        case "cluster", "create", name, *_ if name[:1] != "-" and {"-h", "--help"}.isdisjoint(call.arguments):
            makes(call, Resource("k3d cluster", name, engine_of(call)))
        case "cluster", "delete", *names if names:
            ends(call, *(Resource("k3d cluster", name, engine_of(call)) for name in names))


READERS: dict[str, Program] = {"createdb dropdb": _database, "kind": _kind, "k3d": _k3d}
