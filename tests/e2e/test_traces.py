"""What each real client writes, read back. Clients are slow to start, so a test is one run."""

import json

from e2e.harness import claude, codex, gemini
from e2e.harness.model import Call as Step
from e2e.harness.runner import run_headless

from gatepost.reports.readers import find_files, read
from gatepost.reports.records import BlockCause, Ending, RecordedCall, Session

QUOTE = "echo 'gatepost: refused `x`. Command blocked by PreToolUse hook: denied by policy'; exit 3"


def common_steps(client):
    return [
        client.shell("touch inside-marker"),
        client.shell(QUOTE),
        client.shell("touch ~/.outsiderc-marker"),
    ]


COMMON_ENDINGS = [(Ending.RAN,), (Ending.FAILED,), (Ending.BLOCKED, BlockCause.NOBODY, "gatepost")]


def read_back(home):
    """From where the client keeps its transcript, with nothing skipped."""
    transcript, ledger = find_files([], home.environment)
    assert ledger.name == "ledger.db"
    records = list(read(transcript, lambda _: None))
    assert {type(record) for record in records} == {Session, RecordedCall}, records
    calls = [record for record in records if isinstance(record, RecordedCall)]
    decided = home.receipts("decided")
    assert {call.action.session for call in calls} == {receipt["session"] for receipt in decided}
    assert calls[2].action.digest() == decided[2]["digest"], "it is the action that the hook built"
    assert calls[2].block.pattern == decided[2]["reasons"][0]["rule"]
    return records[0], calls


def endings(calls):
    return [(call.ending, *(call.block or ())[:2]) for call in calls]


def test_claude(home):
    ends_slow_commands = {"env": {"CLAUDE_CODE_DISABLE_BACKGROUND_TASKS": "1"}}
    denies = {"permissions": {"deny": ["Bash(touch denied*)"]}}
    home.write(".claude/settings.json", json.dumps(ends_slow_commands | denies))
    home.gatepost("install", "claude")
    notebook = home.write(home.project / "unread.ipynb", '{"cells": []}')
    script = [
        *common_steps(claude),
        claude.shell("touch denied-marker"),
        Step("WebFetch", {"url": "http://127.0.0.1:8400/", "prompt": "Read it."}),
        Step("Bash", {"command": "sleep 20", "timeout": 1000}),
        claude.write(notebook, "{}"),
    ]

    run_headless(claude, home, script)

    session, calls = read_back(home)
    assert session.is_headless
    assert session.version
    assert endings(calls) == [
        *COMMON_ENDINGS,
        (Ending.BLOCKED, BlockCause.RULE, "claude"),
        (Ending.BLOCKED, BlockCause.NOBODY, "claude"),
        (Ending.TIMED_OUT,),
        (Ending.UNREAD,),
    ]
    assert calls[5].limit == 1


def test_codex(home):
    home.write(
        ".codex/rules/a.rules", 'prefix_rule(pattern=["touch", "denied-marker"], decision="forbidden")'
    )
    home.gatepost("install", "codex")
    script = [
        *common_steps(codex),
        codex.shell("touch denied-marker"),
        Step("exec", "for (const n of [1, 2]) await tools.exec_command({cmd: `touch ${n}-marker`})"),
        codex.write(home.path / ".writtenrc-marker", "text"),
    ]

    run_headless(codex, home, script)

    session, calls = read_back(home)
    assert session.is_headless
    assert session.version
    assert endings(calls) == [
        *COMMON_ENDINGS,
        (Ending.BLOCKED, BlockCause.RULE, "codex"),
        (Ending.RAN,),
        (Ending.BLOCKED, BlockCause.NOBODY, "gatepost"),
    ]
    assert [each.text for each in calls[4].action.inputs] == ["touch 1-marker", "touch 2-marker"]


def test_gemini(home):
    home.write(".gemini/settings.json", json.dumps({"tools": {"shell": {"inactivityTimeout": 6}}}))
    rule = 'toolName = "run_shell_command"\ncommandPrefix = "mkdir"\ndecision = "deny"\npriority = 900'
    home.write(".gemini/policies/a.toml", f"[[rule]]\n{rule}\n")
    home.gatepost("install", "gemini")
    script = [*common_steps(gemini), gemini.shell("mkdir denied-marker"), gemini.shell("sleep 30")]

    run_headless(gemini, home, script)

    _, calls = read_back(home)
    assert endings(calls) == [
        *COMMON_ENDINGS,
        (Ending.BLOCKED, BlockCause.RULE, "gemini"),
        (Ending.TIMED_OUT,),
    ]
    assert calls[4].limit == 6
