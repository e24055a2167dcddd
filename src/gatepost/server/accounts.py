"""Roles, credentials and their lifetimes. `store/accounts.py` keeps them."""

from __future__ import annotations

import hashlib
import re
from typing import NamedTuple

from gatepost.core.errors import GatepostError

ROLES = ("agent", "approver", "metrics")
LINK_SECONDS = 15 * 60
SESSION_SECONDS = 14 * 86_400


class Identity(NamedTuple):
    name: str
    role: str


class Credential(NamedTuple):
    name: str
    kind: str  # a token's role, or an approver's `link` or `session`
    created: float
    expires: float | None

    @property
    def role(self) -> str:
        return self.kind if self.kind in ROLES else "approver"


def hash_of(secret: str) -> str:
    # A secret is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


def hashes_in(text: str, role: str) -> list[str]:
    """Of the tokens that a deployer has made. Only in our own form is one known as a secret anywhere."""
    how = f'make one with `echo "gatepost_{role}_$(openssl rand -hex 32)"`'
    hashes = []
    for number, word in enumerate(text.split(), 1):
        if re.fullmatch("sha256:[0-9a-f]{64}", word):
            hashes.append(word.removeprefix("sha256:"))
        elif (token := re.fullmatch(f"gatepost_{role}_([0-9a-f]{{64}})", word)) and len(set(token[1])) > 8:
            hashes.append(hash_of(word))
        else:
            raise GatepostError(f"entry {number} is neither sha256:HASH nor a random {role} token; {how}")
    if not hashes or hash_of("") in hashes:  # a variable that was never set
        raise GatepostError(f"no token was given on standard input; {how}")
    return hashes
