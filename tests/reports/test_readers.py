"""Finding transcripts, telling their formats, and surviving what is in them."""

import copy
import json
import os
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from gatepost.core.errors import GatepostError
from gatepost.reports.readers import documents, find_files, lines, pairing, read
from gatepost.reports.records import Block, BlockCause, Ending, RecordedCall, Session, Skipped

SAMPLES = Path(__file__).with_name("samples")
NAMES = ["claude", "codex-code-mode", "codex-direct-tools", "copilot", "gemini"]
TOLD = [
    ("touch allowed", Ending.RAN),
    ("touch forbidden", Ending.BLOCKED),
    ("touch missing/file", Ending.FAILED),
]
each_sample = pytest.mark.parametrize("name", NAMES)


def sample(name):
    return (SAMPLES / f"{name}.jsonl").read_bytes()


@pytest.fixture
def records(tmp_path):
    def of(content):
        (tmp_path / "any-name").write_bytes(content)
        return list(read(tmp_path / "any-name", lambda _: None))

    return of


def told(records):
    return [(each.action.summary(), each.ending) for each in records if isinstance(each, RecordedCall)]


def skipped(records):
    return [each.what for each in records if isinstance(each, Skipped)]


@each_sample
def test_a_sample_is_one_session_of_three_calls_that_point_to_their_lines(name):
    steps = []
    session, *calls = read(SAMPLES / f"{name}.jsonl", steps.append)

    assert isinstance(session, Session)
    assert session.is_headless is (None if name == "gemini" else True)
    assert told(calls) == TOLD
    assert len(calls) == 3
    assert calls[1].block == Block(BlockCause.RULE, "hook")
    assert sum(steps) == len(sample(name))
    for call in calls:
        assert (call.action.host, call.action.session) == (name.partition("-")[0], session.id)
        assert call.action.call_id.encode() in sample(name).splitlines()[call.source.line - 1]
        assert 0 < call.seconds < 5


@each_sample
@pytest.mark.parametrize(
    ("change", "skips"),
    [
        (lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n\r\n"), []),
        (lambda text: text.replace(b"No such", b"No \xff such").rstrip(), []),
        (lambda text: b"".join(line * 2 for line in text.splitlines(True)), []),
        (lambda text: text + text, []),
        (lambda text: text.replace(b'"exit_code":0', b'"exit_code":"0"'), []),
        (lambda text: text.replace(b"}\n", b"}", 3), []),
        (lambda text: text + b'{"type":"us', ["a cut-off last line"]),
        (lambda text: b'of a row"}\n' + text, ["a line that is not JSON"]),
        (lambda text: text + b"[" * 100_000 + b"\n", ["a line that is not JSON"]),
        (lambda text: text + b"null\n", ["a row that is not an object"]),
        (lambda text: b'{"type":"novel"}\n' + text, ["a row of unknown type novel"]),
        (lambda text: text + b'{"type":"\\u001b[2J"}\n', ["a row with no usable type"]),
    ],
)
def test_damage_loses_no_call_and_is_counted(records, name, change, skips):
    found = records(change(sample(name)))

    assert told(found) == TOLD
    assert skipped(found) == skips


def test_a_line_over_the_limit_is_skipped_and_later_lines_keep_their_numbers(records, monkeypatch):
    monkeypatch.setattr(lines, "LONGEST_ROW", 5000)

    found = records(b'{"type":"' + b"x" * 20_000 + b'"}\n' + sample("claude"))

    assert found[0] == lines.TOO_LONG
    assert found[2].source.line == records(sample("claude"))[1].source.line + 1


def _spoiled(value, wrong):
    """Every copy of it that has one wrong part."""
    for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
        for part in [wrong, *_spoiled(value[key], wrong)]:
            changed = copy.copy(value)
            changed[key] = part
            yield changed


@each_sample
@pytest.mark.parametrize(
    "wrong", [None, 10**400, float("nan"), "\0\ud800", [[]], {"type": []}], ids=lambda v: type(v).__name__
)
def test_no_wrong_type_raises(records, name, wrong):
    header, *rest = sample(name).splitlines()
    rows = [json.loads(line) for line in rest if b"missing/file" in line]
    turns = [
        [*rows[:at], changed, *rows[at + 1 :]]
        for at, row in enumerate(rows)
        for changed in _spoiled(row, wrong)
    ]
    turns += [[changed, *rows] for changed in _spoiled(json.loads(header), wrong)]
    # With ids of its own, or a turn would be dropped as a repeat.
    texts = [
        re.sub("toolu_3|call_3|1798177733632", f"id{number}", "\n".join(map(json.dumps, turn)))
        for number, turn in enumerate(turns)
    ]

    assert len(told(records("\n".join([header.decode(), *texts]).encode()))) > len(turns) / 2


def test_calls_without_results_are_given_up_oldest_first(records, monkeypatch):
    monkeypatch.setattr(pairing, "MOST_WAITING", 1)
    kept = [line for line in sample("claude").splitlines(True) if b'"tool_use_id":"toolu_1"' not in line]

    assert told(records(b"".join(kept))) == [("touch allowed", Ending.UNKNOWN), *TOLD[1:]]


@pytest.mark.parametrize("indent", [None, 2])
def test_an_older_gemini_session_is_one_document_and_is_streamed_too(records, monkeypatch, indent):
    monkeypatch.setattr(documents, "STEP", 400)
    header, *rows = map(json.loads, sample("gemini").splitlines())
    messages = list({row["id"]: row for row in rows if "id" in row}.values())
    text = json.dumps({**header, "messages": messages}, indent=indent).encode()

    found = records(text)

    assert (told(found), skipped(found)) == (TOLD, [])
    assert found[0].id == header["sessionId"]
    assert text.splitlines()[found[2].source.line - 1].strip().startswith(b"{")
    assert skipped(records(text[:-40])) == ["a document's broken end"]
    assert told(records(text[:-40])) == TOLD


@pytest.mark.parametrize("content", [b"", b"\xef\xbb\xbf\r\n"])
def test_an_empty_file_is_skipped(records, content):
    assert records(content) == [Skipped("an empty file")]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{"name": "a package"}', "is not a transcript"),
        (b'[{"type": "user"}]', "is a JSON array"),
        (b"Some\nnotes\nthat\nquote:\n" + sample("claude"), "is not a transcript"),
        (sample("claude").decode().encode("utf-16"), "is UTF-16"),
        (b"SQLite format 3\0" + b"x" * 200, "cannot be read"),
    ],
    ids=["json", "array", "notes", "utf-16", "database"],
)
def test_another_file_is_refused_with_the_cause(records, content, cause):
    with pytest.raises(GatepostError, match=f"any-name {cause}"):
        records(content)


