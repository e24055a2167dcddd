import os

import pytest
from click.testing import CliRunner

from gatepost.cli import cli


@pytest.fixture
def gatepost(home, monkeypatch):
    """Runs a command in this process, as the user of `home`, in their project."""
    monkeypatch.chdir(home.project)

    def run(*arguments, status=0):
        environment = dict.fromkeys(os.environ) | home.environment
        result = CliRunner().invoke(
            cli, arguments, env=environment, prog_name="gatepost", catch_exceptions=False
        )
        assert result.exit_code == status, result.output
        return result.output

    return run
