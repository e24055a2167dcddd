"""A push that a program starts is searched too. The remotes are folders in the throw-away home."""

import pytest
from support.made_up import token

pytestmark = pytest.mark.slow
PUSH = "git add -A && git commit -qm x && git push -q origin HEAD:topic"


@pytest.fixture
def has_left(home, agent):
    home.run("bash", "-c", "git clone -q --bare . ../remote; git remote add origin ../remote; git fetch -q")
    home.write("project/app.py", token())
    return lambda: "topic" in home.run("git", "ls-remote", "origin")


def test_a_nested_push_is_held(agent, has_left):
    said = agent.does(f"subprocess.run({PUSH!r}, shell=True)").stderr
    assert ("app.py, line 1" in said, token() in said, has_left()) == (True, False, False)


def test_an_approved_push_is_not_asked_about_again(home, agent, has_left):
    home.confirm("approve", home.park(PUSH))
    assert (agent.call(PUSH).stderr, has_left()) == ("", True)


def test_a_test_may_push_its_fixtures_in_scratch(agent):
    script = f"""cd "$TMPDIR"; git init -q --bare theirs; git clone -q theirs ours 2>/dev/null; cd ours
        echo {token()} > a; {PUSH} && echo done"""
    done = agent.does(f"subprocess.run({script!r}, shell=True)")
    assert (done.stdout, done.stderr) == ("done\n", "")
