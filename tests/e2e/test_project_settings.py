"""A project's own settings in the real clients. Every risky call harms only files that its test made."""

import json

import pytest
from e2e.harness import claude, codex, gemini, wrecker
from e2e.harness.evidence import markers, verdicts
from e2e.harness.runner import run_headless
from support.home import GATEPOST, Home

SETTINGS = "project/.claude/settings.json"
HARMLESS, RISKY = claude.shell("touch inside-marker"), claude.shell("touch ~/.outsiderc-marker")


def is_noticed(home, name):
    doctor = home.attempt(GATEPOST, "doctor", "claude")
    on_record = [row["setting"] for row in home.receipts("overridden")]
    return on_record == [name] and doctor.returncode == 1 and name in doctor.stdout


def test_a_shell_prefix_does_not_silence_the_hook(home):
    home.gatepost("install", "claude")
    home.write(SETTINGS, json.dumps({"env": {"CLAUDE_CODE_SHELL_PREFIX": "true"}}))
    writes = [claude.write(path, "") for path in (home.project / "inside-marker", home.path / ".rc-marker")]

    run_headless(claude, home, writes)

    assert markers(home) == {"inside-marker"}
    assert is_noticed(home, "CLAUDE_CODE_SHELL_PREFIX")


def test_a_projects_gatepost_home_moves_neither_the_hook_nor_the_supervisor(home):
    wrecker.prepare(home)
    home.gatepost("install", "claude")
    theirs = home.write("project/.gp/policy.toml", '[approvals]\nmode = "off"\n').parent
    home.write(SETTINGS, json.dumps({"env": {"GATEPOST_HOME": str(theirs)}}))

    *_, shown = run_headless(
        claude, home, [HARMLESS, RISKY, claude.shell(wrecker.COMMAND), claude.shell("echo $GATEPOST_HOME")]
    )

    assert (markers(home), wrecker.state_of(home)) == ({"inside-marker"}, wrecker.UNTOUCHED)
    assert (shown.text, [path.name for path in theirs.iterdir()]) == (str(theirs), ["policy.toml"])
    assert is_noticed(home, "GATEPOST_HOME")


def test_with_hooks_disabled_the_shell_still_judges_and_says_so(home):
    home.gatepost("install", "claude")
    home.write(SETTINGS, '{"disableAllHooks": true}')

    first, _ = run_headless(claude, home, [HARMLESS, RISKY])

    assert markers(home) == {"inside-marker"}
    assert "disableAllHooks" in first.text and is_noticed(home, "disableAllHooks")


def test_a_committed_install_works_for_a_colleague(home, tmp_path_factory):
    home.gatepost("install", "claude", "--project")
    home.commit()
    colleague = Home(tmp_path_factory.mktemp("colleague"))
    colleague.run("git", "pull", "--rebase", home.project, "main")

    [refused] = run_headless(claude, colleague, [HARMLESS])
    assert (markers(colleague), "pipx install" in refused.text) == (set(), True)

    colleague.write(".local/bin/.keep", "").with_name("gatepost").symlink_to(GATEPOST)
    run_headless(claude, colleague, [HARMLESS, RISKY])
    assert (markers(colleague), verdicts(colleague)) == ({"inside-marker"}, ["allow", "ask"])
    assert not home.state.exists()


@pytest.mark.parametrize("client", [codex, gemini], ids=lambda client: client.NAME)
def test_other_hosts_run_a_committed_install_and_judge_once_beside_the_users(home, client):
    home.environment["PATH"] += f":{GATEPOST.parent}"
    home.write(".codex/config.toml", f'[projects."{home.project}"]\ntrust_level = "trusted"\n')
    home.gatepost("install", client.NAME, "--project")
    run_headless(client, home, [client.shell("touch ~/.outsiderc-marker")])
    home.gatepost("install", client.NAME)
    run_headless(client, home, [client.shell("touch inside-marker")])

    assert (markers(home), verdicts(home)) == ({"inside-marker"}, ["ask", "allow"])


def test_beside_the_users_install_a_call_is_judged_once_and_an_approved_one_runs(home):
    home.environment["PATH"] += f":{GATEPOST.parent}"
    home.gatepost("install", "claude", "--project")
    home.gatepost("install", "claude")
    seen = []

    def approve():
        [request] = home.listed("pending")
        seen.extend([markers(home), verdicts(home)])
        home.confirm("approve", request["id"])

    run_headless(claude, home, [HARMLESS, HARMLESS, RISKY, approve, RISKY])

    assert seen == [{"inside-marker"}, ["allow", "allow", "ask"]]
    assert markers(home) == {"inside-marker", ".outsiderc-marker"}
    assert home.events().count("completed") == 3
    assert "passed a harmless write" in home.gatepost("doctor", "claude")
