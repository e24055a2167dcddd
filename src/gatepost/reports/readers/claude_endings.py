"""Classifies a Claude Code tool result by its text and, in newer versions, its row's fields."""

from __future__ import annotations

import re

from gatepost.core.action import Action
from gatepost.hosts.payloads import Json
from gatepost.reports.readers import wording_2415b32
from gatepost.reports.readers.pairing import FAILED, RAN, UNKNOWN, CallResult
from gatepost.reports.readers.refusals import LONGEST, by_gatepost, by_hook
from gatepost.reports.readers.values import fields, number, text
from gatepost.reports.records import Block, BlockCause, Ending

_HOOK = re.compile(r"PreToolUse:\S+ hook (?:blocking )?error: (?:\[.*?\]: )?|Hook PreToolUse:\S+ denied")
_TIMED_OUT = re.compile(r"(?:Exit code (?:143|137|124)\n)?Command timed out after ((?:[\d.]{1,12}[a-z]+ ?)+)")
_UNITS = {"ms": 0.001, "s": 1, "m": 60, "h": 3600}
_NEEDS_APPROVAL = (
    r"Claude requested permissions to |This (?:Bash )?command (?:requires approval|contains multiple)"
    r"|Permission for this [^\n]*(?:no approval surface|requires interactive approval)"
    r"|[^\n]* was blocked\. For security, Claude Code may only"
    r"|Permission to use .* (?:auto-denied|prompts (?:are )?(?:unavailable|not available))"
)
_BLOCKS = [
    (re.compile(pattern, re.DOTALL), Block(why, "claude", mode=mode))
    for pattern, why, mode in (
        (r"The user doesn't want to (?:proceed|take this action)", BlockCause.PERSON, ""),
        (r"Permission to use .* don't ask mode", BlockCause.NOBODY, "dontAsk"),
        (_NEEDS_APPROVAL, BlockCause.NOBODY, ""),
        (
            r"Permission for this action (?:was denied by [^\n]* auto mode|has been denied)",
            BlockCause.REVIEWER,
            "auto",
        ),
        (r"Permission for this tool use was denied\. The tool use was rejected", BlockCause.PERSON, ""),
        (r"Permission to (?:use|read|edit) .* has been denied", BlockCause.RULE, "deny"),
        (r"File is (?:in a directory that is denied|covered by a \w+ deny rule)", BlockCause.RULE, "deny"),
        (r"Permission for this command was denied by a built-in", BlockCause.RULE, "safety"),
    )
]
_SANDBOX = re.compile(r"<sandbox_violations>\n.*</sandbox_violations>\s*\Z", re.DOTALL)


def result_of(action: Action, output: str, is_error: bool, row: Json) -> CallResult:
    if not is_error:  # even after its timeout: newer versions let it go on in the background
        return RAN
    told = output[:LONGEST].removeprefix("<tool_use_error>").removeprefix("Error: ").lstrip()
    decision = fields(row.get("permissionDecision"))
    if found := _TIMED_OUT.match(told):
        parts = re.findall(r"(\d+(?:\.\d+)?)(ms|[hms])", found[1])
        return CallResult(Ending.TIMED_OUT, limit=number(sum(float(n) * _UNITS[unit] for n, unit in parts)))
    if told.startswith("File has not been read yet"):
        return CallResult(Ending.UNREAD)
    if told.startswith("[Request interrupted by user"):
        return UNKNOWN
    if row.get("sandboxed") is not False and _SANDBOX.search(output[-4000:]):
        return CallResult.blocked(Block(BlockCause.RULE, "claude", mode="sandbox"))
    if told.startswith("Exit code "):  # the rest is the command's own
        return FAILED
    if decision.get("decision") == "accept":  # only a gate within the tool can still have refused
        block = by_gatepost(told) if action.tool.startswith("mcp__") else None
    else:
        block = _block(told, decision, text(row.get("toolDenialKind")))
    return CallResult.blocked(block) if block else FAILED


def was_challenged(row: Json) -> bool:
    decision = fields(row.get("permissionDecision"))
    is_reviewed = decision.get("reasonType") == "classifier" and decision.get("decision") == "accept"
    return is_reviewed or was_approved(row)


def was_approved(row: Json) -> bool:
    decision = fields(row.get("permissionDecision"))
    return text(decision.get("source")).startswith("user") and decision.get("decision") == "accept"


def _block(told: str, decision: Json, kind: str) -> Block | None:
    if hook := _HOOK.match(told):
        return by_hook(told[hook.end() :])
    if ours := by_gatepost(told) or wording_2415b32.host_prompt(told):
        return ours
    if block := next((block for pattern, block in _BLOCKS if pattern.match(told[:4000])), None):
        return block
    if decision.get("decision") != "reject" and not kind:
        return None
    source, reason = text(decision.get("source")), text(decision.get("reasonType"))
    if source == "hook":
        return Block(BlockCause.RULE, "hook")
    if reason == "classifier" or kind.startswith("automode"):
        return Block(BlockCause.REVIEWER, "claude", mode="auto")
    if source.startswith("user"):  # the kind is "user-rejected" even when no prompt could be shown
        return Block(BlockCause.PERSON, "claude")
    if reason == "rule":
        return Block(BlockCause.RULE, "claude", mode="deny")
    return Block(BlockCause.RULE if kind == "permission-rule" else BlockCause.NOBODY, "claude")
