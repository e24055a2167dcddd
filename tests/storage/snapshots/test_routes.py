"""Unsaved work is destroyed by each allowed route, and `undo` brings it back."""

import shutil

import pytest
from support.agent import picture
from support.home import GATEPOST

pytestmark = pytest.mark.slow

ROUTES = [
    "rm notes.txt .env src/app.py",
    "rm -rf drafts",
    "find drafts -delete",
    "find . -name 'note*' -delete",
    ": > notes.txt",
    "truncate -s 0 .env",
    "cp README.md notes.txt",
    "cp README.md new && mv new src/app.py",
    'mv notes.txt "$TMPDIR"',
    "sed -i.bak s/edited/lost/ src/app.py && rm src/app.py.bak",
    "sed -i s/edited/lost/ src/app.py",
    "git checkout -- src/app.py",
    "git restore src",
    "git clean -fd drafts notes.txt",
    "git clean -fX .env",
]


def through_a_hook(home, command):
    repository = picture(home.project / ".git", None)
    assert home.shell_hook(command) == (None, "")
    assert picture(home.project / ".git", None) == repository
    home.run("bash", "-c", command)


def through_run(home, command):
    home.gatepost("run", "-c", command)


@pytest.mark.parametrize("entry", [through_a_hook, through_run])
@pytest.mark.parametrize("command", ROUTES)
def test_undo_brings_back_bytes_modes_and_symlinks(home, entry, command):
    before = picture(home.project)
    entry(home, command)
    assert picture(home.project) != before
    home.gatepost("undo")
    assert picture(home.project) == before
    events = [event for event in home.events() if event not in ("entered", "started", "completed")]
    assert events == ["decided", "checkpoint", "lost", "restored"]


def test_the_write_tool(home):
    before = picture(home.project)
    arguments = {"file_path": str(home.project / "notes.txt"), "content": "new"}
    assert home.hook(home.payload("Write", arguments)) == {}
    home.write("project/notes.txt", "new")
    home.gatepost("undo")
    assert picture(home.project) == before


def test_outside_git_and_from_a_subfolder(home):
    shutil.rmtree(home.project / ".git")
    before = picture(home.project)
    through_run(home, "rm -r drafts README.md")
    home.run("env", "--chdir=src", GATEPOST, "undo")
    assert picture(home.project) == before


def test_an_approved_deletion_of_the_project_is_undone_from_its_parent(home):
    committed = {home.project / name for name in ("README.md", ".gitignore", "src/clean.py")}
    unsaved = {path: state for path, state in picture(home.project).items() if path not in committed}
    home.confirm("approve", home.park("rm -rf ../project"), "--run")
    assert not home.project.exists()
    project, home.project = home.project, home.path
    [row] = home.receipts("checkpoint")
    assert row["checkpoint"] in home.gatepost("undo", "--list")
    home.gatepost("undo", row["checkpoint"])
    assert picture(project) == unsaved


def test_staged_versions_outlive_the_repository(home):
    home.write("project/gone.txt", "only staged")
    home.run("git", "add", "gone.txt", "src/app.py")
    (home.project / "gone.txt").unlink()
    app = home.write("project/src/app.py", "on disk")
    home.confirm("approve", home.park("rm -rf .git src"), "--run")
    assert "--staged" in home.gatepost("undo")
    assert (app.read_text(), (home.project / "gone.txt").read_text()) == ("on disk", "only staged")
    [oldest] = home.receipts("checkpoint")
    home.gatepost("undo", oldest["checkpoint"], "--staged")
    assert app.read_bytes() == b"edited = 2\r\n"


def test_a_staged_file_that_is_missing_from_disk(home):
    home.run("git", "add", "src/app.py")
    (home.project / "src/app.py").unlink()
    through_a_hook(home, "git checkout HEAD -- src/app.py")
    home.run("git", "gc", "--prune=now")
    home.gatepost("undo")
    assert (home.project / "src/app.py").read_bytes() == b"edited = 2\r\n"


def test_saving_runs_no_filter_of_the_repository(home):
    home.run("git", "add", "src/app.py")
    home.write("project/src/app.py", "edited = 3\r\n")
    home.write("project/.gitattributes", "* filter=mark\n")
    for key in ("filter.mark.clean", "filter.mark.smudge", "core.fsmonitor"):
        home.run("git", "config", key, "touch marker; cat")
    through_a_hook(home, "rm src/app.py")
    home.gatepost("undo", "--staged")
    assert not (home.project / "marker").exists()
