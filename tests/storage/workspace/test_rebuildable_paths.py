import os

import pytest

from gatepost.core.facts import FactsUnavailable
from gatepost.storage.workspace import listing
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.rebuildable import rebuildable_among


def rebuildable(folder, *names):
    root = folder / "" if os.path.exists(folder / ".git") else None
    candidates = {folder / name: os.path.isdir(folder / name) for name in names}
    found = rebuildable_among(candidates, root, Git(folder.environ))
    return [name for name in names if folder / name in found]


@pytest.fixture
def queries(monkeypatch):
    asked, records = [], Git.records
    monkeypatch.setattr(
        Git, "records", lambda *given, **more: asked.append(given[2]) or records(*given, **more)
    )
    return asked


@pytest.mark.parametrize(
    ("file", "marker"),
    [
        ("node_modules/a.js", "package.json"),
        ("target/a", "Cargo.toml"),
        ("build/a", "build/CMakeCache.txt"),
        (".cache/a", ".cache/CACHEDIR.TAG"),
        ("any-name/lib/a.py", "any-name/pyvenv.cfg"),
        ("x.egg-info/a", "x.egg-info/PKG-INFO"),
        ("x.o", "x.c"),
        ("A$1.class", "A.java"),
    ],
)
def test_outside_git_a_name_needs_its_marker(project, file, marker):
    name = file.partition("/")[0]
    project.write(file)
    assert rebuildable(project, name) == []
    project.write(marker)
    assert rebuildable(project, name) == [name]


def test_work_among_the_output_spoils_a_marker(project):
    project.write("__pycache__/a.pyc", "tool/pyvenv.cfg")
    assert rebuildable(project, "__pycache__", "tool") == ["__pycache__", "tool"]
    project.write("__pycache__/notes.txt", "tool/main.py")
    assert rebuildable(project, "__pycache__", "tool") == []


@pytest.mark.parametrize(
    ("file", "rule"), [(".gitignore", "dist/"), (".gitignore", "dist/*"), ("dist/.gitignore", "*")]
)
def test_in_git_a_folder_must_be_ignored(repo, file, rule):
    repo.commit("dist/.gitkeep", "package.json").write("dist/a.js")
    assert rebuildable(repo, "dist") == []
    repo.write(file, text=rule)
    assert rebuildable(repo, "dist") == ["dist"]
    repo.git("add", "-f", "dist/a.js")
    assert rebuildable(repo, "dist") == []


@pytest.mark.parametrize("rules", ["dist/*.js", "dist/*\n!dist/notes.txt"])
def test_a_folder_that_is_ignored_in_part_is_not_rebuildable(repo, rules):
    repo.write(".gitignore", text=rules)
    repo.write("dist/a.js", "dist/notes.txt")
    assert rebuildable(repo, "dist") == []


def test_in_git_a_file_must_be_recognised_ignored_and_untracked(repo):
    repo.commit("tracked.log").write("run.log", "a.o", "a.c", ".env")
    repo.write(".gitignore", text="*.log\n.env")
    assert rebuildable(repo, "tracked.log", "run.log", "a.o", ".env") == ["run.log"]


def test_an_ignored_parent_says_nothing(repo):
    repo.write("private/target/labels.csv", "private/run.log")
    assert rebuildable(repo, "private/target", "private/run.log") == []
    repo.write("private/Cargo.toml")
    assert rebuildable(repo, "private/target", "private/run.log") == ["private/target"]


def test_a_work_tree_is_not_rebuildable(repo):
    repo.folder("node_modules").commit("a")
    assert rebuildable(repo, "node_modules") == []


def test_git_is_asked_a_few_times_or_not_at_all(repo, queries):
    names = [f"p{n}/node_modules" for n in range(150)]
    repo.commit(f"{names[0]}/patched.js").write(*(f"{name}/a.js" for name in names))
    assert rebuildable(repo, "src", "a.py") == queries == []
    assert rebuildable(repo, *names) == names[1:]
    assert queries == ["check-ignore", "ls-files"]


def test_a_failure_of_git_is_no_answer(repo):
    repo.write("node_modules/a.js", ".git/index")
    with pytest.raises(FactsUnavailable, match="git failed"):
        rebuildable(repo, "node_modules")


def test_a_search_does_not_enter_a_rebuildable_folder_wherever_it_starts(repo, monkeypatch):
    monkeypatch.setattr(listing, "MOST_ENTRIES", 10)
    repo.write(*(f"node_modules/a/{n}" for n in range(20)))
    assert repo.unsaved() == repo.unsaved("node_modules") == repo.unsaved("node_modules/a") == {}
    assert repo.facts().is_rebuildable(repo / "node_modules/a/1")
    assert not repo.facts().is_rebuildable(repo / "src")
