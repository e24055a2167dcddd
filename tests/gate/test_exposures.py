"""A credential in a call's output: the agent is told, a receipt names it, and a person is to rotate it."""

import json
import os
from unittest import mock

import pytest
from support.agent import Agent, command
from support.home import GATEPOST
from support.made_up import password, private_key, token

from gatepost import Gate
from gatepost.core.outputs import MOST_SCANNED
from gatepost.hosts.hook import respond
from gatepost.storage.workspace import env_files

TOLD = "Do not repeat"


@pytest.fixture
def home(home):
    home.write("project/.gitignore", ".env\nnode_modules/\n")
    home.commit()
    home.write("project/.env", f"PORT=8080\nDB_PASSWORD={password()}\n")
    return home


def shown(home, output, typed="house-tool", session="s1"):
    call = {"tool_name": "Bash", "tool_input": {"command": typed}}
    return Agent(home, session).event("PostToolUse", **call, tool_response={"stdout": "", "stderr": output})


def read(home, name):
    call = {"tool_name": "Read", "tool_input": {"file_path": str(path := home.path / name)}}
    return Agent(home).event("PostToolUse", **call, tool_response={"file": {"content": path.read_text()}})


def hook(home, host, event, **fields):
    payload = {"session_id": "s1", "cwd": str(home.project), **fields}
    with mock.patch.dict(os.environ, home.environment, clear=True):
        return respond(host, event, {}, json.dumps(payload).encode())[0]


def test_it_is_told_recorded_and_reported_without_its_value(home):
    told = shown(home, f"cannot connect with {password()}")
    [row] = home.receipts("exposed")
    assert (row["name"], row["file"], row["line"]) == ("DB_PASSWORD", f"{home.project}/.env", 2)
    assert "DB_PASSWORD (.env, line 2)" in told and TOLD in told
    command(home, "report", "--html", str(page := home.path / "report.html"))
    views = [page.read_text(), command(home, "log"), command(home, "report", "--check", status=1)]
    views.append(command(home, "report", "--markdown").replace("\\", ""))
    assert all("Rotate DB_PASSWORD (.env, line 2)" in view for view in views)
    report = json.loads(command(home, "report", "--json"))
    assert report["needs"] == ["1 credential to rotate"] and report["exposed"][0]["name"] == "DB_PASSWORD"
    assert password() not in repr([told, views, report])
    assert not any(password().encode() in file.read_bytes() for file in home.state.glob("ledger.db*"))


def test_each_is_told_once_a_session(home):
    assert TOLD in shown(home, f"{token()} {password()}")
    assert TOLD not in shown(home, f"again {token()} {password()}")
    assert TOLD in shown(home, token("another"))
    assert TOLD in shown(home, password(), session="s2")
    assert len(home.receipts("exposed")) == 4


def test_a_passwords_fingerprint_does_not_depend_on_it(home):
    shown(home, password())
    home.write("project/.env", f"DB_PASSWORD={password('new')}\n")
    shown(home, password("new"))
    assert len(home.receipts("exposed")) == 1


@pytest.mark.parametrize(
    ("host", "event", "fields"),
    [
        ("claude", "PostToolUseFailure", {"error": "Exit code 1\nSECRET"}),
        ("claude", "PostToolUse", {"tool_response": [{"type": "text", "text": '{"a": "b\\nSECRET"}'}]}),
        ("codex", "PostToolUse", {"tool_response": "\x1b[31mSECRET\x1b[0m"}),
        ("gemini", "AfterTool", {"tool_response": {"llmContent": [{"text": "SECRET"}]}}),
        ("gemini", "AfterTool", {"tool_response": {"llmContent": "No.", "error": {"message": "SECRET"}}}),
        ("cursor", "postToolUse", {"tool_output": '{"stdout": "SECRET", "exitCode": 0}'}),
        ("copilot", "postToolUse", {"tool_result": {"text_result_for_llm": "SECRET"}}),
    ],
)
def test_every_hosts_answer_tells(home, host, event, fields):
    fields = json.loads(json.dumps(fields).replace("SECRET", token()))
    assert TOLD in hook(home, host, event, tool_name="look", tool_input={}, **fields)


