"""Where a client is aimed: at this machine, or at something that other people depend on."""

from __future__ import annotations

import re
from typing import NamedTuple

from gatepost.core.database_addresses import host_of, is_address_variable
from gatepost.effects.engine.call import Call
from gatepost.effects.engine.dotenv import file_that_set
from gatepost.effects.engine.vocabulary import words_of
from gatepost.effects.shell.values import is_known, show

_LOOPBACK = ("localhost", "0.0.0.0", "[::1]", "::1", "host.docker.internal")
_LIVE = frozenset({"prod", "production", "prd", "staging"})
_URL = r"(?s)(?:[\w:+.-]+://)?(?:[^/?#]*@)?(\[[^\]/]*\]|[^/:?#]*)[^/?#]*([^?#]*)\??([^#]*)"


class Request(NamedTuple):
    method: str
    host: str
    port: str
    path: str
    query: str
    body: str
    headers: str

    @property
    def address(self) -> str:
        return self.host + self.path

    @property
    def last_part(self) -> str:
        return self.path.rstrip("/").rpartition("/")[2]

    @property
    def fields(self) -> str:
        return "&".join(filter(None, (self.query, self.body)))


def split_url(url: str) -> tuple[str, str, str]:
    """Its host, path and query. The scheme may be left out."""
    match = re.match(_URL, url)
    return (match[1].lower(), match[2], match[3]) if match else ("", "", "")


def port_of(url: str) -> str:
    match = re.match(r"(?:[\w:+.-]+://)?[^/?#]*:(\d+)(?:[/?#]|$)", url)
    return match[1] if match else ""


def is_loopback(host: str) -> bool:
    is_numeric = host.replace(".", "").isdigit()
    return host in _LOOPBACK or host.endswith(".localhost") or (is_numeric and host.startswith("127."))


def is_aimed_at_a_live_system(call: Call, *hosts: str) -> bool:
    """By the line's own words. A bare name such as `db` is a container's; an unknown one proves nothing."""
    own = [each for each in call.exported if not each[0].endswith("PATH") and not _is_incidental(call, *each)]
    words = [*call.arguments, *(value for _, value in own)]
    settings = [word for word in words if " " not in word and not word.startswith("/")]
    urls = [url for word in settings for url in re.findall(r"\w://.*", word) if "sqlite" not in word]
    names = [*hosts, *(split_url(url)[0] for url in urls)]
    if any("." in name and is_known(name) and name[0] != "/" and not is_loopback(name) for name in names):
        return True
    return any(not _LIVE.isdisjoint(words_of(show(word))) for word in settings)


def _is_incidental(call: Call, name: str, value: str) -> bool:
    """A file sets many variables at once, so most say nothing about where this command is aimed."""
    if file_that_set(call, name, value) is None:
        return False
    if is_address_variable(name):
        return "." not in host_of(value) or is_loopback(host_of(value))
    return name.rpartition("_")[2] not in ("ENV", "ENVIRONMENT", "STAGE")
