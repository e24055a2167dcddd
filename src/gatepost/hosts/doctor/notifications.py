"""Checks notification URLs and recent deliveries. It sends nothing, and shows no URL."""

from __future__ import annotations

import os
import time
from collections.abc import Iterator

from gatepost.core.errors import PolicyError
from gatepost.core.formatting import count
from gatepost.core.installation import command_to_add
from gatepost.gate.context import GateContext
from gatepost.gate.notifications import services
from gatepost.gate.notifications.dispatch import service_of
from gatepost.hosts.doctor.history import ROWS_READ
from gatepost.hosts.doctor.results import CheckResult, ok, warning
from gatepost.storage.ledger import LedgerError
from gatepost.storage.ledger.history import recent_deliveries

_DAYS = 7
_ATTEMPTS_COUNTED = 10
_CHECKED_DIRECTLY = (services.UNUSABLE, services.MISSING)


def check(context: GateContext) -> list[CheckResult]:
    """Only warnings: the gate is live without notifications."""
    try:
        urls = context.policy.notify.urls
    except PolicyError:  # the policy's own check says so
        return []
    if not urls:
        return []
    try:
        problems = [*_unusable(urls), *_failures(context, urls)]
    except ImportError:
        return [warning("notify", "Apprise is not installed, so nothing is sent.", command_to_add("notify"))]
    names = ", ".join(dict.fromkeys(map(service_of, urls)))
    return problems or [ok("notify", f"{count(len(urls), 'URL')} ({names}), and no recent failure.")]


def _unusable(urls: tuple[str, ...]) -> Iterator[CheckResult]:
    for number, url in enumerate(urls, 1):
        if not services.load(url):
            problem = f"Apprise cannot use URL {number} of notify.urls ({service_of(url)})."
            yield warning("notify", problem, "Spell it as Apprise's page for that service does.")


def _failures(context: GateContext, urls: tuple[str, ...]) -> Iterator[CheckResult]:
    if not os.path.exists(context.locations.ledger):
        return
    try:
        attempts = recent_deliveries(context.ledger, time.time() - _DAYS * 86_400, ROWS_READ)
    except LedgerError:  # likewise
        return
    for name in dict.fromkeys(map(service_of, urls)):
        latest = [error for service, error in attempts if service == name][:_ATTEMPTS_COUNTED]
        if errors := [error for error in latest if error and not error.startswith(_CHECKED_DIRECTLY)]:
            problem = f"{len(errors)} of the last {count(len(latest), 'notification')} by {name} failed"
            fix = "Try the URL with: apprise -vv -b test URL"
            yield warning("notify", f"{problem}: {errors[0]}.", fix)
