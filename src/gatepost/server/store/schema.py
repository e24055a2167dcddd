"""The server's tables. A released migration never changes: add another."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence

from gatepost.core.digest import digest_of
from gatepost.core.errors import GatepostError
from gatepost.server.store.driver import Transaction

Change = str | Callable[[Transaction], None]

# A `session_key` is `key_of(session)`. `{serial}` is a primary key that counts up.
_FIRST = [
    """CREATE TABLE credentials (hash TEXT PRIMARY KEY, kind TEXT, name TEXT, created DOUBLE PRECISION,
        expires DOUBLE PRECISION NULL, revoked DOUBLE PRECISION NULL)""",
    "CREATE INDEX credentials_by_name ON credentials (name)",
    "CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE requests (id TEXT PRIMARY KEY, agent TEXT NOT NULL, state TEXT NOT NULL,
        digest TEXT NOT NULL, filed DOUBLE PRECISION NOT NULL, changed DOUBLE PRECISION NOT NULL,
        expires DOUBLE PRECISION NOT NULL, reason TEXT NOT NULL, answered_by TEXT NOT NULL,
        filing TEXT NOT NULL)""",
    "CREATE INDEX requests_by_call ON requests (agent, digest, state)",
    "CREATE INDEX requests_by_state ON requests (state, expires)",
    "CREATE INDEX requests_by_time ON requests (changed)",
    """CREATE TABLE joins (agent TEXT NOT NULL, id TEXT NOT NULL, request TEXT NOT NULL,
        PRIMARY KEY (agent, id))""",
    """CREATE TABLE grants (id TEXT PRIMARY KEY, agent TEXT NOT NULL, project TEXT, session TEXT,
        scopes TEXT NOT NULL, expires DOUBLE PRECISION NOT NULL, granted_by TEXT NOT NULL)""",
    "CREATE INDEX grants_by_agent ON grants (agent)",
    """CREATE TABLE claims (agent TEXT NOT NULL, id TEXT NOT NULL, digest TEXT NOT NULL,
        answer TEXT NOT NULL, PRIMARY KEY (agent, id))""",
    """CREATE TABLE executions (key TEXT PRIMARY KEY, agent TEXT NOT NULL, status TEXT, value TEXT,
        ended DOUBLE PRECISION)""",
    "CREATE INDEX executions_with_values ON executions (ended) WHERE value IS NOT NULL",
    """CREATE TABLE chains (number {serial}, agent TEXT NOT NULL, id TEXT NOT NULL, machine TEXT NOT NULL,
        anchor_seq BIGINT NOT NULL, anchor_hash TEXT NOT NULL, seq BIGINT NOT NULL, head TEXT NOT NULL,
        problem TEXT, UNIQUE (agent, id))""",
    # `about` is the agent on whose timeline the row belongs, which for the server's own rows is another.
    """CREATE TABLE receipts (position {serial}, chain BIGINT NOT NULL, about TEXT NOT NULL,
        session_key TEXT NOT NULL, seq BIGINT NOT NULL, time TEXT NOT NULL, session TEXT NOT NULL,
        event TEXT NOT NULL, fields TEXT NOT NULL, hash TEXT NOT NULL, UNIQUE (chain, seq))""",
    "CREATE INDEX receipts_by_session ON receipts (session_key, position)",
    "CREATE INDEX receipts_by_agent ON receipts (about, position)",
    "CREATE INDEX receipts_by_event ON receipts (event, position)",
    # One row for each chain that a session appears in, so that chains share no lock.
    """CREATE TABLE sessions (agent TEXT NOT NULL, session_key TEXT NOT NULL, chain BIGINT NOT NULL,
        session TEXT NOT NULL, host TEXT, project TEXT, last_seen DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (agent, session_key, chain))""",
    "CREATE INDEX sessions_by_time ON sessions (last_seen)",
    """CREATE TABLE pauses (token TEXT PRIMARY KEY, agent TEXT NOT NULL, session_key TEXT NOT NULL,
        chain BIGINT NOT NULL, reason TEXT NOT NULL, summary TEXT NOT NULL, resumed_by TEXT)""",
    "CREATE INDEX pauses_in_force ON pauses (agent, session_key) WHERE resumed_by IS NULL",
]
_FIRST_ON_SQLITE = [
    "CREATE TABLE signals (topic TEXT PRIMARY KEY, number INTEGER NOT NULL UNIQUE)",
    *(
        f"""CREATE TRIGGER receipts_never_{change} BEFORE {change} ON receipts
            BEGIN SELECT RAISE(ABORT, 'receipts are append-only'); END"""
        for change in ("update", "delete")
    ),
]
_FIRST_ON_POSTGRESQL = [
    """CREATE FUNCTION refuse_change() RETURNS trigger LANGUAGE plpgsql
        AS $$ BEGIN RAISE EXCEPTION 'receipts are append-only'; END $$""",
    """CREATE TRIGGER receipts_never_change BEFORE UPDATE OR DELETE OR TRUNCATE ON receipts
        FOR EACH STATEMENT EXECUTE FUNCTION refuse_change()""",
]
_PASSKEYS = [
    """CREATE TABLE passkeys (id TEXT PRIMARY KEY, name TEXT NOT NULL, label TEXT NOT NULL,
        credential TEXT NOT NULL, public_key TEXT NOT NULL, origin TEXT NOT NULL,
        created DOUBLE PRECISION NOT NULL, sign_count BIGINT NOT NULL, is_confirmed BOOLEAN NOT NULL,
        removed DOUBLE PRECISION NULL)""",
    """CREATE TABLE challenges (challenge TEXT PRIMARY KEY, nonce TEXT NOT NULL,
        expires DOUBLE PRECISION NOT NULL)""",
]
_WAITS = [
    """CREATE TABLE waits (request TEXT PRIMARY KEY, ends DOUBLE PRECISION NOT NULL,
        lapses DOUBLE PRECISION NOT NULL)"""
]
# Counts for each chain, so that chains share no lock. The trigger comes before the count of earlier rows,
# since making it holds off other writers.
_VERDICTS = """CREATE TABLE verdicts (chain BIGINT NOT NULL, verdict TEXT NOT NULL, calls BIGINT NOT NULL,
    PRIMARY KEY (chain, verdict))"""
