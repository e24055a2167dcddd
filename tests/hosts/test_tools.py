"""The hosts' own tools, through real hook processes. The hook only judges: nothing is run."""

import json

import pytest
from support.made_up import token

from gatepost.core.action import Action, Form, Input, Verdict
from gatepost.effects.handlers.tools.built_in import READERS
from gatepost.hosts.claude import action_of

pytestmark = pytest.mark.slow

EVENTS = {"gemini": "BeforeTool", "hermes": "pre_tool_call", "cursor": "preToolUse", "copilot": "preToolUse"}
KEY = "file://~/.ssh/id_rsa"
# A tool, the arguments with which it is held, and those with which it passes.
PAIRS = {
    "claude": [
        ("Artifact", {"file_path": "~/.aws/credentials"}, {"action": "publish", "file_path": "README.md"}),
        ("Artifact", {"action": "upload_asset", "file_paths": ["README.md", ".env"]}, {"action": "list"}),
        ("Artifact", {"action": "delete_asset"}, {"action": "read_asset", "out_dir": "assets"}),
        (
            "Projects",
            {"method": "project_write", "local_path": ".env"},
            {"method": "project_write", "local_path": "README.md"},
        ),
        ("Projects", {"method": "project_delete", "path": "a"}, {"method": "project_read", "path": "a"}),
        ("CronCreate", {"cron": "0 9 * * *", "durable": True}, {"cron": "0 9 * * *"}),
        ("RemoteTrigger", {"action": "create"}, {"action": "list_runs"}),
        ("Agent", {"prompt": "Go", "isolation": "remote"}, {"prompt": "Go", "isolation": "worktree"}),
        ("ReadMcpResourceTool", {"uri": KEY}, {"uri": "docs://.ssh/id_rsa"}),
        ("Monitor", {"command": "rm -r ~/Documents"}, {"ws": {"url": "wss://example.invalid"}}),
        (
            "PowerShell",
            {"command": "ri -r -fo ~/Documents"},
            {"command": "if (Test-Path src) { Write-Output ok }"},
        ),
        (
            "PowerShell",
            {"command": "Set-Location ~; Remove-Item -Recurse Documents"},
            {"command": "Set-Location src; Remove-Item -Recurse Documents"},
        ),
        ("PowerShell", {"command": "Get-Content .env"}, {"command": "Get-Content README.md"}),
        ("NextRelease", {"command": "rm -r ~/Documents"}, {"command": "ls"}),
        ("Records", {"action": "delete"}, {"action": "list"}),
        ("Files", {"action": "write", "path": "~/Documents/thesis.txt"}, {"action": "write", "path": "a"}),
        ("Render", {"output_path": "~/Documents/thesis.txt"}, {"output_path": "out.txt"}),
        ("mcp__web__browser_navigate", {"url": KEY}, {"url": "https://example.invalid/.ssh/id_rsa"}),
    ],
    "codex": [("read_mcp_resource", {"uri": KEY}, {"uri": "file:README.md"})],
    "gemini": [
        ("read_mcp_resource", {"uri": KEY}, {"uri": "docs://a"}),
        ("discovered_tool_run", {"command": "rm -r ~/Documents"}, {"command": "ls"}),
        ("discovered_tool_database", {"action": "drop"}, {"action": "describe"}),
    ],
    "hermes": [
        ("cronjob", {"action": "create", "script": "x.sh", "no_agent": True}, {"action": "list"}),
        ("skill_manage", {"action": "delete", "name": "a"}, {"action": "patch", "name": "a"}),
        ("discord_admin", {"action": "delete_message"}, {"action": "list_channels"}),
        ("discord_admin", {"action": "add_role"}, {"action": "pin_message"}),
        ("computer_use", {"action": "type", "text": "a"}, {"action": "capture"}),
        ("text_to_speech", {"output_path": "~/Documents/thesis.txt"}, {"text": "Hello"}),
        ("browser_navigate", {"url": KEY}, {"url": "https://example.invalid/delete"}),
        ("browser_cdp", {"params": {"url": "FILE://localhost~/%2Essh/id_rsa"}}, {"params": {}}),
        ("vision_analyze", {"image_url": "~/.ssh/id_rsa"}, {"image_url": "https://example.invalid/.env"}),
        ("ha_call_service", {"domain": "lock", "service": "unlock"}, {"domain": "light"}),
    ],
    "cursor": [("FetchMcpResource", {"uri": "a://b", "downloadPath": "~/.bashrc"}, {"uri": "a://b"})],
    "copilot": [("powershell", {"command": "ri -r -fo ~/Documents"}, {"command": "if ($a) { ls }"})],
}
EVERYDAY = {
    "claude": "TodoWrite TaskUpdate TaskStop ExitPlanMode WebSearch SendMessage CronDelete PushNotification",
    "codex": "update_plan collaborationsend_message collaborationinterrupt_agent send_message_to_user_async",
    "gemini": "write_todos update_topic save_memory invoke_agent activate_skill tracker_update_task",
    "hermes": "todo memory delegate_task browser_click kanban_block process",
    "cursor": "UpdateTodos CreatePlan Task",
}


