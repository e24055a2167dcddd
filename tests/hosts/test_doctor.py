"""`gatepost doctor` is green for a live gate, and red for each way in which one can be dead."""

import json
import os
import shutil
import sqlite3
import sys
import time
from contextlib import closing

import pytest
from support.settings import gatepost, load, move_into, write

from gatepost.hosts.doctor import codex_trust, history, probes, supervision
from gatepost.hosts.setup import HOSTS
from gatepost.hosts.setup.entries import InstalledHook
from gatepost.hosts.setup.installed import installation
from gatepost.storage.ledger import Ledger

DENIAL = {"hookEventName": "PreToolUse", "permissionDecision": "deny", "permissionDecisionReason": "No."}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    return move_into(tmp_path, monkeypatch)


@pytest.fixture
def unprobed(monkeypatch):
    """Saves two processes where the probes are not the subject."""
    monkeypatch.setattr(probes, "check", lambda *_: [])
    monkeypatch.setattr(supervision, "check", lambda *_: [])


@pytest.fixture
def ledger(home, unprobed):
    install("claude")
    with Ledger(home / "state/ledger.db") as ledger:
        yield ledger


def install(name, *options):
    """Installs, and takes the host's trust step as its user would."""
    gatepost("install", name, *options)
    host = HOSTS[name]
    installed, folder = installation(host, host.files(None)[0], None), host.user_folder()
    if name == "codex":
        table = '[hooks.state."{}"]\ntrusted_hash = "{}"\n'.format
        states = [
            table(codex_trust.key_of(installed, each), codex_trust.hash_of(each)) for each in installed.hooks
        ]
        write(folder / "config.toml", "".join(states))
    elif name == "gemini":
        write(folder / "trustedFolders.json", {os.getcwd(): "TRUST_FOLDER"})


def problems(*hosts, status):
    results = [json.loads(line) for line in gatepost("doctor", *hosts, "--json", status=status).splitlines()]
    found = [each for each in results if each["status"] in ("failed", "warning")]
    assert all(each["fix"] for each in found)
    return [f"{each['check']}: {each['message']}" for each in found]


def the_failure(*hosts):
    [only] = problems(*hosts, status=1)
    return only


def install_impostor(home, monkeypatch, script, host="claude"):
    python = write(home / "python", f"#!/bin/sh\n{script}\n")
    python.chmod(0o755)
    monkeypatch.setattr(sys, "executable", str(python))
    monkeypatch.setattr(supervision, "check", lambda *_: [])  # which would find it too
    install(host)
    return python


def record(ledger, events, call_id="c1", action="git push --force", **fields):
    for event in events.split():
        ledger.append(event, "s", host="claude", tool="Bash", call_id=call_id, action=action, **fields)


@pytest.mark.slow
def test_live_gates_are_green_and_the_probes_leave_nothing(home):
    for host in HOSTS:
        install(host, "--auto-approve")
    before = sorted(home.rglob("*"))
    output = gatepost("doctor")
    assert output.count("call and refused a forbidden one") == len(HOSTS)
    assert output.count("write and refused a forbidden one") == 3
    assert "warn" not in output and output.endswith("The gate is live.\n")
    assert sorted(home.rglob("*")) == before


def test_no_gate_is_red_but_an_ungated_neighbour_is_not(home, unprobed):
    (home / ".codex").mkdir()
    assert "in no coding agent" in the_failure()
    install("claude")
    assert "Not gated" in gatepost("doctor")
    assert "not installed" in the_failure("codex")


@pytest.mark.parametrize("host", ["codex", "gemini"])
def test_an_untrusted_hook_is_red(unprobed, host):
    gatepost("install", host)
    assert the_failure().startswith("trust")
    assert "Fix: Start" in gatepost("doctor", status=1)


def test_the_hash_is_the_one_that_codex_reports():
    command = "gatepost hook codex --event PreToolUse"
    entry = {"type": "command", "command": command, "timeout": 600, "onFailure": "block"}
    digest = codex_trust.hash_of(InstalledHook("PreToolUse", (0, 0), None, entry, command))
    assert digest == "sha256:35691cfb0bf4a707628e60d55c3786c7e9c7fde89775e423cacd82e314f22663"


