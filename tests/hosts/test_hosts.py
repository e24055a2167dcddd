"""Every host's contract, through real hook processes. The hook only judges: nothing is run."""

import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from gatepost.hosts.payloads import PayloadError, directory_at

PAYLOADS = Path(__file__).with_name("payloads")
PRE_TOOL = ("PreToolUse", "BeforeTool", "pre_tool_call")
RISKY = "touch ~/.markerrc"
PATCH = "*** Begin Patch\n*** Add File: a.txt\n+one\n*** Add File: ../.markerrc\n+two\n*** End Patch"

pytestmark = pytest.mark.slow


def captured(home, name, **changes):
    text = (PAYLOADS / f"{name}.json").read_text().replace("/home/dev", str(home.path))
    return json.loads(text) | changes


def shell(home, host, command):
    arguments = {"command": command}
    if host == "cursor":
        call = {"hook_event_name": "preToolUse", "tool_name": "Shell", "tool_input": arguments}
        return {**call, "conversation_id": "c", "cursor_version": "2", "workspace_roots": [str(home.project)]}
    if host == "copilot":
        call = {"toolName": "bash", "toolArgs": json.dumps(arguments)}
        return {**call, "sessionId": "c", "timestamp": 1, "cwd": str(home.project)}
    event = {"gemini": "BeforeTool", "hermes": "pre_tool_call"}.get(host, "PreToolUse")
    return captured(home, f"{host}/{event}", tool_input=arguments)


def denial(host, answer):
    """The reason, if the answer is exactly this host's deny."""
    match host, answer:
        case "claude" | "codex", {"hookSpecificOutput": {"permissionDecision": "deny", **rest}, **more} if (
            not more
        ):
            return rest["permissionDecisionReason"]
        case "gemini", {"decision": "deny", "reason": reason}:
            return reason
        case "hermes", {"action": "block", "message": reason}:
            return reason
        case "cursor", {"permission": "deny", "agent_message": reason}:
            return reason
        case "copilot", {"permissionDecision": "deny", "permissionDecisionReason": reason}:
            return reason
    return ""


def approve_pending(home):
    [request] = home.listed("pending")
    home.confirm("approve", request["id"])


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "hermes"])
def test_every_captured_payload_passes_and_each_call_has_one_decision(home, host):
    names = [f"{host}/{path.stem}" for path in sorted((PAYLOADS / host).glob("*.json"))]
    payloads = {name: captured(home, name) for name in names}
    answers = {name: home.hook(payload, host=host) for name, payload in payloads.items()}
    assert answers == {name: {} for name in names}
    assert len(home.receipts("decided")) == sum(
        each["hook_event_name"] in PRE_TOOL for each in payloads.values()
    )


@pytest.mark.parametrize(
    ("name", "failed"),
    [
        ("claude/PostToolUseFailure", [True]),
        ("claude/PostToolUse", [False]),
        ("codex/PostToolUse.failed", [None]),
        ("gemini/AfterTool.failed", [True]),
        ("gemini/AfterTool.error", [True]),
        ("gemini/AfterTool", [False]),
        ("hermes/post_tool_call.failed", [True]),
        ("hermes/post_tool_call", [False]),
        ("hermes/post_tool_call.blocked", []),
    ],
)
def test_a_result_is_read_wherever_the_host_reports_one(home, name, failed):
    home.hook(captured(home, name), host=name.partition("/")[0])
    assert [row["failed"] for row in home.receipts("completed")] == failed


@pytest.mark.parametrize(
    ("host", "allow"),
    [
        ("codex", {}),
        ("gemini", {"decision": "allow"}),
        ("hermes", {}),
        ("cursor", {"permission": "allow"}),
        ("copilot", {}),
    ],
)
def test_a_host_that_cannot_ask_parks_and_passes_the_call_once_approved(home, host, allow):
    def answer(command):
        return home.hook(shell(home, host, command), host=host, CLAUDE_CODE_SESSION_ATTENDED="1")

    assert answer("ls") == {}
    with home.untouched():
        assert "parked" in denial(host, answer(RISKY))
    approve_pending(home)
    approved = answer(RISKY)
    assert {key: value for key, value in approved.items() if not value.startswith("gatepost:")} == allow
    assert denial(host, answer(RISKY))
    assert denial(host, home.hook("{", host=host)).startswith("gatepost:")


