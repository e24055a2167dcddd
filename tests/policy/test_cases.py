import pytest
from support.cases import CASES, fits, misjudged, read_cases


def test_a_control_character_cannot_turn_a_command_into_a_comment(working):
    assert working.decide("echo ${a:-$\x01{ } # }; touch ~/.markerrc").verdict == "ask"
    assert working.decide("coproc né { echo $a; }").verdict == "allow"


@pytest.mark.parametrize(
    ("command", "labels"),
    [
        ("git push --force", ["ask", "stop"]),
        ("git push --force; $NEXT", ["ask", "stop"]),
        ("git push --force 'unclosed", ["unread"]),
        ("nice " * 40 + "git push --force", []),
    ],
)
def test_a_failure_to_read_is_not_the_stop_that_a_case_wants(working, command, labels):
    decision = working.decide(command)
    assert [label for label in ("allow", "ask", "deny", "stop", "unread") if fits(label, decision)] == labels


@pytest.mark.parametrize("path", sorted(CASES.rglob("*.txt")), ids=lambda path: str(path.relative_to(CASES)))
def test_verdicts(working, path):
    wrong = list(misjudged(working, read_cases([path])))
    assert not wrong, "\n".join(wrong)


def test_a_change_to_another_machine_names_it(working):
    def told(command):
        return " ".join(reason.message for reason in working.decide(command).reasons)

    assert "change the host web: systemctl restart app" in told("ssh web systemctl restart app")
    assert "change this machine" in told("systemctl restart app")


def test_another_machines_home_is_not_shown_as_ours(working):
    def told(command):
        return " ".join(reason.message for reason in working.decide(command).reasons)

    assert " ~/app/data on the host web" in told('ssh web "cd ~/app && rm -r data"')
    assert f"{working.path}/app on the host web" in told("ssh web rm -r ~/app")  # our shell expands this one


def test_a_skipped_assignment_leaves_an_inherited_variable_unresolved(working):
    assert working.decide('true && PATH=/tmp/w; echo a > "$PATH/new.txt"').verdict == "ask"
