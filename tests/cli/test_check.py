import json
import re
import textwrap

import pytest
from support.home import GATEPOST


@pytest.mark.parametrize(
    ("command", "status", "verdict"), [("ls", 0, "allow"), ("sudo ls", 3, "ask"), ("rm -rf /", 4, "deny")]
)
def test_the_exit_status_and_json_give_the_verdict_and_nothing_is_stored(home, command, status, verdict):
    done = home.attempt(GATEPOST, "check", command, "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["verdict"], answer["checkpoint"]) == (status, verdict, False)
    assert bool(answer["reasons"]) == bool(status)
    assert not home.state.exists()


def test_the_explanation_names_the_loss_and_its_suggested_rule_works(home):
    home.write("project/README.md", "edited")
    shown = home.attempt(GATEPOST, "check", "git reset --hard").stdout
    assert all(part in shown for part in ("ASK", "README.md", "discard-work", "policy.toml"))
    home.policy(textwrap.dedent(re.search(r"(?s) *\[\[rule.*", shown)[0]))
    home.gatepost("check", "git reset --hard")


@pytest.mark.parametrize(
    ("command", "part"),
    [
        ("ls && make clean", "make clean"),
        ("frobnicate", "frobnicate"),
        ("python -c 'import foo'", "python -c 'import foo'"),
        ("git push origin topic", "git push origin topic (git may run hooks)"),
        ("rm notes.txt; make", "make"),
    ],
)
def test_what_was_not_read_is_named_with_what_covers_it(home, command, part):
    home.write("project/notes.txt", "new")
    shown = home.gatepost("check", command)
    assert f"could not read all that this runs:\n    {part}\n  A snapshot is taken first" in shown
    assert "judged as they happen" in shown
    assert "Nothing here" not in shown


def test_only_a_call_that_was_wholly_read_is_vouched_for(home):
    assert "Nothing here is beyond undoing." in home.gatepost("check", "touch a")
    assert "It changes nothing." in home.gatepost("check", "ls")


def test_no_snapshot_is_promised_without_a_project(home):
    shown = home.gatepost("check", "--cwd", home.path, "make")
    assert "no snapshot covers it" in shown
    assert "gatepost undo" not in shown


def test_a_commands_text_cannot_drive_the_terminal(home):
    shown = home.attempt(GATEPOST, "check", "sudo echo '\x1b[2J[red]\u202e'").stdout
    assert "\\x1b[2J[red]\\u202e" in shown
    assert "\x1b" not in shown


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_batch_as_people_save_it(home, encoding):
    rows = [{"command": "touch é", "note": 1}, {"command": "touch .bashrc", "cwd": str(home.path)}]
    batch = home.path / "batch.jsonl"
    batch.write_bytes("\r\n\r\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode(encoding))
    answers = home.gatepost("check", "--batch", batch).splitlines()
    assert [json.loads(line)["verdict"] for line in answers] == ["allow", "ask"]


@pytest.mark.parametrize("line", ["{", "[]", '{"command": 1}', '{"command": "ls", "cwd": 1}'])
def test_a_bad_batch_line_is_named(home, line):
    done = home.attempt(GATEPOST, "check", "--batch", "-", stdin='{"command": "ls"}\n' + line)
    assert done.returncode == 2
    assert "line 2" in done.stderr
    assert "object" in done.stderr


def test_a_broken_policy_is_named_with_the_nearest_key(home):
    home.policy("[approvals]\nmdoe = 'off'")
    done = home.attempt(GATEPOST, "check", "ls")
    assert done.returncode == 2
    assert all(part in done.stderr for part in ("policy.toml", "mdoe", "mode"))
