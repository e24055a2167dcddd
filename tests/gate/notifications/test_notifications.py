"""Notifications, to a webhook of our own on loopback."""

import json
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from support.guard import WEAK, Session
from support.server import Server

from gatepost.core import background
from gatepost.core.action import Action
from gatepost.core.installation import command_to_add
from gatepost.gate.approval.channel import ApprovalChannel
from gatepost.gate.context import GateContext
from gatepost.gate.notifications import announce, delivery, dispatch, flood
from gatepost.gate.pipeline import Result, begin, finish
from gatepost.hosts.doctor import notifications as doctor

MARK = "echo ran >> ~/.markerrc"
URL = "json://127.0.0.1:1/s3cret"  # only ever parsed


def until(condition):
    deadline = time.monotonic() + 20
    while not (result := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return result


def senders(home):
    found = []
    for process in Path("/proc").glob("[0-9]*"):
        try:
            if b"notifications.delivery" in (process / "cmdline").read_bytes():
                found += [process] * (bytes(home.path) in (process / "environ").read_bytes())
        except OSError:
            continue
    return found


@pytest.fixture
def webhook(home):
    """`/slow` answers only when the test ends, and `/failing` with an error."""
    ended = threading.Event()

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            server.got.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            if "slow" in self.path:
                ended.wait(30)
            self.send_response(500 if "failing" in self.path else 200)
            self.end_headers()

        def log_message(self, *_):
            pass

    def use(*paths, more=""):
        urls = [f"json://127.0.0.1:{server.server_port}/{path}/s3cret" for path in paths]
        home.policy(f"notify.urls = {urls}\n{more}")

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.got, server.use = [], use
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        ended.set()
        try:
            until(lambda: not senders(home))
        finally:
            server.shutdown()


@pytest.fixture
def orders(home, monkeypatch):
    """What would have been handed to the background."""
    started = []
    monkeypatch.setattr(background, "start", lambda _, orders, environ: started.append(orders))
    home.policy(f"notify.urls = ['{URL}']")
    return started


def context_of(home):
    return GateContext(home.environment, str(home.project), "s1")


def tell(home, body="ls", about="request", session="s1"):
    with context_of(home) as context:
        announce(context, about, session, "News", body, "/requests/abc")


def checkup(home):
    with context_of(home) as context:
        return " ".join(f"{each.status} {each.message} {each.fix}" for each in doctor.check(context))


def test_an_agents_text_is_redacted_bounded_and_inert(home, orders):
    text = f"<!channel> @here [a](http://x.invalid) *b* `c` _d_ &lt; a_b TOKEN=hunter22 {URL}\r\nBcc: x\n"
    tell(home, text + ("y" * 999 + "\n") * 999 + "the reason", session="s\r\nBcc: @all")
    *quoted, session, link, command = orders[0]["body"].split("\n")
    assert not set("<>@[]*`&\r") & set(orders[0]["body"])
    assert not any(part in "".join(quoted) for part in ("://", "hunter22", "s3cret", "_d"))
    assert all(line.startswith("│ ") and len(line) < 200 for line in quoted)
    assert (len(quoted), quoted[-1]) == (5, "│ the reason") and "a_b" in quoted[0]
    assert session.startswith("Session: ")
    assert (link, command) == ("Inbox: http://127.0.0.1:8470/requests/abc", "Or run: gatepost approve abc")


@pytest.mark.parametrize(("more", "host"), [("", "team"), ("notify.inbox = 'https://own.invalid/'", "own")])
def test_the_link_is_to_the_inbox_or_else_the_team(home, orders, more, host):
    home.policy(f"notify.urls = ['{URL}']\nteam.url = 'https://team.invalid'\n{more}")
    tell(home)
    assert orders[0]["body"].endswith(f"https://{host}.invalid/requests/abc")


def test_a_flood_is_held_back_and_counted_and_drowns_no_pause(home, orders, monkeypatch):
    for _ in range(8):
        tell(home)
    assert ["are held back" in each["body"] for each in orders] == [False] * 4 + [True]
    for number in range(20):
        tell(home, session=f"other {number}")
    assert (len(orders), orders[5]["held_back"]) == (20, 3)
    tell(home, about="pause")
    monkeypatch.setattr(flood, "WINDOW_MINUTES", 0)
    tell(home)
    assert len(orders) == 22


def test_announce_never_raises_and_records_a_failed_start(home, orders, monkeypatch):
    monkeypatch.setattr(background, "start", lambda *_: open(home.path / "absent"))  # noqa: SIM115
    tell(home)
    assert "could not start" in home.receipts("notified")[0]["error"]
    home.policy("not toml")
    tell(home)


def test_a_missing_extra_names_the_command_that_adds_it(home, orders, monkeypatch):
    monkeypatch.setitem(sys.modules, "apprise", None)
    tell(home)
    delivery.deliver(orders[0])
    assert command_to_add("notify") in home.receipts("notified")[0]["error"]
    assert command_to_add("notify") in checkup(home)


@pytest.mark.parametrize(
    "setting", ["max_consecutive_failures = 1", "timeout_minutes = 1e-9", "approvals.unattended = 'halt'"]
)
def test_only_a_new_pause_is_announced_and_not_under_the_lock(home, monkeypatch, setting):
    home.policy(f"notify.urls = ['{URL}']\n{'' if 'halt' in setting else 'autonomy.'}{setting}")
    action = Action.shell(MARK if "halt" in setting else "make", str(home.project))._replace(session="s1")
    told = []

    def start(_, orders, environ):
        with context_of(home) as other, other.ledger.transaction():
            told.append(orders["body"])

    monkeypatch.setattr(background, "start", start)
    with context_of(home) as context:
        for _ in range(3):
            begin(action, context, ApprovalChannel())
            finish(action, Result(True, "failed"), context)
    assert len(told) == 1 and f"gatepost resume {home.receipts('paused')[0]['resume']}" in told[0]


@pytest.mark.slow
def test_the_link_leads_to_where_the_server_runs(home, webhook):
    webhook.use("fine")
    with Server(home) as server:
        request = home.park(MARK)
        until(lambda: webhook.got)
    assert f"Inbox: {server.url}/requests/{request}" in webhook.got[0]["message"]


@pytest.mark.slow
def test_a_parked_request_is_sent_once_and_no_service_holds_up_the_hook(home, webhook):
    webhook.use("slow", "fine", "failing")
    request = home.park(MARK)
    assert home.park(MARK) == request
    until(lambda: len(home.receipts("notified")) == 2 and len(webhook.got) == 3)
    assert senders(home)  # still waiting for the slow one
    outcomes = {(row["service"], row["ok"], row.get("error")) for row in home.receipts("notified")}
    assert outcomes == {("json", True, None), ("json", False, "the service answered with status 500")}
    assert all(part in webhook.got[0]["message"] for part in ("echo ran", f":8470/requests/{request}"))
    assert "1 of the last 2 notifications by json failed" in checkup(home)
    assert "s3cret" not in json.dumps(home.receipts()) + checkup(home)


@pytest.mark.slow
def test_a_slow_service_is_given_up_and_the_sender_ends(home, webhook, monkeypatch):
    monkeypatch.setattr(dispatch, "SECONDS_TO_DELIVER", 1)
    webhook.use("slow")
    tell(home)
    assert until(lambda: home.receipts("notified"))[0]["error"] == "no answer within 1 s"
    until(lambda: not senders(home))


@pytest.mark.slow
def test_an_unusable_url_is_reported_by_its_number(home, orders):
    assert checkup(home).startswith("ok 1 URL (json)")
    home.policy(f"notify.urls = ['{URL}', 'nosuch://s3cret']")
    assert "URL 2 of notify.urls (nosuch)" in checkup(home) and "s3cret" not in checkup(home)


@pytest.mark.slow
def test_a_test_change_is_sent_when_blocked_and_when_left_unresolved(home, webhook):
    webhook.use("failing")
    session = Session(home)
    session.start()
    session.write(WEAK)
    assert [bool(session.stop()) for _ in range(5)] == [True, True, True, False, False]
    until(lambda: len(home.receipts("notified")) >= 2 and not senders(home))
    assert sorted(each["title"] for each in webhook.got) == [
        "Gatepost: A test change is unresolved in project",
        "Gatepost: A test change was blocked in project",
    ]
