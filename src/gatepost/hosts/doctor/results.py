"""The result of a check. A warning or a failure always has a fix."""

from __future__ import annotations

from enum import StrEnum
from typing import NamedTuple


class Status(StrEnum):
    OK = "ok"
    NOTE = "note"
    WARNING = "warning"
    FAILED = "failed"


class CheckResult(NamedTuple):
    status: Status
    check: str
    message: str
    fix: str = ""


def ok(check: str, message: str) -> CheckResult:
    return CheckResult(Status.OK, check, message)


def note(check: str, message: str) -> CheckResult:
    return CheckResult(Status.NOTE, check, message)


def warning(check: str, message: str, fix: str) -> CheckResult:
    return CheckResult(Status.WARNING, check, message, fix)


def failure(check: str, message: str, fix: str) -> CheckResult:
    return CheckResult(Status.FAILED, check, message, fix)
