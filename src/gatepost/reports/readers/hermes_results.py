"""Classifies a Hermes tool result by its fields and text."""

from __future__ import annotations

import json
import re
from collections.abc import Collection
from typing import NamedTuple

from gatepost.hosts.payloads import Json, as_text, members
from gatepost.reports.readers.refusals import by_gatepost
from gatepost.reports.records import Block, BlockCause, Ending

HOST = "hermes"
DEFAULT_WAITS = (60.0, 300.0)  # for an answer to a prompt, in 0.19 and later
_LONGEST_OVERHEAD = 10  # between the call's row and the result's, apart from the wait

# The first that is found in a refusal counts. Those that quote a person or a rule come first.
_REFUSALS = [
    (re.compile(text, re.IGNORECASE | re.DOTALL), why, mode)
    for text, why, mode in (
        (r"^BLOCKED \(hardline\):", BlockCause.RULE, "hardline"),
        (r"^BLOCKED: this command matches the user-defined deny", BlockCause.RULE, "deny-glob"),
        (r"^BLOCKED by smart approval", BlockCause.REVIEWER, "smart"),
        (r"^BLOCKED: (Command|Action|execute_code script) denied by user", BlockCause.PERSON, "gateway"),
        (r"^BLOCKED: User denied", BlockCause.PERSON, ""),
        (r"^BLOCKED: Failed to send", BlockCause.NOBODY, "delivery"),
        (r"^BLOCKED: You have (called|read|run) ", BlockCause.LOOP, ""),
        (r"single.query.mode", BlockCause.NOBODY, "single-query"),
        (r"cron jobs run", BlockCause.NOBODY, "cron"),
        (r"unattended|no interactive user", BlockCause.NOBODY, "unattended"),
        (r"timed out without user response", BlockCause.NOBODY, "gateway"),
        (r"timed out|no response|not answered", BlockCause.NOBODY, "prompt"),
        (r"sudo -S", BlockCause.RULE, "hardline"),
    )
]
_PATTERN = re.compile(
    r"(?:flagged as dangerous|requires approval|approval required) \((.*?)\) but "
    r"|\(matched '(.*?)'\)\."
    r"|deny rule '(.*?)' \(approvals"
    r"|^BLOCKED(?: \(hardline\)| by smart approval): (?!execute_code script)(.*?)(?:\. [A-Z]|\.?$)"
    r"|^BLOCKED: (.*?)\. Do not pipe"
)
_LOOP_NOTE = re.compile(r"\n\n\[Tool loop (warning|hard stop): \w+; count=\d+;")
_TIMEOUT = re.compile(r"timed out after (\d+(?:\.\d+)?) ?s")
_UNREAD = re.compile(
    r"(not|never) (been )?read\b|without (first )?reading|read (it|the file) (first|before)", re.IGNORECASE
)
_OWN_ERRORS = re.compile(  # which have the shape of a hook's block
    r"\[TOOL_ERROR\]|Error executing|Tool execution|Unknown tool|Invalid |Foreground |No code provided"
    r"|execute_code (is|sandbox is) "
)
_PRINTED_REFUSAL = re.compile(
    r"""^(?:\{['"]output['"]: ['"]{2}, ['"]exit_code['"]: -1, ['"]error['"]: ['"])?(BLOCKED[: ].*)""",
    re.MULTILINE,
)
_MAY_QUOTE = re.compile(r"output|content|read|open|search|subprocess|system|BLOCKED")
_RUNNERS = ("terminal", "execute_code")
_DECODER = json.JSONDecoder(strict=False)


class ToolResult(NamedTuple):
    ending: Ending
    output: str
    block: Block | None = None
    was_warned: bool = False
    was_challenged: bool = False
    limit: float = 0
    was_approved: bool = False


def classify(
    tool: str, content: str, seconds: float = 0, waits: Collection[float] = DEFAULT_WAITS, script: str = ""
) -> ToolResult:
    """Only the fields that Hermes fills are believed, since a command can print anything."""
    result, notes = _split(content)
    outcome = _plain(content) if result is None else _structured(tool, result, content)
    if result and tool == "execute_code" and not outcome.block:
        nested = _nested_block(result, script, _ran_out(seconds, waits))
        outcome = outcome._replace(ending=Ending.BLOCKED, block=nested, limit=0) if nested else outcome
    block = outcome.block
    if (
        block
        and block.by == HOST
        and block.why is BlockCause.PERSON
        and not block.mode
        and _ran_out(seconds, waits)
    ):
        outcome = outcome._replace(block=block._replace(why=BlockCause.NOBODY, mode="prompt"))
    if note := _LOOP_NOTE.search(notes):
        # A hard stop that is appended ends the turn after this call, which itself ran.
        outcome = outcome._replace(was_warned=note[1] == "warning")
    return outcome


