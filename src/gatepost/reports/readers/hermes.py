"""Hermes Agent's state.db: an assistant's row holds calls, and each result has a row of its own."""

from __future__ import annotations

import json
from collections import OrderedDict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from ruamel.yaml import YAML
from ruamel.yaml.error import YAMLError

from gatepost.core.action import Action
from gatepost.hosts.hermes import action_of
from gatepost.hosts.payloads import PayloadError, as_text, members, object_at
from gatepost.reports.readers.hermes_logs import logs_beside, provider_errors, status_in
from gatepost.reports.readers.hermes_results import DEFAULT_WAITS, HOST, classify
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
from gatepost.storage.hermes import HermesDatabase, Message, SessionRow, open_database

_UNATTENDED = ("cron", "kanban", "batch", "tool", "webhook", "api_server")
_MAY_BE_ATTENDED = ("", "cli", "subagent", "unknown")  # `chat -q` is "cli" too
_HEADLESS_MODES = ("cron", "single-query", "unattended")
_MOST_SESSIONS = 2000
_MOST_REMEMBERED = 20_000


def read(path: Path, advance: Callable[[int], None]) -> Iterator[Record]:
    logs = logs_beside(path)
    with open_database(path) as database:
        reader = _Reader(database, str(path), _waits(path.with_name("config.yaml")), has_logs=bool(logs))
        for message in database.messages(advance):
            yield from reader.take(message)
        yield from reader.finish()
    yield from provider_errors(logs)


def _waits(config: Path) -> tuple[float, ...]:
    """The defaults count as well, because the setting may be newer than a session."""
    try:
        return (float(YAML(typ="safe").load(config)["approvals"]["timeout"]), *DEFAULT_WAITS)
    except (OSError, YAMLError, LookupError, TypeError, ValueError, RecursionError):
        return DEFAULT_WAITS


@dataclass
class _Thread:
    """A session, as far as it has been read."""

    session: Session
    session_row: SessionRow
    waiting: list[tuple[Action, Source]] = field(default_factory=list)
    asked_at: float = 0
    busy_until: float = 0  # calls of one row share its time, so each gets only what the last one left
    prompts: int = 0
    went_unanswered: bool = False


class _Reader:
    def __init__(
        self, database: HermesDatabase, path: str, waits: tuple[float, ...], *, has_logs: bool
    ) -> None:
        self._database, self._path, self._waits, self._has_logs = database, path, waits, has_logs
        self._threads: OrderedDict[str, _Thread] = OrderedDict()
        self._seen: OrderedDict[int, float] = OrderedDict()

    def take(self, message: Message) -> Iterator[Record]:
        if not message.session:
            yield Skipped("a row without a session")
            return
        if thread := self._threads.get(message.session):
            self._threads.move_to_end(message.session)
        else:
            thread = self._threads[message.session] = self._open(message)
            yield thread.session
            if len(self._threads) > _MOST_SESSIONS:
                yield from _close(self._threads.popitem(last=False)[1])
        if message.role == "tool":
            yield from self._result(thread, message)
        elif message.role == "assistant":
            yield from self._turn(thread, message)
        elif message.role == "user":
            thread.prompts += 1
        elif message.role not in ("system", "developer", "session_meta"):
            yield Skipped("a row of an unknown role")

    def finish(self) -> Iterator[Record]:
        for thread in self._threads.values():
            yield from _close(thread)

    def _open(self, message: Message) -> _Thread:
        session_row = self._database.session_row(message.session)
        is_headless = None if session_row.source in _MAY_BE_ATTENDED else session_row.source in _UNATTENDED
        return _Thread(
            Session(HOST, message.session, session_row.started or message.time, "", is_headless), session_row
        )

    def _turn(self, thread: _Thread, message: Message) -> Iterator[Record]:
        source = Source(self._path, message.id)
        if not message.calls:
            if not self._has_logs and message.content.startswith("API call failed after"):
                text = excerpt(message.content)
                yield ProviderError(HOST, message.session, source, message.time, status_in(text), text)
            return
        if thread.waiting:  # their ids may be used again now
            yield from _abandon(thread)
        thread.asked_at = thread.busy_until = message.time
        try:
            calls = json.loads(message.calls) or []
        except (ValueError, RecursionError):
            calls = None
        for call in calls if isinstance(calls, list) else [None]:
            if action := _action(call, message.session, thread.session_row.cwd or "/"):
                thread.waiting.append((action, source))
            else:
                yield Skipped("a malformed tool call")

    def _result(self, thread: _Thread, message: Message) -> Iterator[Record]:
        for index, (action, _) in enumerate(thread.waiting):
            if action.call_id == message.call_id or not action.call_id or not message.call_id:
                source = thread.waiting.pop(index)[1]
                break
        else:
            yield Skipped("a result without its call")
            return
        began, ended = thread.busy_until, max(thread.busy_until, message.time)
        thread.busy_until = ended
        if self._is_copy(thread, action, ended):
            yield Skipped("a repeated row")
            return
        seconds = ended - began if began else 0
        ending, output, block, warned, challenged, limit, approved = classify(
            action.tool, message.content, seconds, self._waits, as_text(action.arguments.get("code"))
        )
        if block and block.mode in _HEADLESS_MODES and not thread.session.is_headless:
            thread.session = thread.session._replace(is_headless=True)
            yield thread.session
        thread.went_unanswered |= bool(block and block.mode == "prompt")
        shown = Shown(message.content, message.id)
        yield RecordedCall(
            action, source, began, ended, ending, excerpt(output), block, warned, challenged, limit, shown
        )._replace(was_approved=approved)

    def _is_copy(self, thread: _Thread, action: Action, ended: float) -> bool:
        """Compacting and branching write recent rows again: with their old times, or all in one instant."""
        if not action.call_id or not thread.asked_at:
            return False
        call = (action.call_id, action.tool, action.inputs)
        key = hash((action.session, call))
        earlier = self._seen.get(key) or self._seen.get(hash((thread.session_row.parent, call)))
        self._seen[key] = thread.asked_at
        if len(self._seen) > _MOST_REMEMBERED:
            self._seen.popitem(last=False)
        return earlier is not None and (earlier == thread.asked_at or ended - thread.asked_at < 0.005)


def _action(call: object, session: str, cwd: str) -> Action | None:
    entry = members(call)
    function = members(entry.get("function")) or entry  # older versions keep only a name and arguments
    tool = function.get("name")
    if not tool or not isinstance(tool, str):
        return None
    try:
        action = action_of(tool, object_at(function, "arguments"), cwd)
    except (PayloadError, ValueError):  # the model's mistake, and still a call
        action = Action(tool, members(function.get("arguments")), cwd)
    call_id = as_text(entry.get("id") or entry.get("call_id"))
    return Action(action.tool, action.arguments, action.cwd, action.inputs, HOST, session, call_id)


def _abandon(thread: _Thread) -> Iterator[RecordedCall]:
    for action, source in thread.waiting:
        yield RecordedCall(action, source, thread.busy_until, thread.busy_until, Ending.UNKNOWN)
    thread.waiting.clear()


def _close(thread: _Thread) -> Iterator[Record]:
    """`chat -q` leaves no mark. It shows as one prompt, after which nobody answered or spoke again."""
    yield from _abandon(thread)
    if thread.went_unanswered and thread.prompts <= 1 and thread.session.is_headless is None:
        yield thread.session._replace(is_headless=True)
