"""Verdicts that depend on where the project and the gate's own folder are. Nothing here is run."""

import pytest
from support.cases import CASES, label_of, misjudged, read_cases, working_home

from gatepost.core.action import Action, Form, Input


@pytest.fixture
def home(tmp_path):
    return working_home(tmp_path)


def label(home, action):
    return label_of(home.decide(action))


@pytest.mark.slow
def test_brackets_and_spaces_in_the_projects_path_change_nothing(tmp_path):
    (root := tmp_path / "my [id] work").mkdir()
    home = working_home(root)
    about_paths = read_cases(
        [CASES / f"handlers/{name}.txt" for name in ("coreutils/files", "git", "wrappers")]
    )
    unquoted = ("${HOME}", "$d/hub.git", "cd $d ", "$d/logins")  # bash splits these
    cases = [case for case in about_paths if not any(each in case.command for each in unquoted)]
    assert list(misjudged(home, cases)) == []


@pytest.mark.parametrize("command", ["cd 'app/[id]' && rm *.tsx", r"rm app/\[id\]/*", "rm -r 'app/[id]'"])
def test_a_folder_with_brackets_holds_work(home, command):
    home.write("project/app/[id]/page.tsx", "new")
    assert label(home, command) == "save"


@pytest.mark.parametrize("variable", ["HOME", "TMPDIR"])
def test_in_a_shared_folder_only_the_records_are_the_gates(home, variable):
    home.environment["GATEPOST_HOME"] = home.environment[variable]
    assert label(home, 'touch new.txt "$TMPDIR/a"') == "allow"
    assert label(home, 'rm "$GATEPOST_HOME/ledger.db-wal"') == "deny"


def test_git_may_not_clean_away_the_ledger(home):
    home.environment["GATEPOST_HOME"] = str(home.write("project/.gate/ledger.db", "").parent)
    assert label(home, "git clean -fd") == "deny"


def test_commits_lost_in_two_steps(home):
    home.commit()
    assert label(home, "git reset HEAD~1 && git checkout .") == "ask"
    home.run("git", "branch", "twin")
    assert label(home, "git branch -D twin") == "allow"
    assert label(home, "git branch -D twin feature") == "ask"


def test_command_rules_know_the_home_and_gits_subcommand(home):
    home.policy(
        '[[rule]]\ncommand = "git push"\nverdict = "deny"\n'
        '[[rule]]\ncommand = "rm ~/data/*"\nverdict = "allow"\n'
    )
    assert label(home, "git -C . push") == "deny"
    assert label(home, "git stash push && rm ~/data/a.txt") == "allow"


@pytest.mark.parametrize(
    ("name", "arguments", "expected"),
    [
        ("directory_tree", {"path": "~/Documents"}, "allow"),
        ("open_file", {"path": "~/Documents/tax.txt"}, "allow"),
        ("open_file", {"path": "~/.ssh/id_ed25519"}, "ask"),
        ("edit_block", {"file_path": ".claude/settings.json"}, "ask"),
        ("replace_content", {"relative_path": ".gatepost.toml"}, "ask"),
        ("copy_file", {"source": "README.md", "destination": "~/.bashrc"}, "ask"),
        ("post_message", {}, "ask"),
        ("send_draft", {}, "ask"),
        ("run_command", {"command": ["rm", "-rf", "/"]}, "deny"),
        ("run_command", {"command": "rm", "args": ["-rf", "/"]}, "deny"),
    ],
)
def test_tools(home, name, arguments, expected):
    action = Action(name, arguments, str(home.project), (Input(Form.TOOL, name),))
    assert label(home, action) == expected


def test_a_message_names_what_find_selects_in_words(home):
    assert "delete everything in ~/data," in home.decide("find ~/data -delete").reasons[0].message


def test_a_tag_does_not_make_a_nested_repository_safe_to_delete(home):
    home.run("git", "clone", ".", "inner")
    assert label(home, "rm -rf inner") == "allow"
    home.run("sh", "-c", "cd inner && git commit --allow-empty -m Mine && git tag v1")
    assert label(home, "rm -rf inner") == "ask"
