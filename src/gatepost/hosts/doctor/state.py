"""Whether the gate can read its policy and write its ledger. Without either, it passes only reads."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from gatepost.hosts.doctor.findings import Finding, counted, failure, note, ok, warning
from gatepost.hosts.doctor.history import Recent, read_recent
from gatepost.ledger import LedgerError
from gatepost.policy.load import PolicyError
from gatepost.post import Post


def check_policy(post: Post) -> Iterator[Finding]:
    try:
        policy = post.policy
    except PolicyError as error:
        yield failure("policy", str(error), "Correct that file. Until then, only reads pass.")
        return
    yield ok("policy", f"The {policy.profile} profile, with {counted(len(policy.rules), 'rule')} of yours.")
    if policy.approvals.mode == "off":
        problem = "Approvals are off: only the floor and deny rules stop a call."
        yield warning("policy", problem, 'Set approvals.mode to "manual".')
    for ignored in policy.warnings:
        yield warning("policy", ignored, "Read the project's policy file, then run: gatepost trust")


def check_ledger(post: Post) -> tuple[list[Finding], Recent]:
    """Also returns its newest rows. A ledger that is not there is not created."""
    path = Path(post.locations.ledger)
    nearest = next(each for each in path.parents if os.path.exists(each))
    if not nearest.is_dir() or not all(
        os.access(at, os.W_OK) for at in (nearest, path) if os.path.exists(at)
    ):
        problem = f"The ledger at {path} cannot be written, so only reads pass."
        return [failure("ledger", problem, f"Make {nearest} a folder that you can write to.")], Recent()
    if not path.exists():
        return [note("ledger", f"None yet. The first gated call creates {path}.")], Recent()
    start_afresh = f"Restore {path} from a backup, or move it aside and keep it as evidence."
    try:
        chain, recent = post.ledger.verify(), read_recent(post.ledger)
    except LedgerError as error:
        return [failure("ledger", f"Gatepost {error}.", start_afresh)], Recent()
    if chain.problem:
        return [failure("ledger", f"The chain is broken: {chain.problem}.", start_afresh)], recent
    return [ok("ledger", f"The chain is whole: {counted(chain.rows, 'row')} in {path}.")], recent
