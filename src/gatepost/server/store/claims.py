"""Spending an approval or a budget: once, and in the transaction that begins the execution."""

from __future__ import annotations

import json
from typing import cast

from gatepost.core.budgets import Charge
from gatepost.core.requests import Request, State
from gatepost.gate.team.wire import Claim, Claimed, Standing
from gatepost.server.inbox import Conflict
from gatepost.server.store import executions, requests
from gatepost.server.store.driver import Transaction
from gatepost.server.store.text import session_key
from gatepost.storage.ledger import budgets


def settle(tx: Transaction, agent: str, claim: Claim) -> Claimed:
    requests.lock(tx, agent)
    key, earlier = claim["execution"], _earlier(tx, agent, claim)
    if earlier is not None and "execution" not in earlier:
        return earlier
    if key:
        executions.lock(tx, key)
    begun = executions.find(tx, agent, key) if key else None
    if earlier is not None:
        return {"execution": begun} if begun else earlier
    answer: Claimed
    if begun:
        # A value is kept only where it expires.
        answer = {"execution": {"key": key, "status": begun["status"], "value": None}}
    elif _lets_it_run(answer := _spend(tx, agent, claim)) and key:
        executions.claim(tx, agent, claim)
    # An empty answer is kept too, or a late copy of this claim could spend what nobody then uses.
    row = (agent, claim["id"], claim["digest"], json.dumps(answer))
    tx.execute("INSERT INTO claims VALUES (?, ?, ?, ?)", row)
    return {"execution": begun} if begun else answer


def abandon(tx: Transaction, agent: str, claim: Claim) -> None:
    """Its machine ran nothing. From now on the claim gets an empty answer, even if it has yet to arrive."""
    requests.lock(tx, agent)
    earlier = _earlier(tx, agent, claim)
    if earlier is None:
        tx.execute("INSERT INTO claims VALUES (?, ?, ?, ?)", (agent, claim["id"], claim["digest"], "{}"))
    elif _lets_it_run(earlier):
        tx.execute("UPDATE claims SET answer = ? WHERE agent = ? AND id = ?", ("{}", agent, claim["id"]))
        if key := claim["execution"]:
            executions.forget(tx, agent, key)
        budgets.give_back(tx, _charges(claim), session_key(claim["session"]), claim["id"])


def _earlier(tx: Transaction, agent: str, claim: Claim) -> Claimed | None:
    rows = tx.execute("SELECT digest, answer FROM claims WHERE agent = ? AND id = ?", (agent, claim["id"]))
    if rows and rows[0][0] != claim["digest"]:
        raise Conflict(f"claim {claim['id']} was made for another call")
    return cast("Claimed", json.loads(rows[0][1])) if rows else None


def _spend(tx: Transaction, agent: str, claim: Claim) -> Claimed:
    if _charges(claim):
        return _reserve(tx, agent, claim)
    call = requests.reach_from(claim)._replace(edit_key=claim.get("edit_key", ""))
    approval, grants, denial, edit = requests.queue_of(tx, agent).claim(call)
    if edit:
        return {"edit": edit._asdict()}
    if approval:
        spent: Claimed = {"request": approval.id, "by": approval.by}
        return {**spent, "via": approval.via} if approval.via else spent
    if denial:
        return {"denial": standing_of(denial)}
    names = dict.fromkeys(grant.by for grant in grants)
    return {"grants": [grant.id for grant in grants], "by": ", ".join(names)} if grants else {}


def _reserve(tx: Transaction, agent: str, claim: Claim) -> Claimed:
    """A budget is the whole team's."""
    charges, session = _charges(claim), session_key(claim["session"])
    for budget in sorted({charge.budget for charge in charges}):
        tx.lock(f"budget {budget}")
    found = requests.queue_of(tx, agent).reserve(
        requests.reach_from(claim), lambda: budgets.reserve(tx, charges, session, claim["id"])
    )
    return {"denial": standing_of(found)} if isinstance(found, Request) else {"reservation": found}


def _charges(claim: Claim) -> list[Charge]:
    return [Charge(*charge) for charge in claim.get("charges", ())]


def standing_of(request: Request) -> Standing:
    """A machine of any version knows what to do with one that has expired."""
    state = State.EXPIRED if request.state in (State.WITHDRAWN, State.REVOKED) else request.state
    answer = {"reason": request.reason, "by": request.by, **request.answer_json()}
    return cast("Standing", {"id": request.id, "state": state, **answer})


def _lets_it_run(answer: Claimed) -> bool:
    return "request" in answer or "grants" in answer or answer.get("reservation", [False])[0]
