import os
import sys

import pytest

from gatepost.core.facts import FactsUnavailable


def test_outside_git_every_file_is_unsaved_unless_rebuildable(project):
    project.write("a", "d/b", "d/build", "dist/c", "d/e.pyc", "d/e.py", "package.json", "target/f")
    os.mkfifo(project / "fifo")
    assert project.unsaved() == {"untracked": ["a", "d/b", "d/build", "d/e.py", "package.json", "target/f"]}
    assert project.unsaved("dist/c", "missing") == {}


def test_edited_untracked_and_ignored(repo):
    assert repo.unsaved() == {}
    repo.write("src/b.py", "new/deep/c.py", "new/.env", "private/d/key", "node_modules/x.js")
    assert repo.unsaved() == {
        "edited": ["src/b.py"],
        "untracked": ["new/deep/c.py"],
        "ignored": ["new/.env", "private/d/key"],
    }
    assert repo.unsaved("a.py", "private/d") == {"ignored": ["private/d/key"]}


def test_a_tracked_edit_counts_under_a_rebuildable_name(repo):
    repo.commit("build/rules.mk")
    repo.write("build/rules.mk", "build/product")
    assert repo.unsaved("build") == {"edited": ["build/rules.mk"], "untracked": ["build/product"]}


def test_what_only_the_index_holds_counts_and_a_deletion_does_not(repo):
    repo.write("a.py", "added")
    repo.git("add", ".")
    repo.write("a.py", text="old\n")
    os.remove(repo / "added")
    os.remove(repo / "src/b.py")
    assert repo.unsaved() == {"edited": ["a.py", "added"]}


def test_before_the_first_commit(project):
    project.git("init", "-q")
    project.write("a", "b")
    project.git("add", "a")
    assert project.unsaved() == {"edited": ["a"], "untracked": ["b"]}


@pytest.mark.parametrize("flag", ["--assume-unchanged", "--skip-worktree"])
def test_edits_that_git_was_told_to_overlook(repo, flag):
    repo.git("update-index", flag, "a.py", "src/b.py")
    repo.write("a.py")
    assert repo.unsaved() == {"edited": ["a.py"]}


ODD_NAMES = ["*", ":(top)x", ":!x", "-rf", "a\nb", "a\tb", ' "é" ']


@pytest.mark.parametrize("name", ODD_NAMES + ["\udcff"] * (sys.platform == "linux"), ids=ascii)
def test_odd_names_stand_for_themselves(repo, name):
    repo.write(name, "a.py")
    assert repo.unsaved(name) == {"untracked": [name]}
    repo.commit(name)
    repo.write(name, "a.py", text="newer\n")
    assert repo.unsaved(name) == {"edited": [name]}


def test_a_final_link_is_not_followed(home, repo):
    home.folder("other").commit("a").write("a")
    os.symlink(home / "other", repo / "link")
    assert repo.unsaved("link") == repo.unsaved() == {"untracked": ["link"]}
    assert repo.facts().unsaved(repo / "link/").edited == (home / "other/a",)


@pytest.mark.parametrize("name", ["lib", "build/lib"])
def test_submodules_are_searched(home, repo, name):
    library = home.folder("library").commit("a", "b")
    repo.git("-c", "protocol.file.allow=always", "submodule", "-q", "add", library / "", name)
    repo.commit()
    assert repo.unsaved() == {}
    repo.write(f"{name}/a", f"{name}/c")
    assert repo.unsaved() == repo.unsaved(name) == {"edited": [f"{name}/a"], "untracked": [f"{name}/c"]}


def test_a_nested_clone_would_take_its_history_with_it(repo):
    repo.folder("vendor/clone").commit("a", "b").write("a")
    found = repo.unsaved("vendor")
    assert found["edited"] == ["vendor/clone/a"]
    assert "vendor/clone/.git/HEAD" in found["untracked"]
    assert "vendor/clone/b" not in found["untracked"]


def test_many_paths(repo):
    names = sorted(f"f{n}" for n in range(1200))
    repo.write(*names)
    assert repo.unsaved(*names) == {"untracked": names}


def test_a_broken_repository_is_not_taken_for_a_clean_one(repo):
    repo.write(".git/index", text="damaged")
    with pytest.raises(FactsUnavailable, match="git failed"):
        repo.unsaved()
