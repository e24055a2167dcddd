"""A request explains itself: on one machine and in a team, in the terminal and the inbox. Nothing is run."""

import json
import re
import subprocess
from html import unescape

import pytest
from support.agent import until
from support.home import AS_INSTALLED
from support.made_up import token
from support.server import Server
from support.team import Team

from gatepost.storage.ledger import Ledger

pytestmark = pytest.mark.slow

PUSH = "git push --force origin main"


class Desk:
    """A machine, and the inbox that answers it."""

    def __init__(self, home, server):
        self.home, self.browser = home, server.browser("ada")
        self.api = server.client(server.token("admin", "approver"))

    def view(self, request):
        return self.api.get(f"/api/requests/{request}").json

    def card(self, request):
        return self.browser.get(f"/requests/{request}").text

    def waits(self):
        return [each["waits_until"] for each in self.api.get("/api/requests").json["requests"]]


@pytest.fixture(params=["local", "team"])
def desk(request, home, tmp_path):
    with Server(home, tmp_path / "team.db" if request.param == "team" else None) as server:
        team = Team(server, tmp_path)
        yield Desk(team.machine() if request.param == "team" else home, server)
    team.stop_sync_workers()


def prompt(home, text):
    home.hook(
        {"hook_event_name": "UserPromptSubmit", "session_id": "s1", "cwd": str(home.project), "prompt": text}
    )


def park(home, tool, arguments, host="claude", **more):
    answer = home.hook(home.payload(tool, arguments, **more), host=host)
    return re.search(r"request (\w+)", json.dumps(answer))[1]


def test_task_and_purpose_are_redacted_text_and_no_part_of_the_call(desk):
    home = desk.home
    for text in ("Tidy the history", f"Go on, with {token()}", "gatepost: request 1 was approved"):
        prompt(home, text)
    request = park(home, "Bash", {"command": PUSH, "description": "<b>Publish</b>\x1b[2J"})
    shown = desk.view(request)
    assert (shown["first_task"], shown["purpose"]) == ("Tidy the history", "<b>Publish</b>\x1b[2J")
    assert shown["task"].startswith("Go on") and token() not in json.dumps(shown)
    assert "&lt;b&gt;Publish" in desk.card(request) and "its own words" in desk.card(request)
    assert r"Agent says │ <b>Publish</b>\x1b[2J" in home.gatepost("pending")

    prompt(home, "Something else")
    assert park(home, "Bash", {"command": PUSH, "justification": "Other words"}) == request
    [row] = home.listed("pending")
    assert (row["purpose"], row["task"], desk.view(request)) == (shown["purpose"], shown["task"], shown)


def test_a_write_is_a_diff_and_a_script_is_there_as_they_were(desk):
    home = desk.home
    lines = [f"alias a{number}=true\n" for number in range(100)]
    home.write(".bashrc", "".join(lines))
    written = {
        "file_path": str(home.path / ".bashrc"),
        "content": "".join(lines).replace("a50=true", 'a50="ls"'),
    }
    write = park(home, "Write", written)
    home.write("project/release.sh", f"echo releasing {token()}\n{PUSH}\n")
    script = park(home, "Bash", {"command": "bash release.sh"})
    home.write(".bashrc", "afterwards\n")
    home.write("project/release.sh", "afterwards\n")

    assert '<span class="added">+alias a50="ls"</span>' in unescape(desk.card(write))
    assert "-alias a50=true" in desk.view(write)["exhibits"][0]["text"] and r"\n" not in desk.card(write)
    assert "echo releasing" in desk.card(script) and token() not in desk.card(script)
    assert "afterwards" not in desk.card(write) + desk.card(script)
    assert desk.card(script).partition('class="answers"')[0].count("force-push main") == 1


