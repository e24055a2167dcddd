"""The languages' package managers. What they install can be installed again; what they publish stays."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.development.compilers import writes_to
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.runners import launches, manager, run_command, whole, with_runners
from gatepost.effects.handlers.builders.verbs import Meaning, cli, note, starts, with_flag
from gatepost.effects.handlers.general.reading import read_generally
from gatepost.effects.handlers.general.task_names import read_task

_PUBLISHES: dict[str, Meaning] = {"publish|upload": Kind.PUBLISH}
_MSBUILD_SERVERS = ("deployonbuild=true", "containerregistry=", "msdeployserviceurl=")
FLASHES = (Kind.SYSTEM, "replace a device's firmware")
DELETES_AN_INSTALLATION = (Kind.SYSTEM, "delete an installation outside the project, with all that is in it")


def sets_up_the_shell(call: Call, rest: list[str]) -> str:
    """What it prints for `eval` only sets variables and defines functions."""
    return ""


def runs_a_task(call: Call, rest: list[str]) -> None:
    call.add(Kind.RUN, call.name)
    for name in Options(rest, "-C --cd -E -j").operands[:1]:
        read_task(call, name)


def _own_script(call: Call, rest: list[str]) -> None:
    """The subcommand is itself a task's name."""
    runs_a_task(call, list(call.arguments))


def after_dashes(call: Call, rest: list[str]) -> str | None:
    """`mise exec node@20 -- command`."""
    options = Options(rest, "-c --command -C --cd")
    state = call.moved_to(options.value("-C --cd", "."))
    if options.has("-c --command"):
        return call.shell(options.value("-c --command"), state=state)
    return run_command(call, options.operands[options.dashes or 0 :], state)


def _runs_the_project(call: Call, rest: list[str]) -> None:
    """Its own code, which is told what to do as any program is."""
    call.add(Kind.RUN, call.name)
    if "--" in rest:
        read_generally(call, rest[rest.index("--") + 1 :])


def _go_run(call: Call, rest: list[str]) -> None:
    call.add(Kind.RUN, call.name)
    package, *arguments = Options(rest, "-tags -ldflags -C", in_order=True, bundles=False).operands or [""]
    if "@" in package:
        call.run([package.partition("@")[0].rpartition("/")[2], *arguments])
    else:
        read_generally(call, arguments)


def _go_tool(call: Call, rest: list[str]) -> str | None:
    """One of Go's own, or a program that go.mod names."""
    call.add(Kind.RUN, call.name)
    return call.run(rest) if rest and call.has_handler(rest[0]) and rest[0] not in ("link", "nm") else None


def _msbuild(call: Call, rest: list[str]) -> None:
    """Its `Publish` fills a folder, unless a property names a server."""
    text = " ".join(rest).lower()
    is_remote = any(setting in text for setting in _MSBUILD_SERVERS) and "folder" not in text
    note(call, Kind.DEPLOY if is_remote else Kind.RUN)


def _cargo_watch(call: Call, rest: list[str]) -> None:
    options = Options(rest, "-x -s -w -i -d --exec --shell --watch --ignore --delay")
    for line in options.values("-s --shell") + [f"cargo {each}" for each in options.values("-x --exec")]:
        call.shell(line)
    call.run(["cargo"] * (options.dashes is None) + options.operands)


def _cargo(call: Call) -> str | None:
    if call.arguments and call.arguments[0].startswith("+"):  # a toolchain
        return call.run(["cargo", *call.arguments[1:]])
    return _cargo_subcommands(call)


