# ruff: noqa: F401, F811 - fixtures are imported
"""Tokens that a deploy script makes, and registers with no terminal."""

import hashlib
import secrets

import pytest
from support.home import GATEPOST
from support.server import Server
from support.store import postgres, url

from gatepost.core.action import Action

pytestmark = pytest.mark.slow


def new_token():
    return f"gatepost_approver_{secrets.token_hex(32)}"


def register(home, database, *lines):
    options = ["--database", str(database)] if database else []
    command = [GATEPOST, "token", "register", "screen", "--role", "approver", *options]
    return home.attempt(*command, stdin="".join(f"{line}\r\n" for line in lines))


def test_a_deploy_registers_rotates_and_revokes(home, url):
    old, new = new_token(), new_token()
    hashed = "sha256:" + hashlib.sha256(new.encode()).hexdigest()
    assert register(home, url, old).returncode == 0
    with Server(home, url) as server:

        def statuses():
            return [server.client(token).get("/api/requests").status for token in (old, new)]

        assert statuses() == [200, 401]
        assert register(home, url, old, hashed).stdout == "screen: 1 registered, 1 kept, 0 revoked.\n"
        assert statuses() == [200, 200]
        assert register(home, url, new).stdout == "screen: 0 registered, 1 kept, 1 revoked.\n"
        assert "was revoked" in register(home, url, old).stderr
        assert statuses() == [401, 200]
        receipts = server.client(new).get("/api/receipts").json["receipts"]
    events = [each["event"] for each in receipts if each["registered"]]
    assert events == ["credential-revoked", "credential-issued", "credential-issued"]


def test_no_token_is_registered_for_a_machines_own_inbox(home):
    token = new_token()
    with Server(home) as server:
        assert "only a team's server" in register(home, None, token).stderr
        register(home, home.locations.server, token)  # as if that file were a team's
        assert server.client(token).get("/api/requests").status == 401


@pytest.mark.parametrize("line", ["", "hunter2"])
def test_what_is_no_token_is_refused_and_not_repeated(home, tmp_path, line):
    done = register(home, tmp_path / "team.db", line)
    assert (done.returncode, "openssl rand" in done.stderr, "hunter2" in done.stderr) == (2, True, False)


def test_an_agent_neither_shows_nor_answers_with_an_approvers_token_in_its_environment(home):
    curl = 'curl -H "Authorization: Bearer $GATEPOST_APPROVER_TOKEN" http://127.0.0.1:8470/api/requests'
    python = "python -c \"from gatepost import Inbox; i = Inbox('http://127.0.0.1:8470'); i.{}\""
    expected = {
        "printenv GATEPOST_APPROVER_TOKEN": "ask",
        curl: "allow",
        f"{curl}/1/approve --json '{{}}'": "deny",
        python.format("waiting()"): "allow",
        python.format("approve(i.waiting()[0])"): "deny",
    }

    def verdicts():
        return {line: home.decide(Action.shell(line, str(home.project))).verdict for line in expected}

    assert set(verdicts().values()) == {"allow"}
    home.environment["GATEPOST_APPROVER_TOKEN"] = new_token()
    assert verdicts() == expected
