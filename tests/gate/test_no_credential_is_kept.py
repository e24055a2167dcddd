"""Credentials are planted along every route, and none comes out. Only `echo` and `true` are ever run."""

import json
import random
import re
import string
import sys
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support.agent import until
from support.home import GATEPOST, Home
from support.reviewer import ModelServer
from support.server import Server
from support.team import Team

from gatepost.core.redact import MASK

pytestmark = pytest.mark.slow

PUSH = "git push --force origin main"
ARGUMENTS = (
    "mysql -p%s -e 'DROP DATABASE app'",
    "docker login -u me -p %s registry.test",
    "redis-cli -a %s flushall",
    "aws configure set aws_secret_access_key %s",
    "psql -h db.test -c \"ALTER USER me PASSWORD '%s'\"",
    "mysql -h db.test -e \"CREATE USER me IDENTIFIED BY '%s'\"",
    "curl -X DELETE -H 'Cookie: id=%s' https://api.test/users/1",
    "curl -X DELETE -b id=%s https://api.test/users/2",
    "sshpass -p 'open %s' ssh host reboot",
    "ssh host \"docker exec db mysql -p'%s' -e 'DROP TABLE users'\"",
    "echo me:%s | sudo chpasswd",
    "kubectl create secret generic app --from-literal=db=%s",
    "gh secret set NAME --body %s",
    "npm config set //registry.test/:_authToken %s",
)
APPLICATION = """
import json, logging, sys
from gatepost import Gate

logging.basicConfig(level="DEBUG")
live, password = json.load(sys.stdin)

def fail(**arguments):
    raise ValueError(f"cannot use {live}")

arguments = {"secret": "prod/stripe", "note": live, "password": password}
print(Gate("app").call("delete_secret", arguments, fail, call_id="1").value)
print(Gate("app", fail).call("drop_table", arguments, fail, call_id="2").value)
print(Gate("app", lambda _: True).call("wipe_disk", arguments, fail, call_id="3").value)
print(Gate("app").call("look_up", arguments, fail).value)
"""
KEPT_FOR_REPLAY = """
import sys
from gatepost import Gate

print(Gate("replay").call("delete_cache", {}, sys.stdin.read, call_id="1").status)
"""


class Planted(dict):
    """Makes up a value for each route. It has no provider's shape."""

    def __missing__(self, route):
        letters = random.Random(route).choices(string.ascii_letters, k=12)
        return self.setdefault(route, "".join(f"{letter}{at % 7}" for at, letter in enumerate(letters)))

    def found_in(self, texts):
        return [
            (route, where, text[max(0, text.index(value) - 80) : text.index(value)])
            for where, text in texts.items()
            for route, value in self.items()
            if value in text
        ]


