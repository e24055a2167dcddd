"""One HTTP request, bounded in size and in total time."""

from __future__ import annotations

import json
import queue
import threading
import time
from collections.abc import Mapping
from typing import NamedTuple

from gatepost import __version__
from gatepost.core.errors import NoAnswer

MAX_BYTES = 256 << 10
_HEADERS = {"Content-Type": "application/json", "User-Agent": f"gatepost/{__version__}"}
_TOO_LATE = "no answer in time"


class Response(NamedTuple):
    status: int
    body: bytes


def post(
    url: str, headers: Mapping[str, str], body: object, deadline: float, most: int = MAX_BYTES
) -> Response:
    """`deadline` is on the monotonic clock. Raises NoAnswer."""
    return send(url, headers, json.dumps(body).encode(), deadline, most)


def send(url: str, headers: Mapping[str, str], data: bytes | None, deadline: float, most: int) -> Response:
    """As `post`. With no `data`, it is a GET."""
    results: queue.SimpleQueue[Response | NoAnswer] = queue.SimpleQueue()

    def work() -> None:
        try:
            results.put(_exchange(url, {**_HEADERS, **headers}, data, deadline, most))
        except NoAnswer as error:
            results.put(error)

    # A socket's timeout bounds neither a name lookup nor a slow drip, but a thread can be left behind.
    threading.Thread(target=work, daemon=True).start()
    try:
        result = results.get(timeout=max(deadline - time.monotonic(), 0))
    except queue.Empty:
        raise NoAnswer(_TOO_LATE) from None
    if isinstance(result, NoAnswer):
        raise result
    return result


def _exchange(url: str, headers: dict[str, str], data: bytes | None, deadline: float, most: int) -> Response:
    from http.client import HTTPException  # with TLS and mail parsing: a large library that few calls need
    from urllib import request

    # No redirects, which would carry the key, and no proxy for plain HTTP, which could forge a verdict.
    proxies = {scheme: proxy for scheme, proxy in request.getproxies().items() if scheme == "https"}
    opener, body = request.OpenerDirector(), bytearray()
    for handler in (request.ProxyHandler(proxies), request.HTTPHandler(), request.HTTPSHandler()):
        opener.add_handler(handler)
    try:
        timeout = max(deadline - time.monotonic(), 0.001)
        with opener.open(request.Request(url, data, headers), timeout=timeout) as response:
            while chunk := response.read1(MAX_BYTES):
                body += chunk
                if len(body) > most:
                    raise NoAnswer(f"the response is larger than {most >> 10} KiB")
                if time.monotonic() > deadline:
                    raise NoAnswer(_TOO_LATE)
            return Response(response.status, bytes(body))
    except (OSError, HTTPException, ValueError) as error:
        cause = getattr(error, "reason", error)
        raise NoAnswer(_TOO_LATE if isinstance(cause, TimeoutError) else f"no connection: {cause}") from None
