"""What one agent may do. Each method answers a message of `team/wire.py`, already validated."""

from __future__ import annotations

import time

from gatepost.gate.approval.lifecycle import APPROVED, PENDING, TRANSITIONS
from gatepost.gate.approval.reach import fits
from gatepost.gate.team.wire import Batch, Claim, Claimed, Execution, Filing, Json, News, Question, Standing
from gatepost.server.inbox import Conflict
from gatepost.server.store import answers, chains, claims, executions, requests, sessions
from gatepost.server.store.database import Database, Transaction


class Agent:
    def __init__(self, database: Database, name: str) -> None:
        if name == chains.SERVER:
            raise ValueError("an agent needs a name")
        self._database, self.name = database, name

    def append(self, batch: Batch) -> Json:
        with self._database.transaction(writes=bool(batch["rows"])) as tx:
            seq, problem = chains.receive(tx, self.name, batch)
        if problem:  # only now, so that the chain stays marked
            raise Conflict(problem)
        return {"seq": seq}

    def file(self, filing: Filing) -> Standing | Json:
        with self._database.transaction() as tx:
            requests.lock(tx, self.name)
            if filing["execution"] and (begun := executions.find(tx, self.name, filing["execution"])):
                return {"execution": begun}
            if earlier := requests.own(tx, self.name, [filing["id"]]).get(filing["id"]):
                if earlier.filing["digest"] != filing["digest"]:
                    raise Conflict(f"the id {filing['id']} is taken")
                requests.join(tx, earlier, filing)
                return earlier.standing()
            whereabouts = (filing["session"], filing["host"], filing["project"])
            sessions.touch(tx, self.name, sessions.NO_CHAIN, *whereabouts, time.time())
            call = requests.reach_of(filing)
            others = self._open_requests(tx, filing["digest"]) if filing["may_join"] else []
            if request := next((each for each in others if fits(call, each.reach)), None):
                requests.join(tx, request, filing)
                return request.standing()
            for request in (each for each in others if fits(each.reach, call)):
                requests.advance(tx, request, "expire", reason=f"Request {filing['id']} replaces it.")
            requests.add(tx, self.name, filing)
            answers.apply_grants(tx, self.name)
            return requests.get(tx, filing["id"]).standing()

    def claim(self, claim: Claim) -> Claimed:
        with self._database.transaction() as tx:
            return claims.settle(tx, self.name, claim)

    def abandon_claim(self, claim: Claim) -> Json:
        with self._database.transaction() as tx:
            claims.abandon(tx, self.name, claim)
        return {}

    def withdraw(self, message: Json) -> Json:
        with self._database.transaction() as tx:
            requests.lock(tx, self.name)
            for request in requests.own(tx, self.name, [message["id"]]).values():
                if message["denial"] is not None and (request.state, "deny") in TRANSITIONS:
                    answers.deny(tx, request, f"a person on {self.name}", message["denial"])
                elif request.state in (PENDING, APPROVED):
                    requests.advance(tx, request, "expire")
        return {}

    def news(self, question: Question) -> News:
        """As things stand; it does not wait."""
        heard = question["requests"]
        with self._database.transaction(writes=False) as tx:
            found = requests.own(tx, self.name, list(heard))
            resumed = sessions.resumed(tx, self.name, question["pauses"])
        differing = [each._replace(id=used) for used, each in found.items() if each.state != heard[used]]
        return {"requests": [request.standing() for request in differing], "resumed": resumed}

    def find_execution(self, message: Json) -> Json:
        with self._database.transaction(writes=False) as tx:
            return {"execution": executions.find(tx, self.name, message["key"])}

    def end_execution(self, execution: Execution) -> Json:
        with self._database.transaction() as tx:
            executions.end(tx, self.name, execution)
        with self._database.transaction() as tx:
            executions.drop_old_values(tx)
        return {}

    def forget_execution(self, message: Json) -> Json:
        with self._database.transaction() as tx:
            executions.forget(tx, self.name, message["key"])
        return {}

    def _open_requests(self, tx: Transaction, digest: str) -> list[requests.Request]:
        return [
            each for state in (APPROVED, PENDING) for each in requests.for_call(tx, self.name, digest, state)
        ]
