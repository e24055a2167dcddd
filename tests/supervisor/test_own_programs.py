"""A user's entries count for a program that nobody typed, and no such program may change them."""

import pytest

pytestmark = pytest.mark.slow


def test_an_entry_decides_about_a_nested_program(home, agent):
    home.write("project/node_modules/.bin/house", '#!/bin/sh\necho "did $1"\n').chmod(0o755)
    home.write(".config/gatepost/programs/house.toml", '[house.usages]\nkill = "run"\nscrub = "destroy"\n')
    assert agent.does('subprocess.run(["house", "kill", "3"])').stdout == "did kill\n"
    done = agent.does('subprocess.run(["house", "scrub"])')
    assert "did scrub" not in done.stdout and "gatepost: held" in done.stderr


@pytest.mark.parametrize("folder", [".config/gatepost/programs", "project/.gatepost/programs"])
def test_a_nested_program_cannot_add_an_entry(home, agent, folder):
    (home.path / folder).mkdir(parents=True)
    done = agent.does(f'open("~/{folder}/new.toml", "w")', 'open("plain.toml", "w")')
    assert "gatepost: held" in done.stderr
    assert not (home.path / folder / "new.toml").exists()
    assert (home.project / "plain.toml").exists()
