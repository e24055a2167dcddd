"""A real browser that is logged in to the inbox visits another server on the same host."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from playwright.sync_api import expect
from support.browser import chromium, visit
from support.server import Client, Server

expect.set_options(timeout=30_000)


@pytest.fixture
def server(home):
    with Server(home) as server:
        yield server


@pytest.fixture
def other(server):
    """It notes all that it receives, and sets cookies under the inbox's name."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            other.received.append(dict(self.headers))
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            for path in ("/", "/b", "/b/"):
                self.send_header("Set-Cookie", f"gatepost_{server.port}=x.b.{'0' * 32}; Path={path}")
            self.end_headers()
            self.wfile.write(b"<h1>Other</h1>")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as other:
        other.received, other.url = [], f"http://127.0.0.1:{other.server_port}"
        threading.Thread(target=other.serve_forever).start()
        yield other
        other.shutdown()


@pytest.fixture
def page(server):
    with chromium() as browser, visit(browser, server.login_link("admin")) as tab:
        log_in(tab.page)
        yield tab.page


def log_in(page):
    page.get_by_role("button", name="Log in").click()
    expect(page.get_by_role("heading", name="Inbox")).to_be_visible()


def park(home):
    assert home.shell_hook("git push --force origin main")[0] == "deny"
    return home.receipts("requested")[-1]


def test_what_another_port_receives_logs_nobody_in(home, server, other, page):
    asked, [cookie] = park(home), page.context.cookies()
    page.evaluate("url => { location.href = url }", other.url)  # as a link would, with its Referer
    expect(page.get_by_role("heading", name="Other")).to_be_visible()
    for path in ("/", "/b/", "/login", "/api/requests", f"/requests/{asked['request']}"):
        page.goto(other.url + path)
    seen = page.evaluate("JSON.stringify([document.cookie, localStorage, document.referrer])")
    assert cookie["path"][3:] not in seen + str(other.received)
    for headers in other.received:
        replay = Client(server.port, {name: value for name, value in headers.items() if name != "Host"})
        for base in ("", cookie["path"]):
            assert {replay.get(base + path).status for path in ("/", "/api/requests", "/events")} == {401}
            approve = f"{base}/api/requests/{asked['request']}/approve"
            assert replay.post(approve, {"digest": asked["digest"]}).status == 401
    assert home.receipts("answered") == []

    # Despite the cookies that it set, a notification's link opens in a new tab, reloads and approves.
    page.goto(server.url)
    expect(page).to_have_title("(1) Inbox · Gatepost")
    linked = page.context.new_page()
    linked.goto(f"{server.url}/requests/{asked['request']}")
    expect(linked.locator(".command")).to_be_visible()
    linked.reload()
    linked.get_by_role("button", name="Approve once").click()
    expect(linked.locator(".outcome")).to_contain_text("Approved by admin")
    expect(page).to_have_title("Inbox · Gatepost")


def test_a_new_login_replaces_the_old_and_logging_out_ends_it(home, server, page):
    second = page.context.new_page()
    second.goto(server.login_link("ada"))
    log_in(second)
    assert len(page.context.cookies()) == 1
    park(home)
    expect(page).to_have_title("(1) Inbox · Gatepost")
    second.get_by_role("button", name="Log out").click()
    expect(second.get_by_role("heading", name="Log in")).to_be_visible()
    page.goto(server.url + "/ledger")
    expect(page.get_by_role("heading", name="Log in")).to_be_visible()
    assert page.context.cookies() == []
