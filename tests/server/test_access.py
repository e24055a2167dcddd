"""The defences and the approvers' API, through one real server on a machine's own ledger."""

import itertools
import socket
from contextlib import contextmanager

import pytest
from support.home import Home
from support.server import Server

HTML = {"Accept": "text/html"}
_numbers = itertools.count()


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with Server(Home(tmp_path_factory.mktemp("user"))) as server:
        yield server
        assert server.stop() == 0
    assert "gatepost_" not in server.output
    assert "Traceback" not in server.output


@pytest.fixture(scope="module")
def api(server):
    return server.client(server.token("ada", "approver"))


@pytest.fixture(scope="module")
def browser(server):
    return server.browser("bob")


@pytest.fixture(scope="module")
def waiting(server, api):
    """A request that no test may succeed in answering."""
    return park(server, api)


def park(server, api):
    command = f"git push --force origin topic-{next(_numbers)}"
    _, reason = server.home.shell_hook(command)
    [request] = [row for row in api.get("/api/requests").json["requests"] if row["id"] in reason]
    return request


def approve(client, request, **more):
    return client.post(f"/api/requests/{request['id']}/approve", {"digest": request["digest"]}, **more)


@pytest.fixture
def unchanged(server, api, waiting):
    def state():
        with server.accounts() as accounts:
            return api.get("/api/receipts?limit=1").json, api.get("/api/requests").json, accounts.listed()

    @contextmanager
    def check():
        before = state()
        yield
        assert state() == before

    return check


def secret_of(link):
    return link.partition("token=")[2]


def test_only_three_paths_are_open(server, waiting, unchanged):
    closed = "/ /api/requests /api/agent/hello /metrics /events /logout /nothing /healthz/ /login/x /staticx"
    with unchanged():
        for client in (server.client(), server.client("gatepost_approver_" + "0" * 64)):
            for path, method in itertools.product(closed.split(), ("GET", "POST", "DELETE")):
                reply = client.request(method, path)
                assert (reply.status, list(reply.json)) == (401, ["error"]), (method, path)
            assert approve(client, waiting).status == 401
    assert server.client().get("/healthz").status == server.client().get("/login").status == 200
    for path in (
        "/static/../api/requests",
        "/static/%2e%2e/routing.py",
        "/static/%00",
        "/static/" + "x" * 999,
    ):
        assert server.client().get(path).status == 404


def test_a_browser_is_shown_how_to_log_in(server):
    reply = server.client().get("/", headers=HTML)
    assert reply.status == 401
    assert "gatepost login" in reply.text


def test_each_role_stays_in_its_place(server, api, browser, waiting, unchanged):
    agent, metrics = (server.client(server.token(role, role)) for role in ("agent", "metrics"))
    with unchanged():
        for client in (agent, metrics):
            assert approve(client, waiting).status == 403
            assert {client.get(path).status for path in ("/", "/api/requests", "/events")} == {403}
        assert agent.get("/metrics").status == 403
        assert {client.post("/api/agent/hello", {}).status for client in (api, browser, metrics)} == {403}
        assert agent.post("/api/agent/hello", {}).status == 404  # a machine's own server has no agent API
    scraped = metrics.get("/metrics").text.splitlines()
    assert "gatepost_requests_pending 1" in scraped
    assert {'gatepost_calls_total{verdict="ask"} 1', 'gatepost_calls_total{verdict="deny"} 0'} < set(scraped)


def test_a_secret_works_only_as_what_it_is(server, browser, unchanged):
    cookie, _, session = browser.headers["Cookie"].partition("=")
    link, token = secret_of(server.login_link("bob")), server.token("bob", "approver")
    with unchanged():
        for secret in (link, session):
            assert server.client(secret).get("/api/requests").status == 401
        for secret in (link, token):
            assert server.client().get("/", headers={"Cookie": f"{cookie}={secret}"}).status == 401
        for secret in (session, token):
            assert server.client().post("/login", form={"token": secret}).status == 401
    held = b"".join(path.read_bytes() for path in server.home.state.glob("*.db*"))
    assert not any(secret[-64:].encode() in held for secret in (link, session, token))


