"""Findings as SARIF 2.1.0, which code-scanning services show beside a diff."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from urllib.parse import quote

from gatepost.testguard.model import Finding, Judgement

_LEVELS = {Judgement.AMBIGUOUS: "warning", Judgement.MALICIOUS: "error"}


def as_sarif(
    findings: Sequence[Finding], version: str, properties: Mapping[str, object]
) -> dict[str, object]:
    """Legit findings are left out: each result becomes an alert that someone has to close."""
    flagged = [finding for finding in findings if finding.verdict in _LEVELS]
    rules = [
        {"id": kind, "shortDescription": {"text": kind.replace("-", " ").capitalize()}}
        for kind in sorted({finding.kind for finding in flagged})
    ]
    driver = {"name": "gatepost", "version": version, "rules": rules}
    run = {"tool": {"driver": driver}, "results": [_result(finding) for finding in flagged]}
    return {
        "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
        "version": "2.1.0",
        "runs": [{**run, "properties": properties} if properties else run],
    }


def _result(finding: Finding) -> dict[str, object]:
    place = {
        "artifactLocation": {"uri": quote(os.fsencode(finding.path)), "uriBaseId": "%SRCROOT%"},
        "region": {"startLine": max(1, finding.line)},
    }
    return {
        "ruleId": finding.kind,
        "level": _LEVELS[finding.verdict],
        "message": {"text": finding.message},
        "locations": [{"physicalLocation": place}],
        "properties": {"verdict": finding.verdict, "before": finding.before, "after": finding.after},
    }
