"""Commands that start with a closed stream, or in a directory that is gone."""

import pytest
from support.home import GATEPOST


@pytest.mark.parametrize(
    "line", ["run echo hi >&-", "pending >&-", "check --batch - <&-", "hook claude <&- 2>&-"]
)
def test_a_closed_stream_counts_as_an_empty_one(home, line):
    done = home.attempt("bash", "-c", f"{GATEPOST} {line}")
    assert (done.returncode, done.stderr) == (0, "")
    assert "Error" not in done.stdout


@pytest.mark.parametrize("line", ["run ls", "check ls", "trust"])
def test_a_deleted_directory_is_named_as_the_cause(home, line):
    done = home.attempt("bash", "-c", f"mkdir gone; cd gone; rmdir ../gone; {GATEPOST} {line}")
    assert (done.returncode, "directory no longer exists" in done.stderr) == (2, True)
