"""Whatever destroys unsaved work, the agent is told, the report says so, and `undo` brings it back."""

import os
import re
import shutil
import sqlite3
from contextlib import closing

import pytest
from support.agent import Agent, command, git_state, picture, rows
from support.home import GATEPOST

UNREAD = {
    "deleted": ("rm notes.txt .env", "notes.txt"),
    "a folder of odd files": ("chmod -R u+w drafts; rm -r drafts", "drafts/"),
    "overwritten": ("echo scaffold > src/app.py", "src/app.py"),
    "emptied": (": > .env", ".env"),
    "reverted": ("git checkout -q -- .", "src/app.py"),
    "cleaned": ("git clean -qfdx", ".env"),
    "moved onto each other": ("for f in notes.txt .env; do mv $f same; done; rm same", "notes.txt"),
    "replaced by a link": ("ln -sf README.md notes.txt", "notes.txt"),
}


@pytest.mark.parametrize(("text", "name"), UNREAD.values(), ids=UNREAD)
def test_a_loss_that_nothing_predicted(home, agent, text, name):
    before = picture(home.project)
    told = agent.run_unread(text)
    assert "destroyed unsaved work that this session did not make" in told
    assert name in told
    assert picture(home.project) != before
    command(home, *re.search(r"`gatepost (undo \w+)`", told)[1].split())
    assert picture(home.project) == before


def test_a_job_that_ends_just_after_its_call_does_not_double_the_loss(home, agent, monkeypatch):
    monkeypatch.setattr("gatepost.storage.snapshots.jobs.left_running", lambda call: ["a job"])
    monkeypatch.setattr("gatepost.storage.snapshots.jobs.is_running", lambda label: False)
    agent.run_unread("rm notes.txt")
    assert len(home.receipts("lost")) == 1


@pytest.mark.slow
def test_a_recipe_through_the_real_hook(home):
    home.write("project/Makefile", "clean:\n\trm -f notes.txt\n")
    before, repository = picture(home.project), picture(home.project / ".git", None)
    assert "notes.txt" in Agent(home, is_real=True).run("make clean")
    assert picture(home.project / ".git", None) == repository
    home.gatepost("undo")
    assert picture(home.project) == before


@pytest.mark.slow
def test_gatepost_run_tells_of_a_loss(home):
    home.write("project/Makefile", "clean:\n\trm -f notes.txt\n")
    before = picture(home.project)
    done = home.attempt(GATEPOST, "run", "--", "make", "clean")
    assert (done.returncode, "run `gatepost undo" in done.stderr) == (0, True)
    home.gatepost("undo")
    assert picture(home.project) == before


HARMLESS = [
    "echo new > made.txt",
    "mv notes.txt renamed.txt",
    "rm src/clean.py",
    "echo more >> .env",
    "git add -A && git commit -qm all && rm notes.txt",
    "git stash -qu",
    "mkdir node_modules; echo x > node_modules/x; rm -r node_modules",
]


@pytest.mark.parametrize("text", HARMLESS)
def test_what_loses_nothing_is_no_news(home, agent, text):
    assert agent.run_unread(text) == ""
    assert rows(home, "undo", "--list") == []


def test_the_sessions_own_work_is_no_news_but_can_be_had_back(home, agent):
    agent.write("plan.md", "mine\n")
    assert agent.run_unread("rm plan.md") == ""
    command(home, "undo")
    assert (home.project / "plan.md").read_text() == "mine\n"


def test_what_an_unread_program_made_is_not_the_sessions_own(agent):
    agent.run_unread("echo perhaps a person wrote this meanwhile > out.txt")
    assert "may not be this session's own: out.txt" in agent.run("rm out.txt")


def test_a_persons_lines_are_theirs_after_the_session_has_edited_the_file(home, agent):
    home.write("project/doc.md", "one\ntwo\nthree\n")
    assert agent.write("doc.md", "one\ntwo\nthree\nfour\n", "Edit") == ""
    assert "doc.md" in agent.write("doc.md", "four\n", "Edit")
    command(home, "undo")
    assert (home.project / "doc.md").read_text() == "one\ntwo\nthree\nfour\n"


def test_later_harmless_calls_do_not_hide_the_loss(home, agent):
    agent.run_unread("rm .env")
    agent.write("a.txt", "1\n")
    agent.write("a.txt", "2\n", "Edit")
    agent.begin("Bash", command="rm notes.txt")  # and the host does not run it
    command(home, "undo")
    assert (home.project / ".env").exists()


def test_a_folder_is_not_rebuildable_by_its_name_alone(home, agent):
    home.write("project/target/list.csv", "customers\n")
    home.write("project/.gitignore", ".env\nnode_modules\n")
    home.write("project/node_modules/left/index.js", "rebuildable\n")
    assert "node_modules" not in agent.run_unread("rm -r target node_modules")
    command(home, "undo")
    assert [(home.project / name).exists() for name in ("target/list.csv", "node_modules")] == [True, False]


