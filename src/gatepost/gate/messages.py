"""What the gate says about a call, to agents, to people and to the ledger. All of it is redacted."""

from __future__ import annotations

from gatepost.core.action import Action, Decision, Reason
from gatepost.core.redact import redact, redact_value
from gatepost.core.text import shorten, visible

SKIP = "Skip every step that depends on it."
_REASONS_TOLD = 3
_REASONS_RECORDED = 20
# One call is named in several receipts and messages. An action has no hash, so this goes by identity.
_last_summary: list[tuple[Action | None, str]] = [(None, "")]


def summary(action: Action) -> str:
    last, text = _last_summary[0]
    if action is not last:
        _last_summary[0] = action, (text := _summary(action))
    return text


def _summary(action: Action) -> str:
    if not action.arguments and not action.inputs:
        return redact(action.tool)
    arguments = redact_value(action.arguments)
    if arguments == action.arguments:
        return redact(action.summary())
    return redact((action._replace(arguments=arguments) if isinstance(arguments, dict) else action).summary())


def deciding_reasons(decision: Decision) -> list[Reason]:
    """Those that gave the verdict, each message once."""
    return list({r.message: r for r in decision.reasons if r.verdict is decision.verdict}.values())


def why(decision: Decision) -> str:
    reasons = deciding_reasons(decision)
    told = [f"{_line(reason.message, 400)} [{reason.rule}]" for reason in reasons[:_REASONS_TOLD]]
    more = len(reasons) - _REASONS_TOLD
    return " ".join(told + [f"And {more} more."] * (more > 0))


def advice(decision: Decision) -> str:
    return next((reason.advice for reason in deciding_reasons(decision) if reason.advice), "")


def refusal(action: Action, because: str, instead: str, verb: str = "refused") -> str:
    return f"gatepost: {verb} `{_line(summary(action), 160)}`. {because} {instead}".strip()


def describe(action: Action) -> dict[str, object]:
    """The fields that name a call in a receipt."""
    fields = {"host": action.host, "tool": action.tool, "call_id": action.call_id, "cwd": action.cwd}
    return {**fields, "action": summary(action)}


def reasons_as_json(decision: Decision) -> list[dict[str, str]]:
    distinct = dict.fromkeys((reason.rule, reason.message) for reason in decision.reasons)
    return [
        {"rule": rule, "message": redact(message)} for rule, message in list(distinct)[:_REASONS_RECORDED]
    ]


def _line(text: str, limit: int) -> str:
    return visible(shorten(redact(text), limit))
