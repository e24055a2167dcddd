"""Gemini CLI's sessions. A message is written again whenever one of its calls moves on."""

from __future__ import annotations

import re
from collections import OrderedDict
from collections.abc import Iterator
from pathlib import Path

from gatepost.core.action import Action
from gatepost.core.files import read_start
from gatepost.hosts.gemini import action_of
from gatepost.hosts.payloads import Json, PayloadError, members
from gatepost.reports.readers.gemini_endings import output_of, result_of
from gatepost.reports.readers.lines import Rows
from gatepost.reports.readers.outages import Outage
from gatepost.reports.readers.pairing import NO_ID, UNKNOWN_DIRECTORY, ended
from gatepost.reports.readers.values import content, fields, moment, objects, status_in, text, unknown
from gatepost.reports.records import (
    Ending,
    ProviderError,
    Record,
    RecordedCall,
    Session,
    Shown,
    Skipped,
    Source,
    excerpt,
)

HOST = "gemini"
MOST_HELD = 500  # a call can be rewritten until this many records have followed it
_WORKSPACE = re.compile(r"(?:Workspace Directories:\W*?|working in the directory: )(/[^\n]*)")
_LOOP = re.compile(r"(?:System: |A )[Pp]otential loop (?:was )?detected|Loop detected")


def recognises(row: Json) -> bool:
    if "sessionId" in row:
        return "type" not in row and ("projectHash" in row or "startTime" in row)
    return row.get("type") == "gemini" and "id" in row


def read(rows: Rows, path: Path) -> Iterator[Record]:
    reader = _Reader(path)
    for line, row in rows:
        if isinstance(row, Skipped):
            yield row
            continue
        yield from reader.take(row, line)
        while len(reader.held) > MOST_HELD:
            yield reader.held.popitem(last=False)[1]
    yield from reader.rest()


class _Reader:
    def __init__(self, path: Path) -> None:
        self.held: OrderedDict[str, Record] = OrderedDict()
        self._outage, self._path, self._cwd = Outage(), str(path), _project_of(path)
        self._session, self._is_introduced = path.stem, False
        self._model = self._last_call = ""

    def take(self, row: Json, line: int) -> Iterator[Record]:
        if "type" in row:
            yield from self._message(row, line)
        elif "sessionId" in row or "$set" in row:
            if "sessionId" in row:
                yield from self._introduce(text(row["sessionId"]), moment(row.get("startTime")))
            for message in objects(fields(row.get("$set", row)).get("messages")):
                yield from self._message(message, line)
        elif "$rewindTo" not in row and "$patch" not in row:  # these change only what the model remembers
            yield unknown(next((key for key in row if key.startswith("$")), None))

    def rest(self) -> Iterator[Record]:
        self._hold(self._outage.end())
        yield from self.held.values()
        self.held.clear()

    def _introduce(self, name: str, time: float) -> Iterator[Record]:
        if name not in ("", self._session):
            yield from self.rest()
        self._session, self._is_introduced = name or self._session, True
        yield Session(HOST, self._session, time)

    def _message(self, row: Json, line: int) -> Iterator[Record]:
        kind, time = row.get("type"), moment(row.get("timestamp"))
        if not self._is_introduced:
            yield from self._introduce("", time)
        if kind == "gemini":
            model = text(row.get("model"))  # the client's own stand-in for an answer has none
            if model and self._outage.errors:
                self._hold(self._outage.end(time, fell_back=self._model not in ("", model)))
            self._model = model or self._model
            for entry in objects(row.get("toolCalls")):
                yield from self._call(entry, Source(self._path, line), time)
        elif kind in ("user", "info", "warning", "error"):
            self._notice(kind == "user", content(row.get("content")), line, time)
        else:
            yield unknown(kind)

    def _notice(self, is_to_the_model: bool, told: str, line: int, time: float) -> None:
        if _LOOP.match(told):
            if isinstance(last := self.held.get(self._last_call), RecordedCall):
                self.held[self._last_call] = last._replace(was_warned=True)
        elif is_to_the_model:
            if not self._cwd and (found := _WORKSPACE.search(told)):
                self._cwd = found[1].strip()
        elif told.startswith(("[API Error", "Switched to fallback model")):
            is_error, source = told.startswith("["), Source(self._path, line)
            if is_error or not self._outage.errors:
                status = status_in(told) if is_error else "unavailable"
                error = ProviderError(HOST, self._session, source, time, status, excerpt(told))
                self._hold(self._outage.add(error))
            if not is_error:
                self._hold(self._outage.end(time, fell_back=True))

    def _call(self, entry: Json, source: Source, began: float) -> Iterator[Record]:
        tool, call_id = text(entry.get("name")), text(entry.get("id"))
        if not tool or not call_id:
            yield NO_ID
            return
        earlier, arguments = self.held.get(call_id), members(entry.get("args"))
        if isinstance(earlier, RecordedCall) and earlier.action.arguments == arguments:
            action = earlier.action
        else:
            action = self._action(tool, arguments, call_id)
        call = RecordedCall(action, source, began, began, Ending.UNKNOWN)
        if entry.get("status") in ("success", "error", "cancelled"):
            output, is_error = output_of(entry)
            call = ended(
                call, moment(entry.get("timestamp")), result_of(entry, output, is_error), Shown(output)
            )
        if isinstance(earlier, RecordedCall):
            if call.ending is Ending.UNKNOWN:
                return
            call = call._replace(was_warned=earlier.was_warned)
        self.held[call_id], self._last_call = call, call_id

    def _action(self, tool: str, arguments: Json, call_id: str) -> Action:
        cwd = self._cwd or UNKNOWN_DIRECTORY
        try:
            action = action_of(tool, arguments, cwd)
        except (PayloadError, ValueError):
            action = Action(tool, arguments, cwd)
        return action._replace(host=HOST, session=self._session, call_id=call_id)

    def _hold(self, errors: list[ProviderError]) -> None:
        self.held.update((f"\0{error.time} {error.text}", error) for error in errors)


def _project_of(path: Path) -> str:
    """No row names the directory, but a file beside `chats` does."""
    chats = next((folder for folder in path.absolute().parents[:2] if folder.name == "chats"), None)
    try:
        root = read_start(str(chats.parent / ".project_root"), 4096) if chats else b""
    except (OSError, ValueError):
        return ""
    return root.decode(errors="replace").strip() if root.startswith(b"/") else ""
