import pytest
from support.cases import working_home
from support.home import Home


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


@pytest.fixture(scope="session")
def working(tmp_path_factory):
    """Shared between tests, so only for judging."""
    return working_home(tmp_path_factory.mktemp("working"))
