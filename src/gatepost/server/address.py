"""The server's public URL, and the Host and Origin checks that follow from it."""

from __future__ import annotations

import ipaddress
import re
from contextlib import suppress
from typing import NamedTuple

from gatepost.core.errors import GatepostError
from gatepost.core.loopback import is_loopback

_DEFAULT_PORTS = {"http": 80, "https": 443}
_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::([0-9]{1,5}))?")


class Address(NamedTuple):
    scheme: str
    host: str
    port: int

    @property
    def url(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{self.scheme}://{host}" + f":{self.port}" * (self.port != _DEFAULT_PORTS[self.scheme])

    @property
    def is_secure(self) -> bool:
        return self.scheme == "https"

    @property
    def is_ip(self) -> bool:
        with suppress(ValueError):
            return bool(ipaddress.ip_address(self.host))
        return False

    @property
    def passkey_obstacle(self) -> str:
        """Why no browser would use a passkey at this address, or nothing."""
        if self.is_ip:
            return (
                f"Passkeys need a host name, and {self.host} is an IP address. Start the server "
                f"with --url http://localhost:{self.port}, or with the https address of its proxy."
            )
        if not self.is_secure and self.host != "localhost":
            return "Passkeys need https, except on localhost. Put a TLS proxy in front, and give its --url."
        return ""

    @property
    def cookie(self) -> str:
        """Cookies ignore ports, so the name holds it. `__Host-` would forbid the cookie's secret path."""
        return "__Secure-" * self.is_secure + f"gatepost_{self.port}"

    def login_link(self, secret: str) -> str:
        return f"{self.url}/login?token={secret}"

    def accepts_host(self, header: str) -> bool:
        """On any port, since a tunnel may change it. DNS rebinding needs another name."""
        asked = _read(f"http://{header}")
        return asked is not None and (asked.host == self.host or is_loopback(asked.host))

    def accepts_origin(self, origin: str, host_header: str) -> bool:
        sender = _read(origin)
        if sender is None:
            return False
        return sender == self or (is_loopback(sender.host) and sender == _read(f"http://{host_header}"))


def parse_url(url: str) -> Address:
    address = _read(url.removesuffix("/"))
    if address is None:
        raise GatepostError(
            "--url must be a scheme and a host with no path, such as https://gate.example.com"
        )
    return address


def listening_at(host: str, port: int) -> Address:
    reachable = {"0.0.0.0": "127.0.0.1", "::": "::1", "": "127.0.0.1"}.get(host, host)
    return Address("http", reachable.lower(), port)


def check_exposure(host: str, public: Address | None) -> None:
    """Tokens and cookies must not cross a network in the clear."""
    if public and public.is_secure:
        return
    for name in (host, public.host if public else host):
        if not is_loopback(name):
            raise GatepostError(
                f"{name or 'every address'} is not loopback, so credentials would travel in plain HTTP."
                " Put a TLS proxy in front and give --url https://..., or pass --allow-http"
            )


def _read(origin: str) -> Address | None:
    scheme, _, authority = origin.lower().partition("://")
    match = _AUTHORITY.fullmatch(authority)
    if not match or scheme not in _DEFAULT_PORTS:
        return None
    port = int(match[3] or _DEFAULT_PORTS[scheme])
    return Address(scheme, match[1] or match[2], port) if 0 < port < 65536 else None
