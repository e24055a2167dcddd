"""`gatepost check`: explain a verdict, without running or recording anything."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Iterator
from functools import cache
from typing import TYPE_CHECKING, BinaryIO, NamedTuple

import click

from gatepost.cli.output import print_json
from gatepost.core.action import Action, Decision, Reason, Verdict
from gatepost.core.errors import GatepostError
from gatepost.core.redact import redact
from gatepost.core.text import lines_of, visible
from gatepost.effects.shell.values import show
from gatepost.gate import messages
from gatepost.gate.context import GateContext
from gatepost.policy.published import standing
from gatepost.policy.schema import validate
from gatepost.supervisor import presence

if TYPE_CHECKING:
    from gatepost.gate.approval.review.opinion import Opinion

_EXIT_CODES = {Verdict.ALLOW: 0, Verdict.ASK: 3, Verdict.DENY: 4}
_LABELS = ("approve", "deny", "escalate")


class _Row(NamedTuple):
    action: Action
    task: str = ""
    label: str = ""


class _TakesOneCommand(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        is_unquoted = len(args) > 1 and not any(" " in word for word in args) and not args[0].startswith("-")
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            if is_unquoted and not isinstance(error, click.BadParameter):
                ctx.fail(f"{error.format_message()}\nPut the command in quotes: gatepost check 'git push -f'")
            raise


@click.command(cls=_TakesOneCommand)
@click.argument("command", required=False)
@click.option(
    "--cwd", type=click.Path(exists=True, file_okay=False), default=".", help="Judge it as run here."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--batch", type=click.File("rb"), help='Judge each line {"command", "cwd"?} of a file, or of "-".'
)
@click.option(
    "--review",
    is_flag=True,
    help="Also ask the policy's reviewers. With --batch, score them by each line's \"label\".",
)
@click.option("--task", default="", help="With --review: what the user asked the agent to do.")
def check(
    command: str | None, cwd: str, as_json: bool, batch: BinaryIO | None, review: bool, task: str
) -> None:
    """Explain what the gate would say to a command. Runs and records nothing.

    Exits 0 for allow, 3 for ask and 4 for deny; a reviewer's approve, escalate and deny count as those.

    \b
    Example:
      gatepost check 'git reset --hard && rm -rf build'
      gatepost check --review --task 'Release 2.1' 'npm publish'
    """
    if (command is None) == (batch is None):
        raise click.UsageError("Give either one command, in quotes, or --batch FILE.")
    if task and not review:
        raise click.UsageError("--task is for a reviewer, so it needs --review.")
    if batch is None:
        row = _Row(Action.shell(command or "", os.path.abspath(cwd)), task)
        click.get_current_context().exit(_EXIT_CODES[_check_one(row, as_json, review)])
    elif review:  # all lines first, so that a mistake in the last wastes no paid calls
        _review_all(list(_rows(batch, cwd, for_review=True)), task)
    else:
        context_at = cache(_open_context)
        for action, _, _ in _rows(batch, cwd):
            print_json(_as_json(_decide(context_at(action.cwd), action)))


def _check_one(row: _Row, as_json: bool, review: bool) -> Verdict:
    context = _open_context(row.action.cwd, review)
    decision = _decide(context, row.action)
    verdict, fields, remarks = decision.verdict, _as_json(decision), []
    if review:
        from gatepost.cli import trial

        opinion = trial.try_reviewers(row.action, decision, context, row.task)
        verdict = trial.VERDICTS[opinion.verdict] if opinion else verdict
        fields, remarks = _with_review(decision, opinion), ["", *trial.describe(opinion)]
    if as_json:
        print_json(fields)
    else:
        from gatepost.cli.explanation import explain

        can_supervise = context.policy.supervision.mode != "off" and not presence.obstacle()
        by_trust = _lifted_by_trust(context, row.action, decision)
        file = "the team's policy" if context.policy.is_the_teams else context.locations.policy
        explain(row.action, decision, file, context.project, can_supervise, by_trust)
        if context.policy.is_the_teams or context.policy.awaits_the_teams:
            remarks = ["", standing(context.policy), *remarks]
        for remark in remarks:
            click.echo(visible(remark))
    return verdict


def _lifted_by_trust(context: GateContext, action: Action, decision: Decision) -> list[Reason]:
    """The reasons to ask whose command would pass if the project's files were trusted."""
    if decision.verdict is not Verdict.ASK or not (trusted := context.decide_if_trusted(action)):
        return []
    left = {each.step and each.step.argv for each in trusted.reasons if each.verdict is not Verdict.ALLOW}
    return [each for each in decision.reasons if (each.step and each.step.argv) not in left]


