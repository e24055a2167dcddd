"""No patch, payload or transcript breaks its parser. `make fuzz` tries the same for longer."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import parsers
from support.samples import seeded

from gatepost.effects.shell.parser import parse
from gatepost.effects.shell.syntax import ParseError

ODD = st.sampled_from([None, True, -1, 10**400, float("nan"), "", "\0", "\ud800", "{", [""], [{}], {}])
TEXT = st.text("a1 /.~*$\\'é\U00100000", max_size=8)
CHANGES = st.lists(st.tuples(st.integers(0, 10_000), ODD | TEXT), min_size=1, max_size=8)


def changed(value, changes):
    places = list(parsers.places_in(value))
    for number, replacement in changes:
        holder, key = places[number % len(places)]
        holder[key] = replacement
    return value


@seeded(200)
@given(st.lists(st.sampled_from([*parsers.PATCH.splitlines(), *"\n\n\n\r\0 :/*"]) | TEXT))
def test_patches(pieces):
    parsers.check_patch("".join(pieces))


@seeded(200)
@given(st.sampled_from(parsers.PAYLOADS), CHANGES)
def test_payloads(path, changes):
    parsers.check_payload(changed(json.loads(path.read_bytes()), changes))


@seeded(60)
@given(st.sampled_from(parsers.TRANSCRIPTS), CHANGES)
def test_transcripts(tmp_path_factory, path, changes):
    rows = changed([json.loads(line) for line in path.read_bytes().splitlines()], changes)
    parsers.check_transcript("\n".join(map(json.dumps, rows)).encode(), tmp_path_factory.mktemp("t") / "t")


def test_a_directory_that_names_no_possible_user_is_refused(home):
    answer = home.hook(home.payload("Bash", {"command": "ls"}, cwd="~\0"))
    assert answer["hookSpecificOutput"]["permissionDecision"] == "deny"


def test_a_command_with_an_empty_name(working):
    assert working.decide("'' a").verdict == "allow"
    assert working.decide("'' a; rm -r ~/Documents").verdict == "ask"


@pytest.mark.parametrize("text", ["for ((a; b)); do m; done", "m <1<a", "m > 2>a"])
def test_what_bash_and_shfmt_both_reject(text):
    with pytest.raises(ParseError):
        parse(text)
