"""`gatepost undo`."""

from __future__ import annotations

import os
import time

import click

from gatepost.cli.output import console, iso_time, plain, print_json
from gatepost.cli.person import spell_duration
from gatepost.core.errors import GatepostError, PolicyError
from gatepost.core.locations import home_directory, locate
from gatepost.core.text import shorten, visible
from gatepost.gate.context import GateContext
from gatepost.policy.settings import Checkpoints
from gatepost.storage.checkpoints.choice import choose, seen_from
from gatepost.storage.checkpoints.model import Checkpoint, File, to_restore
from gatepost.storage.checkpoints.store import Store
from gatepost.storage.checkpoints.undo import Undone
from gatepost.storage.checkpoints.undo import undo as restore
from gatepost.storage.ledger import LedgerError, receipts

_FILES_SHOWN = 5


@click.command()
@click.argument("name", metavar="[ID]", required=False)
@click.option(
    "--list", "only_list", is_flag=True, help="List checkpoints, newest first, or all of one's files."
)
@click.option("--staged", is_flag=True, help="Restore the versions that were staged in git instead.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
@click.pass_context
def undo(ctx: click.Context, name: str | None, only_list: bool, staged: bool, as_json: bool) -> None:
    """Bring back the unsaved work that a call destroyed: this project's newest checkpoint, or the one named.

    What it would overwrite is saved first. Exits 1 if some file could not be restored.

    \b
    Example:
      gatepost undo --list
      gatepost undo 5d1c0a93be
    """
    store, cwd, home = Store(locate(os.environ).checkpoints), _cwd(), home_directory(os.environ)
    if only_list and name is None:
        _list(store, seen_from(store, cwd, home), cwd, as_json, _FILES_SHOWN)
        return
    checkpoint = choose(store, name, cwd, home)
    if checkpoint is None:
        missing = "this project has no checkpoint" if name is None else f"there is no checkpoint {name}"
        raise GatepostError(f"{missing}; `gatepost undo --list` shows those at or below this folder")
    if only_list:
        _list(store, [checkpoint], cwd, as_json, None)
        return
    files = store.files(checkpoint)
    if not to_restore(files, staged=staged):
        raise GatepostError(f"checkpoint {checkpoint.id} holds no staged version")
    with GateContext(os.environ, checkpoint.project) as context:
        undone = restore(store, checkpoint, _limits(context), staged=staged)
        _record(context, checkpoint, undone)
    if as_json:
        print_json({"id": checkpoint.id, **undone._asdict(), "overwritten": _id_of(undone.overwritten)})
    else:
        _tell(checkpoint, undone)
        if not staged and to_restore(files) != files:
            click.echo(f"Other versions were staged. For those: gatepost undo {checkpoint.id} --staged")
    ctx.exit(1 if undone.failed else 0)


def _cwd() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:  # the shell still stands in the folder that was deleted
        return os.environ.get("PWD", "/")


def _limits(context: GateContext) -> Checkpoints:
    try:
        return context.policy.checkpoints
    except PolicyError:  # the broken file may be the very thing to restore
        return Checkpoints()


def _id_of(checkpoint: Checkpoint | None) -> str | None:
    return checkpoint.id if checkpoint else None


def _record(context: GateContext, checkpoint: Checkpoint, undone: Undone) -> None:
    counts = (len(undone.restored), len(undone.failed))
    restored = receipts.Restored(checkpoint.project, checkpoint.id, _id_of(undone.overwritten), *counts)
    try:
        context.ledger.record("", restored)
    except LedgerError as error:
        click.echo(visible(f"gatepost: this is not on record: {error}"), err=True)


def _tell(checkpoint: Checkpoint, undone: Undone) -> None:
    click.echo(visible(f"Checkpoint {checkpoint.id}, {_age(checkpoint)}, before: {_call(checkpoint)}"))
    for label, paths in (("restored", undone.restored), ("unchanged", undone.unchanged)):
        for path in paths:
            click.echo(visible(f"  {label:<10} {_brief(path, checkpoint)}"))
    for path, why in undone.failed.items():
        click.echo(visible(f"gatepost: {_brief(path, checkpoint)} was not restored: {why}"), err=True)
    if undone.overwritten:
        click.echo(f"What this overwrote is saved. To get it back: gatepost undo {undone.overwritten.id}")


def _list(store: Store, checkpoints: list[Checkpoint], cwd: str, as_json: bool, most: int | None) -> None:
    if as_json:
        for checkpoint in checkpoints:
            print_json(_as_json(checkpoint, store.files(checkpoint)))
        return
    out = console()
    for checkpoint in checkpoints:
        where = f" · {checkpoint.project}" * (checkpoint.project != cwd)
        heading = plain(checkpoint.id, "bold yellow"), plain(_age(checkpoint) + where, "dim")
        out.print(*heading, plain(_call(checkpoint), "bold"), sep="  ")
        files = store.files(checkpoint)
        for file in files[:most]:
            out.print(plain(f"    {_brief(file.path, checkpoint)}" + " (staged)" * file.is_staged))
        if most and len(files) > most:
            out.print(f"    and {len(files) - most} more: gatepost undo --list {checkpoint.id}", style="dim")
    if not checkpoints:
        out.print("There is no checkpoint at or below this folder.")


def _as_json(checkpoint: Checkpoint, files: list[File]) -> dict[str, object]:
    return {
        "id": checkpoint.id,
        "time": iso_time(checkpoint.time),
        "age_seconds": round(time.time() - checkpoint.time),
        "expires": iso_time(checkpoint.expires),
        "session": checkpoint.session,
        "project": checkpoint.project,
        "action": checkpoint.action,
        "files": [file.path for file in to_restore(files)],
        "staged": [file.path for file in to_restore(files, staged=True)],
    }


def _age(checkpoint: Checkpoint) -> str:
    return f"{spell_duration(time.time() - checkpoint.time)} ago"


def _call(checkpoint: Checkpoint) -> str:
    return shorten(checkpoint.action, 200)


def _brief(path: str, checkpoint: Checkpoint) -> str:
    return path.removeprefix(f"{checkpoint.project}/")
