"""Real hook processes, given Claude Code's payloads. The hook only judges: nothing is run."""

import json
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import gatepost

pytestmark = pytest.mark.slow

PACKAGE = Path(gatepost.__file__).parent


def permission(answer):
    return answer.get("hookSpecificOutput", {}).get("permissionDecision")


def reason(answer):
    return answer["hookSpecificOutput"]["permissionDecisionReason"]


def test_a_harmless_call_is_left_to_the_host_and_recorded_once(home):
    assert home.hook(home.payload("Bash", {"command": "ls"})) == {}
    [row] = home.receipts()
    assert (row["event"], row["verdict"], row["session"], row["action"]) == ("decided", "allow", "s1", "ls")


def test_a_refusal_says_what_why_and_what_to_do_instead(home):
    with home.untouched():
        decision, text = home.shell_hook("git push --force")
    assert decision == "deny"
    assert text.startswith("gatepost:")
    assert all(part in text for part in ("git push --force", "force-push main", "Push to a new branch"))
    assert (len(home.receipts("decided")), len(home.receipts("refused"))) == (1, 1)


def test_attended_an_ask_is_the_hosts_prompt_and_the_floor_is_not(home):
    assert home.shell_hook("git push --force", CLAUDE_CODE_SESSION_ATTENDED="1")[0] == "ask"
    assert home.shell_hook("rm -rf ~", CLAUDE_CODE_SESSION_ATTENDED="1")[0] == "deny"


@pytest.mark.parametrize(
    ("tool", "path", "expected"),
    [
        ("Write", "project/new.txt", None),
        ("Edit", "project/README.md", None),
        ("Read", ".gitconfig", None),
        ("Write", "new.txt", None),
        ("Write", ".gitconfig", "deny"),
        ("Edit", "project/.claude/settings.json", "deny"),
        ("Write", ".local/state/gatepost/ledger.db", "deny"),
        ("Read", ".ssh/id_rsa", "deny"),
    ],
)
def test_file_tools(home, tool, path, expected):
    assert permission(home.hook(home.payload(tool, {"file_path": str(home.path / path)}))) == expected


def test_the_project_stays_where_the_session_began(home):
    home.hook(home.payload("", {}, event="SessionStart"))
    elsewhere = home.write("other/a.txt", "").parent
    moved = home.payload("Bash", {"command": "touch a.txt"}) | {"cwd": str(elsewhere)}
    assert permission(home.hook(moved)) == "deny"
    assert permission(home.hook(moved | {"session_id": "began there"})) is None


UNREADABLE = [
    "",
    '{"tool_name": "Bash", "tool_inp',
    "[]",
    "null",
    "{}",
    "[" * 100_000,
    '{"tool_name": "Bash", "tool_input": "ls"}',
    '{"tool_name": "Bash", "tool_input": {"command": ["ls"]}}',
    '{"tool_name": "Bash", "tool_input": {}}',
    '{"tool_name": 7, "tool_input": {}}',
    '{"tool_name": "Write", "tool_input": {"file_path": null}}',
    '{"tool_name": "Bash", "tool_input": {"command": "ls"}, "cwd": 7}',
    '{"hook_event_name": 7}',
]


@pytest.mark.parametrize("payload", UNREADABLE, ids=lambda text: text[:60])
def test_an_unreadable_payload_is_denied_but_never_blocks_a_stop(home, payload):
    answer = home.hook(payload)
    assert permission(answer) == "deny"
    assert reason(answer).startswith("gatepost:")
    assert "payload" in reason(answer)
    assert "{}" not in reason(answer)
    assert home.hook(payload, "--event", "Stop") == {}
    assert [row["cause"] for row in home.receipts("refused")] == ["gate-error"]


def break_policy(home):
    home.policy("[approvals]\nmdoe = 'off'")
    return "mdoe"


def break_ledger(home):
    home.write(".local/state/gatepost/ledger.db", "not a database" * 100)
    return "ledger.db"


@pytest.mark.parametrize("breakage", [break_policy, break_ledger])
def test_a_broken_gate_lets_only_reading_pass(home, breakage):
    cause = breakage(home)
    reading = home.hook(home.payload("Bash", {"command": "git status && cat README.md"}))
    assert permission(reading) is None
    assert cause in reading["systemMessage"]
    for command in ("touch marker", "make", "cat ~/.ssh/id_rsa"):
        decision, text = home.shell_hook(command)
        assert decision == "deny"
        assert cause in text


@pytest.mark.parametrize("damage", ["import missing_module", "print('stray'); raise SystemExit(1)", "def"])
def test_a_damaged_installation_still_gives_one_well_formed_deny(home, damage):
    copy = shutil.copytree(PACKAGE, home.path / "lib/gatepost", ignore=shutil.ignore_patterns("__pycache__"))
    (copy / "gate/pipeline.py").write_text(damage)
    command = (sys.executable, "-I", "-S", copy / "__main__.py", "hook", "claude", "--event")
    payload = json.dumps(home.payload("Bash", {"command": "ls"}))
    assert permission(json.loads(home.run(*command, "PreToolUse", stdin=payload))) == "deny"
    assert json.loads(home.run(*command, "Stop", stdin=payload)) == {}


def test_secrets_reach_neither_the_ledger_nor_the_answer(home):
    token = "ghp_" + "a1B2" * 9
    _, text = home.shell_hook(f"GITHUB_TOKEN={token} gatepost trust")
    assert "GITHUB_TOKEN" in text
    assert token not in text
    assert not any(token.encode() in path.read_bytes() for path in home.state.glob("ledger.db*"))


def test_concurrent_first_hooks_each_leave_a_receipt(home):
    with ThreadPoolExecutor(12) as pool:
        answers = list(pool.map(lambda n: home.shell_hook(f"echo {n}", f"s{n}")[0], range(12)))
    assert answers == [None] * 12
    assert len(home.receipts("decided")) == 12
    home.gatepost("verify")
