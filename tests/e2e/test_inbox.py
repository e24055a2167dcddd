"""The inbox in a real browser, against a real server and real hooks. The commands here are only judged."""

import re
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from support.browser import DESKTOP, PHONE, chromium, log_in, visit
from support.postgres import Postgres
from support.server import Server

PUSH = "git push --force origin main"
MARKUP = "</pre><script>document.title=1</script><img id=planted src=planted.png>"
expect.set_options(timeout=30_000)


def push(branch):
    return f"git push --force origin {branch}"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def server(home):
    with Server(home) as server:
        yield server


@contextmanager
def logged_in(browser, server, viewport=PHONE, **options):
    with visit(browser, server.login_link("admin"), viewport, **options) as tab:
        log_in(tab.page)
        yield tab
        assert all(url.startswith(server.url + "/") for url in tab.requests)


@pytest.fixture
def tab(browser, server):
    with logged_in(browser, server) as tab:
        yield tab
        assert tab.errors == []
        assert not tab.scrolls_sideways()


@contextmanager
def waiting_hook(home, command):
    home.policy("[approvals]\nwait = 30\n")
    with ThreadPoolExecutor(1) as pool:
        yield pool.submit(home.shell_hook, command)


def park(home, command, session="s1"):
    """Not `home.park`, to which the running server's own files would be an effect."""
    assert home.shell_hook(command, session)[0] == "deny"
    return home.receipts("requested")[-1]["request"]


def base_of(page):
    return re.match(r".*/b/\w+", page.url)[0]


def card_of(page, request):
    return page.get_by_role("article", name=f"Request {request}")


def approve_button(within):
    return within.get_by_role("button", name="Approve once")


def pause(home):
    home.policy('[approvals]\nunattended = "halt"\n')
    assert home.shell_hook(PUSH)[0] == "deny"
    assert home.shell_hook("touch marker")[0] == "deny"


def test_a_waiting_hook_appears_and_passes_once_approved(home, tab):
    page = tab.page
    expect(page.get_by_text("Nothing is waiting")).to_be_visible()
    page.evaluate("window.notReloaded = true")
    with waiting_hook(home, PUSH) as hook:
        expect(page.locator(".command")).to_have_text(PUSH)
        expect(page).to_have_title("(1) Inbox · Gatepost")
        assert not hook.done()
        approve_button(page).click()
        assert hook.result()[0] != "deny"
    expect(page.locator(".outcome")).to_contain_text("Approved by admin")
    expect(page).to_have_title("Inbox · Gatepost")
    assert page.evaluate("window.notReloaded")
    steps = ["requested", "answered", "claimed"]
    assert [event for event in home.events() if event in steps] == steps
    assert "admin" in home.receipts("answered")[0]["by"]


def test_a_team_machine_is_answered_from_a_server_on_postgresql(browser, home):
    with Postgres() as postgres, Server(home, postgres.new_database()) as server:
        home.environment["GATEPOST_TOKEN"] = server.token("build-01", "agent")
        home.policy(f'[approvals]\nwait = 30\n[team]\nurl = "{server.url}"\n')
        with logged_in(browser, server) as tab, ThreadPoolExecutor(1) as pool:
            hook = pool.submit(home.shell_hook, PUSH)
            expect(tab.page.get_by_role("article")).to_contain_text("build-01")
            approve_button(tab.page).click()
            assert hook.result()[0] == "allow"
            home.gatepost("sync")
            for page in ("Ledger", "Sessions"):
                tab.page.get_by_role("link", name=page, exact=True).click()
                expect(tab.page.get_by_role("main")).to_contain_text("build-01")
            assert tab.errors == []
    (home.state / "ledger.db").unlink()  # which ends the courier