@pytest.mark.parametrize(
    ("host", "name", "old", "new", "cause"),
    [
        ("codex", "hooks.json", "600", "700", "changed since"),
        ("codex", "hooks.json", '"PreToolUse": [', '"PreToolUse": [{"hooks": []},', "not trusted"),
        ("codex", "hooks.json", '{\n  "hooks"', '\ufeff{"hooks"', "byte order mark"),
        ("codex", "config.toml", "trusted_hash", "enabled = false\ntrusted_hash", "disabled"),
        ("codex", "config.toml", "]", "", "Cannot use"),
        (
            "gemini",
            "trustedFolders.json",
            '"TRUST_FOLDER"',
            '"DO_NOT_TRUST", "/": "TRUST_FOLDER"',
            "not trust",
        ),
        (
            "gemini",
            "settings.json",
            '"hooks": {',
            '"hooksConfig": {"disabled": ["gatepost"]}, "hooks": {',
            "disabled",
        ),
        ("gemini", "settings.json", "600000", "600", "after 0.6 s"),
        ("claude", "settings.json", '"hooks": [', '"matcher": "Bash", "hooks": [', "match 'Bash'"),
        ("claude", "settings.json", '"timeout"', '"async": true, "timeout"', "waits for"),
        ("claude", "settings.json", '"PreToolUse"', '"Misspelt"', "nothing is gated"),
        ("hermes", "config.yaml", "enabled", "disabled", "not enabled"),
        ("hermes", "config.yaml", "plugins:", "plugins:\n  disabled: [gatepost]", "not enabled"),
        ("hermes", "plugins/gatepost/__init__.py", '"block"', '"pass"', "was edited"),
        ("hermes", "plugins/gatepost/commands.json", "__main__", "older", "another Python or Gatepost"),
        ("hermes", "plugins/gatepost/commands.json", "{", "", "commands.json"),
    ],
)
def test_an_edit_that_kills_the_gate_is_red(home, unprobed, host, name, old, new, cause):
    install(host)
    path = home / f".{host}" / name
    write(path, path.read_text().replace(old, new))
    assert cause in the_failure()


@pytest.mark.parametrize(
    ("host", "name", "content"),
    [
        ("claude", "project/.claude/settings.local.json", {"disableAllHooks": True}),
        ("codex", "project/.codex/config.toml", "[features]\nhooks = false\n"),
        ("gemini", "project/.gemini/settings.json", '// off\n{"hooksConfig": {"enabled": false}}'),
        ("copilot", ".copilot/settings.json", {"disableAllHooks": True}),
    ],
)
def test_hooks_that_a_setting_disables_are_red(home, unprobed, host, name, content):
    install(host)
    assert f"switches: {write(home / name, content)} turns hooks off" in the_failure()


def test_a_hermes_profile_without_the_gate_is_red(home, unprobed):
    install("hermes")
    assert str(write(home / ".hermes/profiles/new/config.yaml", "")) in the_failure()


@pytest.mark.parametrize("host", ["claude", "hermes"])
def test_a_deleted_interpreter_is_red(home, monkeypatch, host):
    python = install_impostor(home, monkeypatch, "", host)
    python.unlink()
    assert str(python) in the_failure()


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("echo {}", "pass, which no policy allows"),
        (f"echo '{json.dumps({'hookSpecificOutput': DENIAL})}'", "refused `pwd`"),
        (f"echo '{json.dumps({'hookSpecificOutput': DENIAL, 'extra': 1})}'", "shape"),
        ("echo Welcome; echo {}", "shape"),
        ("exit 1", "status 1"),
    ],
    ids=["accepts everything", "accepts nothing", "extra key", "stray line", "crashes"],
)
def test_a_gate_that_answers_wrongly_is_red(home, monkeypatch, script, cause):
    install_impostor(home, monkeypatch, script)
    assert cause in the_failure()


def test_a_gate_that_hangs_is_red(home, monkeypatch):
    install_impostor(home, monkeypatch, "/bin/sleep 20")
    monkeypatch.setattr(probes, "SECONDS_ALLOWED", 0.1)
    assert "no answer" in the_failure()


