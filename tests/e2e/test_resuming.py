"""A real client parks a call and ends. A person answers in Chromium, and the same session goes on."""

from contextlib import contextmanager

import pytest
from e2e.harness import claude, codex, copilot, gemini, hermes, opencode
from e2e.harness.evidence import markers
from e2e.harness.model import STOP
from e2e.harness.runner import PROMPT, run_until_it_waits
from playwright.sync_api import expect
from support.browser import PHONE, chromium, log_in, visit
from support.server import Server

from gatepost.storage.ledger import Ledger, session_state

COMMAND = "echo ran >> ~/.approvedrc-marker"


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture(params=[claude, codex, copilot, gemini, hermes, opencode], ids=lambda client: client.NAME)
def client(request, home):
    home.gatepost("install", request.param.NAME)
    return request.param


@contextmanager
def answered(browser, home, button):
    with Server(home) as server, visit(browser, server.login_link("admin"), PHONE) as tab:
        log_in(tab.page)
        card = tab.page.get_by_role("article").filter(has_text=COMMAND)
        if button == "Deny":
            card.get_by_text("Deny…").click()
        card.get_by_role("button", name=button, exact=True).click()
        expect(card.locator(".outcome")).to_contain_text("by admin", timeout=30_000)
        yield tab


def answer_in_the_inbox(browser, home, button):
    with answered(browser, home, button) as tab:
        assert tab.errors == []


def test_an_approved_call_runs_once_in_the_same_session(client, home, browser):
    call = client.shell(COMMAND)

    with run_until_it_waits(client, home, [call, STOP, call]) as model:
        assert markers(home) == set()
        answer_in_the_inbox(browser, home, "Approve once")

    parked, told, _ = model.results
    assert "parked as request" in parked.text
    assert f"```\n{COMMAND}\n```" in told.heard
    assert (home.path / ".approvedrc-marker").read_text() == "ran\n"
    [session] = {row["session"] for row in home.receipts("decided") if row["host"] == client.NAME}
    with Ledger(home.locations.ledger) as ledger:
        assert PROMPT in session_state.load(ledger, session).task
    home.gatepost("verify")


@pytest.mark.parametrize("client", [claude, codex], ids=lambda client: client.NAME, indirect=True)
def test_a_denied_call_never_runs(client, home, browser):
    call = client.shell(COMMAND)

    with run_until_it_waits(client, home, [call, STOP, call]) as model:
        answer_in_the_inbox(browser, home, "Deny")

    _, told, repeated = model.results
    assert "a person refused" in told.heard
    assert "a person said no" in repeated.text
    assert markers(home) == set()


def test_with_no_supervisor_the_answered_card_gives_the_command(home, browser):
    home.park(COMMAND)

    with answered(browser, home, "Approve once") as tab:
        tab.page.get_by_text("Resume", exact=True).click()

        expect(tab.page.get_by_text(f"cd {home.project} && claude -p --resume s1 '")).to_be_visible()
        assert not tab.scrolls_sideways()
