"""What one agent may do. Each method answers a message of `team/wire.py`, already validated."""

from __future__ import annotations

import time

from gatepost.core.requests import Request, State
from gatepost.gate.approval.lifecycle import TRANSITIONS, as_of, granted_projects
from gatepost.gate.team.wire import (
    Batch,
    Beginning,
    Claim,
    Claimed,
    Copy,
    Difference,
    ExecutionEnd,
    Filing,
    Found,
    HeldPolicy,
    Json,
    Memory,
    News,
    Question,
    Recalled,
    Renewal,
    RowKey,
    SessionKey,
    Standing,
    UnknownCalls,
)
from gatepost.server.inbox import Conflict
from gatepost.server.store import chains, claims, differences, executions, recall, requests, sessions, waits
from gatepost.server.store.claims import standing_of
from gatepost.server.store.database import Database, Transaction
from gatepost.server.store.policies import Policies
from gatepost.storage.ledger.chain import Chain


class Agent:
    def __init__(self, database: Database, name: str) -> None:
        if name == chains.SERVER:
            raise ValueError("an agent needs a name")
        self._database, self.name = database, name

    def append(self, batch: Batch) -> Copy | Json:
        if not batch["rows"]:
            with self._database.transaction(writes=False) as tx:
                return differences.copy_of(tx, self.name, Chain(*batch["chain"]))
        with self._database.transaction() as tx:
            seq, problem = chains.receive(tx, self.name, batch)
        if problem:  # only now, so that the chain stays marked
            raise Conflict(problem)
        return {"seq": seq}

    def find_receipt(self, key: RowKey) -> Json:
        with self._database.transaction(writes=False) as tx:
            return {"is_held": differences.holds(tx, self.name, key)}

    def report_difference(self, difference: Difference) -> Json:
        with self._database.transaction() as tx:
            differences.report(tx, self.name, difference)
        return {}

    def file(self, filing: Filing) -> Standing | Json:
        with self._database.transaction() as tx:
            requests.lock(tx, self.name)
            if filing["execution"] and (begun := executions.find(tx, self.name, filing["execution"])):
                return {"execution": begun}
            records, queue = requests.AgentRecords(tx, self.name), requests.queue_of(tx, self.name)
            draft = requests.request_from(filing)
            if earlier := records.by_own_ids([draft.id]).get(draft.id):
                if earlier.reach.digest != draft.reach.digest:
                    raise Conflict(f"the id {draft.id} is taken")
                return standing_of(queue.join(queue.get(earlier.id), draft.session))
            whereabouts = (filing["session"], filing["host"], filing["project"])
            sessions.touch(tx, self.name, sessions.NO_CHAIN, *whereabouts, time.time())
            request = queue.file(draft) if filing["may_join"] else queue.add(draft)
            if request.id != draft.id:
                records.note_join(draft.id, request.id)
            recall.note_filing(tx, self.name, filing, request.id)
            return standing_of(request)

    def claim(self, claim: Claim) -> Claimed:
        with self._database.transaction() as tx:
            return claims.settle(tx, self.name, claim)

    def abandon_claim(self, claim: Claim) -> Json:
        with self._database.transaction() as tx:
            claims.abandon(tx, self.name, claim)
        return {}

    def projects(self, asked: SessionKey) -> Json:
        with self._database.transaction(writes=False) as tx:
            grants = requests.AgentRecords(tx, self.name).grants()
        return {"projects": granted_projects(grants, asked["session"], asked["project"], time.time())}

    def policy(self, held: HeldPolicy) -> Json:
        return Policies(self._database).answer(self.name, held)

    def policy_version(self) -> int:
        return int(self._database.query("SELECT coalesce(max(version), 0) FROM policies")[0][0])

    def withdraw(self, message: Json) -> Json:
        with self._database.transaction() as tx:
            requests.lock(tx, self.name)
            queue = requests.queue_of(tx, self.name)
            for request in self._current(tx, [message["id"]]).values():
                if message["denial"] is not None and (request.state, "deny") in TRANSITIONS:
                    queue.deny(request, f"a person on {self.name}", message["denial"])
                elif request.state in (State.PENDING, State.APPROVED):
                    queue.expire(request, "Its machine has withdrawn it.")
        return {}

    def news(self, question: Question) -> News:
        """As things stand; it does not wait."""
        heard = question["requests"]
        with self._database.transaction(writes=False) as tx:
            found = self._current(tx, list(heard))
            resumed = sessions.resumed(tx, self.name, question["pauses"])
        differing = [each._replace(id=used) for used, each in found.items() if each.state != heard[used]]
        return {"requests": list(map(standing_of, differing)), "resumed": resumed}

    def note_wait(self, request_id: str, seconds: float) -> None:
        with self._database.transaction() as tx:
            requests.lock(tx, self.name)
            for request in self._current(tx, [request_id]).values():
                waits.note(tx, self.name, request.id, seconds)

    def find_execution(self, message: Json) -> Found:
        key, under = message["key"], (message.get("session", ""), message.get("call_id", ""))
        with self._database.transaction(writes=False) as tx:
            found = executions.find(tx, self.name, key)
            first = None if found else executions.first_under_id(tx, self.name, key, *under)
        return {"execution": None, "first": first} if first else {"execution": found}

    def begin_execution(self, message: Beginning) -> Found:
        with self._database.transaction() as tx:
            requests.lock(tx, self.name)
            found = executions.begin(tx, self.name, message)
            if found == {"execution": None} and message["call_id"]:
                recall.close_requests_under(tx, self.name, message["session"], message["call_id"])
            return found

    def renew_execution(self, message: Renewal) -> Json:
        with self._database.transaction() as tx:
            executions.renew(tx, self.name, message)
        return {}

    def note_unknown(self, message: UnknownCalls) -> Json:
        settled = {}
        for call in message["calls"]:
            with self._database.transaction() as tx:
                if settlement := executions.note_unknown(tx, self.name, call):
                    settled[call["key"]] = settlement
        return {"settled": settled}

    def recall(self, message: Json) -> Recalled:
        with self._database.transaction(writes=False) as tx:
            return recall.recall(tx, self.name, message["session"])

    def remember(self, memory: Memory) -> Json:
        with self._database.transaction() as tx:
            recall.remember(tx, self.name, memory)
        return {}

    def end_execution(self, execution: ExecutionEnd) -> Json:
        with self._database.transaction() as tx:
            executions.end(tx, self.name, execution)
        with self._database.transaction() as tx:
            executions.drop_old_values(tx)
        return {}

    def forget_execution(self, message: Json) -> Json:
        with self._database.transaction() as tx:
            executions.forget(tx, self.name, message["key"], message.get("holder"))
        return {}

    def _current(self, tx: Transaction, ids: list[str]) -> dict[str, Request]:
        stored = requests.AgentRecords(tx, self.name).by_own_ids(ids)
        return {used: as_of(request, time.time()) for used, request in stored.items()}