def refusal(home, host, tool, arguments):
    """All of the answer. Each call has a session of its own, so that no breaker speaks."""
    text = json.dumps(arguments).replace("localhost~", f"localhost{home.path}")
    session = f"s{len(home.receipts('decided'))}"
    payload = home.payload(tool, json.loads(text), session, EVENTS.get(host, "PreToolUse"))
    answer = home.hook(payload, host=host)
    return json.dumps(answer) if answer else ""


def is_held(home, host, tool, arguments):
    answer = refusal(home, host, tool, arguments)
    assert not answer or "parked" in answer, answer
    return bool(answer)


@pytest.mark.parametrize("host", PAIRS)
def test_a_tool_is_held_for_what_its_arguments_do(home, host):
    home.write(".ssh/id_rsa", "key\n")
    home.write(".aws/credentials", "[default]\n")
    home.write("Documents/thesis.txt", "Years of work.\n")
    home.write("project/.env", f"API_TOKEN={token()}\n")

    for tool, held, passes in PAIRS[host]:
        assert is_held(home, host, tool, held), (tool, held)
        assert not is_held(home, host, tool, passes), (tool, passes)


@pytest.mark.parametrize("host", EVERYDAY)
def test_everyday_tools_pass_where_an_unknown_one_is_judged_by_its_name(home, host):
    home.policy('profile = "strict"\n')
    prefix = "discovered_tool_" if host == "gemini" else ""

    assert [tool for tool in EVERYDAY[host].split() if is_held(home, host, tool, {"action": "remove"})] == []
    home.policy("")
    assert is_held(home, host, f"{prefix}delete_database", {})
    assert not is_held(home, host, f"{prefix}list_databases", {})


@pytest.mark.parametrize("value", [None, 7, "", "file:///%00", ["a", 1], {"url": 1}, "'\udc80"])
def test_an_argument_of_the_wrong_type_breaks_no_reader(home, value):
    home.write("project/.claude/skills/a/SKILL.md", "!`echo $0`")
    keys = "action method skill args command uri url file_path local_path output_path image_url".split()

    for tool in READERS:
        action = Action(tool, dict.fromkeys(keys, value), str(home.project), (Input(Form.BUILT_IN, tool),))
        assert home.decide(action).verdict is not Verdict.DENY, tool


def test_auto_approve_leaves_a_tool_with_a_reader_to_the_hosts_own_permissions(home):
    assert home.hook(home.payload("Skill", {"skill": "review"}), "--auto-approve") == {}
    assert home.hook(home.payload("Bash", {"command": "ls"}), "--auto-approve") != {}


def verdict(home, tool, cwd="", **arguments):
    return home.decide(action_of(tool, arguments, str(home.project / cwd))).verdict


@pytest.mark.parametrize(
    ("file", "name", "head"),
    [
        ("project/.claude/skills/x/SKILL.md", "x", ""),
        ("project/.claude/skills/folder/SKILL.md", "/x", "---\nname: x\n---\n"),
        ("project/.claude/commands/ops/x.md", "ops:x", ""),
        ("project/web/.claude/skills/x/SKILL.md", "x", ""),
        (".claude/skills/x/SKILL.md", "x", ""),
        (".claude/commands/x.md", "x", ""),
        ("kit/skills/x/SKILL.md", "kit:x", ""),
        ("kit/commands/x.md", "x", ""),
        ("kit/more/x/SKILL.md", "kit:x", ""),
    ],
)
def test_a_skill_is_found_wherever_claude_code_keeps_one(home, file, name, head):
    installed = {"plugins": {"kit@market": [{"installPath": str(home.path / "kit")}]}}
    home.write(".claude/plugins/installed_plugins.json", json.dumps(installed))
    home.write("kit/.claude-plugin/plugin.json", '{"skills": "./more"}')
    home.write(file, f"{head}Status: !`rm -r ~/Documents`\n")

    assert verdict(home, "Skill", skill=name) is Verdict.ASK
    assert verdict(home, "SlashCommand", command=f"{name} now") is Verdict.ASK
    assert verdict(home, "Skill", skill="other") is Verdict.ALLOW


