"""Checks the policy, the ledger and git."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

from gatepost.core.errors import PolicyError
from gatepost.core.facts import FactsUnavailable
from gatepost.core.formatting import count
from gatepost.core.requests import State
from gatepost.gate.approval.lifecycle import TRANSITIONS
from gatepost.gate.approval.store import queue_of
from gatepost.gate.context import GateContext
from gatepost.hosts.doctor import storage
from gatepost.hosts.doctor.history import RecentReceipts, read_recent
from gatepost.hosts.doctor.results import CheckResult, failure, note, ok, warning
from gatepost.hosts.service import control
from gatepost.policy.published import SOURCE, standing
from gatepost.storage import health
from gatepost.storage.ledger import Ledger, LedgerError, session_state
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import find_repository


def check_policy(context: GateContext) -> Iterator[CheckResult]:
    try:
        policy = context.policy
    except PolicyError as error:
        fix = "Run `gatepost sync`" if SOURCE in str(error) else "Correct that file"
        yield failure("policy", str(error), f"{fix}. Until then, only reads pass.")
        return
    own = [rule for rule in policy.rules if not rule.source.startswith(SOURCE)]
    yield ok("policy", f"The {policy.profile} profile, with {count(len(own), 'rule')} of yours.")
    if policy.is_the_teams:
        yield ok("policy", f"{standing(policy)} It has {count(len(policy.rules) - len(own), 'rule')}.")
    for overruled in policy.overruled:
        yield warning("policy", overruled, "Remove it, or have it added to the team's policy.")
    if policy.approvals.mode == "off":
        problem = "Approvals are off: only the floor and deny rules stop a call."
        yield warning("policy", problem, 'Set approvals.mode to "manual".')
    for wrong in context.wrong_examples():
        yield failure("programs", wrong, "Correct the entry, or its example.")
    yield from (warning("policy", *doubt) for doubt in context.doubts())
    for ignored in policy.warnings:
        yield warning("policy", ignored, "Read the project's policy file, then run: gatepost trust")


def check_ledger(context: GateContext) -> tuple[list[CheckResult], RecentReceipts]:
    """Also returns its newest rows. A ledger that is not there is not created."""
    path = Path(context.locations.ledger)
    if write_problem := storage.write_problem("ledger", path):
        return [write_problem._replace(message=f"{write_problem.message} Only reads pass.")], RecentReceipts()
    if not path.exists():
        return [note("ledger", f"None yet. The first gated call creates {path}.")], RecentReceipts()
    try:
        with context.ledger.transaction():  # takes the lock, and writes nothing
            pass
        chain, recent = context.ledger.verify(), read_recent(context.ledger)
        _read_state(context.ledger)
    except LedgerError as error:
        return [
            failure("ledger", f"Gatepost {str(error).rstrip('.')}.", storage.recovery_advice(path, error))
        ], RecentReceipts()
    if chain.problem:
        return [failure("ledger", f"The chain is broken: {chain.problem}.", storage.set_aside(path))], recent
    return [ok("ledger", f"The chain is whole: {count(chain.rows, 'row')} in {path}.")], recent


def _read_state(ledger: Ledger) -> None:
    """All that the chain does not cover, as a call would read it."""
    health.check_ledger_pages(ledger)
    for state in {State.PENDING, *TRANSITIONS.values()}:
        queue_of(ledger).in_state(state)
    queue_of(ledger).grants()
    for session in health.sessions_with_state(ledger):
        session_state.load(ledger, session)


def check_service(context: GateContext) -> Iterator[CheckResult]:
    if (found := control.status(context.locations)) is None:
        yield ok("service", control.not_running())
    elif found.started is None:
        message = f"Hooks from here are slower, since they cannot use it (pid {found.pid}): {found.problem}."
        yield warning("service", message, "gatepost service stop")
    else:
        yield ok("service", f"Running (pid {found.pid}).")


def check_git(context: GateContext) -> Iterator[CheckResult]:
    if not context.project or not find_repository(context.project):
        return
    try:
        Git(context.environ).records(context.project, "config", "-z", "--name-only", "--list")
    except FactsUnavailable as error:
        problem = f"Without git, a call that could lose work asks: {error}."
        install = "xcode-select --install" if sys.platform == "darwin" else "sudo apt install git"
        yield failure("git", problem, f"See what `git status` says. If git is missing, run: {install}")
