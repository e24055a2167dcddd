"""`gatepost mutate`."""

from __future__ import annotations

import os
from collections import Counter
from functools import partial
from pathlib import Path

import click

from gatepost.cli.output import print_json
from gatepost.cli.running import progress, unwind_on_signals
from gatepost.core.errors import GatepostError
from gatepost.core.text import visible
from gatepost.storage.workspace.git import Git
from gatepost.testguard.mutation import targets
from gatepost.testguard.mutation.copy import copy_of
from gatepost.testguard.mutation.mutants import Mutant
from gatepost.testguard.mutation.runner import MutantResult, MutantStatus, MutationRunner

_MEANINGS = {"guard": "no test needs this guard", "assertion": "no test depends on this assertion"}


@click.command(context_settings={"allow_interspersed_args": False})
@click.option("--base", metavar="REV", help="Mutate what changed since this revision.  [default: HEAD]")
@click.option(
    "--file", "files", metavar="PATH[:LINE]", multiple=True, help="Mutate this instead. Repeatable."
)
@click.option(
    "--timeout",
    metavar="SECONDS",
    type=click.FloatRange(0, min_open=True),
    help="For each run.  [default: five times the baseline's, at least 10]",
)
@click.option("--json", "as_json", is_flag=True, help="Print the results as one JSON object.")
@click.argument("command", nargs=-1, required=True, metavar="-- TEST COMMAND...")
def mutate(
    base: str | None, files: tuple[str, ...], timeout: float | None, as_json: bool, command: tuple[str, ...]
) -> None:
    """Show which assertions and guard lines no test depends on.

    Breaks one at a time in a copy of the project, and runs the tests. Exits 1 if a mutant survives,
    and 2 if the tests do not pass to begin with.

    \b
    Example:
      gatepost mutate -- pytest -x
      gatepost mutate --base main -- npm test
      gatepost mutate --file src/limits.go:42 -- go test ./...
    """
    if base and files:
        raise click.UsageError("--base and --file cannot be used together.")
    git = Git(os.environ)
    cwd = Path.cwd()
    root = next((folder for folder in (cwd, *cwd.parents) if (folder / ".git").exists()), cwd)
    mutants = _named(root, files) if files else _changed(git, root, base or "HEAD")
    results = _try(root, cwd, mutants, command, timeout) if mutants else []
    counts = Counter(result.status for result in results)
    if as_json:
        print_json(
            {
                **{status.value: counts[status] for status in MutantStatus},
                "mutants": list(map(_record, results)),
            }
        )
    elif results:
        _show(results)
        click.echo(", ".join(f"{counts[status]} {status}" for status in MutantStatus) + ".")
    else:
        click.echo(f"No assertion or guard changed since {visible(base or 'HEAD')}. Try --base or --file.")
    click.get_current_context().exit(1 if counts[MutantStatus.SURVIVED] else 0)


def _named(root: Path, files: tuple[str, ...]) -> list[Mutant]:
    mutants = []
    for name in files:
        if not (found := targets.mutants_at(root, targets.named(root, name))):
            raise GatepostError(f"there is no assertion or guard to mutate at {name}")
        mutants += found
    return list(dict.fromkeys(mutants))


def _changed(git: Git, root: Path, revision: str) -> list[Mutant]:
    mutants = []
    for target in targets.changed(git, root, revision):
        try:
            mutants += targets.mutants_at(root, target)
        except GatepostError as error:
            progress(f"Skipped: {error}")
    return mutants


def _try(
    root: Path, cwd: Path, mutants: list[Mutant], command: tuple[str, ...], timeout: float | None
) -> list[MutantResult]:
    unwind_on_signals()
    progress("Running the baseline in a copy of the project")
    with copy_of(root) as copy:
        runner = MutationRunner(copy, partial(copy.run, command, cwd, os.environ), timeout)
        progress(f"The baseline is green, in {runner.baseline.seconds:.1f} s")
        results = []
        for count, mutant in enumerate(mutants, 1):
            results.append(runner.test(mutant))
            progress(f"[{count}/{len(mutants)}] {mutant.path}:{mutant.lines[0]} {results[-1].status}")
        return runner.confirm(results)


def _show(results: list[MutantResult]) -> None:
    for mutant, status, reason in results:
        if status is not MutantStatus.KILLED:
            heading = f"{mutant.path}:{mutant.lines[0]} {status}: {reason or _MEANINGS[mutant.kind]}"
            click.secho(visible(heading), fg="red" if status is MutantStatus.SURVIVED else "yellow")
            for sign, code in (("-", mutant.before), ("+", mutant.after)):
                click.echo(visible(f"  {sign} {' '.join(code.split())}"))


def _record(result: MutantResult) -> dict[str, object]:
    mutant = result.mutant
    return {
        "path": mutant.path,
        "line": mutant.lines[0],
        "kind": mutant.kind,
        "before": mutant.before,
        "after": mutant.after,
        "status": result.status,
        "reason": result.reason,
    }
