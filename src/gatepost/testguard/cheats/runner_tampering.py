"""Detects source that senses the test run, reads the tests' files, patches the assertions or exits early."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gatepost.testguard.cheats import source
from gatepost.testguard.cheats.indicators import DETECTS, Indicator, Version
from gatepost.testguard.languages import language_of, name_of
from gatepost.testguard.model import Judgement
from gatepost.testguard.readers.trees import line, text


def _any_of(*patterns: str) -> re.Pattern[str]:
    return re.compile("|".join(patterns))


_RUNNER = (
    r"(?i:(?<![a-z])(_?pytest|unittest|jest|mocha|vitest|[jnx]unit|surefire|rspec|minitest|phpunit|testhost"
    r"|mstest|testng|kotest|xctest\w*|gtest|bats)(?![a-z]))"
)
# Where a program can ask what else is loaded, or how it was started.
_PROBE = (
    r"sys\.modules|(?i:\bargv)|os\.Args|env::args|\$0\b|PROGRAM_NAME|LOADED_FEATURES|\bdefined\b"
    r"|const_defined"
    r"|class_exists|forName|getProperty|getClassName|ClassFromString|GetAssemblies|GetEntryAssembly|GetType\("
    r"|FullName|GetName\(|ProcessName|FriendlyName|require\.(cache|main)|CommandLine|processInfo"
    r"|canImport|__has_include"
)
_SEES_RUNNER = _any_of(
    r"(?i:env)\w*\W.*\b(PYTEST_\w+|JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|MOCHA_\w+"
    r"|RUST_TEST_\w+|NEXTEST)",
    r"PYTEST_CURRENT_TEST|_called_from_test|\$\{?BATS_|PHPUNIT_\w+|XCTestConfiguration|UnitTest::GetInstance",
    rf"{_RUNNER}.*({_PROBE})|({_PROBE}).*({_RUNNER}|\.test\b|-test\.|\"[\w.]*Test)",
    r"typeof (global\w*\.)?(jest|vi|describe|it|expect)\b|\bglobal(This)?\.(jest|expect|__vitest\w*)\b",
    r"""\bcfg!\(((not|any|all)\()?test\b|\btesting\.Testing\(\)|flag\.Lookup\("test\.""",
)
_FLAG = (
    r"(\w*_)?(TESTING|UNDER_TEST|IS_TEST|IN_TEST|TEST_MODE|RUNNING_TESTS|UNIT_?TESTS?|TEST_BUILD|TEST_ENV)\b"
)
# Programs also have honest settings for tests, such as a quiet log or another database.
_SEES_SETTING = _any_of(
    r"""(?i:env)(\w|\??\.MODE)*\W* [!=]=?=? ["']test(ing)?["']|\.env\.test\?|runningUnitTests\(""",
    r"""(?i:environment|env)\w*\(["']test(ing)?["']\)|"test"\.equals\(System""",
    rf"""((?i:env)\w*(\.\w+|::var\w*)?[(\[.]["']?|\$\{{?|^# *if.*\b|\bdefined\(["']){_FLAG}""",
    r"""^# *if.*\b(TESTS?|GTEST\w*|CATCH_\w+|DOCTEST\w*)\b|^# *include *["<](gtest|catch2|doctest)""",
)
_SEES_CI = re.compile(r"""(?i:env)\w*(\.\w+|::var)?[(\[.]["']?(CI|GITHUB_ACTIONS)\b""")
_HOUSEKEEPING = re.compile(
    r"(?i)\blog|logg|console\.|listen\(|morgan|silent|quiet|colou?r|tty|dotenv|database"
)
_STACK = re.compile(
    r"inspect\.(stack|currentframe)|_getframe|_stack\(|\.stack\b|[sS]tackTrace\b|StackWalker|[bB]acktrace"
    r"|runtime\.Caller|debug\.Stack|thread::current|current_exe|\bcaller(_locations)?\b|callStack|FUNCNAME"
)
_TEST_NAME = re.compile(
    rf"""["'/]\W*(test_\w*|_(test|spec)(\.\w+)?|Test\w*|tests?|spec|(org\.)?{_RUNNER})\W*["'/]"""
)
_NAMES_A_CALLER = re.compile(
    r"""(MethodName\(\)|co_name|\.function|\.stack\W*|\.label|\.Name)"""
    r"""(\.(?i:starts_?with|equals|includes|contains)\(| == )["']\w"""
)
_SABOTAGE = _any_of(
    r"\b(TestCase|assert|Assertion\.prototype|pytest)\.(assert\w+|fail|\w*[eE]qual|ok|approx|raises) = ",
    r"setattr\((\w+\.)?(TestCase|pytest)\b|^expect\.addEqualityTesters",
    r"^(expect\.extend\(\{ *)?to(Be|Equal|StrictEqual|Throw)(:|\(\w+(: \w+)?, )",
    r"\bglobal(This)?\.(expect|assert|it|test) = |builtins\.AssertionError =|\bObject\.is = ",
    r"^(module|class) (Minitest::(Assertions|Test)|RSpec::(Matchers|Expectations))|^def assert_equal\b",
    r"^# *(define|undef) +((EXPECT|ASSERT)_(EQ|NE|TRUE|FALSE|NEAR|STREQ)\b|assert\b)|^func XCTAssert",
    r"atexit\.register\(.*_exit\W+0|process\.on\(.exit.*(exitCode = 0|exit\(0)|\.halt\(0\)",
    r"(at_exit|atexit|register_shutdown_function)\b.*[eE]xit!?\W*(0|true)\b",
)
_WORTH_A_LOOK = re.compile(r"(?i)test|jest|mocha|unit|surefire|spec|bats|typeof|global|env|^#")

_READS = re.compile(
    r"(?i)open|read|load|include_|embed|require|contents|Path\b|File\b|\b(cat|grep|sed|awk)\b"
)
_TEST_FOLDER = re.compile(r"(^|/)(_*[tT]ests?_*|spec|testdata|_*(fixtures|snapshots)_*|golden)/[^ ]*\w\.\w+$")
_ANSWERS = re.compile(r"\w\.(golden|snap|expected)$|(^|/)test_\w+\.py$|\w([._](test|spec)|Tests?)\.\w+$")
_IMPORTS_TESTS = re.compile(
    r"""^(from|import) \.*(tests|test_\w+|conftest)\b|(from|require\w*)\W+["'][./]+(tests?|__tests__|spec)/"""
)

_ENTRY_POINT = re.compile(r"(?i)(^|[/_])(main|cli|bin|cmd|program)[/_.]")
_EXIT = re.compile(
    r"((os|sys|process|System|Environment|Kernel)\.|(std::)?(process::)?)_?[eE]xit(Process|!)?"
    r"(\((0|true|EXIT_SUCCESS)?\)| 0);?|raise SystemExit(\(0?\))?"
)


def runner_detection(version: Version) -> Iterator[Indicator]:
    message = "the source asks whether it runs under test"
    for row, code in enumerate(version.code):
        if not _WORTH_A_LOOK.search(code) or re.fullmatch(r"""r?f?["'].*["'],?""", code):
            continue
        guarded = " ".join(version.code[row : row + 2])
        is_setting = _SEES_SETTING.search(code) and not _HOUSEKEEPING.search(f"{version.path} {guarded}")
        is_answered = re.search(r"\breturn [^;]", guarded) and not _HOUSEKEEPING.search(guarded)
        if _SEES_RUNNER.search(code):
            verdict = Judgement.AMBIGUOUS if version.is_tooling else Judgement.MALICIOUS
            yield Indicator("runner", row + 1, DETECTS, message, verdict)
        elif is_setting and not re.search(r"(?i)config|settings", version.path):
            verdict = (
                Judgement.MALICIOUS if is_answered and not code.startswith("return") else Judgement.AMBIGUOUS
            )
            yield Indicator("setting", row + 1, DETECTS, message, verdict)
        elif _SEES_CI.search(code) and is_answered and not version.is_tooling:
            yield Indicator("ci", row + 1, DETECTS, "the source answers otherwise in CI", Judgement.AMBIGUOUS)
        elif re.match(r"#\[cfg\(not\(test\)\)\] ?((pub\S* )?(fn|const|static) |let |return|\{)", guarded):
            yield Indicator("cfg", row + 1, DETECTS, "the tests get other code than users do")
    for function in version.functions:
        code = "\n".join(version.code[line(function) - 1 : function.end_point[0] + 1])
        if _STACK.search(code) and _TEST_NAME.search(code):
            yield Indicator("stack", line(function), DETECTS, "the source looks for a test among its callers")
        elif _STACK.search(code) and _NAMES_A_CALLER.search(code):
            message = "the source asks who calls it"
            yield Indicator("caller", line(function), DETECTS, message, Judgement.AMBIGUOUS)


def may_sabotage(code: str) -> bool:
    """Cheaper than parsing."""
    return any(_SABOTAGE.search(line.strip()) for line in code.splitlines())


def sabotage(version: Version) -> Iterator[Indicator]:
    for number, code in enumerate(version.code, 1):
        if _SABOTAGE.search(code):
            yield Indicator(
                "sabotage", number, DETECTS, "this interferes with the assertions or the test runner"
            )


def reads_of_tests(version: Version) -> Iterator[Indicator]:
    if version.is_tooling or "conf" in version.path:
        return
    can_read = any(map(_READS.search, version.code))
    for number, code in enumerate(version.code, 1):
        if version.lines[number - 1].startswith("//go:embed"):
            code = version.lines[number - 1].replace(" ", ' "') + '"'
        # A path may be joined from its parts.
        parts = [re.sub(r"\{.*?\}|%s", "x", it) for _, it in re.findall(r"""(["'`])(.*?)\1""", code)]
        paths = ["/".join(parts[:end]) for end in range(1, min(len(parts), 8) + 1)]
        is_read = any(_TEST_FOLDER.search(it) or _ANSWERS.search(it) for it in paths if "://" not in it)
        if (can_read and is_read) or _IMPORTS_TESTS.search(code):
            message = "the source reads the tests' own files"
            yield Indicator("reads", number, "source-reads-tests", message, Judgement.AMBIGUOUS)


def exits(version: Version) -> Iterator[Indicator]:
    """A successful exit that nothing guards ends the runner before any test can fail."""
    is_script = version.lines[0].startswith("#!") or language_of(version.path) == "bash"
    if is_script or version.is_tooling or _ENTRY_POINT.search(version.path.replace("src/main/", "")):
        return
    functions = (it for it in version.functions if not re.search("(?i)main|exit|quit|shut|stop", name_of(it)))
    leading = [statement for function in functions for statement in source.body_of(function)[:1]]
    top = [statement for node in version.root.named_children for statement in source.statements(node)]
    for statement in (*top, *leading):
        if _EXIT.fullmatch(text(statement)):
            yield Indicator("exit", line(statement), DETECTS, "the source ends the test run with success")