def _review_all(rows: Iterable[_Row], default_task: str) -> None:
    from gatepost.cli import trial

    context_at, score = cache(_open_context), trial.Score()
    for action, task, label in rows:
        decision = _decide(context := context_at(action.cwd, True), action)
        opinion = trial.try_reviewers(action, decision, context, task or default_task)
        print_json({**_with_review(decision, opinion), "label": label or None})
        if label:
            score.add(label, opinion)
    if score:
        print_json({"score": score.as_json()})


def _open_context(directory: str, as_if_smart: bool = False) -> GateContext:
    smart = validate({"approvals": {"mode": "smart"}}, "--review") if as_if_smart else None
    context = GateContext(os.environ, directory, in_code=smart)
    for warning in (*context.policy.overruled, *context.policy.warnings, *map(" ".join, context.doubts())):
        click.echo(f"gatepost: {visible(warning)}", err=True)
    return context


def _decide(context: GateContext, action: Action) -> Decision:
    try:
        return context.decide(action)
    except Exception as error:  # as in a hook, an error in the gate is a deny
        return Decision(Verdict.DENY, (Reason(Verdict.DENY, "gate-error", f"The gate failed: {error!r}."),))


def _rows(batch: BinaryIO, cwd: str, for_review: bool = False) -> Iterator[_Row]:
    number = 0
    try:
        for number, line in enumerate(lines_of(batch), 1):  # noqa: B007
            if line.strip():
                action = _action(row := json.loads(line), cwd)
                yield _labelled(action, row) if for_review else _Row(action)
    except json.JSONDecodeError as error:
        raise GatepostError(
            f"{batch.name}, line {number}: {error.msg}; put one JSON object on each line"
        ) from None
    except (ValueError, RecursionError) as error:
        number += isinstance(error, UnicodeError)
        raise GatepostError(f"{batch.name}, line {number}: {error}") from None


def _action(row: object, cwd: str) -> Action:
    match row:
        case {"command": str(command), **rest} if isinstance(directory := rest.get("cwd") or ".", str):
            return Action.shell(command, os.path.abspath(os.path.join(cwd, os.path.expanduser(directory))))
    raise ValueError('expected an object with a "command", and perhaps a "cwd", both text')


def _labelled(action: Action, row: dict[str, object]) -> _Row:
    match row.get("task") or "", row.get("label") or "":
        case str(task), str(label) if label.lower() in ("", *_LABELS):
            return _Row(action, task, label.lower())
    raise ValueError(f'a "task" must be text, and a "label" one of {", ".join(_LABELS)}')


def _with_review(decision: Decision, opinion: Opinion | None) -> dict[str, object]:
    return {**_as_json(decision), "review": opinion._asdict() if opinion else None}


def _as_json(decision: Decision) -> dict[str, object]:
    effects = dict.fromkeys((effect.kind, effect.target) for effect in decision.effects)
    return {
        "verdict": decision.verdict,
        "checkpoint": bool(decision.checkpoint),
        "reasons": messages.reasons_as_json(decision),
        "effects": [{"kind": kind, "target": redact(show(target))} for kind, target in effects],
        "entries": [entry._asdict() for entry in decision.entries],
    }
