import sqlite3
from contextlib import closing

import pytest

from gatepost.storage.ledger import Ledger


@pytest.fixture
def path(tmp_path, monkeypatch):
    monkeypatch.setenv("GATEPOST_HOME", str(tmp_path / "state"))
    return tmp_path / "state/ledger.db"


@pytest.fixture
def ledger(path):
    with Ledger(path) as ledger:
        yield ledger


@pytest.fixture
def tamper(path):
    """Edits the file as its owner could, with the triggers out of the way."""

    def tamper(script):
        with closing(sqlite3.connect(path)) as connection:
            for (name,) in connection.execute(
                "SELECT name FROM sqlite_master WHERE type = 'trigger'"
            ).fetchall():
                connection.execute(f"DROP TRIGGER {name}")
            connection.executescript(script)

    return tamper
