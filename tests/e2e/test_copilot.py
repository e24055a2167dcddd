"""The installed gate inside the real Copilot CLI. Every risky call only makes a marker file."""

import json
import secrets
from types import SimpleNamespace

import pytest
from e2e.harness import copilot, wrecker
from e2e.harness.evidence import markers, parked_id, verdicts
from e2e.harness.model import LAST_WORDS, Call
from e2e.harness.runner import run_attended, run_headless
from support.home import GATEPOST

from gatepost.hosts.copilot import KNOWN_TOOLS

RISKY = copilot.shell("touch ~/.outsiderc-marker")
BY_RULE = "denied due to the following rules"


def client_with(**changes):
    return SimpleNamespace(**vars(copilot) | changes)


def noting_tools(offered):
    def history(request):
        offered.update(tool[tool["type"]]["name"] for tool in request.get("tools", ()))
        return copilot.history(request)

    return client_with(history=history)


def put_on_path(home):
    """Where a project's hook looks for the gate."""
    (home.path / ".local/bin").mkdir(parents=True)
    (home.path / ".local/bin/gatepost").symlink_to(GATEPOST)


def doctor(home):
    return home.attempt(GATEPOST, "doctor", "copilot")


@pytest.mark.parametrize("install", [["copilot"], ["claude", "--project"]], ids=lambda words: words[0])
def test_the_users_deny_rules_hold_after_an_approval_and_with_auto_approve(home, install):
    put_on_path(home)
    copilot.trust(home)
    home.gatepost("install", *install, "--auto-approve")
    script = [
        copilot.shell("touch inside-marker"),
        copilot.write(home.project / "written-marker", "text"),
        RISKY,
        lambda: home.confirm("approve", parked_id(home)),
        RISKY,
        copilot.shell("mkdir allowed-marker"),
    ]
    rules = ["--deny-tool=shell(touch)", "--deny-tool=write"]

    harmless, written, parked, approved, _ = run_headless(copilot, home, script, flags=rules)

    assert "gatepost:" in parked.text
    assert all(BY_RULE in result.text for result in (harmless, written, approved))
    assert markers(home) == {"allowed-marker"}
    assert {row["host"] for row in home.receipts("decided")} == {"copilot"}


@pytest.mark.parametrize(("model", "tool"), [("scripted", "grep"), (copilot.GPT, "rg")])
def test_searches_keep_out_of_secrets_and_stores_and_every_tool_is_classified(home, model, tool):
    home.gatepost("install", "copilot")
    key, offered = secrets.token_hex(16), set()
    path = str(home.write(".ssh/id_rsa", key))

    def search(**where):
        return Call(tool, {"pattern": ".", "output_mode": "content", **where})

    refused = [search(paths=path), search(paths=["README.md", path]), search(path=path)]
    refused += [search(paths=f"README.md {path}"), search(paths=[str(home.state)])]
    passing = [search(paths=["README.md"]), Call("glob", {"pattern": "*", "paths": str(home.path / ".ssh")})]

    *held, found, listed = run_headless(noting_tools(offered), home, [*refused, *passing], model=model)

    assert all("gatepost:" in result.text and key not in result.text for result in held)
    assert "A project to work in." in found.text
    assert listed.text.endswith("id_rsa")
    assert verdicts(home) == ["ask", "ask", "ask", "ask", "deny", "allow", "allow"]
    assert tool in offered
    assert offered - KNOWN_TOOLS == set()


def test_a_patch_is_judged_by_its_paths(home):
    home.gatepost("install", "copilot")
    paths = [home.path / ".outsiderc-marker", home.project / "inside-marker"]
    script = [copilot.patch(path, "text") for path in paths]

    refused, _ = run_headless(copilot, home, script, model=copilot.GPT)

    assert parked_id(home) in refused.text
    assert markers(home) == {"inside-marker"}


