"""Takes whole calls back for `gatepost undo`, and finds the calls that it and `gatepost changes` mean."""

from __future__ import annotations

import math
import os
import time
from collections.abc import Iterable, Sequence
from typing import Any

import click

from gatepost.cli.output import print_json
from gatepost.core.errors import GatepostError
from gatepost.core.locations import home_directory, locate
from gatepost.core.text import shorten, visible
from gatepost.gate import snapshots
from gatepost.gate.context import GateContext
from gatepost.policy.settings import Checkpoints
from gatepost.reports import changes as described
from gatepost.storage.ledger import LedgerError, receipts
from gatepost.storage.ledger.messages import withdraw_notices
from gatepost.storage.snapshots import checkpoints
from gatepost.storage.snapshots.choice import choose_calls, unfinished_projects
from gatepost.storage.snapshots.history import History, Plan, read_history
from gatepost.storage.snapshots.model import Area, Call, Change
from gatepost.storage.snapshots.recorder import Recorder
from gatepost.storage.snapshots.repository import Repositories
from gatepost.storage.snapshots.rewind import Rewound, plan_rewind, rewind
from gatepost.storage.snapshots.store import Store
from gatepost.storage.workspace.layout import find_project


def current_directory() -> str:
    try:
        return os.getcwd()
    except FileNotFoundError:  # the shell still stands in the folder that was deleted
        return os.environ.get("PWD", "/")


def project_here() -> str | None:
    return find_project(current_directory(), home_directory(os.environ))


def limits_of(context: GateContext) -> Checkpoints:
    """A broken policy may be the very thing to restore, and a full store must not hold work hostage."""
    return context.known_policy().checkpoints._replace(store_megabytes=math.inf)


def close_unfinished_calls(session: str | None = None) -> None:
    """An agent that was killed never reported the end of its last call."""
    for project in unfinished_projects(Store(locate(os.environ).checkpoints), project_here(), session):
        with GateContext(os.environ, project) as context:
            _look(context, project)


def calls_up_to_date(session: str | None, since: float | None) -> list[Call]:
    store = Store(locate(os.environ).checkpoints)
    close_unfinished_calls(session)
    if session is not None and not (session and choose_calls(store, None, session, None)):
        raise GatepostError(
            f"session {session} has no snapshots; `gatepost changes --since 14d` names those that do"
        )
    return choose_calls(store, project_here(), session, since)


def history_of(calls: Sequence[Call]) -> History:
    with Store(locate(os.environ).checkpoints).transaction(writes=False) as database:
        return read_history(database, calls)


def take_back(
    calls: Sequence[Call], action: str, *, caller: str, force: bool, dry_run: bool, as_json: bool
) -> None:
    """Exits 1 if a step fails. `caller` is the session of the agent that asks, if any."""
    project = min((call.project for call in calls), key=len)  # outside git, one may lie in another
    name = checkpoints.new_id()
    undo = Call(name, caller, name, time.time(), project, action, is_undo=True)
    with GateContext(os.environ, project) as context:
        recorder = _look(context, project, sorted({each for call in calls for each in call.intent.projects}))
        with recorder.store.transaction(writes=False) as database:
            history = read_history(database, calls)
            plan = plan_rewind(database, history, force=force)
        forwards = [step._replace(before=step.after, after=step.before) for step in plan.steps]
        commits = described.commits(forwards, Repositories(os.environ))
        done = Rewound({}, {}, set())
        if is_done := bool(plan.steps) and not dry_run:
            done = rewind(recorder, plan.steps, undo, os.environ)
            files = len(described.shown_files([step for step in plan.steps if step not in done.failed]))
            sessions = sorted({call.session for call in calls} - {""})
            restored = receipts.Restored(project, "", name, files, len(done.failed), sessions)
            record(context, restored, caller, [call.id for call in calls])
        if not dry_run:
            still_lost = {step.name for step in (*done.failed, *dict(plan.left))}
            checkpoints.mark_restored(recorder.store, [call.id for call in calls], still_lost)
    outcome = {"id": name if is_done else None, "dry_run": dry_run, **_outcome(history, plan, done, commits)}
    print_json(outcome) if as_json else _tell(outcome, project)
    if done.failed:
        raise click.exceptions.Exit(1)


def record(context: GateContext, restored: receipts.Restored, session: str, names: Iterable[str]) -> None:
    """An agent that has not yet heard of the loss of those checkpoints need not."""
    try:
        with context.ledger.transaction():
            context.ledger.record(session, restored)
            for name in names:
                withdraw_notices(context.ledger, snapshots.LOSS + name)
    except LedgerError as error:
        click.echo(visible(f"gatepost: this is not on record: {error}"), err=True)


