"""Roles, credentials and their lifetimes. `store/accounts.py` keeps them."""

from __future__ import annotations

from typing import NamedTuple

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
