"""What needs a person, and the command for each next step."""

from __future__ import annotations

import shlex

from gatepost.core.causes import Cause
from gatepost.core.formatting import count
from gatepost.core.redact import redact
from gatepost.reports.daily_report.model import (
    Morning,
    Paused,
    Ran,
    Refusals,
    Review,
    Trouble,
    Undoable,
    Waiting,
)

_ALONE = (Cause.NOBODY_PRESENT, Cause.UNANSWERED)


def is_lost(group: Refusals) -> bool:
    """A rule's refusal is the gate at work. One for want of a person, with nothing parked, is lost work."""
    return group.cause in _ALONE and group.unparked > 0


def needs(morning: Morning) -> list[str]:
    counts = {
        "request": len(morning.requests),
        "unknown outcome": len(morning.unknown),
        "paused session": len(morning.pauses),
        "open test review": sum(review.is_open for review in morning.reviews),
        "gate error": sum(trouble.times for trouble in morning.errors),
        "unattended refusal": sum(each.unparked for each in morning.refusals if is_lost(each)),
    }
    return [count(number, noun) for noun, number in counts.items() if number]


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


def for_request(request: Waiting) -> list[str]:
    approve = [] if request.inbox else [command("approve", request.id)]
    return [*approve, command("deny", request.id)]


def for_unknown(call: Waiting) -> list[str]:
    return [command("settle", call.id, finding) for finding in ("happened", "did-not-happen")]


def for_pause(pause: Paused) -> list[str]:
    return [command("resume", pause.resume)]


def for_session(seen: Ran | Refusals) -> list[str]:
    return [command("log", "--session", seen.session)]


def for_review(review: Review) -> list[str]:
    return [command("test-review", "--session", review.session)] if review.is_open else []


def for_error(trouble: Trouble) -> list[str]:
    return [command("verify" if trouble.kind == "ledger" else "doctor")]


def for_checkpoint(checkpoint: Undoable) -> list[str]:
    return [command("undo", checkpoint.id)]
