"""Telling a person, through Apprise, that something waits for them."""

from __future__ import annotations

from gatepost.gate.context import GateContext
from gatepost.gate.notifications import dispatch
from gatepost.gate.notifications.message import Notification


def announce(
    context: GateContext,
    about: str,
    session: str,
    title: str,
    body: str,
    page: str = "/",
    *,
    command: str = "",
) -> None:
    """Never raises, and does not wait for the delivery. Call it outside a transaction.

    `page` is a path in the inbox, and `command` does the same on a terminal; a request's is known.
    """
    try:
        if context.policy.notify.urls:
            dispatch.dispatch(context, Notification(about, session, title, body, page, command))
    except Exception:  # not even its failure could be recorded, and the verdict stands
        return
