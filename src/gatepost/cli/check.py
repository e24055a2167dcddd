"""`gatepost check`: explain a verdict, without running or recording anything."""

from __future__ import annotations

import json
import os
from collections.abc import Iterator
from functools import cache
from typing import BinaryIO

import click

from gatepost import wording
from gatepost.action import Action, Decision, Reason, Verdict
from gatepost.cli.output import print_json
from gatepost.errors import GatepostError
from gatepost.post import Post
from gatepost.redact import redact
from gatepost.shell.values import show
from gatepost.text import lines_of, visible

_EXIT_CODES = {Verdict.ALLOW: 0, Verdict.ASK: 3, Verdict.DENY: 4}


@click.command()
@click.argument("command", required=False)
@click.option(
    "--cwd", type=click.Path(exists=True, file_okay=False), default=".", help="Judge it as run here."
)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
@click.option(
    "--batch", type=click.File("rb"), help='Judge each line {"command", "cwd"?} of a file, or of "-".'
)
@click.pass_context
def check(
    context: click.Context, command: str | None, cwd: str, as_json: bool, batch: BinaryIO | None
) -> None:
    """Explain what the gate would say to a command. Runs and records nothing.

    Exits 0 for allow, 3 for ask and 4 for deny.

    \b
    Example:
      gatepost check 'git reset --hard && rm -rf build'
    """
    if (command is None) == (batch is None):
        raise click.UsageError("Give either one command, in quotes, or --batch FILE.")
    post_at = cache(_open_post)
    if batch is not None:
        for line, directory in _rows(batch, cwd):
            print_json(_as_json(_decide(post_at(directory), Action.shell(line, directory))))
        return
    action = Action.shell(command or "", os.path.abspath(cwd))
    decision = _decide(post := post_at(action.cwd), action)
    if as_json:
        print_json(_as_json(decision))
    else:
        from gatepost.cli.explanation import explain

        explain(action, decision, post.locations.policy)
    context.exit(_EXIT_CODES[decision.verdict])


def _open_post(directory: str) -> Post:
    post = Post(os.environ, directory)
    for warning in post.policy.warnings:
        click.echo(f"gatepost: {visible(warning)}", err=True)
    return post


def _decide(post: Post, action: Action) -> Decision:
    try:
        return post.decide(action)
    except Exception as error:  # as in a hook, an error in the gate is a deny
        return Decision(Verdict.DENY, (Reason(Verdict.DENY, "gate-error", f"The gate failed: {error!r}."),))


def _rows(batch: BinaryIO, cwd: str) -> Iterator[tuple[str, str]]:
    number = 0
    try:
        for number, line in enumerate(lines_of(batch), 1):  # noqa: B007
            if line.strip():
                yield _row(json.loads(line), cwd)
    except json.JSONDecodeError as error:
        raise GatepostError(
            f"{batch.name}, line {number}: {error.msg}; put one JSON object on each line"
        ) from None
    except (ValueError, RecursionError) as error:
        number += isinstance(error, UnicodeError)
        raise GatepostError(f"{batch.name}, line {number}: {error}") from None


def _row(row: object, cwd: str) -> tuple[str, str]:
    match row:
        case {"command": str(command), **rest} if isinstance(directory := rest.get("cwd") or ".", str):
            return command, os.path.abspath(os.path.join(cwd, os.path.expanduser(directory)))
    raise ValueError('expected an object with a "command", and perhaps a "cwd", both text')


def _as_json(decision: Decision) -> dict[str, object]:
    effects = dict.fromkeys((effect.kind, effect.target) for effect in decision.effects)
    return {
        "verdict": decision.verdict,
        "checkpoint": bool(decision.checkpoint),
        "reasons": wording.reasons_as_json(decision),
        "effects": [{"kind": kind, "target": redact(show(target))} for kind, target in effects],
    }
