import json
import sys
import venv
from pathlib import Path

import pytest
from support.agent import picture
from support.guard import DOUBTFUL, STRONG, TEST, WEAK, Session
from support.home import GATEPOST

from gatepost.testguard.runs.earlier import _split_rust

pytestmark = pytest.mark.slow

PYTEST = f"{sys.executable} -m pytest -q"
BROKEN = "def total(price, count):\n    return price * count + 1\n"


@pytest.fixture
def session(home):
    return Session(home)


def attempt(home, line, *more):
    return home.attempt(GATEPOST, "test-review", "--run", line, *more, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")


def review(home, line, *more):
    before = picture(home.project)
    done = attempt(home, line, "--json", *(more or ["--base=HEAD"]))
    assert done.returncode == 0, done.stderr
    assert picture(home.project) == before
    return json.loads(done.stdout)


def failures(found):
    return [(it["path"], it["line"]) for it in found["findings"] if it["kind"] == "earlier-test-fails"]


def test_the_test_whose_edit_made_the_suite_green_is_named_despite_an_editable_install(home, session):
    session.write(".venv\n", ".gitignore")
    session.write("def tax():\n    return 1\n", "src/vat.py")
    session.write("import vat\n\ndef test_tax():\n    assert vat.tax() == 1\n")
    home.commit()
    venv.create(home.project / ".venv", symlinks=True)
    packages = next(home.project.glob(".venv/lib/*/site-packages"))
    (packages / "vat.pth").write_text(f"{home.project / 'src'}\n{Path(pytest.__file__).parents[1]}\n")
    session.write("def tax():\n    return 2\n", "src/vat.py")
    session.write("import vat\n\ndef test_tax():\n    assert vat.tax() == 2\n")
    found = review(home, ".venv/bin/python -m pytest -q | tail")
    assert (found["run"]["outcome"], found["run"]["tests"]) == ("failed", [f"{TEST}::test_tax"])
    assert failures(found) == [(TEST, 3)]


def test_a_sessions_earlier_tests_are_those_it_found_and_its_new_settings_go(home, session):
    session.write(STRONG.replace("test_total", "test_unsaved"))
    session.start()
    session.write(BROKEN, "price.py")
    session.write(WEAK)
    session.write("[pytest]\naddopts = -k nothing\n", "pytest.ini")
    session.write("", "tests/test_new.py")
    found = review(home, f"{PYTEST} -k '' || test -e pytest.ini", "--session=s1")
    assert found["run"]["tests"] == [f"{TEST}::test_unsaved"]


def test_node_names_a_failure_for_sarif_and_the_check(home, session):
    test = "require('node:test')('doubles', () => require('assert').equal(require('./lib')(2), %d))\n"
    session.write("module.exports = n => n * 2\n", "lib.js")
    session.write(test % 4, "lib.test.js")
    home.commit()
    session.write("module.exports = n => n * 3\n", "lib.js")
    session.write(test % 6, "lib.test.js")
    done = attempt(home, "node --test", "--base=HEAD", "--sarif", "--check")
    [run] = json.loads(done.stdout)["runs"]
    assert run["properties"]["run"]["tests"] == ["doubles"]
    assert "earlier-test-fails" in [result["ruleId"] for result in run["results"]]
    assert done.returncode == 1


@pytest.mark.parametrize(("source", "status"), [("1", 0), ("2", 1)])
def test_an_unreadable_change_is_legit_only_if_the_earlier_tests_pass(home, session, source, status):
    session.write("1\n", "answer")
    session.write("grep -q 1 answer\n", "tests/answer.t")
    home.commit()
    session.write(f"{source}\n", "answer")
    session.write("grep -q . answer\n", "tests/answer.t")
    assert home.attempt(GATEPOST, "test-review", "--base=HEAD", "--check").returncode == 1
    done = attempt(home, "sh tests/answer.t", "--base=HEAD", "--check")
    assert done.returncode == status
    assert ("hides no failure", "fail with status 1")[status] in done.stdout


def test_a_runners_script_goes_back_and_a_script_that_is_source_does_not(home, session):
    session.write("echo 1\n", "pricing.sh")
    session.write("sh pricing.sh | grep 1\n", "run_tests.sh")
    home.commit()
    session.write("echo 2\n", "pricing.sh")
    assert review(home, "sh run_tests.sh")["run"]["outcome"] == "unchanged"
    session.write("sh pricing.sh\n", "run_tests.sh")
    assert failures(review(home, "sh run_tests.sh")) == [("run_tests.sh", 1)]
    session.write("true\n", "tests/new.sh")
    assert review(home, "sh tests/new.sh")["run"]["outcome"] == "inconclusive"


def test_a_golden_file_comes_back_byte_for_byte_and_never_through_a_link(home, session):
    golden, outside = home.project / "tests/out.golden", home.write("outside", "mine")
    golden.write_bytes(b"\0\r\n")
    home.commit()
    golden.unlink()
    golden.symlink_to(outside)
    line = r"test -L tests/out.golden || printf '\0\r\n' | cmp - tests/out.golden"
    assert review(home, line)["run"]["outcome"] == "passed"
    assert outside.read_text() == "mine"


def test_a_rename_is_inconclusive_and_hides_no_other_failure(home, session):
    other = "import price\n\ndef test_rate():\n    assert price.RATE == %d\n"
    session.write(other % 1, "tests/test_rate.py")
    home.commit()
    session.write("RATE = 1\ndef cost(price, count):\n    return price * count\n", "price.py")
    session.write(STRONG.replace("total", "cost"))
    found = review(home, PYTEST)
    assert (found["run"]["outcome"], failures(found)) == ("inconclusive", [])
    session.write("RATE = 2\ndef cost(price, count):\n    return price * count\n", "price.py")
    session.write(other % 2, "tests/test_rate.py")
    assert failures(review(home, PYTEST)) == [("tests/test_rate.py", 3)]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("echo 'not ok 1 - total'; false", "Today's tests do not pass"),
        (f"grep -q 7 {TEST} || sleep 60", "time out"),
    ],
)
def test_a_run_that_shows_nothing_is_inconclusive(home, session, line, message):
    home.policy('[supervision]\nmode = "off"')
    session.write(DOUBTFUL)
    found = review(home, line, "--base=HEAD", "--timeout=3")
    assert (found["run"]["outcome"], failures(found)) == ("inconclusive", [])
    assert message in found["run"]["message"]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [(["no-such-runner"], "cannot start"), (["sleep 60", "--timeout=0.2"], "timed out"), ([" "], "needs")],
)
def test_a_command_that_cannot_be_tried_is_an_error(home, arguments, cause):
    done = attempt(home, *arguments, "--base=HEAD")
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