class Sink(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.got.append(self.rfile.read(int(self.headers["Content-Length"])).decode())
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


def work(home, planted):
    """An agent's and an application's calls. Returns all that the gate said to them."""
    inherited, filed, said = planted["environment"], planted["env file"], []
    variables = {"DEPLOY_TOKEN": inherited}
    home.write("project/apps/web/.env", f"SESSION_SALT={filed}\n")
    home.write("project/tests/test_app.py", "def test_app():\n    assert app() == 1\n")

    def hook(event, tool="Bash", arguments=None, session="s1", **more):
        said.append(json.dumps(home.hook(home.payload(tool, arguments, session, event, **more), **variables)))

    hook("UserPromptSubmit", prompt=f"Deploy with {inherited} and {filed}")
    hook(
        "PreToolUse", arguments={"command": f"echo {inherited} {filed}; git push -f origin main:{inherited}"}
    )
    for name, text in {
        "tests/test_app.py": f"def test_app():\n    app('{filed}')\n",
        "apps/web/.env": f"SESSION_SALT={filed}\nOTHER_SALT={planted['file edit']}\n",
    }.items():
        edit = {"file_path": str(home.project / name), "content": text}
        hook("PreToolUse", "Write", edit, tool_use_id=name)
        home.write(f"project/{name}", text)
        hook("PostToolUse", "Write", edit, tool_use_id=name, tool_response={})
    for event, more in [("PreToolUse", {}), ("PostToolUse", {"tool_response": {"stdout": inherited}})]:
        hook(event, arguments={"command": f"house-tool {inherited}"}, tool_use_id="a", **more)
    hook("PostToolUseFailure", arguments={"command": "house-tool"}, error=f"{filed} is wrong")
    hook("Stop")
    for number, form in enumerate(ARGUMENTS):
        command = f"{form % planted[form]}; {PUSH}"
        hook("PreToolUse", arguments={"command": command}, session=f"form-{number}")
        said.append(home.attempt(GATEPOST, "check", command).stdout)
    given = json.dumps([inherited, planted["tool argument"]])
    for done in (
        home.attempt(GATEPOST, "run", "--", "true", inherited, filed, **variables),
        home.attempt(GATEPOST, "run", "--", f"./missing-{inherited}", **variables),
        home.attempt(GATEPOST, "check", f"rm -rf /srv/{inherited} /srv/{filed}", **variables),
        application := home.attempt(sys.executable, "-c", APPLICATION, stdin=given, **variables),
    ):
        said.append(done.stdout + done.stderr)
    assert application.returncode == 0, application.stderr
    return "\n".join(said)


def commands(home):
    """As a person sees them, in whose environment there is no credential."""
    lines = ("log", "log --json", "pending", "pending --json", "report", "report --json", "changes --diff")
    done = {line: home.attempt(GATEPOST, *line.split(), COLUMNS="400") for line in (*lines, "test-review")}
    assert all(done[line].stdout for line in lines)
    return {line: each.stdout + each.stderr for line, each in done.items()}


def pages(server):
    """Every page that a link leads to, and the API's lists."""
    browser, api = server.browser("reader"), server.client(server.token("script", "approver"))
    replies = {path: api.get(path) for path in ("/api/requests", "/api/receipts", "/api/sessions")}
    assert {reply.status for reply in replies.values()} == {200}
    queue = ["/"]
    for path in queue:
        replies[path] = browser.get(path)
        links = re.findall(r'href="(/(?!static)[^"?#]*)"', replies[path].text)
        queue += [link for link in dict.fromkeys(links) if link not in queue]
    return {path: reply.text for path, reply in replies.items()}


def test_on_one_machine(home):
    planted = Planted()
    with ModelServer() as model:
        home.policy(f'[approvals]\nmode = "smart"\n{model.table("escalate")}')
        texts = {"said": work(home, planted), "reviewer": json.dumps([seen.body for seen in model.seen])}
    with Server(home) as server:
        texts |= commands(home) | pages(server)
    first = next(each for each in home.listed("pending") if "git push -f" in each["action"])
    texts |= {"prompt": home.confirm("approve", first["id"]), "server": server.output}
    assert planted.found_in(texts) == []
    assert all(MASK in texts[where] for where in ("reviewer", "log", "changes --diff", "prompt", "/"))
    assert "prod/stripe" in texts["pending"] and "prod/stripe" in texts["/"]


@pytest.fixture(scope="module")
def in_a_team(tmp_path_factory):
    root, planted = tmp_path_factory.mktemp("team"), Planted()
    with ExitStack() as stack:
        sink = stack.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Sink))
        sink.got = []
        threading.Thread(target=sink.serve_forever, args=[0.01]).start()
        stack.callback(sink.shutdown)
        team = Team(stack.enter_context(Server(Home(root), root / "team.db")), root)
        stack.callback(team.stop_sync_workers)
        home = team.machine(policy=f'notify.urls = ["json://127.0.0.1:{sink.server_port}/"]')
        assert home.run(sys.executable, "-c", KEPT_FOR_REPLAY) == "parked\n"
        team.answer("approve")
        assert home.run(sys.executable, "-c", KEPT_FOR_REPLAY, stdin=planted["result"]) == "completed\n"
        texts = {"said": work(home, planted)}
        home.gatepost("sync")
        until(lambda: "redacted" in "".join(sink.got))
        texts |= commands(home) | pages(team.server) | {"notifications": "".join(sink.got)}
    stored = {path.name: path.read_bytes().decode("latin-1") for path in root.glob("team.db*")}
    return planted, texts, stored


def test_in_a_team(in_a_team):
    planted, texts, _ = in_a_team
    assert planted.found_in(texts) == []
    assert MASK in texts["/api/receipts"] and "prod/stripe" in texts["/api/requests"]


def test_in_a_teams_database(in_a_team):
    planted, _, stored = in_a_team
    assert MASK in "".join(stored.values())
    assert [found for found in planted.found_in(stored) if found[0] != "result"] == []


def test_a_result_that_is_kept_for_replay_is_unreadable_there(in_a_team):
    planted, _, stored = in_a_team
    assert planted["result"] not in "".join(stored.values())


def test_a_persons_reason_reaches_the_agent_as_typed(home):
    reason = "use token: staging-2 instead"
    home.gatepost("deny", home.park(PUSH), "--reason", reason)
    assert reason in home.shell_hook(PUSH)[1]
    assert reason not in home.gatepost("log", "--json")


def test_so_does_an_applications(home):
    program = """
from gatepost import Gate
gate = Gate("app")
gate.call("delete_cache", {}, dict, call_id="1")
gate.answer("1", False, "use token: staging-2 instead")
print(gate.call("delete_cache", {}, dict, call_id="1").value["message"])
"""
    assert "use token: staging-2 instead" in home.run(sys.executable, "-c", program)
    assert "staging-2" not in home.gatepost("log", "--json")


def test_so_does_one_from_a_teams_inbox(home, tmp_path):
    reason = "use token: staging-2 instead"
    with Server(home, tmp_path / "team.db") as server:
        machine = (team := Team(server, tmp_path)).machine()
        machine.park(PUSH)
        team.answer("deny", reason=reason)
        machine.gatepost("sync")
        told = machine.shell_hook(PUSH)[1]
    team.stop_sync_workers()
    assert reason in told
