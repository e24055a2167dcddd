"""The languages' package managers. What they install can be installed again; what they publish stays."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.runners import launches, run_command
from gatepost.effects.handlers.builders.verbs import note
from gatepost.effects.handlers.general.reading import read_generally
from gatepost.effects.handlers.general.task_names import read_task

_MSBUILD_SERVERS = ("deployonbuild=true", "containerregistry=", "msdeployserviceurl=")


def sets_up_the_shell(call: Call, rest: list[str]) -> str:
    """What it prints for `eval` only sets variables and defines functions."""
    return ""


def runs_a_task(call: Call, rest: list[str]) -> None:
    call.add(Kind.RUN, call.name)
    for name in Options(rest, "-C --cd -E -j").operands[:1]:
        read_task(call, name)


def own_script(call: Call, rest: list[str]) -> None:
    """The subcommand is itself a task's name."""
    runs_a_task(call, list(call.arguments))


def after_dashes(call: Call, rest: list[str]) -> str | None:
    """`mise exec node@20 -- command`."""
    options = Options(rest, "-c --command -C --cd")
    state = call.moved_to(options.value("-C --cd", "."))
    if options.has("-c --command"):
        return call.shell(options.value("-c --command"), state=state)
    return run_command(call, options.operands[options.dashes or 0 :], state)


def runs_the_project(call: Call, rest: list[str]) -> None:
    """Its own code, which is told what to do as any program is."""
    call.add(Kind.RUN, call.name)
    if "--" in rest:
        read_generally(call, rest[rest.index("--") + 1 :])


def go_run(call: Call, rest: list[str]) -> None:
    call.add(Kind.RUN, call.name)
    package, *arguments = Options(rest, "-tags -ldflags -C", in_order=True, bundles=False).operands or [""]
    if "@" in package:
        call.run([package.partition("@")[0].rpartition("/")[2], *arguments])
    else:
        read_generally(call, arguments)


def go_tool(call: Call, rest: list[str]) -> str | None:
    """One of Go's own, or a program that go.mod names."""
    call.add(Kind.RUN, call.name)
    return call.run(rest) if rest and call.has_handler(rest[0]) and rest[0] not in ("link", "nm") else None


def msbuild(call: Call, rest: list[str]) -> None:
    """Its `Publish` fills a folder, unless a property names a server."""
    text = " ".join(rest).lower()
    is_remote = any(setting in text for setting in _MSBUILD_SERVERS) and "folder" not in text
    note(call, Kind.DEPLOY if is_remote else Kind.RUN)


def cargo_watch(call: Call, rest: list[str]) -> None:
    options = Options(rest, "-x -s -w -i -d --exec --shell --watch --ignore --delay")
    for line in options.values("-s --shell") + [f"cargo {each}" for each in options.values("-x --exec")]:
        call.shell(line)
    call.run(["cargo"] * (options.dashes is None) + options.operands)


def cargo(call: Call, *, program: Program) -> str | None:
    if call.arguments and call.arguments[0].startswith("+"):  # a toolchain
        return call.run(["cargo", *call.arguments[1:]])
    return program(call)


runs_in_the_project = launches("-C -P --directory --project -e --environment --manifest-path --gemfile")
