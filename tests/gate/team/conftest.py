import pytest
from support.server import Server
from support.team import Team


@pytest.fixture
def team(home, tmp_path):
    with Server(home, tmp_path / "team.db") as server:
        yield (team := Team(server, tmp_path))
    team.stop_sync_workers()
