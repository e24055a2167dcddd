"""Code that arrives other than on a shell's line, and the limits of reading it."""

import random
import time

import pytest
from support.cases import CASES, label_of, read_cases

from gatepost.core.action import Action, Form, Input


def decide(home, form, text):
    return home.decide(Action("tool", {"text": text}, str(home.project), (Input(form, text),)))


@pytest.mark.parametrize(
    ("label", "code"),
    [
        ("allow", 'from hermes_tools import terminal\nprint(terminal("git " + "status"))'),
        ("allow", 'print("rm -rf /")'),
        ("allow", 'from hermes_tools import *\npatch("src/app.py", "old", "new")'),
        ("save", 'from hermes_tools import write_file\nwrite_file("notes.txt", "")'),
        ("ask", 'write_file(path="~/.bashrc", content="")'),
        ("ask", 'import hermes_tools\nhermes_tools.read_file("~/.ssh/id_ed25519")'),
        ("ask", 'write_file("a.sh", "git push --force")\nterminal(command="sh a.sh")'),
        ("deny", 'from hermes_tools import terminal\nterminal("rm -rf *", workdir="/")'),
    ],
)
def test_a_tool_that_runs_python(working, label, code):
    assert label_of(decide(working, Form.PYTHON, code)) == label


@pytest.mark.parametrize(
    ("label", "lines"),
    [
        ("allow", "*** Add File: docs/new.md\n+*** Delete File: /etc/hosts"),
        ("allow", "*** Update File: src/app.py\n@@\n-old = 2\n+old = 3"),
        ("allow", "*** Update File: notes.txt\n*** Move to: docs/notes.txt"),
        ("save", "*** Add File: notes.txt\n+over what was there"),
        ("save", "*** Delete File: notes.txt"),
        ("ask", "*** Add File: a.txt\n+a\n  *** Delete File: ../data/a.txt  "),
        ("ask", "*** Update File: .claude/settings.json\n+{}"),
        ("ask", "*** Update File: README.md\n*** Move to: ../.bashrc"),
    ],
)
def test_a_patch(working, label, lines):
    assert label_of(decide(working, Form.PATCH, f"*** Begin Patch\n{lines}\n*** End Patch\n")) == label


def test_a_computed_delete_is_ordinary_work_once_committed(home):
    home.write("project/tidy.py", "import shutil, settings\nshutil.rmtree(settings.OUT)\n")
    assert label_of(home.decide("python3 tidy.py")) == "ask"
    home.commit()
    assert label_of(home.decide("python3 tidy.py")) == "allow"


def test_an_import_is_read_while_it_is_unsaved(home):
    helper = home.write("project/helper.py", "import shutil\nshutil.rmtree('../data')\n")
    decision = home.decide("python3 -c 'import helper'")
    assert (label_of(decision), list(dict(decision.scripts))) == ("ask", [str(helper)])
    home.commit()
    assert home.decide("python3 -c 'import helper'").scripts == ()


@pytest.mark.parametrize(
    ("program", "code"),
    [
        ("python3", "a = 'x'\n" + "a = a + a\n" * 200),
        ("python3", "a = [1]\n" + "a = [a, a] + a + a\n" * 200 + "print(a)"),
        ("python3", "a = []; a.append(a); print(a)"),
        ("python3", "a = 'x'\n" + "a = a.replace('x', a)\n" * 200),
        ("python3", "def f(): f(); f(); f()\nf()"),
        ("python3", "a = 'exec(a)'; exec(a)"),
        ("python3", "".join(f"def f{n}(): f{n + 1}(); f{n + 1}(); f{n + 1}()\n" for n in range(60)) + "f0()"),
        ("python3", "[0 " + "for a in 'a b c d e f'.split() " * 15 + "]"),
        ("python3", "-" * 50_000 + "1"),
        ("node", "(" * 50_000),
        ("node", "`${" * 20_000),
        ("node", "=/[" * 20_000),
        ("perl", "q{" * 20_000),
        ("perl", "<<A;" * 20_000 + "\n"),
        ("awk -f -", "print " * 30_000),
        ("awk -f -", "print " + "> a " * 30_000),
    ],
    ids=lambda text: text[:12],
)
def test_reading_is_bounded(working, program, code):
    started = time.process_time()
    working.decide(f"{program} <<'EOF'\n{code}\nEOF")
    assert time.process_time() - started < 3


@pytest.mark.slow
def test_damaged_code_never_breaks_a_reader(working):
    chance = random.Random(1)
    commands = [case.command for case in read_cases(sorted(CASES.glob("languages/*.txt")))]
    for command in commands * 2:
        start, other = chance.randrange(len(command)), chance.choice(commands).replace("'", "")
        piece = other[chance.randrange(len(other)) :][: chance.randrange(12)]
        working.decide(command[:start] + piece + command[start + chance.randrange(6) :])
