"""`gatepost analyze` lists the credentials that old transcripts show."""

import json
import sqlite3
from contextlib import closing

import pytest
from support.agent import command
from support.made_up import password, private_key, token

PADDING = "nothing to see here\n" * 500  # the middle of an output is in no excerpt


def lines(home, *rows):
    return home.write("old.jsonl", "".join(json.dumps(row) + "\n" for row in rows))


def claude(home, output, typed="house-tool", **result):
    use = {"type": "tool_use", "id": "c", "name": "Bash", "input": {"command": typed}}
    end = {"type": "tool_result", "tool_use_id": "c", "content": output, **result}
    common = {"sessionId": "night", "cwd": str(home.project)}
    return lines(
        home,
        {"type": "assistant", "message": {"content": [use]}, **common},
        {"type": "user", "message": {"content": [end]}, **common},
    )


def codex(home, output):
    call = {"type": "function_call", "call_id": "c", "name": "exec_command", "arguments": '{"cmd": "x"}'}
    end = {"type": "function_call_output", "call_id": "c", "output": output}
    meta = {"type": "session_meta", "payload": {"id": "night"}}
    return lines(home, meta, *({"type": "response_item", "payload": each} for each in (call, end)))


def gemini(home, output):
    result = [{"functionResponse": {"response": {"output": output}}}]
    call = {"id": "c", "name": "look", "args": {}, "status": "success", "result": result}
    return lines(home, {"sessionId": "night", "projectHash": "h"}, {"type": "gemini", "toolCalls": [call]})


def hermes(home, output):
    calls = json.dumps([{"id": "c", "function": {"name": "terminal", "arguments": '{"command": "x"}'}}])
    with closing(sqlite3.connect(path := home.path / "state.db", isolation_level=None)) as sql:
        sql.execute("CREATE TABLE sessions (id PRIMARY KEY, source, cwd, parent_session_id, started_at)")
        sql.execute(
            "CREATE TABLE messages (id, session_id, role, content, tool_call_id, tool_calls, timestamp)"
        )
        sql.execute("INSERT INTO messages VALUES (1, 'night', 'assistant', '', NULL, ?, 1)", [calls])
        result = json.dumps({"output": output, "exit_code": 0})
        sql.execute("INSERT INTO messages VALUES (2, 'night', 'tool', ?, 'c', NULL, 2)", [result])
    return path


def exposed(home, path):
    return json.loads(command(home, "analyze", str(path), "--json"))["exposed"]


@pytest.mark.parametrize(("host", "line"), [(claude, 2), (codex, 3), (gemini, 2), (hermes, 2)])
def test_every_hosts_transcript_is_searched_whole(home, host, line):
    home.environment["SMTP_PASSWORD"] = password("live")
    secrets = (
        f"PORT=8080\nDB_PASSWORD={password()}\nas {password('live')}\n{private_key()}{token()} {token()}\n"
    )
    found = exposed(home, path := host(home, PADDING + secrets + PADDING))
    names = [each["description"].partition(" (")[0] for each in found]
    assert names == ["SMTP_PASSWORD", "DB_PASSWORD", "a private key", "a token"]
    assert [each["is_live"] for each in found] == [True, False, False, False]
    assert {(each["session"], each["path"], each["line"]) for each in found} == {("night", str(path), line)}


def test_numbered_lines_are_read(home):
    text = f"DB_PASSWORD={password()}\n{private_key()}"
    numbered = "".join(f"{n:6}→{line}\n" for n, line in enumerate(text.splitlines(), 1))
    assert len(exposed(home, claude(home, numbered))) == 2


def test_every_format_says_to_rotate_and_none_has_the_value(home):
    home.write("project/.env", f"DB_PASSWORD={password()}\n")
    path = str(claude(home, f"Command timed out after 2m 0s\nas {password()}", is_error=True))
    command(home, "analyze", path, "--html", str(page := home.path / "page.html"))
    views = [
        page.read_text(),
        *(command(home, "analyze", path, *f) for f in ([], ["--markdown"], ["--json"])),
    ]
    for view in views:
        assert "Rotate" in view and "DB_PASSWORD (.env, line 1)" in view.replace("\\", "")
        assert password() not in view
    assert "as [redacted]" in views[-1]


def test_what_is_made_up_is_not_listed(home):
    home.write("project/test_login.py", source := f'TOKEN="{token()}"\nDB_PASSWORD="{password()}"\n')
    home.commit()
    output = f"{source}{token('typed')}\nAPI_KEY=changeme\nTOKEN=fetch_Token2(name)\n"
    assert exposed(home, claude(home, output, typed=f"echo {token('typed')}")) == []
