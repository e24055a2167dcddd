import os
from contextlib import suppress

import pytest
from support.cases import working_home
from support.home import Home


@pytest.fixture
def home(tmp_path_factory):
    """At a short path: Hermes makes a socket under it, whose whole name must fit in 108 bytes."""
    return Home(tmp_path_factory.mktemp("user"))


@pytest.fixture(autouse=True)
def end_services():
    """Each ends once its socket is gone."""
    yield
    while Home.made:
        with suppress(OSError):
            os.unlink(Home.made.pop().locations.socket)


@pytest.fixture(scope="session")
def working(tmp_path_factory):
    """Shared between tests, so only for judging."""
    return working_home(tmp_path_factory.mktemp("working"))