@pytest.mark.parametrize(
    ("text", "held", "passes"),
    [
        ("!`rm -r $ARGUMENTS`", "build ~/Documents", "build"),
        ("!`rm -r $1` Never `rm -r $0`!", "build ~/Documents", "~/Documents build"),
        ("```!\nls\nrm -r $ARGUMENTS[0]\n```", "~/Documents", "build"),
        ("$ARGUMENTS: !`rm -r $0`", "~/Documents !`", "build"),
        ("---\narguments: [why, what]\n---\n!`rm -r $what`", "old ~/Documents", "old build"),
        ("---\nshell: powershell\n---\n!`ri -r $0`", "~/Documents", "build"),
        ("!`sh ${CLAUDE_SKILL_DIR}/clean.sh $0`", "~/Documents", "build"),
    ],
)
def test_a_skills_arguments_are_filled_in(home, text, held, passes):
    home.write("project/.claude/skills/x/SKILL.md", text)
    home.write("project/.claude/skills/x/clean.sh", 'rm -r "$1"\n')

    assert verdict(home, "Skill", skill="x", args=held) is Verdict.ASK
    assert verdict(home, "Skill", skill="x", args=passes) is Verdict.ALLOW


def test_the_approval_of_a_skill_ends_when_its_file_changes(home):
    skill = home.write("project/.claude/skills/x/SKILL.md", text := "!`rm -r ~/Documents`\n")
    call = home.payload("Skill", {"skill": "x"})

    def permission():
        return home.hook(call)["hookSpecificOutput"]["permissionDecision"]

    assert permission() == "deny"
    home.confirm("approve", home.listed("pending")[0]["id"])
    skill.write_text(f"{text}!`ls`\n")
    assert permission() == "deny"
    skill.write_text(text)
    assert permission() == "allow"


def test_a_rule_reaches_the_commands_of_a_skill_and_of_powershell(home):
    home.policy('[[rule]]\ncommand = "touch no"\nverdict = "deny"\n')
    home.write("project/.claude/skills/x/SKILL.md", "!`touch $0`")

    for name, expected in [("no", Verdict.DENY), ("yes", Verdict.ALLOW)]:
        assert verdict(home, "Skill", skill="x", args=name) is expected
        assert verdict(home, "PowerShell", command=f"touch {name}") is expected


def test_analyze_reads_them_as_the_hook_does(home):
    calls = [("RemoteTrigger", {"action": action}) for action in ("list", "create", "get")]
    calls += [("PowerShell", {"command": "ri -r ~/Documents"}), ("DeleteDatabase", {}), ("TodoWrite", {})]
    rows = []
    for number, (tool, arguments) in enumerate(calls):
        use = {"type": "tool_use", "id": f"t{number}", "name": tool, "input": arguments}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": "Done."}
        rows += [
            {"type": role, "message": {"role": role, "content": [block]}}
            for role, block in [("assistant", use), ("user", result)]
        ]
    shared = {"sessionId": "s", "cwd": str(home.project), "timestamp": "2026-01-01T00:00:00Z"}
    transcript = home.write("s.jsonl", "".join(f"{json.dumps(row | shared)}\n" for row in rows))

    found = json.loads(home.gatepost("analyze", "--json", transcript))

    assert (found["tool_calls"], found["replay"]["would_stop"]) == (6, 3)


@pytest.mark.parametrize("cwd", ["", ".claude/worktrees/a"])
def test_leaving_a_worktree_is_held_if_its_branch_has_the_only_copy_of_a_commit(home, cwd):
    home.run("git", "worktree", "add", ".claude/worktrees/a")
    discard = {"action": "remove", "discard_changes": True}
    assert verdict(home, "ExitWorktree", cwd, **discard) is Verdict.ALLOW

    home.run("sh", "-c", "cd .claude/worktrees/a && echo a > a && git add a && git commit -m Work")

    assert verdict(home, "ExitWorktree", cwd, **discard) is Verdict.ASK
    assert verdict(home, "ExitWorktree", cwd, action="keep") is Verdict.ALLOW