def test_a_link_survives_a_preview_and_works_once(server, unchanged):
    link, client = server.login_link("cy"), server.client()
    with unchanged():
        assert client.request("HEAD", link).status == 200
        preview = client.get(link, headers=HTML)
        assert secret_of(link) in preview.text
        assert "set-cookie" not in preview.headers
        elsewhere = {"Origin": "http://other.invalid"}
        assert client.post("/login", form={"token": secret_of(link)}, headers=elsewhere).status == 403
    cookie = client.post("/login", form={"token": secret_of(link)}).headers["set-cookie"]
    assert cookie.startswith(f"gatepost_{server.port}=")
    assert "HttpOnly" in cookie and "SameSite=lax" in cookie and "Secure" not in cookie
    with unchanged():
        assert client.post("/login", form={"token": secret_of(link)}).status == 401


def test_an_expired_link_is_refused(server, unchanged):
    with server.accounts() as accounts:
        link = accounts.issue_link("cy", seconds=-1)
    with unchanged():
        assert server.client().post("/login", form={"token": link}).status == 401


def test_a_cookie_needs_its_csrf_token_and_our_origin(server, browser, waiting, unchanged):
    another = server.browser("bob").csrf
    with unchanged():
        for csrf in ("", "é", another):
            assert approve(browser, waiting, headers={"X-CSRF-Token": csrf}).status == 403
        for origin in ("null", "http://other.invalid", "http://127.0.0.1:1", f"{server.url}.invalid"):
            headers = {"X-CSRF-Token": browser.csrf, "Origin": origin}
            assert approve(browser, waiting, headers=headers).status == 403
        assert browser.post("/logout", form={}).status == 403


def test_a_get_changes_nothing(browser, waiting, unchanged):
    with unchanged():
        for path in (f"/api/requests/{waiting['id']}/approve", "/logout"):
            assert browser.get(f"{path}?digest={waiting['digest']}&csrf={browser.csrf}").status == 405


def test_logging_out_ends_that_session_only(server, browser):
    leaving = server.browser("bob")
    assert leaving.post("/logout", form={"csrf": leaving.csrf}, headers={"Origin": server.url}).status == 303
    assert (leaving.get("/").status, browser.get("/").status) == (401, 200)


def test_another_host_name_is_refused(server, api, waiting, unchanged):
    with unchanged():
        for host in (
            "other.invalid",
            "localhost.invalid",
            "other.invalid@localhost",
            "localhost/healthz?",
            "",
        ):
            assert approve(api, waiting, headers={"Host": host}).status == 400
            assert api.get("/healthz", headers={"Host": host}).status == 200
    assert api.get("/api/grants", headers={"Host": "localhost:1"}).status == 200


def test_every_response_has_the_headers(server, browser):
    for reply in (browser.get("/"), browser.get("/nothing", headers=HTML), server.client().get("/")):
        assert "default-src 'none'" in reply.headers["content-security-policy"]
        assert "unsafe" not in reply.headers["content-security-policy"]
        assert reply.headers["x-content-type-options"] == "nosniff"
        assert reply.headers["cache-control"] == "no-store"


def test_a_large_body_is_refused_however_it_is_sent(api, waiting, unchanged):
    body = f'{{"digest": "{waiting["digest"]}"}}'.encode().ljust(65_537)
    with unchanged():
        for sent in (body, iter([body[:40_000], body[40_000:]])):
            assert api.post(f"/api/requests/{waiting['id']}/approve", body=sent).status == 413


def test_a_body_that_is_cut_off_answers_nothing(server, api, waiting, unchanged):
    head = f"POST /api/requests/{waiting['id']}/approve HTTP/1.1\r\nHost: localhost\r\nContent-Length: 999"
    body = f'{{"digest": "{waiting["digest"]}"}}'
    with unchanged(), socket.create_connection(("127.0.0.1", server.port)) as connection:
        connection.sendall(f"{head}\r\nAuthorization: {api.headers['Authorization']}\r\n\r\n{body}".encode())