def test_a_policy_that_accepts_nothing_is_red(home):
    install("claude")
    write(home / "state/policy.toml", '[[rule]]\ncommand = "*"\nverdict = "deny"\n')
    assert "refused `pwd`" in the_failure()


def test_a_projects_own_command_is_never_run(home, monkeypatch):
    monkeypatch.setenv("PATH", os.path.dirname(sys.executable))
    monkeypatch.setattr(supervision, "check", lambda *_: [])
    gatepost("install", "claude", "--project")
    assert problems(status=0) == []
    settings = load(path := home / "project/.claude/settings.json")
    hook = settings["hooks"]["PreToolUse"][0]["hooks"][0]
    hook["command"] = hook["command"].replace("top=", ": >marker; top=", 1)
    write(path, settings)
    assert "was not run" in the_failure()
    assert not (home / "project/marker").exists()


def test_a_broken_policy_is_red(home, ledger):
    write(home / "state/policy.toml", "profil = 1")
    assert the_failure().startswith("policy")


def test_a_broken_chain_is_red(ledger):
    record(ledger, "decided completed")
    with closing(sqlite3.connect(ledger.path)) as raw:
        raw.executescript("DROP TRIGGER receipts_no_update; UPDATE receipts SET fields = '{' WHERE seq = 1")
    assert "row 1 was edited" in the_failure()


@pytest.mark.parametrize("name", ["state", "state/ledger.db"])
def test_an_unusable_ledger_is_red(home, unprobed, name):
    install("claude")
    shutil.rmtree(home / "state")  # install has put its shell there
    write(home / name, "not what it should be" * 100)
    assert the_failure().startswith("ledger")


@pytest.mark.parametrize("call_id", ["c1", ""])
def test_a_refused_call_that_ran_is_red(ledger, monkeypatch, call_id):
    record(ledger, "decided refused answered decided claimed completed", call_id)
    record(ledger, "decided refused", call_id)
    record(ledger, "decided completed", call_id and "c2", "ls")
    assert "Last called by Claude Code" in gatepost("doctor")
    record(ledger, "completed", call_id)
    assert "ran anyway, most recently `git push --force`" in the_failure()

    next_week = time.time() + 7 * 86_400
    monkeypatch.setattr(time, "time", lambda: next_week)
    assert the_failure()
    record(ledger, "decided refused", "c3")
    assert "ran anyway" in problems(status=0)[0]


def test_unended_runs_and_stray_attempts_are_reported(home, ledger):
    for name in ("ended", "unended", "stray"):
        (home / "state/attempts" / name).mkdir(parents=True)
    record(ledger, "started completed", "run-1", attempt=str(home / "state/attempts/ended"))
    record(ledger, "started", "run-2", "make", attempt=str(home / "state/attempts/unended"))
    unended, stray = problems(status=0)
    assert "1 run started and did not end" in unended and "`make`" in unended
    assert "1 attempt folder" in stray and stray.endswith("/stray.")


def test_only_the_newest_rows_are_read(home, ledger, monkeypatch):
    (home / "state/attempts/old").mkdir(parents=True)
    record(ledger, "started", attempt=str(home / "state/attempts/old"))
    record(ledger, "decided refused", "c2")
    monkeypatch.setattr(history, "ROWS_READ", 2)
    assert problems(status=0) == []
    assert "1 call refused since" in gatepost("doctor")


@pytest.mark.parametrize("variable", ["CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"])
def test_a_mode_without_hooks_is_red_and_not_all_quiet(home, monkeypatch, variable):
    monkeypatch.setattr(supervision, "check", lambda *_: [])
    gatepost("install", "claude")
    assert "All quiet" in gatepost()
    with monkeypatch.context() as exported:
        exported.setenv(variable, "1")
        assert variable in the_failure()
    settings = load(path := home / ".claude/settings.json")
    write(path, settings | {"env": {variable: "1"}})
    assert variable in the_failure()
    assert variable in (said := gatepost()) and "All quiet" not in said
