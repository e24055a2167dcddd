import pytest
from support.guard import Session


@pytest.fixture
def session(home):
    return Session(home)
