import pytest

from gatepost.effects.handlers.builders.usages import find_fits, options_in
from gatepost.effects.handlers.general.subcommands import subcommand_places


def fits(key, line, value_options="", **settings):
    arguments = line.split()
    words = [arguments[place] for place in subcommand_places(arguments, value_options)]
    return any(find_fits([key], words, options_in(arguments, value_options, **settings)))


@pytest.mark.parametrize(
    ("key", "fitting", "other"),
    [
        ("pr merge|close", "pr close 7", "issue close 7"),
        ("* ls, get-*", "get-bucket", "ls"),
        ("destroy, receive -F", "receive -vF pool", "receive pool"),
        ("... delete", "a b delete", "a --name delete"),
        ("db ... drop", "db drop", "cache x drop"),
        ("-d|--delete", "--delete=true", "--delete=false"),
        ("-d", "x -d", "x -- -d"),
        ("-s", "-as", "-list"),
        ("--mode=wipe", "--mode wipe", "--mode copy wipe"),
        ("--erase-*", "--erase-all", "--no-erase-all"),
        ("-d -f", "-fd", "-d"),
    ],
)
def test_a_key_fits_only_its_usages(key, fitting, other):
    assert fits(key, fitting)
    assert not fits(key, other)


def test_a_value_is_no_option():
    assert not fits("-d", "-m -d", value_options="-m")
    assert not fits("-d", "-md", value_options="-m")
    assert fits("-d", "-dm x", value_options="-m")


def test_a_program_may_have_no_bundles():
    assert not fits("-d", "-id", bundles=False)
