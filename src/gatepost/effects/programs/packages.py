"""Package and version managers. What they install can be installed again; what they publish stays."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs import find_program
from gatepost.effects.programs.general import read_generally
from gatepost.effects.programs.launching import (
    launches,
    manager,
    removes_packages,
    run_command,
    whole,
    with_runners,
)
from gatepost.effects.programs.task_names import read_task
from gatepost.effects.programs.verbs import Meaning, cli, starts, with_flag

_UV_TAKES = """--with -w --with-editable --with-requirements --python -p --project --package --extra --group
    --only-group --no-group --env-file --from --index --index-url --extra-index-url --default-index
    --config-file --cache-dir --color --spec --directory"""
_PUBLISHES: dict[str, Meaning] = {"publish|upload": Kind.PUBLISH}
_REMOVES: dict[str, Meaning] = {"uninstall|remove": removes_packages}
_DELETES_AN_INSTALLATION = (Kind.SYSTEM, "delete an installation outside the project, with all that is in it")


def _sets_up_the_shell(call: Call, rest: list[str]) -> str:
    """What it prints for `eval` only sets variables and defines functions."""
    return ""


def _task(call: Call, rest: list[str]) -> None:
    call.add(Kind.RUN, call.name)
    for name in Options(rest, "-C --cd -E -j").operands[:1]:
        read_task(call, name)


def _own_script(call: Call, rest: list[str]) -> None:
    """The subcommand is itself a task's name."""
    _task(call, list(call.arguments))


def _script_or_program(call: Call, rest: list[str]) -> str | None:
    if len(rest) == 1 and not find_program(rest[0]) and " " not in rest[0] and "." not in rest[0]:
        read_task(call, rest[0])
    return _runs(call, rest)


def _uv_run(call: Call, rest: list[str]) -> str | None:
    options = Options(rest, _UV_TAKES, in_order=True)
    if options.has("-m --module") or options.operands[:1] == ["-"]:
        return call.run(["python", *["-m"] * options.has("-m --module"), *options.operands])
    return launches(_UV_TAKES, chdir="--directory")(call, rest)


def _after_dashes(call: Call, rest: list[str]) -> str | None:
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


def _cargo(call: Call) -> str | None:
    if call.arguments and call.arguments[0].startswith("+"):  # a toolchain
        return call.run(["cargo", *call.arguments[1:]])
    return _cargo_subcommands(call)


_cargo_subcommands = manager(
    {
        "publish": Kind.PUBLISH,
        "release": with_flag("-x --execute", Kind.PUBLISH),
        "workspaces|ws publish": Kind.PUBLISH,
        "yank": Kind.REMOTE_CHANGE,
        "owner": with_flag("-a --add -r --remove", Kind.REMOTE_CHANGE),
        "run|r": _runs_the_project,
        "sqlx": starts("sqlx"),
        "make|xtask": _task,
    },
    takes="-C -Z --config --color",
)
_uvx = launches(_UV_TAKES, chdir="--directory", is_package=True)
_runs = launches("-C -P --directory --project -e --environment --manifest-path --gemfile")

PROGRAMS: dict[str, Program] = {
    "pip": manager(_REMOVES),
    "uv": with_runners(
        {"run": _uv_run, "tool run": _uvx},
        manager(_PUBLISHES | {"pip|tool uninstall": removes_packages}, _UV_TAKES),
        _UV_TAKES,
    ),
    "uvx": whole(_uvx),
    "pipx": with_runners({"run": _uvx}, manager(_REMOVES | {"uninstall-all": _DELETES_AN_INSTALLATION})),
    "poetry pdm pipenv rye hatch pixi": with_runners(
        {"run": _script_or_program},
        manager(_PUBLISHES | {"env activate": _sets_up_the_shell}),
        "-C --directory -e",
    ),
    "twine flit maturin": manager(_PUBLISHES),
    "setup.py": whole(with_flag("upload register", Kind.PUBLISH)),
    "conda mamba micromamba": with_runners(
        {"run": launches("-n -p --name --prefix", chdir="--cwd")},
        manager(
            {
                "env remove": _DELETES_AN_INSTALLATION,
                "remove|uninstall": with_flag("--all", _DELETES_AN_INSTALLATION, removes_packages),
                "shell|shell.*": _sets_up_the_shell,
            }
        ),
    ),
    "go": manager({"run": _go_run}, takes="-C"),
    "goreleaser": cli(
        {"release|publish": with_flag("--snapshot --skip=publish --skip-publish", Kind.RUN, Kind.PUBLISH)},
        otherwise=Kind.RUN,
    ),
    "cargo": _cargo,
    "rustup": with_runners({"run": launches(skip=1)}, manager({"self uninstall": _DELETES_AN_INSTALLATION})),
    "gem": manager(
        {
            "push": Kind.PUBLISH,
            "yank": Kind.DESTROY,
            "owner": with_flag("-a --add -r --remove", Kind.REMOTE_CHANGE),
        }
    ),
    "bundle bundler": with_runners({"exec|e": _runs}, manager({})),
    "composer": with_runners(
        {"exec": _runs}, manager({"run|run-script": _task, "db:*|deploy*|migrate*": _own_script})
    ),
    "dotnet": manager(
        {
            "nuget push": Kind.PUBLISH,
            "nuget delete": Kind.DESTROY,
            "ef": starts("dotnet-ef"),
            "run": _runs_the_project,
            "user-secrets list": Kind.SECRET,
            "user-secrets clear": Kind.DESTROY,
        }
    ),
    "nuget": manager({"push": Kind.PUBLISH, "delete": Kind.DESTROY}),
    "dart flutter": manager({"pub publish": Kind.PUBLISH}),
    "pod": manager(
        {
            "trunk|repo push": Kind.PUBLISH,
            "trunk delete": Kind.DESTROY,
            "trunk deprecate|add-owner|remove-owner": Kind.REMOTE_CHANGE,
        }
    ),
    "cabal stack": manager(_PUBLISHES),
    "luarocks": manager({**_PUBLISHES, "purge": _DELETES_AN_INSTALLATION}),
    "conan": manager({**_PUBLISHES, "remove": with_flag("-r --remote", Kind.DESTROY)}),
    "mise rtx": with_runners(
        {"exec|x": _after_dashes, "run|r|tasks run": _task},
        cli(
            {
                "activate|env|hook-env|completion": _sets_up_the_shell,
                "implode": _DELETES_AN_INSTALLATION,
                "uninstall|remove|rm|prune|cache|unset|unuse": Kind.RUN,
            },
            otherwise=_task,
        ),
        "-C --cd -E",
    ),
    "pyenv rbenv nodenv goenv jenv asdf": with_runners(
        {"exec": launches()},
        manager(
            {
                "init|virtualenv-init": _sets_up_the_shell,
                "uninstall|virtualenv-delete": _DELETES_AN_INSTALLATION,
            }
        ),
    ),
    "fnm nvm volta sdk": with_runners(
        {"exec|run": _after_dashes}, manager({"env|completions": _sets_up_the_shell})
    ),
    "direnv": with_runners({"exec": launches(skip=1)}, manager({"hook|export": _sets_up_the_shell})),
    "opam": with_runners({"exec": _after_dashes}, manager(_PUBLISHES | {"env": _sets_up_the_shell})),
}