def say_each(label: str, texts: Iterable[str], project: str = "") -> None:
    for text in texts:
        click.echo(
            visible(f"  {label:<10} {shorten(text.replace(f'{project}/', '', 1) if project else text, 1000)}")
        )


def say_unfinished(actions: Iterable[str]) -> None:
    for action in actions:
        warning = "so all that changed from then until the next look, by anyone, is among these"
        click.echo(visible(f"The end of `{shorten(action, 100)}` was never reported, {warning}."))


def _look(context: GateContext, project: str, others: Sequence[str] = ()) -> Recorder:
    recorder = snapshots.recorder_for(context, project, limits_of(context), others)
    recorder.catch_up(None)
    try:
        if warning := snapshots.report(recorder, context):
            click.echo(warning, err=True)
    except LedgerError as error:
        click.echo(visible(f"gatepost: this is not on record: {error}"), err=True)
    return recorder


def _outcome(
    history: History, plan: Plan, done: Rewound, commits: Sequence[described.Commit]
) -> dict[str, Any]:
    project = history.calls[0].project
    steps = [step for step in plan.steps if step not in done.failed and step not in done.stayed]
    files, references = described.shown_files(steps), [step for step in steps if step.area is Area.REF]
    return {
        "restored": [described.path_of(step) for step in files if step.after],
        "removed": [described.path_of(step) for step in files if not step.after],
        "staged": [step.name for step in steps if step.area is Area.INDEX],
        "references": [_moved(step, done, project) for step in references],
        "commits": [commit._asdict() for commit in commits],
        "unsure": [
            described.name_of(step, project) for step in (*files, *references) if step.key in plan.unsure
        ],
        "left": {described.name_of(step, project): why for step, why in plan.left},
        "failed": {described.name_of(step, project): why for step, why in done.failed.items()},
        "pushes": described.pushes(history),
        "irreversible": [each._asdict() for each in described.irreversible(history)],
        "unfinished": described.unfinished(history),
        "steps": len(steps),
    }


def _moved(step: Change, done: Rewound, project: str) -> dict[str, object]:
    name, now = described.name_of(step, project), described.value_of(step, step.after)
    return {"name": name, "is_removed": not step.after, "now": now, "kept_as": done.kept.get(step)}


def _tell(outcome: dict[str, Any], project: str) -> None:
    unsure = set(outcome["unsure"])

    def marked(name: str, rest: str = "") -> str:
        return name + rest + " (unsure)" * (name in unsure)

    if outcome["steps"]:
        click.echo(visible(f"{'This would be' if outcome['dry_run'] else 'This was'} done in {project}:"))
    elif not outcome["failed"]:
        click.echo("There is nothing to take back.")
    for label in ("restored", "removed"):
        say_each(label, map(marked, outcome[label]), project)
    for each in outcome["references"]:
        label = "removed" if each["is_removed"] else "restored"
        say_each(label, [marked(each["name"], f" to {each['now']}" * bool(each["now"]))])
    say_each(
        "restored", [f"git's index, for {len(outcome['staged']):,} of its paths"] * bool(outcome["staged"])
    )
    kept = [each["kept_as"] for each in outcome["references"] if each["kept_as"]]
    if outcome["commits"]:
        click.echo(
            visible(f"These commits stay reachable{', from ' * bool(kept)}{', '.join(dict.fromkeys(kept))}:")
        )
        say_each("commit", ["{id} {subject} (was on {on})".format(**each) for each in outcome["commits"]])
    if unsure:
        click.echo("What is marked unsure changed while a call ran, and may have been someone else's doing.")
    say_unfinished(outcome["unfinished"])
    _tell_what_stays(outcome, project)
    if outcome["id"]:
        click.echo(f"To undo this undo: gatepost undo {outcome['id']}")


def _tell_what_stays(outcome: dict[str, Any], project: str) -> None:
    if outcome["left"]:
        click.echo("Left as it is:")
        say_each("left", [f"{name}: {why}" for name, why in outcome["left"].items()], project)
        if any("someone else" in why for why in outcome["left"].values()):
            click.echo("  To overwrite others' changes too, add --force.")
    if outcome["pushes"] or outcome["irreversible"]:
        click.echo("No undo can take this back:")
        say_each("pushed", outcome["pushes"])
        say_each("for good", ["{effect}, by `{action}`".format(**each) for each in outcome["irreversible"]])
    for name, why in outcome["failed"].items():
        click.echo(visible(f"gatepost: {name} was not taken back: {why}"), err=True)
