"""The hook's part: it words the notification, and hands it to a process of its own."""

from __future__ import annotations

import re

from gatepost.core import background
from gatepost.gate.context import GateContext
from gatepost.gate.notifications import flood
from gatepost.gate.notifications.address import inbox_address
from gatepost.gate.notifications.message import Notification, compose
from gatepost.storage.ledger.receipts import Notified

SECONDS_TO_DELIVER = 20.0


def dispatch(context: GateContext, notification: Notification) -> None:
    urls = list(dict.fromkeys(context.policy.notify.urls))
    try:
        if not (turn := flood.take_turn(context.locations.cache, notification.about, notification.session)):
            return
        inbox = inbox_address(context.policy, context.locations)
        title, body = compose(notification, context.policy, context.project, turn, inbox)
        orders = {"urls": urls, "title": title, "body": body, "seconds": SECONDS_TO_DELIVER}
        orders |= {"ledger": context.locations.ledger, "session": notification.session}
        orders |= {"about": notification.about, "held_back": turn.held_back}
        background.start("gatepost.gate.notifications.delivery", orders, context.environ)
    except (OSError, ValueError) as error:
        problem = f"the sender could not start: {error}"
        for url in urls:
            context.ledger.record(
                notification.session, Notified(notification.about, service_of(url), False, 0, problem)
            )


def service_of(url: str) -> str:
    """The scheme. All the rest may be a secret."""
    found = re.match(r"\s*([a-z0-9]{1,24})://", url.lower())
    return found[1] if found else "unknown"
