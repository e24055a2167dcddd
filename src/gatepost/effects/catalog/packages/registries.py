"""Artifact registries and package repositories."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.builders.entries import does
from gatepost.effects.handlers.builders.verbs import cli, service
from gatepost.effects.handlers.general.unlisted import mostly_unlisted


def _artifactory_curl(call: Call, rest: list[str]) -> str:
    return call.run(["curl", *(f"https://artifactory{word}" if word[:1] == "/" else word for word in rest)])


def _wrapped_tool(call: Call, _: list[str]) -> str:
    return call.run(call.arguments)


PROGRAMS: dict[str, Program] = {
    "jf jfrog": service(
        {
            "config|c|plugin|audit|scan": Kind.RUN,
            "config|c export|ex, access-token-create|atc": Kind.SECRET,
            "npm|yarn|pnpm|pip|pipenv|poetry|mvn|gradle|go|dotnet|nuget|docker|twine": _wrapped_tool,
            "rt|xr curl|cl": _artifactory_curl,
            "rt u|bp|bpr|dpr|dp|gp, gp|rbc|rbp|rbd|release-bundle-distribute, ds rbd": Kind.PUBLISH,
            "rt sp|rc|ru|rplc|ptc|ptu|uc|gc|gau": Kind.REMOTE_CHANGE,
            "rt delp|bdi|rdel|rpldel|ptdel|udel|gdel|glc|git-lfs-clean": Kind.DESTROY,
            "rbdell|rbdelr, ds rbdel": Kind.DESTROY,
            "rt bc|build-clean|build-add-*|build-collect-env": Kind.RUN,
        }
    ),
    "cloudsmith": service({"quarantine|block add, resync": Kind.REMOTE_CHANGE}),
    "package_cloud fury nexus3 nexus-cli pulp pulp-admin artifactory-cleanup": service(),
    "registry": mostly_unlisted({"garbage-collect": Kind.DESTROY}, dry_run="-d"),
    "devpi": cli({"upload|push": Kind.PUBLISH, "index|user * *, index|user -c|-m": Kind.REMOTE_CHANGE}),
    "anaconda": cli({"upload|copy|move": Kind.PUBLISH}),
    "cachix attic": cli({"push|watch-store|watch-exec": Kind.PUBLISH, "remove|use": Kind.RUN}),
    # Debian and Ubuntu
    "aptly": cli({"publish list|show": Kind.READ, "publish": Kind.PUBLISH, "db cleanup": Kind.DESTROY}),
    "reprepro": cli(
        {"include*|copy*|update|pull|processincoming": Kind.PUBLISH, "clearvanished": Kind.DESTROY},
        value_options="-b -C -A -T",
        switches="-V",
    ),
    "dput dupload": does(Kind.PUBLISH, unless="-s --simulate -o --check-only"),
    "snapcraft charmcraft": mostly_unlisted({"release|close|upload": Kind.PUBLISH}),
}