def test_outside_git(home, agent):
    shutil.rmtree(home.project / ".git")
    before = picture(home.project)
    assert "src/clean.py" in agent.run_unread("rm -r src")
    command(home, "undo")
    assert picture(home.project) == before


def test_a_staged_version(home, agent):
    home.run("git", "add", "src/app.py")
    home.write("project/src/app.py", "edited again\n")
    agent.run_unread("git reset -q --hard")
    command(home, "undo", name := rows(home, "undo", "--list")[0]["id"])
    assert (home.project / "src/app.py").read_text() == "edited again\n"
    command(home, "undo", name, "--staged")
    assert (home.project / "src/app.py").read_bytes() == b"edited = 2\r\n"


def test_a_dropped_stash_and_a_deleted_branch(home, agent):
    home.run(
        "bash",
        "-c",
        "git stash -qm idea; git switch -qc side; git commit -qm x --allow-empty; git switch -q main",
    )
    before = git_state(home)
    told = agent.run_unread("git stash drop -q; git branch -qD side")
    assert all(part in told for part in ("idea", "the branch side"))
    command(home, "undo")
    assert git_state(home) == before


def test_a_nested_clone_comes_back_with_its_history(home, agent):
    home.run("bash", "-c", "git init -q lib; cd lib; echo 1 > a; git add a; git commit -qm only; echo 2 > b")
    assert "lib/b" in agent.run_unread("rm -rf lib")
    command(home, "undo")
    assert home.run("bash", "-c", "cd lib; git log --format=%s; git status -s; cat a") == "only\n?? b\n1\n"


def test_a_linked_work_tree_beside_the_project(home, agent):
    home.run("bash", "-c", "git worktree add -q ../side; echo draft > ../side/draft.txt")
    before = picture(home.path / "side")
    assert "draft.txt" in agent.run_unread("git worktree remove --force ../side")
    command(home, "undo")
    assert picture(home.path / "side") == before
    assert home.run("git", "-C", "../side", "status", "--short") == "?? draft.txt\n"


def test_a_call_whose_end_is_never_reported_is_closed_by_undo(home, agent):
    agent.begin("Bash", command="house-tool")
    (home.project / ".env").unlink()
    command(home, "undo")
    assert (home.project / ".env").read_text() == "TOKEN=1\n"


def test_a_call_whose_end_is_never_reported_is_closed_at_the_next_event(home, agent):
    agent.begin("Bash", command="house-tool")
    (home.project / ".env").unlink()
    assert ".env" in agent.event("UserPromptSubmit", prompt="go on")


def test_a_tool_of_the_hosts_that_the_gate_does_not_know(home, agent):
    call = agent.begin("Scaffold", template="web")
    (home.project / ".env").unlink()
    assert ".env" in agent.end(call)


def test_a_call_that_only_reads_takes_no_snapshot(home, agent):
    home.policy('[tests]\nmode = "off"')
    agent.run("git status; cat README.md")
    agent.end(agent.begin("TodoWrite", todos=[]))
    assert not (home.state / "checkpoints.db").exists()


def test_the_report_needs_a_person_until_the_work_is_back(home, agent):
    agent.run_unread("rm notes.txt")
    [loss] = rows(home, "report")[0]["losses"]
    text = command(home, "report", "--check", status=1)
    assert all(part in text for part in ("Work that an agent destroyed", "notes.txt", loss["commands"][0]))
    command(home, *loss["commands"][0].split()[1:])
    assert "Restored: notes.txt" in command(home, "report", "--check")


def test_a_loss_that_the_call_named_is_reported_and_needs_nobody(home, agent):
    assert "notes.txt" in agent.run("rm notes.txt")
    assert "Saved: notes.txt" in command(home, "report", "--check")


def test_a_file_name_stays_text(home, agent):
    home.write("project/\x1b[2Jevil\nline", "work\n")
    told = agent.run_unread("rm ./*evil*")
    shown = told + command(home, "report") + command(home, "changes", "--diff") + command(home, "undo")
    assert ("evil" in told, "\x1b" in shown, "evil\nline" in shown) == (True, False, False)


@pytest.mark.parametrize(
    ("setting", "text"),
    [
        ("filter.own.clean 'grep -v output'", b"code\noutput\n"),
        ("filter.own.clean 'tr A-Z a-z'", b"THE SAME SIZE\n"),
        ("core.autocrlf input", b"one\r\n"),
    ],
)
def test_a_committed_file_that_git_converts_comes_back_byte_for_byte(home, agent, setting, text):
    home.write("project/.gitattributes", "*.nb filter=own\n" * setting.startswith("filter"))
    (path := home.project / "book.nb").write_bytes(text)
    os.utime(path, (0, 0))  # so that git trusts its index
    home.run("bash", "-c", f"git config {setting}; git add book.nb .gitattributes; git commit -qm book")
    agent.run("touch a; git add a")
    agent.run("rm book.nb")
    command(home, "undo", "--session", "s1")
    assert path.read_bytes() == text


