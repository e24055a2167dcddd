import sqlite3
from contextlib import closing

import pytest

from gatepost.core.action import Form, Input
from gatepost.core.errors import GatepostError
from gatepost.hosts.hook import ADAPTERS
from gatepost.hosts.payloads import tool_call
from gatepost.reports.readers import ledger as reader
from gatepost.reports.readers.ledger_actions import rebuild
from gatepost.reports.records import Block, BlockCause, Ending, RecordedCall, Session, Skipped
from gatepost.storage.ledger import Ledger

REASONS = [{"rule": "publish", "message": "This would publish."}, {"rule": "checkpoint", "message": "Saved."}]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "odd ?#% name.db"


def write(path, *rows):
    with Ledger(path) as ledger, ledger.transaction():
        for event, fields in rows:
            naming = {"host": "claude", "tool": "Bash", "call_id": "c1", "cwd": "/p", "action": "make"}
            ledger.append(event, **{"session": "s1", **naming, **fields})


def records(path, kind=object):
    return [record for record in reader.read(path, lambda _: None) if isinstance(record, kind)]


def test_what_real_hooks_recorded(home):
    for event in ("PreToolUse", "PostToolUse"):
        home.hook(home.payload("Read", {"file_path": "a b"}, event=event, tool_use_id="t1", tool_response={}))
    home.shell_hook("npm publish")
    session, read, publish = records(home.state / "ledger.db")
    assert session == Session("claude", "s1", read.began, is_from_ledger=True)
    assert (read.action.inputs, read.action.call_id, read.ending) == ((Input(Form.READ, "a b"),), "t1", "ran")
    assert publish.block == Block(BlockCause.NOBODY, "gatepost", "publish", "nobody-present")
    assert home.decide(publish.action).verdict == "ask"


@pytest.mark.parametrize(
    ("cause", "why", "pattern"),
    [
        ("policy", BlockCause.RULE, "publish"),
        ("person", BlockCause.PERSON, "publish"),
        ("reviewer", BlockCause.REVIEWER, "publish"),
        ("already-parked", BlockCause.NOBODY, "publish"),
        ("loop", BlockCause.LOOP, "loop"),
        ("paused", BlockCause.RULE, "paused"),
    ],
)
def test_causes(path, cause, why, pattern):
    write(path, ("decided", {}), ("refused", {"cause": cause, "reasons": REASONS}))
    assert [call.block for call in records(path, RecordedCall)] == [Block(why, "gatepost", pattern, cause)]


@pytest.mark.parametrize(
    ("verdict", "sequels", "ending", "was_challenged"),
    [
        ("allow", [("completed", {"failed": None})], Ending.RAN, False),
        ("allow", [("completed", {"failed": True})], Ending.FAILED, False),
        ("allow", [("completed", {"failed": True, "timed_out": True})], Ending.TIMED_OUT, False),
        ("ask", [("completed", {})], Ending.RAN, True),
        ("ask", [("claimed", {})], Ending.UNKNOWN, True),
        ("ask", [("reviewed", {"verdict": "approve"})], Ending.UNKNOWN, True),
        ("ask", [], Ending.UNKNOWN, False),
    ],
)
def test_endings(path, verdict, sequels, ending, was_challenged):
    write(path, ("decided", {"verdict": verdict}), *sequels)
    [call] = records(path, RecordedCall)
    assert (call.ending, call.was_challenged) == (ending, was_challenged)


def test_a_refusal_with_execution_off_has_no_decision(path):
    write(path, ("entered", {}), ("refused", {"cause": "execution-disabled"}))
    assert [call.ending for call in records(path, RecordedCall)] == [Ending.BLOCKED]


def test_calls_without_ids_are_joined_within_their_session(path):
    ours, theirs = {"call_id": ""}, {"call_id": "", "session": "s2"}
    write(
        path, ("decided", ours), ("decided", ours), ("decided", theirs), ("completed", ours), ("warned", ours)
    )
    assert [(c.action.call_id, c.ending, c.was_warned) for c in records(path, RecordedCall)] == [
        ("receipt-1", Ending.UNKNOWN, False),
        ("receipt-2", Ending.RAN, True),
        ("receipt-3", Ending.UNKNOWN, False),
    ]


