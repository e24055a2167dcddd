"""Logging in, and adding a passkey, as far as they need no browser."""

import re
from contextlib import closing

import pytest
from support.home import Home
from support.server import Server

from gatepost.server.store import open_database

pytestmark = pytest.mark.slow

HTML = {"Accept": "text/html"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(Home(tmp_path_factory.mktemp("user"))) as server:
        yield server


def form_of(server):
    page = server.client().get(server.login_link("ada"), headers=HTML).text
    return dict(re.findall(r'name="(token|attempt)" value="(\w+)"', page))


def test_a_second_tap_gets_the_same_session_and_nobody_else_does(server):
    form, before = form_of(server), len(server.home.receipts("logged-in"))
    first, second = (server.client().post("/login", form=form) for _ in range(2))
    assert (first.status, second.status) == (303, 303)
    assert first.headers["set-cookie"] == second.headers["set-cookie"]
    assert server.client().post("/login", form=form | {"attempt": "another"}).status == 401
    assert len(server.home.receipts("logged-in")) == before + 1


@pytest.mark.parametrize(
    ("wanted", "page"), [("/requests/3fa4", "/requests/3fa4"), ("//other.invalid", "/"), ("/../x", "/")]
)
def test_a_login_leads_only_to_our_own_pages(server, wanted, page):
    reply = server.client().post("/login", form=form_of(server) | {"next": wanted})
    assert re.fullmatch(f"/b/[0-9a-f]{{32}}{page}", reply.headers["location"])


def test_an_ip_address_is_told_to_take_a_host_name(server):
    advice = f"--url http://localhost:{server.port}"
    assert advice in server.browser("ada").get("/passkeys").text
    assert advice in server.client().post("/login", form={"passkey": "ask"}).json["error"]


def test_neither_an_old_cookie_nor_a_token_adds_a_first_passkey(home):
    with Server(home, options=["--url", "https://gate.example.com"]) as server:
        browser, api = server.browser("ada"), server.client(server.token("ada", "approver"))
        form = {"csrf": browser.csrf, "passkey": "ask"}
        assert browser.post("/passkeys/add", form=form).json["options"]["rp"]["id"] == "gate.example.com"
        with closing(open_database(home.locations.server)) as database, database.transaction() as tx:
            tx.execute("UPDATE credentials SET created = created - 3600")
        assert [client.post("/passkeys/add", form=form).status for client in (browser, api)] == [403, 403]
