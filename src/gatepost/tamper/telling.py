"""Findings in words, for agents and people."""

from __future__ import annotations

from collections.abc import Iterable

from gatepost.redact import redact
from gatepost.tamper.model import Finding, Judgement
from gatepost.text import shorten, visible

_LONGEST_LINE = 300


def worst_first(findings: Iterable[Finding]) -> list[Finding]:
    return sorted(findings, key=lambda each: (-list(Judgement).index(each.verdict), each.path, each.line))


def describe(finding: Finding) -> list[str]:
    """Lines that are safe to show, though the agent wrote what they quote."""
    lines = [f"{finding.verdict}: {finding.path}:{finding.line}: {finding.message} [{finding.kind}]"]
    for label, code in (("before:", finding.before), ("after: ", finding.after)):
        if code:
            lines.append(f"  {label} {' '.join(code.split())}")
    return [shorten(visible(redact(line)), _LONGEST_LINE) for line in lines]
