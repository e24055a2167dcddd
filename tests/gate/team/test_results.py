"""Results on a team's server: replayed by its workers, and not readable from what it stores."""

import json
import os
import sqlite3
import sys
from contextlib import closing

import pytest

from gatepost.gate.team.encryption import decrypt, encrypt

RESULT = "the customer's own words"
WORKER = f"""
import json, sys, gatepost
def refund(password):
    open(sys.argv[1] + "/paid", "a").write("once")
    return "{RESULT}"
gate = gatepost.Gate("support", cwd=sys.argv[1])
outcome = gate.call("payment_refund", {{"password": sys.argv[2]}}, refund, call_id="c1")
print(json.dumps([outcome.status, outcome.value]))
"""
PASSWORD = os.urandom(12).hex()


@pytest.fixture
def work(team, tmp_path):
    """Each time on a new machine."""

    def work(token, **variables):
        machine = team.machine(token)
        return json.loads(machine.run(sys.executable, "-c", WORKER, tmp_path, PASSWORD, **variables))

    yield work
    assert (tmp_path / "paid").read_text() == "once"


def pay(team, work, **variables):
    token = team.server.token("refunds", "agent")
    assert work(token, **variables)[0] == "parked"
    team.answer("approve")
    assert work(token, **variables) == ["completed", RESULT]
    return token


def stored(tmp_path):
    return b"".join(path.read_bytes() for path in tmp_path.glob("team.db*")).decode(errors="replace")


def change(tmp_path, statement, *values):
    with closing(sqlite3.connect(tmp_path / "team.db")) as database, database:
        database.execute(statement, values)


@pytest.mark.slow
def test_only_a_worker_with_the_token_reads_the_result(team, work, tmp_path):
    token = pay(team, work)
    assert work(token) == work(token, GATEPOST_RESULT_KEY="set later") == ["completed", RESULT]
    status, value = work(team.server.token("refunds", "agent"))
    assert status == "completed" and "cannot be read here" in value
    for machine in team.machines:
        machine.gatepost("sync")
    assert not [secret for secret in (RESULT, PASSWORD, token) if secret in stored(tmp_path)]


@pytest.mark.slow
def test_with_a_key_the_token_does_not_read_it(team, work):
    key = {"GATEPOST_RESULT_KEY": os.urandom(32).hex()}
    assert "cannot be read here" in work(pay(team, work, **key))[1]
    assert work(team.server.token("refunds", "agent"), **key) == ["completed", RESULT]


@pytest.mark.slow
def test_a_result_in_clear_replays_until_it_expires(team, work, tmp_path):
    token = pay(team, work)
    change(tmp_path, "UPDATE executions SET value = ?", json.dumps(RESULT))
    assert work(token) == ["completed", RESULT]
    team.server.stop()
    change(tmp_path, "UPDATE executions SET ended = 1")
    team.server.start()
    assert "no longer kept" in work(token)[1]
    team.server.stop()
    assert RESULT not in stored(tmp_path)


def test_a_result_fits_only_its_own_call_and_status():
    encrypted = encrypt("7", "secret", "key", "completed")
    assert decrypt(encrypted, ["other", "secret"], "key", "completed") == "7"
    assert decrypt(encrypted, ["secret"], "another key", "completed") is None
    assert decrypt(encrypted, ["secret"], "key", "failed") is None
    assert decrypt("é", ["secret"], "key", "completed") is None
