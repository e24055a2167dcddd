"""What Copilot's transcripts tell beyond the calls of `samples/copilot.jsonl`."""

import json

import pytest

from gatepost.reports.readers import find_files, read
from gatepost.reports.records import Block, BlockCause, ProviderError, RecordedCall

CALL = ("tool.execution_start", {"toolCallId": "c", "toolName": "bash", "arguments": {"command": "ls"}})


def transcript(path, *events):
    rows = [
        {"type": kind, "data": data, "timestamp": f"2026-12-01T00:00:{second:02}Z", "parentId": None}
        for second, (kind, data) in enumerate(events)
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def only(kind, tmp_path, *events):
    records = read(transcript(tmp_path / "events.jsonl", *events), lambda _: None)
    [found] = [each for each in records if isinstance(each, kind)]
    return found


def permission(kind, source):
    return "permission.completed", {"toolCallId": "c", "result": {"kind": kind}, "decisionSource": source}


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        ("denied-interactively-by-user", BlockCause.PERSON),
        ("denied-no-approval-rule-and-could-not-request-from-user", BlockCause.NOBODY),
        ("denied-by-content-exclusion-policy", BlockCause.RULE),
    ],
)
def test_a_refusal_has_the_cause_that_the_client_recorded(tmp_path, kind, cause):
    result = ("tool.execution_complete", {"toolCallId": "c", "success": False, "error": {"message": "No"}})

    assert only(RecordedCall, tmp_path, CALL, permission(kind, None), result).block == Block(cause, "copilot")


@pytest.mark.parametrize(
    ("source", "expected"),
    [("human_response", (True, True)), ("assisted_approval", (True, False)), ("host_policy", (False, False))],
)
def test_only_a_persons_yes_is_an_approval(tmp_path, source, expected):
    result = ("tool.execution_complete", {"toolCallId": "c", "success": True})

    call = only(RecordedCall, tmp_path, CALL, permission("approved", source), result)

    assert (call.was_challenged, call.was_approved) == expected


def test_a_call_is_in_the_directory_that_the_session_moved_to(tmp_path):
    events = [("session.start", {"context": {"cwd": "/a"}}), ("session.context_changed", {"cwd": "/b"}), CALL]

    assert only(RecordedCall, tmp_path, *events).action.cwd == "/b"


def test_a_providers_error_lasts_until_the_model_answers(tmp_path):
    failed = ("session.error", {"errorType": "query", "message": "400 Bad Request", "statusCode": 400})
    other = ("session.error", {"errorType": "persistence", "message": "The disk is full"})

    error = only(ProviderError, tmp_path, failed, other, ("assistant.message", {"model": "m"}))

    assert (error.status, error.seconds, error.fell_back) == ("400", 2, False)


def test_transcripts_are_found_in_a_moved_home(tmp_path):
    path = transcript(tmp_path / "moved/session-state/s/events.jsonl", CALL)

    assert find_files([], {"HOME": str(tmp_path)}) == []
    assert find_files([], {"HOME": str(tmp_path), "COPILOT_HOME": str(tmp_path / "moved")}) == [path]