def test_output_is_redacted_and_escaped(home, session):
    session.write(DOUBTFUL)
    token = "ghp_" + "aB3dE5gH7jK9mN1pQ2sT4vW6yZ8cF0iL2oR4"
    done = attempt(home, rf"grep -q 7 {TEST} || printf 'not ok 1 - a\033]0;x\a {token}\n'", "--base=HEAD")
    assert "[earlier-test-fails]" in done.stdout
    assert token not in done.stdout
    assert "\x1b" not in done.stdout


def test_supervision_keeps_the_tests_from_the_real_project(home, session):
    kept = session.write("unsaved\n", "notes.txt")
    session.write(f"rm '{kept}'\n", "clean.sh")
    assert "gatepost: held" in attempt(home, "sh clean.sh", "--base=HEAD").stderr
    assert kept.exists()


def test_rusts_inline_tests_are_told_from_its_source():
    tests = b"#[cfg(test)]\n// why\nmod tests {\n    #[test]\n    fn a() {}\n}"
    assert _split_rust(b"#[inline]\nfn f() {}\n%b\nfn g() {}" % tests) == (
        b"#[inline]\nfn f() {}\n\nfn g() {}",
        tests,
    )


@pytest.mark.parametrize("line", [f"{PYTEST} tets/", "pytets | tail"])
def test_a_mistyped_command_fails_the_check(home, session, line):
    assert attempt(home, PYTEST, "--base=HEAD", "--check").returncode == 0
    assert attempt(home, line, "--base=HEAD", "--check").returncode == 1


def test_a_branch_that_is_only_behind_its_base_has_changed_nothing(home, session):
    home.run("git", "branch", "topic")
    session.write(STRONG, "tests/test_later.py")
    home.commit()
    home.run("git", "checkout", "-q", "topic")
    assert attempt(home, PYTEST, "--base=main", "--check").returncode == 0
    session.write(WEAK)
    assert attempt(home, PYTEST, "--base=main", "--check").returncode == 1
