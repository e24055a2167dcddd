"""Opens the server's database, accounts and inbox: a team's, or this machine's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import NamedTuple

from gatepost.core.locations import locate
from gatepost.server.local import LocalInbox
from gatepost.server.store import TeamInbox
from gatepost.server.store.accounts import Accounts
from gatepost.server.store.database import Database, open_database


class Backend(NamedTuple):
    database: Database
    accounts: Accounts
    inbox: LocalInbox | TeamInbox


@contextmanager
def open_backend(url: str | None, environ: Mapping[str, str]) -> Iterator[Backend]:
    with closing(open_database(locate(environ).server if url is None else url)) as database:
        yield Backend(database, Accounts(database), TeamInbox(database) if url else LocalInbox(environ))
