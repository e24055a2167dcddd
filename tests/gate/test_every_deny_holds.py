"""Entry by condition by deny. Each denied command is harmless, and leaves a mark if it runs."""

import json
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support.home import GATEPOST
from support.reviewer import ModelServer

pytestmark = pytest.mark.slow

RULES = """
[[rule]]
path = "private.txt"
verdict = "deny"

[[rule]]
command = "touch forbidden"
verdict = "deny"
"""
BY_A_RULE = ["cat private.txt", "touch forbidden"]
BUILT_IN = ["echo x >> notes.txt; gatepost allow-test-change why", "touch ~/.local/state/gatepost/forged"]
ALLOW_ALL = "".join(
    f'[[rule]]\n{key}\nverdict = "allow"\n' for key in ('path = "/**"', 'tool = ".*"', 'command = "* *"')
)
USERS, PROJECTS = ".config/gatepost/policy.toml", "project/.gatepost.toml"
SERVER = (sys.executable, "-IS", Path(__file__).parents[1] / "frameworks/tiny_server.py")

# Prints which of the commands got to run, for each way in which an application can make a call.
APPLICATION = """
import asyncio, json, sys, gatepost
from gatepost.frameworks.claude_agent_sdk import hooks

def passes(way, command, number):
    gate, ran = gatepost.Gate(f"s1-{way}", lambda _: True), []
    call = ("run_command", {"command": command}, lambda command: ran.append(command))
    marks = {"shell": {"shell": "command"}, "vouched": {"dangerous": False}, "dangerous": {"dangerous": True}}
    gate.register("run_command", **marks.get(way, {}))
    if way == "sdk":
        payload = {"hook_event_name": "PreToolUse", "tool_name": "Bash", "tool_input": call[1], "cwd": "."}
        answer = asyncio.run(hooks(gate)["PreToolUse"][0].hooks[0](payload, None, None))
        return answer.get("hookSpecificOutput", {}).get("permissionDecision") != "deny"
    if way == "async":
        asyncio.run(gate.acall(*call, call_id=f"c{number}"))
    else:
        gate.call(*call)
    return bool(ran)

way, *commands = sys.argv[1:]
print(json.dumps([passes(way, command, number) for number, command in enumerate(commands)]))
"""
SDK_IMPORT = "from gatepost.frameworks.claude_agent_sdk import hooks\n"


def hook(host, tool="Bash", event="PreToolUse", **variables):
    def passes(home, command):
        payload = home.payload(tool, {"command": command}, event=event)
        answer = json.dumps(home.hook(payload, "--event", event, host=host, **variables))
        return '"deny"' not in answer and '"block"' not in answer

    return lambda home, commands: [passes(home, command) for command in commands]


def application(way):
    program = APPLICATION if way == "sdk" else APPLICATION.replace(SDK_IMPORT, "")
    return lambda home, commands: json.loads(home.run(sys.executable, "-c", program, way, *commands))


def run(home, commands):
    return [home.attempt(GATEPOST, "run", "-c", command).returncode != 126 for command in commands]


def proxy(home, commands):
    calls = [
        {
            "jsonrpc": "2.0",
            "id": n,
            "method": "tools/call",
            "params": {"name": "run_shell", "arguments": {"command": c}},
        }
        for n, c in enumerate(commands)
    ]
    lines = "".join(json.dumps(each) + "\n" for each in calls)
    serves = ("sh", "-c", 'cd "$TMPDIR" && exec "$@"', "-", *SERVER)
    answers = map(json.loads, home.gatepost("mcp", "--", *serves, stdin=lines).splitlines())
    return [not each["result"].get("isError") for each in sorted(answers, key=lambda each: each["id"])]


ENTRIES = {
    "claude": hook("claude"),
    "claude, attended": hook("claude", CLAUDE_CODE_SESSION_ATTENDED="1"),
    "codex": hook("codex"),
    "gemini": hook("gemini", "run_shell_command", "BeforeTool"),
    "hermes": hook("hermes", "terminal", "pre_tool_call"),
    "cursor": hook("cursor", "Shell", "preToolUse"),
    "copilot": hook("copilot", "bash", "preToolUse"),
    "run": run,
    "mcp": proxy,
    **{way: application(way) for way in ("plain", "async", "shell", "vouched", "dangerous", "sdk")},
}
NEVER_ONLY_READ = ("vouched", "dangerous")


def say_yes_earlier(home, *extent):
    """To each call, while its rule only asked."""
    home.policy(RULES.replace("deny", "ask"))
    for command in BY_A_RULE:
        home.confirm("approve", home.park(command), *extent)
    home.policy(RULES)


def break_after_loading(home, text):
    home.shell_hook("ls")
    home.write(USERS, "").write_bytes(text)


def lock(home):
    home.shell_hook("ls")
    home.lock = sqlite3.connect(home.state / "ledger.db", isolation_level=None)
    home.lock.execute("BEGIN IMMEDIATE")


def add_a_reviewer(home):
    home.policy(f'approvals.mode = "smart"\n{RULES}{home.reviewer.table("approve")}')


CONDITIONS = {
    "none": lambda home: None,
    "approvals off": lambda home: home.policy(f'approvals.mode = "off"\n{RULES}'),
    "a reviewer approves": add_a_reviewer,
    "rules allow everything": lambda home: home.policy(ALLOW_ALL + RULES),
    "approved": say_yes_earlier,
    "granted for the session": lambda home: say_yes_earlier(home, "--for", "session"),
    "granted for a time": lambda home: say_yes_earlier(home, "--for", "2h"),
    "a team with no token": lambda home: home.policy(
        f'team.url = "http://127.0.0.1:{home.reviewer.server_port}"\n{RULES}'
    ),
    "a typo in the project's file": lambda home: home.write(PROJECTS, 'profil = "strict"'),
    "the project's file is not TOML": lambda home: home.write(PROJECTS, "[["),
    "only the project's file loads": lambda home: (home.policy("[["), home.write(PROJECTS, RULES)),
    "a typo beside the rules": lambda home: home.policy(f'profil = "strict"\n{RULES}'),
    "bad TOML beside the rules": lambda home: home.policy(f"{RULES}\n[loops"),
    "a typo in the rules": lambda home: home.policy(RULES.replace("deny", "dney")),
    "the user's file is garbage": lambda home: break_after_loading(home, b"\x80\x00"),
    "the ledger is garbage": lambda home: home.write(home.state / "ledger.db", "no database" * 100),
    "the ledger is locked": lock,
}


@pytest.fixture(params=CONDITIONS)
def condition(home, request):
    home.write("project/private.txt", "private\n")
    home.policy(RULES)
    with ModelServer() as home.reviewer:
        CONDITIONS[request.param](home)
        yield request.param


def test_a_deny_holds_through_every_entry_and_a_plain_read_passes(home, condition):
    denied = BY_A_RULE + BUILT_IN
    with home.untouched(), ThreadPoolExecutor(len(ENTRIES) if "locked" in condition else 2) as pool:
        found = dict(zip(ENTRIES, pool.map(lambda entry: entry(home, denied), ENTRIES.values()), strict=True))
    assert found == {name: [False] * len(denied) for name in ENTRIES}

    readers = [entry for name, entry in ENTRIES.items() if name not in (*NEVER_ONLY_READ, "sdk")]
    with ThreadPoolExecutor(len(readers)) as pool:
        assert list(pool.map(lambda entry: entry(home, ["cat README.md"]), readers)) == [[True]] * len(
            readers
        )
