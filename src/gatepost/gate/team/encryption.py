"""Results as a team's server holds them: encrypted under a secret that workers share and it does not store.

The call itself would be no secret, since its request shows the session, the id and the arguments.
"""

from __future__ import annotations

import os
from base64 import b64decode, b64encode
from collections.abc import Iterable
from contextlib import suppress

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.scrypt import Scrypt

_NONCE_BYTES = 12


def encrypt(value: str, secret: str, key: str, status: str) -> str:
    nonce = os.urandom(_NONCE_BYTES)
    return b64encode(nonce + _cipher(secret, key).encrypt(nonce, value.encode(), status.encode())).decode()


def decrypt(encrypted: str, secrets: Iterable[str], key: str, status: str) -> str | None:
    """None unless one of the secrets made it, for this execution and this status."""
    for secret in secrets:
        with suppress(InvalidTag, ValueError):
            data = b64decode(encrypted)
            nonce, rest = data[:_NONCE_BYTES], data[_NONCE_BYTES:]
            return _cipher(secret, key).decrypt(nonce, rest, status.encode()).decode()
    return None


def _cipher(secret: str, key: str) -> AESGCM:
    """A slow derivation, since a person may have chosen the secret."""
    derivation = Scrypt(f"gatepost result {key}".encode(), length=32, n=2**14, r=8, p=1)
    return AESGCM(derivation.derive(os.fsencode(secret)))
