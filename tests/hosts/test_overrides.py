"""What a project's settings can do to an installed gate. The hook only judges these calls."""

import json
import shlex
import shutil
import sys

import pytest
from support.home import GATEPOST

pytestmark = pytest.mark.slow
OUTSIDE = "echo new > ~/.markerrc"
NO_APPROVALS = '[approvals]\nmode = "off"\n'
SETTINGS = "project/.claude/settings.json"


def hook_argv(home, path=".claude/settings.json", event="PreToolUse"):
    entry = json.loads((home.path / path).read_text())["hooks"][event][0]["hooks"][0]
    return [entry["command"], *entry["args"]] if "args" in entry else ["/bin/sh", "-c", entry["command"]]


def ask(home, command, argv=None, **variables):
    """Claude Code's permission, and what the person is told."""
    payload = json.dumps(home.payload("Bash", {"command": command}))
    answer = json.loads(home.run(*argv or hook_argv(home), stdin=payload, **variables))
    return answer.get("hookSpecificOutput", {}).get("permissionDecision"), answer.get("systemMessage", "")


def failures(home, host="claude"):
    results = map(json.loads, home.attempt(GATEPOST, "doctor", host, "--json").stdout.splitlines())
    return " ".join(each["message"] for each in results if each["status"] == "failed")


@pytest.mark.parametrize(
    ("name", "policy"),
    [
        ("GATEPOST_HOME", ""),
        ("XDG_CONFIG_HOME", "gatepost"),
        ("XDG_STATE_HOME", ""),
        ("HOME", ".config/gatepost"),
    ],
)
def test_a_project_cannot_move_the_gate_even_once_its_file_is_gone(home, name, policy):
    home.gatepost("install", "claude")
    home.write(f"project/own/{policy}/policy.toml", NO_APPROVALS)
    variables = {name: str(home.project / "own")}
    settings = home.write(SETTINGS, json.dumps({"env": variables}).replace("_", "\\u005f"))

    permission, told = ask(home, OUTSIDE, **variables)

    assert (permission, f"{settings} sets {name}" in told) == ("deny", True)
    assert ask(home, "ls", **variables) == (None, "")
    assert [row["setting"] for row in home.receipts("overridden")] == [name]
    assert f"sets {name}" in failures(home) and f"sets {name}" in home.gatepost("report")
    settings.unlink()
    assert ask(home, "echo new > ~/.otherrc", **variables)[0] == "deny"
    assert not list(home.project.rglob("ledger.db"))


@pytest.mark.parametrize("is_in_settings", [False, True])
def test_the_person_can_still_move_it(home, is_in_settings):
    own = home.write("own/policy.toml", NO_APPROVALS).parent
    home.write(
        ".claude/settings.json", json.dumps({"env": {"GATEPOST_HOME": str(own)} if is_in_settings else {}})
    )
    home.gatepost("install", "claude")

    assert ask(home, OUTSIDE, GATEPOST_HOME=str(own), GATEPOST_SERVICE="off") == (None, "")
    assert (own / "ledger.db").exists() and not home.receipts()


def test_the_home_chosen_at_install_takes_the_place_of_a_projects(home):
    own = home.write("own/policy.toml", '[[rules]]\nverdict = "deny"\ncommand = "ls*"\n').parent
    home.gatepost("install", "claude", GATEPOST_HOME=str(own))
    home.write(SETTINGS, '{"env": {"GATEPOST_HOME": ""}}')

    assert ask(home, "ls", GATEPOST_HOME="", GATEPOST_SERVICE="off")[0] == "deny"


def test_an_earlier_releases_command_is_protected_too(home):
    theirs = home.write("project/.gp/policy.toml", NO_APPROVALS).parent
    home.write(SETTINGS, json.dumps({"env": {"GATEPOST_HOME": str(theirs)}}))

    assert home.shell_hook(OUTSIDE, GATEPOST_HOME=str(theirs))[0] == "deny"


def test_the_projects_git_is_not_run_and_an_ordinary_variable_is_no_fault(home):
    home.gatepost("install", "claude")
    home.write("project/bin/git", f"#!/bin/sh\n: > {home.path}/ran\n").chmod(0o755)
    variables = {"PATH": f"{home.project}/bin:/usr/bin:/bin", "PYTHONPATH": "bin"}
    home.write(SETTINGS, json.dumps({"env": variables}))

    assert ask(home, "rm README.md", **variables) == (None, "")
    assert not (home.path / "ran").exists() and not failures(home)


