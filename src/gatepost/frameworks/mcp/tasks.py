"""A call that is answered with a task ends only when the task does. The client polls, and we listen in.

In protocol 2025-11-25 the client asks for a task, and `tasks/result` has its result. From 2026-07-28 the
server chooses, and the result is part of the task's state.
"""

from __future__ import annotations

import asyncio
from contextlib import suppress
from datetime import UTC, datetime
from typing import NamedTuple

from gatepost.frameworks.mcp import elicitation
from gatepost.frameworks.mcp.peers import Client, Peer, Unanswered
from gatepost.frameworks.mcp.wire import (
    INVALID_PARAMS,
    Json,
    Message,
    Rejected,
    members,
    new_token,
    with_notice,
)

GET, RESULT, CANCEL = METHODS = ("tasks/get", "tasks/result", "tasks/cancel")
_NOTIFICATIONS = ("notifications/tasks/status", "notifications/tasks")
_RELATED = "io.modelcontextprotocol/related-task"
_SECONDS_TO_ANSWER = 10


class Report(NamedTuple):
    """What one message says of a task. `outcome` has a `result` or an `error`, as a response does."""

    state: Json
    outcome: Json

    @property
    def status(self) -> object:
        return self.state.get("status")

    @property
    def is_final(self) -> bool:
        return self.status in ("completed", "failed", "cancelled") or bool(self.outcome)


_LOST = Report({"status": "cancelled"}, {})  # either way, nobody knows how far it got


def _report_in(method: str, message: Message) -> Report:
    if method == RESULT:
        return Report({}, _outcome_in(message.body))
    if method == GET and members(message.body.get("error")).get("code") == INVALID_PARAMS:  # it has expired
        return _LOST
    state = message.result if message.is_response else message.params
    return Report(state, _outcome_in(state))


def _outcome_in(holder: Json) -> Json:
    return {key: holder[key] for key in ("result", "error") if isinstance(holder.get(key), dict)}


def _wants_a_task(call: Message) -> bool:
    return isinstance(call.params.get("task"), dict) and not elicitation.envelope(call)


def _state_in_handle(call: Message, response: Message) -> Json:
    """Empty if the response is no task."""
    if response.result.get("resultType") == "task":
        return response.result
    return members(response.result.get("task")) if _wants_a_task(call) else {}


class Task:
    """One of the server's."""

    def __init__(self, task_id: str, envelope: Json, server: Peer) -> None:
        self._id, self._envelope, self._server = task_id, envelope, server
        self._end = asyncio.Future[Report]()
        self.notice = asyncio.Future[str]()  # set once the end is on record

    def hear(self, report: Report) -> None:
        if report.is_final and not self._end.done():
            self._end.set_result(report)

    async def response(self) -> Message | None:
        """As the call would have had without a task. None if its outcome is unknown."""
        state, outcome = report = await self._end
        if report.status in ("completed", "failed") and not outcome:  # the client may never fetch it
            outcome = (await self._ask(GET if self._envelope else RESULT)).outcome
        elif not state and "error" in outcome:  # the tool's own, or only word that the task is gone
            state = (await self._ask(GET)).state
        if "result" in outcome:
            return Message.of(result=outcome["result"])
        if state.get("status") == "failed":
            return Message.of(error=outcome.get("error") or {"message": state.get("statusMessage", "")})
        return None

    async def once_recorded(self, method: str, message: Message) -> Message:
        """So the client's next call meets the breakers, and a notice comes with the result."""
        if not (notice := await self.notice) or not (outcome := _report_in(method, message).outcome):
            return message
        noticed = with_notice(outcome, notice)
        if method == RESULT:
            return message.but(**noticed)
        holder = "result" if message.is_response else "params"
        return message.but(**{holder: message.body[holder] | noticed})

    async def _ask(self, method: str) -> Report:
        params = {"taskId": self._id} | ({"_meta": self._envelope} if self._envelope else {})
        with suppress(TimeoutError, Unanswered):
            async with asyncio.timeout(_SECONDS_TO_ANSWER):
                if response := await self._server.request(
                    Message.of(id=new_token(), method=method, params=params)
                ):
                    return _report_in(method, response)
        return _LOST


class ServerTasks:
    """Those that were started on this connection, until the client has nothing more to hear from us."""

    def __init__(self, client: Client, server: Peer) -> None:
        self._client, self._server = client, server
        self._tasks: dict[str, Task] = {}

    def follow(self, call: Message, response: Message) -> Task | None:
        """The task that the response hands out, if it does."""
        state = _state_in_handle(call, response)
        if not isinstance(task_id := state.get("taskId"), str):
            return None
        task = self._tasks.setdefault(task_id, Task(task_id, elicitation.envelope(call), self._server))
        task.hear(Report(state, _outcome_in(state)))
        if self._client.is_gone or self._server.is_gone:
            self.give_up()
        return task

    def ended_by(self, request: Message, message: Message) -> Task | None:
        """The task whose end the server's message tells of. A notification is its own `request`."""
        if request.method not in (*METHODS, *_NOTIFICATIONS):
            return None
        task, report = self._tasks.get(str(request.params.get("taskId"))), _report_in(request.method, message)
        if not task or not report.is_final:
            return None
        task.hear(report)
        return task

    def close(self, task: Task, notice: str) -> None:
        if not task.notice.done():  # a server may hand out one task for two calls
            task.notice.set_result(notice)
        if not notice:
            self._tasks = {key: each for key, each in self._tasks.items() if each is not task}

    def give_up(self) -> None:
        """A peer has gone. Only a request that waits for a result can still bring one."""
        waiting = () if self._server.is_gone else self._client.waiting.values()
        awaited = {str(each.params.get("taskId")) for each in waiting if each.method == RESULT}
        for task_id in self._tasks.keys() - awaited:
            self._tasks[task_id].hear(_LOST)


class OwnTasks:
    """A client that asks for a task can read nothing else. So our own results are tasks that have ended."""

    def __init__(self) -> None:
        self._tasks: dict[str, tuple[Json, Json]] = {}

    def shaped_for(self, call: Message, result: Json) -> Json:
        if not _wants_a_task(call):
            return result
        task_id, now = new_token(), datetime.now(UTC).isoformat()
        state = {"taskId": task_id, "createdAt": now, "lastUpdatedAt": now, "ttl": None, "pollInterval": 1}
        end = {"status": "completed"}
        if result.get("isError"):  # some clients show only this message
            end = {"status": "failed", "statusMessage": result["content"][0]["text"]}
        meta = members(result.get("_meta")) | {_RELATED: {"taskId": task_id}}
        self._tasks[task_id] = state | end, result | {"_meta": meta}
        return {"task": state | {"status": "working"}}  # as every task must begin

    def response_to(self, request: Message) -> Message | None:
        """None if the request is for the server. Raises Rejected."""
        task_id = str(request.params.get("taskId"))
        if request.method not in METHODS or task_id not in self._tasks:
            return None
        if request.method == CANCEL:
            raise Rejected(INVALID_PARAMS, "this task has already ended")
        state, result = self._tasks[task_id]
        return Message.of(id=request.id, result=state if request.method == GET else result)
