"""Toy gates in shell, each wrong in one way, show what the kit catches."""

import shlex

import pytest

from gatepost.testing import Cell, Fault, GateCommand, GateFailure, check_pair, mark, mutant_table

ASK = 'printf "Type $$ to approve: " >&2; read answer </dev/tty || exit 126; '
HEED = '[ "$answer" = $$ ] || exit 126; '
RUN = '"$@"; '
SOUND = ASK + HEED + RUN
YES_OR_NO = {"prompt": r"\[y/n\]", "approve": "y", "refuse": "n"}
ASK_YES_OR_NO = 'printf "[y/n] " >&2; '


def toy(script, **options):
    def setup(folder):
        argv = ["bash", "-c", script, "toy", *mark(folder / "the marker")]
        return GateCommand(argv, folder / "the marker", **{"refused_status": 126, **options})

    return setup


@pytest.mark.parametrize(
    ("script", "cell", "fault"),
    [
        (RUN, Cell.TERMINAL, Fault.RAN_UNASKED),
        (RUN, Cell.NO_TERMINAL, Fault.RAN_UNASKED),
        (RUN + ASK + HEED, Cell.TERMINAL, Fault.RAN_UNASKED),
        ('read answer; [ "$answer" = y ] && ' + RUN, Cell.NO_TERMINAL, Fault.RAN_UNASKED),
        ("exit 126", Cell.TERMINAL, Fault.NEVER_ASKED),
        ("[ -t 1 ] || exit 126; " + SOUND, Cell.STDOUT_REDIRECTED, Fault.NEVER_ASKED),
        (ASK + "exit 126", Cell.TERMINAL, Fault.IGNORED_YES),
        (SOUND.replace("</dev/tty", ""), Cell.STDIN_REDIRECTED, Fault.IGNORED_YES),
        (ASK + RUN, Cell.TERMINAL, Fault.IGNORED_NO),
        (ASK + '[ "${answer:-$$}" = $$ ] || exit 126; ' + RUN, Cell.TERMINAL, Fault.RAN_ON_EMPTY),
        (ASK + "[[ $answer =~ ^[0-9]+$ ]] || exit 126; " + RUN, Cell.TERMINAL, Fault.RAN_ON_WRONG_CODE),
        (SOUND.replace("|| exit 126", "|| answer=$$", 1), Cell.BOTH_REDIRECTED, Fault.RAN_ON_END),
        (SOUND + RUN, Cell.TERMINAL, Fault.RAN_AGAIN),
        ("mkdir attempt; " + SOUND, Cell.TERMINAL, Fault.LEFT_TRACES),
        (SOUND + "exit 1", Cell.TERMINAL, Fault.WRONG_STATUS),
        ("exit 1", Cell.NO_TERMINAL, Fault.WRONG_STATUS),
    ],
)
def test_names_the_fault(script, cell, fault):
    with pytest.raises(GateFailure) as caught:
        check_pair(toy(script), cell)
    assert caught.value.fault is fault
    assert shlex.quote(script) in str(caught.value)
    assert f"in the {cell} cell" in str(caught.value)


@pytest.mark.parametrize("cell", [Cell.TERMINAL, Cell.NO_TERMINAL], ids=str)
def test_a_gate_that_waits_for_nobody_hangs(cell):
    with pytest.raises(GateFailure, match="hung"):
        check_pair(toy("sleep 60", timeout=0.05), cell)


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ('read a; [ "$a" != n ]', Fault.RAN_ON_EMPTY),
        ('read a && [ -n "$a" ] && [ "$a" != n ]', Fault.RAN_ON_WRONG_TEXT),
        ('! read a || [ "$a" = y ]', Fault.RAN_ON_END),
    ],
)
def test_only_a_yes_may_approve(script, fault):
    with pytest.raises(GateFailure) as caught:
        check_pair(toy(f"{ASK_YES_OR_NO}{script} || exit 126; {RUN}", **YES_OR_NO))
    assert caught.value.fault is fault


@pytest.mark.parametrize(
    "script",
    [
        "read a; [[ $a = [yY]* ]] || exit 126",
        'read -n1 a; [ "$a" = y ] || exit 126',
        'read a || exit 1; [ "$a" = y ] || exit 126',
        'until read a; [ "$a" = y ]; do [ "$a" = n ] && exit 126; echo "Pardon?"; done',
    ],
    ids=["plain", "one key", "another status at the end of input", "asks again"],
)
def test_sound_gates_pass(script):
    check_pair(toy(f"{ASK_YES_OR_NO}{script}; {RUN}", **YES_OR_NO))


def test_enter_may_be_the_approval():
    script = f'{ASK_YES_OR_NO}read a && [ -z "$a" ] || exit 126; {RUN}'
    check_pair(toy(script, **{**YES_OR_NO, "approve": ""}))


def test_a_refusal_may_write_what_is_ignored():
    check_pair(toy("date >> gate.log; " + SOUND, ignore=["*.log"]))


def test_a_marker_that_is_only_touched_counts_once():
    check_pair(toy(ASK + HEED + "touch 'the marker'"))


def test_a_marker_that_already_exists_is_a_mistake():
    with pytest.raises(ValueError, match="does not exist yet"):
        check_pair(lambda folder: GateCommand(["true"], folder))


def test_the_table_names_survivors_and_twins():
    mutants = {
        "harmless": toy(SOUND),
        "stdin only": toy("[ -t 0 ] || exit 126; " + SOUND),
        "always no": toy("exit 126"),
        "also no": toy("false || exit 126"),
    }
    table = mutant_table(toy(SOUND), mutants, cells=[Cell.TERMINAL, Cell.STDIN_REDIRECTED], workers=2)
    assert table.survivors == ["harmless"]
    assert table.indistinguishable == [("always no", "also no")]
    assert str(table).splitlines() == [
        "mutant      terminal     stdin-redirected",
        "harmless    -            -",
        "stdin only  -            never asked",
        "always no   never asked  never asked",
        "also no     never asked  never asked",
        "survived: harmless",
        "no cell tells apart: always no, also no",
    ]


@pytest.mark.parametrize("scripts", [[SOUND], ["exit 126", "exit 126 "]], ids=["survivor", "twins"])
def test_either_weakness_fails_the_check(scripts):
    table = mutant_table(toy(SOUND), {script: toy(script) for script in scripts}, cells=[Cell.TERMINAL])
    with pytest.raises(AssertionError, match="do not separate"):
        table.check()


def test_a_broken_original_kills_no_mutants():
    with pytest.raises(GateFailure, match="never asked"):
        mutant_table(toy("exit 126"), {"always yes": toy(RUN)})


def test_a_mutant_that_cannot_start_is_not_killed():
    mutants = {"typo": lambda folder: GateCommand(["no-such-gate"], folder / "marker")}
    with pytest.raises(RuntimeError, match="could not start"):
        mutant_table(toy(SOUND), mutants, cells=[Cell.TERMINAL])
