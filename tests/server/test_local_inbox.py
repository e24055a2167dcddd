"""The inbox over a real ledger. Calls are parked in this process, and never run."""

import asyncio
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from gatepost.core.causes import PauseCause
from gatepost.gate.breakers import pauses
from gatepost.gate.context import GateContext
from gatepost.hosts import claude
from gatepost.hosts.events import Permission
from gatepost.hosts.handlers import HookOptions, handle
from gatepost.server.inbox import Conflict, NotFound, Search, Unavailable
from gatepost.server.local import LocalInbox, verification
from gatepost.storage.ledger import Ledger
from gatepost.storage.ledger.receipts import LoggedIn
from gatepost.storage.ledger.session_state import SessionState

MARK = "echo ran >> ~/.markerrc"


@pytest.fixture
def inbox(home):
    home.policy("tests.mode = 'off'")
    return LocalInbox(home.environment)


@pytest.fixture
def ledger(home):
    with Ledger(home.state / "ledger.db") as ledger:
        yield ledger


def passes(home, command=MARK, session="s1"):
    event = claude.read("PreToolUse", home.payload("Bash", {"command": command}, session), home.environment)
    with GateContext(home.environment, event.cwd, session) as context:
        return handle(event, context, HookOptions(lambda seconds: 0, {})).permission is not Permission.DENY


def park(home, inbox, command=MARK):
    assert not passes(home, command)
    return inbox.pending()[-1]


def test_it_works_before_any_ledger_and_only_record_makes_one(home, inbox):
    assert inbox.pending() == inbox.grants() == inbox.sessions(5) == inbox.chains() == []
    assert inbox.receipts(Search()) == []
    assert set(inbox.counts().values()) == {asyncio.run(inbox.changed(-1, 9))} == {0}
    for method, *rest in [("request",), ("session", "s"), ("resume", "ada"), ("revoke", "ada")]:
        with pytest.raises(NotFound):
            getattr(inbox, method)("x", *rest)
    assert not home.state.exists()
    inbox.record(LoggedIn("ada", "127.0.0.1"))
    assert [(row["event"], row["position"]) for row in inbox.receipts(Search())] == [("logged-in", 1)]


def test_a_damaged_ledger_is_unavailable(home, inbox):
    home.write(home.state / "ledger.db", "no database" * 100)
    for call in (inbox.pending, inbox.chains, lambda: asyncio.run(inbox.changed(-1, 0))):
        with pytest.raises(Unavailable):
            call()


def test_an_approval_is_redacted_bound_to_its_digest_named_and_spent_once(home, inbox):
    command = "echo DB_PASSWORD=hunter22 >> ~/.markerrc"
    shown = park(home, inbox, command)
    assert "hunter22" not in repr(shown)
    assert shown.reasons and shown.covers and inbox.counts()["requests_pending"] == 1
    with pytest.raises(Conflict, match="changed"):
        inbox.approve(shown.id, "another", "ada")
    inbox.approve(shown.id, shown.digest, "ada")
    assert [passes(home, command), passes(home, command)] == [True, False]
    after = inbox.request(shown.id)
    assert (after.state, after.by, after.host, after.cwd) == ("claimed", "ada", "claude", str(home.project))


def test_of_racing_answers_one_counts(home, inbox):
    shown = park(home, inbox)
    with ThreadPoolExecutor() as pool:
        answers = [pool.submit(inbox.approve, shown.id, shown.digest, "ada") for _ in range(2)]
        answers += [pool.submit(inbox.deny, shown.id, shown.digest, "bob", "No.") for _ in range(2)]
    assert sum(isinstance(answer.exception(), Conflict) for answer in answers) == 3
    assert len(home.receipts("answered")) == 1


def test_more_to_lose_needs_another_look(home, inbox):
    home.write("project/notes/a.txt", "unsaved")
    shown = park(home, inbox, f"rm -r notes; {MARK}")
    home.write("project/notes/b.txt", "unsaved too")
    now = inbox.request(shown.id)
    assert (now.loses, now.details[-1][0]) == (shown.loses, "Since then")
    with pytest.raises(Conflict, match="changed"):
        inbox.approve(shown.id, shown.digest, "ada")


@pytest.mark.parametrize(
    ("policy", "why"),
    [
        ("[[rule]]\ncommand = 'echo *'\nverdict = 'deny'", "now denied"),
        ("team.url = 'http://127.0.0.1:1'", "does not count"),
        ("not toml", "policy.toml"),
    ],
)
def test_what_cannot_be_approved_says_why_and_can_be_denied(home, inbox, policy, why):
    request = park(home, inbox).id
    home.policy(policy)
    [shown] = inbox.pending()
    assert why in shown.obstacle
    with pytest.raises(Conflict, match=why):
        inbox.approve(request, shown.digest, "ada")
    with pytest.raises(Conflict, match=why):
        inbox.grant(request, shown.digest, "ada", None)
    inbox.deny(request, shown.digest, "ada", "Not today.")
    assert inbox.request(request).reason == "Not today."


