"""Docker and its kin. Work on this machine's containers is routine, until data or images would be lost."""

from __future__ import annotations

import posixpath
from collections.abc import Mapping

from gatepost.core.action import Kind
from gatepost.core.paths import normal
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.places import Place
from gatepost.effects.handlers.builders.entries import does
from gatepost.effects.handlers.builders.platforms import in_guest, in_place
from gatepost.effects.handlers.builders.runners import whole
from gatepost.effects.handlers.builders.transfers import has_host
from gatepost.effects.handlers.builders.usages import options_in
from gatepost.effects.handlers.builders.verbs import (
    Meaning,
    Subcommand,
    cli,
    note,
    on_values,
    starts,
    with_flag,
)
from gatepost.effects.shell.values import Origin, is_known, show, show_command, unknown, unknown_parts

ENGINE_VALUE_OPTIONS = (
    "-H -c -l -n --host --context --config --log-level --namespace --url --connection --root"
)
COMPOSE_VALUE_OPTIONS = """-f -p --file --project-name --profile --env-file --project-directory --ansi
    --progress --parallel"""
_RUN_LETTERS = "-a -c -e -h -l -m -p -u -v -w"
# `run` has a hundred long options with a value, and only these without.
_RUN_SWITCHES = """--rm --detach --interactive --tty --init --privileged --read-only --publish-all --quiet
    --help --sig-proxy --oom-kill-disable --disable-content-trust --use-api-socket --replace --rmi --build
    --service-ports --use-aliases --remove-orphans --quiet-pull --dry-run --env-host --latest""".split()
_LOCAL_ENGINES = ("unix:", "npipe:", "default", "desktop-", "colima", "orbstack", "rootless", "rancher-")
_CHANGES = frozenset("run up down start stop restart pause unpause update scale rm rmi create rename".split())
_RELOADS = (["nginx", "-s", "reload"], ["apachectl", "graceful"], ["caddy", "reload"])  # as `kill -s HUP`
_LOSES_VOLUMES = (Kind.DESTROY, "delete volumes, with the data in them")


enters_machine = in_guest()


def run_options(rest: list[str]) -> Options:
    valued = [w for w in rest if w[:2] == "--" and w not in _RUN_SWITCHES and not w.startswith("--no-")]
    return Options(rest, " ".join([_RUN_LETTERS, *(w for w in valued if "=" not in w)]), in_order=True)


def _mounts(call: Call, options: Options) -> tuple[tuple[str, str], ...]:
    """The writable ones. Whatever is mounted can be read."""
    specs = [spec.split(":") for spec in options.values("-v --volume") if ":" in spec]
    for spec in options.values("--mount"):
        fields = dict(field.partition("=")[::2] for field in spec.split(","))
        inside = fields.get("target") or fields.get("dst") or fields.get("destination", "")
        specs.append([fields.get("source") or fields.get("src", ""), inside, ",".join(fields)])
    mounts = []
    for source, inside, *modes in specs:
        if source.startswith(("/", ".", "~")):
            source = normal(call.path(call.with_home(source)))
            call.read(source)
        if source and {"ro", "readonly"}.isdisjoint(",".join(modes).split(",")):
            mounts.append((normal(inside), source))
    return tuple(mounts)


def _start(call: Call, rest: list[str], *, is_new: bool) -> str | None:
    options = run_options(rest)
    if not options.operands or options.has("--help"):
        return None
    call.add(Kind.RUN, call.name)
    name, *argv = options.operands
    reaches_out = options.has("--privileged --volumes-from --device") or options.value("--pid") == "host"
    place = Place(f"the container {show(name)}", True, is_new and not reaches_out, _mounts(call, options))
    cwd, argv = options.value("-w --workdir"), argv[argv[:1] == ["--"] :]
    if argv in _RELOADS and not _is_remote(
        call, Options(call.arguments, ENGINE_VALUE_OPTIONS, in_order=True)
    ):
        return None
    if entrypoint := options.value("--entrypoint"):
        return in_place(call, place, [entrypoint, *argv], cwd)
    # An image such as `amazon/aws-cli` starts the program that it is named after.
    tool = posixpath.basename(name).partition(":")[0].partition("@")[0].removesuffix("-cli")
    if is_new and argv and argv[0] != tool and is_known(tool) and call.has_handler(tool):
        in_place(call, place, [tool, *argv], cwd)
    return in_place(call, place, argv or ["sh"] * (call.stdin is not None), cwd)


