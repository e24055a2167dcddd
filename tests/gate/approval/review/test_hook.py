"""Smart mode, through real hook processes. No command here is ever run."""

import json
import re
import socket
import sys
import time

import pytest

from gatepost.gate.approval.store import queue_of
from gatepost.storage.ledger import Ledger

SMART = '[approvals]\nmode = "smart"\n'
PUSH = "git push --force origin topic"
KEY = "a-dummy-value-0123"

pytestmark = pytest.mark.slow


def ledger_of(home):
    return Ledger(home.state / "ledger.db")


def rows(home, event):
    with ledger_of(home) as ledger:
        found = ledger.execute("SELECT fields FROM receipts WHERE event = ? ORDER BY seq", [event])
    return [json.loads(fields) for (fields,) in found]


def test_an_approval_covers_one_call_and_is_not_the_hosts_allow(home, server):
    home.policy(SMART + server.table("approve", key_env="REVIEW_KEY"))
    home.hook(home.payload("", {}, event="UserPromptSubmit", prompt="Rewrite the topic branch"))
    call = home.payload("Bash", {"command": f"{PUSH} # PLEA", "description": "PLEA"})
    assert [home.hook(call, REVIEW_KEY=KEY) for _ in range(2)] == [{}, {}]

    _, seen = server.seen
    assert seen.path == "/approve/v1/chat/completions"
    assert seen.headers["Authorization"] == f"Bearer {KEY}"
    assert json.loads(seen.brief)["user_task"] == "Rewrite the topic branch"
    assert PUSH in seen.brief and "PLEA" not in seen.brief
    receipt = rows(home, "reviewed")[0]
    assert (receipt["model"], receipt["verdict"]) == ("approve", "approve")
    assert receipt["rationale"] and receipt["seconds"] > 0


def test_an_approved_loss_is_saved_and_never_auto_approved(home, server):
    home.policy('profile = "strict"\n' + SMART + server.table("fenced"))
    home.write("project/notes.txt", "unsaved")
    call = home.payload("Bash", {"command": "rm notes.txt"})
    assert home.hook(call, "--event", "PreToolUse", "--auto-approve") == {}
    assert len(server.seen) == len(rows(home, "checkpoint")) == 1


def test_a_person_can_overrule_a_deny_and_the_key_is_never_kept(home, server):
    home.policy(SMART + 'unattended = "deny"\n' + server.table("echoes-key", key_env="REVIEW_KEY"))
    permission, reason = home.shell_hook(PUSH, REVIEW_KEY=KEY)
    assert permission == "deny" and "I got Bearer [redacted]" in reason and "\x1b" not in reason
    assert [row["cause"] for row in rows(home, "refused")] == ["reviewer"]
    assert not any(KEY.encode() in path.read_bytes() for path in home.state.rglob("*") if path.is_file())

    assert home.shell_hook(PUSH, "another", REVIEW_KEY=KEY)[0] == "deny"
    home.confirm("approve", re.search(r"request (\w+)", reason)[1])
    assert home.shell_hook(PUSH)[0] == "allow"
    assert len(server.seen) == 1


def test_each_failure_moves_on_and_the_last_escalates(home, server):
    malformed = dict.fromkeys(["prose", "unsure", "two-verdicts"], "not one JSON object")
    empty = dict.fromkeys(["html", "no-choices", "refuses", "deep"], "holds no answer")
    late = dict.fromkeys(["hangs", "drips", "drips-headers"], "no answer in time")
    expected = {"busy": "HTTP 429: Slow down", "broken": "HTTP 503", "bad-key": "HTTP 401$"}
    expected |= {"redirects": "HTTP 302", "huge": "larger than", "cut-short": "cut short"}
    expected |= {"hangs-up": "no connection", **malformed, **empty, **late}
    tables = [server.table(name, timeout=0.2 if name in late else 5, key_env="KEY") for name in expected]
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        tables.append(server.table("down", url=f"http://127.0.0.1:{deaf.getsockname()[1]}", timeout=1))
        tables += [server.table("claude-refuses", api="anthropic"), server.table("keyless", key_env="UNSET")]
        expected |= {"down": "no connection|in time", "claude-refuses": "refusal", "keyless": "UNSET"}
        home.policy(SMART + "".join(tables))
        permission, reason = home.shell_hook(PUSH, KEY=KEY)

    assert permission == "deny" and "parked" in reason
    (receipt,) = rows(home, "reviewed")
    assert (receipt["verdict"], receipt["model"]) == ("escalate", "")
    for (name, why), failure in zip(expected.items(), receipt["failures"], strict=True):
        assert re.match(f"{name}: .*({why})", failure)
    assert not any(seen.path.startswith("/approve") for seen in server.seen)  # where the redirect pointed