def _ran_out(seconds: float, waits: Collection[float]) -> bool:
    return any(wait * 0.98 <= seconds <= wait + _LONGEST_OVERHEAD for wait in waits)


def _split(content: str) -> tuple[Json | None, str]:
    """The result, and the notes that Hermes appended to it."""
    if content.startswith("{"):
        try:
            result, end = _DECODER.raw_decode(content)
        except (ValueError, RecursionError):
            pass
        else:
            return result, content[end:]
    return None, content[-2000:]


def _plain(content: str) -> ToolResult:
    if content.startswith(("[Tool execution cancelled", "[Tool execution skipped")):
        return ToolResult(Ending.UNKNOWN, content)
    if not content.startswith("Error executing tool"):
        return ToolResult(Ending.RAN, content)
    if limit := _TIMEOUT.search(content, 0, 200):
        return ToolResult(Ending.TIMED_OUT, content, limit=float(limit[1]))
    return ToolResult(Ending.FAILED, content)


def _structured(tool: str, result: Json, content: str) -> ToolResult:
    error, output = as_text(result.get("error")), as_text(result.get("output"))
    text = f"{output}\n{error}" if output and error else output or error or content
    if block := _block(tool, result, error):
        return ToolResult(Ending.BLOCKED, text, block)
    code, was_challenged = result.get("exit_code"), bool(result.get("approval"))
    if code == 124 or (tool == "execute_code" and result.get("status") == "timeout"):
        limits = _TIMEOUT.findall(error or output[-200:])
        if limits:  # or else the command's own `timeout` ended it
            return ToolResult(Ending.TIMED_OUT, text, was_challenged=was_challenged, limit=float(limits[-1]))
    if error and tool in ("write_file", "patch") and _UNREAD.search(error.partition("\n")[0]):
        return ToolResult(Ending.UNREAD, text)
    failed = error or code or result.get("success") is False
    was_approved = "approved by the user" in as_text(result.get("approval"))  # and not by a model
    ending = Ending.FAILED if failed else Ending.RAN
    return ToolResult(ending, text, was_challenged=was_challenged, was_approved=was_approved)


def _block(tool: str, result: Json, error: str) -> Block | None:
    status = result.get("status")
    if status in ("pending_approval", "approval_required"):
        return Block(BlockCause.NOBODY, HOST, as_text(result.get("description")), "gateway")
    if not error or result.get("output"):
        return None
    if guardrail := members(result.get("guardrail")):
        return Block(BlockCause.LOOP, HOST, as_text(guardrail.get("code")))
    if error.startswith("BLOCKED") or (status == "blocked" and tool in _RUNNERS):
        return _refusal(error)
    if tool == "execute_code" and error.startswith("⚠") and "Asking the user for approval" in error:
        return Block(BlockCause.NOBODY, HOST, mode="gateway")
    if len(result) > 1:
        return None
    if ours := by_gatepost(error):
        return ours
    return Block(BlockCause.RULE, "hook") if tool in _RUNNERS and not _OWN_ERRORS.match(error) else None


def _nested_block(result: Json, script: str, waited: bool) -> Block | None:
    """A script's own calls get no rows. A refusal that it printed counts if it cannot be a mere quote."""
    called = result.get("tool_calls_made") and "terminal(" in script
    if not called or not (printed := _PRINTED_REFUSAL.search(as_text(result.get("output")))):
        return None
    return _refusal(printed[1]) if waited or not _MAY_QUOTE.search(script) else None


def _refusal(error: str) -> Block:
    error = error[:4000]
    why, mode = next(
        ((why, mode) for text, why, mode in _REFUSALS if text.search(error)), (BlockCause.RULE, "")
    )
    told = _PATTERN.search(error)
    return Block(why, HOST, told[told.lastindex or 0] if told else "", mode)
