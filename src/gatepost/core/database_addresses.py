"""Which variables hold a database's address, and the host in one."""

from __future__ import annotations

import re
from collections.abc import Mapping

_VARIABLE = re.compile(
    r"(?:\w+_)?(?:DATABASE|DB|POSTGRES(?:QL)?|PG|MYSQL|MARIADB|MONGO(?:DB)?|MSSQL|DATASOURCE|FLYWAY)"
    r"(?:_(?:TEST|PRISMA|DIRECT))?_?(?:URL|URI|DSN|HOST|HOSTNAME|CONNECTION_STRING)(?:_TEST|_NON_POOLING)?"
    r"|DIRECT_URL|GOOSE_DBSTRING"
)
# Such a variable is kept beside the one in use, for some other day.
_SPARE = re.compile(r"(?:^|_)(?:PROD|PRODUCTION|STAGING|LIVE|REMOTE|REPLICA|READONLY|LEGACY|OLD|BACKUP)_")
_ENDINGS = ("URL", "URI", "DSN", "HOST", "HOSTNAME", "STRING", "TEST", "POOLING")
_URL = re.compile(r"(?s)([\w:+.-]+)://(?:.*@)?(\[[^\]/]*\]|[^/:?#;,]*)(:\d+)?[^/?#;]*(/[\w./-]*)?")
_KEYWORD = re.compile(r"(?i)(?:(?:^|[\s;?&])(?:host|server|data source)=(?:tcp:)?|@tcp\()([^\s;&,:)]+)")
_IN_A_FILE = ("sqlite", "file", "duckdb", "jdbc:h2", "jdbc:sqlite", "pglite")


def is_address_variable(name: str) -> bool:
    return name.endswith(_ENDINGS) and bool(_VARIABLE.fullmatch(name)) and not _SPARE.search(name)


def host_of(address: str) -> str:
    """From a URL, a list of keywords or a bare name. Nothing for a file or a socket."""
    address = address.strip("\"' \r")  # as `xargs` or `source` may leave it
    if address.startswith(_IN_A_FILE) and ":" in address:
        return ""
    if keyword := _KEYWORD.search(address):
        host = keyword[1]
    elif url := _URL.match(address):
        host = url[2]
    elif any(mark in address for mark in "/=@ ") or address.endswith((".db", ".sqlite", ".sqlite3")):
        host = ""
    else:
        host = re.sub(r"(?<!:):\d+$", "", address)
    return "" if host.startswith(("/", "%", ":memory")) else host.lower()


def addresses_in(environ: Mapping[str, str]) -> dict[str, str]:
    """Each without its user, password and options."""
    return {name: _without_credentials(environ[name]) for name in environ if is_address_variable(name)}


def _without_credentials(address: str) -> str:
    if url := _URL.match(address):
        return f"{url[1]}://{host_of(address)}{url[3] or ''}{url[4] or ''}"
    return host_of(address)
