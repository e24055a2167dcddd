"""The team's server, as a machine reaches it."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING, NamedTuple
from urllib.parse import urlsplit

from gatepost.core import transport
from gatepost.core.errors import GatepostError, NoAnswer
from gatepost.core.files import read_start
from gatepost.core.loopback import is_loopback
from gatepost.core.text import decode, shorten

if TYPE_CHECKING:
    from gatepost.gate.context import GateContext
    from gatepost.gate.team.wire import Json

TOKEN_VARIABLE = "GATEPOST_TOKEN"
MAX_BODY = 8 << 20
MAX_ROWS = 1000
SECONDS_BETWEEN_SIGNS = 3  # that a hook is still waiting
LONGEST_WAIT = 25
SECONDS_TO_ANSWER = 4
_LARGEST_ANSWER = 8 << 20


class ServerError(GatepostError):
    """`status` is 0 if there was no answer."""

    def __init__(self, message: str, status: int = 0) -> None:
        super().__init__(message)
        self.status = status

    @property
    def is_final(self) -> bool:
        """The server has read the message, and would refuse it again."""
        return self.status in (400, 404, 409, 413, 422)

    @property
    def is_about_the_token(self) -> bool:
        return self.status in (401, 403)


class Server(NamedTuple):
    url: str
    token: str
    deadline: float = float("inf")  # for all messages together, on the monotonic clock

    @staticmethod
    def of(context: GateContext) -> Server:
        team = context.known_policy().team  # a policy that cannot be used is mended from there
        token = find_token(context.environ, context.locations.team_token)
        return Server(checked_url(team.url, team.allow_http), token)

    def within(self, seconds: float) -> Server:
        return self._replace(deadline=time.monotonic() + seconds)

    def send(self, route: str, message: Mapping[str, object], patience: float = 0) -> Json:
        if not self.token or not (self.token.isascii() and self.token.isprintable()):
            problem = f"there is no usable agent token: run `gatepost join`, or set {TOKEN_VARIABLE}"
            raise ServerError(problem, 401)
        if time.monotonic() >= self.deadline:
            raise ServerError(f"{self.url} did not answer in time")
        address, headers = f"{self.url}/api/agent/{route}", {"Authorization": f"Bearer {self.token}"}
        deadline = min(time.monotonic() + SECONDS_TO_ANSWER + patience, self.deadline)
        try:
            status, body = transport.post(address, headers, message, deadline, _LARGEST_ANSWER)
        except NoAnswer as error:
            raise ServerError(f"{self.url} cannot be reached: {error}") from None
        try:
            answer = json.loads(body)
        except ValueError:
            answer = None
        if not isinstance(answer, dict):  # a proxy's page, or another site: never a final word
            raise ServerError(f"{self.url} answered {status}, and not as a Gatepost server does")
        if status != 200:
            raise ServerError(
                f"{self.url} answered {status}: {shorten(str(answer.get('error')), 200)}", status
            )
        return answer


def checked_url(url: str, allows_http: bool) -> str:
    if exposes_a_token(url) and not allows_http:
        raise ServerError(f"{url} would expose the token: use https, or set team.allow_http")
    return url.rstrip("/")


def exposes_a_token(url: str) -> bool:
    return url.startswith("http:") and not _is_loopback(url)


def _is_loopback(url: str) -> bool:
    try:
        return is_loopback(urlsplit(url).hostname or "")
    except ValueError:
        return False


def find_token(environ: Mapping[str, str], path: str) -> str:
    try:
        return (environ.get(TOKEN_VARIABLE) or decode(read_start(path, 4096))).strip()
    except (OSError, ValueError):
        return ""
