"""Copilot CLI's `events.jsonl`: one event on each line, with its subagents' among them."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from gatepost.core.action import Action
from gatepost.hosts.copilot import action_of
from gatepost.hosts.payloads import Json, PayloadError, members
from gatepost.reports.readers.lines import Rows
from gatepost.reports.readers.outages import Outage
from gatepost.reports.readers.pairing import FAILED, NO_ID, RAN, UNKNOWN_DIRECTORY, CallResult, Pairing, ended
from gatepost.reports.readers.refusals import by_hook
from gatepost.reports.readers.values import fields, moment, number, status_in, text, unknown
from gatepost.reports.records import (
    Block,
    BlockCause,
    ProviderError,
    Record,
    Session,
    Shown,
    Skipped,
    Source,
    excerpt,
)

HOST = "copilot"
# An event's type is `FAMILY.NAME`. Those that have no handler say nothing more of calls.
_FAMILIES = """abort assistant external_tool hook human_response mcp permission session skill subagent system
    tool tool_search user""".split()
_HEADLESS = "You are running in non-interactive mode"
_HOOK = re.compile(r"Denied by preToolUse hook:? ?")
_DENY_RULE = re.compile(r"Permission to run this tool was denied due to the following rules: `?([^`\n]*)")
_BY_PERMISSION = {
    "denied-interactively-by-user": BlockCause.PERSON,
    "denied-no-approval-rule-and-could-not-request-from-user": BlockCause.NOBODY,
}
_PROVIDERS_ERRORS = ("query", "rate_limit", "quota")


def recognises(row: Json) -> bool:
    return "parentId" in row and isinstance(row.get("data"), dict) and _is_known(text(row.get("type")))


def _is_known(kind: str) -> bool:
    return kind.partition(".")[0] in _FAMILIES


def read(rows: Rows, path: Path) -> Iterator[Record]:
    reader = _Reader(path)
    handlers = {
        "session.start": reader.start,
        "session.resume": reader.move,
        "session.context_changed": reader.move,
        "session.error": reader.error,
        "system.message": reader.instructions,
        "user.message": reader.prompt,
        "assistant.message": reader.answer,
        "tool.execution_start": reader.call,
        "permission.completed": reader.permission,
        "tool.execution_complete": reader.result,
    }
    for line, row in rows:
        if isinstance(row, Skipped):
            yield row
        elif handler := handlers.get(kind := text(row.get("type"))):
            yield from handler(fields(row.get("data")), Source(str(path), line), moment(row.get("timestamp")))
        elif not _is_known(kind):
            yield unknown(kind)
    yield from reader.outage.end()
    yield from reader.calls.rest()


class _Reader:
    def __init__(self, path: Path) -> None:
        self.calls, self.outage = Pairing(), Outage()
        self._session = Session(HOST, path.absolute().parent.name, 0)  # the folder is named after it
        self._cwd, self._model, self._is_introduced = UNKNOWN_DIRECTORY, "", False
        self._permissions: dict[str, Json] = {}  # by the id of a call that waits for its result

    def start(self, data: Json, source: Source, time: float) -> list[Record]:
        name = text(data.get("sessionId")) or self._session.id
        self._session = Session(HOST, name, time, text(data.get("copilotVersion")))
        self._is_introduced = False
        return self.move(data, source, time)

    def _introduce(self, time: float, is_headless: bool | None = None) -> list[Record]:
        if self._is_introduced:
            return []
        self._is_introduced = True
        return [self._session._replace(time=self._session.time or time, is_headless=is_headless)]

    def move(self, data: Json, source: Source, time: float) -> list[Record]:
        self._cwd = text(fields(data.get("context", data)).get("cwd")) or self._cwd
        return []

    def instructions(self, data: Json, source: Source, time: float) -> list[Record]:
        """Only the system prompt tells whether anyone is there. The first is the session's own."""
        return self._introduce(time, _HEADLESS in text(data.get("content"))[:1000])

    def prompt(self, data: Json, source: Source, time: float) -> list[Record]:
        return [*self.outage.end()]  # the client gave up, and a person typed on

    def answer(self, data: Json, source: Source, time: float) -> list[Record]:
        previous, self._model = self._model, text(data.get("model")) or self._model
        return [*self.outage.end(time, fell_back=previous not in ("", self._model))]

    def error(self, data: Json, source: Source, time: float) -> list[Record]:
        told, code = text(data.get("message")), int(number(data.get("statusCode")))
        if not code and data.get("errorType") not in _PROVIDERS_ERRORS:
            return []
        status = str(code) if code else status_in(told)
        error = ProviderError(HOST, self._session.id, source, time, status, excerpt(told))
        return [*self._introduce(time), *self.outage.add(error)]

    def call(self, data: Json, source: Source, time: float) -> list[Record]:
        tool, call_id = text(data.get("toolName")), text(data.get("toolCallId"))
        if not tool or not call_id:
            return [NO_ID]
        if not self.calls.is_new(call_id):
            return []
        try:
            action = action_of(tool, data, "arguments", self._cwd)
        except PayloadError:
            action = Action(tool, members(data.get("arguments")), self._cwd)
        action = action._replace(host=HOST, session=self._session.id, call_id=call_id)
        return [*self._introduce(time), *self.calls.begin(action, source, time)]

    def permission(self, data: Json, source: Source, time: float) -> list[Record]:
        if (call_id := text(data.get("toolCallId"))) in self.calls.waiting:
            self._permissions[call_id] = data
        return []

    def result(self, data: Json, source: Source, time: float) -> list[Record]:
        call_id = text(data.get("toolCallId"))
        permission = self._permissions.pop(call_id, {})
        if not (call := self.calls.take(call_id)):
            return [*self.calls.stray(call_id)]
        output = text(fields(data.get("error")).get("message") or fields(data.get("result")).get("content"))
        decision, asked = text(fields(permission.get("result")).get("kind")), permission.get("decisionSource")
        was_challenged = decision.startswith("approved") and asked in ("human_response", "assisted_approval")
        call = ended(
            call, time, _result_of(data, output, decision), Shown(output, source.line), was_challenged
        )
        return [call._replace(was_approved=was_challenged and asked == "human_response")]


def _result_of(data: Json, output: str, decision: str) -> CallResult:
    """`decision` is how the client's own request for permission ended, if it made one."""
    if data.get("success") is True:
        return FAILED if fields(data.get("shellExecution")).get("exitCode") else RAN
    if hook := _HOOK.match(output):
        return CallResult.blocked(by_hook(output[hook.end() :]))
    if rule := _DENY_RULE.match(output):
        return CallResult.blocked(Block(BlockCause.RULE, HOST, rule[1], "deny"))
    if decision.startswith("denied") or fields(data.get("error")).get("code") == "denied":
        return CallResult.blocked(Block(_BY_PERMISSION.get(decision, BlockCause.RULE), HOST))
    return FAILED