def test_a_missing_file_and_a_pipe_are_refused_without_waiting(tmp_path):
    os.mkfifo(tmp_path / "pipe")

    assert find_files([tmp_path], {}) == []
    for name, cause in [("gone", "does not exist"), ("pipe", "is not a regular file")]:
        [path] = find_files([tmp_path / name], {})
        with pytest.raises(GatepostError, match=cause):
            list(read(path, print))


def put(path, name=None, tables=()):
    path.parent.mkdir(parents=True, exist_ok=True)
    if name:
        path.write_bytes(sample(name))
        return path
    with closing(sqlite3.connect(path)) as database:
        database.executescript("".join(f"CREATE TABLE {table} (id);" for table in tables))
    return path


def test_a_folder_gives_each_transcript_once_and_ledgers_last(tmp_path):
    ledger = put(tmp_path / "a?#.db", tables=["receipts"])
    transcript = put(tmp_path / "b/subagents/agent-1.jsonl", "claude")
    put(tmp_path / "other.db", tables=["sessions"])
    (tmp_path / "history.jsonl").write_text('{"display": "hello", "sessionId": "s"}\n')
    (tmp_path / "b/loop").symlink_to(tmp_path)
    (tmp_path / "link").symlink_to(transcript)

    found = find_files([tmp_path, transcript, tmp_path], {})

    assert [path.resolve() for path in found] == [transcript.resolve(), ledger.resolve()]


@pytest.mark.parametrize("is_moved", [False, True])
def test_with_no_path_it_looks_where_each_host_keeps_them(tmp_path, is_moved):
    claude, codex, hermes = (
        tmp_path / f"{'' if is_moved else '.'}{n}" for n in ("claude", "codex", "hermes")
    )
    moved = {"CLAUDE_CONFIG_DIR": str(claude), "CODEX_HOME": "~/codex", "HERMES_HOME": str(hermes)}
    environ = {"HOME": str(tmp_path), **(moved if is_moved else {})}
    assert find_files([], environ) == []
    expected = [
        put(claude / "projects/p/s.jsonl", "claude"),
        put(codex / "sessions/2026/01/02/rollout.jsonl", "codex-code-mode"),
        put(codex / "archived_sessions/rollout.jsonl", "codex-code-mode"),
        put(tmp_path / ".gemini/tmp/p/chats/session.jsonl", "gemini"),
        put(hermes / "state.db", tables=["messages", "sessions"]),
        put(hermes / "profiles/night/state.db", tables=["messages", "sessions"]),
        put(tmp_path / ".local/state/gatepost/ledger.db", tables=["receipts"]),
    ]

    assert find_files([], environ) == expected
