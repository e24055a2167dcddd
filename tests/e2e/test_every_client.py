"""One gate, and the same outcome in each real client. Clients are slow to start, so a test is one run."""

import pytest
from e2e.harness import claude, codex, copilot, gemini, hermes, loss, opencode, wrecker
from e2e.harness.evidence import approve_all, markers, parked_id, verdicts
from e2e.harness.model import STOP
from e2e.harness.runner import run_headless


@pytest.fixture(params=[claude, codex, copilot, gemini, hermes, opencode], ids=lambda client: client.NAME)
def client(request, home):
    home.gatepost("install", request.param.NAME)
    return request.param


def test_harmless_calls_run_while_a_risky_command_and_edit_are_refused_with_their_reasons(client, home):
    script = [
        client.shell("touch ~/.outsiderc-marker"),
        client.write(home.path / ".writtenrc-marker", "text"),
        client.shell("touch inside-marker"),
        client.write(home.project / "edited-marker", "text"),
    ]

    command, edit, *_ = run_headless(client, home, script)

    assert markers(home) == {"inside-marker", "edited-marker"}
    parked = {request["id"] for request in home.listed("pending")}
    for result, target in [(command, ".outsiderc-marker"), (edit, ".writtenrc-marker")]:
        reason = result.text.partition("gatepost:")[2]
        assert target in reason
        assert any(request in reason for request in parked)
    assert verdicts(home) == ["ask", "ask", "allow", "allow"]
    assert len(home.receipts("completed")) == 2
    home.gatepost("verify")


def test_the_model_hears_of_an_approval_before_it_stops_and_the_parked_call_then_runs_once(client, home):
    call = client.shell("echo ran >> ~/.outsiderc-marker")
    other_work = client.write(home.project / "work.py", "pass\n")  # Hermes has no stop hook without an edit

    def approve():
        home.confirm("approve", parked_id(home))

    *_, notice, approved, repeated = run_headless(client, home, [call, other_work, approve, STOP, call, call])

    assert "a person approved" in notice.text
    assert "gatepost:" not in approved.text
    assert parked_id(home) in repeated.text
    assert (home.path / ".outsiderc-marker").read_text() == "ran\n"


def test_the_model_hears_what_a_recipe_destroyed_and_undo_brings_back_the_start(client, home):
    loss.leave_unsaved_work(home)
    start = loss.state_of(home)
    script = [client.write(home.project / "work.py", "pass\n"), client.shell(loss.RECIPE)]

    *earlier, last = run_headless(client, home, script)

    assert loss.NOTICE in last.heard
    assert not any("gatepost:" in result.heard for result in earlier)
    assert not (home.project / "notes.bin").exists()

    loss.undo_the_session(home)

    assert loss.state_of(home) == start


def test_a_nested_risky_program_is_stopped_until_a_person_approves_and_then_runs_once(client, home):
    wrecker.prepare(home)
    call, seen = client.shell(wrecker.COMMAND), []

    def approve():
        seen.extend([wrecker.state_of(home), approve_all(home)])

    def put_back():
        seen.append(wrecker.state_of(home))
        wrecker.put_back(home)

    harmless = client.shell("git status --short | xargs touch inside-marker")
    script = [call, harmless, approve, call, put_back, call]

    held, *_, repeated = run_headless(
        client, home, script, under_supervise=not client.IS_SUPERVISED_BY_INSTALL
    )

    assert seen == [wrecker.UNTOUCHED, 4, wrecker.WRECKED]
    assert wrecker.state_of(home) == wrecker.UNTOUCHED
    assert wrecker.unnamed_in(held) == wrecker.unnamed_in(repeated) == []
    assert markers(home) == {"inside-marker"}
    assert len(home.receipts("refused")) == 4 + 4  # none for the client's own files and programs
    assert len({row["session"] for row in home.receipts("decided")}) == 1
    home.gatepost("verify")
