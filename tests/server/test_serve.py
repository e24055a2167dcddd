"""Starting and stopping, and the commands that issue credentials."""

import json
import signal
import socket
import sqlite3
import sys
import time
from contextlib import closing

import pytest
from click.testing import CliRunner
from support.home import GATEPOST
from support.server import Client, Server

from gatepost.cli import cli
from gatepost.storage.ledger.receipts import events
from gatepost.testing import Cell

SECRET = r"gatepost_\w+_[0-9a-f]{64}"


def invoke(home, *arguments):
    return CliRunner().invoke(cli, arguments, env=home.environment, catch_exceptions=False)


def credentials(home, *more):
    return [json.loads(line) for line in home.gatepost("token", "list", "--json", *more).splitlines()]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("serve --host gate.invalid", "--allow-http"),
        ("serve --url http://gate.invalid", "--allow-http"),
        ("serve --url gate.invalid", "--url must be"),
        ("serve --url https://gate.invalid/inbox", "no path"),
        ("serve --url https://gate.invalid:99999", "--url must be"),
        ("token list --database=", "a database is"),
        ("token create ci --role agent", "--database"),
    ],
)
def test_wrong_usage_names_its_cause(home, arguments, cause):
    with home.untouched():
        result = invoke(home, *arguments.split())
    assert result.exit_code == 2
    assert cause in result.stderr


@pytest.mark.parametrize("command", ["serve", "login", "token", "token create", "token list", "token revoke"])
def test_help_has_an_example(command):
    assert "Example:" in CliRunner().invoke(cli, [*command.split(), "--help"]).stdout


@pytest.mark.slow
def test_what_stops_a_start_is_named(home):
    with socket.create_server(("127.0.0.1", 0)) as taken, home.untouched():
        busy = home.attempt(GATEPOST, "serve", "--port", str(taken.getsockname()[1]))
    assert (busy.returncode, "in use" in busy.stderr) == (2, True)
    odd = home.attempt(GATEPOST, "serve", "--port=0", GATEPOST_DATABASE="mysql://me:hunter2@gate.invalid/x")
    assert (odd.returncode, "postgresql://" in odd.stderr, "hunter2" in odd.stderr) == (2, True, False)


@pytest.mark.slow
def test_only_serving_needs_the_extra(home):
    script = (
        "import sys; sys.modules.update(msgspec=None, starlette=None, uvicorn=None);"
        "import gatepost.cli as c; c.main()"
    )
    assert "serve" in home.run(sys.executable, "-c", script, "--help")
    home.run(sys.executable, "-c", script, "token", "list")
    done = home.attempt(sys.executable, "-c", script, "serve", "--port=0")
    assert (done.returncode, "gatepost[server]" in done.stderr) == (2, True)


@pytest.mark.slow
@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_first_link_is_on_the_terminal_and_a_signal_ends_open_streams(home, number):
    with home.on_terminal("serve", "--port=0", cell=Cell.STDOUT_REDIRECTED) as run:
        port, secret = run.wait_for(rf":(\d+)/login\?token=({SECRET})").groups()
        cookie = Client(int(port)).post("/login", form={"token": secret}).headers["set-cookie"]
        with Client(int(port), {"Cookie": cookie.split(";")[0]}).open("GET", "/events") as stream:
            assert stream.readline()
            began = time.monotonic()
            run.process.send_signal(number)
            stream.read()
            assert run.finish() == 0
        assert time.monotonic() - began < 2.5
        assert "Serving" in run.stdout and secret not in run.stdout
        assert "Traceback" not in run.screen and "ERROR" not in run.screen


@pytest.mark.slow
def test_without_a_terminal_nothing_is_issued_until_a_person_logs_in(home):
    with Server(home) as server:
        for arguments in (["login"], ["token", "create", "ada", "--role", "approver"]):
            assert home.attempt(GATEPOST, *arguments).returncode == 126
            with home.on_terminal(*arguments) as run:
                run.code()
                run.type("yes\n")
                assert run.finish() == 126
        assert credentials(home) == []
        with home.on_terminal("login", "ada", cell=Cell.STDOUT_REDIRECTED) as run:
            run.type(run.code() + "\n")
            secret = run.wait_for(rf"{server.url}/login\?token=({SECRET})")[1]
            assert (run.finish(), run.stdout) == (0, "")
        assert server.client().post("/login", form={"token": secret}).status == 303
    assert "run `gatepost login`" in server.output
    assert home.events() == ["unconfirmed"] * 4 + ["credential-issued", "logged-in"]
    assert set(home.events()) <= set(events())  # the ledger page can filter by each