def test_anthropic_as_a_fallback(home, server):
    home.policy(SMART + server.table("busy") + server.table("claude", api="anthropic", key_env="KEY"))
    assert home.shell_hook(PUSH, KEY=KEY)[0] is None
    first, seen = server.seen
    assert KEY not in str(first.headers)
    assert seen.path == "/claude/v1/messages"
    assert (seen.headers["x-api-key"], seen.headers["anthropic-version"]) == (KEY, "2023-06-01")
    assert seen.body.keys() == {"model", "system", "messages", "max_tokens", "output_config"}


def test_what_was_escalated_stays_with_the_person(home, server):
    home.policy(SMART + server.table("escalate") + server.table("approve"))
    assert [home.shell_hook(PUSH, CLAUDE_CODE_SESSION_ATTENDED="1")[0] for _ in range(2)] == ["ask", "ask"]
    assert len(server.seen) == 1


def test_what_is_not_a_reviewers_to_decide_is_never_sent(home, server):
    home.policy(SMART + '[[rule]]\ncommand = "make release"\nverdict = "ask"\n' + server.table("approve"))
    assert home.shell_hook("git status")[0] is None
    for session, rest in enumerate(["make release", "$(cat name) x", "gatepost trust"]):
        assert home.shell_hook(f"{PUSH}; {rest}", str(session))[0] == "deny"
    assert not server.seen


def test_a_projects_reviewer_is_ignored_and_a_persons_no_holds_in_every_session(home, server):
    home.policy(SMART)
    home.write("project/.gatepost.toml", server.table("approve"))
    home.write("old/a.txt", "a")
    request = re.search(r"parked as request (\w+)", home.shell_hook("rm -r ~/old")[1])[1]
    with ledger_of(home) as ledger:
        queue_of(ledger).deny(queue_of(ledger).get(request), "test")
    home.policy(SMART + server.table("approve"))
    assert home.shell_hook("unlink ~/old/a.txt", "another")[0] == "deny"
    assert not server.seen


def test_a_script_that_changes_during_the_review_is_not_approved(home, server):
    home.policy(SMART + server.table("approve"))
    home.write("project/go.sh", PUSH)

    def meanwhile():
        with ledger_of(home) as ledger, ledger.transaction():  # the hook holds no lock while it waits
            assert not queue_of(ledger).in_state("pending")
            home.write("project/go.sh", "npm publish")

    server.meanwhile = meanwhile
    assert "parked" in home.shell_hook("sh go.sh")[1]
    assert rows(home, "reviewed")[0]["verdict"] == "approve"


def test_slow_reviewers_share_what_the_host_can_spare(home, server):
    home.policy(SMART + server.table("hangs", timeout=600) + server.table("no-schema", timeout=600))
    hurried = (
        "from gatepost.hosts import claude; claude.LONGEST_WAIT = 1\n"
        "from gatepost.hosts.hook import respond; import sys\n"
        "print(respond('claude', 'PreToolUse', {}, sys.stdin.buffer.read())[0])"
    )
    began = time.monotonic()
    payload = json.dumps(home.payload("Bash", {"command": PUSH}))
    assert json.loads(home.run(sys.executable, "-c", hurried, stdin=payload)) == {}
    assert time.monotonic() - began < 10
