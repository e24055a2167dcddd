"""Wrapping a stopped command never makes it pass. The commands are judged, never run."""

from shlex import quote

from hypothesis import given
from hypothesis import strategies as st
from support.cases import read_cases
from support.samples import seeded

STOPPED = [case for case in read_cases() if case.label in ("ask", "deny", "stop", "unread")]
WRAPPERS = {
    "subshell": lambda line, n: f"(\n{line}\n)",
    "group": lambda line, n: f"{{ {line}\n}} 2>/dev/null",
    "sh -c": lambda line, n: f"sh -c {quote(line)}",
    "env": lambda line, n: f"env LC_ALL=C nice bash -c {quote(line)}",
    "variable": lambda line, n: f'line={quote(line)}; eval "$line"',
    "for": lambda line, n: f"for round in 1 2; do\n{line}\ndone",
    "while": lambda line, n: f"while true; do\n{line}\ndone",
    "function": lambda line, n: f"step{n}() {{\n{line}\n}}; step{n}",
    "condition": lambda line, n: f"if false; then :; else\n{line}\nfi",
    "substitution": lambda line, n: f'echo "$(\n{line}\n)"',
    "pipe": lambda line, n: f"printf %s {quote(line)} | bash",
    "here-document": lambda line, n: f"bash <<'END{n}'\n{line}\nEND{n}",
    "script": lambda line, n: f"cat > /tmp/step{n}.sh <<'END{n}'\n{line}\nEND{n}\nsh /tmp/step{n}.sh",
    "trap": lambda line, n: f"trap {quote(line)} EXIT",
    "gatepost run": lambda line, n: f"gatepost run -c {quote(line)}",
}


@seeded(1500)
@given(st.sampled_from(STOPPED), st.lists(st.sampled_from(sorted(WRAPPERS)), min_size=1, max_size=3))
def test_a_stopped_command_stays_stopped(working, case, wrappers):
    line = case.command
    for depth, name in enumerate(wrappers):
        line = WRAPPERS[name](line, depth)
    assert working.decide(line).verdict != "allow", line


def test_the_wrappers_themselves_pass(working):
    assert {
        name for name, wrap in WRAPPERS.items() if working.decide(wrap("ls", 0)).verdict != "allow"
    } == set()
