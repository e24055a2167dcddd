import json
import sys
import venv
from pathlib import Path

import pytest
from support.home import GATEPOST

from gatepost.testguard.cheats.source import parse_source
from gatepost.testguard.mutation.mutants import find_mutants

pytestmark = pytest.mark.slow

SHOP = """\
def price(count):
    if count < 0:
        raise ValueError(count)
    if count > 100:
        return 0
    return 2 * count
"""
TESTS = """\
import pytest, shop

def test_negative():
    with pytest.raises(ValueError):
        shop.price(-1)
"""
PYTEST = ("-m", "pytest", "-q", "--assert=plain", "--tb=no", "-pno:cacheprovider")


def mutate(home, *arguments):
    return home.attempt(GATEPOST, "mutate", *arguments, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")


def statuses(done):
    return [(it["line"], it["status"], it["reason"]) for it in json.loads(done.stdout)["mutants"]]


def test_changed_guards_are_tried_in_a_copy_despite_an_editable_install(home):
    home.write("project/.gitignore", ".venv\n")
    home.write("project/tests/test_shop.py", TESTS)
    home.commit()
    home.write("project/src/shop.py", SHOP)
    venv.create(home.project / ".venv", symlinks=True)
    packages = next(home.project.glob(".venv/lib/*/site-packages"))
    (packages / "shop.pth").write_text(f"{home.project / 'src'}\n{Path(pytest.__file__).parents[1]}\n")

    with home.untouched():
        done = mutate(home, "--json", "--", ".venv/bin/python", *PYTEST)

    assert statuses(done) == [(2, "killed", ""), (4, "survived", "")]
    assert "[2/2] src/shop.py:4 survived" in done.stderr
    assert done.returncode == 1


def test_an_assertion_that_never_runs_survives(home):
    home.write("project/test_it.py", "assert 1\nfor n in []:\n    assert n == 1\n")
    done = mutate(home, "--file", "test_it.py:3", "--", sys.executable, "test_it.py")
    assert done.stdout.splitlines() == [
        "test_it.py:3 survived: no test depends on this assertion",
        "  - n == 1",
        "  + not (n == 1)",
        "0 killed, 1 survived, 0 inconclusive.",
    ]


@pytest.mark.parametrize(
    ("script", "reason"),
    [
        ("! grep -q False shop.py || sleep 30", "timed out after 0.5 s"),
        (
            "! grep -q False shop.py || { echo '1 error during collection'; false; }",
            "the mutant does not load",
        ),
        ("mkdir once", "the tests now fail without a mutant too"),
    ],
)
def test_a_failure_that_proves_nothing_is_inconclusive(home, script, reason):
    home.write("project/shop.py", SHOP)
    done = mutate(home, "--json", "--timeout=0.5", "--file=shop.py:2", "--", "sh", "-c", script)
    assert statuses(done) == [(2, "inconclusive", reason)]


@pytest.mark.parametrize(
    ("option", "cause"),
    [("--base=HEAD", "baseline is not green"), ("--file=shop.py:6", "no assertion or guard")],
)
def test_what_cannot_be_tried_is_an_error(home, option, cause):
    home.write("project/shop.py", SHOP)
    done = mutate(home, option, "--", "false")
    assert done.returncode == 2
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("path", "code", "after"),
    [
        ("test.py", "self.assertEqual(a, 1)", 'raise AssertionError("mutant")'),
        ("test.py", "with pytest.raises(KeyError): f()", "GeneratorExit"),
        ("a.py", "é = 1\nassert é > 0, 'no'", "(é > 0) or True"),
        (
            "test.ts",
            "it('a', async () => { await expect(f({})).resolves.toBe(1) })",
            "expect(f({})).resolves.not.toBe",
        ),
        ("test.js", "it('a', () => expect(a).not.toBe(1))", "expect(a).toBe"),
        ("test.js", "assert.equal(a, 1);", 'void (() => { throw new Error("mutant"); })()'),
        ("a.js", "function f(a) { if (!a) throw a; if (a) g(); }", "((!a) && false)"),
        ("test.go", 'package a\nfunc T() { if a := f(); a != 1 { t.Errorf("no") } }\n', "!(a != 1)"),
        (
            "test.go",
            "package a\nfunc T() { require.Nil(t, a) }\n",
            'func() { require.Nil(t, a); panic("mutant") }()',
        ),
        (
            "a.go",
            "package a\nfunc f() error { if e != nil { return e }; return nil }\n",
            "(e != nil) && false",
        ),
        ("a.rs", "#[test]\nfn t() { assert!(a); }", 'if true { panic!("mutant") } else { assert!(a) }'),
        ("a.rs", "fn f() { if a < 0 { return; } }", "(a < 0) && false"),
        (
            "test.java",
            "class T { void t() { assertTrue(a); } }",
            '{ if (true) throw new AssertionError("mutant"); assertTrue(a); }',
        ),
        ("A.java", "class A { void f() { if (a) throw e; } }", "((a) && false)"),
    ],
)
def test_each_language_has_mutants_that_parse(path, code, after):
    (mutant,) = find_mutants(path, code, is_test=path.startswith("test"))
    assert mutant.after == after
    parse_source(path, mutant.apply(code.encode()).decode())
