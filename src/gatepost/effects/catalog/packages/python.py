"""Python's package and environment managers."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.development.compilers import affect_beyond
from gatepost.effects.catalog.packages.other_languages import (
    DELETES_AN_INSTALLATION,
    runs_in_the_project,
    sets_up_the_shell,
)
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.runners import (
    launches,
    manager,
    removes_packages,
    whole,
    with_runners,
)
from gatepost.effects.handlers.builders.verbs import Meaning, cli, with_flag
from gatepost.effects.handlers.general.task_names import read_task

_UV_VALUE_OPTIONS = """--with -w --with-editable --with-requirements --python -p --project --package --extra
    --group --only-group --no-group --env-file --from --index --index-url --extra-index-url --default-index
    --config-file --cache-dir --color --spec --directory"""
_PUBLISHES: dict[str, Meaning] = {"publish|upload": Kind.PUBLISH}
_REMOVES: dict[str, Meaning] = {"uninstall|remove": removes_packages}


def _script_or_program(call: Call, rest: list[str]) -> str | None:
    if len(rest) == 1 and not call.has_handler(rest[0]) and " " not in rest[0] and "." not in rest[0]:
        read_task(call, rest[0])
    return runs_in_the_project(call, rest)


def _uv_run(call: Call, rest: list[str]) -> str | None:
    options = Options(rest, _UV_VALUE_OPTIONS, in_order=True)
    if options.has("-m --module") or options.operands[:1] == ["-"]:
        return call.run(["python", *["-m"] * options.has("-m --module"), *options.operands])
    return launches(_UV_VALUE_OPTIONS, chdir="--directory")(call, rest)


def _makes_an_environment(call: Call, rest: list[str]) -> None:
    """`--clear` empties the folder first, whatever it holds."""
    options = Options(rest, "-p --python --prompt")
    cleared = options.operands if options.has("-c --clear") else []
    affect_beyond(call, Kind.DELETE, (path for path in cleared if "env" not in path))


_uvx = launches(_UV_VALUE_OPTIONS, chdir="--directory", is_package=True)

PROGRAMS: dict[str, Program] = {
    "pip": manager(_REMOVES),
    "uv": with_runners(
        {"run": _uv_run, "tool run": _uvx},
        manager(
            {
                **_PUBLISHES,
                "pip|tool uninstall": removes_packages,
                "venv": _makes_an_environment,
                "auth token": Kind.SECRET,
                "generate-shell-completion": sets_up_the_shell,
            },
            _UV_VALUE_OPTIONS,
        ),
        _UV_VALUE_OPTIONS,
    ),
    "uvx": whole(_uvx),
    "virtualenv venv": whole(_makes_an_environment),
    "pipx": with_runners({"run": _uvx}, manager(_REMOVES | {"uninstall-all": DELETES_AN_INSTALLATION})),
    "poetry pdm pipenv rye hatch pixi": with_runners(
        {"run": _script_or_program},
        manager(
            {
                **_PUBLISHES,
                "env activate, shell-hook": sets_up_the_shell,
                "config pypi-token*|http-basic*, auth token": Kind.SECRET,
                "config pypi-token*|http-basic* *": Kind.RUN,
            }
        ),
        "-C --directory -e",
    ),
    "twine flit maturin": manager(_PUBLISHES),
    "setup.py": whole(with_flag("upload register", Kind.PUBLISH)),
    "conda mamba micromamba": with_runners(
        {"run": launches("-n -p --name --prefix", chdir="--cwd")},
        manager(
            {
                "env remove": DELETES_AN_INSTALLATION,
                "remove|uninstall": with_flag("--all", DELETES_AN_INSTALLATION, removes_packages),
                "shell|shell.*": sets_up_the_shell,
            }
        ),
    ),
    "nbdev_pypi nbdev_conda nbdev_release_both nbdev_release_gh nbdev_release_git": cli(
        otherwise=Kind.PUBLISH
    ),
    "pypi-cleanup": cli({"--do-it": Kind.DESTROY}, otherwise=Kind.RUN),
}
