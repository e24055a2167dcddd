"""For commands that read or write hosts' settings: they run in this process, in a throw-away home."""

import json
import os

from click.testing import CliRunner

from gatepost.cli import cli
from gatepost.hosts.doctor import switches


def move_into(tmp_path, monkeypatch):
    """Returns the home. Its `project` is the current directory, and no program is on the path."""
    home = tmp_path.resolve() / "a home"
    (home / "project").mkdir(parents=True)
    monkeypatch.chdir(home / "project")
    for variable in list(os.environ):
        if variable.startswith(
            ("CLAUDE", "CODEX", "GEMINI", "HERMES", "COPILOT", "OPENCODE", "XDG_CONFIG_HOME")
        ):
            monkeypatch.delenv(variable)
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("GATEPOST_HOME", str(home / "state"))
    monkeypatch.setenv("PATH", str(home / "bin"))
    monkeypatch.setattr(switches, "MANAGED_FILES", {})
    return home


def gatepost(*arguments, status=0):
    result = CliRunner().invoke(cli, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result.output


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes((content if isinstance(content, str) else json.dumps(content, indent=2)).encode())
    return path


def load(path):
    return json.loads(path.read_text("utf-8-sig"))
