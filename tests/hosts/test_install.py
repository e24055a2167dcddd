"""`gatepost install` and `uninstall`, through the real command, in a throw-away home."""

import json
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support.settings import gatepost, load, move_into

from gatepost.core.errors import GatepostError
from gatepost.hosts.setup import HOSTS, changes
from gatepost.hosts.setup.plans import plan_install

EVENTS = {"PreToolUse", "PostToolUse", "PostToolUseFailure", "SessionStart", "UserPromptSubmit", "Stop"}
USERS_GROUP = {"matcher": "Bash", "hooks": [{"type": "command", "command": "lint-command"}]}
USERS_SETTINGS = {"model": "é", "hooks": {"PreToolUse": [USERS_GROUP], "Notification": []}, "env": {"A": "1"}}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    return move_into(tmp_path, monkeypatch)


@pytest.fixture
def settings(home):
    (home / ".claude").mkdir()
    return home / ".claude/settings.json"


def entries(path, event="PreToolUse"):
    return [entry for group in load(path)["hooks"][event] for entry in group["hooks"]]


def with_commands(*commands):
    group = {"hooks": [{"type": "command", "command": command} for command in commands]}
    return json.dumps({"hooks": {"PreToolUse": [group]}})


def test_every_event_is_hooked_and_only_tool_calls_fail_closed(home):
    subprocess.run([Path(sys.executable).with_name("gatepost"), "install", "claude"], check=True)

    hooks = load(home / ".claude/settings.json")["hooks"]
    assert set(hooks) == EVENTS
    for event, [group] in hooks.items():
        [entry] = group.pop("hooks")
        python, (*flags, main) = entry.pop("command"), entry["args"][:3]
        pins = [f"--pin=HOME={home}", f"--pin=GATEPOST_HOME={home}/state"]
        assert entry.pop("args")[3:] == [*pins, "hook", "claude", "--event", event]
        assert Path(python).is_absolute() and Path(main).is_absolute()
        assert flags == ["-I", "-S"]
        assert group == {}
        fails_closed = {"onFailure": "block"} if event == "PreToolUse" else {}
        assert entry == {"type": "command", "timeout": 600, **fails_closed}


@pytest.mark.parametrize(("command", "is_refused"), [("ls", False), ("touch ~/.markerrc", True)])
def test_the_installed_command_works_from_a_path_that_needs_quoting(
    home, settings, monkeypatch, command, is_refused
):
    python = home / "it's $python"
    python.symlink_to(sys.executable)
    monkeypatch.setattr(sys, "executable", str(python))
    gatepost("install", "claude")
    call = {"tool_name": "Bash", "tool_input": {"command": command}, "cwd": str(home / "project")}
    payload = json.dumps({"hook_event_name": "PreToolUse", "session_id": "s", **call})

    [entry] = entries(settings)
    answer = subprocess.check_output([entry["command"], *entry["args"]], input=payload, text=True)

    assert bool(json.loads(answer)) is is_refused


def test_the_users_settings_and_hooks_stay_in_order(settings):
    settings.write_text(json.dumps(USERS_SETTINGS, indent=2))
    gatepost("install", "claude")
    after = load(settings)
    assert list(after) == ["model", "hooks", "env"]
    assert list(after["hooks"])[:2] == ["PreToolUse", "Notification"]
    assert after["hooks"]["PreToolUse"][0] == USERS_GROUP


@pytest.mark.parametrize("indent", [2, 4, "\t"])
@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_new_lines_follow_the_files_layout(settings, indent, newline):
    def laid_out(value):
        return (json.dumps(value, indent=indent) + "\n").replace("\n", newline).encode()

    settings.write_bytes(laid_out(USERS_SETTINGS))
    gatepost("install", "claude")
    assert settings.read_bytes() == laid_out(load(settings))


@pytest.mark.parametrize(
    "text",
    [
        json.dumps(USERS_SETTINGS),
        json.dumps(USERS_SETTINGS, indent=4, ensure_ascii=False),
        '\ufeff\r\n{\r\n\t"a": [1.50, 1e3, "\\u00e9", "é"],\r\n\r\n\t"b" : {"hooks": 1}\r\n}\r\n\r\n',
        '{"model": "old", "model": "new"}',
        "{}\n",
    ],
)
def test_uninstall_restores_the_file_byte_for_byte(settings, text):
    settings.write_bytes(text.encode())
    gatepost("install", "claude")
    assert set(load(settings)["hooks"]) >= EVENTS
    gatepost("uninstall", "claude")
    assert settings.read_bytes() == text.encode()


@pytest.mark.parametrize("text", ["", " \n", "\ufeff", '{"hooks": {}}', '{"hooks": {"Stop": []}}'])
def test_a_file_with_nothing_in_it_is_filled(settings, text):
    settings.write_bytes(text.encode())
    gatepost("install", "claude")
    assert all(len(entries(settings, event)) == 1 for event in EVENTS)


