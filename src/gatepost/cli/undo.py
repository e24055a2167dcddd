"""`gatepost undo`."""

from __future__ import annotations

import os
import time
from functools import partial

import click

from gatepost.cli import rewind
from gatepost.cli.output import console, iso_time, plain, print_json
from gatepost.cli.periods import When
from gatepost.cli.person import spell_duration
from gatepost.cli.sessions import whole_id
from gatepost.core.errors import GatepostError
from gatepost.core.locations import home_directory, locate
from gatepost.core.text import shorten, visible
from gatepost.gate.context import GateContext
from gatepost.storage.ledger import receipts
from gatepost.storage.snapshots import checkpoints, restore
from gatepost.storage.snapshots.choice import call_of, calling_session, choose, seen_from
from gatepost.storage.snapshots.model import Call, Checkpoint, File, to_restore
from gatepost.storage.snapshots.restore import Undone
from gatepost.storage.snapshots.store import Store

_FILES_SHOWN = 5


@click.command()
@click.argument("name", metavar="[ID]", required=False)
@click.option("--session", metavar="ID", help="Take back all that this session changed.")
@click.option("--since", type=When(), help="Take back all that agents changed here since, such as 12h.")
@click.option("--dry-run", is_flag=True, help="Only show what would be done.")
@click.option("--force", is_flag=True, help="Also overwrite what others have changed since.")
@click.option(
    "--list", "only_list", is_flag=True, help="List checkpoints, newest first, or all of one's files."
)
@click.option("--staged", is_flag=True, help="Restore the versions that were staged in git instead.")
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
def undo(
    name: str | None,
    session: str | None,
    since: float | None,
    dry_run: bool,
    force: bool,
    only_list: bool,
    staged: bool,
    as_json: bool,
) -> None:
    """Bring back the unsaved work that a call destroyed: the newest in this project, or the one named.

    With --session or --since, take back everything: files, git's index and branches. What an undo would
    overwrite is saved first. Exits 1 if something could not be restored.

    \b
    Example:
      gatepost undo
      gatepost undo --session 7c0e2f4a --dry-run
      gatepost undo --since 12h
    """
    store, cwd = Store(locate(os.environ).checkpoints), rewind.current_directory()
    caller, home = calling_session(store), home_directory(os.environ)
    take_back = partial(rewind.take_back, caller=caller, force=force, dry_run=dry_run, as_json=as_json)
    if session is not None or since is not None:
        if name is not None or only_list or staged:
            raise click.UsageError("--session and --since go with no ID, --list or --staged")
        session = whole_id(session)
        words = f"--session {session}" if session else f"--since {iso_time(since or 0)}"
        take_back(_calls(caller or None if session is None else session, since), f"gatepost undo {words}")
        return
    rewind.close_unfinished_calls()
    if only_list and name is None:
        _list(store, seen_from(store, cwd, home), cwd, as_json, _FILES_SHOWN)
    elif not (checkpoint := choose(store, name, cwd, home, caller)):
        whose = "session" if caller else "project"
        missing = f"this {whose} has no checkpoint" if name is None else f"there is no checkpoint {name}"
        raise GatepostError(f"{missing}; `gatepost undo --list` shows those at or below this folder")
    elif checkpoint.is_rewind and not (only_list or staged) and (calls := call_of(store, checkpoint)):
        take_back(calls, f"gatepost undo {checkpoint.id}")
    elif only_list or dry_run:
        _list(store, [checkpoint], cwd, as_json, None)
    else:
        _restore(store, checkpoint, caller, staged, as_json)


def _calls(session: str | None, since: float | None) -> list[Call]:
    if session is None and not rewind.project_here():
        raise GatepostError("this folder is no project; go to one, or name a session")
    if calls := rewind.calls_up_to_date(session, since):
        return calls
    raise GatepostError("no agent made a call that could change this project in that time")


def _restore(store: Store, checkpoint: Checkpoint, caller: str, staged: bool, as_json: bool) -> None:
    files = list(checkpoints.files(store, checkpoint))
    if staged and not to_restore(files, staged=True):
        raise GatepostError(f"checkpoint {checkpoint.id} holds no staged version")
    with GateContext(os.environ, checkpoint.project) as context:
        limits = rewind.limits_of(context)
        undone = restore.undo(store, checkpoint, limits, os.environ, session=caller, staged=staged)
        overwritten = undone.overwritten.id if undone.overwritten else None
        counts = (len(undone.restored), len(undone.failed))
        rewind.record(
            context,
            receipts.Restored(checkpoint.project, checkpoint.id, overwritten, *counts),
            caller,
            [checkpoint.id],
        )
    if as_json:
        print_json({"id": checkpoint.id, **undone._asdict(), "overwritten": overwritten})
    else:
        _tell(checkpoint, undone)
        if not staged and to_restore(files) != files:
            click.echo(f"Other versions were staged. For those: gatepost undo {checkpoint.id} --staged")
    if undone.failed:
        raise click.exceptions.Exit(1)


def _tell(checkpoint: Checkpoint, undone: Undone) -> None:
    click.echo(visible(f"Checkpoint {checkpoint.id}, {_age(checkpoint)}, before: {_call(checkpoint)}"))
    for label, paths in (("restored", undone.restored), ("unchanged", undone.unchanged)):
        rewind.say_each(label, [_brief(path, checkpoint) for path in paths if "/.git/" not in path])
    for path, why in undone.failed.items():
        click.echo(visible(f"gatepost: {_brief(path, checkpoint)} was not restored: {why}"), err=True)
    if undone.overwritten:
        click.echo(f"What this overwrote is saved. To get it back: gatepost undo {undone.overwritten.id}")


def _list(store: Store, listed: list[Checkpoint], cwd: str, as_json: bool, most: int | None) -> None:
    if as_json:
        for checkpoint in listed:
            print_json(_as_json(checkpoint, list(checkpoints.files(store, checkpoint))))
        return
    out = console()
    for checkpoint in listed:
        where = f" · {checkpoint.project}" * (checkpoint.project != cwd)
        heading = plain(checkpoint.id, "bold yellow"), plain(_age(checkpoint) + where, "dim")
        out.print(*heading, plain(_call(checkpoint), "bold"), sep="  ")
        files = list(checkpoints.files(store, checkpoint))
        for _, reference, _ in checkpoint.refs:
            out.print(plain(f"    {reference}"))
        for file in files[:most]:
            out.print(plain(f"    {_brief(file.path, checkpoint)}" + " (staged)" * file.is_staged))
        if most and len(files) > most:
            out.print(f"    and {len(files) - most} more: gatepost undo --list {checkpoint.id}", style="dim")
    if not listed:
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
        "references": [name for _, name, _ in checkpoint.refs],
    }


def _age(checkpoint: Checkpoint) -> str:
    return f"{spell_duration(time.time() - checkpoint.time)} ago"


def _call(checkpoint: Checkpoint) -> str:
    return shorten(checkpoint.action, 200)


def _brief(path: str, checkpoint: Checkpoint) -> str:
    return path.removeprefix(f"{checkpoint.project}/")
