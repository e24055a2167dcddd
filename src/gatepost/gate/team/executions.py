"""At most once across machines: the server knows which calls have begun, and how they ended."""

from __future__ import annotations

import json
import os
import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple, cast

from gatepost.core.action import Action
from gatepost.core.errors import GatepostError
from gatepost.gate import messages
from gatepost.gate.context import GateContext
from gatepost.gate.team import sync
from gatepost.gate.team.server import MAX_BODY, MAX_ROWS, Server, ServerError
from gatepost.storage.ledger import Ledger, executions
from gatepost.storage.ledger.messages import add_to_outbox

if TYPE_CHECKING:
    from gatepost.gate.team import wire

KEY_VARIABLE = "GATEPOST_RESULT_KEY"
_UNREADABLE = json.dumps(
    f"This call has run. Its result cannot be read here, since it needs another token or {KEY_VARIABLE}."
)
_SECONDS_TO_INSIST = 6
_SECONDS_BETWEEN_TRIES = 0.3
_RENEWALS_IN_A_LEASE = 4


class Elsewhere(NamedTuple):
    """What the server says of an attempt that another worker may have made."""

    id: str
    status: str | None = None  # None until it ends
    value: str | None = None  # JSON
    is_running: bool = True


class Found(NamedTuple):
    execution: Elsewhere | None = None
    first: str = ""  # another call that has started under the same id


def find(context: GateContext, action: Action, key: str) -> Found:
    """Raises ServerError."""
    sync.deliver(context.ledger, server := Server.of(context))
    asked = {"key": key, "session": action.session, "call_id": action.call_id}
    return _found(cast("wire.Found", server.send("executions/find", asked)), server, context.environ)


class Attempt:
    """One try at a call, as the server follows it: reserved, started, and held by a lease until it ends."""

    def __init__(self, action: Action, context: GateContext) -> None:
        self.began = time.time()
        self._server, self._environ, self._team = Server.of(context), context.environ, context.policy.team
        self._action, self._is_over = action, threading.Event()
        self._name = {"key": action.execution, "holder": _holder(context.ledger, self.began)}
        self._terms: dict[str, bool] = {}
        self._unsent: list[tuple[str, Mapping[str, object]]] = []

    def reserve(self, *, is_claimed: bool, may_reuse_id: bool) -> Found:
        """Returns what is in the way. If the worker dies now, the call counts as never made."""
        self._terms = {"is_claimed": is_claimed, "may_reuse_id": may_reuse_id}
        return self._begin(starts=False)

    def start(self) -> None:
        """The last step before the tool."""
        if self._begin(starts=True) != Found():
            raise GatepostError("this worker was held up, and another has taken the call over")
        threading.Thread(target=self._renew, name="gatepost lease", daemon=True).start()

    def end(self, status: str, value: str) -> None:
        secrets = _secrets(self._server, self._environ)
        self._conclude("executions/end", _ending(self._action.execution, status, value, secrets))

    def forget(self) -> None:
        """The tool has not run, and may be called again."""
        self._conclude("executions/forget", {})

    def abandon(self) -> None:
        """Nobody knows how far the tool got."""
        self._conclude("executions/renew", {"lease": 0})

    def keep_unsent(self, ledger: Ledger) -> None:
        """For whoever next reaches the server from this disk."""
        while self._unsent:
            add_to_outbox(ledger, self._server.url, *self._unsent.pop())

    def _begin(self, starts: bool) -> Found:
        action = self._action
        call = _described(action.session, action.call_id, messages.summary(action))
        message = {**self._name, **call, **self._terms, "lease": self._team.lease, "starts": starts}
        answer = _insist(self._server, "executions/begin", message, _SECONDS_TO_INSIST)
        return _found(cast("wire.Found", answer), self._server, self._environ)

    def _renew(self) -> None:
        while not self._is_over.wait(self._team.lease / _RENEWALS_IN_A_LEASE):
            with suppress(ServerError):
                self._server.send("executions/renew", {**self._name, "lease": self._team.lease})

    def _conclude(self, route: str, detail: Mapping[str, object]) -> None:
        """A machine that lasts tries once, since its outbox does too."""
        if self._is_over.is_set():
            return
        self._is_over.set()
        message = {**detail, **self._name}
        try:
            _insist(self._server, route, message, _SECONDS_TO_INSIST if self._team.ephemeral else 0)
        except ServerError:
            self._unsent.append((route, message))


