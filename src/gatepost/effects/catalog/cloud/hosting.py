"""Platforms that host applications, sites and functions."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.cloud.other_providers import runs_sql
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.engine.places import Place
from gatepost.effects.handlers.builders.platforms import (
    if_named_a_secret,
    in_guest,
    in_place,
    over_ssh,
    platform,
    subcommand_words,
)
from gatepost.effects.handlers.builders.runners import launches
from gatepost.effects.handlers.builders.verbs import cli, note, runs_after_dashes, service, with_flag
from gatepost.effects.handlers.general.unlisted import mostly_unlisted

_VERCEL_VALUE_OPTIONS = "-t -S -A -Q -e -b -m --token --scope --cwd --local-config --env --target"
_VERCEL = platform(
    {
        "alias ls|list, promote|rollback status": Kind.READ,
        "alias": Kind.REMOTE_CHANGE,
        "alias rm|remove": Kind.DESTROY,
        "env run": runs_after_dashes,
    },
    own="link|switch|upgrade",
    value_options=_VERCEL_VALUE_OPTIONS,
)


def _vercel(call: Call) -> str | None:
    """With no subcommand, or only a folder, it deploys."""
    words = subcommand_words(call.arguments, _VERCEL_VALUE_OPTIONS)
    is_bare = not words or words[0].startswith(".") or "/" in words[0]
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


def _heroku_redis(call: Call, _: list[str]) -> str | None:
    """Its commands come from the standard input."""
    return call.run(["redis-cli"])


def _emulated(call: Call, rest: list[str]) -> str | None:
    return call.shell("".join(Options(rest, "--only --project --import").operands[:1]))


_HEROKU = platform(
    {
        "run|run:detached": _heroku_run,
        "ps:exec": in_guest("-a -d --app --dyno", skip=0),
        "pg:psql|psql": runs_sql("-c --command"),
        "redis:cli": _heroku_redis,
        "auth:token|pg:credentials:url|redis:credentials": Kind.SECRET,
        "config:get": if_named_a_secret,
        "maintenance:on|maintenance:off|pg:killall|pg:unfollow|redis:maxmemory": Kind.REMOTE_CHANGE,
        "ps:scale|dyno:scale|pg:vacuum-stats|pg:upgrade:dryrun": Kind.READ,
        "ps:scale|dyno:scale|ps:type|dyno:type *": Kind.REMOTE_CHANGE,
    },
    own="local*|git:*|update",
    value_options="-a -r --app --remote",
)
_FLY = platform(
    {
        "scale count|vm|memory": Kind.REMOTE_CHANGE,
        "ssh console, console": over_ssh("-a -u -g -r --app --user --machine", line="-C --command"),
        "machine|machines|m exec": over_ssh("-a --app"),
        "postgres|pg|mpg connect": runs_sql("-c --command"),
        "auth token": Kind.SECRET,
        "logs|proxy": Kind.READ,
        # Concourse's client has the same name.
        "sp|dp|pp|up|tj|ab|hijack|intercept|land-worker|hide-pipeline|pin-resource": Kind.REMOTE_CHANGE,
    },
    own="agent|settings|sync, deploy --build-only",
    value_options="-a -t -c --app --target",
)
_WRANGLER = platform(
    {
        "d1 execute": runs_sql("--command", dialect="sqlite"),
        "d1 migrations apply": with_flag("--remote", Kind.DATABASE),
        "kv|r2 key|bulk|object put": with_flag("--local", Kind.RUN, Kind.REMOTE_CHANGE),
        "secret bulk, pages secret bulk": Kind.REMOTE_CHANGE,
    },
    own="d1 migrations create",
    value_options="-e -c --env --config",
)
_SUPABASE = platform(
    {
        "stop": with_flag("--no-backup", (Kind.DESTROY, "delete the local database's volumes")),
        "db query": runs_sql(),
        "db push": with_flag("--local", Kind.RUN, Kind.DATABASE),
        "migration up|squash": with_flag("--linked --db-url", Kind.DATABASE),
        "migration repair": Kind.DATABASE,
        "projects api-keys": Kind.SECRET,
    },
    own="start|link|unlink|gen|init|bootstrap, db start",
    value_options="--workdir",
    switches="--experimental",
)
_CLOUD_FOUNDRY = platform(
    {
        "d|ds|dsk": Kind.DESTROY,
        "p|rg|rs|sp|st|se|ue|cs|bs|us|rt|map-route|unmap-route|allow-*|disallow-*": Kind.REMOTE_CHANGE,
        "oauth-token|service-key|ssh-code": Kind.SECRET,
        "ssh": over_ssh("-i -L --process", line="-c --command"),
        "logs|target|app|env|events|service|space|org|tasks": Kind.READ,
    },
    own="create-app-manifest|install-plugin|uninstall-plugin|add-plugin-repo|remove-plugin-repo",
)
_PLATFORM_SH_CHANGES = "sync|synchronize|merge|environment:synchronize|environment:merge|environment:push"
_PLATFORM_SH = platform(
    {
        _PLATFORM_SH_CHANGES: Kind.REMOTE_CHANGE,
        "ssh|environment:ssh": over_ssh("-p -e -A --project --environment --app", skip=0),
        "sql|db:sql": runs_sql(value_options="-p -e -A -r --project --environment --app --relationship"),
    },
    own="local:*|self:*|clear-cache|cc",
)

PROGRAMS: dict[str, Program] = {
    # Sites and functions
    "vercel vc": _vercel,
    "netlify ntl": platform(
        {"dev:exec": launches("--context"), "env:get": if_named_a_secret},
        own="link|unlink|clone|switch|functions:create|functions:invoke|completion:*|logs:*",
    ),
    "wrangler": _WRANGLER,
    "surge": cli(
        {"list|whoami|login|logout, -V|--version": Kind.READ, "token": Kind.SECRET, "teardown": Kind.DESTROY},
        otherwise=Kind.DEPLOY,
    ),
    "faas-cli fission wsk nuctl kubeless": platform(own="template|property"),
    "deployctl edgio azion": platform(own="link|unlink"),
    "swa": platform(own="start"),
    "modal": platform(own="run|serve|shell|setup|profile|config|token"),
    # Applications
    "fly flyctl": _FLY,
    "heroku": _HEROKU,
    "railway": platform(
        {
            "up": Kind.DEPLOY,
            "run": launches("-s -e --service --environment"),
            "ssh": over_ssh("-p -s -e --project --service --environment", skip=0),
            "variables|variable": with_flag("--set set delete", Kind.REMOTE_CHANGE, Kind.READ),
        },
        own="link|unlink|upgrade",
    ),
    "cf": _CLOUD_FOUNDRY,
    "upsun": _PLATFORM_SH,
    "platform": mostly_unlisted({_PLATFORM_SH_CHANGES: Kind.REMOTE_CHANGE}),
    "vapor": mostly_unlisted({"command|tinker|env:push|database:scale|cache:scale": Kind.REMOTE_CHANGE}),
    "mup": platform({"setup|reconfig": Kind.DEPLOY}),
    "render": platform({"psql": runs_sql("-c --command")}, own="workspace set"),
    "kamal": platform(
        {
            "setup": Kind.DEPLOY,
            "secrets print|fetch|extract": Kind.SECRET,
            "app|server exec": in_guest("-d -r -h --destination --roles --hosts", skip=0),
            "lock acquire": Kind.REMOTE_CHANGE,
        },
        value_options="-d -c --destination --config-file",
    ),
    "dokku": platform({"config:get": if_named_a_secret, "maintenance:on": Kind.REMOTE_CHANGE}),
    "terminus": platform({"env:clone-content": Kind.REMOTE_CHANGE}, own="self:*|local:*"),
    "acli caprover coolify koyeb northflank qovery porter clever scalingo aptible tsuru": platform(
        own="link|unlink|context"
    ),
    "gigalixir zeabur convox dokploy lagoon drycc deis mrsk zcli epinio cpflow ploi piku": platform(),
    "anypoint-cli anypoint-cli-v4 btp flynn": platform(own="conf|target"),
    "shuttle": platform(own="run|upgrade"),
    "balena": platform(
        {"ssh, device ssh": over_ssh(), "local flash, os initialize": Kind.DESTROY}, own="build|settings"
    ),
    # Back ends
    "firebase": platform(
        {"emulators:exec": _emulated, "functions:secrets:access|apphosting:secrets:access": Kind.SECRET},
        own="emulators:*|use|target*|experiments:*|login:*",
        value_options="-P --project",
    ),
    "supabase": _SUPABASE,
    "convex": platform({"env get": Kind.SECRET, "run --prod": Kind.REMOTE_CHANGE}, own="run"),
    "nhost": platform({"down": with_flag("--volumes", Kind.DESTROY)}, own="up|link"),
    "appwrite": platform(own="client|run"),
    "cloudflared": platform(
        {"tunnel route dns|lb": Kind.REMOTE_CHANGE, "tunnel token": Kind.SECRET}, own="update, tunnel run"
    ),
    # Mobile applications, shops and content
    "eas": platform(
        {
            "build --auto-submit*, build:submit": Kind.PUBLISH,
            "update:list|update:view|submit:list": Kind.READ,
        },
        own="build:run|build:configure|update:configure",
    ),
    "shopify": platform(own="* dev, app config link|use"),
    "sanity": platform(own="start|install|upgrade"),
    "contentful datocms storyblok hubspot hs": service({"space migration": Kind.REMOTE_CHANGE}),
}
