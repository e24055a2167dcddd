"""The ledger's tables, as a list of migrations."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress

from gatepost.storage.ledger import upgrades
from gatepost.storage.ledger.database import Database, LedgerError, Transaction

Change = str | Callable[[Database], None]
_REFUSE = "BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END"

# A file's `user_version` counts the migrations it has had. Add at the end; never edit a released one.
MIGRATIONS: list[tuple[Change, ...]] = [
    (
        # The anchor stands for the row before the first, so that a chain can begin after a pruned one.
        "CREATE TABLE chain (id TEXT NOT NULL, anchor_seq INTEGER NOT NULL, anchor_hash TEXT NOT NULL)",
        "INSERT INTO chain VALUES (lower(hex(randomblob(16))), 0, hex(zeroblob(32)))",
        f"CREATE TRIGGER chain_no_insert BEFORE INSERT ON chain {_REFUSE}",
        f"CREATE TRIGGER chain_no_update BEFORE UPDATE ON chain {_REFUSE}",
        f"CREATE TRIGGER chain_no_delete BEFORE DELETE ON chain {_REFUSE}",
        # AUTOINCREMENT remembers the highest number used, which gives away rows cut from the end.
        """CREATE TABLE receipts (
            seq INTEGER PRIMARY KEY AUTOINCREMENT,
            time TEXT NOT NULL,
            session TEXT NOT NULL,
            event TEXT NOT NULL,
            fields TEXT NOT NULL,
            hash TEXT NOT NULL
        )""",
        "CREATE INDEX receipts_by_session ON receipts (session)",
        f"CREATE TRIGGER receipts_no_update BEFORE UPDATE ON receipts {_REFUSE}",
        f"CREATE TRIGGER receipts_no_delete BEFORE DELETE ON receipts {_REFUSE}",
        # INSERT OR REPLACE removes a row without firing the delete trigger.
        f"""CREATE TRIGGER receipts_no_replace BEFORE INSERT ON receipts
            WHEN NEW.seq <= (SELECT max(seq) FROM receipts) {_REFUSE}""",
        # A blob, because a path need not be valid UTF-8.
        "CREATE TABLE sessions (session TEXT PRIMARY KEY, project BLOB NOT NULL) WITHOUT ROWID",
        # The rest is state, outside the chain. Times are Unix seconds, and a `body` is JSON.
        """CREATE TABLE requests (
            id TEXT PRIMARY KEY,
            state TEXT NOT NULL,
            digest TEXT NOT NULL,
            session TEXT NOT NULL,
            changed REAL NOT NULL,
            expires REAL NOT NULL,
            reason TEXT NOT NULL,
            body TEXT NOT NULL
        )""",
        "CREATE INDEX requests_by_digest ON requests (digest)",
        "CREATE INDEX requests_by_state ON requests (state, session)",
        "CREATE TABLE grants (id TEXT PRIMARY KEY, expires REAL NOT NULL, body TEXT NOT NULL)",
        "CREATE TABLE notices (session TEXT NOT NULL, request TEXT NOT NULL, text TEXT NOT NULL)",
        "CREATE TABLE trusted (project TEXT PRIMARY KEY, digest TEXT NOT NULL)",
        "CREATE TABLE tasks (task TEXT PRIMARY KEY, session TEXT, call_id TEXT, expires REAL NOT NULL)",
        """CREATE TABLE outer_calls (
            session TEXT, call_id TEXT, expires REAL NOT NULL, effects TEXT, PRIMARY KEY (session, call_id)
        )""",
        "CREATE TABLE echoes (key TEXT PRIMARY KEY, entries TEXT, expires REAL NOT NULL, reply TEXT)",
        "CREATE TABLE pauses (session TEXT PRIMARY KEY, token TEXT NOT NULL, reason TEXT, summary TEXT)",
        "CREATE TABLE memories (session TEXT PRIMARY KEY, body TEXT NOT NULL)",
    ),
    # The sessions whose tests have a baseline. A tool call looks here, and never opens their store.
    ("CREATE TABLE guarded (session TEXT PRIMARY KEY) WITHOUT ROWID",),
    (
        """CREATE TABLE executions (
            key TEXT PRIMARY KEY, session TEXT, summary TEXT, pid INTEGER, began REAL, status TEXT, value TEXT
        )""",
        "CREATE INDEX executions_with_results ON executions (began) WHERE value IS NOT NULL",
        "CREATE INDEX executions_unfinished ON executions (began) WHERE status IS NULL",
        """CREATE TABLE first_requests (
            session TEXT, call_id TEXT, request TEXT, PRIMARY KEY (session, call_id)
        )""",
    ),
    # Messages for a team's server, until it has them.
    ("CREATE TABLE outbox (id INTEGER PRIMARY KEY AUTOINCREMENT, server TEXT, route TEXT, body TEXT)",),
    (
        "ALTER TABLE executions ADD COLUMN call_id TEXT",
        # Before this, a key went by the `repr` of what is not JSON.
        "ALTER TABLE executions ADD COLUMN is_by_value INTEGER NOT NULL DEFAULT 0",
        "ALTER TABLE pauses ADD COLUMN cause TEXT NOT NULL DEFAULT ''",
        "CREATE INDEX executions_by_id ON executions (session, call_id)",
        upgrades.give_executions_ids,
        upgrades.give_requests_owners,
    ),
    (
        """CREATE TABLE allowances (
            seq INTEGER PRIMARY KEY AUTOINCREMENT, time REAL, session TEXT, call_id TEXT, body TEXT
        )""",
    ),
    (
        # The calls with each verdict in the rows up to `seq`.
        "CREATE TABLE tally (seq INTEGER, allow INTEGER, ask INTEGER, deny INTEGER)",
        "INSERT INTO tally VALUES (0, 0, 0, 0)",
    ),
    (
        "CREATE TABLE reservations (budget TEXT, session TEXT, time REAL, amount INTEGER, claim TEXT)",
        "CREATE INDEX reservations_by_time ON reservations (budget, time, amount)",
        "CREATE INDEX reservations_by_session ON reservations (budget, session, amount)",
    ),
    (
        "CREATE INDEX receipts_by_time ON receipts (time)",
        """CREATE INDEX receipts_by_request ON receipts (
            CASE WHEN json_valid(fields) THEN json_extract(fields, '$.request') END, event
        ) WHERE event = 'requested' OR event = 'answered'""",
    ),
]


def migrate(database: Database) -> None:
    """Brings the file up to date. One that already is costs a single read and no lock."""
    if not (pending := _pending(database)):
        return
    if pending == MIGRATIONS:
        with suppress(LedgerError):  # another process is making the file too
            make_shrinkable(database.execute)
    with Transaction(database):
        # Asked again under the lock, since another process may have got here first.
        for migration in _pending(database):
            for statement in migration:
                database.execute(statement) if isinstance(statement, str) else statement(database)
        database.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")


def make_shrinkable(execute: Callable[[str], object]) -> None:
    """Lets a prune give space back in small steps. It rewrites the file, under the write lock."""
    execute("PRAGMA auto_vacuum = INCREMENTAL")
    execute("VACUUM")


def _pending(database: Database) -> list[tuple[Change, ...]]:
    [(version,)] = database.execute("PRAGMA user_version")
    if version > len(MIGRATIONS):
        raise LedgerError(
            database.path,
            f"its schema version, {version}, is newer than this Gatepost knows. Upgrade Gatepost.",
        )
    return MIGRATIONS[version:]