def test_it_streams_in_order_and_writes_nothing(path, monkeypatch):
    monkeypatch.setattr(reader, "WINDOW", 10)
    write(path, *(("decided", {"call_id": f"c{n}"}) for n in range(600)), ("completed", {"call_id": "c0"}))
    before, told = path.read_bytes(), []
    stream = reader.read(path, told.append)
    assert isinstance(next(stream), Session)
    assert not told
    rest = list(stream)
    assert [each.source.line for each in rest if isinstance(each, RecordedCall)] == list(range(1, 601))
    assert Skipped("a receipt whose call was not found") in rest
    assert (sum(told), path.read_bytes()) == (len(before), before)


def test_damaged_rows_are_skipped(path):
    write(path, ("decided", {"action": 7}), ("refused", {"reasons": "cut", "cause": []}))
    with Ledger(path) as ledger:
        for fields in ("{", "[]", b"\xff"):
            ledger.execute(
                "INSERT INTO receipts SELECT max(seq) + 1, time, '', 'decided', ?, '' FROM receipts", [fields]
            )
    assert records(path, Skipped) == [Skipped("a damaged receipt")] * 3
    assert len(records(path, RecordedCall)) == 1


def test_a_missing_newer_or_corrupt_ledger(path):
    with pytest.raises(GatepostError, match="No such file"):
        records(path)
    write(path)
    with closing(sqlite3.connect(path)) as database:
        database.execute("PRAGMA user_version = 999")
    with pytest.raises(GatepostError, match="newer"):
        records(path)
    path.write_bytes(b"not a database" * 100)
    with pytest.raises(GatepostError, match="not a database"):
        records(path)


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "hermes", "cursor", "copilot"])
def test_every_hosts_tools_are_rebuilt_without_a_form(host):
    tools = ADAPTERS[host]._TOOLS
    listed_since = ("Monitor", "exec_command", "EditNotebook")  # receipts have had a form
    earlier = {
        tool: entry for tool, entry in tools.items() if entry and entry[1] and tool not in listed_since
    }
    for tool, (form, keys) in earlier.items():
        action = tool_call(tool, {keys.split()[0]: "bash x"}, "/p", tools)
        expected = () if form in (Form.PATCH, Form.PYTHON) else action.inputs
        assert rebuild(host, tool, action.summary(), "")[1] == expected, tool


@pytest.mark.parametrize(
    ("pause", "why"),
    [
        ("unattended", BlockCause.NOBODY),
        ("time-limit", BlockCause.RULE),
        ("failures", BlockCause.LOOP),
        ("retries", BlockCause.LOOP),
    ],
)
def test_a_pause_goes_by_its_code(path, pause, why):
    paused = ("paused", {"cause": pause, "reason": "Any words."})
    write(path, ("decided", {}), paused, ("refused", {"cause": "paused", "pause": pause}))
    assert [call.block for call in records(path, RecordedCall)] == [
        Block(why, "gatepost", "paused", "paused")
    ]


@pytest.mark.parametrize(
    ("tool", "form", "action", "arguments", "text"),
    [
        ("run", "shell", 'run {"a": 1}', {"command": 'run {"a": 1}'}, 'run {"a": 1}'),
        ("shell", "shell", "shell", {"command": "shell"}, "shell"),
        ("look", "read", "look a b", {"path": "a b"}, "a b"),
        ("Read", "remove", 'Read {"a": 1}', {"path": '{"a": 1}'}, '{"a": 1}'),
        ("Bash", "dangerous", 'Bash {"a": 1}', {"a": 1}, "Bash"),
        ("Bash", "tool", 'Bash {"a": "cu', {"summary": '{"a": "cu'}, "Bash"),
        ("Bash", "sql", 'Bash {"query": "x"}', {"query": "x"}, None),
        ("Bash", "of-a-later-release", "Bash x", {"summary": "x"}, None),
    ],
)
def test_the_form_outranks_the_tools_name(path, tool, form, action, arguments, text):
    write(path, ("decided", {"tool": tool, "form": form, "action": action}))
    [call] = records(path, RecordedCall)
    assert call.action.arguments == arguments
    assert call.action.inputs == (((form, text),) if text else ())