def test_a_denial_reaches_the_agent_with_its_reason(home, tab):
    with waiting_hook(home, PUSH) as hook:
        tab.page.get_by_text("Deny…").click()
        tab.page.get_by_label("Reason").fill("Open a pull request instead")
        tab.page.get_by_role("button", name="Deny", exact=True).click()
        permission, told = hook.result()
    assert permission == "deny"
    assert "Open a pull request instead" in told
    assert not {"claimed", "started"} & set(home.events())
    assert home.listed("pending") == home.listed("grants") == []
    assert home.run("git", "status", "--porcelain") == ""
    assert home.shell_hook(PUSH)[0] == "deny"


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_an_agents_text_stays_text_and_fits_every_page(home, server, tab, viewport):
    page = tab.page
    page.set_viewport_size(viewport)
    request = park(home, f"{PUSH} # {MARKUP} \u202e\x1b[2J {'long' * 80}", session=f"<i>&id=/{'s' * 80}")
    expect(page.locator(".command")).to_contain_text(MARKUP + r" \u202e\x1b[2J")
    session = page.locator("a[href*='/session?']").first.get_attribute("href")
    inbox, session = base_of(page), session[session.index("/session?") :]
    for path in ("/", f"/requests/{request}", "/sessions", session, "/grants", "/tests", "/ledger"):
        assert page.goto(inbox + path).status == 200
        assert page.locator("#planted, i, main script").count() == 0, path
        page.evaluate("document.querySelectorAll('details').forEach(each => each.open = true)")
        assert not tab.scrolls_sideways(), path


def test_the_keyboard_is_enough(home, tab):
    page = tab.page
    park(home, PUSH)
    expect(approve_button(page)).to_be_enabled()
    for _ in range(20):
        page.keyboard.press("Tab")
        if page.evaluate("document.activeElement.textContent") == "Approve once":
            break
    expect(approve_button(page)).to_be_focused()
    page.keyboard.press("Enter")
    expect(page.locator(".outcome")).to_contain_text("Approved")
    expect(page.locator(".outcome")).to_be_focused()
    assert home.shell_hook(PUSH)[0] != "deny"


def test_updates_keep_the_draft_the_focus_and_every_button_in_place(home, tab):
    page = tab.page
    first, second = park(home, push("one")), park(home, push("two"))
    card_of(page, second).get_by_text("Deny…").click()
    reason = card_of(page, second).get_by_label("Reason")
    reason.fill("Not this")
    place = approve_button(card_of(page, second)).bounding_box()

    home.confirm("approve", first)
    expect(card_of(page, first).locator(".outcome")).to_contain_text("Approved")
    expect(card_of(page, park(home, push("three")))).to_be_visible()
    assert approve_button(card_of(page, second)).bounding_box() == place

    home.confirm("approve", second)
    expect(card_of(page, second).locator(".outcome")).to_contain_text("Approved")
    page.keyboard.type(" branch")
    expect(reason).to_have_value("Not this branch")
    page.get_by_role("button", name="Clear answered").click()
    expect(page.get_by_role("article")).to_have_count(1)


def test_a_button_that_has_just_appeared_ignores_a_tap(home, tab):
    page = tab.page
    page.evaluate("""new MutationObserver(() => {
        document.querySelector('.once button').click();
        window.tapped = true;
    }).observe(document.getElementById('requests'), {childList: true})""")
    park(home, PUSH)
    expect(approve_button(page)).to_be_enabled()
    assert page.evaluate("window.tapped")
    assert not [url for url in tab.requests if url.endswith("/approve")]


@pytest.mark.parametrize("viewport", [PHONE, DESKTOP], ids=["phone", "desktop"])
def test_opening_deny_does_not_bring_approve_under_the_finger(home, tab, viewport):
    page = tab.page
    page.set_viewport_size(viewport)
    park(home, PUSH)
    expect(approve_button(page)).to_be_enabled()
    place = approve_button(page).bounding_box()
    page.get_by_text("Deny…").click()
    assert approve_button(page).bounding_box() == place


