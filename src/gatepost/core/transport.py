"""One HTTP POST, bounded in size and in total time."""

from __future__ import annotations

import json
import queue
import threading
import time
import urllib.request
from collections.abc import Mapping
from http.client import HTTPException

from gatepost import __version__
from gatepost.core.errors import NoAnswer
from gatepost.core.lean import NamedTuple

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
    results: queue.SimpleQueue[Response | NoAnswer] = queue.SimpleQueue()

    def work() -> None:
        try:
            request = urllib.request.Request(url, json.dumps(body).encode(), {**_HEADERS, **headers})
            results.put(_exchange(request, deadline, most))
        except NoAnswer as error:
            results.put(error)
        except (OSError, HTTPException, ValueError) as error:
            cause = getattr(error, "reason", error)
            results.put(NoAnswer(_TOO_LATE if isinstance(cause, TimeoutError) else f"no connection: {cause}"))

    # A socket's timeout bounds neither a name lookup nor a slow drip, but a thread can be left behind.
    threading.Thread(target=work, daemon=True).start()
    try:
        result = results.get(timeout=max(deadline - time.monotonic(), 0))
    except queue.Empty:
        raise NoAnswer(_TOO_LATE) from None
    if isinstance(result, NoAnswer):
        raise result
    return result


def _exchange(request: urllib.request.Request, deadline: float, most: int) -> Response:
    body = bytearray()
    with _opener().open(request, timeout=max(deadline - time.monotonic(), 0.001)) as response:
        while chunk := response.read1(MAX_BYTES):
            body += chunk
            if len(body) > most:
                raise NoAnswer(f"the response is larger than {most >> 10} KiB")
            if time.monotonic() > deadline:
                raise NoAnswer(_TOO_LATE)
        return Response(response.status, bytes(body))


def _opener() -> urllib.request.OpenerDirector:
    """No redirects, which would carry the key, and no proxy for plain HTTP, which could forge a verdict."""
    proxies = {scheme: proxy for scheme, proxy in urllib.request.getproxies().items() if scheme == "https"}
    opener = urllib.request.OpenerDirector()
    opener.add_handler(urllib.request.ProxyHandler(proxies))
    opener.add_handler(urllib.request.HTTPHandler())
    opener.add_handler(urllib.request.HTTPSHandler())
    return opener
