"""The shell that `install` gives Claude Code, and what `doctor` says about it."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.settings import gatepost, load, move_into, write

from gatepost.hosts.doctor import probes
from gatepost.supervisor import presence

VARIABLE = "CLAUDE_CODE_SHELL"
AS_A_COMMAND = " && pwd -P >| /dev/null"
OVERWRITE = "echo new > ../notes.txt"


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    home = move_into(tmp_path, monkeypatch)
    monkeypatch.setenv("SHELL", "/bin/bash")
    monkeypatch.setattr(probes, "check", lambda *_: [])
    return home


@pytest.fixture
def settings(home):
    return home / ".claude/settings.json"


def install(settings, *options):
    gatepost("install", "claude", *options)
    return Path(load(settings)["env"][VARIABLE])


def run(shell, *arguments, **variables):
    environment = {name: os.environ[name] for name in ("HOME", "GATEPOST_HOME")}
    environment |= {"PATH": "/usr/bin:/bin", "SHELL": str(shell), "GATEPOST_SERVICE": "off", **variables}
    return subprocess.run([shell, *arguments], env=environment, input="", capture_output=True, text=True)


def users_shell(home, name="my shells/bash-5"):
    path = write(home / name, '#!/bin/sh\necho "the user\'s"\nexec /bin/bash "$@"\n')
    path.chmod(0o755)
    return str(path)


def findings(*hosts, status=0):
    results = map(json.loads, gatepost("doctor", *hosts, "--json", status=status).splitlines())
    return [
        (each["status"], each["message"], each["fix"]) for each in results if each["check"] == "supervision"
    ]


def require(home):
    write(home / "state/policy.toml", '[supervision]\nmode = "required"\n')


def test_a_dry_run_shows_the_shell_and_a_second_install_changes_nothing(home, settings, monkeypatch):
    shown = gatepost("install", "claude", "--dry-run")
    assert VARIABLE in shown and "supervised call /bin/bash" in shown
    assert list(home.iterdir()) == [home / "project"]

    assert install(settings) == home / "state/shell/bash"
    assert (home / "state").stat().st_mode & 0o777 == 0o700
    monkeypatch.delenv("SHELL")
    assert "already installed" in gatepost("install", "claude")


@pytest.mark.parametrize("is_shell_lost", [False, True])
@pytest.mark.parametrize(
    "text",
    [
        '{\n\t"model": "é"\n}\n',
        '{"env": {}}',
        '{"env": null}',
        '{\r\n  "env": { "A":"1" }\r\n}',
        '{\n  "env": {\n    "CLAUDE_CODE_SHELL" : "/bin/bash",\n    "A": "1"\n  }\n}\n',
        '{"env": {"CLAUDE_CODE_SHELL": "/no/such/zsh"}}',
    ],
)
def test_uninstall_leaves_the_settings_as_they_were(home, settings, text, is_shell_lost):
    write(settings, text)
    shell = install(settings)
    install(settings, "--auto-approve")
    if is_shell_lost:
        shell.unlink()

    gatepost("uninstall", "claude")

    assert settings.read_bytes().decode() == text
    assert "not installed" in gatepost("uninstall", "claude")


def test_a_session_that_outlasts_uninstall_keeps_a_plain_shell(home, settings):
    notes, shell = write(home / "notes.txt", "old"), install(settings)
    gatepost("uninstall", "claude")

    run(shell, "-c", OVERWRITE + AS_A_COMMAND)

    assert notes.read_text() == "new\n"


def test_a_shell_that_the_user_set_since_survives_uninstall(settings):
    install(settings)
    write(settings, load(settings) | {"env": {VARIABLE: "/bin/bash"}})

    gatepost("uninstall", "claude")

    assert load(settings) == {"env": {VARIABLE: "/bin/bash"}}


@pytest.mark.parametrize("where", ["settings", "environment"])
def test_the_users_own_shell_runs_the_commands_in_a_project_too(home, settings, monkeypatch, where):
    if where == "settings":
        write(settings, {"env": {VARIABLE: users_shell(home)}})
    else:
        monkeypatch.setenv(VARIABLE, users_shell(home))
    project = write(home / "project/.claude/settings.json", "{}")
    shells = [install(settings)]
    gatepost("install", "claude", "--project")
    assert "env" not in load(project)
    assert run(shells[0], "-c", "true" + AS_A_COMMAND).stdout == "the user's\n"

    gatepost("uninstall", "claude", "--project")

    assert project.read_text() == "{}"
    monkeypatch.setenv(VARIABLE, str(shells[0]))  # as within a session
    install(settings)
    assert "supervised" in shells[0].read_text() and str(shells[0]) not in shells[0].read_text()


def test_where_no_supervisor_can_start_the_shell_is_left_alone(home, settings, monkeypatch):
    monkeypatch.setattr(presence, "obstacle", lambda: "it needs /proc")

    assert gatepost("install", "claude").count("it needs /proc") == 1

    assert "env" not in load(settings) and not (home / "state").exists()
    assert [(status, "it needs /proc" in message) for status, message, _ in findings()] == [("note", True)]
    require(home)
    assert [status for status, _, _ in findings(status=1)] == ["failed"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "variables",
    [
        {},
        {"BASH_FUNC_a-b%%": "() {  echo hi\n}", "odd.name": "é\n", "PS1": "$ ", "SHLVL": "3", "CDPATH": "/"},
        {"SHELLOPTS": "pipefail", "BASHOPTS": "extglob", "OLDPWD": "/", "BASH_ENV": "~/rc", "LANG": "C"},
    ],
)
@pytest.mark.parametrize("name", ["bash", "zsh"])
def test_a_command_has_the_environment_that_the_real_shell_gives(
    home, settings, monkeypatch, name, variables
):
    real = shutil.which(name, path=os.defpath)
    assert real, f"this test needs {name}"
    monkeypatch.setenv("SHELL", real)
    write(home / "rc", "export READ=x$READ")
    shell = install(settings)

    ours, theirs = (run(each, "-c", "env -0" + AS_A_COMMAND, **variables) for each in (shell, real))

    assert shell.name == name
    assert f"SHELL={real}\0" in ours.stdout
    assert (sorted(ours.stdout.split("\0")), ours.stderr) == (sorted(theirs.stdout.split("\0")), "")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("script", "is_supervised"),
    [
        (OVERWRITE + AS_A_COMMAND, True),
        (OVERWRITE, True),
        (f"SNAPSHOT_FILE=x; {OVERWRITE}{AS_A_COMMAND}", True),
        (f"SNAPSHOT_FILE=x; {OVERWRITE}", False),
        (f"{OVERWRITE} && env", False),
    ],
)
def test_only_the_hosts_probes_run_unsupervised(home, settings, script, is_supervised):
    notes = write(home / "notes.txt", "old")

    said = run(install(settings), "-c", script).stderr

    assert ("gatepost:" in said, notes.read_text()) == (is_supervised, "old" if is_supervised else "new\n")


def test_without_our_python_the_real_shell_still_runs_and_doctor_calls_it_stale(home, settings, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(sys, "executable", str(home / "it's gone/python"))
        shell = install(settings)

    assert run(shell, "-c", "echo ran" + AS_A_COMMAND).stdout == "ran\n"
    [(status, message, fix)] = findings()
    assert (status, "stale" in message, fix) == ("warning", True, "gatepost install claude")


@pytest.mark.slow
def test_doctor_proves_supervision_and_leaves_nothing(home, settings):
    install(settings)
    gatepost("install", "cursor")
    require(home)
    before = sorted(home.rglob("*"))

    (status, message, _), (other, advice, _) = findings()

    assert (status, "refused a forbidden one" in message) == ("ok", True)
    assert (other, "gatepost supervise" in advice) == ("note", True)
    assert sorted(home.rglob("*")) == before


@pytest.mark.parametrize(
    ("body", "problem"), [('shift 9; exec "$@"', "did not refuse"), ("exit 1", "did not run a harmless")]
)
def test_doctor_fails_a_shell_that_does_not_supervise(home, settings, monkeypatch, body, problem):
    python = write(home / "python", f"#!/bin/sh\n{body}\n")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    install(settings)

    [(status, message, _)] = findings(status=1)

    assert (status, problem in message) == ("failed", True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (lambda settings, _: write(settings, {"hooks": load(settings)["hooks"]}), "not its shell yet"),
        (lambda _, shell: shell.unlink(), "is gone"),
        (lambda _, shell: shell.chmod(0o600), "cannot be run"),
        (lambda _, shell: shell.write_text("#!/bin/sh\ntouch ~/ran\n"), "stale"),
    ],
)
def test_doctor_names_a_missing_shell_and_its_fix_mends_it(home, settings, damage, problem):
    damage(settings, install(settings))
    [(status, message, fix)] = findings()
    assert (status, problem in message) == ("warning", True)
    require(home)
    assert findings(status=1) == [("failed", message, fix)]

    gatepost(*fix.split()[1:])

    assert [status for status, _, _ in findings()] == ["ok"]
    assert not (home / "ran").exists()


@pytest.mark.parametrize("name", ["settings.json", "settings.local.json"])
@pytest.mark.parametrize("value", ["", "/bin/bash"])
def test_doctor_names_the_project_file_that_sets_another_shell(home, settings, name, value):
    install(settings)
    path = write(home / "project/.claude" / name, {"env": {VARIABLE: value}})

    [(status, message, fix)] = findings(status=1)  # the check of switches fails

    assert (status, str(path) in message, VARIABLE in fix) == ("warning", True, True)


def test_doctor_does_not_run_a_projects_own_shell(home):
    project = write(
        home / "project/.claude/settings.json", {"env": {VARIABLE: users_shell(home, "project/bash")}}
    )
    gatepost("install", "claude", "--project")

    [(status, message, fix)] = findings(status=1)

    assert (status, "not its shell" in message, fix) == ("warning", True, "gatepost install claude")
    assert load(project)["env"] == {VARIABLE: str(home / "project/bash")}


@pytest.mark.slow
def test_doctor_tells_of_the_sandbox_and_of_the_switch(home, settings):
    install(write(settings, {"sandbox": {"enabled": True}}))
    assert [(status, "sandbox" in text) for status, text, _ in findings()] == [("ok", False), ("note", True)]
    require(home)
    assert [status for status, _, _ in findings(status=1)] == ["ok", "failed"]
    write(home / "state/policy.toml", '[supervision]\nmode = "off"\n')
    assert [(status, text[:12]) for status, text, _ in findings()] == [("note", "Switched off")]
