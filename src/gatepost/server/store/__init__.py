"""A team's requests and receipts, on SQLite or PostgreSQL."""

from gatepost.server.store.database import Database, open_database, open_existing
from gatepost.server.store.team_inbox import TeamInbox

__all__ = ["Database", "TeamInbox", "open_database", "open_existing"]
