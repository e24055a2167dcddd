"""Platforms that host applications, sites and functions."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.places import Place
from gatepost.effects.programs.clouds import runs_sql
from gatepost.effects.programs.containers import in_place
from gatepost.effects.programs.remote import on_host
from gatepost.effects.programs.subcommands import subcommand_places
from gatepost.effects.programs.verbs import note, service, with_flag

_VERCEL_TAKES = "-t -S -A -Q -e -b -m --token --scope --cwd --local-config --env --target"
_VERCEL = service(
    {
        "link|switch|logs": Kind.RUN,
        "alias ls|list": Kind.READ,
        "alias": Kind.REMOTE_CHANGE,
        "* buy": Kind.REMOTE_CHANGE,
    },
    takes=_VERCEL_TAKES,
)


def _vercel(call: Call) -> str | None:
    """With no subcommand, or only a folder, it deploys."""
    words = [call.arguments[place] for place in subcommand_places(call.arguments, _VERCEL_TAKES)]
    is_bare = not words or words[0].startswith((".", "/"))
    if is_bare and {"-v", "--version", "-h", "--help"}.isdisjoint(call.arguments):
        note(call, Kind.DEPLOY)
        return None
    return _VERCEL(call)


def _heroku_run(call: Call, rest: list[str]) -> str | None:
    """A dyno's files are thrown away, but its database is the application's."""
    options = Options(rest, "-a -r -s -e --app --remote --size --env", in_order=True)
    line = " ".join(options.operands)
    note(call, Kind.REMOTE_CHANGE)
    return in_place(call, Place("a dyno", is_container=True, is_disposable=True), ["sh", "-c", line])


def _fly_console(call: Call, rest: list[str]) -> str | None:
    options = Options(rest, "-C -a --command --app")
    return on_host(call, options.value("-a --app", "of the application"), options.values("-C --command"))


def _railway_run(call: Call, rest: list[str]) -> str | None:
    return call.run(Options(rest, "-s -e --service --environment", in_order=True).operands)


def _emulated(call: Call, rest: list[str]) -> str | None:
    return call.shell("".join(Options(rest, "--only --project --import").operands[:1]))


PROGRAMS: dict[str, Program] = {
    "vercel vc": _vercel,
    "netlify ntl": service({"link|unlink|functions:create|functions:invoke|dev:exec": Kind.RUN}),
    "fly flyctl": service(
        {
            "scale count|vm|memory": Kind.REMOTE_CHANGE,
            "ssh console": _fly_console,
            "auth token": Kind.SECRET,
            "logs|proxy": Kind.READ,
        },
        takes="-a -t -c --app --target",
    ),
    "heroku": service(
        {
            "run|run:detached": _heroku_run,
            "pg:psql|psql": runs_sql("-c --command"),
            "auth:token|pg:credentials:url|redis:credentials": Kind.SECRET,
            "maintenance:on|maintenance:off|pg:killall|pg:unfollow": Kind.REMOTE_CHANGE,
            "local*|git:*|plugins*|update": Kind.RUN,
        },
        takes="-a -r --app --remote",
    ),
    "railway": service(
        {
            "up": Kind.DEPLOY,
            "run": _railway_run,
            "link|unlink|logs": Kind.RUN,
            "variables|variable": with_flag("--set set delete", Kind.REMOTE_CHANGE, Kind.READ),
        }
    ),
    "wrangler": service(
        {
            "d1 execute": runs_sql("--command", dialect="sqlite"),
            "d1 migrations create": Kind.RUN,
            "d1 migrations apply": with_flag("--remote", Kind.DATABASE),
            "kv|r2 key|bulk|object put": with_flag("--local", Kind.RUN, Kind.REMOTE_CHANGE),
            "secret bulk": Kind.REMOTE_CHANGE,
        },
        takes="-e -c --env --config",
    ),
    "firebase": service(
        {
            "emulators:exec": _emulated,
            "emulators:*|use|target*": Kind.RUN,
            "functions:secrets:access": Kind.SECRET,
        },
        takes="-P --project",
    ),
    "supabase": service(
        {
            "start|link|unlink|gen|init": Kind.RUN,
            "stop": with_flag("--no-backup", (Kind.DESTROY, "delete the local database's volumes")),
            "db start": Kind.RUN,
            "db query": runs_sql(),
            "db push": with_flag("--local", Kind.RUN, Kind.DATABASE),
            "migration up|squash": with_flag("--linked --db-url", Kind.DATABASE),
            "migration repair": Kind.DATABASE,
            "projects api-keys": Kind.SECRET,
        },
        takes="--workdir",
    ),
    "kamal": service({"setup": Kind.DEPLOY, "secrets print": Kind.SECRET}),
    "cf": service({"restage|map-route|unmap-route": Kind.REMOTE_CHANGE, "logs|target": Kind.READ}),
    "render": service({"workspace set": Kind.RUN}),
    "modal": service({"run|serve|shell": Kind.RUN}),
    "convex": service({"run": Kind.RUN, "env get": Kind.SECRET}),
    "cloudflared": service({"tunnel run": Kind.RUN}),
    "eas": service({"build:run|build:configure": Kind.RUN}),
    "shopify": service({"* dev": Kind.RUN}),
    "upsun": service({"local:*": Kind.RUN}),
    "terminus": service({"env:clone-content": Kind.REMOTE_CHANGE}),
    "acli dokku caprover coolify koyeb northflank qovery porter clever scalingo aptible": service(),
    "deployctl appwrite nhost gigalixir shuttle zeabur convox faas-cli fission swa surge": service(),
    "contentful sanity datocms storyblok hubspot hs": service({"space migration": Kind.REMOTE_CHANGE}),
}
