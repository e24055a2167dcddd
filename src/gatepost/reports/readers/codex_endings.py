"""Classifies a Codex tool result by its text."""

from __future__ import annotations

import re

from gatepost.hosts.payloads import members
from gatepost.reports.readers.pairing import FAILED, RAN, UNKNOWN, CallResult
from gatepost.reports.readers.refusals import by_hook
from gatepost.reports.readers.values import fields, objects, text
from gatepost.reports.records import Block, BlockCause, Ending, RecordedCall

SUCCESS = (0, "0", None)
_HOOK = re.compile(r"(?:Command|Tool call) blocked by PreToolUse hook: ")
_AFTER_A_TAG = re.compile(r"(?<=\])\. (?:Command|Tool): ")  # Codex appends the call to a hook's reason
_EXIT_CODE = re.compile(r"(?:(?:Chunk ID|Wall time).*\n)*(?:Exit code:|Process exited with code) (-?\d+)\n")
_TIMED_OUT = re.compile(r"^command timed out after (\d{1,12}) milliseconds", re.MULTILINE)
_WRAPPING = re.compile(r'\w+ failed(?: for `.*?`)?: .*?Rejected\(\\?"|execution error: |Error: ', re.DOTALL)
_FAILURE = re.compile(r"[\w ]+ failed\b|failed to |unsupported |unknown |err: |error: ")
_BLOCKS = [
    (re.compile(pattern, re.DOTALL), Block(why, "codex", mode=mode))
    for pattern, why, mode in (
        (r"(?:exec command |patch )?rejected by user(?! approval)|user rejected MCP", BlockCause.PERSON, ""),
        (
            r"This action was rejected due to unacceptable risk|[Aa]utomatic approval review",
            BlockCause.REVIEWER,
            "",
        ),
        (r"(?:`.*` rejected: )?approval (?:required by policy|policy is )", BlockCause.NOBODY, "never"),
        (r"patch rejected: .*rejected by user approval settings", BlockCause.NOBODY, "never"),
        (r"approval request failed|[\w ]*approval is not supported in exec mode", BlockCause.NOBODY, ""),
        (r"`.*` rejected: policy forbids commands starting with ", BlockCause.RULE, "deny"),
        (r"`.*` rejected: |patch rejected: |rejected by configuration", BlockCause.RULE, "policy"),
        (r"failed in sandbox|sandbox (?:error: command )?denied|Sandbox\(Denied", BlockCause.RULE, "sandbox"),
    )
]
_PREFIX = re.compile(r"policy forbids commands starting with `([^`\n]+)`")


_DENIED = re.compile(r"(?:: |\] )(Read-only file system|Operation not permitted)(?:$|\\n|[:,]| \(os)", re.M)


def in_sandbox(failed: RecordedCall) -> RecordedCall:
    """Newer versions pass on only the system's own error, so this is a guess, as Codex's own is."""
    found = _DENIED.search(failed.output)
    if not found or any(found[1] in each.text for each in failed.action.inputs):
        return failed
    return failed._replace(ending=Ending.BLOCKED, block=Block(BlockCause.RULE, "codex", mode="sandbox"))


def parts_of(output: object) -> list[str]:
    output = fields(output).get("content", output)
    return [output] if isinstance(output, str) else [text(part.get("text")) for part in objects(output)]


def result_of(parts: list[str], is_cell: bool) -> CallResult:
    if not is_cell or not parts or not parts[0].startswith("Script "):
        return _of_one("\n".join(parts))
    if parts[0].startswith("Script failed"):
        error = next((part for part in reversed(parts) if part.startswith("Script error:\n")), parts[-1])
        return _refused(error.partition("Script error:\n")[2]) or FAILED
    for part in parts[1:]:
        if '"chunk_id"' in part[:100] and (result := members(part)).get("exit_code") not in SUCCESS:
            return _exited(result["exit_code"], text(result.get("output")))
    return RAN


def _of_one(output: str) -> CallResult:
    """Whatever a command printed comes after the client's own header, so it never starts the text."""
    if found := _EXIT_CODE.match(output):
        return _exited(found[1], output)
    if output.startswith("{") and "metadata" in (old := members(output)):
        return _exited(fields(old["metadata"]).get("exit_code", 0), text(old.get("output")))
    if output.startswith("aborted") or re.match(r"Wall time: .*\naborted by user", output):
        return UNKNOWN
    return _refused(output) or (FAILED if _FAILURE.match(output[:200]) else RAN)


def _exited(code: object, output: str) -> CallResult:
    if code in SUCCESS:
        return RAN
    if code in (124, "124") and (found := _TIMED_OUT.search(output[:500])):
        return CallResult(Ending.TIMED_OUT, limit=int(found[1]) / 1000)
    if output.startswith("failed in sandbox"):
        return _refused(output) or FAILED
    return FAILED


def _refused(error: str) -> CallResult | None:
    if hook := _HOOK.match(error):
        return CallResult.blocked(by_hook(_AFTER_A_TAG.split(error[hook.end() :], 1)[0]))
    error = error[:8000]
    if wrapping := _WRAPPING.match(error):
        error = error[wrapping.end() :]
    if _TIMED_OUT.match(error):
        return _exited(124, error)
    if block := next((block for pattern, block in _BLOCKS if pattern.match(error)), None):
        return CallResult.blocked(
            block._replace(pattern=found[1]) if (found := _PREFIX.search(error)) else block
        )
    return None
