"""Programs that work on container images where they lie, in a registry."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.builders.verbs import cli, note, service, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_LOCAL_TRANSPORTS = ("dir", "oci", "oci-archive", "docker-archive", "docker-daemon", "containers-storage")


def _copy(call: Call, rest: list[str]) -> None:
    """The last image that is named is the destination."""
    transports = [word.partition(":")[0] for word in rest]
    named = [each for each in transports if each == "docker" or each in _LOCAL_TRANSPORTS]
    is_local = len(named) > 1 and named[-1] != "docker"
    note(call, Kind.RUN if is_local else Kind.PUBLISH)


PROGRAMS: dict[str, Program] = {
    "skopeo": service({"copy": _copy, "sync --dest=dir": Kind.RUN}),
    "crane gcrane krane": service(
        {
            "tag|flatten|rebase|index": Kind.PUBLISH,
            "append|mutate": with_flag("-o --output", Kind.RUN, Kind.PUBLISH),
            "tag ls|list, index list": Kind.READ,
            "auth get|token": Kind.SECRET,
        }
    ),
    "oras": service({"tag": Kind.PUBLISH}),
    "regctl": service({"image mod": Kind.PUBLISH, "registry|config": Kind.RUN}),
    "regsync regbot": service({"once|server": Kind.REMOTE_CHANGE}),
    "imgpkg hub-tool harbor chainctl manifest-tool": service({"update|config": Kind.RUN}),
    "cosign": cli({"sign|attest|attach|copy|upload|load": Kind.PUBLISH, "clean": Kind.DESTROY}),
    "kaniko": cli({"-d|--destination": with_flag("--no-push", Kind.RUN, Kind.PUBLISH)}),
    "pack": mostly_unlisted({"build|rebase|builder|buildpack --publish": Kind.PUBLISH, "config": Kind.RUN}),
}
