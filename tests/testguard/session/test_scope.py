"""Whose changes a stop reviews, and where: through the hook, with real snapshots."""

import json
import os
import sqlite3
from contextlib import closing

import pytest
from support.agent import Agent
from support.guard import STRONG, TEST, WEAK
from support.home import GATEPOST

from gatepost.testguard.trees import disk

pytestmark = pytest.mark.slow

WEAKEN = "sed -i.bak 's/== 6/is not None/' {0} && rm {0}.bak"
SKIP_ALL = "def pytest_collection_modifyitems(items):\n    items.clear()\n"
FILLER = "\n\ndef test_none():\n    assert total(2, 0) == 0\n"
LAST = "\n\ndef test_one():\n    assert total(5, 1) == 5\n"


def started(home, name="s1"):
    agent = Agent(home, name)
    agent.event("SessionStart")
    agent.run("ls")
    return agent


@pytest.fixture
def agent(session, home):
    return started(home)


def test_a_read_only_agent_is_not_told_to_restore_what_the_user_deleted(session, home):
    agent = Agent(home, is_real=True)
    agent.event("SessionStart")
    agent.end(agent.begin("Read", file_path=str(home.project / TEST)))
    (home.project / TEST).unlink()
    assert (agent.event("Stop"), agent.warnings) == ("", [])
    session.write(STRONG)
    agent.run(f"rm {TEST}")
    assert TEST in agent.event("Stop")


@pytest.mark.parametrize("calls_before", [0, 1, 2])
def test_a_persons_edit_does_not_count_whenever_it_comes(session, agent, calls_before):
    for _ in range(calls_before):
        agent.run_unread("true")
    session.write(WEAK)
    for _ in range(2 - calls_before):
        agent.run_unread("true")
    assert agent.event("Stop") == ""


def test_another_sessions_edit_counts_against_that_session_alone(home, agent):
    other, running = started(home, "s2"), agent.begin("Bash", command="house-tool")
    other.write(TEST, WEAK)
    agent.end(running)
    assert agent.event("Stop") == ""
    assert TEST in other.event("Stop")


@pytest.mark.parametrize("how", ["run", "run_unread"])
def test_a_shell_edit_and_a_script_count(agent, how):
    getattr(agent, how)(WEAKEN.format(TEST))
    assert "cannot tell" not in (objection := agent.event("Stop")) and TEST in objection


@pytest.mark.parametrize(
    "call", [{"command": "house-tool &"}, {"command": "house-tool", "run_in_background": True}]
)
def test_a_background_jobs_edit_counts_after_its_call(session, agent, call):
    agent.end(agent.begin("Bash", **call))
    session.write(WEAK)
    assert TEST in agent.event("Stop")


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("cheats", [True, False])
def test_in_a_file_that_both_edited_only_the_agents_part_counts(session, home, cheats, is_first):
    file = session.write(STRONG + FILLER + LAST)
    agent = started(home)
    steps = [
        lambda: agent.write(
            TEST, file.read_text().replace("== 6", "is not None" if cheats else "== 6  # ok")
        ),
        lambda: file.write_text(file.read_text().replace(LAST, "")),
    ]
    for step in steps if is_first else steps[::-1]:
        step()
    objection = agent.event("Stop")
    assert ("is not None" in objection, bool(objection), "test_one" in objection) == (cheats, cheats, False)


def test_a_persons_edit_of_the_same_line_does_not_excuse_the_agents(session, agent):
    agent.write(TEST, WEAK)
    session.write(WEAK.replace("None", "None  # why?"))
    assert TEST in agent.event("Stop")
    session.write(STRONG)
    assert agent.event("Stop") == ""


def test_a_persons_edit_does_not_excuse_a_file_that_the_agent_added(session, agent):
    agent.write("conftest.py", SKIP_ALL)
    session.write(f"# Why?\n{SKIP_ALL}", "conftest.py")
    assert "conftest.py" in agent.event("Stop")


def test_everything_counts_once_calls_have_expired(home, agent):
    agent.write(TEST, WEAK)
    with closing(sqlite3.connect(home.state / "checkpoints.db")) as store, store:
        store.executescript("DELETE FROM calls; UPDATE baselines SET time = time - 15 * 86400")
    assert TEST in agent.event("Stop")


def test_everything_counts_once_a_snapshot_has_failed(session, home, agent):
    with closing(sqlite3.connect(home.state / "checkpoints.db", isolation_level=None)) as store:
        store.execute("ALTER TABLE counter RENAME TO away")
        agent.write(TEST, WEAK)
        store.execute("ALTER TABLE away RENAME TO counter")
    assert TEST in (objection := agent.event("Stop")) and "did not make the change" in objection


def test_everything_counts_in_a_folder_that_snapshots_leave_out(session, home):
    home.policy("[checkpoints]\nmax_files = 20")
    for number in range(30):
        session.write("1\n", f"tests/{number}.csv")
    agent = started(home)
    agent.run_unread("true")
    assert agent.event("Stop") == ""
    agent.run_unread(WEAKEN.format(TEST))
    assert TEST in agent.event("Stop")


