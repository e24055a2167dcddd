"""`gatepost log` and `gatepost verify`."""

import json
import os
import subprocess
import sys

import pytest
from click.testing import CliRunner

from gatepost.cli import cli


def gatepost(*arguments, status=0):
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def test_reading_creates_no_ledger(path):
    assert "Nothing is on record" in gatepost("log").output
    assert gatepost("log", "--json").stdout == ""
    assert "Nothing to verify" in gatepost("verify").output
    gatepost("verify", "--head", "0" * 64, status=1)
    assert not path.parent.exists()


def test_json_has_every_row_and_people_get_the_newest(ledger):
    with ledger.transaction():
        written = [ledger.append("decided", "ab"[n % 2], action=f"call-{n}.") for n in range(60)]
    assert list(map(json.loads, gatepost("log", "--json").stdout.splitlines())) == written
    assert json.loads(gatepost("log", "--json", "--session", "a", "--limit", "1").stdout) == written[-2]
    shown = gatepost("log").output
    assert "call-10." in shown and "call-9." not in shown and "--limit" in shown
    assert "for session c" in gatepost("log", "--session", "c").output


def test_log_shows_any_row_as_plain_text(ledger, tamper):
    reasons = [{"rule": "force-push", "message": "This would rewrite main."}]
    ledger.append(
        "decided", "\x1b[2J", verdict="ask", action="echo [red]x[/]\n\x1b[2J\u202e", reasons=reasons
    )
    ledger.append("novel", "s", count=0, reasons=7)
    ledger.append("bare", "")
    ledger.append("edited", "s")
    tamper("UPDATE receipts SET time = x'ff', fields = '{' WHERE seq = 4")
    shown = gatepost("log").stdout
    for expected in [r"echo [red]x[/]\n\x1b[2J\u202e", "main. [force-push]", "count: 0", "bare", "damaged"]:
        assert expected in shown
    assert "\x1b" not in shown


def test_verify_prints_the_head_or_the_fault(ledger, tamper):
    first, last = (ledger.append("decided", "s")["hash"] for _ in range(2))
    assert last in gatepost("verify", "--head", first).stdout
    gatepost("verify", "--head", "f" * 64, status=1)
    gatepost("verify", "--head", "", status=1)
    tamper("UPDATE receipts SET event = 'x' WHERE seq = 2")
    assert "row 2 was edited" in gatepost("verify", status=1).stdout


def test_a_file_that_is_no_ledger_is_named(path):
    path.parent.mkdir()
    path.write_text("not a database, and long enough to show it")
    assert str(path) in gatepost("log", status=2).stderr
    assert str(path) in gatepost("verify", status=1).stdout


@pytest.mark.parametrize("arguments", [["log"], ["log", "--json"], ["verify"]])
def test_a_closed_pipe_is_quiet(ledger, arguments):
    ledger.append("decided", "s")
    reader, writer = os.pipe()
    os.close(reader)
    command = [sys.executable, "-c", "from gatepost.cli import main; main()", *arguments]
    with open(writer, "wb") as closed:
        assert subprocess.run(command, stdout=closed, stderr=subprocess.PIPE).stderr == b""
