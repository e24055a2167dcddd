import pytest

from e2e.harness.home import Home


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)
