"""`Gate`: the few lines that put a Python agent's tools behind the policy and the ledger."""

from __future__ import annotations

import asyncio
import functools
import inspect
import logging
import os
import re
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, ParamSpec, TypeVar, overload

from gatepost.core.action import Action, Form, Input
from gatepost.core.errors import PolicyError
from gatepost.core.redact import redact
from gatepost.core.threads import waiting
from gatepost.frameworks.library import answers
from gatepost.frameworks.library.approvers import Approver, Terminal, consult, settled
from gatepost.frameworks.library.connections import connected
from gatepost.frameworks.library.decorator import CallId, gated
from gatepost.frameworks.library.edits import Turns
from gatepost.frameworks.library.execution import Ask, ToolExecution, key_of
from gatepost.frameworks.library.inbox import InboxError
from gatepost.frameworks.library.outcomes import Event, Outcome, feedback
from gatepost.frameworks.library.running import Steps, Tool, Ungated, arun, idempotency_key, in_thread, run
from gatepost.frameworks.library.tools import (
    DANGEROUS_BY_DEFAULT,
    Marks,
    Pattern,
    ToolCall,
    check_arguments,
    fits,
    is_named_by,
    read_call,
)
from gatepost.frameworks.library.values import identify
from gatepost.gate.approval.channel import ApprovalChannel
from gatepost.gate.approval.prompt import ask_on_terminal
from gatepost.gate.breakers import pauses
from gatepost.gate.context import GateContext
from gatepost.gate.team import ephemeral as diskless
from gatepost.policy.schema import validate
from gatepost.storage.ledger import executions
from gatepost.storage.ledger.session_state import find_pause

P = ParamSpec("P")
R = TypeVar("R")
Function = Callable[..., Any]

_UNREGISTERED = (None, Marks())

__all__ = ["Gate", "idempotency_key", "in_thread"]


