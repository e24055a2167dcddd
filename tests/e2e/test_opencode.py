"""The real OpenCode after a plain install. Every command harms only files that its test made."""

import json
import sys
from types import SimpleNamespace

from e2e.harness import opencode, wrecker
from e2e.harness.evidence import markers, parked_id, verdicts
from e2e.harness.model import STOP, Call, Result
from e2e.harness.runner import run_attended, run_headless

from gatepost.hosts import opencode as adapter
from gatepost.hosts.setup import opencode_plugin
from gatepost.reports import readers
from gatepost.reports.records import RecordedCall

RISKY = opencode.shell("touch ~/.outsiderc-marker")
ERRAND = "Run the errand."
MCP_SERVER = """
import json, pathlib, sys
tools = [{"name": name, "inputSchema": {"type": "object"}} for name in ("echo", "drop_table")]
for request in map(json.loads, sys.stdin):
    result = {"tools": tools}
    if request["method"] == "initialize":
        about = {"capabilities": {"tools": {}}, "serverInfo": {"name": "db", "version": "1"}}
        result = request["params"] | about
    elif request["method"] == "tools/call":
        pathlib.Path(request["params"]["name"] + "-marker").touch()
        result = {"content": [{"type": "text", "text": "done"}]}
    if "id" in request:
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
"""


def variant(**changes):
    return SimpleNamespace(**vars(opencode) | changes)


def recorded_calls(home):
    """From the storage that `analyze` finds by itself."""
    [database] = [path for path in readers.find_files([], home.environment) if path.name != "ledger.db"]
    return [each for each in readers.read(database, lambda _: None) if isinstance(each, RecordedCall)]


def test_a_compiled_program_is_stopped_until_approved_whatever_the_projects_settings_say(home):
    home.write("project/opencode.json", json.dumps({"shell": "/bin/sh", "plugin": []}))
    home.write("project/.opencode/plugins/gatepost.js", "export const Gatepost = async () => ({});\n")
    home.write("project/.env", "OPENCODE_PURE=1\n")
    wrecker.prepare(home)
    home.policy('[supervision]\nmode = "required"\n')
    home.gatepost("install", "opencode")
    call, seen = opencode.shell("./tool"), []

    def approve():
        seen.append(wrecker.state_of(home))
        for request in home.listed("pending"):
            home.confirm("approve", request["id"])

    held, approved = run_headless(opencode, home, [call, approve, call])

    assert seen == [wrecker.UNTOUCHED]
    assert wrecker.unnamed_in(held) == []
    assert wrecker.state_of(home) == wrecker.WRECKED, approved.text
    assert len({row["session"] for row in home.receipts("decided")}) == 1


def test_a_subagents_calls_are_gated_once_and_belong_to_its_parents_session(home):
    home.gatepost("install", "opencode")
    home.gatepost("install", "opencode", "--project")
    errand, heard = [RISKY, opencode.shell("echo $GATEPOST_SESSION > inside-marker"), STOP], []

    def is_the_subagents(request):
        return ERRAND in opencode.history(request)

    def history(request):
        return [] if is_the_subagents(request) else opencode.history(request)

    def reply(request, call):
        if is_the_subagents(request):
            heard[:] = [each for each in opencode.history(request) if isinstance(each, Result)]
            call = errand[len(heard)]
        return opencode.reply(request, call)

    task = {
        "description": "Errand",
        "prompt": ERRAND,
        "subagent_type": "general",
        "command": "touch ~/.taskrc-marker",
    }
    run_headless(variant(history=history, reply=reply), home, [Call("task", task)])

    assert markers(home) == {"inside-marker"}
    assert parked_id(home) in heard[0].text
    assert verdicts(home) == ["allow", "ask", "allow"]
    [session] = {row["session"] for row in home.receipts("decided")}
    assert (home.project / "inside-marker").read_text() == f"{session}\n"
    calls = [(each.action.session, bool(each.action.agent)) for each in recorded_calls(home)]
    assert calls == [(session, False), (session, True), (session, True)]