def settle(context: GateContext, execution_id: str, happened: bool, by: str) -> None:
    """For a person at this machine. The team's server hears of it at once, or as soon as it can."""
    ledger, url = context.ledger, context.known_policy().team.url
    with ledger.transaction():
        lost = executions.get_unknown(ledger, execution_id)
        executions.settle(ledger, execution_id, happened, by)
        name = {"key": lost.key, "holder": _holder(ledger, lost.began)}
        if url and happened:
            ending = {"status": "completed", "value": json.dumps(executions.CONFIRMED)}
            add_to_outbox(ledger, url, "executions/end", {**name, **ending})
        elif url:
            add_to_outbox(ledger, url, "executions/forget", name)
    if url:
        with suppress(GatepostError):
            sync.deliver(ledger, Server.of(context))


def share_unknown(ledger: Ledger, server: Server, environ: Mapping[str, str]) -> None:
    """Shows this machine's unknown outcomes in the team's inbox, and takes over what was settled there."""
    if not (lost := {each.key: each for each in executions.unknown(ledger)[-MAX_ROWS:]}):
        return
    calls = [
        {"key": key, "holder": _holder(ledger, each.began), "began": each.began}
        | _described(each.session, each.call_id, each.summary)
        for key, each in lost.items()
    ]
    with suppress(ServerError):
        answer = server.send("executions/unknown", {"calls": calls})
        for key, settlement in cast("dict[str, wire.Settlement]", answer["settled"]).items():
            ended = _found({"execution": settlement["execution"]}, server, environ).execution
            with ledger.transaction():
                if key not in lost or executions.find(ledger, key) != lost[key]:  # another process has heard
                    continue
                if settlement["by"]:
                    executions.settle(ledger, lost[key].id, ended is not None, settlement["by"])
                elif ended and ended.status:
                    executions.end(ledger, key, ended.status, json.loads(ended.value or _UNREADABLE))


def _holder(ledger: Ledger, began: float) -> str:
    """Names an attempt by what its row in the ledger holds, so that the name outlasts its process."""
    return f"{ledger.chain().id}:{began!r}"


def _described(session: str, call_id: str, summary: str) -> dict[str, object]:
    return {"session": session, "call_id": call_id, "action": summary, "machine": os.uname().nodename}


def _insist(server: Server, route: str, message: Mapping[str, object], seconds: float) -> wire.Json:
    """Every message has its effect once, so one whose answer is lost can be sent again."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return server.send(route, message)
        except ServerError as error:
            if error.is_final or error.is_about_the_token or time.monotonic() >= deadline:
                raise
            time.sleep(_SECONDS_BETWEEN_TRIES)


def _found(answer: wire.Found, server: Server, environ: Mapping[str, str]) -> Found:
    if not (found := answer["execution"]):
        return Found(first=answer.get("first", ""))
    key, status, value = found["key"], found["status"], found["value"]
    if status and "encrypted" in found:
        from gatepost.gate.team.encryption import decrypt  # slow to load

        value = decrypt(found["encrypted"], _secrets(server, environ), key, status) or _UNREADABLE
    return Found(Elsewhere(executions.id_of(key), status, value, not status and "is_unknown" not in found))


def _ending(key: str, status: str, value: str, secrets: list[str]) -> dict[str, object]:
    ending: dict[str, object] = {"status": status, "value": None}
    if len(value) < MAX_BODY // 4 and secrets:
        from gatepost.gate.team.encryption import encrypt  # slow to load

        ending["encrypted"] = encrypt(value, secrets[0], key, status)
    return ending


def _secrets(server: Server, environ: Mapping[str, str]) -> list[str]:
    """The first encrypts. The token still opens what was stored before a key was set."""
    return [secret for secret in (environ.get(KEY_VARIABLE), server.token) if secret]
