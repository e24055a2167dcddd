"""Who changed what, as `changes` shows it and `undo --session` takes it back."""

import signal
import subprocess
import sys
import time
from datetime import datetime

import pytest
from support.agent import Agent, command, git_state, picture, rows
from support.home import GATEPOST

pytestmark = pytest.mark.slow


def state(home):
    return picture(home.project), git_state(home)


def changed(home, session="s1"):
    """By name, whether it is surely the session's."""
    files = [file for row in rows(home, "changes", "--session", session) for file in row["files"]]
    return {file["path"].removeprefix(f"{home.project}/"): file["is_sure"] for file in files}


def a_nights_work(agent):
    agent.write("src/app.py", "rewritten\n")
    agent.run("git switch -qc night && git add -A && git commit -qm 'Work all night'")
    agent.run_unread("mkdir -p gen/deep; echo 1 > gen/deep/a; rm notes.txt; chmod +x README.md; git tag v1")
    agent.run("git rm -q src/clean.py; git stash -q; git add gen")


def test_a_session_is_taken_back_whole_and_that_can_be_undone(home, agent):
    home.run("git", "add", "notes.txt")
    before = state(home)
    a_nights_work(agent)
    after, tip = state(home), home.run("git", "rev-parse", "HEAD").strip()

    preview = command(home, "undo", "--session", "s1", "--dry-run")
    assert ("gen/deep/a (unsure)" in preview, state(home)) == (True, after)

    said = command(home, "undo", "--session", "s1")
    assert state(home) == before
    assert "Work all night" in said
    home.run("bash", "-c", "git reflog expire --expire=now --all; git gc -q --prune=now")
    assert tip in home.run("git", "rev-list", "--all")
    assert "nothing to take back" in command(home, "undo", "--session", "s1")

    command(home, "undo")
    assert state(home) == after
    command(home, "undo")
    assert state(home) == before


def test_what_reading_explains_is_sure_and_what_lies_between_calls_is_someone_elses(home, agent):
    agent.run("echo 1 > read.txt")
    home.write("project/between.txt", "a person's")
    agent.run_unread("echo 1 > unread.txt")
    call = agent.begin("Bash", command="touch named.txt")
    home.run("touch", "named.txt", "meanwhile.txt")
    agent.end(call)
    assert changed(home) == {"read.txt": True, "unread.txt": False, "named.txt": True}


def test_sessions_side_by_side(home, agent):
    other = Agent(home, "s2")
    calls = agent.begin("Bash", command="house-tool"), other.begin("Bash", command="house-tool")
    home.write("project/either.txt", "?")
    agent.end(calls[0]), other.end(calls[1])
    other.write("theirs.txt", "s2")
    assert (changed(home), changed(home, "s2")) == (
        {"either.txt": False},
        {"either.txt": False, "theirs.txt": True},
    )
    command(home, "undo", "--session", "s1")
    assert [(home.project / name).exists() for name in ("either.txt", "theirs.txt")] == [False, True]


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere a job counts until the session stops")
def test_a_change_while_its_job_runs_is_unsure(home, agent):
    call = agent.begin("Bash", command="house-tool", run_in_background=True)
    with subprocess.Popen(["cat"], cwd=home.project, stdin=subprocess.PIPE):
        agent.end(call)
        (home.project / ".env").unlink()
        assert ".env" in agent.run("touch a")
    agent.run("touch b")
    home.write("project/later.txt", "a person's")
    agent.run("touch c")
    assert changed(home) == {".env": False, "a": True, "b": True, "c": True}


def test_what_someone_else_changed_since_is_left_unless_forced(home, agent):
    agent.write("shared.txt", "the agent's\n")
    agent.write("own.txt", "the agent's\n")
    shared = home.write("project/shared.txt", "a person's\n")
    said = command(home, "undo", "--session", "s1")
    assert "shared.txt: someone else has changed it since" in said
    assert (shared.read_text(), (home.project / "own.txt").exists()) == ("a person's\n", False)
    command(home, "undo", "--session", "s1", "--force")
    assert not shared.exists()
    command(home, "undo")
    assert shared.read_text() == "a person's\n"


def test_a_persons_edit_between_two_of_the_sessions_survives(home, agent):
    agent.write("README.md", "first\n")
    home.write("project/README.md", "first\na person's\n")
    agent.write("README.md", "first\na person's\nsecond\n", "Edit")
    assert "README.md" in rows(home, "undo", "--session", "s1")[0]["left"].popitem()[0]
    assert (home.project / "README.md").read_text() == "first\na person's\n"


