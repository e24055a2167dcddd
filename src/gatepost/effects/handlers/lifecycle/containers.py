"""Containers, networks, images and volumes.

Making a container or a network fails if the name is taken. `volume create` succeeds on what is there already,
so it makes something new only after the session has removed the old.
"""

from __future__ import annotations

import re

from gatepost.core.owned import EVERY_RESOURCE, Lifecycle, Resource
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.docker import ENGINE_VALUE_OPTIONS, run_options
from gatepost.effects.handlers.lifecycle.reporting import absence, ends, is_absent, is_exact, makes, only
from gatepost.effects.shell.values import unknown

_NEW_ID = unknown("the new container's id")  # empty if it was not made
_SWITCHED = "engine switched"
_CHOOSE_THE_ENGINE = """DOCKER_HOST DOCKER_CONTEXT DOCKER_CONFIG CONTAINER_HOST CONTAINER_CONNECTION
    CONTAINERD_ADDRESS CONTAINERD_NAMESPACE KIND_EXPERIMENTAL_PROVIDER HOME XDG_RUNTIME_DIR""".split()
_NETWORK_VALUE_OPTIONS = "-d -o --driver --opt --label --subnet --gateway --ip-range"


def engine_of(call: Call, *chosen: str) -> str:
    """Any two spellings count as two engines."""
    if _SWITCHED in call.overlay.notes:
        return unknown("another engine")
    variables = [f"{name}={value}" for name, value in call.exported if name in _CHOOSE_THE_ENGINE]
    return " ".join([*chosen, *variables])


def _engine(call: Call) -> str | None:
    options = Options(call.arguments, ENGINE_VALUE_OPTIONS, in_order=True)
    where = engine_of(call, call.name, *(f"{name}={value}" for name, value in options.given))
    if options.has("--help"):
        return None
    match options.operands[options.operands[:1] == ["container"] :]:
        case "run" | "create" as verb, *rest:
            return _starts(call, run_options(rest), where, is_detached=verb == "create")
        case "rm" | "remove" | "stop" | "kill" as verb, *rest:
            if given := only(rest, "-f -v -i --force --volumes --ignore", "-s -t --signal --time --timeout"):
                found = [_container(name, where) for name in given.operands if name != _NEW_ID]
                ends(call, *found, removes=verb in ("rm", "remove"))
        case "rename", *names:
            call.lifecycle = Lifecycle(removes=tuple(_container(name, where) for name in names))
        case ("context", "use" | "update", *_) | ("system", "connection", "default", *_):
            call.overlay.notes[_SWITCHED] = ""
            call.lifecycle = Lifecycle(removes=(EVERY_RESOURCE,))
        case "network" | "volume" as kind, verb, *rest:
            _network_or_volume(call, kind, verb, rest, where)
        case ("buildx", "build", *rest):
            _images(call, ["build", *rest], where)
        case ("image", *words) | [*words]:
            _images(call, words, where)
    return None


def _container(name: str, where: str) -> Resource:
    return Resource("container", name[:12] if re.fullmatch("[0-9a-f]{12,64}", name) else name, where)


def _starts(call: Call, options: Options, where: str, *, is_detached: bool) -> str | None:
    if not options.operands or options.has("--help"):
        return None
    container = Resource("container", options.value("--name"), where)
    is_detached = is_detached or any(each in options.given for each in (("-d", None), ("--detach", None)))
    if is_detached or not options.has("--rm"):
        makes(call, container)
    if not is_detached:
        return None
    call.lifecycle = call.lifecycle._replace(
        prints_id_of=container if is_exact(container) else container._replace(name="")
    )
    return f"{_NEW_ID}\n"


def _network_or_volume(call: Call, kind: str, verb: str, rest: list[str], where: str) -> None:
    if not (options := only(rest, "-f --force --internal --attachable --ipv6", _NETWORK_VALUE_OPTIONS)):
        return
    # Podman's `--force` also removes the containers that use it.
    if options.has("-f --force") and call.name != "docker":
        return
    found = [Resource(kind, name, where) for name in options.operands]
    if verb == "create":
        makes(call, *(each for each in found if kind == "network" or is_absent(call, each)))
    elif verb in ("rm", "remove"):
        ends(call, *found)
        makes(call, *(absence(each) for each in found if kind == "volume"))


def _images(call: Call, words: list[str], where: str) -> None:
    """A tag that was taken now names the session's image, and removing it loses no other."""

    def tagged(names: list[str]) -> list[Resource]:
        return [Resource("image", name.removesuffix(":latest"), where) for name in names]

    match words:
        case "build", *rest:
            options = Options(rest, "-t --tag")
            if not options.has("--help --check --call --push --output -o --builder"):
                makes(call, *tagged(options.values("-t --tag")))
        case "tag", _, name:
            makes(call, *tagged([name]))
        case "rmi" | "rm" | "remove", *rest if given := only(rest, "-f --force --no-prune"):
            ends(call, *tagged(given.operands))


READERS: dict[str, Program] = {"docker podman nerdctl finch": _engine}
