"""OpenCode's opencode.db: one part of a message holds both a call and its result."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from gatepost.hosts.opencode import HOST, action_of
from gatepost.hosts.payloads import Json, PayloadError, members
from gatepost.reports.readers.refusals import by_gatepost
from gatepost.reports.readers.values import fields, number, status_in, text
from gatepost.reports.records import (
    Block,
    BlockCause,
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
from gatepost.storage.opencode import SessionRow, rows

_REFUSALS = {
    "The user has specified a rule which prevents": Block(BlockCause.RULE, HOST, mode="deny"),
    "The user rejected permission": Block(BlockCause.PERSON, HOST),
}
_TIMEOUT = re.compile(r"terminated command after exceeding timeout (\d+) ms")
_UNREAD = re.compile(r"(Error: )?You must read (the )?file")
# `opencode run` gives its session this rule, and rejects each prompt in a person's words.
_NO_QUESTIONS = re.compile(r'\{(?=[^{}]*"permission": ?"question")[^{}]*"action": ?"deny"')


def read(path: Path, advance: Callable[[int], None]) -> Iterator[Record]:
    sessions: dict[str, SessionRow] = {}
    for row in rows(path, advance):
        if isinstance(row, SessionRow):
            sessions[row.id] = row
            if not row.parent:
                yield Session(HOST, row.id, _seconds(row.created), row.version, _is_headless(row))
            continue
        data, source = members(row.data), Source(str(path), row.id)
        if not data or row.session not in sessions:
            yield Skipped("a row without a session" if data else "a row that is not a JSON object")
        elif row.table == "message":
            yield from _provider_error(data, _root(row.session, sessions).id, source)
        elif data.get("type") == "tool":
            yield _call(data, sessions[row.session], _root(row.session, sessions), source)


def _root(session: str, sessions: Mapping[str, SessionRow]) -> SessionRow:
    """A subagent's calls belong to the session that began it."""
    seen = {session}
    while (parent := sessions[session].parent) in sessions and parent not in seen:
        seen.add(session := parent)
    return sessions[session]


def _is_headless(session: SessionRow) -> bool:
    return _NO_QUESTIONS.search(session.permission) is not None


def _call(part: Json, own: SessionRow, root: SessionRow, source: Source) -> RecordedCall | Skipped:
    state = fields(part.get("state"))
    try:
        action = action_of(text(part.get("tool")), fields(state.get("input")), own.directory or "/")
    except PayloadError:
        return Skipped("a malformed tool call")
    agent = "" if own is root else own.id
    action = action._replace(host=HOST, session=root.id, call_id=text(part.get("callID")), agent=agent)
    began, ended = (_seconds(fields(state.get("time")).get(key)) for key in ("start", "end"))
    output = text(state.get("error")) or text(state.get("output"))
    call = RecordedCall(action, source, began, ended, Ending.UNKNOWN, excerpt(output), shown=Shown(output))
    if state.get("status") == "completed":
        return _completed(call, fields(state.get("metadata")), output)
    return _failed(call, output, _is_headless(root)) if state.get("status") == "error" else call


def _completed(call: RecordedCall, metadata: Json, output: str) -> RecordedCall:
    code = metadata.get("exit", 0)
    if code is None and (limits := _TIMEOUT.findall(output[-2000:])):
        return call._replace(ending=Ending.TIMED_OUT, limit=int(limits[-1]) / 1000)
    return call._replace(ending=Ending.RAN if code == 0 else Ending.FAILED)


def _failed(call: RecordedCall, error: str, is_headless: bool) -> RecordedCall:
    own = (block for start, block in _REFUSALS.items() if error.removeprefix("Error: ").startswith(start))
    if block := by_gatepost(error) or next(own, None):
        if block.by == HOST and block.why is BlockCause.PERSON and is_headless:
            block = block._replace(why=BlockCause.NOBODY)
        return call._replace(ending=Ending.BLOCKED, block=block)
    if error == "Tool execution aborted":
        return call
    return call._replace(ending=Ending.UNREAD if _UNREAD.match(error) else Ending.FAILED)


def _provider_error(message: Json, session: str, source: Source) -> Iterator[ProviderError]:
    error = fields(message.get("error"))
    if error.get("name") in ("APIError", "ProviderAuthError"):
        data = fields(error.get("data"))
        said, time = text(data.get("message")), _seconds(fields(message.get("time")).get("created"))
        status = (
            str(int(number(data.get("statusCode")))) if number(data.get("statusCode")) else status_in(said)
        )
        yield ProviderError(HOST, session, source, time, status, excerpt(said))


def _seconds(milliseconds: object) -> float:
    return number(milliseconds / 1000) if isinstance(milliseconds, int) and 0 < milliseconds < 1 << 53 else 0
