"""The one background process that carries a machine's receipts to the server, and answers back."""

from __future__ import annotations

import os
import time
from collections.abc import Mapping

from gatepost.ledger import Ledger
from gatepost.team import forwarding, news, outbox
from gatepost.team.duty import take_duty
from gatepost.team.server import Server, ServerError

_SECONDS_BETWEEN_ROUNDS = 1
_SECONDS_IDLE = 30
_SECONDS_OF_PATIENCE = 900  # with a server that is down, or a person who has yet to answer
_LONGEST_BACK_OFF = 15


def main(orders: Mapping[str, str]) -> None:
    path, server = orders["ledger"], Server(orders["url"], orders["token"])
    while os.path.exists(path) and (duty := take_duty(path, server.url)) is not None:
        with Ledger(path) as ledger:
            try:
                seen = _work(ledger, server)
            finally:
                os.close(duty)
            # A hook that found us on duty a moment ago started nobody.
            if ledger.last_seq() == seen:
                return


def _work(ledger: Ledger, server: Server) -> int:
    """Until nothing has happened for a while. Returns the last row that it saw."""
    held: int | None = None
    seen, active, delay = -1, time.monotonic(), 0.0
    while os.path.exists(ledger.path):
        if (newest := ledger.last_seq()) != seen:
            seen, active = newest, time.monotonic()
        try:
            outbox.deliver(ledger, server)
            held = forwarding.forward(ledger, server, held)
            has_more, delay = news.hear(ledger, server), _SECONDS_BETWEEN_ROUNDS
        except ServerError as error:
            if error.status == 401:  # the next call brings whatever token there is by then
                break
            held, has_more, delay = None, not error.is_final, min(2 * delay + 1, _LONGEST_BACK_OFF)
        if time.monotonic() - active > (_SECONDS_OF_PATIENCE if has_more else _SECONDS_IDLE):
            break
        time.sleep(delay)
    return seen