def test_a_persons_file_keeps_the_sessions_folder(home, agent):
    agent.write("new/own.txt", "x")
    kept = home.write("project/new/theirs.txt", "y")
    command(home, "undo", "--session", "s1")
    assert list(kept.parent.iterdir()) == [kept]


def test_a_branch_that_someone_else_has_committed_to_stays(home, agent):
    agent.run("echo 1 > a && git add a && git commit -qm agent")
    home.run("git", "commit", "--allow-empty", "-m", "person")
    before = git_state(home)
    assert "the branch main: someone else" in command(home, "undo", "--session", "s1")
    assert git_state(home) == before


def test_since_takes_back_every_agent_from_then_on(home, agent):
    agent.write("early.txt", "x")
    before, then = state(home), datetime.now().isoformat()
    agent.write("late.txt", "x")
    Agent(home, "s2").run_unread("rm .env late.txt")
    command(home, "undo", "--since", then)
    assert state(home) == before


def test_a_push_is_listed_and_stays(home, agent):
    home.run("bash", "-c", 'git init -q --bare "$TMPDIR/remote"; git remote add origin "$TMPDIR/remote"')
    agent.run("git switch -qc topic && git commit -qam 'Share it'")
    agent.run_unread("git push -q origin topic")
    [row] = rows(home, "changes")
    assert ([c["subject"] for c in row["commits"]], row["pushes"][0].split()[0]) == (
        ["Share it"],
        "origin/topic",
    )
    assert "pushed     origin/topic" in command(home, "undo", "--session", "s1")
    assert "topic" in home.run("git", "ls-remote", "origin")


def test_a_repository_whose_git_folder_was_deleted_gets_its_unsaved_work_back(home, agent):
    unsaved = (home.project / ".env").read_text()
    agent.run_unread("cd .. && chmod -R u+w project && rm -rf project")
    said = command(home, "undo", "--session", "s1", status=1)
    assert ((home.project / ".env").read_text(), "README.md was not taken back" in said) == (unsaved, True)


def test_a_work_tree_that_the_session_made_goes(home, agent):
    before = state(home)
    agent.run_unread("git worktree add -q ../side; echo x > ../side/new")
    command(home, "undo", "--session", "s1")
    assert (state(home), (home.path / "side").exists()) == (before, False)
    assert home.run("git", "worktree", "list").count("\n") == 1


def test_a_rebase_that_was_aborted_is_under_way_again(home, agent):
    conflict = """git stash -q; git switch -qc side; echo a > README.md; git commit -qam a; git switch -q main
        echo b > README.md; git commit -qam b; git rebase side; echo resolved by hand > README.md"""
    home.run("bash", "-c", conflict)
    before = state(home)
    assert "README.md" in agent.run("git rebase --abort")
    command(home, "undo", "--session", "s1")
    assert state(home) == before
    home.run("bash", "-c", "git add README.md && GIT_EDITOR=true git rebase --continue")


def test_no_hook_of_the_repository_runs(home, agent):
    a_nights_work(agent)
    for name in ("reference-transaction", "post-index-change", "post-checkout"):
        home.write(f"project/.git/hooks/{name}", '#!/bin/sh\ntouch "$HOME/ran"\n').chmod(0o755)
    agent.write("more.txt", "x")
    command(home, "undo", "--session", "s1")
    assert not (home.path / "ran").exists()


def test_diffs_are_redacted(home, agent):
    secret = "ghp_" + "a1B2" * 9
    agent.write("src/clean.py", f"committed = 2\ntoken = '{secret}'\n")
    agent.run_unread("rm notes.txt")
    shown = command(home, "changes", "--diff")
    assert all(part in shown for part in ("-committed = 1", "+committed = 2", "notes.txt is binary"))
    assert secret not in shown + command(home, "changes", "--diff", "--json")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["undo", "--session", "nobody"], "session nobody has no snapshots"),
        (["undo", "--session", ""], "has no snapshots"),
        (["changes", "--session", "nobody"], "session nobody has no snapshots"),
        (["undo", "--since", "soon"], "is no time"),
        (["undo", "abc", "--session", "s1"], "go with no ID"),
    ],
)
def test_a_mistake_is_named_and_changes_nothing(home, agent, arguments, cause):
    agent.write("a", "x")
    before = state(home)
    assert (cause in command(home, *arguments, status=2), state(home)) == (True, before)


