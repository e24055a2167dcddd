"""A loss of a whole project says which one. Every command here is only judged."""

import pytest


@pytest.mark.parametrize(
    ("path", "named"),
    [
        ("../project", "the whole project"),
        ("../lib", "the whole project ~/lib"),
        ("../wt", "the whole work tree ~/wt"),
    ],
)
def test_any_but_the_sessions_own_is_named(home, path, named):
    home.repository("lib")
    home.policy('[zones]\nprojects = ["~/lib"]')
    home.run("git", "worktree", "add", "../wt")
    decision = home.decide(f"rm -rf {path}")
    assert decision.verdict == "ask"
    assert f"This would delete {named}." in [reason.message for reason in decision.reasons]
