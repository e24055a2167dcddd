"""Kubernetes' own client with its plugins, and Helm."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.places import Place
from gatepost.effects.handlers.builders.platforms import in_place, split_command
from gatepost.effects.handlers.builders.transfers import transfer
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.general.unlisted import mostly_unlisted
from gatepost.effects.shell.values import show

_KUBECTL_VALUE_OPTIONS = """-n -s -v -c -o -l -f --namespace --context --kubeconfig --cluster --user
    --server --token --as --as-group --request-timeout --container --output --selector --filename
    --template"""


def read_exec(call: Call, rest: list[str]) -> str | None:
    options = Options(rest, _KUBECTL_VALUE_OPTIONS, in_order="--" not in rest)
    pod, *argv = options.operands or [""]
    if options.dashes is not None:
        argv = options.operands[options.dashes :]
    call.add(Kind.RUN, call.name)
    call.send_files(call.stdin or "")
    return in_place(call, Place(f"the pod {show(pod)}", is_container=True), argv)


def cp(call: Call, rest: list[str]) -> str | None:
    operands = Options(rest, _KUBECTL_VALUE_OPTIONS).operands
    # In `namespace/pod:path` the colon follows a slash.
    return transfer(call, operands, is_remote=lambda word: ":" in word and not word.startswith(("/", ".")))


def get(call: Call, rest: list[str]) -> None:
    """A list of secrets shows their names. Most output formats show their values."""
    options = Options(rest, f"{_KUBECTL_VALUE_OPTIONS} --raw")
    names = [*"".join(options.operands[:1]).lower().split(","), *(w for w in options.operands if "/" in w)]
    kinds = {name.partition("/")[0].partition(".")[0] for name in names}
    output = options.value("-o --output --template").removeprefix("=")
    shows_values = output in ("yaml", "json", "kyaml") or ".data" in output
    if (shows_values and not kinds.isdisjoint(("secret", "secrets"))) or "/secrets" in options.value("--raw"):
        note(call, Kind.SECRET)


def kubie_exec(call: Call, rest: list[str]) -> str | None:
    """`exec CONTEXT NAMESPACE program ...`."""
    return call.run(split_command(rest, "--context-headers", 2)[1])


def cnpg_psql(call: Call, rest: list[str]) -> str | None:
    return call.run(["psql", *(rest[rest.index("--") + 1 :] if "--" in rest else [])])


def alias(call: Call, *, program: Program) -> str | None:
    """`k` is the usual alias of kubectl, but `k6` is no version of it."""
    return (program if call.name == "k" else mostly_unlisted({}))(call)
