"""What the gate says about a call, to agents, to people and to the ledger. All of it is redacted."""

from __future__ import annotations

from collections.abc import Mapping

from gatepost.core.action import Action, Decision, Reason
from gatepost.core.credentials import Credential
from gatepost.core.redact import redact, redact_value
from gatepost.core.requests import Request
from gatepost.core.text import shorten, visible
from gatepost.storage.ledger.receipts import CallName

SKIP = "Skip every step that depends on it."
MOVE_ON = f"Do not retry it or work around the gate. {SKIP} Go on with other work, and say so at the end."
DOCTOR = "Stop, and tell the user to run `gatepost doctor`."
FOR_THE_PERSON = "person"  # what a notice is left under, if it is not for the agent
RESUMED = "gatepost: this session is resumed, because a person has answered."
UNRECORDED = "This call is not on record."

_REASONS_TOLD = 3
_REASONS_RECORDED = 20
_LONGEST_CALL_IN_A_NOTICE = 2000


def summary(action: Action) -> str:
    if not action.arguments and not action.inputs:
        return redact(action.tool)
    arguments = redact_value(action.arguments, action.tool)
    if arguments == action.arguments:
        return redact(action.summary())
    return redact((action._replace(arguments=arguments) if isinstance(arguments, dict) else action).summary())


def brief(action: Action, limit: int = 160) -> str:
    return visible(shorten(summary(action), limit))


def name_of(action: Action, digest: str = "") -> CallName:
    return CallName(action.host, action.tool, action.call_id, action.cwd, summary(action), digest)


def deciding_reasons(decision: Decision) -> list[Reason]:
    """Those that gave the verdict, each message once."""
    return list({r.message: r for r in decision.reasons if r.verdict is decision.verdict}.values())


def why(decision: Decision) -> str:
    reasons = deciding_reasons(decision)
    told = [f"{line(reason.message)} [{reason.rule}]" for reason in reasons[:_REASONS_TOLD]]
    more = len(reasons) - _REASONS_TOLD
    return " ".join(told + [f"And {more} more."] * (more > 0))


def rule(decision: Decision) -> str:
    return next((reason.rule for reason in deciding_reasons(decision)), "")


def advice(decision: Decision) -> str:
    return next((reason.advice for reason in deciding_reasons(decision) if reason.advice), "")


def reasons_as_json(decision: Decision) -> list[dict[str, str]]:
    distinct = dict.fromkeys((reason.rule, reason.message) for reason in decision.reasons)
    return [
        {"rule": rule, "message": redact(message)} for rule, message in list(distinct)[:_REASONS_RECORDED]
    ]


def is_our_own(prompt: str) -> bool:
    """What the gate tells an agent can come back as a prompt, and is not the person's task."""
    return prompt.lstrip().lower().startswith("gatepost:")


def line(text: str) -> str:
    return visible(shorten(redact(text), 400))


def without_supervision(why: str, *, is_refused: bool) -> str:
    """An `unsupervised` receipt, for a person."""
    if is_refused:
        return f"Refused, because the policy requires supervision, and {why}."
    return f"Ran without supervision, because {why}."


def exposure_notice(action: Action, names: str) -> str:
    return (
        f"gatepost: the output of `{brief(action, 120)}` held {line(names)}. Do not repeat a secret's value "
        "anywhere: in no answer, file, command, commit or message. Go on with your work, and at the end tell "
        "the user which was shown, by name, so that they can rotate it."
    )


def exposed_credential(receipt: Mapping[str, object]) -> str:
    """Which one an `exposed` receipt is about. A forwarded receipt may hold anything."""
    name, file, shape, project = (str(receipt.get(key) or "") for key in ("name", "file", "shape", "project"))
    number = receipt.get("line")
    return Credential(name, "", file, number if isinstance(number, int) else 0, shape).describe(project)


def rotate(credential: str) -> str:
    return f"Rotate {credential}. The call's output showed it to the agent."


def their_reason(reason: str) -> str:
    return f' Their reason: "{reason}"' if reason else ""


def ran_notice(request: Request, status: int) -> str:
    return f"gatepost: a person ran {named(request)}, with exit status {status}. Do not run it again."


def named(request: Request) -> str:
    call = visible(shorten(request.preview.summary, _LONGEST_CALL_IN_A_NOTICE), keep_newlines=True)
    return f"request {request.id}, `{call}`"
