"""Passkeys and logins in a real browser, against a real server and real hooks. Commands are only judged."""

import json
from contextlib import ExitStack, contextmanager
from urllib.parse import parse_qsl, urlsplit

import pytest
from playwright.sync_api import expect
from support.browser import chromium, visit
from support.home import GATEPOST
from support.passkeys import device, named_server, tls_proxy
from support.postgres import Postgres, free_port
from support.server import Server

from gatepost.server.backend import open_backend
from gatepost.storage.ledger.receipts import Answered

PUSH = "git push --force origin main"
OTHER = "git push --force origin other"
REQUIRED = "[approvals]\nrequire_passkey = true\n"
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def server(home):
    with named_server(home) as server:
        yield server
    assert "Traceback" not in server.output


@pytest.fixture
def phone(home, browser, server):
    """Ada's, whose passkey every approval needs."""
    with device(browser, server, "ada") as phone:
        phone.add_passkey("Phone")
        home.policy(REQUIRED)
        yield phone


def park(home, command=PUSH):
    assert home.shell_hook(command)[0] == "deny"
    return home.receipts("requested")[-1]["request"]


def approve(own, request):
    own.open(f"/requests/{request}")
    own.press("Approve once")
    expect(own.page.locator(".outcome")).to_contain_text("Approved by")


def held_back(own, request):
    """The address and fields of a signed approval that never reached the server."""
    held = []

    def hold(route):
        if (fields := dict(parse_qsl(route.request.post_data)))["passkey"] == "ask":
            return route.continue_()
        held.append((route.request.url, fields))
        return route.abort()

    own.open(f"/requests/{request}")
    own.page.route("**/approve", hold)
    with own.page.expect_event("requestfailed", lambda sent: sent.url.endswith("/approve")):
        own.press("Approve once")
    own.page.unroute("**/approve")
    return held[0]


def post(own, url, fields):
    """With the browser's cookie, and nothing else of the browser's."""
    return own.page.request.post(url, form=fields, max_redirects=0)


@contextmanager
def no_effect(home):
    before = home.receipts(), home.listed("pending"), home.listed("grants")
    yield
    assert (home.receipts(), home.listed("pending"), home.listed("grants")) == before


def test_a_passkey_logs_in_lands_on_the_request_and_signs_its_approval(home, server, phone):
    park(home, OTHER)
    request = park(home)
    phone.press("Log out")
    expect(phone.page.get_by_role("heading", name="Log in")).to_be_visible()
    phone.page.goto(f"{server.public}/requests/{request}")
    phone.press("Log in with a passkey")
    expect(phone.page.locator(".command")).to_have_text(PUSH)
    digest = phone.card(f"Request {request}").get_attribute("data-digest")
    phone.press("Approve once")
    expect(phone.page.locator(".outcome")).to_contain_text("Approved by ada")
    assert not phone.tab.scrolls_sideways()
    assert not [error for error in phone.tab.errors if "401" not in error]

    [added], [answered] = home.receipts("passkey-added"), home.receipts("answered")
    assert home.receipts("logged-in")[-1]["passkey"] == answered["signed"]["passkey"] == added["passkey"]
    [signed] = answered["signed"]["statement"]["answers"]
    assert (signed["request"], signed["digest"], signed["step"]) == (request, digest, "approve")
    assert [home.shell_hook(PUSH)[0] for _ in range(2)] == ["allow", "deny"]
    assert "1 signed answer: none failed" in home.gatepost("passkey", "verify")


def test_a_grant_is_signed_and_holds(home, phone):
    phone.open(f"/requests/{park(home)}")
    phone.page.get_by_text("Grant…").click()
    phone.press("Approve with a grant")
    expect(phone.page.locator(".outcome")).to_contain_text("with a grant")
    assert [home.shell_hook(PUSH)[0] for _ in range(2)] == ["allow", "allow"]
    assert "1 signed answer: none failed" in home.gatepost("passkey", "verify")


