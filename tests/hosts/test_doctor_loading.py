"""`install` and `doctor` notice what makes Copilot or Cursor skip the hooks without a word."""

import json

import pytest
from support.settings import gatepost, load, move_into, write

from gatepost.hosts.doctor import probes, switches
from gatepost.hosts.setup import HOSTS


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    monkeypatch.setattr(probes, "check", lambda *_: [])
    monkeypatch.delenv("GITHUB_COPILOT_PROMPT_MODE_REPO_HOOKS", raising=False)
    return move_into(tmp_path, monkeypatch)


def installed(host):
    gatepost("install", host)
    gatepost("doctor", host)
    return HOSTS[host].files(None)[0]


@pytest.mark.parametrize(
    ("host", "change", "cause"),
    [
        ("copilot", lambda file: file.update(version=2), "version is not 1"),
        ("copilot", lambda file: file["hooks"].update(sessionEnd=3), "hooks.sessionEnd is not a list"),
        ("copilot", lambda file: file["hooks"]["preToolUse"][0].update(matcher=""), "an empty matcher"),
        ("copilot", lambda file: file["hooks"]["preToolUse"][0].update(type="http"), "a type other than"),
        ("cursor", lambda file: file.pop("version"), "no version"),
        ("cursor", lambda file: file["hooks"].update(afterFileEdit={}), "afterFileEdit is not a list"),
        ("cursor", lambda file: file["hooks"].update(afterFileEdit=["fmt"]), "[0] has no command"),
        ("cursor", lambda file: file["hooks"]["stop"].append({"type": "http"}), "[1] has an unknown type"),
        ("cursor", lambda file: file["hooks"]["stop"][0].update(timeout="5"), "timeout of the wrong type"),
    ],
)
def test_a_file_or_entry_that_the_host_drops_is_red(host, change, cause):
    settings = load(path := installed(host))
    change(settings)
    write(path, settings)

    assert cause in " ".join(gatepost("doctor", host, status=1).split())


@pytest.mark.parametrize(
    ("host", "hooks"),
    [
        ("copilot", {"_comment": "Ours", "sessionEnd": [{}]}),
        (
            "cursor",
            {"afterFileEdit": [{"command": "fmt", "timeout": 5}, {"type": "prompt", "prompt": "Safe?"}]},
        ),
    ],
)
def test_what_the_host_accepts_is_green(host, hooks):
    write(HOSTS[host].files(None)[0], {"version": 1, "hooks": hooks})

    assert "ignore" not in gatepost("install", host) + gatepost("doctor", host)


def test_install_warns_of_anothers_malformed_entry(home):
    write(home / ".cursor/hooks.json", {"version": 1, "hooks": {"afterFileEdit": [{"cmd": "fmt"}]}})

    assert "hooks.afterFileEdit[0] has no command" in gatepost("install", "cursor")


@pytest.mark.parametrize(("host", "is_ignored"), [("cursor", True), ("copilot", False)])
def test_only_cursor_ignores_a_symlink(home, host, is_ignored):
    path = installed(host)
    path.symlink_to(path.rename(home / "dotfiles.json"))

    assert ("is a symlink" in gatepost("install", host)) is is_ignored
    gatepost("doctor", host, status=int(is_ignored))


def test_a_byte_order_mark_in_copilots_file_is_red():
    path = installed("copilot")
    write(path, "\ufeff" + path.read_text())

    assert "BOM" in gatepost("doctor", "copilot", status=1)


@pytest.mark.parametrize(
    ("folder", "status"), [("project", 0), (".", 0), ("link", 0), ("project/a", 1), ("pro", 1)]
)
def test_copilot_trusts_a_folder_and_those_below_it(home, folder, status):
    (home / "link").symlink_to("project")
    config = json.dumps({"trustedFolders": [None, "", str(home / folder)]})
    write(home / ".copilot/config.json", f"// This file is managed automatically.\n{config}")

    assert ("does not trust" in gatepost("install", "copilot", "--project")) is bool(status)
    gatepost("doctor", "copilot", status=status)


@pytest.mark.parametrize(("value", "status"), [("true", 0), ("1", 1)])
def test_only_the_exact_variable_trusts_every_folder(monkeypatch, value, status):
    gatepost("install", "copilot", "--project")
    monkeypatch.setenv("COPILOT_ALLOW_ALL", value)

    gatepost("doctor", "copilot", status=status)


@pytest.mark.parametrize(
    ("settings", "status"),
    [
        ({"allowManagedHooksOnly": True}, 1),
        ({"strictPluginOnlyCustomization": True}, 1),
        ({"strictPluginOnlyCustomization": ["skills", "hooks"]}, 1),
        ({"strictPluginOnlyCustomization": ["skills"]}, 0),
    ],
)
def test_an_administrators_lock_on_copilots_hooks_is_red(home, monkeypatch, settings, status):
    installed("copilot")
    monkeypatch.setattr(
        switches, "MANAGED_FILES", {"copilot": (str(write(home / "managed.json", settings)),)}
    )

    gatepost("doctor", "copilot", status=status)


def test_hooks_that_copilot_disables_by_hash_are_a_warning(home):
    installed("copilot")
    write(home / ".copilot/settings.json", {"disabledHooks": ["0" * 64]})

    assert "disabledHooks" in gatepost("doctor", "copilot")