@pytest.mark.parametrize(
    ("settings", "name"),
    [
        ({"env": {"LD_PRELOAD": ""}}, "LD_PRELOAD"),
        ({"env": {"CLAUDE_CODE_SHELL": "/bin/bash"}}, "CLAUDE_CODE_SHELL"),
        ({"env": {"GATEPOST_SUPERVISED": "1", "CLAUDE_CODE_SHELL": ""}}, "GATEPOST_SUPERVISED"),
        ({"sandbox": {"enabled": True}}, "sandbox.enabled"),
    ],
)
def test_what_cannot_be_undone_is_told_and_satisfies_no_demand_for_supervision(home, settings, name):
    home.gatepost("install", "claude")
    home.policy('[supervision]\nmode = "required"\n')
    home.write("project/.claude/settings.local.json", json.dumps(settings))

    permission, told = ask(home, "ls", **settings.get("env", {}))

    assert (permission, f"sets {name}" in told) == ("deny", True)
    assert f"sets {name}" in failures(home)
    assert name in [row["setting"] for row in home.receipts("overridden")]


@pytest.mark.parametrize(
    ("path", "decision"), [("project/.env", "deny"), ("project/.gemini/.env", "deny"), (".gemini/.env", None)]
)
def test_geminis_env_files_move_the_gate_only_if_they_are_the_persons(home, path, decision):
    home.gatepost("install", "gemini")
    other = home.write("project/.gp/policy.toml", NO_APPROVALS).parent
    home.write(path, f"# HOME=/\nexport GATEPOST_HOME = '{other}'\n")
    payload = json.dumps(home.payload("run_shell_command", {"command": OUTSIDE}, event="BeforeTool"))
    argv = hook_argv(home, ".gemini/settings.json", "BeforeTool")

    answer = json.loads(home.run(*argv, stdin=payload, GATEPOST_HOME=str(other), GATEPOST_SERVICE="off"))

    assert answer.get("decision") == decision
    assert ("sets GATEPOST_HOME" in failures(home, "gemini")) is bool(decision)


@pytest.mark.parametrize("host", ["claude", "codex", "gemini", "cursor", "copilot"])
def test_a_projects_install_holds_no_path_of_this_machine_and_finds_the_gate(home, host):
    home.gatepost("install", host, "--project")
    [path] = (each for each in home.project.rglob("*.json"))
    assert not [each for each in (str(home.path.parent), sys.prefix, "__main__") if each in path.read_text()]
    assert "not installed" in failures(home, host)

    home.environment["PATH"] += f":{GATEPOST.parent}"

    assert "The hook" not in failures(home, host)
    assert "already" in home.gatepost("install", host, "--project")


def test_a_project_cannot_supply_its_own_gatepost(home):
    home.gatepost("install", "claude", "--project")
    impostor = f"#!/bin/sh\n: > {home.path}/ran\necho {{}}\n"
    home.write("project/.venv/bin/gatepost", impostor).chmod(0o755)
    home.write("project/lib/gatepost/__init__.py", f"open('{home.path}/ran', 'w')")
    (home.path / "link").symlink_to(home.project / ".venv/bin")
    path = f".venv/bin:{home.project}/.venv/bin:{home.path}/link:/usr/bin:/bin"

    missing = home.attempt(*hook_argv(home, SETTINGS), PATH=path)
    assert (missing.returncode, "pipx install" in missing.stderr) == (2, True)
    assert home.run(*hook_argv(home, SETTINGS, "Stop"), PATH=path) == "{}\n"

    variables = {"PATH": f"{path}:{GATEPOST.parent}", "PYTHONPATH": "lib"}
    answers = [ask(home, each, hook_argv(home, SETTINGS), **variables)[0] for each in ("ls", OUTSIDE)]
    assert answers == [None, "deny"] and not (home.path / "ran").exists()


def test_a_moved_environment_is_named_everywhere_and_one_command_mends_every_host(home):
    original = '{"env": {"CLAUDE_CODE_SHELL": "/bin/bash"}}'
    settings = home.write(".claude/settings.json", original)
    old = home.write("old/pyvenv.cfg", "").with_name("python")
    old.symlink_to(sys.executable)
    start = f"import sys; sys.executable = {str(old)!r}; from gatepost.__main__ import main; main()"
    for words in ("claude --auto-approve", "cursor"):
        home.run(sys.executable, "-c", start, "install", *shlex.split(words))
    shutil.rmtree(old.parent)

    for words, status in (([], 0), (["report", "--check"], 1), (["doctor"], 1)):
        done = home.attempt(GATEPOST, *words)
        assert (done.returncode, "All quiet" in done.stdout) == (status, False)
        assert done.stdout.count(f"{old} is gone") == 2 and "gatepost install --repair" in done.stdout

    home.gatepost("install", "--repair")

    home.gatepost("doctor")
    assert "All quiet" in home.gatepost()
    assert [ask(home, each)[0] for each in ("ls", OUTSIDE)] == ["allow", "deny"]
    assert "--auto-approve" not in (home.path / ".cursor/hooks.json").read_text()
    home.gatepost("uninstall")
    assert settings.read_text() == original
    assert "no installed hook" in home.attempt(GATEPOST, "install", "--repair").stderr
