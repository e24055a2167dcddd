"""Development environments on this machine. Stopping one is routine; deleting its data is not."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.places import Place
from gatepost.effects.handlers.builders.platforms import in_guest, in_place, split_command
from gatepost.effects.handlers.builders.runners import whole
from gatepost.effects.handlers.builders.verbs import Meaning, Subcommand, cli, starts, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_STOPS = "down|stop|poweroff|powerdown|shutdown|shutdown-server|quit|kill|leave"
_KEEPS_DATA = with_flag("-v --volumes --remove-data -R --delete-namespaces", Kind.DESTROY)
_TOOLS: dict[str, Meaning] = {
    "composer": starts("composer"),
    "npm": starts("npm"),
    "yarn": starts("yarn"),
    "pnpm": starts("pnpm"),
    "artisan|art": starts("artisan"),
    "drush": starts("drush"),
    "wp": starts("wp"),
    "mysql|mariadb": starts("mysql"),
    "psql": starts("psql"),
}


def _xcrun(call: Call) -> str | None:
    if call.arguments[:1] == ("simctl",):
        return call.run(call.arguments)
    return mostly_unlisted({"altool": with_flag("--upload-app --upload-package", Kind.PUBLISH)})(call)


def _sharing_home(value_options: str, *, skip: int) -> Subcommand:
    """Runs a command in a container that sees the home and the current folder as we do."""

    def subcommand(call: Call, rest: list[str]) -> str | None:
        call.add(Kind.RUN, call.name)
        mounts = tuple((path, path) for path in (call.facts.home, call.state.cwd))
        place = Place(f"a container of {call.name}", is_container=True, mounts=mounts)
        return in_place(call, place, split_command(rest, value_options, skip)[1], call.state.cwd)

    return subcommand


_ENTERS_A_BOX = _sharing_home("-n -a --name --additional-flags", skip=1)

PROGRAMS: dict[str, Program] = {
    "ddev lando sail warden": mostly_unlisted(
        {
            f"{_STOPS}, env|svc {_STOPS}": _KEEPS_DATA,
            "db-import|import-db|import-files|pull, db import, snapshot --cleanup, clean --all": Kind.DESTROY,
            "ssh": in_guest("-s -u --service --user", line="-c --command"),
            "add-on|addon remove": Kind.RUN,
            **_TOOLS,
        }
    ),
    "devcontainer": mostly_unlisted(
        {
            "exec": in_guest("--workspace-folder --config --container-id --remote-env", skip=0),
            "build --push": Kind.PUBLISH,
        }
    ),
    "distrobox": cli({"enter": _ENTERS_A_BOX, "assemble create --replace": Kind.DESTROY}),
    "distrobox-enter": whole(_ENTERS_A_BOX),
    "toolbox": cli({"run": _sharing_home("-c -d -r --container --distro --release", skip=0)}),
    "apptainer singularity": mostly_unlisted(
        {"exec": _sharing_home("-B -H -W --bind --home --pwd --env --overlay", skip=1)}
    ),
    "valet herd": mostly_unlisted({"forget": Kind.RUN}),
    "rdctl process-compose overmind hivemind telepresence watchman zenml localstack wp-env": mostly_unlisted(
        {_STOPS: _KEEPS_DATA, "clean": with_flag("-y --yes", Kind.DESTROY)}
    ),
    "devbox devenv flox": mostly_unlisted(
        {"rm|uninstall": Kind.RUN, f"processes|services {_STOPS}": Kind.RUN}
    ),
    "mutagen": mostly_unlisted({"sync|forward|project terminate|flush|pause": Kind.RUN}),
    "molecule kitchen": mostly_unlisted({"destroy|reset|cleanup": Kind.RUN}),  # instances made for a test
    "zellij": mostly_unlisted({"kill-session": Kind.RUN}),
    "gpgconf": cli(otherwise=Kind.RUN),
    "xcrun": _xcrun,
    "simctl": mostly_unlisted(
        {"shutdown|terminate|uninstall|push|privacy|status_bar": Kind.RUN, "delete unavailable": Kind.RUN}
    ),
}