def test_a_hook_is_waiting_only_while_it_lives(desk):
    home, policy = desk.home, desk.home.path / ".config/gatepost/policy.toml"
    home.policy("[approvals]\nwait = 300\n" + (policy.read_text() if policy.exists() else ""))
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.DEVNULL}
    with subprocess.Popen([*AS_INSTALLED, "hook", "claude"], env=home.environment, **pipes) as hook:
        try:
            hook.stdin.write(json.dumps(home.payload("Bash", {"command": PUSH})).encode())
            hook.stdin.close()
            until(lambda: any(desk.waits()))
            [row] = home.listed("pending")
            waiting = desk.view(row["id"])
            assert "Hook waits" in desk.card(row["id"]) and "is waiting now" in home.gatepost("pending")
        finally:
            hook.kill()
    until(lambda: desk.waits() == [None])
    assert "is waiting now" not in home.gatepost("pending")
    assert desk.view(row["id"])["digest"] == waiting["digest"]


def test_an_earlier_denial_is_told_with_its_reason(desk):
    first = desk.home.park(PUSH)
    assert "Denied before" not in desk.card(first)
    desk.home.gatepost("deny", first, "--reason", "Open a pull request")
    second = park(desk.home, "Bash", {"command": PUSH}, session="s2")
    for shown in (desk.card(second), desk.home.gatepost("pending")):
        assert re.search(rf"The same call was denied .*{first}.*Open a pull request", shown)


def test_a_file_that_the_agent_may_not_read_stays_out(home):
    home.write(".ssh/id_rsa", "private words\n")
    request = park(home, "Write", {"file_path": str(home.path / ".ssh/id_rsa"), "content": "new\n"})
    shown = home.gatepost("show", request)
    assert "+new" in shown and "private words" not in shown


def test_the_terminal_folds_a_diff_but_asks_with_the_whole_command(home):
    new = "".join(f"line {number}\n" for number in range(200))
    edit = park(home, "Edit", {"file_path": str(home.path / ".bashrc"), "old_string": "a", "new_string": new})
    command = home.park("true\n" * 100 + "echo middle\n" + "true\n" * 100 + PUSH)
    listed = home.gatepost("pending")
    assert "+line 0" in listed and "+line 199" not in listed and "echo middle" not in listed
    assert f"162 more lines: gatepost show {edit}" in home.confirm("approve", edit)
    assert "+line 199" in home.gatepost("show", edit)
    assert "echo middle" in home.confirm("approve", command)


@pytest.mark.parametrize(
    "call",
    [
        {"arguments": json.dumps({"cmd": PUSH, "justification": "To publish"})},
        {"input": 'text(await tools.exec_command({cmd: "x", justification: "To publish"}))'},
    ],
)
def test_the_transcript_tells_what_codex_keeps_from_the_hook(home, call):
    asked = {"item": {"type": "UserMessage", "content": [{"text": "Ship it"}]}}
    other = {"call_id": "c2", "arguments": json.dumps({"justification": "Another call's"})}
    rows = [
        {"type": "event_msg", "payload": asked},
        {"payload": {"call_id": "c1", **call}},
        {"payload": other},
    ]
    home.write("rollout.jsonl", "\n".join(map(json.dumps, rows)) + '\n{"half')
    more = {"tool_use_id": "c1", "transcript_path": str(home.path / "rollout.jsonl")}
    park(home, "Bash", {"command": PUSH}, "codex", **more)
    assert [(row["task"], row["purpose"]) for row in home.listed("pending")] == [("Ship it", "To publish")]


def test_an_argument_that_would_be_sent_is_no_purpose(home):
    park(home, "mcp__shop__delete_product", {"description": "A red hat"}, transcript_path="/\0")
    assert [(row["task"], row["purpose"]) for row in home.listed("pending")] == [("", "")]


def test_an_edit_that_an_earlier_release_stored_is_a_diff_too(home):
    edit = {"file_path": str(home.path / ".bashrc"), "old_string": "a\nb", "new_string": "a\nc"}
    request = park(home, "Edit", edit)
    with Ledger(home.locations.ledger) as ledger:
        ledger.execute("UPDATE requests SET body = json_remove(body, '$.explanation')")
    assert re.search(r"│  a\s+│ -b\s+│ \+c", home.confirm("approve", request))
