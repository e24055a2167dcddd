"""What the triggers stop, and what the chain reveals once they are gone."""

import hashlib
import json

import pytest

from gatepost.storage.ledger import LedgerError, reader


@pytest.fixture(autouse=True)
def hashes(ledger, monkeypatch):
    monkeypatch.setattr(reader, "_PAGE", 2)
    return [ledger.append("decided", "s", verdict="deny", action=f"é {n}")["hash"] for n in range(5)]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE receipts SET event = 'x'",
        "DELETE FROM receipts",
        "REPLACE INTO receipts VALUES (5, '', '', '', '{}', '')",
        "UPDATE chain SET anchor_seq = 2",
        "DELETE FROM chain",
        "INSERT INTO chain VALUES ('', 0, '')",
    ],
)
def test_triggers_refuse_changes(ledger, statement):
    with pytest.raises(LedgerError, match="append-only"):
        ledger.execute(statement)


@pytest.mark.parametrize(
    ("script", "problem"),
    [
        *(
            (f"UPDATE receipts SET {column} = {value} WHERE seq = 3", "row 3 was edited or moved")
            for column in ("time", "session", "event", "fields", "hash")
            for value in ("'[]'", "x'ff'")
        ),
        ("UPDATE receipts SET fields = replace(fields, 'deny', 'allow')", "row 1 was edited or moved"),
        ("DELETE FROM receipts WHERE seq = 1", "row 1 is missing"),
        ("DELETE FROM receipts WHERE seq IN (2, 3)", "rows 2 to 3 are missing"),
        ("DELETE FROM receipts WHERE seq = 5", "row 5 is missing"),
        ("DELETE FROM receipts", "rows 1 to 5 are missing"),
        (
            "UPDATE receipts SET seq = -seq WHERE seq IN (2, 3);"
            "UPDATE receipts SET seq = 5 + seq WHERE seq < 0",
            "row 2 was edited or moved",
        ),
        ("UPDATE chain SET id = 'another'", "row 1 was edited or moved"),
    ],
)
def test_tampering_is_found_and_later_rows_do_not_heal_it(ledger, tamper, script, problem):
    tamper(script)
    assert ledger.verify().problem == problem
    later = ledger.append("decided", "s")
    assert ledger.receipts()[-1] == later
    assert ledger.verify().problem == problem


def test_only_a_saved_head_reveals_a_careful_cut(ledger, tamper, hashes):
    assert all(ledger.verify(head).problem is None for head in hashes)
    tamper("DELETE FROM receipts WHERE seq = 5; UPDATE sqlite_sequence SET seq = 4")
    assert ledger.verify().problem is None
    assert "cut short" in ledger.verify(hashes[-1]).problem


def test_a_chain_can_start_at_a_later_anchor(ledger, tamper, hashes):
    tamper(
        f"DELETE FROM receipts WHERE seq <= 2; UPDATE chain SET anchor_seq = 2, anchor_hash = '{hashes[1]}'"
    )
    assert ledger.verify()[1:] == (3, hashes[-1], None)


def test_the_hash_is_the_documented_one(ledger):
    [(chain_id, previous)] = ledger.execute("SELECT id, anchor_hash FROM chain")
    for *row, stored in ledger.execute("SELECT * FROM receipts ORDER BY seq"):
        covered = json.dumps([chain_id, previous, *row], separators=(",", ":"))
        previous = hashlib.sha256(covered.encode()).hexdigest()
        assert stored == previous
