"""Counts the open items, and builds the command that resolves each."""

from __future__ import annotations

import shlex
from collections.abc import Sequence

from gatepost.core.causes import Cause
from gatepost.core.formatting import count
from gatepost.core.redact import redact
from gatepost.reports.daily_report.model import (
    DailyReport,
    ExposedCredential,
    LostWork,
    PausedSession,
    PendingCall,
    SavedCheckpoint,
    UnprovenEnding,
)
from gatepost.reports.session_changes import SessionChanges
from gatepost.storage.ledger.summaries import ErrorGroup, LatestReview, RefusalGroup, SessionTotals

_UNATTENDED = (Cause.NOBODY_PRESENT, Cause.UNANSWERED)
_PLURALS = {"unforeseen loss": "unforeseen losses", "credential to rotate": "credentials to rotate"}


def is_lost(group: RefusalGroup) -> bool:
    """A rule's refusal is the gate at work. One for want of a person, with nothing parked, is lost work."""
    return group.cause in _UNATTENDED and group.unparked > 0


def without_parked(groups: Sequence[RefusalGroup]) -> list[RefusalGroup]:
    """A parked call is a request: it waits, or has had its answer."""
    counted = (each._replace(times=each.unparked) if each.cause in _UNATTENDED else each for each in groups)
    return [each for each in counted if each.times]


def needs(report: DailyReport) -> list[str]:
    counts = {
        "credential to rotate": len(report.exposed),
        "request": len(report.requests),
        "unknown outcome": len(report.unknown),
        "paused session": len(report.pauses),
        "unforeseen loss": sum(each.is_open for each in report.losses),
        "open test review": sum(review.is_open for review in report.reviews),
        "gate error": sum(group.times for group in report.errors),
        "unattended refusal": sum(each.unparked for each in report.refusals if is_lost(each)),
    }
    return [count(number, noun, _PLURALS.get(noun, "")) for noun, number in counts.items() if number]


def command(*words: str) -> str:
    return " ".join(["gatepost", *(_quote(redact(word)) for word in words)])


def _quote(word: str) -> str:
    """A control character is spelled for the shell, since it cannot be shown or pasted."""
    if word.isprintable():
        return shlex.quote(word)
    spelled = (
        chr(byte) if 32 <= byte < 127 and chr(byte) not in "'\\!" else f"\\x{byte:02x}"
        for byte in word.encode(errors="backslashreplace")
    )
    return f"$'{''.join(spelled)}'"


def for_request(request: PendingCall, needs_a_passkey: bool) -> list[str]:
    approve = [] if request.inbox or needs_a_passkey else [command("approve", request.id)]
    return [*approve, command("deny", request.id)]


def for_unknown(call: PendingCall) -> list[str]:
    return [command("settle", call.id, diagnosis) for diagnosis in ("happened", "did-not-happen")]


def for_pause(pause: PausedSession) -> list[str]:
    return [command("resume", pause.resume)]


def for_session(seen: SessionTotals | RefusalGroup | ExposedCredential) -> list[str]:
    return [command("log", "--session", seen.session)]


def for_review(review: LatestReview) -> list[str]:
    return [command("test-review", "--session", review.session)] if review.is_open else []


def for_ending(ending: UnprovenEnding) -> list[str]:
    return [command("changes", "--session", ending.session)]


def for_changes(changes: SessionChanges) -> list[str]:
    undo = [command("undo", "--session", changes.session)] if changes.can_undo else []
    return [command("changes", "--session", changes.session, "--diff"), *undo]


def for_error(group: ErrorGroup) -> list[str]:
    if group.kind == "install":
        return [command("install", "--repair")]
    return [command("verify" if group.kind == "ledger" else "doctor")]


def for_checkpoint(checkpoint: SavedCheckpoint) -> list[str]:
    return [command("undo", checkpoint.id)]


def for_loss(loss: LostWork) -> list[str]:
    return [command("undo", loss.checkpoint)] if loss.checkpoint and not loss.is_restored else []
