"""Task runners and build tools whose tasks we know only by name."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.subcommands import is_rehearsal
from gatepost.effects.programs.task_names import read_task
from gatepost.shell.values import is_known


def runs_tasks(takes: str = "", *, dry_run: str = "", only_first: bool = False) -> Program:
    """Each operand is a task, unless the first one takes the others as its arguments."""

    def program(call: Call) -> None:
        call.add(Kind.RUN, call.name)
        options = Options(call.arguments, takes, bundles=call.name.endswith("make"))
        if options.has(dry_run) or is_rehearsal(call.arguments):
            return
        names = [word for word in options.operands[: options.dashes] if "=" not in word and is_known(word)]
        for name in names[:1] if only_first else names:
            if "/" not in name and "." not in name:  # else a file to build
                read_task(call, name)

    return program


def _maven(call: Call) -> None:
    call.add(Kind.RUN, call.name)
    options = Options(call.arguments, "-pl -P -f -s -T -rf -D --projects --file --settings", bundles=False)
    if options.has("-h --help -DdryRun"):
        return
    for goal in options.operands:
        if goal.endswith("jib:build"):
            call.add(Kind.PUBLISH, f"{call.name} {goal}")
        elif not goal.startswith(("dependency:", "versions:", "help:")):
            read_task(call, goal)


PROGRAMS: dict[str, Program] = {
    "make gmake": runs_tasks(
        "-C -f -I -o -W --directory --file", dry_run="-n -q --just-print --recon --question"
    ),
    "just": runs_tasks(
        "-f -d --justfile --working-directory", dry_run="-n -l --list -s --show --summary", only_first=True
    ),
    "task go-task": runs_tasks("-d -t --dir --taskfile", dry_run="-n -l -a --list --list-all --summary"),
    "gradle gradlew": runs_tasks(
        "-x -p -b -I --tests --exclude-task --project-dir --args --task --configuration", dry_run="-m"
    ),
    "mvn mvnw mvnd": _maven,
    "sbt ant lein mill gulp grunt mage": runs_tasks("-f --gulpfile"),
    "invoke inv poe doit": runs_tasks("-c -r", dry_run="-l --list", only_first=True),
}
