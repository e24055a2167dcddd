"""Hermes' state.db and logs, read into records."""

import json
import sqlite3
from contextlib import closing

import pytest

from gatepost.core.action import Action, Form, Input
from gatepost.core.errors import GatepostError
from gatepost.reports.readers import hermes
from gatepost.reports.readers.hermes_results import classify
from gatepost.reports.records import Block, BlockCause, Ending, ProviderError, RecordedCall, Session, Skipped

START = 1_800_000_000
DONE = '{"output": "", "exit_code": 0, "error": null}'
WARNING = "\n\n[Tool loop warning: repeated_exact_failure_warning; count=2; Change course.]"


def refusal(text):
    return json.dumps({"output": "", "exit_code": -1, "error": text, "status": "blocked"})


DENIED = refusal("BLOCKED: User denied this command.")


class State:
    """Held open, as Hermes holds it."""

    def __init__(self, folder):
        folder.mkdir()
        self.path = folder / "state.db"
        self.sql = sqlite3.connect(self.path, isolation_level=None)
        self.sql.executescript("""
            PRAGMA synchronous = OFF;
            PRAGMA journal_mode = WAL;
            CREATE TABLE sessions (id PRIMARY KEY, source, cwd, parent_session_id, started_at);
            CREATE TABLE messages (
                id INTEGER PRIMARY KEY, session_id, role, content, tool_call_id, tool_calls, timestamp
            );
            INSERT INTO sessions VALUES ('s', 'cli', '/project', NULL, NULL);
        """)

    def row(self, role, at, content="", call_id=None, calls=None, session="s"):
        values = (session, role, content, call_id, calls, START + at)
        self.sql.execute("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?)", values)

    def ask(self, at, session="s", **commands):
        calls = [
            {"id": name, "function": {"name": "terminal", "arguments": json.dumps({"command": command})}}
            for name, command in commands.items()
        ]
        self.row("assistant", at, calls=json.dumps(calls), session=session)

    def call(self, began, ended, content=DONE, session="s"):
        self.ask(began, session, a="make")
        self.row("tool", ended, content, "a", session=session)

    def read(self, kind=RecordedCall):
        return [record for record in hermes.read(self.path, lambda _: None) if isinstance(record, kind)]


@pytest.fixture
def state(tmp_path):
    state = State(tmp_path / "odd ?#%41 é")
    with closing(state.sql):
        yield state


@pytest.mark.parametrize(
    ("text", "why", "pattern", "mode"),
    [
        (" (hardline): wipes a disk. Never.", BlockCause.RULE, "wipes a disk", "hardline"),
        (
            ": this command matches the user-defined deny rule '*timed out*' (approvals.deny)",
            BlockCause.RULE,
            "*timed out*",
            "deny-glob",
        ),
        (
            ": Command flagged as dangerous (a (b)) but cron jobs run alone",
            BlockCause.NOBODY,
            "a (b)",
            "cron",
        ),
        (
            ": Command flagged as dangerous (a) but single-query mode (-q)",
            BlockCause.NOBODY,
            "a",
            "single-query",
        ),
        (": Command flagged as dangerous (a) but this is unattended", BlockCause.NOBODY, "a", "unattended"),
        (": User denied this command.", BlockCause.PERSON, "", ""),
        (": Command timed out without user response.", BlockCause.NOBODY, "", "gateway"),
        (": Approval prompt timed out.", BlockCause.NOBODY, "", "prompt"),
        (": Command denied by user. Reason: it timed out", BlockCause.PERSON, "", "gateway"),
        (": Failed to send approval request", BlockCause.NOBODY, "", "delivery"),
        (" by smart approval: deletes a tree. No.", BlockCause.REVIEWER, "deletes a tree", "smart"),
        (": execute_code runs Python. Cron jobs run alone", BlockCause.NOBODY, "", "cron"),
        (": execute_code script timed out without user response.", BlockCause.NOBODY, "", "gateway"),
        (": execute_code script denied by user.", BlockCause.PERSON, "", "gateway"),
        (": You have run this exact search 4 times", BlockCause.LOOP, "", ""),
        (": something new", BlockCause.RULE, "", ""),
    ],
)
def test_a_refusal_has_its_cause_and_a_quote_of_it_is_no_block(text, why, pattern, mode):
    content = refusal(f"BLOCKED{text}")
    assert classify("terminal", content).block == Block(why, "hermes", pattern, mode)
    for quote in (content + WARNING, f"BLOCKED{text}"):
        quoted = classify("terminal", json.dumps({"output": quote, "exit_code": 0, "error": None}))
        assert (quoted.ending, quoted.was_warned) == (Ending.RAN, False)


