"""`gatepost policy`."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable
from functools import partial
from itertools import groupby
from typing import Any

import click

from gatepost.cli.output import iso_time, print_json
from gatepost.cli.publishing import history, publish, rollback
from gatepost.core.entries import Entry
from gatepost.core.errors import GatepostError
from gatepost.core.formatting import count
from gatepost.core.redact import redact
from gatepost.core.text import visible
from gatepost.effects.catalog import schema as programs_schema
from gatepost.gate.context import GateContext
from gatepost.policy.json_schema import json_schema
from gatepost.policy.load import PROJECT_FILE, digest_of_files, project_files, read_layer
from gatepost.policy.origins import Origins, Sourced, trace
from gatepost.policy.published import standing
from gatepost.policy.schema import Layer
from gatepost.policy.settings import Policy
from gatepost.policy.starter import starter

_COLOURS = {"team": "green", "user": "cyan", "project": "magenta"}


@click.group(commands=[publish, rollback, history])
def policy() -> None:
    """Show the policy in force, start a policy file, test your programs, or publish a team's policy.

    \b
    Example:
      gatepost policy show
      gatepost policy init
    """


@policy.command()
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
def show(as_json: bool) -> None:
    """Show the policy here, and where each value came from.

    That is the default, the team's policy, the user's file or the project's. Secrets are hidden.

    \b
    Example:
      gatepost policy show
      gatepost policy show --json | jq '.settings["approvals.mode"]'
    """
    with GateContext(os.environ, os.getcwd()) as context:
        users = read_layer(context.locations.policy)
        projects = read_layer(_project_file(context)) if context.project else Layer("", {}, ())
        origins = trace(context.policy, users, projects)
        ignored = [redact(warning) for warning in context.policy.warnings]
        digest = digest_of_files(project_files(context.project)) if context.project else ""
        is_trusted = bool(digest) and context.is_trusted(digest)
        overruled = [redact(each) for each in context.policy.overruled]
        programs = _program_files(context.policy.programs)
        for doubt in context.doubts():
            click.echo(f"gatepost: {visible(' '.join(doubt))}", err=True)
    if as_json:
        files = {"user": _file(users), "project": _file(projects, trusted=is_trusted)}
        layers = {"team": _team(context.policy), "files": files, "programs": programs}
        print_json({**layers, **_as_json(origins), "ignored": [*overruled, *ignored]})
        return
    _show_files(users.path, projects.path, is_trusted)
    if context.policy.team.url:
        _row("team", standing(context.policy))
    for file in programs:
        _row("programs", f"{file['path']}: {' '.join(file['programs'])}")
        if not file["trusted"]:
            _row("", "it can only add effects" if overruled else "not trusted, so it can only add effects")
    _show_values(origins)
    if overruled:
        click.secho("\nIgnored, since the team's policy can only be tightened here:", fg="yellow")
        for each in overruled:
            click.echo(f"  {visible(each.rpartition('; ')[0])}")
    if ignored:
        click.secho("\nWhat the project's file asked for and did not get:", fg="yellow")
        for warning in ignored:
            what = warning.removeprefix(projects.path).lstrip(":, ").rpartition("; ")[0]
            click.echo(click.wrap_text(visible(what), initial_indent="  ", subsequent_indent="    "))
        click.echo("To let it loosen your policy: gatepost trust")


def _project_file(context: GateContext) -> str:
    if not context.project:
        raise GatepostError("this directory is in no project; change to one, or leave out --project")
    return os.path.join(context.project, PROJECT_FILE)


def _team(policy: Policy) -> dict[str, object] | None:
    if not policy.team.url:
        return None
    if not (found := policy.published) or not found.version:
        return {"version": 0 if found else None, "by": None, "time": None}
    return {"version": found.version, "by": found.by, "time": iso_time(found.time)}


def _file(layer: Layer, **more: bool) -> dict[str, object] | None:
    return {"path": layer.path, "exists": os.path.exists(layer.path), **more} if layer.path else None


def _program_files(entries: Iterable[Entry]) -> list[dict[str, Any]]:
    return [
        {"path": path, "trusted": is_trusted, "programs": [name for entry in group for name in entry.names]}
        for (path, is_trusted), group in groupby(entries, lambda entry: (entry.file, entry.is_trusted))
    ]


def _as_json(origins: Origins) -> dict[str, object]:
    return {
        "settings": {name: each._asdict() for name, each in origins.settings.items()},
        "rules": [{**rule, "origin": origin} for rule, origin in origins.rules],
        "reviewers": [{**reviewer, "origin": origin} for reviewer, origin in origins.reviewers],
        "budgets": [{**budget, "origin": origin} for budget, origin in origins.budgets],
    }


def _show_files(users: str, projects: str, is_trusted: bool) -> None:
    click.secho("Files", bold=True)
    _row("user", users)
    if not os.path.exists(users):
        _row("", "not there; to start it: gatepost policy init")
    _row("project", projects or "none: this directory is in no project")
    if os.path.exists(projects):
        _row("", "trusted" if is_trusted else "not trusted, so it can only tighten")
    elif projects:
        _row("", "not there; to start it: gatepost policy init --project")


def _show_values(origins: Origins) -> None:
    click.secho("\nFrom       Setting", bold=True)
    for name, (value, origin) in origins.settings.items():
        _row(origin, f"{name} = {_spell(value)}" if value is not None else f"{name} is unset")
    _show_tables("rule", origins.rules)
    _show_tables("reviewer", origins.reviewers)
    _show_tables("budget", origins.budgets)


def _show_tables(name: str, tables: list[Sourced]) -> None:
    for table, origin in tables:
        click.echo()
        _row(origin, f"[[{name}]]")
        for field, value in table.items():
            _row("", f"{field} = {_spell(value)}")


def _spell(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


def _row(origin: str, text: str) -> None:
    label = click.style(f"  {origin:8} ", fg=_COLOURS.get(origin), dim=origin == "default")
    is_list = text.endswith('"]')  # nothing else is wrapped, so that a path can be copied whole
    lines = click.wrap_text(visible(text), 68, subsequent_indent="  ") if is_list else visible(text)
    click.echo(label + lines.replace("\n", "\n" + " " * 11))


@policy.command()
@click.option("--project", is_flag=True, help=f"Write this project's {PROJECT_FILE}, not your own file.")
def init(project: bool) -> None:
    """Write a starter file that explains every setting.

    It changes nothing until you edit it. A file that is already there is never overwritten.

    \b
    Example:
      gatepost policy init
      gatepost policy init --project
    """
    context = GateContext(os.environ, os.getcwd())
    path = _project_file(context) if project else context.locations.policy
    os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
    mode = 0o666 if project else 0o600  # the user's may come to hold secrets
    try:
        with open(path, "x", encoding="utf-8", opener=partial(os.open, mode=mode)) as file:
            file.write(starter(for_project=project))
    except FileExistsError:
        raise GatepostError(f"{path} is already there, and was left as it is") from None
    click.echo(f"Wrote {visible(path)}\nEdit it, then see what is in force: gatepost policy show")


@policy.command()
@click.option("--programs", is_flag=True, help="Print the schema of the files in programs/ instead.")
def schema(programs: bool) -> None:
    """Print the policy file's JSON Schema, for your editor.

    \b
    Example:
      gatepost policy schema > gatepost.schema.json
    """
    click.echo(json.dumps(programs_schema.json_schema() if programs else json_schema(), indent=2))


@policy.command()
def test() -> None:
    """Check the examples in your programs/*.toml and this project's. Nothing is run.

    Exits 1 if one does not hold.

    \b
    Example:
      gatepost policy test
    """
    with GateContext(os.environ, os.getcwd()) as context:
        wrong = context.wrong_examples()
        total = sum(len(entry.form.get("examples", ())) for entry in context.policy.programs)
    for line in wrong:
        click.echo(visible(redact(line)))
    click.echo(f"{count(total, 'example')} checked, {len(wrong)} wrong.")
    click.get_current_context().exit(1 if wrong else 0)
