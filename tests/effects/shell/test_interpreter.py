"""What the interpreter reports where bash could go several ways, or where a value is unknown."""

import pytest
from effects.shell.recording import HOME, PROJECT, Recording

from gatepost.effects.shell.values import Origin, is_bounded, is_known, replace_unknown, show, unknown


def arguments(text: str) -> set[str]:
    """Of each call of `m`, with "?" for an unknown part."""
    recording = Recording(text)
    assert not recording.problems
    return {replace_unknown(" ".join(call.argv[1:]), lambda _: "?") for call in recording.calls("m")}


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a=1; if x; then a=2; fi; m $a", {"1", "2"}),
        ("a=1; if x; then a=2; else a=3; fi; m $a", {"2", "3"}),
        ("a=1; x && a=2; m $a", {"1", "2"}),
        ("a=1; case $x in b) a=2;; *) a=3;; esac; m $a", {"2", "3"}),
        ("a=1; a=2 & m $a", {"1"}),
        ("a=1; if x; then a=2; exit; fi; m $a", {"1"}),
        ("a=1; f() { x && return; a=2; }; f; m $a", {"1", "2"}),
        ("for a in 1 2; do x && break; done; m $a", {"1", "2"}),
        ("f() { for a; do m $a; done; }; f 1 2", {"1", "2"}),
        ("a=; while x; do a=${a}b; m $a; done", {"b", "bb", "?b"}),
        ("while read a; do m $a; done <<< $'1\\n2'", {"1", "2"}),
        ("exit; m 1", {"1"}),
        ("e=; for a in $e; do m $a; done", {"?"}),
        ("f() { m 1; }", set()),
        ("f() { m $1; f 2; }; f 1", {"1", "?"}),
        ("alias a='m 1'; a 2", {"1 2"}),
        ("echo a=1 > s; . ./s; . /project/s; m $a", {"1"}),
        ("trap 'm $a' EXIT; a=1; x || exit; a=2", {"1", "2"}),
        ("(trap 'm 1' EXIT)", {"1"}),
        ("echo m 1 | cat | sh", {"1"}),
        ("m ${ echo 1; }", {"1"}),
        ("m $u ${u:-a} $(x)/b $((1 + 1)) {1..99}", {"? ? ?/b ? ?"}),
        ("a='b*c'; m ${a#'b*'}", {"?"}),
        ("a=1; read a; m $a", {"?"}),
        ("a=1; : $((a++)); m $a", {"?"}),
        ("a=1; let a+=1; m $a", {"?"}),
        ("a=(1 2); unset 'a[0]'; m $a", {"?"}),
        ("a=$(x); eval m $a/b", {"?/b"}),
        ("HOME=/tmp; m ~", {"/tmp"}),
        ("unset HOME; m ~ x$HOME", {"? x"}),
    ],
)
def test_possible_arguments(text: str, expected: set[str]) -> None:
    assert arguments(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cd src; m", {"/project/src"}),
        ("cd; m", {HOME}),
        ("cd src; cd ..; m", {PROJECT}),
        ("cd /tmp; cd -; m", {PROJECT}),
        ("pushd /tmp; pushd /; popd; m", {"/tmp"}),
        ("cd absent; m", {"/project/absent", PROJECT}),
        ("cd absent && m", {"/project/absent"}),
        ("cd absent || exit; m", {"/project/absent"}),
        ("set -e; cd absent; m", {"/project/absent"}),
        ("set -e; a=$(cd absent; m)", {"/project/absent", PROJECT}),
        ("cd /tmp /; m", {"/tmp", PROJECT}),
        ("(cd /tmp); cd /tmp | x; : $(cd /tmp); m", {PROJECT}),
        ("f() { cd /tmp; }; f; m", {"/tmp"}),
        ("command cd /tmp; m", {"/tmp"}),
    ],
)
def test_possible_directories(text: str, expected: set[str]) -> None:
    assert {call.state.cwd for call in Recording(text).calls("m")} == expected