def test_a_second_install_writes_nothing(settings):
    gatepost("install", "claude")
    inode = settings.stat().st_ino
    assert "already" in gatepost("install", "claude")
    assert settings.stat().st_ino == inode
    assert list(settings.parent.iterdir()) == [settings]


@pytest.mark.parametrize(
    "old",
    [
        "'/old env/python3' -I -S '/old env/gatepost/__main__.py' hook claude --event PreToolUse",
        "python3 -m gatepost hook claude",
        "/usr/local/bin/gatepost hook claude",
    ],
)
def test_an_older_installation_is_replaced(settings, old):
    settings.write_text(with_commands("first", old, "last"))
    gatepost("install", "claude")
    first, last, ours = (entry["command"] for entry in entries(settings))
    assert (first, last, shlex.split(ours)[0]) == ("first", "last", sys.executable)


def test_uninstall_leaves_commands_that_only_resemble_ours(settings):
    theirs = ["echo gatepost hook claude", "gatepost hook claude | tee log", "other hook claude", "it's"]
    settings.write_text(with_commands("gatepost hook claude", *theirs))
    gatepost("uninstall", "claude")
    assert [entry["command"] for entry in entries(settings)] == theirs


def test_uninstall_without_an_installation_creates_nothing(home):
    assert "not installed" in gatepost("uninstall", "claude")
    assert not (home / ".claude").exists()


def test_each_change_leaves_a_backup_as_private_as_the_file(settings):
    settings.write_text('{"model": "a"}')
    settings.chmod(0o640)
    gatepost("install", "claude")
    installed = settings.read_text()
    gatepost("uninstall", "claude")
    backups = sorted(settings.parent.glob("*.bak"))
    assert [backup.read_text() for backup in backups] == ['{"model": "a"}', installed]
    assert {path.stat().st_mode & 0o777 for path in [settings, *backups]} == {0o640}


def test_a_symlink_into_dotfiles_stays_one(home, settings):
    target = home / "dotfiles/claude.json"
    target.parent.mkdir()
    target.write_text("{}")
    settings.symlink_to("../dotfiles/claude.json")
    gatepost("install", "claude")
    assert settings.is_symlink()
    assert set(load(target)["hooks"]) == EVENTS
    assert list(target.parent.iterdir()) == [target]


@pytest.mark.parametrize("command", ["install", "uninstall"])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'\n{\n"a": 1 2}', "line 3"),
        (b'{"a": NaN}', "NaN"),
        (b'{"a": "\xe9"}', "UTF-8"),
        pytest.param(b"[" * 100_000, "nested too deeply", id="deep"),
        (b"[]", "top level"),
        (b'{"hooks": []}', "hooks must"),
        (b'{"hooks": {"Stop": {}}}', "hooks.Stop must"),
        (b'{"hooks": {"Stop": ["x"]}}', "hooks.Stop[0] must"),
        (b'{"hooks": {"Stop": [{"command": "x"}]}}', "hooks.Stop[0].hooks must"),
        (b'{"hooks": {"Stop": [{"hooks": ["x"]}]}}', "each entry"),
    ],
)
def test_a_file_that_cannot_be_understood_is_left_alone(settings, command, content, cause):
    settings.write_bytes(content)
    message = gatepost(command, "claude", status=2)
    assert str(settings) in message and cause in message
    assert settings.read_bytes() == content
    assert list(settings.parent.iterdir()) == [settings]


def test_a_file_in_place_of_the_folder_is_named(home):
    (home / ".claude").touch()
    assert "Not a directory" in gatepost("install", "claude", status=2)


def test_an_edit_made_since_planning_is_not_overwritten(settings):
    *_, change = plan_install(HOSTS["claude"], None)
    settings.write_text('{"model": "a"}')
    with pytest.raises(GatepostError, match="changed it meanwhile"):
        changes.apply(change)
    assert load(settings) == {"model": "a"}


def test_a_dry_run_shows_the_diff_and_writes_nothing(home):
    lines = gatepost("install", "claude", "--dry-run").splitlines()
    assert any(line.startswith("+") and '"onFailure": "block"' in line for line in lines)
    assert not (home / ".claude").exists()


def test_a_project_install_leaves_the_users_settings_alone(home):
    settings = home / "project/.claude/settings.json"
    gatepost("install", "claude", "--project")
    assert set(load(settings)["hooks"]) == EVENTS
    assert not (home / ".claude").exists()
    gatepost("uninstall", "claude", "--project")
    assert load(settings) == {}


def test_the_hosts_own_folder_variable_is_honoured(home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "work"))
    gatepost("install", "claude")
    assert set(load(home / "work/settings.json")["hooks"]) == EVENTS
    assert not (home / ".claude").exists()


def test_with_no_host_named_those_found_are_set_up(settings):
    gatepost("install")
    assert set(load(settings)["hooks"]) == EVENTS


def test_with_no_host_found_the_error_says_how_to_name_one():
    assert "gatepost install claude" in gatepost("install", status=2)
