"""Seeded runs of random changes by programs that the gate cannot read, mixed with a person's edits."""

import os
import random
import shutil

import pytest
from support.agent import Agent, command, git_state, picture, rows
from support.home import GATEPOST

SEEDS = range(24 if os.environ.get("THOROUGH") else 6)
NAMES = ["a", "b.txt", ".env", "dev.db", "target", "src", "sp ace", "-dash", "caf\udce9", "new\nline", "[x]*"]
GIT = [
    "add -A",
    "add -A && git commit -qm step",
    "commit -qam step",
    "commit -q --amend -m again",
    "reset -q --hard",
    "reset -q HEAD^",
    "checkout -q -- .",
    "clean -qfdx",
    "stash -qu",
    "stash pop",
    "stash drop",
    "switch -qC side",
    "switch -q main",
    "switch -q --detach",
    "branch -D side",
    "tag -f mark",
    "rm -rq --cached .",
]


def change_a_file(chance, root):
    """To a file, a link, a folder or nothing, whatever it was."""
    path = root
    for name in chance.choices(NAMES, k=chance.randint(1, 3)):
        if path.is_symlink() or not path.is_dir():
            remove(path)
            path.mkdir()
        path /= name
    is_file = path.is_file() and not path.is_symlink()
    match chance.choice(["write", "write", "write", "flip", "chmod", "remove", "link", "folder", "move"]):
        case "flip" if is_file:  # the same size and modification time
            status = path.stat()
            path.write_bytes(bytes(byte ^ 1 for byte in path.read_bytes()))
            os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        case "chmod" if is_file or (path.is_dir() and not path.is_symlink()):
            path.chmod(chance.choice([0o700, 0o755] + [0o600, 0o664] * is_file))
        case "move" if os.path.lexists(path):
            path.rename(root / f"moved{chance.random()}")
        case kind:
            remove(path)
            if kind == "link":
                path.symlink_to(chance.choice(NAMES))
            elif kind == "folder":
                path.mkdir()
            elif kind != "remove":
                path.write_bytes(chance.randbytes(chance.choice([0, 9, 200, 70_000])))


def remove(path):
    shutil.rmtree(path) if path.is_dir() and not path.is_symlink() else path.unlink(missing_ok=True)


def change_anything(chance, home):
    for _ in range(chance.randint(1, 5)):
        if chance.random() < 0.3:
            home.attempt("bash", "-c", f"exec >/dev/null 2>&1; git {chance.choice(GIT)}")
        else:
            change_a_file(chance, home.project)


@pytest.mark.slow
@pytest.mark.parametrize("has_git", [True, False])
@pytest.mark.parametrize("seed", SEEDS)
def test_every_state_comes_back_byte_for_byte(home, seed, has_git):
    chance, steps = random.Random(seed), []
    if not has_git:
        shutil.rmtree(home.project / ".git")

    def state():
        return picture(home.project), has_git and git_state(home)

    for number in range(8):
        if chance.random() < 0.5:
            change_anything(chance, home)  # a person, between calls
        agent, before = Agent(home, f"s{number}"), state()
        for _ in range(chance.randint(1, 2)):
            call = agent.begin("Bash", command="house-tool")
            change_anything(chance, home)
            agent.end(call)
        after = state()
        [undone] = rows(home, "undo", "--session", agent.session)
        assert (undone["left"], state()) == ({}, before)
        if undone["id"]:
            command(home, "undo", undone["id"])
        assert state() == after
        steps.append((agent.session, before, after))

    # Much later, each session's files go back to how it found them, whatever has happened since.
    for session, (before, _), (after, _) in reversed(steps):
        home.attempt(GATEPOST, "undo", "--session", session, "--force")
        now = picture(home.project)
        for path, (mode, data) in before.items():
            if after.get(path) != (mode, data) and not is_blocked(path, now):
                assert now.get(path) == (mode, data)


def is_blocked(path, now):
    """By a person's folder in its place, or their file or link in the place of a folder above it."""
    return now.get(path, (0, 0))[1] is True or any(
        now.get(each, (0, True))[1] is not True for each in path.parents
    )


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_persons_edits_survive_the_undo_of_a_session(home, agent, seed):
    chance, theirs, ours = random.Random(seed), home.project / "theirs", home.project / "ours"
    for folder in (theirs, ours) * 5:
        change_a_file(chance, folder)
    before = picture(ours)
    for _ in range(12):
        call = agent.begin("Bash", command="house-tool")
        change_a_file(chance, ours)
        agent.end(call)
        change_a_file(chance, theirs)
    after = picture(theirs)
    command(home, "undo", "--session", "s1")
    assert (picture(ours), picture(theirs)) == (before, after)