_COUNT_VERDICTS = """INSERT INTO verdicts SELECT chain, verdict, count(*)
    FROM (SELECT chain, {verdict} AS verdict FROM {rows} WHERE event = 'decided') AS decided
    WHERE verdict IN ('allow', 'ask', 'deny') GROUP BY chain, verdict
    ON CONFLICT (chain, verdict) DO UPDATE SET calls = verdicts.calls + excluded.calls"""
_SQLITE_VERDICT = "CASE WHEN json_valid(fields) THEN json_extract(fields, '$.verdict') END"
# A cast to JSON would fail on an escaped NUL. In an agent's text every quote is escaped, and cannot match.
_POSTGRESQL_VERDICT = """split_part(split_part(fields, '"verdict":', 2), '"', 2)"""
_NEW_ROW = "(SELECT NEW.chain AS chain, NEW.event AS event, NEW.fields AS fields)"
_VERDICTS_ON_SQLITE = [
    _VERDICTS,
    f"""CREATE TRIGGER receipts_count_verdicts AFTER INSERT ON receipts WHEN NEW.event = 'decided'
        BEGIN {_COUNT_VERDICTS.format(verdict=_SQLITE_VERDICT, rows=_NEW_ROW)}; END""",
    _COUNT_VERDICTS.format(verdict=_SQLITE_VERDICT, rows="receipts"),
]
_VERDICTS_ON_POSTGRESQL = [
    _VERDICTS,
    f"""CREATE FUNCTION count_verdicts() RETURNS trigger LANGUAGE plpgsql AS $$
        BEGIN {_COUNT_VERDICTS.format(verdict=_POSTGRESQL_VERDICT, rows="fresh")}; RETURN NULL; END $$""",
    """CREATE TRIGGER receipts_count_verdicts AFTER INSERT ON receipts REFERENCING NEW TABLE AS fresh
        FOR EACH STATEMENT EXECUTE FUNCTION count_verdicts()""",
    _COUNT_VERDICTS.format(verdict=_POSTGRESQL_VERDICT, rows="receipts"),
]
_RESERVATIONS = [
    """CREATE TABLE reservations (budget TEXT NOT NULL, session TEXT NOT NULL, time DOUBLE PRECISION NOT NULL,
        amount BIGINT NOT NULL, claim TEXT NOT NULL)""",
    "CREATE INDEX reservations_by_time ON reservations (budget, time, amount)",
    "CREATE INDEX reservations_by_session ON reservations (budget, session, amount)",
]
_LEASES = [
    # A call that had not ended by then has an unknown outcome, until its machine says otherwise.
    "ALTER TABLE executions ADD COLUMN phase TEXT NOT NULL DEFAULT 'started'",
    "ALTER TABLE executions ADD COLUMN lapses DOUBLE PRECISION NOT NULL DEFAULT 0",
    "ALTER TABLE executions ADD COLUMN began DOUBLE PRECISION",
    *(f"ALTER TABLE executions ADD COLUMN {name} TEXT" for name in ("holder", "settled_by", "overruled")),
    *(
        f"ALTER TABLE executions ADD COLUMN {name} TEXT NOT NULL DEFAULT ''"
        for name in ("session", "call_id", "id_key", "action", "machine")
    ),
    "CREATE INDEX executions_by_id ON executions (id_key)",
    "CREATE INDEX executions_under_way ON executions (lapses) WHERE status IS NULL AND phase = 'started'",
    """CREATE TABLE filings (agent TEXT NOT NULL, session_key TEXT NOT NULL, request TEXT NOT NULL,
        call_id TEXT NOT NULL, PRIMARY KEY (agent, session_key, request))""",
    """CREATE TABLE memories (agent TEXT NOT NULL, session_key TEXT NOT NULL, calls BIGINT NOT NULL,
        saved DOUBLE PRECISION NOT NULL, body TEXT NOT NULL, PRIMARY KEY (agent, session_key))""",
]
_POLICIES = [
    """CREATE TABLE policies (version BIGINT PRIMARY KEY, digest TEXT NOT NULL, published_by TEXT NOT NULL,
        published DOUBLE PRECISION NOT NULL, restores BIGINT, approved_by TEXT NOT NULL,
        text TEXT NOT NULL)""",
    """CREATE TABLE machines (agent TEXT NOT NULL, machine TEXT NOT NULL, software TEXT NOT NULL,
        version BIGINT NOT NULL, problem TEXT NOT NULL, heard DOUBLE PRECISION NOT NULL,
        PRIMARY KEY (agent, machine))""",
]


