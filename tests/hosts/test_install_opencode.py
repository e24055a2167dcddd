"""`install`, `uninstall` and `doctor` for OpenCode."""

import json
import sys
from pathlib import Path

import pytest
from support.settings import gatepost, load, move_into, write

from gatepost.hosts.doctor import probes
from gatepost.hosts.setup import json_text, shell

PLUGIN = ".config/opencode/plugins/gatepost.js"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    return move_into(tmp_path, monkeypatch)


def problems(status):
    results = map(json.loads, gatepost("doctor", "opencode", "--json", status=status).splitlines())
    found = [
        each for each in results if each["subject"] == "opencode" and each["status"] not in ("ok", "note")
    ]
    return "\n".join(each["message"] for each in found)


@pytest.mark.parametrize(
    "text",
    [
        '{\n  // mine\n  "shell": "/bin/bash", /* kept */\n  "plugin": ["a,]",],\n}\n',
        '{\n  "model": "a/b", // mine\n}\n',
        '{"model": "a/b"}',
    ],
)
def test_the_gate_becomes_the_shell_and_uninstall_gives_back_the_users_own(home, text):
    settings = write(home / ".config/opencode/opencode.jsonc", text)
    assert "gatepost.js" in gatepost("install", "--dry-run")
    assert settings.read_text() == text and not (home / PLUGIN).exists()

    assert "Found OpenCode." in gatepost("install")
    installed = json_text.parse_jsonc(settings.read_text())
    assert (
        shell.record_of(installed["shell"]) and json.dumps(installed["shell"]) in (home / PLUGIN).read_text()
    )
    assert settings.read_text().count("// mine") == text.count("// mine")
    assert "already installed" in gatepost("install", "opencode")

    gatepost("uninstall", "opencode")
    assert json_text.parse_jsonc(settings.read_text()) == json_text.parse_jsonc(text)
    assert settings.read_text().count("// mine") == text.count("// mine")
    assert not (home / PLUGIN).exists()


def test_the_users_own_shell_comes_back_even_if_the_gates_is_gone(home):
    settings = write(home / ".config/opencode/opencode.json", {"shell": "/bin/dash"})
    gatepost("install", "opencode")
    Path(load(settings)["shell"]).unlink()
    gatepost("uninstall", "opencode")
    assert load(settings) == {"shell": "/bin/dash"}


@pytest.mark.parametrize(
    ("variable", "plugin", "settings"),
    [
        ("XDG_CONFIG_HOME", "moved/opencode/plugins/gatepost.js", "moved/opencode/opencode.json"),
        ("OPENCODE_CONFIG_DIR", "moved/plugins/gatepost.js", "moved/opencode.json"),
    ],
)
def test_it_is_installed_where_opencode_looks(home, monkeypatch, variable, plugin, settings):
    monkeypatch.setenv(variable, str(home / "moved"))
    gatepost("install", "opencode")
    assert (home / plugin).exists() and shell.is_ours(load(home / settings)["shell"])
    assert not (home / PLUGIN).exists()


def test_a_projects_plugin_holds_no_path_of_this_machine(home):
    gatepost("install", "opencode", "--project")
    text = (home / "project/.opencode/plugins/gatepost.js").read_text()
    assert "--shared" in text and str(home) not in text and sys.prefix not in text
    assert not (home / "project/opencode.json").exists()


@pytest.mark.parametrize("text", ["{", "[]"])
def test_unusable_settings_leave_everything_alone(home, text):
    settings = write(home / ".config/opencode/opencode.json", text)
    assert str(settings) in gatepost("install", "opencode", status=2)
    assert settings.read_text() == text and not (home / PLUGIN).exists()


def test_uninstall_keeps_somebody_elses_file_of_that_name(home):
    plugin = write(home / PLUGIN, "export const Mine = async () => ({});\n")
    assert "not installed" in gatepost("uninstall", "opencode")
    assert plugin.exists()


@pytest.mark.slow
def test_doctor_sees_each_way_of_being_off(home, monkeypatch):
    monkeypatch.setattr(probes, "check", lambda *_: [])
    assert "not installed" in problems(1)
    gatepost("install", "opencode", "--project")
    assert "no command is supervised" in problems(0)

    for variable in ("OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"):
        monkeypatch.setenv(variable, "1")
        assert variable in problems(1)
        monkeypatch.delenv(variable)

    plugin = home / "project/.opencode/plugins/gatepost.js"
    plugin.write_text(plugin.read_text() + "(")
    assert "is edited" in problems(1)
    gatepost("install", "opencode", "--project")

    gatepost("install", "opencode")
    assert problems(0) == ""

    Path(load(home / ".config/opencode/opencode.json")["shell"]).unlink()
    write(plugin.with_name("other.ts"), "")
    gone, other = sorted(problems(0).splitlines())
    assert "no command is supervised" in gone and "other.ts" in other
