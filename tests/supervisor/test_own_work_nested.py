"""What a running program may do with the session's own work. All of it lies in a throw-away home."""

import pytest

pytestmark = pytest.mark.slow


def test_a_program_changes_and_removes_what_the_session_made_outside(home, agent):
    agent.call("mkdir ~/out && echo a > ~/out/a && echo b > ~/out/b")
    append = 'open("~/out/a", "a").write("more")'
    assert agent.does(append, append, 'shutil.rmtree("~/out")').stderr == ""
    assert not (home.path / "out").exists()


def test_it_leaves_what_a_person_has_changed_since(home, agent):
    agent.call("mkdir ~/out && echo a > ~/out/a")
    path = home.write("out/a", "a person's")
    assert "gatepost: held" in agent.does('shutil.rmtree("~/out")').stderr
    assert path.read_text() == "a person's"


def test_a_typed_line_removes_the_sessions_clone(home, agent):
    assert agent.call("git clone -q . ~/copy").stderr == ""
    assert agent.call("echo more >> ~/copy/README.md && rm -rf ~/copy").stderr == ""
    assert not (home.path / "copy").exists()


@pytest.mark.parametrize(("author", "passes"), [("test", True), ("pat", False)])
def test_a_program_pushes_with_a_lease_only_over_the_users_commits(home, agent, author, passes):
    setup = f"""git init -q --bare ../origin.git; git remote add origin ../origin.git; git checkout -qb topic
        git -c user.email={author}@example.invalid commit -q --allow-empty -m one; git push -qu origin topic
        git commit -q --allow-empty --amend -m better"""
    home.run("bash", "-ec", setup)
    done = agent.does('subprocess.run(["git", "push", "-q", "--force-with-lease"])')
    assert ("gatepost: held" not in done.stderr) == passes
    pushed = home.run("git", "-C", "../origin.git", "log", "-1", "--format=%s", "topic")
    assert pushed == ("better\n" if passes else "one\n")
