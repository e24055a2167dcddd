"""A gate whose disk does not last: it takes a session's state from the server, and puts all back at once."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, cast

from gatepost.core.action import Verdict
from gatepost.core.errors import GatepostError
from gatepost.core.requests import Preview, Reach, Request, State
from gatepost.gate.context import GateContext
from gatepost.gate.evaluation import Evaluation
from gatepost.gate.permit import Permit, Refusal
from gatepost.gate.team import sync
from gatepost.gate.team.server import Server, ServerError
from gatepost.storage.ledger import Ledger, session_state
from gatepost.storage.ledger.database import MISSHAPEN
from gatepost.storage.ledger.requests import RequestTables
from gatepost.storage.ledger.session_state import PastRefusal, Pause, SessionState, find_pause

if TYPE_CHECKING:
    from gatepost.gate.team import wire

NEEDS_A_TEAM = (
    "team.ephemeral needs a team's server to keep its records: set team.url, or run `gatepost join`"
)
_SECONDS_FOR_A_READ = 2
_SECONDS_FOR_A_STEP = 8
_held: dict[str, tuple[str, str, int]] = {}  # by ledger: the server, the chain, and the last row there


class Unrecordable(GatepostError):
    """The call must not run, since its records would vanish with the disk."""


def is_ephemeral(context: GateContext) -> bool:
    return context.known_policy().team.ephemeral


def before_judging(evaluation: Evaluation, context: GateContext) -> None:
    """A call that could change something is not judged without the team's policy, pauses and denials."""
    decision = evaluation.decision
    if not is_ephemeral(context):
        return
    can_do_without = decision.only_reads or decision.verdict is Verdict.DENY
    try:
        with reaching(context, is_hurried=can_do_without) as server:
            _forward(context.ledger, server)  # so that no approval is spent if the server takes no receipts
            _restore(context, server, evaluation)
            if context.policy.awaits_the_teams:  # a wiped disk must not lift it
                raise ServerError("its policy could not be fetched")
    except Unrecordable:
        if not can_do_without:
            raise


def after_judging(ruling: Permit | Refusal, context: GateContext) -> None:
    """Raises Unrecordable for a call that may not run off the record."""
    if not is_ephemeral(context):
        return
    if isinstance(ruling, Permit) and not ruling.decision.only_reads:
        send_receipts(context)
    else:
        catch_up(context, is_hurried=isinstance(ruling, Permit))


def send_receipts(context: GateContext) -> None:
    """Raises Unrecordable."""
    with reaching(context) as server:
        _forward(context.ledger, server)


def catch_up(context: GateContext, *, is_hurried: bool = False) -> None:
    """Sends all that the server lacks, as far as it can be reached. Within a transaction it does nothing."""
    with suppress(GatepostError):
        if is_ephemeral(context) and not context.ledger.in_transaction:
            with reaching(context, is_hurried) as server:
                if _forward(context.ledger, server) and context.session:
                    server.send("sessions/remember", _memory(context.ledger, context.session))


@contextmanager
def reaching(context: GateContext, is_hurried: bool = False) -> Iterator[Server]:
    if not context.policy.team.url:
        raise Unrecordable(NEEDS_A_TEAM)
    try:
        yield Server.of(context).within(_SECONDS_FOR_A_READ if is_hurried else _SECONDS_FOR_A_STEP)
    except ServerError as error:
        raise Unrecordable(f"this worker keeps its records on the team's server, and {error}") from None


def recall(context: GateContext) -> None:
    """Raises Unrecordable."""
    if is_ephemeral(context):
        with reaching(context) as server:
            _restore(context, server)


def parked_calls(context: GateContext) -> list[str]:
    """The ids under which one request waits, from any worker. Raises Unrecordable."""
    waiting = Counter(each["call_id"] for each in _open_requests(context) if each["state"] == State.PENDING)
    return [call_id for call_id, requests in waiting.items() if call_id and requests == 1]