@pytest.mark.slow
def test_a_token_holds_and_is_revoked_in_every_process(home):
    path = str(home.path / "team.db")
    with Server(home, path) as one, Server(home, path) as two:
        with home.on_terminal("token", "create", "ci", "--role=agent", "--database", path) as run:
            run.type(run.code() + "\n")
            secret = run.wait_for(SECRET)[0]
            assert run.finish() == 0
        agents = [server.client(secret) for server in (one, two)]
        assert [agent.post("/api/agent/hello", {}).json["agent"] for agent in agents] == ["ci", "ci"]
        assert "already has the role" in home.attempt(GATEPOST, "login", "ci", GATEPOST_DATABASE=path).stderr
        assert [(row["name"], row["role"]) for row in credentials(home, "--database", path)] == [
            ("ci", "agent")
        ]
        home.gatepost("token", "revoke", "ci", "--database", path)
        assert [agent.post("/api/agent/hello", {}).status for agent in agents] == [401, 401]
        assert home.attempt(GATEPOST, "token", "revoke", "ci", "--database", path).returncode == 2
        receipts = one.client(one.token("ada", "approver")).get("/api/receipts").json["receipts"]
        assert [row["event"] for row in receipts] == ["credential-revoked", "credential-issued"]
        assert {row["event"] for row in receipts} <= set(events())


@pytest.mark.slow
def test_failed_logins_are_limited_and_lock_out_no_token_or_session(home):
    with Server(home, home.path / "team.db") as server:
        agent, browser = server.client(server.token("ci", "agent")), server.browser("ada")
        link = {"token": server.login_link("ada").partition("token=")[2]}
        tries = [
            server.client().post("/login", form={"token": "x"}, headers={"X-Forwarded-For": f"192.0.2.{n}"})
            for n in range(11)
        ]
        assert [reply.status for reply in tries] == [401] * 10 + [429]
        assert 0 < int(server.client().post("/login", form=link).headers["retry-after"]) <= 60
        assert agent.post("/api/agent/hello", {}).status == browser.get("/").status == 200
        assert agent.post("/api/agent/hello", headers={"Content-Length": str(9 << 20)}).status == 413
        server.stop()
        server.start()
        assert server.client().post("/login", form=link).status == 303  # the refusal did not spend it
        assert browser.get("/").status == 200


@pytest.mark.slow
def test_behind_a_tls_proxy(home):
    with Server(home, options=["--url", "https://gate.invalid/"]) as server:
        link = {"token": server.login_link("ada").partition("token=")[2]}
        proxy = Client(server.port, {"Host": "gate.invalid"})
        assert proxy.post("/login", form=link, headers={"Origin": "http://gate.invalid"}).status == 403
        reply = proxy.post("/login", form=link, headers={"Origin": "https://gate.invalid"})
        assert reply.headers["set-cookie"].startswith("__Secure-gatepost_443=")
        assert "Secure" in reply.headers["set-cookie"]
        assert reply.headers["strict-transport-security"]
        assert proxy.get("/login", headers={"Host": "other.invalid"}).status == 400
        assert "https://gate.invalid/login?token=" in home.confirm("login")


@pytest.mark.slow
def test_a_failing_database_lets_nobody_in(home):
    with Server(home) as server:
        client = server.client(server.token("ada", "approver"))
        with closing(sqlite3.connect(home.state / "server.db")) as connection:
            connection.execute("ALTER TABLE credentials RENAME TO elsewhere")
        reply = client.get("/api/requests")
        assert (reply.status, "server.db" in reply.text) == (503, False)
        assert client.get("/healthz").status == 200


@pytest.mark.slow
def test_a_machine_needs_no_validator(home):
    script = "import sys; sys.modules['msgspec'] = None; from gatepost.gate.team import store;"
    assert "TeamStore" in home.run(sys.executable, "-c", script + "print(store.TeamStore)")