MANY_BRANCHES = "".join(f"x && v{n}=1; " for n in range(6))


def test_many_branches_keep_what_they_agree_on() -> None:
    assert arguments(f"a=1; {MANY_BRANCHES} m $a") == {"1"}


def test_many_branches_keep_every_definition_of_a_function() -> None:
    assert arguments(f"if x; then f() {{ m 1; }}; else f() {{ m 2; }}; fi; {MANY_BRANCHES} f") == {"1", "2"}


def test_a_function_that_may_be_undefined_does_not_hide_the_program() -> None:
    commands = Recording(f"x && m() {{ :; }}; {MANY_BRANCHES} m 1").commands
    assert ("command", "m", "1") in [command.argv for command in commands]


def test_an_assignment_in_front_is_exported_to_that_command_alone() -> None:
    first, second = Recording("a=1; a=2 m; m").calls("m")
    assert first.state.environment()["a"] == "2"
    assert "a" not in second.state.environment()


def test_a_number_stays_in_its_directory() -> None:
    (call,) = Recording("m /tmp/$$ /tmp/$((a)) /tmp/$a").calls("m")
    assert [is_bounded(word) for word in call.argv[1:]] == [True, True, False]
    assert show(call.argv[3]) == "/tmp/$a"


def test_an_escape_cannot_forge_an_unknown_part() -> None:
    (call,) = Recording(r"m $'\U0010ff01' $'\xf4\x8f\xbc\x81'").calls("m")
    assert all(map(is_known, call.argv))


def test_redirects_open_files() -> None:
    opened = Recording("cd /tmp; m <a >b 2>>c &>d >|e <>f >&g 2>&1 >&- >~/h").opened
    assert opened == [
        *((f"/tmp/{name}", mode) for name, mode in zip("abcdefg", "rwawwaw", strict=True)),
        (f"{HOME}/h", "w"),
    ]


@pytest.mark.parametrize(
    ("text", "printed", "files"),
    [
        ("echo 1 >a; { echo 2; echo 3; } >>a", "", {"/project/a": "1\n2\n3\n"}),
        ("echo 1 >a >b", "", {"/project/b": "1\n"}),
        ("echo 1 3>a >&3", "", {"/project/a": "1\n"}),
        ("echo 1 >&2; echo 2 2>&1; echo 3 >/dev/stdout", "2\n3\n", {}),
        ("a=1; cat <<E >a\n$a \\$a\nE", "", {"/project/a": "1 $a\n"}),
        ("echo <(echo 1)", "/dev/fd/63\n", {"/dev/fd/63": "1\n"}),
    ],
)
def test_output_follows_redirects(text: str, printed: str, files: dict[str, str]) -> None:
    recording = Recording(text)
    assert (recording.printed, recording.files) == (printed, files)


@pytest.mark.parametrize(
    ("text", "stdin"),
    [
        ("m", None),
        ("echo 1 | m", "1\n"),
        ("echo 1 | m <<< 2", "2\n"),
        ("m <a", unknown("/project/a", Origin.FILE)),
    ],
)
def test_input(text: str, stdin: str | None) -> None:
    assert [call.stdin for call in Recording(text).calls("m")] == [stdin]


def test_output_of_one_branch_or_another_is_not_known() -> None:
    assert not is_known(Recording("if x >a; then echo 1; else echo 2; fi").printed)


@pytest.mark.parametrize(
    "text", ["m 1\nm 'a", "m 1; : `if`", "m 1 <<E\n$(\nE", "m 1; eval 'fi'", "m 1\n: <<$(a)"]
)
def test_bad_syntax_is_reported_with_what_runs_before_it(text: str) -> None:
    recording = Recording(text)
    assert len(recording.problems) == 1
    assert [call.argv for call in recording.calls("m")] == [("m", "1")]


def test_fork_bomb() -> None:
    assert set(Recording("f() { f | f & }; f").fork_bombs) == {"f"}
