"""Checks the signatures in stored receipts again."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, NamedTuple

from gatepost.core.requests import State
from gatepost.gate.approval.passkey_rule import SIGNED
from gatepost.server.backend import Backend
from gatepost.server.inbox import Receipt, Search
from gatepost.server.passkeys.signatures import NotSigned, Signature

_STEPS = {State.APPROVED: "approve", State.GRANTED: "grant"}


class Checked(NamedTuple):
    request: str
    by: str
    problem: str  # empty if the signature holds


def check_answers(backend: Backend) -> Iterator[Checked]:
    """Each signed answer, newest first."""
    seen: set[tuple[str, str]] = set()
    for receipt in _answers(backend):
        if SIGNED not in receipt:
            continue
        request, by = str(receipt.get("request")), str(receipt.get("by"))
        try:
            use = request, str(_checked(backend, receipt).statement["nonce"])
            problem = "Its signature is also in a later answer to this request." * (use in seen)
            seen.add(use)
        except NotSigned as error:
            problem = str(error)
        except (KeyError, TypeError):
            problem = "Its signature cannot be read."
        yield Checked(request, by, problem)


def _checked(backend: Backend, receipt: Any) -> Signature:
    """A machine may have forwarded the receipt, so it can have any shape."""
    signature = Signature(**receipt[SIGNED])
    passkey = backend.passkeys.find(str(signature.passkey))
    if not passkey or not passkey.is_confirmed or passkey.name != receipt["by"]:
        raise NotSigned("Its passkey is not one that this person has had.")
    signature.check(passkey)
    statement: Any = signature.statement
    given = (receipt["request"], _STEPS[receipt["answer"]], receipt.get("seconds"))
    if given not in [(each["request"], each["step"], each["seconds"]) for each in statement["answers"]]:
        raise NotSigned("Its signature is for another answer.")
    return signature


def _answers(backend: Backend) -> Iterator[Receipt]:
    before = None
    while page := backend.inbox.receipts(Search(events=("answered",), before=before, limit=500, copies=True)):
        yield from page
        before = int(str(page[-1]["position"]))