@pytest.mark.parametrize(
    ("tool", "result", "block"),
    [
        ("terminal", {"error": "example gate: not permitted"}, Block(BlockCause.RULE, "hook")),
        ("terminal", {"error": "Foreground timeout 900s is too long"}, None),
        ("read_file", {"error": "no such file"}, None),
        (
            "patch",
            {"error": "stop", "guardrail": {"code": "repeat"}},
            Block(BlockCause.LOOP, "hermes", "repeat"),
        ),
        (
            "terminal",
            {"error": "", "status": "pending_approval", "description": "a"},
            Block(BlockCause.NOBODY, "hermes", "a", "gateway"),
        ),
    ],
)
def test_blocks_that_are_told_by_their_shape(tool, result, block):
    assert classify(tool, json.dumps(result)).block == block


@pytest.mark.parametrize(
    ("tool", "result", "ending", "limit"),
    [
        ("terminal", {"output": "a\n[Command timed out after 9s]", "exit_code": 124}, Ending.TIMED_OUT, 9),
        ("terminal", {"error": "Command timed out after 9 seconds", "exit_code": 124}, Ending.TIMED_OUT, 9),
        ("execute_code", {"status": "timeout", "error": "Script timed out after 9s"}, Ending.TIMED_OUT, 9),
        ("terminal", {"output": "[Command timed out after 9s]", "exit_code": 0}, Ending.RAN, 0),
        ("terminal", {"output": "", "exit_code": 124}, Ending.FAILED, 0),
        ("write_file", {"error": "a.txt has not been read yet"}, Ending.UNREAD, 0),
        ("write_file", {"bytes_written": 1, "_warning": "a.txt was not read"}, Ending.RAN, 0),
    ],
)
def test_endings(tool, result, ending, limit):
    outcome = classify(tool, json.dumps(result) + WARNING)
    assert (outcome.ending, outcome.limit, outcome.was_warned) == (ending, limit, True)


@pytest.mark.parametrize(
    ("script", "calls", "seconds", "why"),
    [
        ("print(terminal('make'))", 1, 1, BlockCause.PERSON),
        ("r = terminal('make'); print(r['output'] or r)", 1, 60, BlockCause.NOBODY),
        ("print(terminal('cat log')['output'])", 1, 1, None),
        ("print(saved)", 0, 60, None),
    ],
)
def test_a_script_is_blocked_if_its_own_call_was(script, calls, seconds, why):
    result = {"status": "success", "output": f"{json.loads(DENIED)}\n", "tool_calls_made": calls}
    block = classify("execute_code", json.dumps(result), seconds, script=script).block
    assert (block and block.why) is why


def test_the_gates_own_block_is_known_in_any_tool():
    content = json.dumps({"error": "gatepost: refused `a`. It is protected. [zone]"})
    assert classify("write_file", content).block.by == "gatepost"


def test_an_approved_call_was_challenged():
    assert classify("terminal", '{"output": "", "exit_code": 0, "approval": "by the user"}').was_challenged


def test_a_call_is_read_while_hermes_writes_and_progress_adds_up(state):
    state.call(0, 2)
    state.sql.execute("BEGIN IMMEDIATE")
    state.call(3, 4)
    steps = []
    session, call = hermes.read(state.path, steps.append)
    assert session == Session("hermes", "s", START)
    inputs = (Input(Form.SHELL, "make"),)
    assert call.action == Action("terminal", {"command": "make"}, "/project", inputs, "hermes", "s", "a")
    assert (call.ending, call.seconds, call.source.line) == (Ending.RAN, 2, 1)
    assert sum(steps) == state.path.stat().st_size


def test_a_closed_database_gets_no_files_beside_it(state):
    state.call(0, 2)
    state.sql.close()
    assert len(state.read()) == 1
    assert list(state.path.parent.iterdir()) == [state.path]