def test_an_agents_own_undo_looks_only_at_its_session(home, agent):
    agent.run_unread("rm notes.txt")
    Agent(home, "s2").run_unread("rm .env")
    agent.run(f"{GATEPOST} undo")
    assert [(home.project / name).exists() for name in ("notes.txt", ".env")] == [True, False]
    agent.write("mine.txt", "x")
    agent.run(f"{GATEPOST} undo --since 1h")
    assert [(home.project / name).exists() for name in ("mine.txt", ".env")] == [False, False]


@pytest.mark.parametrize("words", ["--session s2", "--session s1 --force"])
def test_an_agent_must_ask_to_take_back_the_work_of_others(home, words):
    Agent(home, "s2").write("theirs.txt", "x")
    home.park(f"gatepost undo {words}")


def test_an_undo_that_is_killed_halfway_loses_nothing(home, agent):
    names = [f"{number:04}" for number in range(1500)]
    for name in names:
        home.write(f"project/many/{name}", f"a person's {name}\n")
    before = state(home)
    agent.run_unread("for f in many/*; do echo agent $f > $f; done; rm .env; mkdir .env; echo x > .env/x")
    after = state(home)

    def kill_halfway():
        with subprocess.Popen(
            [GATEPOST, "undo", "--session", "s1"], cwd=home.project, env=home.environment
        ) as undo:
            while undo.poll() is None and "agent" in (home.project / "many/0100").read_text():
                time.sleep(0.001)
            undo.send_signal(signal.SIGKILL)
        assert state(home) not in (before, after)

    kill_halfway()
    home.gatepost("undo")
    assert state(home) == after
    kill_halfway()
    home.gatepost("undo", "--session", "s1")
    assert state(home) == before


@pytest.mark.parametrize("text", ["git merge --no-commit side", "git rebase side", "git cherry-pick side"])
def test_an_operation_that_the_session_left_under_way_is_ended(home, agent, text):
    fork = """git stash -q; git switch -qc side; echo a > README.md; git commit -qam a; git switch -q main
        echo b > README.md; git commit -qam b"""
    home.run("bash", "-c", fork)
    before = state(home), home.run("git", "status")
    agent.run(f"{text} || true")
    assert ".git/" in command(home, "undo", "--session", "s1")
    assert (state(home), home.run("git", "status")) == before


def test_a_work_tree_that_someone_has_worked_in_stays_whole(home, agent):
    agent.run("git worktree add -q ../side")
    home.run("bash", "-c", "cd ../side; echo staged > README.md; git add README.md; echo later > README.md")
    before = state(home), picture(home.path / "side")
    assert "someone else has worked in this work tree" in command(home, "undo", "--session", "s1")
    assert (state(home), picture(home.path / "side")) == before
    assert home.run("git", "-C", "../side", "show", ":README.md") == "staged\n"
    home.write("side/new", "keeps the folder")
    before = picture(home.path / "side")
    command(home, "undo", "--session", "s1", "--force")
    command(home, "undo")
    assert picture(home.path / "side") == before
    home.run("git", "-C", "../side", "status")


def test_a_file_that_someone_has_committed_since_is_left(home, agent):
    agent.write("new.py", "x\n")
    home.run("bash", "-c", "git add new.py; git commit -qm mine")
    assert "new.py: someone else" in command(home, "undo", "--session", "s1")
    assert (home.project / "new.py").exists()


def test_a_database_whose_journal_someone_has_written_since_is_left(home, agent):
    agent.write("dev.db", "the agent's")
    home.write("project/dev.db-wal", "a person's")
    assert "dev.db: someone else" in command(home, "undo", "--session", "s1")
    assert (home.project / "dev.db").exists()


def test_a_call_that_never_ended_is_named(home, agent):
    agent.begin("Bash", command="house-tool")
    home.run("git", "commit", "-qam", "the next morning")
    shown = command(home, "changes")
    assert all(part in shown for part in ("`house-tool` was never reported", "main, now at", "(unsure)"))
    assert "never reported" in command(home, "undo", "--session", "s1", "--dry-run")


def test_a_read_only_folder_is_opened_for_the_undo_and_closed_again(home, agent):
    (home.project / "src").chmod(0o555)
    before = state(home)
    agent.run_unread("echo x > src/app.py; mkdir -p cache/m; echo c > cache/m/c; chmod -R a-w cache")
    command(home, "undo", "--session", "s1")
    assert state(home) == before
