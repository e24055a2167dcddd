"""Fetching the team's policy, and telling the server which version this machine runs."""

from __future__ import annotations

import os
import time
from contextlib import suppress
from hashlib import sha256
from typing import TYPE_CHECKING

from gatepost import __version__
from gatepost.core.errors import PolicyError
from gatepost.core.files import replace_privately
from gatepost.gate.team.server import Server, ServerError
from gatepost.policy.published import as_copy, copy_path, layer_of, read_copy, spare_path
from gatepost.policy.settings import Published

if TYPE_CHECKING:
    from gatepost.gate.context import GateContext
    from gatepost.gate.team.wire import HeldPolicy

SECONDS_BETWEEN_FETCHES = 5
_SECONDS_FOR_A_CALL = 2
_SECONDS_AFTER_A_FAILURE = 60  # in which no call waits for the server again


def refresh(cache: str, server: Server) -> Published:
    """Raises ServerError, or PolicyError if the answer cannot be kept."""
    held = None
    with suppress(PolicyError):
        held = read_copy(cache, server.url)
    try:
        published = _ask(server, held)
    except ServerError:
        with suppress(OSError):
            replace_privately(_failure_mark(cache, server.url), b"")
        raise
    if published != held:
        _keep(cache, published)
        if published.version:
            with suppress(ServerError):  # or else it learns at the next refresh what runs here
                _ask(server, published)
    return published


def fetch_first(context: GateContext) -> bool:
    """For a machine that was set up by hand, and has no copy yet. Returns whether it now has one."""
    cache = context.locations.cache
    with suppress(ServerError):
        server = Server.of(context).within(_SECONDS_FOR_A_CALL)
        if not _is_younger(_failure_mark(cache, server.url), _SECONDS_AFTER_A_FAILURE):
            refresh(cache, server)
            return True
    return False


def keep_current(context: GateContext) -> bool:
    """For an ephemeral worker, which has no background process. Returns whether its copy has changed."""
    policy, cache = context.known_policy(), context.locations.cache
    if not (policy.team.ephemeral and policy.team.url):
        return False
    with suppress(ServerError, OSError):
        server = Server.of(context).within(_SECONDS_FOR_A_CALL)
        asked = f"{copy_path(cache, server.url)}.asked"
        if policy.awaits_the_teams or not _is_younger(asked, SECONDS_BETWEEN_FETCHES):
            replace_privately(asked, b"")
            return refresh(cache, server) != policy.published
    return False


def _ask(server: Server, held: Published | None) -> Published:
    ours = held or Published(server.url)
    question: HeldPolicy = {
        "machine": os.uname().nodename,
        "software": __version__,
        "version": ours.version,
        "digest": sha256(ours.text.encode()).hexdigest(),
        "problem": _problem(ours),
    }
    try:
        answer = server.send("policy", question)
    except ServerError as error:
        if error.status == 404:  # an older server, which has no policy to give, and takes none away
            return ours
        raise
    match {"text": ours.text} | answer:
        case {"version": 0}:
            return Published(server.url)
        case {"version": int(version), "by": str(by), "time": float(when), "text": str(text)}:
            return Published(server.url, version, by, when, answer.get("needs_passkey") is True, text)
    raise ServerError(f"{server.url} did not answer as a Gatepost server does")


def _problem(published: Published) -> str:
    try:
        layer_of(published)
    except PolicyError as error:
        return str(error)
    return ""


def _keep(cache: str, published: Published) -> None:
    try:
        if not _problem(published):
            replace_privately(spare_path(cache, published.server), as_copy(published))
        replace_privately(copy_path(cache, published.server), as_copy(published))
    except OSError as error:
        raise PolicyError(f"{cache}: the team's policy cannot be kept there: {error.strerror}") from None


def _failure_mark(cache: str, url: str) -> str:
    return f"{copy_path(cache, url)}.failed"


def _is_younger(path: str, seconds: float) -> bool:
    try:
        return 0 <= time.time() - os.stat(path).st_mtime < seconds
    except OSError:
        return False
