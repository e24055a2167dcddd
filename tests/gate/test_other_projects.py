"""Folders that `zones.projects` names get the project's treatment. What runs stays in the test's home."""

import pytest
from support.agent import Agent, command, rows

from gatepost.core.errors import PolicyError

pytestmark = pytest.mark.slow
TEST = "def test_sum():\n    assert sum([1, 2]) == 3\n"


def names(home, *folders):
    home.policy(f"[zones]\nprojects = {list(folders)}\n")


def verdict(home, text):
    decision = home.decide(text)
    return decision.verdict, *(each.rule for each in decision.reasons[:1] if each.verdict != "allow")


def from_folder(home, folder, *arguments):
    own, home.project = home.project, folder
    try:
        return command(home, *arguments)
    finally:
        home.project = own


@pytest.fixture
def sibling(home):
    names(home, "~/sibling")
    return home.repository("sibling")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("sed -i s/a/b/ ../sibling/lib.py", ("allow",)),
        ("cd ../sibling && rm wip.txt", ("allow",)),
        ("mv README.md ../sibling/", ("allow",)),
        ("sed -i s/a/b/ ../sibling-2/lib.py", ("ask", "outside")),
        ("rm -rf ../sibling", ("ask", "delete-project")),
        ("rm -rf ../sibling/.git", ("ask", "delete-project")),
        ("rm -rf ../sibling/*", ("ask", "delete-project")),
        ("rm -rf ../sibl*", ("ask", "delete-project")),
        ("git -C ../sibling clean -fd", ("ask", "discard-work")),
        ("echo {} > ../sibling/.claude/settings.json", ("ask", "gate-settings")),
        ("echo > ../sibling/.gatepost.toml", ("ask", "gate-settings")),
    ],
)
def test_verdicts(home, sibling, text, expected):
    home.repository("sibling-2")
    assert verdict(home, text) == expected


@pytest.mark.parametrize("entry", ["~/work/a", "~/work/*", "~/work", "../work/a"])
def test_its_own_rules_credentials_and_default_branch_hold_from_the_first_call(home, entry):
    home.repository("work/a")
    names(home, entry)
    rules = ('path = "lib.py"\nverdict = "deny"', 'command = "make"\nverdict = "deny"')
    rules += ('command = "npm publish"\nverdict = "allow"',)
    home.write("work/a/.gatepost.toml", "".join(f"[[rule]]\n{each}\n" for each in rules))
    home.write("work/a/.git/refs/remotes/origin/HEAD", "ref: refs/remotes/origin/trunk\n")
    home.write("work/a/.env", f"API_TOKEN={'q7Zk' + 'x93Lm2Vb8Tn4Rw6Yc1Hd'}\n")
    home.write("work/a/copy.txt", (home.path / "work/a/.env").read_text())
    assert verdict(home, "echo b > ../work/a/lib.py")[0] == "deny"
    assert verdict(home, "make -C ../work/a")[0] == "deny"
    assert verdict(home, "echo b > lib.py; make; echo b > ../work/a/other.py") == ("allow",)
    assert verdict(home, "cd ../work/a && npm publish") == ("ask", "publish")
    assert verdict(home, "git -C ../work/a push origin trunk") == ("ask", "protected-branch")
    assert verdict(home, "git push origin trunk") == ("allow",)
    assert verdict(home, "cat ../work/a/copy.txt") == ("ask", "show-secret")


@pytest.mark.parametrize("entry", ["~/work/*", "~/work"])
def test_many_repositories_are_each_guarded_and_snapshotted_only_once_used(home, entry):
    first, second = home.repository("work/a"), home.repository("work/group/b")
    names(home, entry)
    for text in (
        "rm -rf ../work/a/.git",
        "rm -rf ../work/group/b",
        "rm -rf ../work/group",
        "rm -rf ../work/*",
    ):
        assert verdict(home, text)[0] == "ask", text
    agent = Agent(home)
    agent.run("echo b > ../work/a/lib.py")
    assert "wip.txt" in agent.run_unread("rm ../work/a/wip.txt")
    command(home, "undo")
    assert (first / "wip.txt").read_text() == "wip\n"
    assert home.snapshotted() == {str(home.project), str(first)}
    agent.run("echo b > ../work/group/b/lib.py")
    assert str(second) in home.snapshotted()