def _run(call: Call, rest: list[str]) -> str | None:
    return _start(call, rest, is_new=True)


def _exec(call: Call, rest: list[str]) -> str | None:
    """Also `compose run`, whose volumes are in a file that we do not read."""
    return _start(call, rest, is_new=False)


def _cp(call: Call, rest: list[str]) -> None:
    source, target, *_ = [*Options(rest, "--index").operands, "", ""]
    if has_host(target):
        call.read(source)
    elif target not in ("", "-"):
        if call.overlay.is_directory(call.path(target)):
            target = posixpath.join(target, posixpath.basename(source.partition(":")[2].rstrip("/")))
        call.write(target, append=call.overlay.is_directory(call.path(target)))


def _lists(call: Call, rest: list[str]) -> str | None:
    """Unfiltered, it finds everyone's containers, not only the agent's."""
    is_filtered = Options(rest, "-f --filter").has("-f --filter")
    return None if is_filtered else unknown(f"$({show_command(call.argv)})", Origin.PROCESSES)


def _unless_all(kind: Kind, otherwise: Meaning = Kind.RUN) -> Subcommand:
    """Routine for containers that are named, but not for all that a listing finds."""
    by_flag = with_flag("-a --all", kind, otherwise)

    def subcommand(call: Call, rest: list[str]) -> str | None:
        if any(part[0] == Origin.PROCESSES for word in rest for part in unknown_parts(word)):
            note(call, kind)
            return None
        return by_flag(call, rest)

    return subcommand


def _builds(call: Call, rest: list[str]) -> None:
    options = Options(rest, "-o --output --set")
    outputs = " ".join(options.values("-o --output") + [w for w in options.values("--set") if ".output" in w])
    pushes = "--push" in options_in(rest) or "push=true" in outputs or "type=registry" in outputs
    note(call, Kind.PUBLISH if pushes else Kind.RUN)


def _kills(call: Call, rest: list[str]) -> None:
    """Servers take these signals as a request to reload."""
    signal = Options(rest, "-s --signal").value("-s --signal").upper().removeprefix("SIG")
    if signal not in ("HUP", "USR1", "USR2"):
        call.add(Kind.KILL, show_command(call.argv), "end containers without letting them shut down")


def _unshare(call: Call, rest: list[str]) -> str | None:
    return call.run(Options(rest, in_order=True).operands)


def _is_remote(call: Call, options: Options) -> bool:
    chosen = options.values("-H -c --host --context --url --connection")
    chosen += map(call.state.get, call.state.exported & {"DOCKER_HOST", "DOCKER_CONTEXT"})
    return not call.is_local or any(name and not name.startswith(_LOCAL_ENGINES) for name in chosen)


def _engine(table: Program, starters: Mapping[str, Subcommand], value_options: str) -> Program:
    """`run` and `exec` are taken out first, since a `--help` after the image is not the engine's."""

    def program(call: Call) -> str | None:
        options = Options(call.arguments, f"{ENGINE_VALUE_OPTIONS} {value_options}", in_order=True)
        verb, *rest = options.operands[options.operands[:1] == ["container"] :] or [""]
        is_a_noun = verb in ("compose", "network", "volume", "pod")
        own = Options(rest, COMPOSE_VALUE_OPTIONS, in_order=True).operands[:1] if is_a_noun else [verb]
        if not _CHANGES.isdisjoint(own) and _is_remote(call, options):
            note(call, Kind.REMOTE_CHANGE)
        return starters[verb](call, rest) if verb in starters else table(call)

    return program


_REMOVES = _unless_all(Kind.DESTROY, with_flag("-f --force -v --volumes", Kind.DESTROY))
_STOPS = _unless_all(Kind.KILL)
_SAVES = on_values(Kind.OVERWRITE, "-o --output")

