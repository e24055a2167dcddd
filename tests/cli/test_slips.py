"""A short id works, and a slip is no result."""

import pytest
from support.home import GATEPOST

pytestmark = pytest.mark.slow


def test_a_session_goes_by_the_start_of_its_id(home):
    for session in ("7c1e52a0-4b1d", "7c1e52a1-0000", "7c1e52a1-1111"):
        home.shell_hook("touch made.txt", session)
    home.park("npm publish", "7c1e52a0-4b1d")
    assert home.attempt(GATEPOST, "report", "--check", "--session", "7c1e52a0").returncode == 1
    assert "npm publish" in home.gatepost("log", "--session", "7c1e52a0")
    for command in ("undo", "changes", "test-review", "log", "report"):
        done = home.attempt(GATEPOST, command, "--session", "7c1e52a1")
        assert done.returncode == 2 and "7c1e52a1-0000 or 7c1e52a1-1111" in done.stderr


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("log --event answerd", "is not one of"),
        ("verify --head e273ecb19b38", "64 characters"),
        ("token list --database typo.db", "no database at"),
        ("policy history --database typo.db", "no database at"),
    ],
)
def test_a_slip_is_refused_by_its_cause(home, words, cause):
    done = home.attempt(GATEPOST, *words.split())
    assert done.returncode == 2 and cause in done.stderr
    assert not (home.project / "typo.db").exists()
