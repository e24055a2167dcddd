"""An approved call is quoted exactly, or not at all. The commands here are only judged."""

import json

import pytest

from gatepost.core.action import Action, Form, Input
from gatepost.core.requests import Preview, Reach, Request, State
from gatepost.gate import messages
from gatepost.gate.approval.notices import answer_notice

pytestmark = pytest.mark.slow

PUSH = "git push --force origin main"


def notice_for(action):
    reach = Reach("digest", ["s1"], "/p", [], [], [], False)
    preview = Preview("claude", action.cwd, messages.summary(action), [], [], [])
    return answer_notice(Request("a1", reach, preview, State.APPROVED, action=action))


@pytest.mark.parametrize("command", [PUSH, f"{PUSH} # {'long ' * 1000}", f"echo 'é \\n\"'\n{PUSH}"])
def test_a_command_is_quoted_whole_with_its_directory(command):
    assert notice_for(Action.shell(command, "/p/sub")).endswith(f" in /p/sub:\n```\n{command}\n```")


def test_a_command_cannot_close_its_fence():
    assert notice_for(Action.shell("echo '\n```\n'", "/p")).endswith("\n````\necho '\n```\n'\n````")


@pytest.mark.parametrize(
    "action",
    [
        Action.shell(f"{PUSH}\t#\x1b\u202e", "/p"),
        Action("Write", {"file_path": "/etc/a", "content": "a\n"}, "/p", (Input(Form.REPLACE, "/etc/a"),)),
    ],
)
def test_anything_else_is_exact_json(action):
    assert json.loads(notice_for(action).split("\n")[-2]) == action.arguments


@pytest.mark.parametrize(
    "command", [f"{PUSH} # {'x' * 9000}", "git push -f https://me:hunter2pw@host/r main"]
)
def test_what_would_be_cut_or_redacted_is_not_offered_as_the_call(command):
    notice = notice_for(Action.shell(command, "/p"))
    assert "a person approved request a1 (it starts with `git push`)" in notice
    assert "as you first made it" in notice
    assert "main" not in notice


def test_a_grant_also_gives_the_exact_call(home):
    home.confirm("approve", home.park(PUSH), "--for", "session")
    assert f"```\n{PUSH}\n```" in home.hook(home.payload("", {}, event="Stop"))["reason"]


def test_a_granted_call_that_has_been_made_is_not_asked_for_again(home):
    home.confirm("approve", home.park(PUSH), "--for", "session")
    assert home.shell_hook(PUSH)[0] != "deny"
    assert "again" not in json.dumps(home.hook(home.payload("", {}, event="Stop")))
