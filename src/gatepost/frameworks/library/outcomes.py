"""What a gated call gives back."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, Literal

from gatepost.core.redact import redact

Status = Literal["completed", "failed", "refused", "parked", "paused", "unknown"]
_FOR_THE_MODEL = ("call_edited", "credential_exposed")


class JsonObject(dict[str, Any]):
    """Its members can also be read as attributes."""

    def __getattr__(self, name: str) -> Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(name) from None


class Event(JsonObject):
    """It has a `type`."""


@dataclass(frozen=True)
class Outcome:
    status: Status
    value: Any
    """The tool's result. Otherwise feedback for the model: an `error_type` and a `message`."""
    request_id: str | None = None
    events: list[Event] = field(default_factory=list)
    is_replay: bool = False
    error: Exception | None = field(default=None, compare=False)
    """What the tool raised, if it did so in this call."""

    @property
    def notice(self) -> str:
        """What to tell the model beside the value, if that held a credential or the call was edited."""
        return " ".join(each.message for each in self.events if each.type in _FOR_THE_MODEL)

    @property
    def edit(self) -> dict[str, Any] | None:
        """The arguments that an approver put in place of the call's, as redacted JSON."""
        return next((each.arguments for each in self.events[::-1] if each.type == "call_edited"), None)

    def result(self) -> Any:
        """The tool's result, or the exception that says why there is none."""
        if self.status == "completed":
            return self.value
        if self.error is not None:
            raise self.error
        raise (ToolFailed if self.status == "failed" else Refused)(self)


class _WithOutcome(Exception):
    def __init__(self, outcome: Outcome) -> None:
        super().__init__(outcome)
        self.outcome = outcome

    def __str__(self) -> str:
        return str(self.outcome.value["message"])


class Refused(_WithOutcome):
    """The call did not run: `outcome.status` is refused, parked, paused or unknown."""


class ToolFailed(_WithOutcome):
    """The call failed in an earlier run, or its tool was not found."""


def feedback(error_type: str, message: str, exit_code: int = 1, **more: object) -> dict[str, object]:
    return {"error_type": error_type, "exit_code": exit_code, "message": message, **more}


def outcome_of(value: Any, error: Exception | None) -> Outcome:
    if error is None:
        return Outcome("completed", value)
    message = redact(f"{type(error).__name__}: {error}")
    return Outcome("failed", feedback("tool_execution_failed", message), error=error)
