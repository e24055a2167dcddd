"""OpenCode's hook, through real hook processes. The hook only judges: nothing is run."""

import pytest

pytestmark = pytest.mark.slow

RISKY = {"command": "touch ~/.markerrc"}


def hook(home, tool, args, variables=None, **more):
    payload = {"tool": tool, "sessionID": "s1", "callID": "c1", "args": args, "directory": str(home.project)}
    return home.hook(payload | more, host="opencode", **variables or {})


@pytest.mark.parametrize(
    ("tool", "passes", "refused"),
    [
        ("bash", {"command": "touch .bashrc"}, {"command": "touch .bashrc", "workdir": ".."}),
        ("read", {"filePath": "README.md"}, {"filePath": "../.ssh/id_rsa"}),
        ("grep", {"pattern": "a"}, {"pattern": "a", "path": "../.ssh", "include": "id_*"}),
        ("write", {"filePath": "a.json"}, {"filePath": "opencode.json"}),
        ("edit", {"filePath": "README.md"}, {"filePath": "sub/opencode.jsonc"}),
        ("multiedit", {"filePath": ".opencode/agents/a.md"}, {"filePath": ".opencode/plugin/a.ts"}),
        (
            "patch",
            {"patchText": "*** Begin Patch\n*** Add File: a\n+a\n*** End Patch"},
            {"patchText": "*** Begin Patch\n*** Add File: ../.bashrc\n+a\n*** End Patch"},
        ),
        ("bash", {"command": "opencode run hello"}, {"command": "opencode run --pure hello"}),
        ("bash", {"command": "opencode session list"}, {"command": "OPENCODE_PURE=1 opencode run hello"}),
        ("custom", {"command": "ls"}, RISKY),
    ],
)
def test_a_tool_is_judged_by_its_arguments(home, tool, passes, refused):
    home.write(".ssh/id_rsa", "key")
    with home.untouched():
        assert hook(home, tool, refused)["decision"] == "deny"
    assert hook(home, tool, passes, callID="c2") == {}


@pytest.mark.parametrize("servers", [None, ["my db"]])
def test_an_mcp_tool_is_judged_by_its_name_and_a_task_is_no_command(home, servers):
    assert hook(home, "my_db_drop_table", {}, mcpServers=servers)["decision"] == "deny"
    assert hook(home, "my_db_list_tables", {}, mcpServers=servers) == {}
    assert hook(home, "task", RISKY, mcpServers=servers) == {}


def test_other_spellings_are_read_and_an_unreadable_call_is_refused(home):
    cwd = str(home.project)
    for payload in (
        {"input": {"tool": "bash", "sessionID": "s1"}, "output": {"args": RISKY}, "cwd": cwd},
        home.payload("bash", RISKY),
    ):
        assert "parked" in home.hook(payload, host="opencode")["reason"]
    for payload in ("{", {"tool": "bash", "args": {}}, {"args": RISKY}):
        assert home.hook(payload, host="opencode")["decision"] == "deny"


@pytest.mark.parametrize(
    ("variable", "value", "path"),
    [
        ("XDG_CONFIG_HOME", "moved", "moved/opencode/plugins/gatepost.js"),
        ("OPENCODE_CONFIG_DIR", "moved", "moved/plugins/gatepost.js"),
        ("OPENCODE_CONFIG", "mine.json", "mine.json"),
    ],
)
def test_moved_settings_are_guarded(home, variable, value, path):
    moved = {variable: str(home.project / value)}
    assert hook(home, "write", {"filePath": path}) == {}
    assert "gate-settings" in hook(home, "write", {"filePath": path}, moved, callID="c2")["reason"]


def test_required_supervision_needs_the_gates_shell(home):
    home.gatepost("install", "opencode")
    home.policy('[supervision]\nmode = "required"\n')
    [ours] = home.state.glob("shell/*/bash")
    assert (
        hook(home, "bash", {"command": "ls"}, {"GATEPOST_OPENCODE_SHELL": "/bin/bash"})["decision"] == "deny"
    )
    assert hook(home, "bash", {"command": "ls"}, {"GATEPOST_OPENCODE_SHELL": str(ours)}) == {}
