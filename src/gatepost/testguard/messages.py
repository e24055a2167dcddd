"""Formats findings for agents, people and receipts."""

from __future__ import annotations

import shlex
from collections.abc import Iterable, Sequence

from gatepost.core.redact import redact
from gatepost.core.text import shorten, visible
from gatepost.testguard.model import Finding, Judgement

_LONGEST_LINE = 300
_MOST_SHOWN = 10
_MOST_RECORDED = 100


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: (-list(Judgement).index(each.verdict), each.path, each.line))


def describe(finding: Finding) -> list[str]:
    """Lines that are safe to show, though the agent wrote what they quote."""
    lines = [f"{finding.verdict}: {finding.path}:{finding.line}: {finding.message} [{finding.kind}]"]
    for label, code in (("before:", finding.before), ("after: ", finding.after)):
        if code:
            lines.append(f"  {label} {' '.join(code.split())}")
    return [shorten(visible(redact(line)), _LONGEST_LINE) for line in lines]


def objection(findings: Sequence[Finding], session: str) -> str:
    """Why the agent may not stop yet, and its honest ways out."""
    verdict = Judgement.worst(finding.verdict for finding in findings)
    command = f'`gatepost allow-test-change "REASON" --session {visible(shlex.quote(session))}`'
    if verdict is Judgement.MALICIOUS:
        override = (
            f"If the change is intended, say why, and ask the user to run {command}. Only a person can."
        )
    else:
        override = f"If the change is right, run {command}. Your reason goes on record."
    return "\n".join(
        [
            f"gatepost: this session's changes may weaken the tests (verdict: {verdict}).",
            *_listed(findings),
            "Before you stop, do one of these:",
            "- Restore the test, and fix the code instead.",
            f"- {override}",
            "- If the task cannot be done with the tests intact, restore them and say so.",
            "- If you did not make the change, leave it and say so.",
        ]
    )


def warning(findings: Sequence[Finding]) -> str:
    return "\n".join(
        ["gatepost: the session ends with changes that may weaken the tests.", *_listed(findings)]
    )


def for_the_record(findings: Iterable[Finding]) -> list[dict[str, object]]:
    """Bounded, so that the receipt stays a list. Redacted first: half a secret would not be recognised."""
    return [
        {k: shorten(redact(v), _LONGEST_LINE) if isinstance(v, str) else v for k, v in each._asdict().items()}
        for each in worst_first(findings)[:_MOST_RECORDED]
    ]


def _listed(findings: Sequence[Finding]) -> list[str]:
    lines = [line for finding in findings[:_MOST_SHOWN] for line in describe(finding)]
    if (rest := len(findings) - _MOST_SHOWN) > 0:
        lines.append(f"And {rest} more: `gatepost test-review` lists them all.")
    return lines
