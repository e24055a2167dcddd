"""Checks that the hook entries in a host's settings cover every call."""

from __future__ import annotations

from collections.abc import Iterator

from gatepost.hosts.doctor.results import CheckResult, failure, ok, warning
from gatepost.hosts.service.protocol import SECONDS_TO_ANSWER
from gatepost.hosts.setup import Setup
from gatepost.hosts.setup.changes import read
from gatepost.hosts.setup.command import AUTO_APPROVE, is_shared
from gatepost.hosts.setup.entries import InstalledHook
from gatepost.hosts.setup.installed import Installation


def check(installed: Installation) -> list[CheckResult]:
    return list(_problems(installed)) or [ok("config", f"Installed in {installed.path}.")]


def reinstall(installed: Installation) -> str:
    """The command that rewrites the entries, with the options that they have now."""
    options = ["--project"] * bool(installed.project) + [AUTO_APPROVE] * installed.auto_approves
    return " ".join(["gatepost install", installed.host.name, *options])


def _problems(installed: Installation) -> Iterator[CheckResult]:
    host, path, fix = installed.host, installed.path, reinstall(installed)
    if not installed.gates:
        yield failure("config", f"{path} has no {host.gated_event} hook of ours, so nothing is gated.", fix)
        return
    if host.refuses_bom and (read(path) or "").startswith("\ufeff"):
        problem = f"{path} begins with a byte order mark, so {host.title} cannot read it."
        yield failure("config", problem, "Save it as UTF-8 without a BOM.")
    gate = next((gate for gate in installed.gates if not _narrowing(host, gate)), installed.gates[0])
    where = f"The {gate.event} hook in {path}"
    if narrowing := _narrowing(host, gate):
        yield failure("config", f"{where} sees only the calls that match {narrowing!r}.", fix)
    if gate.entry.get("async") or (host.is_grouped and gate.entry.get("type") != "command"):
        yield failure("config", f"{where} is not a command that the host waits for.", fix)
    if (seconds := _seconds(host, gate)) <= SECONDS_TO_ANSWER:
        yield failure("config", f"{where} times out after {seconds:g} s, before the gate must answer.", fix)
    elif seconds * host.ticks_per_second < host.timeout:
        yield warning("config", f"{where} times out after {seconds:g} s, so it cannot wait for you.", fix)
    if not host.fail_closed.items() <= gate.entry.items():
        yield warning("config", f"{where} lets the call run if the hook cannot start.", fix)
    if host.has_exec_form and "args" not in gate.entry and not is_shared(gate.command):
        yield warning("config", f"{where} runs through a shell, so a project's settings can silence it.", fix)
    hooked = {hook.event for hook in installed.hooks}
    if missing := [event for event in host.events if event not in hooked]:
        yield warning("config", f"{path} lacks our hooks for {', '.join(missing)}.", fix)


def _narrowing(host: Setup, gate: InstalledHook) -> object:
    # A lone star is a wildcard in the grouped settings. Elsewhere it is a broken regular expression.
    everything = (None, "", ".*", "^.*$", ".+", *(["*"] if host.is_grouped else []))
    return gate.entry.get("if") if gate.matcher in everything else gate.matcher


def _seconds(host: Setup, gate: InstalledHook) -> float:
    ticks = gate.entry.get(host.timeout_key)
    return ticks / host.ticks_per_second if isinstance(ticks, int | float) else host.contract.DEFAULT_DEADLINE