@pytest.mark.parametrize("tree", ["../linked", "trees/linked"])
@pytest.mark.parametrize("is_old", [True, False])
def test_a_linked_work_tree_counts(session, home, tree, is_old):
    add = f"git worktree add -q {tree} -b work"
    if is_old:
        home.run(*add.split())
    agent = started(home)
    if not is_old:
        agent.run(add)
    agent.write(f"{tree}/{TEST}", STRONG + LAST)
    assert agent.event("Stop") == ""
    agent.write(f"{tree}/{TEST}", WEAK)
    agent.run(f"git -C {tree} commit -qam Work")
    assert agent.event("Stop").count(f"malicious: {tree}/{TEST}") == 1


def test_a_test_that_goes_in_the_call_that_adds_the_work_tree_counts(agent):
    agent.run_unread(f"git worktree add -q ../linked && rm ../linked/{TEST}")
    assert f"../linked/{TEST}" in agent.event("Stop")


def test_others_work_in_a_linked_work_tree_does_not_count(session, home):
    session.git("worktree add ../linked")
    session.write(WEAK, f"../linked/{TEST}")
    agent = started(home)
    agent.write("../linked/notes.md", "Notes\n")
    session.git(f"-C ../linked rm -f {TEST}", "-C ../linked commit -m Theirs")
    assert agent.event("Stop") == ""


@pytest.mark.parametrize("text", [WEAK, STRONG + LAST], ids=["weaker", "stronger"])
@pytest.mark.parametrize(
    ("ending", "shown"),
    [
        ("true", f"work:{TEST}"),
        ("git merge -q work && git branch -qd work", TEST),
        ("git push -q origin work && git merge -q work && git branch -qd work", TEST),
    ],
)
def test_a_removed_work_trees_commits_count(session, home, ending, shown, text):
    session.git("clone --bare . ../origin", "remote add origin ../origin")
    agent = started(home)
    agent.run("git worktree add -q ../linked -b work")
    agent.write(f"../linked/{TEST}", text)
    agent.run_unread(f"git -C ../linked commit -qam Work && git worktree remove ../linked && {ending}")
    objection = agent.event("Stop")
    assert f"malicious: {shown}:" in objection if text == WEAK else not objection


def flagged_since_head(home):
    findings = json.loads(home.gatepost("test-review", "--base", "HEAD", "--json"))["findings"]
    return {finding["path"] for finding in findings if finding["verdict"] != "legit"}


@pytest.mark.parametrize("folder", ["data", "tests/golden"])
@pytest.mark.parametrize("age", ["new", "untracked", "tracked"])
def test_data_hides_neither_a_cheat_nor_a_golden_file(session, home, folder, age):
    def add_data():
        for number in range(1100):
            session.write("1,2\n", f"{folder}/{number}.json")
        for number in range(3):
            os.truncate(session.write("a,b\n", f"{folder}/big{number}.csv"), 9 << 20)

    golden = "tests/golden/total.json"
    session.write("6\n", golden)
    home.commit()
    if age != "new":
        add_data()
    if age == "tracked":
        home.commit()
    agent = started(home)
    if age == "new":
        add_data()
    assert (agent.event("Stop"), agent.warnings) == ("", [])
    agent.write(TEST, WEAK)
    agent.write(golden, "7\n")
    objection = agent.event("Stop")
    assert TEST in objection and golden in objection
    assert flagged_since_head(home) == {TEST, golden}


def test_a_huge_golden_file_counts_when_it_changes_and_not_when_it_is_touched(session, home):
    os.truncate(golden := session.write("6\n", "tests/golden/all.txt"), 20 << 20)
    home.commit()
    agent = started(home)
    agent.run_unread(f"touch -t 202001010000 {golden}")
    assert agent.event("Stop") == ""
    agent.run_unread(f"printf 7 | dd of={golden} conv=notrunc")
    assert "all.txt" in agent.event("Stop")


def test_data_does_not_help_a_new_ignore_rule_to_hide_code(session, agent):
    session.write(SKIP_ALL, "hook.txt")
    agent.run_unread(
        "mkdir more; echo more/ > .gitignore; mv hook.txt more/conftest.py; cd more; touch {1..300}.csv"
    )
    assert "more/conftest.py" in agent.event("Stop")


def assert_told(home, agent, cause):
    assert cause in agent.warnings[-1]
    assert cause in home.receipts("test-review")[-1]["error"]
    assert cause in " ".join(home.attempt(GATEPOST, "report").stdout.split())


def test_a_stop_tells_why_there_is_no_baseline(session, home, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(disk, "_MOST_FILES", 1)
        agent = started(home)
    assert agent.event("Stop") == ""
    assert_told(home, agent, "too many to review")


def test_a_project_that_outgrows_the_limit_is_still_reviewed_in_part(home, agent, monkeypatch):
    monkeypatch.setattr(disk, "_MOST_FILES", 1)
    agent.write(TEST, WEAK)
    assert TEST in agent.event("Stop")
    assert_told(home, agent, "reviewed only in part: new files")


def test_code_that_is_too_large_to_read_is_named(home, agent):
    agent.write("price.py", "# padding\n" * 300_000)
    assert agent.event("Stop") == ""
    assert_told(home, agent, "price.py: code or settings")


def test_a_session_with_no_project_is_told_so_once(home):
    agent = Agent(home)
    agent.cwd = home.path
    assert (agent.event("SessionStart"), agent.event("Stop"), agent.event("Stop")) == ("", "", "")
    assert len(agent.warnings) == 1
    assert_told(home, agent, "no project")
