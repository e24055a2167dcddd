"""Python's package and environment managers."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.file_operations import SET_UP
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.runners import (
    launches,
)
from gatepost.effects.handlers.development.compilers import affect_beyond
from gatepost.effects.handlers.general.task_names import read_task
from gatepost.effects.handlers.packages.other_languages import runs_in_the_project

_UV_VALUE_OPTIONS = """--with -w --with-editable --with-requirements --python -p --project --package --extra
    --group --only-group --no-group --env-file --from --index --index-url --extra-index-url --default-index
    --config-file --cache-dir --color --spec --directory"""


def script_or_program(call: Call, rest: list[str]) -> str | None:
    if len(rest) == 1 and not call.has_handler(rest[0]) and " " not in rest[0] and "." not in rest[0]:
        read_task(call, rest[0])
    return runs_in_the_project(call, rest)


def uv_run(call: Call, rest: list[str]) -> str | None:
    options = Options(rest, _UV_VALUE_OPTIONS, in_order=True)
    if options.has("-m --module") or options.operands[:1] == ["-"]:
        return call.run(["python", *["-m"] * options.has("-m --module"), *options.operands])
    return launches(_UV_VALUE_OPTIONS, chdir="--directory")(call, rest)


def makes_an_environment(call: Call, rest: list[str]) -> None:
    """`--clear` empties the folder first, whatever it holds."""
    options = Options(rest, f"{_UV_VALUE_OPTIONS} --prompt --python-preference --link-mode --app-data")
    cleared = options.operands if options.has("-c --clear") else []
    affect_beyond(call, Kind.DELETE, (path for path in cleared if "env" not in path))
    # As a write, it would ask in the hidden folders where environments are usually kept.
    for path in map(call.path, options.operands if call.is_local else ()):
        call.add(Kind.RUN, path, SET_UP)
