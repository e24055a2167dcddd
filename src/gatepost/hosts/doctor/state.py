"""Whether the gate has what every call needs: its policy, its ledger and git."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path

from gatepost.approval import grants
from gatepost.approval.lifecycle import PENDING, TRANSITIONS
from gatepost.approval.requests import Requests
from gatepost.breakers import recall
from gatepost.errors import PolicyError
from gatepost.facts import FactsUnavailable
from gatepost.figures import count
from gatepost.hosts.doctor import storage
from gatepost.hosts.doctor.findings import Finding, failure, note, ok, warning
from gatepost.hosts.doctor.history import Recent, read_recent
from gatepost.ledger import Ledger, LedgerError
from gatepost.post import Post
from gatepost.workspace.git import Git
from gatepost.workspace.layout import find_repository


def check_policy(post: Post) -> Iterator[Finding]:
    try:
        policy = post.policy
    except PolicyError as error:
        yield failure("policy", str(error), "Correct that file. Until then, only reads pass.")
        return
    yield ok("policy", f"The {policy.profile} profile, with {count(len(policy.rules), 'rule')} of yours.")
    if policy.approvals.mode == "off":
        problem = "Approvals are off: only the floor and deny rules stop a call."
        yield warning("policy", problem, 'Set approvals.mode to "manual".')
    for ignored in policy.warnings:
        yield warning("policy", ignored, "Read the project's policy file, then run: gatepost trust")


def check_ledger(post: Post) -> tuple[list[Finding], Recent]:
    """Also returns its newest rows. A ledger that is not there is not created."""
    path = Path(post.locations.ledger)
    if obstacle := storage.obstacle("ledger", path):
        return [obstacle._replace(message=f"{obstacle.message} Only reads pass.")], Recent()
    if not path.exists():
        return [note("ledger", f"None yet. The first gated call creates {path}.")], Recent()
    try:
        with post.ledger.transaction():  # takes the lock, and writes nothing
            pass
        chain, recent = post.ledger.verify(), read_recent(post.ledger)
        _read_state(post.ledger)
    except LedgerError as error:
        return [
            failure("ledger", f"Gatepost {str(error).rstrip('.')}.", storage.way_back(path, error))
        ], Recent()
    if chain.problem:
        return [failure("ledger", f"The chain is broken: {chain.problem}.", storage.set_aside(path))], recent
    return [ok("ledger", f"The chain is whole: {count(chain.rows, 'row')} in {path}.")], recent


def _read_state(ledger: Ledger) -> None:
    """All that the chain does not cover, as a call would read it."""
    storage.check_pages(ledger.path, ledger.execute)
    for state in {PENDING, *TRANSITIONS.values()}:
        Requests(ledger).in_state(state)
    grants.in_force(ledger)
    for (session,) in ledger.execute("SELECT session FROM memories"):
        recall(ledger, session)


def check_git(post: Post) -> Iterator[Finding]:
    if not post.project or not find_repository(post.project):
        return
    try:
        Git(post.environ).records(post.project, "config", "-z", "--name-only", "--list")
    except FactsUnavailable as error:
        problem = f"Without git, a call that could lose work asks: {error}."
        install = "xcode-select --install" if sys.platform == "darwin" else "sudo apt install git"
        yield failure("git", problem, f"See what `git status` says. If git is missing, run: {install}")