_COMPOSE = cli(
    {
        "down": with_flag(
            "-v --volumes --volume", _LOSES_VOLUMES, with_flag("--rmi --rmi=all --rmi=local", Kind.DESTROY)
        ),
        "rm": with_flag("-f --force -v --volumes", Kind.DESTROY),
        "up": with_flag("-V --renew-anon-volumes", _LOSES_VOLUMES),
        "kill": _kills,
        "push|publish, alpha publish": Kind.PUBLISH,
        "build": _builds,
        "cp": _cp,
    },
    value_options=COMPOSE_VALUE_OPTIONS,
    switches="--compatibility --all-resources",
    otherwise=Kind.RUN,
)
_SWARM: dict[str, Meaning] = {
    "service|stack|node|secret|config|swarm create|update|scale|up|leave|join": Kind.REMOTE_CHANGE,
    "swarm init|unlock, swarm ca|join-token|unlock-key --rotate": Kind.REMOTE_CHANGE,
    "swarm join-token|unlock-key": Kind.SECRET,
    "service logs|ps, stack ps|services|config, node ps": Kind.READ,
}
_PODMAN: dict[str, Meaning] = {
    "kube down|play, play kube": with_flag("--force", _LOSES_VOLUMES),
    "volume import": (Kind.DESTROY, "replace what a volume holds"),
    "system check": with_flag("-r --repair -f --force", Kind.DESTROY),
    "container cleanup --rm|--rmi": _REMOVES,
    "secret inspect --showsecret": Kind.SECRET,
    "machine ssh": in_guest("--username", skip=0),
    "farm build": Kind.PUBLISH,
    "image scp": Kind.REMOTE_CHANGE,
    "unshare": _unshare,
    "system connection, container restore": Kind.RUN,
}
_DOCKER = cli(
    {
        "ps|images, container|image ls|list|ps": _lists,
        "rm|rmi, container|image|pod rm|remove": _REMOVES,
        "stop|pause, container|pod stop|pause": _STOPS,
        "kill, container|pod kill": _kills,
        "volume rm|remove|prune": _LOSES_VOLUMES,
        "push, image|manifest|plugin|model push, buildx imagetools create, trust sign": Kind.PUBLISH,
        "build|bake, buildx|image|builder build|bake|b": _builds,
        "cp, container cp": _cp,
        "save|export, image save, container|volume export": _SAVES,
        "logs|tag|port|events|stats|attach|load|debug, container logs|port|stats": Kind.RUN,
        "context|scout, manifest|model rm, buildx uninstall, builder|buildx prune": Kind.RUN,
        **_SWARM,
        **_PODMAN,
    },
    value_options=ENGINE_VALUE_OPTIONS,
    switches="-D --tls --tlsverify --remote",
)

PROGRAMS: dict[str, Program] = {
    "docker podman podman-remote nerdctl nerdctl.lima finch balena-engine": _engine(
        _DOCKER, {"run": _run, "exec": _exec, "compose": starts("docker-compose")}, ""
    ),
    "docker-compose podman-compose": _engine(_COMPOSE, {"run": _exec, "exec": _exec}, COMPOSE_VALUE_OPTIONS),
    "docker-buildx": whole(starts("docker", "buildx")),
    "buildctl": cli({"build|b": _builds}, value_options="--addr"),
    "buildah": cli(
        {
            "push, manifest push": Kind.PUBLISH,
            "commit * docker://*": Kind.PUBLISH,
            "rm|rmi": _REMOVES,
            "unshare": _unshare,
        }
    ),
    "docker-gc docuum": does(Kind.DESTROY, unless="-h"),
    "rkt": cli({"gc, image gc": Kind.DESTROY}),
    "crictl": cli(
        {"rmp": Kind.DESTROY, "stop|stopp": Kind.REMOTE_CHANGE, "logs": Kind.READ, "exec": enters_machine},
        value_options="-r -i --runtime-endpoint --image-endpoint",
    ),
    "ctr": cli({"images|image|i push": Kind.PUBLISH}, value_options="-n -a --namespace --address"),
}
