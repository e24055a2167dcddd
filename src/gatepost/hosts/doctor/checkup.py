"""Every check, in the order that a person reads them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from gatepost.gate.context import GateContext
from gatepost.hosts.doctor import (
    config,
    history,
    notifications,
    probes,
    state,
    storage,
    switches,
    team,
    trust,
)
from gatepost.hosts.doctor.findings import Finding, Status, failure, note, warning
from gatepost.hosts.doctor.settings import Site
from gatepost.hosts.setup import HOSTS, Setup
from gatepost.hosts.setup.changes import UnusableFile
from gatepost.hosts.setup.installed import Installation, doubling, installation, places


def examine(names: Sequence[str], cwd: Path) -> dict[str, list[Finding]]:
    """By host, for a session begun in `cwd`; then the gate's own state, as "gatepost"."""
    with GateContext(os.environ, str(cwd)) as context:
        site = Site(cwd, Path(context.project or cwd))
        ledger_findings, recent = state.check_ledger(context)
        own = [*state.check_policy(context), *ledger_findings, *history.check_runs(recent, context.locations)]
        own += [*storage.check_side_stores(context.locations), *state.check_git(context)]
        own += [*notifications.check(context), *team.check(context)]
    report = {
        name: findings
        for name, host in HOSTS.items()
        if name in names or not names
        if (findings := list(_examine_host(host, site, recent, is_named=bool(names))))
    }
    if all(finding.status is Status.NOTE for findings in report.values() for finding in findings):
        own.append(failure("hosts", "The gate is installed in no coding agent.", "gatepost install"))
    return {**report, "gatepost": own}


def _examine_host(host: Setup, site: Site, recent: history.Recent, *, is_named: bool) -> Iterator[Finding]:
    try:
        files = dict.fromkeys(place for folder in site.folders for place in places(host, folder))
        candidates = [installation(host, *place) for place in files]
        if any(each.hooks for each in candidates):
            yield from _examine_installed(host, candidates, site)
            yield from history.check_host(host, recent)
        elif is_named:
            yield failure("config", "The gate is not installed.", f"gatepost install {host.name}")
        elif host.is_present():
            yield note("config", f"Not gated. To change that, run: gatepost install {host.name}")
    except UnusableFile as error:
        yield failure("config", f"Cannot use {error.path}: {error.cause}.", "Repair that file.")


def _examine_installed(host: Setup, candidates: list[Installation], site: Site) -> Iterator[Finding]:
    installed = [each for each in candidates if each.hooks]
    # A host's profiles are separate, so each needs the gate.
    for each in candidates if host.profiles else installed:
        yield from config.check(each)
        if each.gates:
            yield from trust.check(each, site)
    yield from switches.check(host, site)
    if doubled := doubling(host, installed):
        yield warning("config", *doubled)
    yield from probes.check(installed, site)