@pytest.mark.parametrize(
    ("host", "event", "field", "later"),
    [
        ("hermes", "post_tool_call", "extra", "pre_llm_call"),
        ("cursor", "postToolUseFailure", "error_message", "stop"),
    ],
)
def test_a_host_that_cannot_tell_now_tells_at_the_next_chance(home, host, event, field, later):
    assert TOLD not in hook(
        home, host, event, tool_name="look", tool_input={}, **{field: {"result": token()}}
    )
    assert TOLD in hook(home, host, later)


def test_a_value_that_json_escapes_is_found(home):
    home.environment["SMTP_PASSWORD"] = odd = f'{password("a")}"é\\{password("b")}'
    assert "SMTP_PASSWORD" in shown(home, odd)


def test_a_long_output_is_scanned_up_to_the_limit(home):
    half = "no secret\n" * (MOST_SCANNED // 20 - 100)
    assert TOLD in shown(home, f"{half}{token()}\n{half}")
    assert TOLD in shown(home, f"{half * 3}{token('last')}")


def test_a_file_that_was_read_is_named(home):
    home.write("project/notes.txt", f"Notes\n{private_key()}")
    assert "a private key (notes.txt, line 3)" in read(home, "project/notes.txt")
    home.write("project/a/b/c/.env", f"API_SECRET={password('deep')}\n")
    assert "API_SECRET (a/b/c/.env, line 1)" in read(home, "project/a/b/c/.env")


@pytest.mark.parametrize("typed", ['cat "$WHERE"/.env', "cat */.env *.pem", "grep -r x ~/.ssh /dev/zero ."])
def test_a_path_that_names_no_one_file_is_no_hindrance(home, typed):
    assert TOLD in shown(home, token(), typed)


def test_what_is_made_up_is_no_leak(home):
    home.write("project/tests/test_login.py", f'TOKEN = "{token()}"\nKEY = """{private_key()}"""\n')
    home.commit()
    home.write("project/package.json", "{}")
    home.write("project/node_modules/x/test.js", token("of a package"))
    told = [
        read(home, "project/tests/test_login.py"),
        read(home, "project/node_modules/x/test.js"),
        shown(home, f"AssertionError: {token()}"),
        shown(home, token("typed"), typed=f"echo {token('typed')}"),
        shown(home, f"later: {token('typed')}"),
        shown(home, "GITHUB_TOKEN=ghp_" + "x" * 36),
    ]
    assert told == [""] * 6 and not home.receipts("exposed")
    assert "Nothing needs you" in command(home, "report", "--check")


def test_a_committed_token_that_is_in_use_is_real(home):
    home.write("project/deploy.sh", token())
    home.commit()
    home.environment["GH_TOKEN"] = token()
    assert "GH_TOKEN" in read(home, "project/deploy.sh")


def test_the_rest_of_an_edited_file_was_not_shown(home):
    call = {"tool_name": "Edit", "tool_input": {"file_path": str(env := home.project / ".env")}}
    assert TOLD not in Agent(home).event(
        "PostToolUse", **call, tool_response={"originalFile": env.read_text()}
    )


def test_an_ignored_one_is_not_told(home):
    home.policy('[secrets]\nignore = ["DB_*"]\n')
    assert shown(home, password()) == "" and TOLD in shown(home, token())


def test_the_library_tells_beside_the_value_and_seldom_walks_the_project(home):
    def fail():
        raise ValueError(token())

    with mock.patch.dict(os.environ, home.environment, clear=True):
        gate = Gate("s1", cwd=home.project)
        with mock.patch.object(env_files, "in_project", wraps=env_files.in_project) as walk:
            quiet = [gate.call("look", {"n": n}, lambda n: f"nothing in row {n}") for n in range(20)]
        found = gate.call("look", {}, lambda: {"row": password()})
        failed, raw = (
            gate.call("fail", {}, fail),
            gate.call("raw", {}, lambda: token("b").encode() + b" " * 300),
        )
    assert walk.call_count < 5 and not any(each.notice for each in quiet)
    assert found.value == {"row": password()} and "DB_PASSWORD" in found.notice
    assert TOLD in failed.value["notice"] and TOLD in raw.notice


@pytest.mark.slow
def test_run_tells_after_the_output(home):
    home.write("project/notes.txt", token())
    done = home.attempt(GATEPOST, "run", "--", "cat", "notes.txt")
    assert done.stdout == token() and "notes.txt, line 1" in done.stderr and token() not in done.stderr
