"""Apprise, which is an extra. Its messages can quote a URL, so none of them is passed on."""

from __future__ import annotations

import logging
import re
from contextvars import ContextVar
from typing import Any

MISSING = "Apprise is not installed."
UNUSABLE = "Apprise cannot use this URL"

# Apprise may send from another thread, and takes the context along.
_listener: ContextVar[logging.Handler] = ContextVar("listener")


def load(url: str) -> Any | None:
    """None if Apprise cannot use it. Raises ImportError."""
    import apprise

    logging.getLogger("apprise").propagate = False
    service = apprise.Apprise(asset=apprise.AppriseAsset(app_id="Gatepost", async_mode=False))
    try:
        return service if service.add(url) else None
    except Exception:  # each plugin parses its own
        return None


def send(service: Any, title: str, body: str) -> str:
    """What went wrong, or nothing."""
    complaints, logger = _Complaints(), logging.getLogger("apprise")
    _listener.set(complaints)
    logger.addHandler(complaints)
    try:
        if service.notify(title=title, body=body, body_format="text"):
            return ""
    except Exception as error:
        return f"Apprise failed with {type(error).__name__}"
    if status := re.search(r"error=(\d{3})\b", complaints.text):
        return f"the service answered with status {status[1]}"
    if "connection error" in complaints.text.lower():
        return "the service could not be reached, or did not answer"
    return "the service did not take it"


class _Complaints(logging.Handler):
    """Those about one attempt."""

    def __init__(self) -> None:
        super().__init__(logging.WARNING)
        self.text = ""

    def emit(self, record: logging.LogRecord) -> None:
        if _listener.get(None) is self:
            self.text += f"{record.getMessage()}\n"
