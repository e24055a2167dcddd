"""Where links to the inbox lead."""

from __future__ import annotations

import os
from contextlib import suppress
from pathlib import Path

from gatepost.core.locations import Locations
from gatepost.policy.settings import Policy


def inbox_address(policy: Policy, locations: Locations) -> str:
    """With no slash at its end. Empty if none is set, and this machine has never served one."""
    return (policy.notify.inbox or policy.team.url or _last_served(locations)).rstrip("/")


def note_served(url: str, locations: Locations) -> None:
    """In a file of its own, so that a hook need not open the server's accounts."""
    with suppress(OSError):  # links then name the default port, which is no reason not to serve
        os.makedirs(locations.cache, mode=0o700, exist_ok=True)
        Path(locations.inbox_address).write_text(url, encoding="utf-8")


def _last_served(locations: Locations) -> str:
    with suppress(OSError, ValueError):
        url = Path(locations.inbox_address).read_text(encoding="utf-8").strip()
        return url if url.startswith(("http://", "https://")) else ""
    return ""
