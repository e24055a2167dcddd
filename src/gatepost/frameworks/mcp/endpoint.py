"""One HTTP exchange with a remote server, and whether a request that failed may have been acted on."""

from __future__ import annotations

from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager

import httpx2

from gatepost import __version__
from gatepost.core.errors import GatepostError
from gatepost.core.loopback import is_loopback
from gatepost.core.redact import redact
from gatepost.core.text import shorten, visible
from gatepost.frameworks.mcp.headers import Headers, UserHeaders
from gatepost.frameworks.mcp.peers import Unanswered
from gatepost.frameworks.mcp.pipes import MAX_LINE

JSON, EVENTS = "application/json", "text/event-stream"
_MOST_REDIRECTS = 5
_KEEP_THE_METHOD = (307, 308)
_BEFORE_SENDING = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
# A tool may take any time, and how long to wait for it is the client's choice.
_TIMEOUT = httpx2.Timeout(None, connect=8)
# Servers close idle connections after as little as 5 seconds. A call that met that would be left unknown.
_LIMITS = httpx2.Limits(max_connections=None, keepalive_expiry=2)


class Endpoint:
    def __init__(self, url: str, headers: UserHeaders, allow_http: bool) -> None:
        self._url, self._headers = _checked(url, allow_http), headers
        self.name = f"the MCP server at {_origin(self._url)}"  # the rest of a URL may be a secret
        headers.read()
        try:
            # With a transport of its own, the client passes over the environment's proxies.
            direct = httpx2.AsyncHTTPTransport(limits=_LIMITS) if is_loopback(self._url.host) else None
            self._client = httpx2.AsyncClient(
                headers={"user-agent": f"gatepost/{__version__}", "accept": f"{JSON}, {EVENTS}"},
                timeout=_TIMEOUT,
                limits=_LIMITS,
                transport=direct,
            )
        except (OSError, ValueError, ImportError, httpx2.InvalidURL) as error:
            raise GatepostError(
                redact(f"cannot use the environment's proxy or certificates: {error}")
            ) from None

    async def close(self) -> None:
        await self._client.aclose()

    @asynccontextmanager
    async def exchange(
        self, method: str, headers: Headers, body: bytes = b""
    ) -> AsyncIterator[httpx2.Response]:
        """Raises Unanswered, also for what breaks while the response is read."""
        try:
            headers = self._headers.read() | headers | ({"content-type": JSON} if body else {})
        except GatepostError as error:
            raise Unanswered(str(error), may_have_run=False) from None
        try:
            async with aclosing(await self._send(method, headers, body)) as response:
                yield response
        except _BEFORE_SENDING as error:
            raise self.failure(f"cannot be reached ({_cause(error)})", may_have_run=False) from None
        except httpx2.HTTPError as error:
            raise self.failure(f"broke off ({_cause(error)})", may_have_run=True) from None

    async def _send(self, method: str, headers: Headers, body: bytes) -> httpx2.Response:
        """Follows redirects only within the origin: no other is meant to see credentials or calls."""
        url, redirects = self._url, 0
        while True:
            request = self._client.build_request(method, url, headers=headers, content=body)
            response = await self._client.send(request, stream=True)
            onward = response.next_request if response.status_code in _KEEP_THE_METHOD else None
            if not onward or _origin(onward.url) != _origin(url) or redirects == _MOST_REDIRECTS:
                if response.is_success:
                    self._url = url  # so that a call goes straight there
                return response
            await response.aclose()
            url, redirects = onward.url.copy_with(userinfo=b""), redirects + 1

    async def read(self, response: httpx2.Response) -> bytes:
        body = bytearray()
        async for chunk in response.aiter_bytes():
            body += chunk
            if len(body) > MAX_LINE:
                raise self.failure(f"sent more than {MAX_LINE >> 20} MiB at once", may_have_run=True)
        return bytes(body)

    def refusal(self, response: httpx2.Response, its_words: str = "") -> Unanswered:
        """For a status that is no success. After a 5xx, a 302 or a 303, the work may have been done."""
        status = response.status_code
        what = f"answered {status} {httpx2.codes.get_reason_phrase(status)}".rstrip()
        if its_words:
            what += f": {shorten(redact(its_words), 300)}"
        if status in (401, 403):
            what += ". Check the credential in --bearer-env, --header-env or --header-file"
        elif onward := response.next_request:
            what += (
                f". The redirect to {_origin(onward.url)} is not followed: give the final address as --url"
            )
        return self.failure(
            what, may_have_run=not (400 <= status < 500 or status in (301, *_KEEP_THE_METHOD))
        )

    def failure(self, what: str, *, may_have_run: bool) -> Unanswered:
        return Unanswered(visible(redact(f"{self.name} {what}")), may_have_run=may_have_run)


def has_events(response: httpx2.Response) -> bool:
    return response.is_success and response.headers.get("content-type", "").lower().startswith(EVENTS)


def _checked(text: str, allow_http: bool) -> httpx2.URL:
    try:
        url = httpx2.URL(text)
        is_valid = url.scheme in ("http", "https") and url.host and 0 <= (url.port or 0) < 65536
    except (httpx2.InvalidURL, ValueError):
        is_valid = False
    if not is_valid:
        raise GatepostError("--url needs an address such as https://example.com/mcp")
    if url.userinfo:
        raise GatepostError("--url may not hold a name or password. Use --header-env or --header-file")
    if url.scheme == "http" and not (allow_http or is_loopback(url.host)):
        raise GatepostError(
            f"{url.host} is not loopback, so calls and credentials would travel in plain HTTP. "
            "Use https, or --allow-http on a network that is already encrypted"
        )
    return url


def _origin(url: httpx2.URL) -> str:
    return f"{url.scheme}://{url.netloc.decode()}"


def _cause(error: httpx2.HTTPError) -> str:
    return str(error).rstrip(".") or type(error).__name__
