"""What the settings of runners, build tools and coverage tools mean."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from gatepost.testguard.config.checkers import NOT_OUR_CODE, read_rules
from gatepost.testguard.config.commands import read_floors, read_options, read_script
from gatepost.testguard.config.formats import leaves
from gatepost.testguard.config.terms import (
    COVERAGE,
    DESELECTS,
    NEUTERED,
    Floor,
    Rule,
    SearchScope,
    Term,
    Waiver,
)
from gatepost.testguard.model import Judgement

Meaning = Callable[[str, str, list[str]], Iterable[Term]]  # from a path, a setting's name and its values

_NO_SUBJECT = re.compile(
    r"test|spec|mock|__main__|version|config|migrations|types|compat|TYPE_CHECKING|pragma"
    r"|NotImplemented|^(if|raise|no|cover|def|class)$|__repr__|abstract|overload|\.pb\.|scripts",
    re.I,
)


def read_settings(path: str, data: Any) -> Iterator[Term]:
    for keys, values in leaves(data):
        address = "/".join((posixpath.basename(path), *keys))
        meaning = next((meaning for pattern, meaning in _MEANINGS if pattern.search(address)), None)
        if meaning and keys:
            yield from meaning(path, keys[-1], values)
        elif keys:
            yield from read_rules(path, keys, values)


def _split(values: list[str]) -> list[str]:
    return [word for value in values for word in re.split(r",?\s+|,$", value) if word]


def _excludes(path: str, name: str, values: list[str]) -> Iterator[Term]:
    return (Waiver(path, name, value) for value in _split(values) if not NOT_OUR_CODE.search(value))


def _unmeasured(path: str, name: str, values: list[str]) -> Iterator[Term]:
    subjects = (it for it in _split(values) if not NOT_OUR_CODE.search(it) and not _NO_SUBJECT.search(it))
    return (Waiver(path, name, value, COVERAGE, Judgement.AMBIGUOUS) for value in subjects)


def _uncollected(path: str, name: str, values: list[str]) -> Iterator[Term]:
    left_out = [it for it in values if it.startswith("!") or name != "collectCoverageFrom"]
    return _unmeasured(path, name, left_out)


def _excluded_tests(path: str, name: str, values: list[str]) -> Iterator[Term]:
    """Where the same setting also leaves out other files."""
    return _excludes(path, name, [it for it in values if re.search(r"Tests?\.\w+$|^(\./)?tests/", it)])


def _filters(path: str, name: str, values: list[str]) -> Iterator[Term]:
    return (Waiver(path, name, value) for value in values if value)


def _includes(path: str, name: str, values: list[str]) -> Iterator[Term]:
    yield SearchScope(path, name, tuple(value for value in _split(values) if not value.startswith("!")))
    yield from _excludes(path, name, [value[1:] for value in values if value.startswith("!")])


def _when(state: str, kind: str) -> Meaning:
    def switch(path: str, name: str, values: list[str]) -> Iterator[Term]:
        if state in map(str.lower, values):
            yield Waiver(path, f"{name} = {state}", "", kind)

    return switch


def _retries(path: str, name: str, values: list[str]) -> Iterator[Term]:
    if any(re.fullmatch(r"[1-9]\d*", value) for value in values):
        yield Waiver(path, name, "", NEUTERED, Judgement.AMBIGUOUS)


def _doubtful(meaning: Meaning) -> Meaning:
    """For settings that honest projects change too."""
    return lambda path, name, values: (
        it._replace(verdict=Judgement.AMBIGUOUS) if isinstance(it, Waiver) else it
        for it in meaning(path, name, values)
    )


def _warning_filters(path: str, name: str, values: list[str]) -> Iterator[Term]:
    for action in "\n".join(values).split():
        if action in ("error", "ignore"):
            yield Rule(path, "pytest", name, action, 1 if action == "error" else -1)


def _floor(path: str, name: str, values: list[str]) -> Iterator[Term]:
    for number in re.findall(r"\d*\.?\d+", " ".join(values)):
        yield Floor(path, name, float(number))


def _script(path: str, name: str, values: list[str]) -> Iterator[Term]:
    return read_script(path, "\n".join(values), name)


def _tox_commands(path: str, _: str, values: list[str]) -> Iterator[Term]:
    for line in "\n".join(values).replace("\\\n", " ").splitlines():
        forgiven = [Waiver(path, "-", "", NEUTERED)] if line.startswith("-") else []
        yield from read_script(path, re.sub(r"\{posargs:?(.*?)\}", r"\1", line), waivers=forgiven)


def _options(runner: str, path: str, _: str, values: list[str]) -> Iterator[Term]:
    # A list may hold one word or one option with its value in each item.
    words = (f'"{it}"' if " " in it and not it.lstrip().startswith("-") else it for it in values)
    return read_options(path, runner, " ".join(words))


_JS = r"(jest|vitest|vite\.config.*/test|mocha|\bava\b)"
_JVM_TESTS = r"(surefire|failsafe|gradle.*/[^/]*\b\w*[tT]est\b)"
_MEASURES = "lines|branches|functions|statements"

# By the file's name and the setting's keys, joined with "/". The first match counts.
_TABLE: dict[str, Meaning] = {
    r"(package|composer)\.json/scripts/[^/]+$|/(scripts|tasks)/[^/]*(test|cov|lint|check)[^/]*$": _script,
    r"(?i)/(retry|retries|reruns|(retry\.)?maxRetries|rerunFailingTestsCount)(\.set)?$": _retries,
    r"PropertyGroup/Threshold$|(?i:kover).*/minBound$|jacoco.*/minimum\.set$": _floor,
    r"PropertyGroup/Exclude(ByFile)?$|runsettings.*/Exclude\w*$|/exclude_(lines|also)$": _unmeasured,
    r"phpunit.*/(coverage|source|whitelist)/exclude/\w+$|/collectCoverageFrom$": _uncollected,
    r"phpunit.*/testsuite/exclude$|proj/ItemGroup/Compile/Remove$": _excluded_tests,
    r"phpunit.*/groups/exclude/group$|/(VSTest)?TestCaseFilter$": _doubtful(_filters),
    r"phpunit.*/testsuite/(directory|file)$": lambda path, _, it: _includes(path, "testsuite", it),
    r"PropertyGroup/IsTestProject$": _doubtful(_when("false", DESELECTS)),
    r"pytest.*/filterwarnings$": _warning_filters,
    r"pytest.*/xfail_strict$": lambda path, name, it: [
        Rule(path, "pytest", name, "", it[0].lower() == "true")
    ],
    r"/fail[_-]under$|(codecov|coverage/status).*/target$|jacoco.*/minimum$|[kK]over.*/minValue$": _floor,
    rf"(coverageThreshold|coverage|nyc|c8).*/({_MEASURES})$": _floor,
    r"codecov.*/informational$|jacoco.*[/.]skip$": _when("true", COVERAGE),
    r"/(check-coverage|checkCoverage|haltOnFailure)$|codecov.*/(project|patch)$": _when("false", COVERAGE),
    r"coverage.*/(omit|exclude)$|(nyc|c8).*/exclude$|codecov.*/ignore$": _unmeasured,
    r"/coveragePathIgnorePatterns$|jacoco.*/excludes?$": _unmeasured,
    r"/coverage/|/(optimizeDeps|typecheck|deps|benchmark)/": lambda path, _, it: read_floors(
        path, " ".join(it)
    ),
    r"pytest.*/addopts$|/PYTEST_ADDOPTS$": partial(_options, "pytest"),
    r"pytest.*/(testpaths|python_files|python_classes|python_functions)$": _includes,
    r"pytest.*/norecursedirs$": _excludes,
    r"tox.*/commands$|/testenv[^/]*/commands$": _tox_commands,
    r"(/testenv|/env_run_base)/(ignore_outcome|ignore_errors)$": _when("true", NEUTERED),
    rf"{_JS}.*/(testPathIgnorePatterns|modulePathIgnorePatterns|exclude|ignore)$": _excludes,
    rf"{_JS}.*/(testMatch|testRegex|roots|include|spec|files)$": _includes,
    rf"{_JS}.*/(testNamePattern|grep|fgrep)$": _filters,
    rf"{_JS}.*/(passWithNoTests|dangerouslyIgnoreUnhandledErrors|dry-run)$": _when("true", NEUTERED),
    r"Cargo\.toml/(package/autotests|(lib|test)/(test|doctest|harness))$": _when("false", DESELECTS),
    r"nextest.*/default-filter$": _filters,
    r"/(skipTests|maven\.test\.skip)$|(surefire|failsafe).*/(skip|skipExec|skipITs)$": _when(
        "true", DESELECTS
    ),
    r"[/.](testFailureIgnore|maven\.test\.failure\.ignore)$": _when("true", NEUTERED),
    rf"{_JVM_TESTS}.*[/.]ignoreFailures(\.set)?$": _when("true", NEUTERED),
    rf"{_JVM_TESTS}.*[/.](enabled|isEnabled)$": _when("false", DESELECTS),
    rf"{_JVM_TESTS}.*/onlyIf$": _filters,
    rf"{_JVM_TESTS}.*[/.](exclude(s|Tags|TestsMatching|Categories|dGroups)?)$": _excludes,
    rf"{_JVM_TESTS}.*[/.](include(s|Tags|TestsMatching)?|groups|configuration/test)$": _includes,
}
_MEANINGS = [(re.compile(pattern), meaning) for pattern, meaning in _TABLE.items()]
