"""A passkey's signature of a statement, in the form that a receipt keeps. Pure.

The challenge that a device signs is the digest of the statement, so the signature is good for nothing else.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from hashlib import sha256
from typing import NamedTuple

from webauthn import verify_authentication_response
from webauthn.helpers import bytes_to_base64url
from webauthn.helpers.structs import AuthenticationCredential, AuthenticatorAssertionResponse

from gatepost.core.digest import digest_of
from gatepost.core.errors import GatepostError
from gatepost.server.address import parse_url
from gatepost.server.store.passkeys import Passkey

Statement = Mapping[str, object]
"""What a person agrees to, as JSON."""


class NotSigned(GatepostError):
    pass


class Signature(NamedTuple):
    """Its bytes are in hex, which redaction never takes for a provider's token."""

    passkey: str
    statement: Statement
    origin: str
    client_data: str
    authenticator_data: str
    value: str

    def check(self, passkey: Passkey, sign_count: int = 0) -> int:
        """Returns the device's count of its signatures. If it keeps one, that must be above `sign_count`."""
        with refusing_bad_input():
            signed = map(bytes.fromhex, (self.client_data, self.authenticator_data, self.value))
            response, raw_id = AuthenticatorAssertionResponse(*signed), bytes.fromhex(passkey.credential)
            return verify_authentication_response(
                credential=AuthenticationCredential(bytes_to_base64url(raw_id), raw_id, response),
                expected_challenge=challenge_for(self.statement),
                expected_rp_id=parse_url(self.origin).host,
                expected_origin=self.origin,
                credential_public_key=bytes.fromhex(passkey.public_key),
                credential_current_sign_count=sign_count,
                require_user_verification=True,
            ).new_sign_count


def challenge_for(statement: Statement) -> bytes:
    return bytes.fromhex(digest_of(statement))


def id_of(credential: bytes) -> str:
    return sha256(credential).hexdigest()


@contextmanager
def refusing_bad_input() -> Iterator[None]:
    """The library lets its parsers' own errors through, so no narrower class covers them."""
    try:
        yield
    except Exception as error:
        raise NotSigned(f"The passkey's answer is not valid: {error}") from error
