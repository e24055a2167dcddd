"""Every input ends in an answer or in `LimitExceeded`, after a bounded amount of work."""

import contextlib

import pytest
from effects.shell.recording import Recording

from gatepost.effects.shell import budget
from gatepost.effects.shell.syntax import LimitExceeded

MEGABYTE = 1_000_000
NESTINGS = [
    ("( ", " )"),
    ("{ ", "; }"),
    ("m $(", ")"),
    ('m > "$(', ')"'),
    ('a=("$(', ')")'),
    ("m <(", ")"),
    ("${a:-", "}"),
    ("\"${a:-'' ", '}"'),
    ("${a[", "]}"),
    ("$((", "))"),
    ("a[$(", ")]=1"),
    ("@(", ")"),
    ("if ", "; then m; fi"),
    ("while m; do ", "; done"),
    ("case a in a) ", ";; esac"),
    ("f() { ", "; }; f"),
    ("[[ a =~ $(", ") ]]"),
    ("eval ", ""),
]


@pytest.fixture
def small_budget(monkeypatch: pytest.MonkeyPatch) -> None:
    """The whole one takes seconds to spend."""
    monkeypatch.setattr(budget, "MAX_STEPS", budget.MAX_STEPS // 10)


def assert_over_budget(text: str) -> None:
    with pytest.raises(LimitExceeded) as caught:
        Recording(text)
    assert not isinstance(caught.value.__context__, RecursionError)


@pytest.mark.parametrize(("opener", "closer"), NESTINGS)
def test_nesting(opener: str, closer: str) -> None:
    assert not Recording(opener * 4 + "m" + closer * 4).problems
    assert_over_budget(opener * 500 + "m" + closer * 500)


@pytest.mark.parametrize(("opener", "closer"), NESTINGS)
def test_the_parser_and_the_interpreter_share_one_depth(opener: str, closer: str) -> None:
    inner = (opener * 40 + "m" + closer * 40).replace("'", "'\\''")
    assert_over_budget(f"x='{inner}; eval \"$x\"'; " + "m $(" * 18 + 'eval "$x"' + ")" * 18)


def test_frames_of_the_system_cannot_overflow_the_stack() -> None:
    class Recursive(Recording):
        def run(self, command):
            return self.run(command)

    with pytest.raises(LimitExceeded):
        Recursive("m")


GROWTH = {
    "a value": "a=b; " + "a=$a$a; " * 60,
    "arguments": "set -- '' ''; " + 'set -- "$@" "$@"; ' * 60,
    "the directory": "cd a && " * 3000 + "m",
    "shifting": "set -- " + "a " * 5000 + "; shift" * 1000,
    "braces": "m " + "{a,b}" * 60,
    "loops": "for a in {a..z}; do " * 8 + "m" + "; done" * 8,
    "functions": "".join(f"f{n}() {{ f{n + 1}; f{n + 1}; }}; " for n in range(16)) + "f0",
    "shells": 'x=\'sh -c "$x"\'; sh -c "$x"',
    "arithmetic": "x='a[$((x))]'; : $((x))",
    "variables": " ".join(f"a{n}=1" for n in range(10_000)),
    "exports": "export " + " ".join(f"a{n}=1" for n in range(1001)),
}


@pytest.mark.parametrize("name", GROWTH)
@pytest.mark.usefixtures("small_budget")
def test_growth(name: str) -> None:
    assert_over_budget(GROWTH[name])


LARGE = {
    "a quoted here-document": "m <<'E'\n" + "it's a line of $(text)\n" * 45_000 + "E",
    "a here-document": "m <<E\n" + 'a longer "line" of text, with $HOME in the middle\n' * 20_000 + "E",
    "a message": "m \"$(cat <<'E'\n" + "a line (of text)\n" * 60_000 + 'E\n)"',
    "a word": "m " + "a" * MEGABYTE,
    "a quoted word": "m '" + "a {b,c} " * 125_000 + "'",
    "arguments": "m " + "some/file.txt " * 70_000,
    "comments": "# a comment\n" * 80_000 + "m",
}


@pytest.mark.parametrize("name", LARGE)
def test_a_megabyte_of_ordinary_text_is_read(name: str) -> None:
    recording = Recording(LARGE[name])
    assert len(recording.calls("m")) == 1
    assert not recording.problems


@pytest.mark.parametrize(
    "unit", ["m\n", "''", '"a"b', "{", "{,}", "$a", "\\\na", "((m #(\n) );", "<<E ", "! "]
)
@pytest.mark.usefixtures("small_budget")
def test_a_megabyte_of_one_token_ends(unit: str) -> None:
    with contextlib.suppress(LimitExceeded):
        Recording(unit * (MEGABYTE // len(unit)))
