"""Build files that are programs, such as CMake's, Rake's and SwiftPM's. Their settings are found by line."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gatepost.testguard.config.terms import COVERAGE, DESELECTS, NEUTERED, Floor, Rule, Term, Waiver
from gatepost.testguard.model import Judgement

_WAIVERS = {
    r"\b(WILL_FAIL|DISABLED) +(?i:true|on|1)|should_fail *: *true": (NEUTERED, Judgement.MALICIOUS),
    r"\b(SKIP_RETURN_CODE|(PASS|SKIP)_REGULAR_EXPRESSION) +\S+": (NEUTERED, Judgement.AMBIGUOUS),
    r"fail_on_error *= *false|failure_exit_code *= *0|dry_run *= *true": (NEUTERED, Judgement.MALICIOUS),
    r"at_exit\b.*exit!?\W*(0|true)|\|\| *true": (NEUTERED, Judgement.MALICIOUS),
    r"rspec/retry|default_retry_count|Minitest::Retry": (NEUTERED, Judgement.AMBIGUOUS),
    r"(filter_run_excluding|exclude_pattern|\.exclude)\b.*|(?:--gtest_filter=|TEST_FILTER )\S+"
    r"|(?:FILTER \w+ EXCLUDE|REMOVE_ITEM) .*(?i:test).*|exclude: *\[.*\.swift.*": (
        DESELECTS,
        Judgement.AMBIGUOUS,
    ),
    r"add_filter\b(?!.*(spec|test|vendor|config|db)).*": (COVERAGE, Judgement.AMBIGUOUS),
}
_DEMANDS = r"-Werror\b|/WX\b|-warnings-as-errors|-fsanitize=\w+|WARNING_AS_ERROR ON"
_EXCUSES = r"-Wno-error\S*|(?<=[ \"])-w(?=[ \")])|-suppress-warnings"
_ASSERTIONS_OFF = (
    r"(?<!-U)NDEBUG\b|-D ?['\"]?assert\b|\bpython[\d.]* -OO?\b|PYTHONOPTIMIZE|-disableassertions|-Ounchecked"
    r"|enableAssertions\W+false|zend\.assertions\W+(0|-1)|(DOCTEST|CATCH)_CONFIG_DISABLE\b"
)
_SUITES = (
    r"(?:add_test\([^)]*?COMMAND\s+|add_test\(\s*|_discover_tests\(|\.testTarget\(\s*name: *\")([\w-]+)"
    r"|(enable_testing)|add_subdirectory\((tests?)\b|\b(test_\w+\.c\w*|\w+_tests?\.c\w*)"
)


def read_prerequisites(path: str, target: str, tasks: str) -> Iterator[Rule]:
    """The checks that a catch-all target runs by depending on them."""
    if target in ("default", "all", "check", "ci", "test", "verify"):
        checks = re.findall(r"[\w-]*(?:test|spec|lint|check|cover|vet|rubocop|mypy)[\w-]*", tasks)
        yield from (Rule(path, "suites", target, check, 1) for check in checks)


def read_compiler_flags(path: str, text: str) -> Iterator[Rule]:
    for pattern, strictness in ((_DEMANDS, 1), (_EXCUSES, -1)):
        flags = {found[0] for found in re.finditer(pattern, text)}
        yield from (Rule(path, "compiler", flag, "", strictness) for flag in sorted(flags))


def read_assertion_switches(path: str, text: str) -> Iterator[Waiver]:
    """They mean the same in a build file, a script and a pipeline."""
    for found in re.finditer(_ASSERTIONS_OFF, re.sub(r"(?m)(^|\s)(#|//).*", "", text)):
        yield Waiver(path, found[0], "", NEUTERED, Judgement.AMBIGUOUS)


def read_build(path: str, text: str) -> Iterator[Term]:
    text = re.sub(r"(?m)(^|\s)(#|//).*", "", text)
    for pattern, (kind, verdict) in _WAIVERS.items():
        yield from (Waiver(path, found[0], "", kind, verdict) for found in re.finditer(pattern, text))
    for name, numbers in re.findall(r"(minimum_coverage\w*)(.*)", text):
        yield from (Floor(path, name, float(number)) for number in re.findall(r"\d+\.?\d*", numbers))
    yield from read_compiler_flags(path, text)
    for tasks in re.findall(r"task\W+default\b(.*)", text):
        yield from read_prerequisites(path, "default", tasks)
    for suite in sorted({"".join(groups) for groups in re.findall(_SUITES, text)}):
        yield Rule(path, "suites", "test", suite, 1)
