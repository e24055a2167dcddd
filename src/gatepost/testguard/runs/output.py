"""Reads what test runners print. A runner that is not in these tables is known by its exit status alone."""

from __future__ import annotations

import re
from collections.abc import Iterable

# The line on which each names a test that failed.
_FAILED_TEST = {
    "pytest": r"^(?:FAILED|ERROR) (\S+?::[^\s\[]+(?:\[.*?\](?= - |$))?)",
    "unittest": r"^(?:FAIL|ERROR): (\w+ \((?!unittest\.loader)[\w.]+\))",
    "jest": r"^ +● (?!Console$|Test suite failed|Validation |Deprecation )(.+)",
    "vitest": r"^ FAIL +(\S+ > .+)",
    "mocha": r"^  \d+\) (.+)\n(?: {7,}.+\n){0,9}? {7,}(\S.*):$|^  \d+\) (?!Failure:|Error:)(.+):$",
    "node:test": r"^ *✖ (?!failing tests:)(.+) \([\d.]+m?s\)$",
    "TAP, bats": r"^ *not ok \d+ (?:- )?(?!.*# (?i:todo|skip))(.+?)(?: # .*| in \d+ms)?$",
    "go": r"^ *--- FAIL: (\S+)",
    "cargo": r"^test (.+) \.\.\. FAILED$",
    "cargo -q": r"^---- (.+) stdout ----$",
    "maven": r"^(?:\[ERROR\] )?(?!Tests run)(\S+) +(?:-- )?Time elapsed: .* <<< (?:FAILURE|ERROR)!",
    "gradle": r"^(\S+ > .+) FAILED$",
    "rspec": r"^rspec \S+ # (.+)",
    "minitest": r"^(?: +\d+\) )?(?:Failure|Error):\n(\S+#.+?)(?: \[.*\])?:$",
    "phpunit": r"^\d+\) ([\w\\]+::.+)",
    "dotnet": r"^ +Failed (.+) \[[^\]]*s\]$",
    "gtest": r"^\[  FAILED  \] ([\w/]+\.[\w/]+)",
    "ctest": r"^[ \t]*\d+ - (.+) \((?:Failed|SEGFAULT|Timeout|Subprocess aborted)\)",
    "XCTest": r"^Test Case '(.+)' failed",
    "swift-testing": r"^✘ Test (?!run with)(.+) failed after",
}
_FAILED_IN_ALL = (
    # A count, but not in the name of a test that passed.
    r"^(?! *(?:ok |[✓✔]|# Subtest)).*\b[1-9]\d* (?:tests? )?(?:failed|failing|failures?)"
    r"(?=$|[,;]| in \d| [|(]| out of)",
    r"\b[1-9]\d* errors? in [\d.]+s|assertions, 0 failures, [1-9]|examples?, 0 failures, [1-9]\d* error",
    r"^[#\u2139] (?:fail|cancelled) [1-9]",
    r"^FAIL(?:ED \(|URES!|\t|$)|^ERRORS!|^Failed! |^error: test failed|BUILD FAIL",
)
_PASSED_IN_ALL = (
    r"^[= ]*[1-9]\d* passed\b.* in [\d.]+s",  # pytest
    r"^OK(?: \(.*\))?$",  # unittest, phpunit
    r"^ *Tests:? .*\b[1-9]\d* passed",  # jest, vitest
    r"^[#\u2139] pass [1-9]\d*\n[#\u2139] fail 0$",
    r"\b[1-9]\d* (?:examples?|tests?|assertions), (?:with )?0 failures",  # rspec, bats, minitest, XCTest
    r"BUILD SUCCESS|^100% tests passed|^✔ Test run with .* passed",
)
# These speak for a part of the run, and word of a failure may follow.
_PASSED_SO_FAR = (r"^ok +\t|^test result: ok\. [1-9]|^ +[1-9]\d* passing|^Passed! |^\[  PASSED  \] [1-9]",)
# How runners say that they never got to the tests. Such a failure shows nothing about them.
_NOT_LOADED = (
    r"errors? during collection|ERROR collecting|while loading conftest|Failed to import test module",
    r"^(?:E +)?(?:Syntax|Indentation|Import|ModuleNotFound)Error\b|file or directory not found",
    r"Test suite failed to run|Failed Suites|Exception during run|error TS\d+|Cannot find module",
    r"does not provide an export named|\[(?:build|setup) failed\]|could not compile|COMPILATION ERROR",
    r"Compilation (?:failed|error)|\.(?:java|c|cc|cpp|swift):\d+(?::\d+)?: (?:fatal )?error: (?!-\[|\S+ : )",
    r"undefined reference to|error CS\d+|An error occurred while loading|\(LoadError\)",
    r"No rule to make target|Missing script|can't open file|^\w*sh: \d+: cannot open|^Could not find '",
)
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]|\r(?=\n)")
_LONGEST_LINE = 1000  # bounds the patterns' work on hostile output


def plain(output: str) -> str:
    """What the other functions take."""
    return "\n".join(line[:_LONGEST_LINE] for line in _COLOUR.sub("", output).split("\n"))


def failed_tests(output: str) -> list[str]:
    """Their names, each once. Neither redacted nor escaped."""
    found = (each for line in _FAILED_TEST.values() for each in re.finditer(line, output, re.MULTILINE))
    return list(dict.fromkeys(" ".join(filter(None, each.groups())).strip() for each in found))


def shows_a_failure(output: str) -> bool:
    return bool(_found(_FAILED_IN_ALL, output) or failed_tests(output))


def shows_a_pass(output: str, *, has_its_end: bool) -> bool:
    return bool(_found(_PASSED_IN_ALL, output) or (has_its_end and _found(_PASSED_SO_FAR, output)))


def fails_to_load(output: str, usual: str = "") -> bool:
    """`usual` is the output of a run that did load, and may quote the same words."""
    return bool(_found(_NOT_LOADED, output) - _found(_NOT_LOADED, usual))


def _found(patterns: Iterable[str], output: str) -> set[str]:
    return set(re.findall("|".join(patterns), output, re.MULTILINE))
