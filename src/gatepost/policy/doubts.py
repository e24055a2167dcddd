"""Finds what is valid in a policy or an entry, but was hardly meant."""

from __future__ import annotations

import os
from collections.abc import Iterator

from gatepost.core.entries import Entry, Form
from gatepost.core.paths import fixed_directory
from gatepost.policy.projects import resolved
from gatepost.policy.schema import spell
from gatepost.policy.settings import Policy

Doubt = tuple[str, str]
"""The problem, and what to do about it."""


def doubts_about(policy: Policy, home: str, project: str | None) -> list[Doubt]:
    repeated = (doubt for entry in policy.programs for doubt in _repeated_names(entry))
    return [*_missing_projects(policy, home, project), *repeated]


def _missing_projects(policy: Policy, home: str, project: str | None) -> Iterator[Doubt]:
    """No error, since one policy may serve several machines. A glob may match nothing yet."""
    for name in policy.zones.projects:
        folder = fixed_directory(resolved(name, home, project, os.path.realpath))
        if (project or not name.startswith("..")) and not os.path.isdir(folder):
            problem = f"zones.projects has {spell(name)}, and so {folder}, which is no folder."
            yield problem, "Correct it, or take it out."


def _repeated_names(entry: Entry) -> Iterator[Doubt]:
    """No error, since a subcommand may have its program's name. An example shows that it does."""
    shown = {tuple(command.split()[:2]) for command in entry.form.get("examples", ())}
    for usage in (each.strip() for usages in _usages(entry.form) for each in usages.split(",")):
        name = usage.split()[0]
        if name in entry.names and (name, name) not in shown:
            problem = f"{entry.file}: the usage {spell(usage)} fits only `{name} {usage}`."
            yield problem, "Leave out the program's name, or add that command to the entry's examples."


def _usages(form: Form) -> Iterator[str]:
    """Those that are matched from the program's first argument."""
    yield from (*form.get("usages", ()), *form.get("runners", ()))
    if "changes" in form:
        yield from (form[key] for key in ("only", "unless") if key in form)
    for inner in (*form.get("each", ()), *map(form.get, ("then", "else", "default"))):
        if isinstance(inner, dict):
            yield from _usages(inner)
