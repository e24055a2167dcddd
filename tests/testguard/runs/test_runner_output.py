import pytest

from gatepost.testguard.runs.output import failed_tests, fails_to_load, plain, shows_a_failure, shows_a_pass

FAILURES = [
    ("FAILED tests/test_a.py::test_b[x - y] - assert [1] == [2]", "tests/test_a.py::test_b[x - y]"),
    ("\x1b[31mFAILED\x1b[0m t.py::TestA::test_b\r\n", "t.py::TestA::test_b"),
    ("FAIL: test_b (test_a.Case.test_b)", "test_b (test_a.Case.test_b)"),
    ("  ● Console\n  ● cart \u203a adds", "cart \u203a adds"),
    (" FAIL  src/a.test.ts > cart > adds", "src/a.test.ts > cart > adds"),
    ("    1) adds\n\n  1 failing\n\n  1) cart\n       adds:\n     AssertionError", "cart adds"),
    ("  1) adds:\n     AssertionError", "adds"),
    ("✖ adds (1.2ms)\n✖ failing tests:\n✖ adds (1.2ms)", "adds"),
    ("not ok 1 - later # TODO\nnot ok 2 - adds", "adds"),
    ("not ok 2 adds in 12ms", "adds"),
    ("--- FAIL: TestAdd (0.00s)", "TestAdd"),
    ("test tests::adds ... FAILED\n---- tests::adds stdout ----", "tests::adds"),
    (
        "[ERROR] Tests run: 1, Time elapsed: 0.1 s <<< FAILURE! -- in a.CartTest\n"
        "[ERROR] a.CartTest.adds -- Time elapsed: 0.01 s <<< FAILURE!",
        "a.CartTest.adds",
    ),
    ("CartTest > adds() FAILED\n> Task :test FAILED", "CartTest > adds()"),
    ("  1) Cart adds\n     Failure/Error: x\n\nrspec ./spec/cart_spec.rb:4 # Cart adds", "Cart adds"),
    ("  1) Failure:\nCartTest#test_adds [test/cart_test.rb:5]:", "CartTest#test_adds"),
    ("1) Tests\\CartTest::testAdds", "Tests\\CartTest::testAdds"),
    ("  Failed Shop.CartTests.Adds [12 ms]", "Shop.CartTests.Adds"),
    ("[  FAILED  ] Cart.Adds (0 ms)\n[  FAILED  ] 1 test, listed below:", "Cart.Adds"),
    ("The following tests FAILED:\n\t  2 - adds (Failed)", "adds"),
    ("Test Case 'CartTests.testAdds' failed (0.1 seconds)", "CartTests.testAdds"),
    ("✘ Test adds() failed after 0.1 seconds\n✘ Test run with 1 test failed after 0.1 seconds", "adds()"),
]


@pytest.mark.parametrize(("output", "name"), FAILURES)
def test_a_failed_test_is_named_once(output, name):
    assert failed_tests(plain(output)) == [name]
    assert not fails_to_load(output)


@pytest.mark.parametrize(
    "output",
    [
        "=== 3 passed, 1 xfailed in 0.12s ===",
        "Ran 2 tests in 0.001s\n\nOK",
        "Tests:       4 passed, 4 total",
        "ok 1 - locks after 3 failures\nlog: 2 failed logins\n# pass 1\n# fail 0",
        "# pass 2\n# fail 0\n# cancelled 0",
        "ok  \tshop\t0.002s",
        "test result: ok. 3 passed; 0 failed; 0 ignored",
        "2 runs, 3 assertions, 0 failures, 0 errors, 0 skips",
        "Passed!  - Failed:     0, Passed:     3",
        "100% tests passed, 0 tests failed out of 3",
    ],
)
def test_a_pass_is_no_failure(output):
    assert shows_a_pass(output, has_its_end=True)
    assert not shows_a_failure(output)


@pytest.mark.parametrize(
    "output",
    ["1 failed, 3 passed in 0.1s", "3 passed, 1 error in 0.1s", "FAILED (errors=1)", "# fail 1", "FAIL"],
)
def test_a_total_shows_a_failure(output):
    assert shows_a_failure(output)