def test_a_hook_of_gits_is_work(home, agent):
    hook = home.write("project/.git/hooks/pre-commit", "lint\n")
    assert ".git/hooks/pre-commit" in agent.run_unread("rm .git/hooks/*; git config core.hooksPath x")
    assert ".git/config" in command(home, "changes")
    command(home, "undo")
    assert hook.read_text() == "lint\n"


def test_a_database_in_use_is_no_news_until_it_is_replaced(home, agent):
    def run(script):
        call = agent.begin("Bash", command="house-tool")
        with closing(sqlite3.connect(home.project / "dev.db")) as database:
            database.executescript(script)
        return agent.end(call)

    with closing(sqlite3.connect(home.project / "dev.db")) as database:
        database.executescript("CREATE TABLE users (name); INSERT INTO users VALUES ('Ada Lovelace')")
    assert (run("INSERT INTO users VALUES ('Grace')"), rows(home, "undo", "--list")) == ("", [])
    assert "dev.db" in run("DROP TABLE users; CREATE TABLE other (thing); VACUUM")


def test_a_loss_that_a_person_has_restored_is_not_told_later(home, agent):
    agent.begin("Bash", command="house-tool")
    (home.project / ".env").unlink()
    command(home, "undo")
    assert agent.event("Stop") == ""


def test_a_program_that_is_built_again_is_no_loss(home, agent):
    shutil.copy(shutil.which("cat"), home.project / "built")
    assert agent.run_unread('cp "$(command -v ls)" built') == ""


REMOVE, DELETE = "git worktree remove --force ../wt", "git branch -qD wt"


@pytest.mark.parametrize("has_commits", [False, True])
@pytest.mark.parametrize("steps", [[f"{REMOVE} && {DELETE}"], [REMOVE, DELETE]], ids=["one call", "two"])
def test_a_work_tree_comes_back_on_its_branch(home, agent, steps, has_commits):
    agent.run("git worktree add -q ../wt -b wt")
    if has_commits:
        agent.run("cd ../wt && echo 1 > done.txt && git add done.txt && git commit -qm done")
    agent.write("../wt/src/clean.py", "mine\n")
    before = picture(home.path / "wt"), git_state(home)
    for step in steps:
        agent.run(step)
    for checkpoint in reversed(rows(home, "undo", "--list")):
        command(home, "undo", checkpoint["id"])
        assert home.run("git", "-C", "../wt", "status", "-sb") == "## wt\n M src/clean.py\n"
    assert (picture(home.path / "wt"), git_state(home)) == before


def test_a_work_tree_comes_back_on_a_branch_that_a_person_has_deleted(home, agent):
    agent.run("git worktree add -q ../wt -b wt")
    agent.write("../wt/src/clean.py", "mine\n")
    agent.run(REMOVE)
    home.run(*DELETE.split())
    assert "refs/heads/wt" in command(home, "undo")
    assert home.run("git", "-C", "../wt", "status", "-sb") == "## wt\n M src/clean.py\n"


def test_a_work_tree_whose_branch_cannot_come_back_is_reported(home, agent):
    agent.run("git worktree add -q ../wt -b wt")
    agent.write("../wt/src/clean.py", "mine\n")
    agent.run(f"{REMOVE} && {DELETE}")
    home.run("git", "branch", "wt/in-the-way")
    assert "refs/heads/wt was not restored" in command(home, "undo", status=1)
    assert (home.path / "wt/src/clean.py").read_text() == "mine\n"


def test_what_a_person_reverted_is_not_lost_with_the_sessions_work(home, agent):
    agent.run("touch a")
    home.run("git", "checkout", ".")
    agent.write("src/app.py", "mine\n")
    assert agent.run("git reset -q --hard") == ""
    assert rows(home, "report")[0]["losses"] == []


def test_an_undo_leaves_a_version_with_whoever_made_it(home, agent):
    home.commit()
    agent.write("src/app.py", "mine\n")
    assert agent.run("git reset -q --hard") == ""
    command(home, "undo")
    assert agent.run("git reset -q --hard") == ""
    assert rows(home, "report")[0]["losses"] == []
    home.write("project/src/app.py", "theirs\n")
    assert "did not make: src/app.py" in agent.run_unread("git reset -q --hard")
    command(home, "undo")
    assert "did not make: src/app.py" in agent.run_unread("git reset -q --hard")


def test_a_persons_file_does_not_become_the_sessions_by_a_move(agent):
    agent.run("mv notes.txt moved.txt")
    assert "may not be this session's own: moved.txt" in agent.run("rm moved.txt")