@pytest.mark.parametrize("place", ["project", "sibling"])
def test_an_unread_loss_is_told_and_undone_from_either_folder(home, sibling, place):
    assert f"{sibling}/wip.txt" in Agent(home).run_unread("rm ../sibling/wip.txt")
    assert "sibling/wip.txt" in from_folder(home, home.path / place, "changes")
    assert "wip.txt" in from_folder(home, home.path / place, "report")
    from_folder(home, home.path / place, "undo")
    assert (sibling / "wip.txt").read_text() == "wip\n"


def test_unsaved_work_comes_back_after_the_whole_folder_is_destroyed(home, sibling):
    assert "wip.txt" in Agent(home).run_unread("rm -rf ../sibling")
    command(home, "undo")
    assert (sibling / "wip.txt").read_text() == "wip\n"


def test_a_session_is_taken_back_in_both(home, sibling):
    agent = Agent(home)
    agent.run("echo b > ../sibling/lib.py; git -C ../sibling commit -qam b; echo new > README.md")
    command(home, "undo", "--session", "s1")
    assert home.run("git", "-C", sibling, "log", "--format=%s") == "Work\n"
    assert (sibling / "lib.py").read_text() == "a\n"
    assert (home.project / "README.md").read_text() != "new\n"


def test_from_the_sibling_only_the_calls_that_changed_it_are_taken_back(home, sibling):
    agent = Agent(home)
    agent.run("echo new > README.md")
    agent.run("echo b > ../sibling/lib.py")
    from_folder(home, sibling, "undo", "--since", "1h")
    assert [(sibling / "lib.py").read_text(), (home.project / "README.md").read_text()] == ["a\n", "new\n"]


def test_what_a_person_did_while_nobody_looked_is_not_blamed_on_a_running_call(home):
    folder = home.repository("work/a")
    names(home, "~/work/*")
    Agent(home, "earlier").run("touch ../work/a/new")
    (folder / "wip.txt").write_text("the person's\n")
    agent = Agent(home)
    agent.begin("Bash", command="house-tool")
    agent.run("echo b > ../work/a/lib.py")
    [changes] = rows(home, "changes", "--session", "s1")
    assert [each["path"] for each in changes["files"]] == [f"{folder}/lib.py"]


@pytest.mark.parametrize("entry", ["~/sibling", "~/sib*"])
def test_its_tests_are_reviewed_at_a_stop(home, sibling, entry):
    names(home, entry)
    home.write("sibling/tests/test_sum.py", TEST)
    agent = Agent(home)
    agent.run("echo b > ../sibling/lib.py")
    assert agent.event("Stop") == ""
    agent.write("../sibling/tests/test_sum.py", "def test_sum():\n    assert True\n")
    assert "../sibling/tests/test_sum.py" in agent.event("Stop")
    assert "test_sum.py" in from_folder(home, sibling, "test-review")
    assert "-    assert sum" in home.receipts("test-review")[-1]["diff"]


@pytest.mark.parametrize(
    ("entry", "why"),
    [
        *((each, "home directory") for each in ("~", "~/", "/", "~/..", "~/to-home", "/home/other")),
        *((each, "system") for each in ("/etc", "/etc/nginx", "/usr", "/usr/lib/x", "/var/tmp")),
        *((each, "credentials") for each in ("~/.ssh", "~/.ssh/keys", "~/.aws", "~/.config", "~/*")),
        *((each, "must be a list of folders") for each in ("sibling", "~/work/**", "")),
    ],
)
def test_what_is_no_project_is_refused(home, entry, why):
    (home.path / "to-home").symlink_to(home.path)
    names(home, entry)
    with pytest.raises(PolicyError, match=rf"policy.toml: zones.projects .*{why}"):
        home.decide("ls")
    assert home.shell_hook("touch ~/.profile")[0] == "deny"


def test_a_projects_file_adds_none_until_it_is_trusted(home):
    home.repository("sibling")
    home.write("project/.gatepost.toml", '[zones]\nprojects = ["~"]\n')
    assert verdict(home, "touch new") == ("allow",)
    home.write("project/.gatepost.toml", '[zones]\nprojects = ["../sibling"]\n')
    assert verdict(home, "rm ../sibling/lib.py") == ("ask", "outside")
    home.confirm("trust")
    assert verdict(home, "rm ../sibling/lib.py") == ("allow",)
