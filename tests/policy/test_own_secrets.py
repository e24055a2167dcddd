"""The team's token and the checkpoints are secrets by whatever route they are read."""

import pytest

ROUTES = ["cat {}/*", "grep -r . {}", "cp -r {} /tmp/copy", "tar cf /tmp/state.tar {}"]


@pytest.mark.parametrize("name", ["team-token", "checkpoints.db", "checkpoints.db-wal"])
def test_reading_one_through_its_folder_asks(home, name):
    home.state.mkdir(parents=True)
    commands = [route.format(home.state) for route in ROUTES]
    assert {home.decide(command).verdict for command in commands} == {"allow"}
    (home.state / name).touch()
    assert {home.decide(command).verdict for command in commands} == {"ask"}


def test_the_other_records_stay_readable(home):
    home.write(home.state / "team-token", "dummy")
    for route in ("ls {}", "du -sh {}", "cat {}/attempts/*/stdout", "cp {}/ledger.db* /tmp"):
        assert home.decide(route.format(home.state)).verdict == "allow", route
