"""What a check reports. Nothing can be wrong without a fix."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple


class Status(StrEnum):
    OK = "ok"
    NOTE = "note"
    WARNING = "warning"
    FAILED = "failed"


class Finding(NamedTuple):
    status: Status
    check: str
    message: str
    fix: str = ""


def ok(check: str, message: str) -> Finding:
    return Finding(Status.OK, check, message)


def note(check: str, message: str) -> Finding:
    return Finding(Status.NOTE, check, message)


def warning(check: str, message: str, fix: str) -> Finding:
    return Finding(Status.WARNING, check, message, fix)


def failure(check: str, message: str, fix: str) -> Finding:
    return Finding(Status.FAILED, check, message, fix)
