"""Grants and trust. The hook only judges these commands."""

import time

import pytest
from support.home import GATEPOST

pytestmark = pytest.mark.slow


def permissions(home, *commands, session="s1"):
    return [home.shell_hook(command, session)[0] for command in commands]


def test_a_grant_covers_the_effect_and_target_shown_and_no_more(home):
    screen = home.confirm("approve", home.park("rm -rf ~/old-build"), "--for", "session")
    assert f"delete {home.path}/old-build and anything in it" in screen
    covered = ("rm -rf ~/old-build", "rm -rf ~/old-build", "find ~/old-build/a -delete")
    assert permissions(home, *covered) == ["allow"] * 3
    beyond = (
        "rm -rf ~/Documents",
        "rm -rf ~/old-build-2",
        "rm -rf ~/old-build/..",
        "touch ~/old-build/AGENTS.md",
    )
    assert permissions(home, *beyond, "rm -rf ~/old-build ~/Documents") == ["deny"] * 5
    assert permissions(home, "rm -rf ~/old-build", session="s2") == ["deny"]


def test_a_timed_grant_holds_across_sessions_of_one_project_until_revoked(home):
    home.confirm("approve", home.park("git push -f origin topic"), "--for", "2h")
    same, *others = (
        "git push --force origin topic",
        "git push -f origin main",
        "GIT_DIR=../x git push -f origin topic",
    )
    assert permissions(home, same, *others, session="s2") == ["allow", "deny", "deny"]
    other_project = home.payload("Bash", {"command": same}, "s3") | {"cwd": str(home.write("b/c", "").parent)}
    assert home.hook(other_project)["hookSpecificOutput"]["permissionDecision"] == "deny"

    [grant] = home.listed("grants")
    assert "force-push topic" in home.gatepost("grants")
    home.gatepost("revoke", grant["id"])
    assert permissions(home, "git push -f origin topic") == ["deny"]


def test_a_timed_grant_ends(home):
    home.confirm("approve", home.park("touch ~/.markerrc"), "--for", "1s")
    time.sleep(1.1)
    assert (permissions(home, "touch ~/.markerrc"), home.listed("grants")) == (["deny"], [])


def test_what_is_not_understood_is_granted_word_for_word(home):
    home.confirm("approve", home.park('rm -rf "$A"'), "--for", "session")
    assert permissions(home, 'rm -rf "$A"', 'A=$(some-tool); rm -rf "$A"') == ["allow", "deny"]


def test_a_bad_duration_is_a_usage_error(home):
    assert home.attempt(GATEPOST, "approve", home.park("touch ~/.markerrc"), "--for", "ever").returncode == 2


def test_a_project_file_loosens_only_while_it_is_the_one_that_was_trusted(home):
    text = "[[rule]]\ncommand = 'sudo ls'\nverdict = 'allow'\n"
    home.write("project/.gatepost.toml", text)
    assert home.attempt(GATEPOST, "trust").returncode == 126
    assert permissions(home, "sudo ls") == ["deny"]
    assert "sudo ls" in home.confirm("trust")
    assert permissions(home, "sudo ls") == [None]
    home.write("project/.gatepost.toml", text + "# edited")
    assert permissions(home, "sudo ls") == ["deny"]


@pytest.mark.parametrize("elsewhere", ["git push production main", "git -C ../other push origin main"])
def test_a_grant_does_not_reach_another_remote_or_repository(home, elsewhere):
    assert "as in `git push origin main`" in home.confirm(
        "approve", home.park("git push origin main"), "--for", "2h"
    )
    assert permissions(home, "git push origin main", elsewhere) == ["allow", "deny"]


def test_the_prompt_for_a_grant_says_that_it_runs_the_call(home):
    assert "this call, now" in home.confirm("approve", home.park("touch ~/.markerrc"), "--for", "2h", "--run")