def test_a_request_that_changed_is_not_approved_and_keeps_its_draft(home, browser, server):
    home.write("project/notes/one.md", "In no commit")
    park(home, f"rm -r notes && {PUSH}")
    with logged_in(browser, server) as tab:
        page = tab.page
        page.add_init_script("window.EventSource = class { close() {} }")  # so the page stays out of date
        page.reload()
        page.get_by_text("Deny…").click()
        page.get_by_label("Reason").fill("Wait for me")
        home.write("project/notes/two.md", "Not shown yet")
        approve_button(page).click()
        expect(page.get_by_role("article")).to_have_count(2)
        expect(page.locator(".outcome").first).to_contain_text("Changed")
        expect(page.get_by_role("article").last).to_contain_text("would now do more than this")
        expect(page.get_by_label("Reason").last).to_have_value("Wait for me")
    assert home.receipts("answered") == []


def test_a_request_that_cannot_be_approved_says_why(home, server, tab):
    script = home.write("project/release.sh", push("one") + "\n")
    request = park(home, "bash release.sh")
    script.write_text(push("two") + "\n")
    tab.page.goto(f"{base_of(tab.page)}/requests/{request}")
    expect(tab.page.locator(".callout")).to_contain_text("Cannot be approved: a script has changed")
    expect(approve_button(tab.page)).to_have_attribute("disabled", "")


def test_a_grant_is_given_and_revoked_without_javascript(home, browser, server):
    park(home, PUSH)
    with logged_in(browser, server, java_script_enabled=False) as tab:
        page = tab.page
        page.get_by_text("Grant…").click()
        page.get_by_role("combobox").select_option("1h")
        page.get_by_role("button", name="Approve with a grant").click()
        expect(page.get_by_text("Approved with a grant by admin")).to_be_visible()
        assert home.shell_hook(PUSH, session="another")[0] != "deny"
        page.get_by_role("link", name="Grants").click()
        page.get_by_role("button", name="Revoke").click()
        expect(page.get_by_text("No grant is in force")).to_be_visible()
    assert home.shell_hook(PUSH, session="a third")[0] == "deny"


def test_a_paused_session_is_announced_and_resumed(home, tab):
    pause(home)
    tab.page.get_by_role("link", name="1 session paused").click()
    tab.page.get_by_role("button", name="Resume").click()
    expect(tab.page.locator(".badge", has_text="resumed")).to_be_visible()
    assert home.shell_hook("touch marker")[0] != "deny"


def test_the_inbox_says_when_it_is_cut_off_and_catches_up(home, browser, server):
    with logged_in(browser, server) as tab:
        page = tab.page
        server.stop()
        expect(page.get_by_role("alert")).to_contain_text("cannot be reached")
        park(home, PUSH)
        server.start()
        expect(page.locator(".command")).to_have_text(PUSH)
        expect(page.get_by_text("cannot be reached")).to_have_count(0)
        page.context.clear_cookies()
        approve_button(page).click()
        expect(page.get_by_role("alert")).to_contain_text("logged out")
    assert home.receipts("answered") == []


@pytest.mark.parametrize(
    ("first", "opens", "says", "button", "later"),
    [
        ("rm ../sibling/lib.py", "Add the project…", "as a project", "Add it for", "rm ../sibling/wip.txt"),
        ("tracker delete A", "Grant the subcommand…", "any operands", "Grant the sub", "tracker delete B"),
    ],
)
def test_a_wider_grant_is_given_and_revoked(home, tab, first, opens, says, button, later):
    home.repository("sibling")
    card = card_of(tab.page, park(home, first))
    card.get_by_text(opens).click()
    expect(card.get_by_text(says)).to_be_visible()
    assert not tab.scrolls_sideways()
    card.get_by_role("button", name=button).click()
    expect(card.locator(".outcome")).to_contain_text("Approved with a grant")
    assert home.shell_hook(later)[0] != "deny"
    tab.page.get_by_role("link", name="Grants").click()
    expect(tab.page.get_by_text(says)).to_be_visible()
    tab.page.get_by_role("button", name="Revoke").click()
    expect(tab.page.get_by_text("No grant is in force")).to_be_visible()
    assert home.shell_hook(later)[0] == "deny"