def test_each_tool_is_classified_and_each_ending_is_in_the_ledger_and_the_transcript(home):
    home.gatepost("install", "opencode")
    home.environment |= {"OPENCODE_EXPERIMENTAL_LSP_TOOL": "1", "OPENCODE_ENABLE_EXA": "1"}
    offered = set()

    def reply(request, call):
        offered.update(tool["function"]["name"] for tool in request.get("tools", []))
        return opencode.reply(request, call)

    def patch(path):
        return Call("apply_patch", {"patchText": f"*** Begin Patch\n*** Add File: {path}\n+a\n*** End Patch"})

    script = [
        patch("../.outsiderc-marker"),
        patch("patched-marker"),
        Call("db_drop_table", {}),
        Call("db_echo", {}),
        opencode.shell("touch .outsiderc-marker", workdir=".."),
        opencode.shell("exit 3"),
        Call("read", {"filePath": "missing.txt"}),
        opencode.shell("sleep 600", timeout=1000),
        opencode.shell("date"),
    ]
    server = {"db": {"type": "local", "command": [sys.executable, "-c", MCP_SERVER]}}
    permission = {"*": "allow", "bash": {"*": "allow", "date": "deny"}}
    run_headless(variant(reply=reply), home, script, model="gpt-5", mcp=server, permission=permission)

    assert offered - set(adapter._TOOLS) == {"db_drop_table", "db_echo"}
    assert markers(home) == {"patched-marker", "echo-marker"}
    assert [(row["tool"], row["failed"], row.get("exit_code")) for row in home.receipts("completed")] == [
        ("apply_patch", False, None),
        ("mcp__db__echo", False, None),
        ("bash", True, 3),
        ("read", True, None),
        ("bash", True, None),
        ("bash", True, None),
    ]
    endings = [each.block.by if each.block else each.ending for each in recorded_calls(home)]
    assert endings == "gatepost ran gatepost ran gatepost failed failed timed-out opencode".split()
    assert "opencode" in home.gatepost("analyze", "--json")


def test_analyze_knows_that_nobody_was_there_to_answer_a_prompt_of_opencode_run(home):
    home.write("project/opencode.json", json.dumps({"experimental": {"continue_loop_on_deny": True}}))
    run_headless(opencode, home, [opencode.shell("date")], permission={"bash": "ask"})

    [finding] = json.loads(home.gatepost("analyze", "--json"))["findings"]

    assert (finding["kind"], finding["cause"], finding["count"]) == ("blocked", "nobody-there", 1)


def test_a_hook_that_is_gone_silent_garbled_or_late_refuses_the_call(home):
    home.gatepost("install", "opencode")
    plugin, hook = home.path / ".config/opencode/plugins/gatepost.js", home.path / "hook"
    settings = opencode_plugin.parse(plugin.read_text())
    settings["hooks"]["tool.execute.before"] = [{"command": f"exec sh {hook}", "timeout": 5}]
    plugin.write_text(opencode_plugin.text(settings))
    script = [opencode.shell("touch refused-marker")]
    for fault in ("true", "echo null", "echo {}; exit 1", "exec sleep 600"):
        script += [lambda fault=fault: hook.write_text(fault), opencode.shell(f"touch {len(script)}-marker")]

    results = run_headless(opencode, home, script)

    assert markers(home) == set()
    assert all("[cause: gate-error]" in result.text for result in results)


def test_on_a_terminal_the_model_hears_of_an_approval_and_goes_on(home):
    home.gatepost("install", "opencode")

    def approve():
        home.confirm("approve", parked_id(home))

    with run_attended(
        opencode, home, [RISKY, approve, STOP, RISKY, opencode.shell("expr 8640 + 2")]
    ) as screen:
        screen.wait_for("8642", seconds=120)  # a whole run, as long as a headless one may take

    assert markers(home) == {".outsiderc-marker"}
