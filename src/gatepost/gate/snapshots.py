"""Takes a snapshot before a call that may write and another after it, and tells what they show.

A failure here stops no call: it is a warning, and on record. Each function returns what to tell the person.
What the agent must hear is left as a notice for its session.
"""

from __future__ import annotations

import os
import shlex
from collections.abc import Callable, Sequence

from gatepost.core.action import Action
from gatepost.core.digest import digest_of
from gatepost.core.errors import GatepostError
from gatepost.core.locations import home_directory
from gatepost.core.redact import redact
from gatepost.core.text import shorten, visible
from gatepost.gate import messages
from gatepost.gate.context import GateContext
from gatepost.gate.intent import intent_of
from gatepost.gate.permit import Permit, Source
from gatepost.policy.settings import Checkpoints
from gatepost.policy.zones import Zones
from gatepost.storage.ledger import LedgerError, receipts
from gatepost.storage.ledger.guarded import has_receipt
from gatepost.storage.ledger.messages import leave_notice
from gatepost.storage.snapshots.losses import Loss
from gatepost.storage.snapshots.model import Call, Intent
from gatepost.storage.snapshots.recorder import News, Recorder

_NO_PROJECT = (
    "a home or temporary directory is too wide to snapshot. Start the agent in a project's own folder"
)
LOSS = "loss "  # with a checkpoint's id, what a notice is about
_MOST_TOLD, _MOST_RECORDED = 5, 50
_LONGEST_ACTION = 2000


def before(permit: Permit, context: GateContext, name: str, *, in_background: bool = False) -> str:
    """`name` is for the call's checkpoint."""
    action = permit.action
    if permit.source is Source.FALLBACK:
        return ""
    if action.inputs and permit.decision.only_reads:
        return catch_up(context)
    zones = Zones(context.facts(), context.own_files)
    if not zones.has_project:
        return _tell_once_of_no_project(context)

    def open_call(recorder: Recorder) -> None:
        intent = intent_of(action, permit.decision, zones.facts, zones)
        text = shorten(messages.summary(action), _LONGEST_ACTION)
        recorder.open(
            Call(
                name,
                action.session,
                _keys(action)[0],
                0,
                "",
                text,
                intent._replace(in_background=in_background),
            )
        )

    return _record(context, open_call, action)


def before_an_agent(argv: Sequence[str], context: GateContext, name: str) -> str:
    """All that a program with no hooks does counts as one call. A hook's first event ends it."""
    action = Action.shell(shlex.join(argv), context.project or "/")._replace(session=context.session)
    call = Call(name, context.session, "", 0, "", messages.brief(action), Intent(is_opaque=True))
    if not Zones(context.facts(), context.own_files).has_project:
        return _tell_once_of_no_project(context)
    return _record(context, lambda recorder: recorder.open(call), action)


def widen(context: GateContext) -> str:
    """Makes the session's running calls cover the other projects that are now in use."""
    return _record(context, lambda recorder: recorder.widen(context.session))


def after(action: Action, failed: bool | None, context: GateContext) -> str:
    return _record(context, lambda recorder: recorder.close(action.session, _keys(action), failed))


def catch_up(context: GateContext, *, is_stopping: bool = False) -> str:
    """Closes the calls whose end was never reported, and those whose jobs have ended."""
    return _record(context, lambda recorder: recorder.catch_up(context.session, is_stopping=is_stopping))


def recorder_for(context: GateContext, project: str, limits: Checkpoints, others: Sequence[str]) -> Recorder:
    own = Zones(context.facts(), context.own_files).records
    home = os.path.realpath(home_directory(context.environ))
    return Recorder(context.store, project, limits, context.environ, home, own, others)


def report(recorder: Recorder, context: GateContext) -> str:
    """Puts a recorder's news on record, and in the agents' notices."""
    news, project = recorder.news, recorder.project
    recorder.news = News([], [], "")
    for loss in news.losses:
        session = loss.call.session
        leave_notice(context.ledger, [session], f"{LOSS}{loss.call.id}", _notice(loss, project))
        if loss.others or loss.unheld:
            work, unheld = (list(each[:_MOST_RECORDED]) for each in (loss.others, loss.unheld))
            lost = receipts.Lost(
                project, loss.call.action, loss.call.id * bool(work), work, unheld, loss.was_read
            )
            context.ledger.record(session, lost)
    if not news.unheld:
        return ""
    context.ledger.record(context.session, receipts.NotSaved(project, news.unheld[:_MOST_RECORDED], news.why))
    names = _names(news.unheld, project)
    return f"gatepost: no snapshot holds {names}, so `undo` cannot bring it back: {news.why}."


def _record(context: GateContext, step: Callable[[Recorder], None], action: Action | None = None) -> str:
    """With `action`, a failure leaves that call with no snapshot. Without, the next one makes up for it."""
    if not context.project or not (action or context.store.exists()):
        return ""
    try:
        limits, others = context.known_policy().checkpoints, context.other_projects.in_use
        recorder = recorder_for(context, context.project, limits, others)
        step(recorder)
        return report(recorder, context)
    except LedgerError:  # the call's own answer reports that
        return ""
    except Exception as error:
        if not action:
            return ""
        problem = str(error) if isinstance(error, GatepostError) else repr(error)
        context.ledger.record(action.session, receipts.Checkpoint(messages.name_of(action), error=problem))
        return f"gatepost: no snapshot was taken, so `undo` cannot take this call back: {problem}"


def _tell_once_of_no_project(context: GateContext) -> str:
    receipt = receipts.NotSaved(context.project, [], _NO_PROJECT)
    if has_receipt(context.ledger, context.session, receipts.event_of(receipt)):
        return ""
    context.ledger.record(context.session, receipt)
    return f"gatepost: `undo` covers only the losses that can be read from a command here: {_NO_PROJECT}."


def _keys(action: Action) -> list[str]:
    """Some hosts give a call no id, or one only at its end."""
    return [*filter(None, [action.call_id]), digest_of([action.tool, action.inputs])]


def _notice(loss: Loss, project: str) -> str:
    call, parts = shorten(loss.call.action, 160), []
    if loss.others:
        parts.append(
            f"destroyed unsaved work that this session did not make: {_names(loss.others, project)}."
        )
    if loss.unsure:
        parts.append(f"removed files that may not be this session's own: {_names(loss.unsure, project)}.")
    if loss.others or loss.unsure:
        parts[-1] += f" If that was not meant, run `gatepost undo {loss.call.id}` to bring it back."
    if loss.unheld:
        parts.append(f"destroyed {_names(loss.unheld, project)}, which no snapshot holds. Tell the user.")
    doubt = "" if loss.is_witnessed else ", or someone else while it may have been running,"
    return visible(f"gatepost: `{call}`{doubt} {' It '.join(parts)}")


def _names(paths: Sequence[str], project: str) -> str:
    names = [shorten(redact(path.removeprefix(f"{project}/")), 120) for path in paths[:_MOST_TOLD]]
    return visible(", ".join(names)) + f" and {len(paths) - _MOST_TOLD:,} more" * (len(paths) > _MOST_TOLD)
