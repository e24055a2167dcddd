"""WebAuthn's two ceremonies: making a passkey, and signing with one.

A browser posts a form twice. First its `passkey` field is `ASK`, and the reply is a challenge for what the
form would do. Then the field holds the device's response. The same code reads the form both times, so what
is signed cannot differ from what is done.
"""

from __future__ import annotations

import secrets
import time
from hashlib import sha256

import webauthn
from webauthn import helpers
from webauthn.helpers import structs

from gatepost.server.address import Address
from gatepost.server.passkeys.signatures import (
    NotSigned,
    Signature,
    Statement,
    challenge_for,
    id_of,
    refusing_bad_input,
)
from gatepost.server.store.passkeys import CHALLENGE_SECONDS, Passkey, PasskeyStore

ASK = "ask"
_VERIFIED = structs.UserVerificationRequirement.REQUIRED


class Challenge(Exception):
    """The reply to `ASK`: which method of `navigator.credentials` to call, and with what."""

    def __init__(self, method: str, options: object) -> None:
        self.reply = {"method": method, "options": options}


class Ceremonies:
    def __init__(self, store: PasskeyStore, address: Address) -> None:
        self._store, self._address = store, address

    def create(self, name: str, label: str, response: str) -> Passkey:
        """A new passkey, which is neither stored nor confirmed yet."""
        purpose = {"action": "register", "by": name}
        if response == ASK:
            options = webauthn.generate_registration_options(
                rp_id=self._address.host,
                rp_name="Gatepost",
                user_name=name,
                # A device keeps one passkey for each host and user id, and two servers may share a host.
                user_id=sha256(f"{name} {self._address.url}".encode()).digest(),
                challenge=self._open(purpose),
                timeout=CHALLENGE_SECONDS * 1000,
                authenticator_selection=structs.AuthenticatorSelectionCriteria(
                    resident_key=structs.ResidentKeyRequirement.REQUIRED, user_verification=_VERIFIED
                ),
                exclude_credentials=self._descriptors(name),
            )
            raise Challenge("create", helpers.options_to_json_dict(options))
        with refusing_bad_input():
            credential = helpers.parse_registration_credential_json(response)
        statement = self._spend(purpose, credential.response.client_data_json)
        with refusing_bad_input():
            made = webauthn.verify_registration_response(
                credential=credential,
                expected_challenge=challenge_for(statement),
                expected_rp_id=self._address.host,
                expected_origin=self._address.url,
                require_user_verification=True,
            )
        return Passkey(
            id=id_of(made.credential_id),
            name=name,
            label=label,
            credential=made.credential_id.hex(),
            public_key=made.credential_public_key.hex(),
            origin=self._address.url,
            created=time.time(),
            sign_count=made.sign_count,
            is_confirmed=False,
        )

    def sign(self, name: str | None, purpose: Statement, response: str) -> tuple[Passkey, Signature]:
        """With a passkey of that name's, or to log in, of anyone's."""
        purpose = {**purpose, "by": name}
        if response == ASK:
            raise Challenge("get", self._request_options(name, purpose))
        with refusing_bad_input():
            credential = helpers.parse_authentication_credential_json(response)
        given = credential.response
        statement = self._spend(purpose, given.client_data_json)
        passkey = self._store.find(id_of(credential.raw_id))
        if not passkey or passkey.removed or name not in (None, passkey.name):
            raise NotSigned("This passkey was removed, or is not yours on this server.")
        if not passkey.is_confirmed:
            raise NotSigned("This passkey has yet to be confirmed, with one that is already in use.")
        signed = (given.client_data_json.hex(), given.authenticator_data.hex(), given.signature.hex())
        signature = Signature(passkey.id, statement, self._address.url, *signed)
        self._store.note_use(passkey.id, signature.check(passkey, passkey.sign_count))
        return passkey, signature

    def _request_options(self, name: str | None, purpose: Statement) -> object:
        allowed = self._descriptors(name, only_confirmed=True) if name else []
        if name and not allowed:
            raise NotSigned(
                self._address.passkey_obstacle or "You have no passkey in use. See the Passkeys page."
            )
        options = webauthn.generate_authentication_options(
            rp_id=self._address.host,
            challenge=self._open(purpose),
            timeout=CHALLENGE_SECONDS * 1000,
            allow_credentials=allowed,
            user_verification=_VERIFIED,
        )
        return helpers.options_to_json_dict(options)

    def _descriptors(
        self, name: str, only_confirmed: bool = False
    ) -> list[structs.PublicKeyCredentialDescriptor]:
        own = (each for each in self._store.listed() if each.name == name)
        return [
            structs.PublicKeyCredentialDescriptor(bytes.fromhex(each.credential))
            for each in own
            if each.is_confirmed or not only_confirmed
        ]

    def _open(self, purpose: Statement) -> bytes:
        if obstacle := self._address.passkey_obstacle:
            raise NotSigned(obstacle)
        nonce = secrets.token_hex(16)
        challenge = challenge_for({**purpose, "nonce": nonce})
        self._store.open_challenge(challenge.hex(), nonce)
        return challenge

    def _spend(self, purpose: Statement, client_data: bytes) -> Statement:
        """The statement that the response must be for. Right or wrong, a challenge gets one try."""
        with refusing_bad_input():
            challenge = helpers.parse_client_data_json(client_data).challenge
        if (nonce := self._store.spend_challenge(challenge.hex())) is None:
            raise NotSigned("This signature was already used, or came too late. Try again.")
        if challenge_for(statement := {**purpose, "nonce": nonce}) != challenge:
            raise NotSigned("This signature is for something else, so nothing was changed.")
        return statement
