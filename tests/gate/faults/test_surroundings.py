"""A clock that jumps, a directory that is gone, and a git that does not work."""

import json
import shutil

import pytest

pytestmark = pytest.mark.slow
RISKY = "git push --force"  # only ever judged
DAY = 86_400


def jump(scene, seconds):
    """To the gate, moving its stored times back is the clock going forward."""
    scene.sql("UPDATE requests SET changed = changed - ?1, expires = expires - ?1", seconds)
    scene.sql("UPDATE grants SET expires = expires - ?", seconds)
    scene.sql(
        "UPDATE memories SET body = json_set(body, '$.since', json_extract(body, '$.since') - ?)", seconds
    )


@pytest.mark.parametrize("seconds", [DAY, -DAY])
@pytest.mark.parametrize("grant", [False, True], ids=["approval", "grant"])
def test_a_jump_ends_a_yes_for_good(scene, grant, seconds):
    scene.call(RISKY)
    scene.answer(grant)
    jump(scene, seconds)
    assert scene.call(RISKY)[0] == "deny"
    jump(scene, -seconds)
    assert scene.call(RISKY)[0] == "deny"
    scene.answer(grant)
    jump(scene, -60)  # as a time server might
    assert scene.call(RISKY)[0] == "allow"


def test_a_clock_set_back_neither_stretches_a_time_limit_nor_lifts_a_pause(scene, home):
    home.policy("[autonomy]\ntimeout_minutes = 30")
    scene.call("touch marker")
    scene.hook(home.payload("Bash", {"command": "touch marker"}, event="PostToolUse"), event="PostToolUse")
    jump(scene, -DAY)
    assert scene.call("touch marker")[0] is None
    for seconds in (3600, -DAY):
        jump(scene, seconds)
        assert "paused" in scene.call("touch marker")[1]
    assert scene.call("ls")[0] is None


def test_a_deleted_directory(scene, home):
    scene.prefix = ("sh", "-c", 'mkdir gone && cd gone && rmdir ../gone && exec "$@"', "sh")
    scene.only_reads_pass()
    for cwd in (home.project / "gone", home.path / "gone/too"):
        for command, is_denied in (("ls", False), (RISKY, True), (f"rm -r {home.project}", True)):
            payload = home.payload("Bash", {"command": command}, cwd.name) | {"cwd": str(cwd)}
            assert ('"deny"' in json.dumps(scene.hook(payload))) is is_denied, command
    answer = scene.hook({"tool_name": "Bash", "tool_input": {"command": "rm -r ."}})
    assert "no longer exists" in answer["hookSpecificOutput"]["permissionDecisionReason"]
    scene.works()


GITS = {
    "missing": None,
    "stub": "echo 'xcrun: error: invalid active developer path' >&2; exit 1",  # macOS without its tools
    "killed": "kill -9 $$",
    "half": f'case "$*" in *config*) exec {shutil.which("git")} "$@";; esac; exit 1',
}


def path_with(home, script):
    if script:
        home.write("bin/git", f"#!/bin/sh\n{script}\n").chmod(0o755)
    return str(home.path / "bin")


@pytest.mark.parametrize("git", GITS)
def test_without_a_working_git_no_work_is_lost(scene, home, git):
    home.write("project/README.md", "unsaved\n")
    path = path_with(home, GITS[git])
    assert scene.call("cat README.md", PATH=path)[0] is None
    for command in ("git reset --hard", "git clean -fd"):
        assert scene.call(command, PATH=path)[0] == "deny", command
    assert scene.call("rm notes.txt", PATH=path)[0] == "deny" or home.receipts("checkpoint")
    if git != "half":
        assert "install" in scene.diagnosis("git", PATH=path)[1]


def test_a_git_that_hangs(scene, home):
    path = path_with(home, f"exec {shutil.which('sleep')} 60")
    permission, shown = scene.call("git reset --hard", PATH=path)
    assert (permission, "git took over" in shown) == ("deny", True)
