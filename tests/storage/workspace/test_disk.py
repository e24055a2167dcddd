import os
from contextlib import suppress

import pytest

from gatepost.core.facts import FactsUnavailable, Repository
from gatepost.storage.workspace import listing
from gatepost.storage.workspace.disk import find_project


def test_the_project_is_the_work_tree_or_the_directory(home, repo):
    assert find_project(repo / "src", home / "") == repo / ""
    assert find_project(home / "build", home / "") == home / "build"


def test_the_home_is_never_a_project_even_as_a_repository(home):
    home.commit("notes/a")
    assert find_project(home / "notes", home / "") == home / "notes"
    for directory in (home / "", home / "..", "/"):
        assert find_project(directory, home / "") is None


def test_repositories_are_read_without_git(home, repo):
    repo.git("worktree", "add", "-q", "-b", "fix/one", home / "linked")
    repo.git("worktree", "add", "-q", "--detach", home / "detached")
    home.git("clone", "-q", repo / "", "clone")
    (repo.path / "src/.git").mkdir()  # not a repository
    facts = repo.facts(PATH=home / "nowhere")

    assert facts.repository(repo / "src/not/yet") == Repository(repo / "", repo / ".git", "main")
    assert facts.repository(home / "linked/src") == Repository(home / "linked", repo / ".git", "fix/one")
    assert facts.repository(home / "detached").branch is None
    assert facts.repository(home / "") is None
    assert facts.default_branches(facts.repository(home / "clone")) == {"main"}
    assert facts.default_branches(facts.repository(repo / "")) == set()


def test_the_placeholder_head_of_a_reftable_repository_is_not_taken_for_a_branch(repo):
    repo.write(".git/HEAD", text="ref: refs/heads/.invalid\n")
    repo.write(".git/reftable/tables.list", text="")
    assert repo.facts().repository(repo / "").branch is None


def test_only_variables_that_place_files_are_shared(project):
    assert set(project.facts(TMPDIR="/t", API_TOKEN="x").environment) == {"HOME", "TMPDIR"}


def test_file_types_and_links(project):
    project.write("d/f")
    os.symlink("d", project / "link")
    os.mkfifo(project / "fifo")
    facts = project.facts()
    kinds = [facts.file_type(project / name) for name in ("d", "d/f", "link", "fifo", "d/f/x")]
    assert kinds == ["directory", "file", "link", "other", None]
    assert facts.real_path(project / "link/new") == project / "d/new"
    assert [facts.read_text(path) for path in (project / "fifo", project / "d", "/dev/zero")] == [None] * 3


@pytest.mark.parametrize(
    ("data", "text"),
    [
        (b"\xef\xbb\xbfecho caf\xe9\r\n", "echo caf\ufffd\r\n"),
        (b"\xff\xfe\necho\n", "\ufffd\ufffd\necho\n"),
        (b"echo\n\0\necho", "echo\n\0\necho"),
        pytest.param(b"\x7fELF" + bytes(2 << 20), None, id="large binary"),
    ],
)
def test_read_text(project, data, text):
    (project.path / "f").write_bytes(data)
    assert project.facts().read_text(project / "f") == text


def test_a_large_text_is_unavailable_rather_than_cut(project):
    project.write("f", text="#" * (2 << 20))
    with pytest.raises(FactsUnavailable):
        project.facts().read_text(project / "f")


@pytest.mark.parametrize(
    ("pattern", "names"),
    [
        ("*", "1.txt a.py loop src"),
        (".*", ".env .hidden"),
        ("*/", "loop/ src/"),
        ("*/b.py", "src/b.py"),
        ("[^a]*.*", "1.txt"),
        ("[[:digit:]].tx?", "1.txt"),
        ("**/*.py", ".hidden/c.py a.py src/.d.py src/b.py"),
        ("src/**", "src/.d.py src/b.py"),
        ("a.py", "a.py"),
        ("a.py/*", ""),
        ("missing", ""),
    ],
)
def test_matches(project, pattern, names):
    project.write("1.txt", "a.py", ".env", "src/b.py", "src/.d.py", ".hidden/c.py")
    os.symlink(".", project / "loop")
    assert project.facts().matches(project / pattern) == [project / name for name in names.split()]


def test_searches_are_bounded_but_skip_what_is_rebuildable(project, monkeypatch):
    monkeypatch.setattr(listing, "MOST_ENTRIES", 5)
    project.write("package.json", *(f"node_modules/{n}" for n in range(9)))
    assert project.unsaved() == {"untracked": ["package.json"]}
    with pytest.raises(FactsUnavailable):
        project.facts().matches(project / "**")
    project.write(*"abcdef")
    with pytest.raises(FactsUnavailable):
        project.unsaved()


@pytest.mark.parametrize(
    "name", ["a\0b", "\ud800/*", "x" * 5000, "x/" * 5000, "x/" * 500_000], ids=lambda name: ascii(name[:6])
)
@pytest.mark.parametrize(
    "question", ["real_path", "file_type", "read_text", "matches", "repository", "unsaved", "is_rebuildable"]
)
def test_impossible_names_do_not_crash(repo, question, name):
    with suppress(FactsUnavailable):
        getattr(repo.facts(), question)(repo / name)