_cargo_subcommands = manager(
    {
        "publish": with_flag("-n", Kind.RUN, Kind.PUBLISH),
        "release|smart-release": with_flag("-x --execute", Kind.PUBLISH),
        "workspaces|ws|mono publish, publish-*, dist host": Kind.PUBLISH,
        "workspaces|ws version": with_flag("--no-git-push --no-git-commit", Kind.RUN, Kind.PUBLISH),
        "lambda|stylus|near deploy, contract upload|instantiate": Kind.DEPLOY,
        "flash|embed, espflash flash|erase-*": FLASHES,
        "config get registry.token": Kind.SECRET,
        "clean": writes_to("--target-dir", Kind.DELETE),
        "watch": _cargo_watch,
        "shuttle": starts("shuttle"),
        "loco db reset|truncate|down": Kind.DATABASE,
        "yank": Kind.REMOTE_CHANGE,
        "owner": with_flag("-a --add -r --remove", Kind.REMOTE_CHANGE),
        "run|r": _runs_the_project,
        "sqlx": starts("sqlx"),
        "make|xtask": runs_a_task,
    },
    value_options="-C -Z --config --color",
)
runs_in_the_project = launches("-C -P --directory --project -e --environment --manifest-path --gemfile")

PROGRAMS: dict[str, Program] = {
    "go": with_runners(
        {"tool": _go_tool}, manager({"run": _go_run, "build": writes_to("-o")}, value_options="-C")
    ),
    "cargo cross": _cargo,
    "cargo-release": whole(starts("cargo", "release")),
    "gem": manager(
        {
            "push|release": Kind.PUBLISH,
            "yank": Kind.DESTROY,
            "exec": launches("-v --version -g --gem"),
            "owner": with_flag("-a --add -r --remove", Kind.REMOTE_CHANGE),
        }
    ),
    "bundle bundler": with_runners({"exec|e": runs_in_the_project}, manager({})),
    "composer": with_runners(
        {"exec": runs_in_the_project},
        manager(
            {
                "run|run-script": runs_a_task,
                "db:*|deploy*|migrate*": _own_script,
                "config github-oauth*|gitlab-token*|http-basic*|bearer*": Kind.SECRET,
                "config github-oauth*|gitlab-token*|http-basic*|bearer* *": Kind.RUN,
            }
        ),
    ),
    "dotnet": manager(
        {
            "nuget push": Kind.PUBLISH,
            "nuget delete": Kind.DESTROY,
            "ef": starts("dotnet-ef"),
            "run": _runs_the_project,
            "user-secrets list": Kind.SECRET,
            "user-secrets clear|remove": Kind.DESTROY,
            "publish|build|msbuild": _msbuild,
            "tool run": starts(),
            "dotnet-ef": starts("dotnet-ef"),
            "cake|dotnet-cake": starts("dotnet-cake"),
            "lambda|ecs|eb|aws deploy*|publish-*|push-*|update-*": Kind.DEPLOY,
            "lambda|ecs|eb|aws delete-*": Kind.DESTROY,
        }
    ),
    "msbuild": whole(_msbuild),
    "nuget": manager({"push": Kind.PUBLISH, "delete": Kind.DESTROY}),
    "dart flutter": manager(
        {
            "pub publish|lish, packages pub publish": Kind.PUBLISH,
            "pub uploader add|remove": Kind.REMOTE_CHANGE,
        }
    ),
    "swift": cli(
        {
            "package-registry publish": Kind.PUBLISH,
            # OpenStack's object store has a client of the same name.
            "delete": Kind.DESTROY,
            "upload|post|copy": Kind.REMOTE_CHANGE,
        },
        otherwise=Kind.RUN,
    ),
    "pod": manager(
        {
            "trunk|repo push": Kind.PUBLISH,
            "trunk delete": Kind.DESTROY,
            "trunk deprecate|add-owner|remove-owner": Kind.REMOTE_CHANGE,
        }
    ),
    "cabal stack": with_runners({"exec": launches("--package")}, manager(_PUBLISHES)),
    "luarocks": manager({**_PUBLISHES, "purge": DELETES_AN_INSTALLATION, "path": sets_up_the_shell}),
    "conan": manager({**_PUBLISHES, "remove": with_flag("-r --remote", Kind.DESTROY)}),
    "opam": with_runners({"exec": after_dashes}, manager(_PUBLISHES | {"env": sets_up_the_shell})),
}
