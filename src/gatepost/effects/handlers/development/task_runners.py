"""Task runners and build tools. Where no recipe can be read, a task is known only by its name."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.engine.options import Options
from gatepost.effects.handlers.builders.verbs import Subcommand, note
from gatepost.effects.handlers.general.subcommands import is_rehearsal
from gatepost.effects.handlers.general.task_names import is_a_module, read_task
from gatepost.effects.handlers.recipes import just, make, taskfile
from gatepost.effects.handlers.recipes.session import with_recipes
from gatepost.effects.shell.values import is_known

_GRADLE_VALUE_OPTIONS = "-x -p -b -I -P -D --tests --exclude-task --project-dir --args --task --configuration"
_MAVEN_PUBLISHES = ("jib:build", "scm:checkin", "scm:tag", "scm:branch", "wagon:upload", "github:site")


def runs_tasks(value_options: str = "", *, dry_run: str = "", only_first: bool = False) -> Program:
    """Each operand is a task, unless the first one takes the others as its arguments."""

    def program(call: Call) -> None:
        call.add(Kind.RUN, call.name)
        options = Options(call.arguments, value_options, bundles=call.name.endswith("make"))
        if options.has(dry_run) or is_rehearsal(call.arguments):
            return
        names = [word for word in options.operands[: options.dashes] if "=" not in word and is_known(word)]
        if only_first and names:
            names = [":".join(names[: 1 + is_a_module(names[0])])]
        for name in names:
            _read_target(call, name)

    return program


def _read_target(call: Call, name: str) -> None:
    """`db/reset` and `core.publish` are tasks. `delete.o` is a file to build."""
    first, *others = name.replace("/", ".").split(".")
    is_a_file = "." in name and ("/" in name or len(others[-1]) == 1)
    if not others or (is_a_module(first) and not is_a_file):
        read_task(call, name)
    elif others[-1].startswith("publish") and not call.name.endswith("make"):
        read_task(call, others[-1])


def tasks_in(options: str) -> Subcommand:
    """These options name the tasks, with commas or semicolons between them."""

    def subcommand(call: Call, rest: list[str]) -> None:
        call.add(Kind.RUN, call.name)
        for names in Options(rest, options).values(options):
            for name in filter(is_known, names.replace(";", ",").split(",")):
                read_task(call, name)

    return subcommand


def bazel_run(call: Call, rest: list[str]) -> None:
    """The rules for Kubernetes and for images add targets such as `app.apply` and `app.push`."""
    call.add(Kind.RUN, call.name)
    for label in Options(rest, "-c --config").operands[:1]:
        name = label.replace("/", ":").rpartition(":")[2]
        if name.rpartition(".")[2] in ("apply", "replace", "push"):
            call.add(Kind.DEPLOY, f"{call.name} {label}")
        elif is_known(name):
            read_task(call, name)


def gradle(call: Call) -> None:
    """In `:deploy:test`, all but the last part names a project."""
    call.add(Kind.RUN, call.name)
    options = Options(call.arguments, _GRADLE_VALUE_OPTIONS, bundles=False)
    if options.has("-m") or is_rehearsal(call.arguments):
        return
    if options.has("--publishImage"):
        note(call, Kind.PUBLISH)
    for path in filter(is_known, options.operands):
        _read_target(call, path.rpartition(":")[2])


def maven(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    options = Options(call.arguments, "-pl -P -f -s -T -rf -D --projects --file --settings", bundles=False)
    if options.has("-h --help -DdryRun"):
        return
    if "-Dspring-boot.build-image.publish=true" in call.arguments:
        note(call, Kind.PUBLISH)
    for goal in options.operands:
        if goal.endswith(_MAVEN_PUBLISHES):
            call.add(Kind.PUBLISH, f"{call.name} {goal}")
        elif goal.startswith(("k8s:", "oc:")) and goal.endswith((":apply", ":push")):
            note(call, Kind.DEPLOY)
        elif not goal.startswith(("dependency:", "versions:", "help:")):
            read_task(call, goal)


def runs_make(call: Call) -> str | None:
    by_name = runs_tasks(make.VALUE_OPTIONS, dry_run=make.REHEARSALS)
    return with_recipes(make.read_make, by_name)(call)


def runs_just(call: Call) -> str | None:
    by_name = runs_tasks(just.VALUE_OPTIONS, only_first=True)
    return with_recipes(just.read_just, by_name)(call)


def runs_taskfile(call: Call) -> str | None:
    by_name = runs_tasks(taskfile.VALUE_OPTIONS)
    return with_recipes(taskfile.read_taskfile, by_name)(call)
