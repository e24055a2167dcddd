"""Codex CLI's rollouts. In the oldest, rows are bare items, with no time and no wrapper."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path

from gatepost.core.action import Action
from gatepost.hosts.payloads import Json
from gatepost.reports.readers.codex_calls import CELL, as_one, command_line, direct, directory, in_cell
from gatepost.reports.readers.codex_endings import SUCCESS, in_sandbox, parts_of, result_of
from gatepost.reports.readers.lines import Rows
from gatepost.reports.readers.outages import Outage
from gatepost.reports.readers.pairing import FAILED, NO_ID, RAN, UNKNOWN_DIRECTORY, Pairing, ended
from gatepost.reports.readers.values import content, fields, moment, status_in, text, unknown
from gatepost.reports.records import (
    ProviderError,
    Record,
    RecordedCall,
    Session,
    Shown,
    Skipped,
    Source,
    excerpt,
)

HOST = "codex"
_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_OUTPUTS = ("function_call_output", "custom_tool_call_output", "local_shell_call_output")
_SILENT = {
    *("additional_tools", "agent_message", "compacted", "compaction", "ghost_snapshot", "message"),
    *("image_generation_call", "reasoning", "token_usage_record", "tool_search_call", "tool_search_output"),
    *("web_search_call", "world_state"),
}
_DIRECTORY = re.compile(r"<environment_context>.*?(?:<cwd>|working directory: )(/[^<\n]*)", re.DOTALL)
_MOST_COMMANDS = 200


def recognises(row: Json) -> bool:
    kind = row.get("type")
    if kind in ("session_meta", "response_item", "event_msg", "turn_context"):
        return "payload" in row
    return _is_old_header(row) or row.get("record_type") == "state" or (kind in _CALLS and "call_id" in row)


def recognises_document(header: Json) -> bool:
    return "items" in header and _is_old_header(fields(header.get("session")))


def _is_old_header(row: Json) -> bool:
    return "type" not in row and "id" in row and "timestamp" in row and "instructions" in row


def read(rows: Rows, path: Path) -> Iterator[Record]:
    reader = _Reader(path)
    for line, row in rows:
        if isinstance(row, Skipped):
            yield row
            continue
        kind, payload = text(row.get("type")), fields(row.get("payload"))
        if kind == "response_item":
            yield from reader.item(payload, line, moment(row.get("timestamp")))
        elif kind == "event_msg":
            yield from reader.event(payload, line, row.get("timestamp"))
        elif kind == "turn_context":
            yield from reader.begin_turn(directory(payload.get("cwd"), reader.cwd))
            reader.model = text(payload.get("model"))
            sandbox = fields(payload.get("sandbox_policy"))
            reader.is_sandboxed = sandbox.get("type", sandbox.get("mode")) in ("read-only", "workspace-write")
        elif kind == "session_meta" or _is_old_header(row) or recognises_document(row):
            yield from reader.introduce(payload or fields(row.get("session")) or row)
        elif "record_type" not in row:
            yield from reader.item(row, line, 0)
    yield from reader.rest()


class _Reader:
    def __init__(self, path: Path) -> None:
        self.cwd, self.model, self.is_sandboxed = UNKNOWN_DIRECTORY, "", False
        self._calls, self._outage, self._path = Pairing(), Outage(), str(path)
        self._session, self._is_introduced, self._failing_model = Session(HOST, path.stem, 0), False, ""
        # Commands do not name the cell that ran them, so they go to the newest that is open.
        self._cell, self._has_failed = "", False
        self._ran: list[tuple[str, str]] = []  # each command, and its directory
        self._fork: Json = {}  # its header, which a copy of its parent's rows follows

    def introduce(self, meta: Json) -> Iterator[Record]:
        name = text(meta.get("session_id")) or text(meta.get("id")) or self._session.id
        if name != self._session.id:
            yield from self.rest()
        source = text(meta.get("source")) or text(meta.get("originator"))
        is_headless = True if "exec" in source else False if source in ("cli", "vscode") else None
        time, version = moment(meta.get("timestamp")), text(meta.get("cli_version"))
        self._session, self._is_introduced = Session(HOST, name, time, version, is_headless), True
        self.cwd = directory(meta.get("cwd"), self.cwd)
        if meta.get("forked_from_id") and not self._fork:
            self._fork = meta
        yield self._session

    def begin_turn(self, cwd: str) -> Iterator[Record]:
        """A move to the fork's own directory shows that its copy of the parent's rows has ended."""
        if cwd != self.cwd and cwd == self._fork.get("cwd"):
            yield from self.introduce(self._fork)
        self.cwd = cwd

    def item(self, item: Json, line: int, time: float) -> Iterator[Record]:
        kind = text(item.get("type"))
        if self._outage.errors and (kind in _CALLS or item.get("role") == "assistant"):
            yield from self._outage.end(time, fell_back=self.model != self._failing_model)
        if kind in _CALLS:
            yield from self._begin(item, line, time or self._session.time)
        elif kind in _OUTPUTS:
            yield from self._end(item, line, time)
        elif kind not in _SILENT:
            yield unknown(kind)
        elif self.cwd == UNKNOWN_DIRECTORY and (found := _DIRECTORY.match(content(item.get("content")))):
            self.cwd = found[1].strip()

    def event(self, event: Json, line: int, timestamp: object) -> list[ProviderError]:
        kind = event.get("type")
        if kind == "exec_command_end":
            self._note(event)
        elif (
            kind == "item_completed" and (item := fields(event.get("item"))).get("type") == "CommandExecution"
        ):
            self._note(item)
        elif kind in ("error", "stream_error") or (kind == "task_complete" and event.get("error")):
            return self._error(fields(event.get("error")) or event, line, timestamp, kind == "task_complete")
        return []

    def rest(self) -> Iterator[Record]:
        yield from self._outage.end()
        yield from map(self._opened, self._calls.rest())

    def _note(self, ran: Json) -> None:
        if self._cell and len(self._ran) < _MOST_COMMANDS and (command := command_line(ran.get("command"))):
            self._ran.append((command, text(ran.get("cwd"))))
            self._has_failed |= ran.get("exit_code") not in SUCCESS

    def _error(self, error: Json, line: int, timestamp: object, may_repeat: bool) -> list[ProviderError]:
        told = excerpt(f"{text(error.get('message'))} {text(error.get('additional_details'))}".strip())
        if may_repeat and self._outage.errors and self._outage.errors[-1].text == told:
            return []
        status = status_in(f"{error.get('codex_error_info') or ''} {told}".strip())
        source, time, self._failing_model = Source(self._path, line), moment(timestamp), self.model
        return self._outage.add(ProviderError(HOST, self._session.id, source, time, status, told))

    def _begin(self, item: Json, line: int, time: float) -> Iterator[Record]:
        call_id = text(item.get("call_id")) or text(item.get("id"))
        tool = "local_shell" if item["type"] == "local_shell_call" else text(item.get("name"))
        if not tool or not call_id:
            yield NO_ID
        elif self._calls.is_new(call_id):
            if not self._is_introduced:
                yield from self.introduce({})
            if (namespace := text(item.get("namespace"))).startswith("mcp__"):
                tool = f"{namespace.removesuffix('__')}__{tool}"
            given = item.get("arguments") or item.get("input") or item.get("action")
            if tool == CELL:
                action = Action(CELL, {"code": text(given)}, self.cwd)
                self._cell, self._ran, self._has_failed = call_id, [], False
            else:
                action = direct(tool, given, self.cwd)
            action = action._replace(host=HOST, session=self._session.id, call_id=call_id)
            yield from map(self._opened, self._calls.begin(action, Source(self._path, line), time))

    def _end(self, item: Json, line: int, time: float) -> Iterator[Record]:
        if not (call := self._calls.take(call_id := text(item.get("call_id")) or text(item.get("id")))):
            yield from self._calls.stray(call_id)
            return
        parts = parts_of(item.get("output"))
        outcome = result_of(parts, call.action.tool in (CELL, "wait"))
        if outcome == RAN and call_id == self._cell and self._has_failed:
            outcome = FAILED
        call = ended(self._opened(call), time, outcome, Shown("\n".join(parts), line))
        yield in_sandbox(call) if outcome == FAILED and self.is_sandboxed else call

    def _opened(self, call: RecordedCall) -> RecordedCall:
        """A cell, as the calls that it makes."""
        cell = call.action
        if cell.tool != CELL:
            return call
        inner = in_cell(text(cell.arguments.get("code")), cell.cwd)
        if cell.call_id == self._cell:
            written = {each.text for action in inner for each in action.inputs}
            computed = [{"cmd": line, "workdir": cwd} for line, cwd in self._ran if line not in written]
            inner += [direct("exec_command", arguments, cell.cwd) for arguments in computed]
            self._cell, self._ran = "", []
        return call._replace(action=as_one(cell, inner))
