"""Builders for package managers and task runners, which mostly start something else."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from itertools import pairwise

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.dotenv import with_dotenv
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import Meaning, Subcommand, cli
from gatepost.effects.shell.state import State

_PACKAGE_PROGRAMS = {
    "firebase-tools": "firebase",
    "netlify-cli": "netlify",
    "aws-cdk": "cdk",
    "awscli": "aws",
    "sequelize-cli": "sequelize",
    "httpie": "http",
    "@changesets/cli": "changeset",
}


def manager(verbs: Mapping[str, Meaning], value_options: str = "", dry_run: str = "") -> Program:
    """Whatever `verbs` does not list is routine, so an unknown option must not swallow one that it does."""

    def program(call: Call) -> str | None:
        firsts = {word for key in verbs for usage in key.split(",") for word in usage.split()[0].split("|")}
        switches = " ".join(word for word, after in pairwise(call.arguments) if after in firsts)
        return cli(
            verbs, value_options=value_options, switches=switches, dry_run=dry_run, otherwise=Kind.RUN
        )(call)

    return program


def launches(
    value_options: str = "", *, skip: int = 0, chdir: str = "", line: str = "", is_package: bool = False
) -> Subcommand:
    """Runs the command after its options and `skip` operands.

    The options in `chdir` name where, and those in `line` hold a shell's line instead.
    """

    def subcommand(call: Call, rest: list[str]) -> str | None:
        call.add(Kind.RUN, call.name)
        options = Options(rest, f"{value_options} {chdir} {line}", in_order=True)
        state = call.moved_to(directory) if (directory := options.value(chdir)) else None
        if files := options.values("--env-file") or [".env"] * (call.name == "pipenv"):
            state = with_dotenv(call, reversed(files), state)
        if options.has(line):
            return call.shell(" ".join([options.value(line), *options.operands]), state=state)
        argv = options.operands[skip:]
        argv = argv[argv[:1] == ["--"] :]
        return run_command(call, [program_of(argv[0]), *argv[1:]] if argv and is_package else argv, state)

    return subcommand


def run_command(call: Call, argv: Sequence[str], state: State | None = None) -> str:
    """Many runners give a single word with spaces to a shell, and a Python file to Python."""
    if len(argv) == 1 and " " in argv[0]:
        return call.shell(argv[0], state=state)
    return call.run(["python", *argv] if argv and argv[0].endswith(".py") else argv, state)


def program_of(package: str) -> str:
    """The program that `prisma@5`, `ruff==0.6` or `@scope/cli` installs."""
    name = package[:1] + re.split(r"[@=<>\[]", package[1:])[0]
    if name.startswith("@") and name not in _PACKAGE_PROGRAMS:
        scope, _, name = name[1:].partition("/")
        return scope if name == "cli" else name
    return _PACKAGE_PROGRAMS.get(name, name)


def whole(subcommand: Subcommand) -> Program:
    return lambda call: subcommand(call, list(call.arguments))


def with_runners(runners: Mapping[str, Subcommand], otherwise: Program, value_options: str = "") -> Program:
    """The subcommands in `runners` come first, since a `--help` or `--dry-run` after them is not ours."""

    def program(call: Call) -> str | None:
        words = Options(call.arguments, value_options, in_order=True).operands
        before = call.arguments[: len(call.arguments) - len(words)]
        for keys, runner in runners.items():
            for key in map(str.split, keys.split("|")):
                if words[: len(key)] == key:
                    return runner(call, [*before, *words[len(key) :]])
        return otherwise(call)

    return program


def removes_packages(call: Call, rest: list[str]) -> None:
    """They can be installed again, but the gate is no dependency like the others."""
    if "gatepost" in map(program_of, map(str.lower, rest)):
        call.add(Kind.SYSTEM, "gatepost", "remove the gate itself")
    call.add(Kind.RUN, call.name)
