"""Claude Code's transcripts. A subagent's has the same rows, under its parent's session."""

from __future__ import annotations

import json
from collections.abc import Iterator
from pathlib import Path

from gatepost.core.action import Action
from gatepost.hosts.claude import action_of
from gatepost.hosts.payloads import Json, PayloadError, members
from gatepost.reports.readers.claude_endings import result_of, was_approved, was_challenged
from gatepost.reports.readers.lines import Rows
from gatepost.reports.readers.outages import Outage
from gatepost.reports.readers.pairing import NO_ID, UNKNOWN_DIRECTORY, Pairing, ended
from gatepost.reports.readers.values import content, fields, moment, number, objects, status_in, text, unknown
from gatepost.reports.records import ProviderError, Record, Session, Shown, Skipped, Source, excerpt

HOST = "claude"
_SILENT = {
    *("agent-color", "agent-name", "agent-setting", "ai-title", "api-request", "api-request-blob"),
    *("api-request-route", "api-request-shape", "atis-latch", "attachment", "attribution-snapshot"),
    *("call-started", "content-replacement", "cost-state", "custom-title", "file-history-delta"),
    *("file-history-snapshot", "last-prompt", "mode", "permission-mode", "pr-link", "progress"),
    *("queue-operation", "summary", "tag", "tools-used", "worktree-state"),
}


def recognises(row: Json) -> bool:
    kind = text(row.get("type"))
    if "sessionId" in row:
        return kind in _SILENT or kind in ("user", "assistant", "system")
    return kind in _SILENT and ("leafUuid" in row or "snapshot" in row)


def read(rows: Rows, path: Path) -> Iterator[Record]:
    reader = _Reader(path)
    handlers = {"assistant": reader.assistant, "user": reader.user, "system": reader.system}
    for line, row in rows:
        if isinstance(row, Skipped):
            yield row
        elif handler := handlers.get(kind := text(row.get("type"))):
            if (row.get("sessionId"), row.get("version"), row.get("entrypoint")) != reader.naming:
                yield from reader.introduce(row)
            yield from handler(row, line)
        elif kind not in _SILENT:
            yield unknown(kind)
    yield from reader.outage.end()
    yield from reader.calls.rest()


class _Reader:
    def __init__(self, path: Path) -> None:
        self.calls, self.outage = Pairing(), Outage()
        self.naming: tuple[object, ...] = ()
        self._path, self._cwd, self._model = str(path), UNKNOWN_DIRECTORY, ""
        self._session = Session(HOST, path.stem, 0)

    def introduce(self, row: Json) -> Iterator[Record]:
        self.naming = row.get("sessionId"), row.get("version"), row.get("entrypoint")
        name, version, entry = map(text, self.naming)
        if name and name != self._session.id and not self.calls.waiting:
            self.calls.rest()  # another session may use the same ids
        is_headless = True if entry.startswith("sdk") or "action" in entry else False if entry else None
        time = moment(row.get("timestamp"))
        self._session = Session(HOST, name or self._session.id, time, version, is_headless)
        yield self._session

    def assistant(self, row: Json, line: int) -> Iterator[Record]:
        message, time = fields(row.get("message")), moment(row.get("timestamp"))
        if row.get("isApiErrorMessage") is True:
            yield from self._error(row, line, content(message.get("content")), row.get("apiErrorStatus"))
            return
        if (model := text(message.get("model"))) != "<synthetic>":
            if self.outage.errors:
                yield from self.outage.end(time, fell_back=self._model not in ("", model))
            self._model = model
        self._cwd = text(row.get("cwd")) or self._cwd
        for block in objects(message.get("content")):
            if block.get("type") != "tool_use":
                continue
            tool, call_id = text(block.get("name")), text(block.get("id"))
            if not tool or not call_id:
                yield NO_ID
            elif self.calls.is_new(call_id):
                action = _action(tool, members(block.get("input")), self._cwd)
                action = action._replace(host=HOST, session=self._session.id, call_id=call_id)
                yield from self.calls.begin(action, Source(self._path, line), time)

    def user(self, row: Json, line: int) -> Iterator[Record]:
        if self.outage.errors:  # the client gave up, and a person typed on
            yield from self.outage.end()
        for block in objects(fields(row.get("message")).get("content")):
            if block.get("type") != "tool_result":
                continue
            if call := self.calls.take(call_id := text(block.get("tool_use_id"))):
                output = content(block.get("content"))
                outcome = result_of(call.action, output, block.get("is_error") is True, row)
                yield ended(
                    call, moment(row.get("timestamp")), outcome, Shown(output, line), was_challenged(row)
                )._replace(was_approved=was_approved(row))
            else:
                yield from self.calls.stray(call_id)

    def system(self, row: Json, line: int) -> Iterator[Record]:
        if row.get("subtype") == "api_error":
            error = fields(row.get("error"))
            told = text(error.get("formatted")) or text(error.get("message")) or text(row.get("error"))
            told = told or json.dumps({key: error[key] for key in ("error", "cause") if key in error})
            yield from self._error(row, line, told, error.get("status"))
        elif row.get("subtype") == "model_fallback":
            if not self.outage.errors:
                yield from self._error(row, line, text(row.get("content")), None)
            yield from self.outage.end(moment(row.get("timestamp")), fell_back=True)

    def _error(self, row: Json, line: int, told: str, code: object) -> list[ProviderError]:
        status = str(int(number(code))) if number(code) else ""
        status = status or text(row.get("trigger")).replace("_", "-")[:40] or status_in(told)
        source, time = Source(self._path, line), moment(row.get("timestamp"))
        return self.outage.add(ProviderError(HOST, self._session.id, source, time, status, excerpt(told)))


def _action(tool: str, arguments: Json, cwd: str) -> Action:
    try:
        return action_of(tool, arguments, cwd)
    except PayloadError:
        return Action(tool, arguments, cwd)
