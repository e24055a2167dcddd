"""Classifies a Gemini CLI tool result by its text."""

from __future__ import annotations

import re

from gatepost.hosts.payloads import Json
from gatepost.reports.readers.pairing import FAILED, RAN, UNKNOWN, CallResult
from gatepost.reports.readers.refusals import by_gatepost, by_hook
from gatepost.reports.readers.values import content, fields, objects, text
from gatepost.reports.records import Block, BlockCause, Ending

_SHELL = "run_shell_command"
_HOOK = re.compile(r"Tool execution blocked: |Agent execution stopped by hook: ")
_TIMED_OUT = re.compile(
    r"(?:<\w+>\n)?Command was automatically cancelled because it exceeded the timeout of (\d{1,9}\.?\d*) min"
)
_EXIT_CODE = re.compile(r"\nExit Code: -?[1-9]\d*(?:\n(?:Signal|Background|Process|</).*)*\s*\Z")
_BLOCKS = [
    (re.compile(pattern), Block(why, "gemini", mode=mode))
    for pattern, why, mode in (
        (r"\[Operation Cancelled\] (?:Reason: )?User (?:denied|did not allow)", BlockCause.PERSON, ""),
        (r'Tool execution for ".*" requires user confirmation', BlockCause.NOBODY, ""),
        (r'Tool execution (?:for ".*" )?denied by policy', BlockCause.RULE, "policy"),
        (
            r"Command .*(?:is blocked by configuration|not in the (?:list of )?allowed)",
            BlockCause.RULE,
            "policy",
        ),
        (r"Path not in workspace|File path must be within", BlockCause.RULE, "workspace"),
        # Headless, the tools that would ask are not offered at all.
        (r'Tool "(?:run_shell_command|write_file|replace|web_fetch)" not found', BlockCause.NOBODY, ""),
    )
]


def output_of(entry: Json) -> tuple[str, bool]:
    """And whether it is the client's error, not the tool's own output."""
    result = entry.get("result")
    for part in objects(result) or [fields(result)]:
        response = fields(fields(part.get("functionResponse")).get("response"))
        if error := text(response.get("error")):
            return error, True
        if output := text(response.get("output")):
            return output, False
    return content(result) or text(entry.get("resultDisplay")), entry.get("status") != "success"


def result_of(entry: Json, output: str, is_error: bool) -> CallResult:
    is_command = entry.get("name") == _SHELL
    if is_command and (found := _TIMED_OUT.match(output)):
        return CallResult(Ending.TIMED_OUT, limit=float(found[1]) * 60)
    if not is_error and entry.get("status") == "success":
        return FAILED if is_command and _EXIT_CODE.search(output[-1000:]) else RAN
    if hook := _HOOK.match(output):
        return CallResult.blocked(by_hook(output[hook.end() :]))
    block = next((block for pattern, block in _BLOCKS if pattern.match(output[:4000])), None)
    if block := block or (None if is_command else by_gatepost(output)):
        return CallResult.blocked(block)
    return UNKNOWN if entry.get("status") == "cancelled" else FAILED
