"""Development environments on this machine. Stopping one is routine; deleting its data is not."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.programs.unlisted import mostly_unlisted
from gatepost.effects.programs.verbs import Meaning, cli, starts, with_flag

_STOPS = "down|stop|poweroff|shutdown|shutdown-server|quit|kill|leave"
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


PROGRAMS: dict[str, Program] = {
    "ddev lando sail warden": mostly_unlisted(
        {_STOPS: _KEEPS_DATA, f"env|svc {_STOPS}": _KEEPS_DATA, "db-import|import-db": Kind.DESTROY, **_TOOLS}
    ),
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