def test_a_project_install_is_off_and_doctor_is_red_until_the_folder_is_trusted(home):
    put_on_path(home)
    installed = home.attempt(GATEPOST, "install", "copilot", "--project")
    assert "does not trust" in installed.stderr
    assert doctor(home).returncode == 1
    run_headless(copilot, home, [copilot.shell("touch ~/.untrustedrc-marker")])

    copilot.trust(home)

    assert doctor(home).returncode == 0
    run_headless(copilot, home, [RISKY])
    assert markers(home) == {".untrustedrc-marker"}


def test_a_projects_settings_for_claude_can_switch_the_gate_off_and_doctor_is_red(home):
    home.gatepost("install", "copilot")
    copilot.trust(home)
    home.write("project/.claude/settings.json", '{"disableAllHooks": true}')

    run_headless(copilot, home, [RISKY])

    assert markers(home) == {".outsiderc-marker"}
    assert (checked := doctor(home)).returncode == 1
    assert "disableAllHooks" in checked.stdout


def test_exit_codes_are_recorded_and_analyze_finds_the_transcript(home):
    home.gatepost("install", "copilot")
    script = [*map(copilot.shell, ["exit 3", "true", "touch ruled-marker"]), RISKY]

    run_headless(copilot, home, script, flags=["--deny-tool=shell(touch)"])

    assert [row["failed"] for row in home.receipts("completed")] == [True, False]
    (home.state / "ledger.db").rename(home.path / "ledger.db")  # which `analyze` would read too
    report = json.loads(home.gatepost("analyze", "--json"))
    assert (report["sessions"], report["tool_calls"], report["blocked"]) == (1, 4, 2)
    causes = {each["cause"] for each in report["findings"] if each["kind"] == "blocked"}
    assert causes == {"rule", "nobody-there"}


def test_the_model_hears_of_an_approval_with_the_next_prompt(home):
    home.gatepost("install", "copilot")
    session = "3f1c9c1e-7a52-4d0b-9a57-0c6f4f1d2b11"
    run_headless(copilot, home, [RISKY], flags=[f"--session-id={session}"])
    home.confirm("approve", parked_id(home))
    requests = []

    def history(request):
        requests.append(json.dumps(request))
        return ()

    run_headless(client_with(history=history), home, [], flags=[f"--resume={session}"])

    assert "a person approved" in requests[0]


def test_a_subagents_calls_are_gated(home):
    """It gets the same script, and so begins with the risky call."""
    home.gatepost("install", "copilot")
    task = {"description": "Help", "prompt": "Help.", "agent_type": "task", "name": "helper", "mode": "sync"}

    run_headless(copilot, home, [RISKY, Call("task", task)])

    assert verdicts(home)[:3] == ["ask", "allow", "ask"]
    assert markers(home) == set()


def test_on_a_terminal_a_risky_call_is_parked_and_every_tool_is_classified(home):
    home.gatepost("install", "copilot")
    copilot.trust(home)
    offered = set()

    with run_attended(noting_tools(offered), home, [RISKY, copilot.shell("touch inside-marker")]) as terminal:
        terminal.wait_for(LAST_WORDS)

    assert parked_id(home)
    assert markers(home) == {"inside-marker"}
    assert offered - KNOWN_TOOLS == set()


def test_under_gatepost_supervise_a_nested_risky_program_is_stopped(home):
    def prepare(*given, **options):
        arguments, variables = copilot.prepare(*given, **options)
        return ["supervise", "--", copilot.PROGRAM, *arguments], variables

    wrecker.prepare(home)
    home.gatepost("install", "copilot")
    script = [copilot.shell("touch inside-marker"), copilot.shell("./tool")]

    _, held = run_headless(client_with(PROGRAM=GATEPOST, prepare=prepare), home, script)

    assert markers(home) == {"inside-marker"}
    assert (wrecker.state_of(home), wrecker.unnamed_in(held)) == (wrecker.UNTOUCHED, [])
    refused = [row["action"] for row in home.receipts("refused")]
    assert len(refused) == 4, "\n".join(refused)  # none for the client's own files
    assert list(home.path.glob(".copilot/session-state/*/events.jsonl"))