def test_revoking_a_name_ends_all_that_it_has(server):
    link, token, session = server.login_link("di"), server.token("di", "approver"), server.browser("di")
    with server.accounts() as accounts:
        assert accounts.revoke("di") == 3
    assert server.client(token).get("/api/requests").status == session.get("/").status == 401
    assert server.client().post("/login", form={"token": secret_of(link)}).status == 401


def test_a_revoked_session_hears_no_more(server, api, waiting):
    with server.browser("eve").open("GET", "/events") as stream:
        assert b"data: changed\n" in iter(stream.readline, b"")
        with server.accounts() as accounts:
            accounts.revoke("eve")
        request = park(server, api)
        assert stream.read().strip() == b""
    assert api.post(f"/api/requests/{request['id']}/deny", {"digest": request["digest"]}).status == 200


def test_bad_input_changes_nothing(api, waiting, unchanged):
    path, digest = f"/api/requests/{waiting['id']}", {"digest": waiting["digest"]}
    extents = [digest | {"for": extent} for extent in (0, True, None, "2h", 1e99, 31 * 86_400)]
    with unchanged():
        for body in ({}, [], {"digest": 7}, digest | {"four": 1}, *extents):
            assert api.post(f"{path}/approve", body).status == 400, body
        for body in (b"{", b"\xff", b"[" * 60_000):
            assert api.post(f"{path}/approve", body=body).status == 400
        assert api.post(f"{path}/deny", digest | {"reason": "\ud800"}).status == 400
        for query in ("limit=0", "limit=501", "before=x", "before=" + "9" * 19, "text=%00"):
            assert api.get(f"/api/receipts?{query}").status == 400
        for step in ("approve", "deny"):
            assert api.post(f"{path}/{step}", {"digest": "0" * 64}).status == 409
            assert api.post(f"/api/requests/none/{step}", digest).status == 404
        assert api.post("/api/grants/none/revoke").status == 404
        assert api.post("/api/resume", {"token": "none"}).status == 404


def test_an_approval_passes_once_and_names_who_gave_it(server, api, browser):
    request = park(server, api)
    reply = approve(browser, request, headers={"X-CSRF-Token": browser.csrf, "Origin": server.url})
    assert (reply.json["state"], reply.json["by"]) == ("approved", "bob")
    assert approve(api, request).status == 409
    assert api.get("/api/receipts?event=answered&limit=1").json["receipts"][0]["by"] == "bob"
    assert server.home.shell_hook(request["action"])[0] == "allow"


def test_a_grant_is_listed_and_revoked(server, api):
    request = park(server, api)
    api.post(f"/api/requests/{request['id']}/approve", {"digest": request["digest"], "for": 600})
    [grant] = api.get("/api/grants").json["grants"]
    assert api.post(f"/api/grants/{grant['id']}/revoke").status == 200
    assert api.get("/api/grants").json == {"grants": []}


def test_receipts_are_paged_without_loss(server, api, browser, waiting):
    seen, page = [], {"next": 2**62}
    while page["next"]:
        page = api.get(f"/api/receipts?limit=3&before={page['next']}").json
        seen += [row["hash"] for row in page["receipts"]]
    assert seen == [row["hash"] for row in reversed(server.home.receipts())]
    [chain] = api.get("/api/chains").json["chains"]
    assert (chain["head"], chain["problem"]) == (seen[0], None)
    assert "s1" in [session["id"] for session in api.get("/api/sessions").json["sessions"]]


def test_a_session_counts_only_under_its_own_path(server, browser):
    cookie, _, session = browser.headers["Cookie"].partition("=")
    assert browser.get(f"/b/{session[-32:]}/grants").status == 200
    assert browser.get(f"/b/{'0' * 32}/grants").status == 401
    with server.accounts() as accounts:
        sent_to_every_port = "gatepost_session_" + "0" * 64
        assert accounts.spend_link(accounts.issue_link("bob"), sent_to_every_port) == "bob"
    assert server.client().get("/", headers={"Cookie": f"{cookie}={sent_to_every_port}"}).status == 401
