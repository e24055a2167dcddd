"""Opens the server's database, accounts and inbox: a team's, or this machine's."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from typing import NamedTuple

from gatepost.core.locations import Locations, locate
from gatepost.policy.load import requires_passkey
from gatepost.server.local import LocalInbox
from gatepost.server.store import TeamInbox
from gatepost.server.store.accounts import Accounts
from gatepost.server.store.database import Database, open_database, open_existing
from gatepost.server.store.passkeys import PasskeyStore


class Backend(NamedTuple):
    database: Database
    accounts: Accounts
    inbox: LocalInbox | TeamInbox
    passkeys: PasskeyStore
    locations: Locations

    def requires_passkey(self) -> bool:
        """A team keeps this in its database, so that all of its processes agree."""
        if isinstance(self.inbox, TeamInbox):
            return self.passkeys.is_required()
        return requires_passkey(self.locations)


@contextmanager
def open_backend(url: str | None, environ: Mapping[str, str], creates: bool = True) -> Iterator[Backend]:
    opener = open_database if creates or not url else open_existing
    with closing(opener(locate(environ).server if url is None else url)) as database:
        inbox = TeamInbox(database) if url else LocalInbox(environ)
        yield Backend(
            database, Accounts(database, is_a_teams=bool(url)), inbox, PasskeyStore(database), locate(environ)
        )
