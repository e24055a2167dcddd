"""The hook's part: it words the news, and hands it to a process of its own."""

from __future__ import annotations

import re

from gatepost.core import background
from gatepost.gate.context import GateContext
from gatepost.gate.notifications import flood
from gatepost.gate.notifications.message import News, compose

SECONDS_TO_DELIVER = 20.0


def dispatch(context: GateContext, news: News) -> None:
    urls = list(dict.fromkeys(context.policy.notify.urls))
    try:
        if not (turn := flood.take_turn(context.locations.cache, news.about, news.session)):
            return
        title, body = compose(news, context.policy, context.project, turn)
        orders = {"urls": urls, "title": title, "body": body, "seconds": SECONDS_TO_DELIVER}
        receipt = {"about": news.about, **({"held_back": turn.held_back} if turn.held_back else {})}
        orders |= {"ledger": context.locations.ledger, "session": news.session, "receipt": receipt}
        background.start("gatepost.gate.notifications.delivery", orders, context.environ)
    except (OSError, ValueError) as error:
        failure = {"ok": False, "seconds": 0, "error": f"the sender could not start: {error}"}
        for url in urls:
            context.ledger.append(
                "notified", news.session, about=news.about, service=service_of(url), **failure
            )


def service_of(url: str) -> str:
    """The scheme. All the rest may be a secret."""
    found = re.match(r"\s*([a-z0-9]{1,24})://", url.lower())
    return found[1] if found else "unknown"