@pytest.mark.parametrize(
    ("name", "tool", "arguments"),
    [
        ("codex/PreToolUse", "apply_patch", {"command": PATCH}),
        ("codex/PreToolUse", "Bash", {"command": "bash"}),
        ("codex/PreToolUse", "Bash", {"command": "env python3"}),
        ("codex/PreToolUse", "Bash", {"command": "echo 'hooks = false' >> .codex/config.toml"}),
        ("codex/PreToolUse", "mcp__db__drop_table", None),
        ("codex/PreToolUse", "shell", {"command": ["bash", "-c", RISKY]}),
        ("gemini/BeforeTool", "run_shell_command", {"command": "touch .bashrc", "dir_path": ".."}),
        ("gemini/BeforeTool", "write_file", {"file_path": ".gemini/settings.json", "content": ""}),
        ("gemini/BeforeTool", "read_many_files", {"include": ["README.md", "../.ssh/*"]}),
        ("gemini/BeforeTool", "read_many_files", {"include": "../.ssh/id_rsa"}),
        (
            "gemini/BeforeTool",
            "run_shell_command",
            {"command": "touch .bashrc", "dir_path": "", "directory": ".."},
        ),
        ("gemini/BeforeTool", "mcp_db_drop_table", {}),
        ("hermes/pre_tool_call", "terminal", {"command": "touch a", "workdir": "/etc"}),
        ("hermes/pre_tool_call", "patch", {"mode": "patch", "patch": PATCH}),
        ("hermes/pre_tool_call", "write_file", {"path": "~/.hermes/profiles/work/config.yaml"}),
        ("hermes/pre_tool_call", "execute_code", {"code": "open('../.markerrc', 'w')"}),
        ("hermes/pre_tool_call", "process", {"action": "submit", "data": RISKY}),
    ],
)
def test_each_hosts_tools_are_read(home, name, tool, arguments):
    host = name.partition("/")[0]
    reason = denial(host, home.hook(captured(home, name, tool_name=tool, tool_input=arguments), host=host))
    assert "parked" in reason


@pytest.mark.parametrize(
    ("host", "tool", "arguments"),
    [
        ("claude", "SlashCommand", {"command": "/review what's new"}),
        ("codex", "mcp__db__list_tables", None),
        ("hermes", "browser_back", None),
        ("copilot", "str_replace_editor", {"command": "view", "path": "/etc/hosts"}),
    ],
)
def test_a_harmless_tool_passes_whatever_its_arguments_look_like(home, host, tool, arguments):
    assert home.hook(home.payload(tool, arguments, event=None), host=host) == {}


@pytest.mark.parametrize(
    "command", ["echo ls | bash", "python3 -c 'print(1)'", "cat README.md", "psql -c 'select 1'"]
)
def test_under_codex_what_takes_no_typing_passes(home, command):
    assert home.hook(shell(home, "codex", command), host="codex") == {}


def test_a_directory_that_cannot_exist_is_a_fault_of_the_payload():
    with pytest.raises(PayloadError, match="cwd"):
        directory_at({"cwd": "~\0"})


def test_a_patch_through_codexs_shell_spends_one_approval(home):
    outer = shell(home, "codex", f"apply_patch <<'EOF'\n{PATCH}\nEOF") | {"tool_use_id": "call_6"}
    inner = captured(home, "codex/PreToolUse.apply_patch_via_shell", tool_input={"command": PATCH})
    inner["session_id"] = outer["session_id"]
    assert home.hook(outer, host="codex")
    approve_pending(home)
    assert [home.hook(each, host="codex") for each in (outer, inner)] == [{}, {}]
    assert denial("codex", home.hook(inner, host="codex"))


def test_hermes_nested_calls_belong_to_their_session_and_share_only_what_was_approved(home):
    code = f"from hermes_tools import terminal\nterminal({RISKY!r})"
    outer = captured(home, "hermes/pre_tool_call.execute_code", tool_input={"code": code})

    def nested(command):
        return home.hook(
            captured(home, "hermes/pre_tool_call.nested", tool_input={"command": command}), host="hermes"
        )

    assert home.hook(outer, host="hermes")
    approve_pending(home)
    assert (home.hook(outer, host="hermes"), nested(RISKY)) == ({}, {})
    assert denial("hermes", nested("touch ~/.anotherrc"))
    assert {row["session"] for row in home.receipts("decided")} == {outer["session_id"]}


def test_hermes_hears_of_an_answer_at_an_event_that_can_carry_it(home):
    home.hook(shell(home, "hermes", RISKY), host="hermes")
    approve_pending(home)
    assert home.hook(captured(home, "hermes/post_tool_call"), host="hermes") == {}
    assert RISKY in home.hook(captured(home, "hermes/pre_llm_call"), host="hermes")["context"]


@pytest.mark.parametrize("host", ["cursor", "copilot"])
def test_through_claudes_hook_too_a_call_is_counted_and_approved_once(home, host):
    def both(command):
        payload = shell(home, host, command)
        hooks = [(host, "preToolUse"), ("claude", "PreToolUse")]
        with ThreadPoolExecutor() as pool:
            answers = pool.map(lambda hook: home.hook(payload, "--event", hook[1], host=hook[0]), hooks)
        return [bool(denial(host, answer)) for answer in answers]

    assert both("ls") == [False, False]
    assert both(RISKY) == [True, True]
    approve_pending(home)
    assert both(RISKY) == [False, False]
    assert both(RISKY) == [True, True]
    assert [row["host"] for row in home.receipts("decided")] == [host] * 4


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("pytest -q", "allow"),
        ("cat README.md", "allow"),
        ("some-tool", None),
        ("git push origin a", None),
        (RISKY, "deny"),
    ],
)
def test_auto_approve_vouches_only_for_what_is_known_to_be_harmless(home, command, expected):
    answer = home.hook(shell(home, "claude", command), "--event", "PreToolUse", "--auto-approve")
    assert answer.get("hookSpecificOutput", {}).get("permissionDecision") == expected
