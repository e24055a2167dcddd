"""Clearing a backlog in a real browser. The commands here are only judged."""

from contextlib import contextmanager

import pytest
from playwright.sync_api import expect
from support.backlog import park, push, state_of
from support.browser import PHONE, chromium, log_in, visit
from support.server import Server

expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@contextmanager
def inbox(browser, home, **options):
    with Server(home) as server, visit(browser, server.login_link("admin"), PHONE, **options) as tab:
        log_in(tab.page)
        yield tab.page


def test_a_project_is_approved_and_a_selection_denied_without_javascript(home, browser):
    shop = home.repository("shop")
    here = [park(home, push(branch)) for branch in "ab"]
    good, changed, left_out = (park(home, push(branch), "s2", shop) for branch in "cde")
    with inbox(browser, home, java_script_enabled=False) as page:
        page.get_by_role("link", name="shop 3").click()
        page.get_by_role("link", name="Answer all…").click()
        page.get_by_role("link", name="Leave this one out").last.click()
        expect(page.get_by_role("article")).to_have_count(2)
        park(home, push("d"), "s3", shop)
        page.get_by_role("button", name="Approve 2 requests").click()
        expect(page.get_by_role("heading", name="1 of 2 approved")).to_be_visible()
        expect(page.get_by_label("Not answered")).to_contain_text("changed since it was shown")

        page.get_by_role("link", name="Back to the inbox").click()
        for request in here:
            page.get_by_role("article", name=f"Request {request}").get_by_label("Select").check()
        page.get_by_role("button", name="Answer selected").click()
        page.get_by_text("Deny all…").click()
        page.get_by_role("button", name="Deny 2 requests").click()
        expect(page.get_by_role("heading", name="2 denied")).to_be_visible()
    states = [state_of(home, each).state for each in (*here, good, changed, left_out)]
    assert states == ["denied", "denied", "approved", "pending", "pending"]


def test_a_second_tap_on_revoke_ends_no_other_grant(home, browser):
    first, second = park(home, push("a")), park(home, push("b"))
    home.confirm("approve", second, "--for", "2h")
    with inbox(browser, home) as page:
        page.get_by_text("Grant…").click()
        page.get_by_label("another time").fill("31d")
        page.get_by_role("button", name="Approve with a grant").click()
        expect(page.get_by_role("alert")).to_contain_text("up to 30 days")
        assert state_of(home, first).state == "pending"
        page.get_by_label("another time").fill("1h37m")
        page.get_by_role("button", name="Approve with a grant").click()
        expect(page.locator(".outcome")).to_contain_text("Approved with a grant")

        page.get_by_role("link", name="Grants").click()
        expect(page.get_by_text("ends in 97m")).to_be_visible()
        revoke = page.get_by_role("button", name="Revoke").first
        place = revoke.bounding_box()
        revoke.click()
        expect(page.get_by_role("heading", name="Grant revoked")).to_be_visible()
        page.mouse.click(place["x"] + 5, place["y"] + 5)
        page.get_by_role("link", name=second).click()
        expect(page.get_by_text("Grant revoked by admin")).to_be_visible()
    assert [grant["id"] for grant in home.listed("grants")] == [first]


@pytest.mark.parametrize("script", ["", "delete Navigator.prototype.locks"], ids=["locks", "plain http"])
def test_eight_tabs_all_stay_live_even_when_the_newest_closes(home, browser, script):
    with inbox(browser, home) as page:
        page.context.add_init_script(script)
        tabs = [page, *(page.context.new_page() for _ in range(7))]
        for tab in tabs:
            tab.goto(page.url)
        for count, branch in enumerate("ab", 1):
            park(home, push(branch))
            for tab in tabs:
                expect(tab.get_by_role("article")).to_have_count(count)
            tabs.pop().close()
