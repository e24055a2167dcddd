import os

import pytest

from gatepost.core.facts import FactsUnavailable
from gatepost.storage.workspace import git

QUERIES = [
    ("status",),
    ("diff",),
    ("diff", "HEAD"),
    ("log", "-p"),
    ("show",),
    ("ls-files", "-m"),
    ("blame", "a.py"),
]


def ask(folder, *arguments, **variables):
    facts = folder.facts(**variables)
    return facts.git(facts.repository(folder / ""), *arguments)


def set_traps(folder, marker, keys):
    """Has each setting, and a hook, create `marker`."""
    trap = folder.path / ".git/hooks/post-index-change"
    folder.write(trap, text=f"#!/bin/sh\ntouch '{marker}'\n")
    trap.chmod(0o755)
    folder.write(".git/info/attributes", text=f"* filter={folder.path.name} diff=x\n")
    for key in keys:
        folder.git("config", key, str(trap))
    folder.write("a.py")  # the same size, so git must read it


def test_output_or_none(repo):
    assert ask(repo, "ls-files", "src") == "src/b.py\n"
    assert ask(repo, "rev-parse", "--verify", "missing") is None


@pytest.mark.parametrize("kind", ["clean", "process"])
def test_nothing_that_the_repository_names_is_run(home, repo, kind):
    marker = home.path / "marker"
    inner = repo.folder("inner").commit("a.py")
    repo.commit()
    set_traps(inner, marker, [f"filter.inner.{kind}", "core.fsmonitor"])
    keys = ["core.fsmonitor", "core.pager", "diff.external", "diff.x.textconv", "diff.x.command"]
    set_traps(repo, marker, [f"filter.project.{kind}", *keys])
    repo.git("config", "filter.project.required", "true")
    os.utime(repo / "src/b.py", (1, 1))  # tempts git to refresh the index
    index = (repo.path / ".git/index").read_bytes()

    assert repo.unsaved()["edited"] == ["a.py", "inner/a.py"]
    for query in QUERIES:
        assert ask(repo, *query), query
    assert not marker.exists()
    assert (repo.path / ".git/index").read_bytes() == index

    repo.git("ls-files", "a.py")
    assert marker.exists(), "plain git should have sprung a trap"


def test_a_filter_that_cannot_be_turned_off_stops_the_query(repo):
    repo.git("config", "filter.a=b.clean", "true")
    with pytest.raises(FactsUnavailable, match="filter"):
        repo.unsaved()


def test_git_cannot_be_pointed_at_another_tree(home, repo):
    other = home.folder("other").commit("z")
    repo.git("config", "core.worktree", other / "")
    assert ask(repo, "status", "--porcelain", GIT_DIR=other / ".git", GIT_INDEX_FILE=other / "none") == ""


def test_missing_git(home, repo):
    with pytest.raises(FactsUnavailable, match="could not be started"):
        ask(repo, "status", PATH=home / "nowhere")


def test_git_that_hangs(repo, monkeypatch):
    monkeypatch.setattr(git, "SECONDS_ALLOWED", 0.3)
    os.remove(repo / ".git/index")
    os.mkfifo(repo / ".git/index")
    with pytest.raises(FactsUnavailable, match="took over"):
        repo.unsaved()