def test_a_changed_script_expires_its_request_at_the_answer(home, inbox):
    home.write("project/job.sh", MARK)
    shown = park(home, inbox, "bash job.sh")
    home.write("project/job.sh", f"{MARK}2")
    assert inbox.request(shown.id).state == "pending"
    with pytest.raises(Conflict, match="script has changed"):
        inbox.approve(shown.id, shown.digest, "ada")
    assert inbox.request(shown.id).state == "expired"


def test_a_grant_lasts_until_it_is_revoked(home, inbox):
    shown = park(home, inbox)
    for seconds in (0, float("nan"), 31 * 86_400):
        with pytest.raises(Conflict, match="30 days"):
            inbox.grant(shown.id, shown.digest, "ada", seconds)
    inbox.grant(shown.id, shown.digest, "ada", 60)
    assert [grant.covers for grant in inbox.grants()] == [shown.covers]
    assert passes(home) and passes(home, session="s2")
    inbox.revoke(shown.id, "bob")
    assert not passes(home)
    assert home.receipts("revoked")[0]["by"] == "bob"


def test_paused_sessions_come_first_and_resume_by_token(inbox, ledger):
    with ledger.transaction():
        pause = pauses.begin(ledger, "old", PauseCause.FAILURES, "it failed.", SessionState(0))
        for session in "abca":
            ledger.append("opened", session, host="codex")
        ledger.append("login", "")
    assert [each.id for each in inbox.sessions(3)] == ["old", "a", "c"]
    assert [each.id for each in inbox.sessions(9)] == ["old", "a", "c", "b"]
    assert inbox.session("", "a").host == "codex"
    inbox.resume(pause.token, "ada")
    assert inbox.session("", "old").pause is None
    with pytest.raises(NotFound):
        inbox.resume(pause.token, "ada")


def test_search_is_literal_in_any_case_and_pages(inbox, ledger):
    with ledger.transaction():
        for action in ('echo "Hi"', "100%", "ÉCOLE [1]", "a\\b", "a_b"):
            ledger.append("decided", "s1", action=action)
        ledger.append("opened", "Other")

    def found(*text, **more):
        return [row["position"] for row in inbox.receipts(Search(*text, **more))]

    texts = ('O "hi', "%", "école [", "a\\b", "_", "other", "\0", "\ud800")
    assert [found(text) for text in texts] == [[1], [2], [3], [4], [5], [6], [], []]
    assert [found(limit=2), found(limit=2, before=5), found(before=10**30)[0]] == [[6, 5], [4, 3], 6]
    assert found(events=("opened",)) == found(session="Other") == [6]
    assert found(agent="someone") == []


def test_the_chain_is_verified_once_then_by_new_rows_then_in_full_again(inbox, ledger, monkeypatch):
    monkeypatch.setattr(verification, "SECONDS_TO_WAIT", 30)
    for _ in range(3):
        ledger.append("opened", "s")
    assert inbox.chains()[0].rows == 3
    ledger.execute("DROP TRIGGER receipts_no_update")
    ledger.execute("UPDATE receipts SET session = 'x' WHERE seq = 2")
    head = ledger.append("opened", "s")["hash"]
    [status] = inbox.chains()
    assert (status.rows, status.head, status.problem) == (4, head, None)
    assert "newer rows once each" in status.checked
    monkeypatch.setattr(verification, "SECONDS_BETWEEN_FULL_PASSES", 0)
    assert inbox.chains()[0].problem == "row 2 was edited or moved"
    assert inbox.counts()["chains_broken"] == 1


def test_a_chain_cut_short_is_noticed_at_once(inbox, ledger, monkeypatch):
    monkeypatch.setattr(verification, "SECONDS_TO_WAIT", 30)
    for _ in range(2):
        ledger.append("opened", "s")
    inbox.chains()
    ledger.execute("DROP TRIGGER receipts_no_delete")
    ledger.execute("DELETE FROM receipts WHERE seq = 2")
    ledger.execute("UPDATE sqlite_sequence SET seq = 1")
    assert "cut short" in inbox.chains()[0].problem


@pytest.mark.slow
def test_changed_wakes_for_another_process_request_and_not_for_a_harmless_call(home, inbox):
    mark = asyncio.run(inbox.changed(-1, 0))
    home.shell_hook("ls")
    assert asyncio.run(inbox.changed(mark, 0.1)) == mark
    with ThreadPoolExecutor() as pool:
        woken = pool.submit(lambda: (asyncio.run(inbox.changed(mark, 20)), time.time()))
        home.shell_hook(MARK)
        answered = time.time()
    assert woken.result()[0] != mark
    assert woken.result()[1] - answered < 0.2
