import pytest
from support.reviewer import ModelServer


@pytest.fixture
def server():
    with ModelServer() as server:
        yield server
