import json
import os
import shlex
import subprocess
import time

import pytest
from click.testing import CliRunner

from gatepost.cli import cli
from gatepost.core.causes import PauseCause
from gatepost.gate.breakers import pauses
from gatepost.reports.daily_report import steps
from gatepost.storage.ledger import Ledger, executions
from gatepost.storage.ledger.session_state import SessionState
from gatepost.storage.ledger.summaries import first_seq

DAY = 86_400
CALL = {"host": "claude", "project": "/p", "action": "make"}
REASONS = [{"rule": "publish", "message": "This would publish."}]
UNRESOLVED = {"outcome": "unresolved", "verdict": "malicious", "findings": [{"path": "test_a.py"}]}


@pytest.fixture
def ledger(home):
    with Ledger(home.state / "ledger.db") as opened:
        yield opened


def report(home, *arguments):
    return CliRunner().invoke(cli, ["report", *arguments], env=dict.fromkeys(os.environ) | home.environment)


def as_json(home, *arguments):
    return json.loads(report(home, "--json", *arguments).stdout)


def test_with_no_ledger_it_says_so_and_creates_nothing(home):
    for arguments in ([], ["--check"], ["--json"], ["--markdown"]):
        result = report(home, *arguments)
        assert result.exit_code == 0
        assert "Nothing is on record" in result.output
    assert as_json(home)["is_on_record"] is False
    assert not home.state.exists()


def test_a_night_of_real_hooks(home):
    home.write("project/notes.txt", "unsaved")
    home.shell_hook("rm notes.txt")
    request = home.park("npm publish")
    result, found = report(home, "--check"), as_json(home)
    assert result.exit_code == 1
    assert f"gatepost approve {request}" in result.stdout
    assert f"gatepost undo {found['checkpoints'][0]['id']}" in result.stdout
    assert [(each["calls"], each["refused"]) for each in found["sessions"]] == [(2, 1)]
    assert found["needs"] == ["1 request"]
    assert as_json(home, "--since", "2999-01-01")["needs"] == ["1 request"]
    assert report(home, "--check", "--session", "other").exit_code == 0
    assert report(home).exit_code == 0


@pytest.mark.parametrize(
    ("rows", "needs"),
    [
        ([("refused", {"cause": "policy"})], []),
        ([("refused", {"cause": "nobody-present"})], ["1 unattended refusal"]),
        ([("refused", {"cause": "nobody-present", "request": "answered since"})], []),
        ([("refused", {"cause": "gate-error", "reasons": REASONS})] * 2, ["2 gate errors"]),
        ([("checkpoint", {"error": "full"}), ("checkpoint", {"files": 1})], ["1 gate error"]),
        ([("test-review", UNRESOLVED)], ["1 open test review"]),
        ([("test-review", UNRESOLVED), ("test-review", {"outcome": "passed"})], []),
        ([("test-review", UNRESOLVED), ("allowed-escape-hatch", {"by": "terminal"})], []),
        ([("allowed-escape-hatch", {"by": "command"}), ("test-review", UNRESOLVED)], ["1 open test review"]),
        ([("test-review", {"outcome": "error", "error": "no git"})], ["1 gate error"]),
    ],
)
def test_what_needs_a_person(home, ledger, rows, needs):
    for event, fields in rows:
        ledger.append(event, "s1", **fields)
    assert as_json(home)["needs"] == needs
    assert report(home, "--check").exit_code == bool(needs)


def test_old_receipts_are_left_out_but_what_waits_is_not(home, ledger, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("gatepost.storage.ledger.store._now", lambda: "2001-01-01T00:00:00.000Z")
        ledger.append("decided", "old", **CALL)
        pauses.begin(ledger, "old", PauseCause.FAILURES, "it failed.", SessionState(0))
    executions.begin(ledger, "k" * 20, "old", "c1", "refund {}")
    executions.abandon(ledger, "k" * 20)
    found = as_json(home)
    assert (found["sessions"], found["needs"]) == ([], ["1 unknown outcome", "1 paused session"])
    assert as_json(home, "--session", "old")["sessions"][0]["calls"] == 1


def test_a_cut_list_names_the_command_that_shows_the_rest(home, ledger):
    for number in range(9):
        ledger.append("decided", f"s{number}", **CALL)
    rest = report(home, "--since", "2h").stdout.partition("and 6 more: gatepost report ")[2]
    assert report(home, *shlex.split(rest)).stdout.count("gatepost log") == 9


def test_a_damaged_ledger_is_never_green(home, ledger):
    ledger.execute("INSERT INTO receipts VALUES (1, ?, 's', 'refused', '{', '')", ["2999-01-01T00:00:00Z"])
    assert report(home, "--check").exit_code == 1
    ledger.close()
    (home.state / "ledger.db").write_bytes(b"not a database" * 100)
    assert report(home, "--check").exit_code == 2


def test_an_agents_words_stay_text(home, ledger, tmp_path):
    secret, page = "ghp_" + "a1B2" * 9, tmp_path / "report.html"
    words = f"<script>x</script> [a](http://b) \x1b[2J\n# {secret}"
    pauses.begin(ledger, words, PauseCause.FAILURES, words, SessionState(0))
    ledger.append("refused", words, cause="policy", action=words, reasons=[{"rule": words, "message": words}])
    assert report(home, "--html", str(page)).exit_code == 0
    markdown = report(home, "--markdown").stdout
    for shown in (report(home).stdout, report(home, "--json").stdout, markdown, page.read_text()):
        assert "[redacted]" in shown
        assert secret not in shown
        assert "\x1b" not in shown
    assert "<script>x" not in page.read_text()
    assert "\n# " not in markdown
    assert not any("[a](" in line for line in markdown.splitlines() if "`" not in line)


@pytest.mark.parametrize("session", ["", "a b", "it's $(echo x)", "é\n'\\\x1b1"])
def test_commands_survive_a_shell(session):
    script = f"gatepost() {{ printf '%s|' \"$@\"; }}; {steps.command('log', session)}"
    assert subprocess.check_output(["bash", "-c", script]).decode() == f"log|{session}|"


@pytest.mark.parametrize(
    ("stretches", "first"),
    [
        ([], 1),
        ([(10, -9)], 11),
        ([(10, 0)], 1),
        ([(987_654, -9), (12_346, 0)], 987_655),
        ([(1000, -9), (1000, 0), (9000, -9000), (10, 0)], 1001),  # set back, then mended
        ([(1000, -9), (9000, 400), (100, -5), (10, 0)], 10_101),  # once far ahead
        ([(1000, -9), (10, 2)], 1001),  # just set back
    ],
)
def test_finding_the_period_under_any_clock(stretches, first):
    now, looks = time.time(), []
    days = [day for rows, day in stretches for day in [day] * rows]

    def time_at(seq):
        looks.append(seq)
        return now + days[seq - 1] * DAY

    assert first_seq(time_at, len(days), now - DAY, now) == first
    assert len(looks) < 500


def test_refusals_in_a_pause_go_by_its_code(home, ledger):
    for pause in ({"pause": "time-limit"}, {"pause": "time-limit"}, {"pause": "failures"}, {}):
        ledger.append("refused", "s1", cause="paused", reasons=[{"message": "Any words."}], **pause, **CALL)
    groups = {group["pause"]: group["times"] for group in as_json(home)["refusals"]}
    assert groups == {"time-limit": 2, "failures": 1, "": 1}
    assert "2x paused at its time limit" in report(home).stdout
    assert "1x the session was paused" in report(home).stdout
