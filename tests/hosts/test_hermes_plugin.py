"""The installed plugin, in a Python that has neither Hermes nor Gatepost. tests/e2e has the real Hermes."""

import json
import shlex
import shutil
import sys

import pytest
from support.settings import gatepost, move_into, write

from gatepost.hosts.doctor import probes, supervision
from gatepost.hosts.setup import yaml_text

CALL = """
import json, sys, types
sys.path.insert(0, sys.argv[1])
import gatepost
hooks = {}
add = hooks.__setitem__
gatepost.register(types.SimpleNamespace(register_hook=add, register_middleware=add))
call = {"session_id": "s", "task_id": "t", "tool_call_id": "c", **json.load(sys.stdin)}
answer = hooks["pre_tool_call"](**call)
print(json.dumps([answer, hooks["tool_execution"](next_call=lambda _: "ran", **call)]))
"""
OLD_HOOKS = "hooks:\n  pre_tool_call:\n  - command: lint\n  - command: gatepost hook hermes\n"


@pytest.fixture
def plugin(home):
    home.gatepost("install", "hermes")
    return home.path / ".hermes/plugins/gatepost"


@pytest.fixture
def config(tmp_path, monkeypatch):
    monkeypatch.setattr(probes, "check", lambda *_: [])
    monkeypatch.setattr(supervision, "check", lambda *_: [])
    return move_into(tmp_path, monkeypatch) / ".hermes/config.yaml"


def refusal(home, tool="terminal", **arguments):
    """None if the call runs. A refusal must also hold where another plugin's answer has outranked ours."""
    call = json.dumps({"tool_name": tool, "args": arguments})
    output = home.run(sys.executable, "-I", "-S", "-B", "-c", CALL, home.path / ".hermes/plugins", stdin=call)
    answer, result = json.loads(output)
    if answer is None:
        assert result == "ran"
        return None
    assert answer["action"] == "block" and json.loads(result) == {"error": answer["message"]}
    return answer["message"]


@pytest.mark.slow
def test_where_the_directory_cannot_be_told_only_a_change_to_a_relative_path_asks(home, plugin):
    assert refusal(home, command="ls; cat README.md") is None
    assert refusal(home, "write_file", path=str(home.project / "README.md")) is None
    assert "request" in refusal(home, command="echo new > README.md")
    assert "request" in refusal(home, "write_file", path="README.md")
    assert "request" in refusal(home, "process", action="submit", data="rm README.md")
    assert refusal(home, "process", action="submit", data="y") is None


@pytest.mark.slow
def test_approve_does_not_run_a_command_whose_directory_is_unknown(home, plugin):
    before = (home.project / "README.md").read_text()
    assert refusal(home, command="echo new > README.md")
    [request] = home.listed("pending")
    with home.on_terminal("approve", request["id"], "--run") as run:
        assert run.finish() != 0
        assert "could not tell" in run.screen
    assert (home.project / "README.md").read_text() == before


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo broken >&2; exit 3", "status 3: broken"),
        ("true", "not a JSON object"),
        (r"printf '\377{}'", "not a JSON object"),
        ("""echo '{"action": "block"}'""", "neither a pass nor a block"),
        ("exec sleep 60", "timed out"),
    ],
)
def test_a_gate_that_fails_blocks_the_call(home, plugin, script, cause):
    hooks = {"pre_tool_call": shlex.join(["/bin/sh", "-c", script])}
    commands = {"hooks": hooks, "supervisor": [], "timeout": 0.1 if "sleep" in script else 60}
    write(plugin / "commands.json", commands)
    assert cause in refusal(home, command="pwd")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["commands.json", "directories.py", "supervision.py"])
def test_a_plugin_that_has_lost_a_file_blocks_the_call(home, plugin, name):
    (plugin / name).unlink()
    assert name.partition(".")[0] in refusal(home, command="pwd")


@pytest.mark.slow
def test_a_lone_surrogate_is_named_and_other_text_passes(home, plugin):
    assert r"lone surrogate, '\udc80'" in refusal(home, command="pwd # \udc80")
    assert refusal(home, command="pwd # é 😀") is None


@pytest.mark.slow
def test_required_supervision_refuses_a_command_that_the_plugin_cannot_supervise(home, plugin):
    home.policy('[supervision]\nmode = "required"\n')
    assert "requires supervision" in refusal(home, command="pwd")


@pytest.mark.parametrize(
    "command",
    [
        "echo >> ~/.hermes/plugins/gatepost/__init__.py",
        "rm -r ~/.hermes/profiles/work/plugins",
        "echo 'name: gatepost' > ~/.hermes/plugins/later/plugin.yaml",
        "touch ~/project/moved/plugins/gatepost/commands.json",
        "hermes plugins disable gatepost",
        "hermes -p work plugins remove gatepost",
        "hermes config set plugins.enabled []",
    ],
)
def test_an_agents_change_to_the_plugin_or_its_enablement_asks(home, command):
    home.environment["HERMES_HOME"] = str(home.project / "moved")
    assert "gate-settings" in {reason.rule for reason in home.decide(command).reasons}
    assert home.decide("hermes plugins list; cat ~/.hermes/plugins/gatepost/plugin.yaml").verdict == "allow"


def test_a_reinstall_replaces_the_shell_hooks_and_uninstall_removes_both(config):
    write(config, OLD_HOOKS)
    assert "do not run in the TUI" in gatepost("doctor", status=1)
    gatepost("install", "hermes")
    users = {"hooks": {"pre_tool_call": [{"command": "lint"}]}}
    assert yaml_text.parse(config.read_text()) == users | {"plugins": {"enabled": ["gatepost"]}}
    gatepost("doctor")

    write(config, OLD_HOOKS + "plugins:\n  enabled: [gatepost]\n")
    assert "judged twice" in gatepost("doctor", status=1)
    gatepost("uninstall", "hermes")
    assert yaml_text.parse(config.read_text()) == users
    assert not list(config.parent.glob("plugins/gatepost/*"))


def test_a_missing_or_disabled_plugin_is_red_until_it_is_installed_again(config):
    gatepost("install", "hermes")
    shutil.rmtree(config.parent / "plugins")
    write(config, "plugins:\n  enabled: [gatepost]\n  disabled: [gatepost]\n")
    output = gatepost("doctor", status=1)
    assert "is missing" in output and "not enabled" in output
    gatepost("install", "hermes")
    gatepost("doctor")


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("plugins/gatepost.old/plugin.yaml", "name: gatepost\n", "also named"),
        (".env", "A=1\nexport HERMES_SAFE_MODE='true'\n", "turns plugins off"),
    ],
)
def test_a_file_that_keeps_the_plugin_from_loading_is_red(config, name, text, cause):
    gatepost("install", "hermes")
    write(config.parent / name, text)
    assert cause in gatepost("doctor", status=1)
