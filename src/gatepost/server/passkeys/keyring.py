"""Who may add, confirm and remove a passkey, and when an answer needs one.

While passkeys are required, only a passkey admits another. A cookie, a token or a new login link never does.
"""

from __future__ import annotations

import time

from gatepost.gate.approval.passkey_rule import SIGNED
from gatepost.server.accounts import LINK_SECONDS, Credential
from gatepost.server.address import Address
from gatepost.server.backend import Backend
from gatepost.server.inbox import Conflict, NotFound, Proof
from gatepost.server.passkeys.ceremonies import Ceremonies
from gatepost.server.passkeys.signatures import NotSigned, Statement
from gatepost.server.store.passkeys import Passkey
from gatepost.storage.ledger.receipts import PasskeyAdded, PasskeyConfirmed, PasskeyRemoved

_UNSIGNED = "This needs a passkey. Use the inbox in a browser with JavaScript, or reload it if you are there."
_NOBODY_TO_CONFIRM = (
    "Passkeys are required, so only a passkey can admit another, and none is in use. "
    "Turn the requirement off, add yours, and turn it on again."
)
_STALE = "A first passkey needs a login from the last 15 minutes. Log in with a new link, then add it."


class Keyring:
    """Each `response` is a form's `passkey` field."""

    def __init__(self, backend: Backend, address: Address) -> None:
        self._backend, self._store = backend, backend.passkeys
        self._ceremonies = Ceremonies(backend.passkeys, address)

    def log_in(self, response: str) -> Passkey:
        return self._ceremonies.sign(None, {"action": "log in"}, response)[0]

    def proof_of_yes(self, by: str, answer: Statement, response: str) -> Proof:
        """A signature that is offered is checked, required or not."""
        return self._signed(by, answer, response) if response or self._backend.requires_passkey() else {}

    def add(self, session: Credential, label: str, response: str) -> Passkey:
        is_required = self._backend.requires_passkey()
        # An old cookie may be a stolen one, and must not leave behind a key that outlasts it.
        is_vouched_for = not is_required and time.time() - session.created < LINK_SECONDS
        if not is_vouched_for and not self._in_use():
            raise NotSigned(_NOBODY_TO_CONFIRM if is_required else _STALE)
        passkey = self._ceremonies.create(session.name, label, response)._replace(is_confirmed=is_vouched_for)
        self._store.add(passkey)
        added = PasskeyAdded(passkey.name, passkey.id, label, passkey.public_key, passkey.is_confirmed)
        self._backend.inbox.record(added)
        return passkey

    def confirm(self, by: str, passkey_id: str, response: str) -> None:
        """Anyone's: that is how a colleague joins, or comes back after losing a device."""
        passkey = self._get(passkey_id)
        proof = self._signed(by, {"action": "confirm", "passkey": passkey.id, "of": passkey.name}, response)
        self._backend.inbox.record(PasskeyConfirmed(passkey.name, passkey.id, by, proof))
        self._store.confirm(passkey.id)

    def remove(self, by: str, passkey_id: str, response: str) -> None:
        """One's own, with a signature; or anyone's that waits."""
        passkey = self._get(passkey_id)
        proof: Proof = {}
        if passkey.is_confirmed:
            if passkey.name != by:
                raise NotFound("you have no such passkey")
            if self._in_use() == [passkey] and self._backend.requires_passkey():
                raise Conflict("this is the last passkey, and nothing could be approved without it")
            proof = self._signed(by, {"action": "remove", "passkey": passkey.id}, response)
        self._store.remove(passkey.id)
        self._backend.inbox.record(PasskeyRemoved(passkey.name, passkey.id, by, proof))

    def _signed(self, by: str, purpose: Statement, response: str) -> Proof:
        if not response:
            raise NotSigned(_UNSIGNED)
        return {SIGNED: self._ceremonies.sign(by, purpose, response)[1]._asdict()}

    def _in_use(self) -> list[Passkey]:
        return [each for each in self._store.listed() if each.is_confirmed]

    def _get(self, passkey_id: str) -> Passkey:
        if (passkey := self._store.find(passkey_id)) and not passkey.removed:
            return passkey
        raise NotFound("there is no such passkey")