def _digest_chains(tx: Transaction) -> None:
    columns = "agent, id, machine, anchor_seq, anchor_hash, seq, head, problem"
    for number, *held in tx.execute(f"SELECT number, {columns} FROM chains"):
        digest = digest_of([str(value) for value in (*held, None, None, "", "")])
        tx.execute("UPDATE chains SET digest = ? WHERE number = ?", (digest, number))


def _audit(time: str, request: str) -> list[Change]:
    return [
        "ALTER TABLE chains ADD COLUMN onward_seq BIGINT",
        "ALTER TABLE chains ADD COLUMN onward_hash TEXT",
        *(
            f"ALTER TABLE chains ADD COLUMN {name} TEXT NOT NULL DEFAULT ''"
            for name in ("breaks", "acknowledged_by", "digest")
        ),
        _digest_chains,
        # The latest recheck of each chain. A table of its own, so that it shares no lock with intake.
        """CREATE TABLE checks (chain BIGINT PRIMARY KEY, agent TEXT NOT NULL, id TEXT NOT NULL,
            machine TEXT NOT NULL, checked DOUBLE PRECISION, sound BIGINT NOT NULL DEFAULT 0, problem TEXT,
            is_open BOOLEAN NOT NULL DEFAULT FALSE)""",
        "INSERT INTO checks (chain, agent, id, machine) SELECT number, agent, id, machine FROM chains",
        *(f"DROP INDEX receipts_by_{name}" for name in ("session", "agent", "event")),
        f"CREATE INDEX receipts_by_time ON receipts ({time}, position)",
        f"CREATE INDEX receipts_by_session ON receipts (session_key, {time}, position)",
        f"CREATE INDEX receipts_by_agent ON receipts (about, {time}, position)",
        f"CREATE INDEX receipts_by_event ON receipts (event, {time}, position)",
        f"""CREATE INDEX receipts_by_request ON receipts (({request}), event)
            WHERE event = 'requested' OR event = 'answered'""",
    ]


_AUDIT_ON_SQLITE = _audit(
    "substr(time, 1, 24)", "CASE WHEN json_valid(fields) THEN json_extract(fields, '$.request') END"
)
_AUDIT_ON_POSTGRESQL = _audit(
    'substr(time, 1, 24) COLLATE "C"',
    """substr(split_part(split_part(fields, '"request":', 2), '"', 2), 1, 256)""",
)

MIGRATIONS: list[Mapping[str, Sequence[Change]]] = [
    {"sqlite": _FIRST + _FIRST_ON_SQLITE, "postgresql": _FIRST + _FIRST_ON_POSTGRESQL},
    {"sqlite": _PASSKEYS, "postgresql": _PASSKEYS},
    {"sqlite": _WAITS, "postgresql": _WAITS},
    {"sqlite": _VERDICTS_ON_SQLITE, "postgresql": _VERDICTS_ON_POSTGRESQL},
    {"sqlite": _RESERVATIONS, "postgresql": _RESERVATIONS},
    {"sqlite": _LEASES, "postgresql": _LEASES},
    {"sqlite": _POLICIES, "postgresql": _POLICIES},
    {"sqlite": _AUDIT_ON_SQLITE, "postgresql": _AUDIT_ON_POSTGRESQL},
]
_SERIAL = {"sqlite": "INTEGER PRIMARY KEY", "postgresql": "BIGINT GENERATED ALWAYS AS IDENTITY PRIMARY KEY"}


def migrate(tx: Transaction) -> None:
    tx.lock("schema")
    tx.execute("CREATE TABLE IF NOT EXISTS migrations (version INTEGER PRIMARY KEY)")
    [(held,)] = tx.execute("SELECT coalesce(max(version), 0) FROM migrations")
    if held > len(MIGRATIONS):
        raise GatepostError(
            f"the database is from a newer Gatepost (schema {held}; this one knows {len(MIGRATIONS)}), "
            "so upgrade this one"
        )
    for version, migration in enumerate(MIGRATIONS[held:], held + 1):
        for statement in migration[tx.dialect]:
            if callable(statement):
                statement(tx)
            else:
                tx.execute(statement.replace("{serial}", _SERIAL[tx.dialect]))
        tx.execute("INSERT INTO migrations VALUES (?)", [version])