def test_one_signature_covers_a_batch(home, phone):
    requests = {park(home), park(home, OTHER)}
    phone.open("/review")
    phone.press("Approve 2 requests, once each")
    phone.page.wait_for_url("**/review/approve")
    first, second = (row["signed"] for row in home.receipts("answered"))
    assert first == second
    assert {each["request"] for each in first["statement"]["answers"]} == requests
    assert [home.shell_hook(command)[0] for command in (PUSH, OTHER)] == ["allow", "allow"]
    assert "2 signed answers: none failed" in home.gatepost("passkey", "verify")


def test_a_replayed_signature_has_no_effect(home, phone):
    request = park(home)
    url, fields = held_back(phone, request)
    assert post(phone, url, fields).status == 303
    home.gatepost("deny", request)
    with no_effect(home):
        reply = post(phone, url, fields)
    assert (reply.status, "already used" in reply.text()) == (403, True)
    assert home.shell_hook(PUSH)[0] == "deny"


def test_a_signature_is_good_for_no_other_request_or_kind_of_answer(home, phone):
    request, other = park(home), park(home, OTHER)
    with no_effect(home):
        others_url, others_fields = held_back(phone, other)
        _, fields = held_back(phone, request)
        moved = post(phone, others_url, others_fields | {"passkey": fields["passkey"]})
        url, fields = held_back(phone, request)
        widened = post(phone, url.replace("/approve", "/grant"), fields | {"for": "session"})
    for reply in (moved, widened):
        assert (reply.status, "for something else" in reply.text()) == (403, True)
    assert [home.shell_hook(command)[0] for command in (PUSH, OTHER)] == ["deny", "deny"]


def test_an_altered_or_unverified_signature_has_no_effect(home, phone):
    request = park(home)
    with no_effect(home):
        url, fields = held_back(phone, request)
        altered, other = json.loads(fields["passkey"]), json.loads(held_back(phone, request)[1]["passkey"])
        altered["response"]["signature"] = other["response"]["signature"]
        for response in (json.dumps(altered), "{", "[]", '{"id": 1}'):
            assert post(phone, url, fields | {"passkey": response}).status == 403
        phone.stop_verifying()
        reply = post(phone, *held_back(phone, request))
    assert (reply.status, "not verified" in reply.text()) == (403, True)


def test_a_signature_copied_into_another_receipt_fails_verification(home, phone):
    approve(phone, park(home))
    [real] = home.receipts("answered")
    with open_backend(None, home.environment) as backend:
        backend.inbox.record(Answered("0badf00d", "", OTHER, "approved", "ada", {"signed": real["signed"]}))
    done = home.attempt(GATEPOST, "passkey", "verify")
    assert (done.returncode, "0badf00d, by ada: Its signature is for another" in done.stdout) == (1, True)


def test_a_new_link_gives_no_passkey_until_one_in_use_confirms_it(home, browser, server, phone):
    request = park(home)
    with device(browser, server, "bob") as laptop:
        laptop.add_passkey("Laptop")
        expect(laptop.card("Passkey Laptop")).to_contain_text("waits to be confirmed")
        base, csrf = laptop.page.url.partition("/passkeys")[0], laptop.page.locator("[name=csrf]").first
        adas, bobs = (row["passkey"] for row in home.receipts("passkey-added"))
        with no_effect(home):
            for path, status in ((f"{bobs}/confirm", 403), (f"{adas}/remove", 404)):
                for response in ("", "ask"):
                    fields = {"csrf": csrf.input_value(), "passkey": response}
                    assert post(laptop, f"{base}/passkeys/{path}", fields).status == status
            laptop.open(f"/requests/{request}")
            laptop.press("Approve once")
            expect(laptop.page.get_by_text("You have no passkey in use")).to_be_visible()
        phone.open("/passkeys")
        phone.press("Confirm")
        expect(phone.card("Passkey Laptop")).to_have_count(0)
        approve(laptop, request)
    assert home.receipts("passkey-confirmed")[0]["by"] == "ada"
    assert home.shell_hook(PUSH)[0] == "allow"


