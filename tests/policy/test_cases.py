import pytest
from support.cases import CASES, misjudged, read_cases


def test_a_control_character_cannot_turn_a_command_into_a_comment(working):
    assert working.decide("echo ${a:-$\x01{ } # }; touch ~/marker").verdict == "ask"
    assert working.decide("coproc né { echo $a; }").verdict == "allow"


@pytest.mark.parametrize("path", sorted(CASES.glob("*.txt")), ids=lambda path: path.name)
def test_verdicts(working, path):
    wrong = list(misjudged(working, read_cases([path])))
    assert not wrong, "\n".join(wrong)