def deny(context: GateContext, call_id: str, request_id: str | None, reason: str) -> bool:
    """The session's request that is named, or its only one under that id. Raises Unrecordable."""
    name, wanted = ("id", request_id) if request_id else ("call_id", call_id)
    named = [each for each in _open_requests(context) if each.get(name) == wanted]
    waiting = [each["id"] for each in named if each["state"] != State.DENIED]
    if len(waiting) == 1:
        with reaching(context) as server:
            server.send("withdrawals", {"id": waiting[0], "denial": reason})
    return len(waiting) == 1


def _open_requests(context: GateContext) -> list[wire.OpenRequest]:
    with reaching(context) as server:
        sync.deliver(context.ledger, server)
        return _recall(server, context.session)["requests"]


def _restore(context: GateContext, server: Server, evaluation: Evaluation | None = None) -> None:
    """Brings the ledger's state of the session up to the server's."""
    ledger, session = context.ledger, context.session
    if not session:
        return
    recalled = _recall(server, session)
    with ledger.transaction(durable=False):
        state = own = session_state.load(ledger, session)
        pause = Pause(session, *recalled["pause"], "") if recalled["pause"] else None
        if (memory := recalled["memory"]) and memory["calls"] > _calls(own):
            with suppress(*MISSHAPEN):  # another release's: the counts start anew
                state = session_state.decode(memory["state"])
            # Also one that has since been lifted: hearing so is what restarts the counts.
            if memory["pause"] and (not pause or pause.token == memory["pause"][0]):
                pause = Pause(session, *memory["pause"])
        if pause and not find_pause(ledger, session):
            session_state.save_pause(ledger, pause)
        for denial in (each for each in recalled["requests"] if each["state"] == State.DENIED):
            _keep_copy(denial, context, server)
            state = _with_denial(state, denial, evaluation)
        if state != own:
            session_state.save(ledger, session, state)
    sync.pull_answers(ledger, server)


def _recall(server: Server, session: str) -> wire.Recalled:
    return cast("wire.Recalled", server.send("sessions/recall", {"session": session}))


def _keep_copy(denial: wire.OpenRequest, context: GateContext, server: Server) -> None:
    if (tables := RequestTables(context.ledger)).find(denial["id"]):
        return
    effects = [(doing, target) for doing, target in denial["marks"]]
    reach = Reach(denial["digest"], [context.session], context.project, [], None, effects, True)
    answer = (State.DENIED, time.time(), denial["expires"], denial["reason"], denial["by"])
    preview = Preview("", "", denial["action"], [], [], [])
    tables.save(Request(denial["id"], reach, preview, *answer, server=server.url))


def _with_denial(state: SessionState, denial: wire.OpenRequest, call: Evaluation | None) -> SessionState:
    """The memory usually has it. But a racing worker's may have replaced the one that had."""
    is_this_call = call is not None and call.call.digest == denial["digest"]
    digest = call.action.digest(call.decision.scripts) if call and is_this_call else ""
    if any(past.request == denial["id"] and digest in ("", past.digest) for past in state.refusals):
        return state
    effects = [(doing, target) for doing, target in denial["marks"]]
    others = [past for past in state.refusals if past.request != denial["id"]]
    past = PastRefusal(denial["id"], digest, effects, list(filter(None, [denial["call_id"]])))
    return state._replace(refusals=[*others, past])


def _forward(ledger: Ledger, server: Server) -> bool:
    """Returns whether any receipts were due."""
    sync.deliver(ledger, server)
    place, known = (server.url, ledger.chain().id), _held.get(ledger.path)
    held = known[2] if known and known[:2] == place else None
    if ledger.last_seq() == (held or 0):
        return False
    _held[ledger.path] = (*place, sync.forward(ledger, server, held))
    return True


def _memory(ledger: Ledger, session: str) -> wire.Memory:
    state, pause = session_state.load(ledger, session), find_pause(ledger, session)
    return {
        "session": session,
        "calls": _calls(state),
        "state": session_state.encode(state),
        "pause": pause and (pause.token, pause.reason, pause.summary, pause.cause),
    }


def _calls(state: SessionState) -> int:
    return state.ran + state.refused