def test_a_removed_passkey_logs_nobody_in_and_its_signatures_still_hold(home, phone):
    approve(phone, park(home))
    phone.open("/passkeys")
    phone.press("Remove")
    expect(phone.page.get_by_role("alert")).to_contain_text("last passkey")
    home.policy("")
    phone.press("Remove")
    expect(phone.card("Passkey Phone")).to_have_count(0)
    phone.press("Log out")
    phone.press("Log in with a passkey")
    expect(phone.page.get_by_text("This passkey was removed")).to_be_visible()
    assert phone.page.context.cookies() == []
    assert "1 signed answer: none failed" in home.gatepost("passkey", "verify")


def test_the_way_back_after_losing_the_only_device(home, browser, server, phone):
    request = park(home)
    assert "Revoked 2 credentials" in home.gatepost("token", "revoke", "ada")
    with device(browser, server, "ada") as new:
        new.open("/passkeys")
        new.press("Add a passkey")  # a terminal alone is not enough
        expect(new.page.get_by_role("alert")).to_contain_text("Turn the requirement off")
        home.policy("")
        new.add_passkey("New phone")
        home.policy(REQUIRED)
        approve(new, request)
    assert [
        json.loads(line)["label"] for line in home.gatepost("passkey", "list", "--json").splitlines()
    ] == ["New phone"]
    on_record = [event for event in home.events() if event in ("passkey-added", "credential-revoked")]
    assert on_record == ["passkey-added", "credential-revoked", "passkey-added"]


@pytest.mark.parametrize("kind", ["sqlite", "postgresql"])
def test_a_team_behind_a_tls_proxy(home, browser, tmp_path, kind):
    with ExitStack() as stack:
        database = (
            tmp_path / "team.db" if kind == "sqlite" else stack.enter_context(Postgres()).new_database()
        )
        port, where = free_port(), ("--database", str(database))
        server = stack.enter_context(named_server(home, database, f"https://localhost:{port}"))
        stack.enter_context(tls_proxy(tmp_path, port, to=server.port))
        phone = stack.enter_context(device(browser, server, "ada", ignore_https_errors=True))
        phone.add_passkey("Phone")
        home.confirm("passkey", "require", *where)
        home.environment["GATEPOST_TOKEN"] = server.token("build-01", "agent")
        home.policy(f'[team]\nurl = "{server.url}"\n')
        request, api = park(home), server.client(server.token("bot", "approver"))
        shown = {"digest": api.get(f"/api/requests/{request}").json["digest"]}
        assert api.post(f"/api/requests/{request}/approve", shown).status == 403

        phone.press("Log out")
        phone.press("Log in with a passkey")
        expect(phone.card(f"Request {request}")).to_be_visible()
        approve(phone, request)
        assert [cookie["secure"] for cookie in phone.page.context.cookies()] == [True]
        assert all(url.startswith(server.public) for url in phone.tab.requests)
        assert home.shell_hook(PUSH)[0] == "allow"
        assert "1 signed answer: none failed" in home.gatepost("passkey", "verify", *where)

        home.confirm("passkey", "require", "--off", *where)
        changes = api.get("/api/receipts?event=passkey-requirement").json["receipts"]
        assert [row["required"] for row in changes] == [False, True]


def test_a_link_in_another_tab_lands_on_the_request_and_login_then_leads_to_the_inbox(home, browser):
    with Server(home) as server:
        park(home, OTHER)
        with visit(browser, f"{server.url}/requests/{park(home)}") as tab:
            page = tab.page.context.new_page()
            page.goto(server.login_link("ada"))
            page.get_by_role("button", name="Log in").dblclick()
            expect(page.locator(".command")).to_have_text(PUSH)
            assert "/requests/" in urlsplit(page.url).path
            page.goto(f"{server.url}/login")
            expect(page.get_by_role("heading", name="Inbox")).to_be_visible()
    assert len(home.receipts("logged-in")) == 1