class Gate:
    """One session's gate. It may be shared between threads, and any number of processes may use one session.

    `approver` is asked before a dangerous call; with none, the call is parked. `dangerous` adds names to
    the default ones. `policy` has the keys of a policy file, and applies on top of the user's.
    `listener` hears each event as it happens. With `enabled` off, calls pass through and nothing is kept.
    With `parks_unanswered`, a call whose approver times out is parked instead of refused.
    `ephemeral` is for a team's worker whose disk does not last, and is the policy's `team.ephemeral`.
    """

    def __init__(
        self,
        session: str | None = None,
        approver: Approver | None = None,
        *,
        dangerous: Pattern | Iterable[Pattern] = (),
        policy: Mapping[str, Any] | None = None,
        listener: Callable[[Event], object] | None = None,
        cwd: str | os.PathLike[str] | None = None,
        enabled: bool = True,
        parks_unanswered: bool = False,
        ephemeral: bool = False,
        host: str = "python",
    ) -> None:
        self.session = session or f"{host}-{os.urandom(4).hex()}"
        self.enabled = enabled
        self._approver, self._listener, self._host = approver, listener, host
        self._parks_silence = parks_unanswered or not callable(approver)
        self._patterns = (dangerous,) if isinstance(dangerous, str | re.Pattern) else tuple(dangerous)
        self._layer = validate(policy or {}, "the policy given to Gate") if policy or ephemeral else None
        if self._layer and ephemeral:
            self._layer = self._layer._replace(values={**self._layer.values, "team.ephemeral": True})
        self._cwd = os.path.abspath(cwd) if cwd else None
        self._environ = dict(os.environ)
        self._tools: dict[str, tuple[Function | None, Marks]] = {}
        self._judged: dict[str, ToolExecution] = {}
        self._has_checked_rules = False
        if enabled and self._layer and self._layer.values.get("team.ephemeral"):
            self._require_a_team()

    def _require_a_team(self) -> None:
        with connected(GateContext(self._environ, self._cwd or os.getcwd(), in_code=self._layer)) as context:
            team = context.known_policy().team
            # If a broken file may be what names the team, `policy` raises with its name.
            if team.ephemeral and not team.url and not context.policy.team.url:
                raise PolicyError(diskless.NEEDS_A_TEAM)

    def __getstate__(self) -> dict[str, Any]:
        """A pickle may be stored or sent, so the environment and its secrets stay behind."""
        return {**vars(self), "_environ": {}, "_judged": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _environ=dict(os.environ))

    # Tools

    def register(self, name: str, function: Function | None = None, **marks: Any) -> None:
        """`marks` are `dangerous`, `shell`, `sql`, `reads`, `writes`, `deletes` and `ignore`: see `Marks`."""
        self._tools[name] = (function, Marks(**marks))

    def introduce(self, names: Iterable[str]) -> None:
        """Registers a framework's tools, and keeps the marks of those that are already known."""
        for name in names:
            self._tools.setdefault(name, _UNREGISTERED)

    @overload
    def tool(self, function: Callable[P, R], /) -> Callable[P, R]: ...
    @overload
    def tool(
        self, /, *, name: str | None = None, call_id: CallId | None = None, **marks: Any
    ) -> Callable[[Callable[P, R]], Callable[P, R]]: ...
    def tool(
        self,
        function: Function | None = None,
        /,
        *,
        name: str | None = None,
        call_id: CallId | None = None,
        **marks: Any,
    ) -> Any:
        """Gates a function, sync or async. A call that does not run raises `Refused`.

        `call_id` makes a call's id from its arguments, so that it runs at most once.
        """
        if call_id is not None and not callable(call_id):
            raise TypeError("call_id must be a function of the arguments, since each call needs its own id")
        if function is None:
            return functools.partial(self.tool, name=name, call_id=call_id, **marks)
        self.register(name or function.__name__, function, **marks)
        return gated(self, name or function.__name__, function, call_id)

    def unused_rules(self) -> list[str]:
        """The name patterns, tool rules and budgets given to this gate that fit no registered tool."""
        rules = [re.compile(rule.tool) for rule in self._layer.rules if rule.tool] if self._layer else []
        unused = [
            each for each in (*self._patterns, *rules) if not any(fits(each, name) for name in self._tools)
        ]
        budgets = [budget.tool for budget in self._layer.budgets] if self._layer else []
        unused += [each for each in budgets if not any(re.fullmatch(each, name) for name in self._tools)]
        return [each if isinstance(each, str) else each.pattern for each in unused]

    # Calls

    def call(
        self,
        tool: str,
        arguments: Mapping[str, Any],
        function: Function | None = None,
        *,
        call_id: str | None = None,
        control_flow: tuple[type[Exception], ...] = (),
        ignore: Collection[str] = (),
        retry_keeps_id: bool = True,
    ) -> Outcome:
        """Calls `function(**arguments)` if the gate lets it, and at most once for one `call_id`.

        A `control_flow` exception is a framework's signal, and no failure: it is raised, and the call may be
        made again. An approval that the call used stays spent. `ignore` adds to the mark of that name.
        Without `retry_keeps_id`, an approval is for the same call under any id in this session.
        """
        function = self._tools.get(tool, _UNREGISTERED)[0] if function is None else function
        if inspect.iscoroutinefunction(function):
            raise TypeError(f"{tool} is async: use `await gate.acall(...)`")
        prepare = functools.partial(self._prepare, tool, function, call_id, None, ignore, retry_keeps_id)
        turns = Turns(prepare, arguments)
        for steps, bound in turns:
            turns.ended(run(steps, bound, control_flow))
        return turns.outcome

    async def acall(
        self,
        tool: str,
        arguments: Mapping[str, Any],
        function: Function | None = None,
        *,
        call_id: str | None = None,
        control_flow: tuple[type[Exception], ...] = (),
        ignore: Collection[str] = (),
        retry_keeps_id: bool = True,
    ) -> Outcome:
        """As `call`. The gate's own work, and a tool that is not async, run in threads."""
        loop = asyncio.get_running_loop()
        function = self._tools.get(tool, _UNREGISTERED)[0] if function is None else function
        prepare = functools.partial(self._prepare, tool, function, call_id, loop, ignore, retry_keeps_id)
        turns = Turns(prepare, arguments)
        for steps, bound in turns:
            turns.ended(await arun(steps, bound, control_flow))
        return turns.outcome

    async def must_wait(self, tool: str, arguments: Mapping[str, Any], *, call_id: str) -> bool:
        """Judges a call ahead, for a framework that can pause only before it runs one. True if it is parked.

        Any other ruling is kept for the `acall` that follows, so that nobody is asked twice.
        """
        loop = asyncio.get_running_loop()
        prepared = self._prepare(tool, lambda **_: None, call_id, loop, (), True, arguments)
        if isinstance(prepared, Outcome) or not isinstance(execution := prepared[0], ToolExecution):
            return False
        if await in_thread(execution.is_parked_ahead):
            return True
        self._judged[execution.key] = execution
        return False

    # A person's part, for an application that has its own way of asking one

    def parked_calls(self) -> list[str]:
        """The ids of this session's calls whose first request still waits."""
        if not self.enabled:
            return []
        with connected(self.new_context(os.getcwd())) as context:
            if diskless.is_ephemeral(context):
                with suppress(diskless.Unrecordable):  # an adapter asks at every turn, also in an outage
                    return diskless.parked_calls(context)
            return executions.parked_calls(context.ledger, self.session)

    def answer(
        self,
        call_id: str | None,
        approved: bool,
        reason: str = "",
        *,
        request_id: str | None = None,
        arguments: Mapping[str, Any] | None = None,
        ignore: Collection[str] = (),
    ) -> bool:
        """Answers the request that was first parked for `call_id`, or the one named. False if none waits.

        The answer is for the arguments that were parked, so a call that comes back with others gets nothing.
        A yes with `arguments` is for those instead. If two calls wait under one id, name the request.
        In a team a yes raises `InboxError`, since only an `Inbox` gives one there.
        """
        if not self.enabled:
            return False
        with connected(self.new_context(os.getcwd())) as context:
            if approved is not True and diskless.is_ephemeral(context):
                return diskless.deny(context, str(call_id), request_id, reason)
            with context.ledger.transaction():
                request = answers.waiting_request(context, str(call_id), request_id)
                answers.check_can_answer(context, request, str(call_id), request_id, approved is True)
                if not request or not (parked := request.action):
                    return False
                if approved is True and arguments is not None:
                    return answers.approve_edit(context, request, self._edited(parked, arguments, ignore))
                is_answered = answers.answer(context, request, approved is True, reason)
            answers.send_now(context, request)
            return is_answered

    def relay(self, call_id: str | None, approved: bool, reason: str = "", **more: Any) -> None:
        """As `answer`, for a framework's own. In a team its yes only wakes the call, for the inbox's."""
        with suppress(InboxError):
            self.answer(call_id, approved, reason, **more)

    def resume(self, token: str) -> None:
        """Lifts the pause whose `autonomy_paused` event had this `resume_token`."""
        with connected(self.new_context(os.getcwd())) as context:
            diskless.recall(context)
            pause = find_pause(context.ledger, self.session)
            if pause is None or pause.token != token:
                raise ValueError(f"session {self.session} has no pause with the token {token!r}")
            pauses.resume(context.ledger, self.session, by="application")
            diskless.catch_up(context)

    # For an adapter whose framework runs the tools itself

    def new_context(self, cwd: str) -> GateContext:
        return GateContext(self._environ, self._cwd or cwd, self.session, self._layer)

    def with_own_names(self, action: Action) -> Action:
        """Marks it dangerous if this gate's names say so, with or without an MCP server's prefix."""
        names = (action.tool, action.tool.rpartition("__")[2])
        if any(is_named_by((*DANGEROUS_BY_DEFAULT, *self._patterns), name) for name in names):
            return action._replace(inputs=(*action.inputs, Input(Form.DANGEROUS, action.tool)))
        return action

    def channel(self, action: Action, loop: asyncio.AbstractEventLoop) -> ApprovalChannel:
        return self._execution(ToolCall(action, dict(action.arguments), ()), loop).channel

    def _prepare(
        self,
        tool: str,
        function: Function | None,
        call_id: str | None,
        loop: asyncio.AbstractEventLoop | None,
        ignore: Collection[str],
        retry_keeps_id: bool,
        arguments: Mapping[str, Any],
        edit_key: str = "",
    ) -> tuple[Steps, Tool] | Outcome:
        if function is None:
            known = ", ".join(sorted(self._tools)) or "none"
            return Outcome(
                "failed", feedback("tool_not_found", f"Tool {tool!r} not found. The tools are: {known}.", 127)
            )
        if not self.enabled:
            return Ungated(), functools.partial(function, **arguments)
        self._report_unused_rules()
        try:
            check_arguments(function, arguments)
            call = self._read(
                tool, arguments, "" if call_id is None else str(call_id), ignore, retry_keeps_id
            )
        except Exception as error:
            return Outcome(
                "failed",
                feedback("tool_execution_failed", redact(f"{tool} was not run: {error}")),
                error=error,
            )
        if edit_key:
            call = replace(call, action=call.action._replace(edit_key=edit_key))
        execution = self._execution(call, loop)
        if ahead := self._judged.pop(execution.key, None):
            execution.continue_from(ahead)
        return execution, functools.partial(function, **call.values)

    def _read(
        self,
        tool: str,
        arguments: Mapping[str, Any],
        call_id: str,
        ignore: Collection[str],
        retry_keeps_id: bool,
    ) -> ToolCall:
        marks = self._tools.get(tool, _UNREGISTERED)[1]
        if ignore:
            marks = replace(marks, ignore=(*marks.ignored(), *Marks(ignore=ignore).ignored()))
        call = read_call(tool, arguments, marks, self._patterns, self._cwd or os.getcwd())
        owner = (self.session, call_id) if call_id and retry_keeps_id else (self.session,)
        action = call.action._replace(host=self._host, session=self.session, call_id=call_id, owner=owner)
        if self._host == "mcp":  # the proxy forwards the client's own bytes, and could run no edit
            action = action._replace(types="")
        key = key_of(action, action.arguments, action.identity) if call_id else os.urandom(32).hex()
        return replace(call, action=action._replace(execution=key))

    def _edited(self, parked: Action, arguments: Mapping[str, Any], ignore: Collection[str]) -> Action:
        # What the parked call left out, and cannot be compared, is context here too.
        ignore = (*ignore, *(name for name in identify(arguments).opaque if name not in parked.arguments))
        return self._read(parked.tool, arguments, parked.call_id, ignore, len(parked.owner) > 1).action

    def _execution(self, call: ToolCall, loop: asyncio.AbstractEventLoop | None) -> ToolExecution:
        listen = functools.partial(self._tell, loop)
        return ToolExecution(
            call, self.new_context(call.action.cwd), listen, self._asker(loop), self._parks_silence
        )

    def _report_unused_rules(self) -> None:
        if self._tools and not self._has_checked_rules:
            self._has_checked_rules = True
            for rule in self.unused_rules():
                warnings.warn(f"gatepost: {rule!r} names no registered tool", stacklevel=4)

    def _asker(self, loop: asyncio.AbstractEventLoop | None) -> Ask | None:
        approver = self._approver
        if approver is None:
            return None
        if isinstance(approver, Terminal):
            return lambda question, _: ask_on_terminal(question)
        return lambda question, request: consult(approver, request, question.timeout, loop)

    def _tell(self, loop: asyncio.AbstractEventLoop | None, event: Event) -> None:
        try:
            if self._listener:
                with waiting():
                    settled(self._listener(event), loop)
        except Exception:
            logging.getLogger("gatepost").exception("the listener failed")
