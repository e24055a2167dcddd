"""Runs every check, in display order."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from gatepost.core.locations import home_directory
from gatepost.gate.context import GateContext
from gatepost.hosts.doctor import (
    config,
    hermes,
    history,
    loading,
    notifications,
    probes,
    state,
    storage,
    supervision,
    switches,
    team,
    trust,
)
from gatepost.hosts.doctor.results import CheckResult, Status, failure, note, warning
from gatepost.hosts.doctor.settings import SessionFolders
from gatepost.hosts.setup import HOSTS, Setup
from gatepost.hosts.setup.changes import UnusableFile
from gatepost.hosts.setup.installed import Installation, doubling, installation, places
from gatepost.storage.workspace.layout import find_project


def run_checks(names: Sequence[str], cwd: Path) -> dict[str, list[CheckResult]]:
    """By host, for a session begun in `cwd`; then the gate's own state, as "gatepost"."""
    with GateContext(os.environ, str(cwd)) as context:
        site = SessionFolders(cwd, Path(context.project or cwd))
        ledger_results, recent = state.check_ledger(context)
        own = [*state.check_policy(context), *ledger_results, *history.check_runs(recent, context.locations)]
        own += [*storage.check_side_stores(context.locations), *state.check_git(context)]
        own += [*notifications.check(context), *team.check(context), *state.check_service(context)]
        mode = context.known_policy().supervision.mode
    report = {
        name: results
        for name, host in HOSTS.items()
        if name in names or not names
        if (results := list(_check_host(host, site, recent, mode, is_named=bool(names))))
    }
    if all(result.status is Status.NOTE for results in report.values() for result in results):
        own.append(failure("hosts", "The gate is installed in no coding agent.", "gatepost install"))
    return {**report, "gatepost": own}


def _check_host(
    host: Setup, site: SessionFolders, recent: history.RecentReceipts, mode: str, *, is_named: bool
) -> Iterator[CheckResult]:
    try:
        files = dict.fromkeys(place for folder in site.folders for place in places(host, folder))
        candidates = [installation(host, *place) for place in files]
        if installed := [each for each in candidates if each.hooks]:
            yield from _check_files(host, candidates, site, mode)
            yield from probes.check(installed, site)
            yield from supervision.check(installed, site, mode)
            yield from history.check_host(host, recent)
        elif is_named:
            yield failure("config", "The gate is not installed.", f"gatepost install {host.name}")
        elif host.is_present():
            yield note("config", f"Not gated. To change that, run: gatepost install {host.name}")
    except UnusableFile as error:
        yield failure("config", f"Cannot use {error.path}: {error.cause}.", "Repair that file.")


def why_off(cwd: Path) -> list[str]:
    """Each way in which an installed gate is off, as far as files show. It starts and creates nothing."""
    site = SessionFolders(cwd, Path(find_project(str(cwd), home_directory(os.environ)) or cwd))
    results: list[CheckResult] = []
    for host in HOSTS.values():
        with suppress(UnusableFile):
            candidates = [installation(host, *place) for place in places(host, cwd)]
            if any(each.hooks for each in candidates):
                results += _check_files(host, candidates, site, "off")
    return [each.message for each in results if each.status is Status.FAILED]


def _check_files(
    host: Setup, candidates: list[Installation], site: SessionFolders, mode: str
) -> Iterator[CheckResult]:
    installed = [each for each in candidates if each.hooks]
    # A host's profiles are separate, so each needs the gate.
    for each in candidates if host.profiles else installed:
        yield from hermes.check(each) if host.name == "hermes" else config.check(each)
        if each.gates:
            yield from loading.check(each)
            yield from trust.check(each, site)
    yield from switches.check(host, site, wants_supervision=mode != "off")
    if doubled := doubling(host, installed):
        yield warning("config", *doubled)