@pytest.mark.parametrize(
    ("config", "gap", "why"),
    [
        ("", 60.4, BlockCause.NOBODY),
        ("[", 301, BlockCause.NOBODY),
        ("", 21, BlockCause.PERSON),
        ("", 140, BlockCause.PERSON),
        ("approvals: {timeout: 20}", 21, BlockCause.NOBODY),
        ("approvals: {timeout: 20}", 5, BlockCause.PERSON),
    ],
)
def test_a_denial_after_the_whole_wait_was_nobodys(state, config, gap, why):
    state.path.with_name("config.yaml").write_text(config)
    state.call(0, gap, DENIED)
    assert state.read()[0].block.why is why


@pytest.mark.parametrize(
    ("source", "prompts", "is_headless"),
    [("cli", 1, True), ("cli", 2, None), ("cron", 2, True), ("telegram", 1, False)],
)
def test_whether_a_session_was_headless(state, source, prompts, is_headless):
    state.sql.execute("UPDATE sessions SET source = ?", [source])
    state.call(0, 60, DENIED)
    for _ in range(prompts):
        state.row("user", 61)
    assert state.read(Session)[-1].is_headless is is_headless


def test_calls_of_one_row_share_its_time(state):
    state.ask(0, a="one", b="two", c="three")
    for call_id, at in (("b", 60), ("a", 120), ("c", 122)):
        state.row("tool", at, DENIED, call_id)
    assert [(call.action.summary(), call.seconds, call.block.why) for call in state.read()] == [
        ("two", 60, BlockCause.NOBODY),
        ("one", 60, BlockCause.NOBODY),
        ("three", 2, BlockCause.PERSON),
    ]


def test_an_id_that_is_used_again_pairs_with_its_own_result(state):
    state.ask(0, a="abandoned")
    state.ask(1, a="second")
    state.call(2, 3, session="other")
    state.row("tool", 4, DENIED, "a")
    assert [(call.action.summary(), call.ending) for call in state.read()] == [
        ("abandoned", Ending.UNKNOWN),
        ("make", Ending.RAN),
        ("second", Ending.BLOCKED),
    ]


def test_copies_from_compaction_do_not_count_and_a_retry_does(state):
    for began, ended in ((0, 1), (0, 1), (2, 3), (9, 9.000001)):
        state.call(began, ended)
    assert len(state.read()) == 2
    assert state.read(Skipped) == [Skipped("a repeated row")] * 2


def test_an_old_schema_with_malformed_rows(state):
    for calls in ("[{", "7", "[7]", '[{"name": "terminal", "arguments": "{"}]'):
        state.row("assistant", 0, calls=calls)
    state.row("tool", 1, b"\xff")
    state.row("tool", 1, None)
    state.row(None, 1)
    state.sql.executescript("DROP TABLE sessions; ALTER TABLE messages DROP COLUMN timestamp")
    assert [(call.action.tool, call.began) for call in state.read()] == [("terminal", 0)]
    assert len(state.read(Skipped)) == 5


@pytest.mark.parametrize("content", [b"", b"SQLite format 3\0" + b"x" * 5000, None])
def test_a_corrupt_or_missing_file_is_named(tmp_path, content):
    path = tmp_path / "broken.db"
    if content is not None:
        path.write_bytes(content)
    with pytest.raises(GatepostError, match=r"broken\.db"):
        list(hermes.read(path, lambda _: None))


def test_provider_errors_come_from_the_logs_once_for_each_request(state):
    failed = "API call failed (attempt {}/3) error_type=APIError model=m summary=HTTP {}: down".format
    entries = [
        ("old", failed(1, 503)),
        ("s", failed(1, 502)),
        ("t", failed(1, 429)),
        ("s", failed(2, 502)),
        ("s", "Fallback activated: m → n (custom)"),
        ("s", "API call #1: model=n"),
        ("t", "API call failed after 3 retries."),
    ]
    lines = [f"2026-01-02 03:04:0{at},000 INFO [{id}] a.b: {text}\n" for at, (id, text) in enumerate(entries)]
    logs = state.path.with_name("logs")
    logs.mkdir()
    (logs / "errors.log").write_text("".join(lines[:4]))
    (logs / "agent.log").write_text("".join(lines[1:]))
    found = {e.session: (e.status, e.fell_back, e.seconds) for e in state.read(ProviderError)}
    assert found == {"old": ("503", False, 0), "s": ("502", True, 4), "t": ("429", False, 4)}
    assert len(state.read(ProviderError)) == 3
