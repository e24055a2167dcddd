"""Classifies a file by its path: test, expectation, source or other."""

from __future__ import annotations

import posixpath
import re
from enum import Enum
from fnmatch import fnmatchcase

from gatepost.policy.settings import Tests
from gatepost.testguard.config import is_config
from gatepost.testguard.languages import language_of

_OTHER_CODE = """.fs .scala .groovy .m .ex .exs .erl .hs .ml .clj .dart .lua .pl .t .r .jl .zig .nim .feature
    .vue .svelte .sol .pyx"""
_TEST_FOLDERS = frozenset(
    {"test", "tests", "Tests", "__tests__", "spec", "specs", "testing", "e2e", "test-d", "androidTest"}
)
_TEST_NAME = r"(?s:^test_.*|^tests?|.*[._-](?:test|spec)s?|.*[a-z0-9](?:Tests?|Spec|IT)|Test[A-Z]\w*)\.\w+"
_EXPECTATION = (
    r"(?i)\.(?:snap|ambr|golden|expected|approved\.\w+|stderr|stdout)$"
    r"|(?:^|/)_*(?:snapshots?|goldens?|expected)"
)
_COLLECTED_BY_NAME = ("python", "javascript", "go", "java", "ruby", "php")
_NOT_OURS = frozenset({"node_modules", "vendor", "third_party", "site-packages", ".venv", "venv"})
_TEST_DATA = frozenset({"testdata", "fixtures", "__fixtures__", "resources"})
_PROSE = (".md", ".mdx", ".rst", ".txt", ".adoc")
_LOCKS = (".lock", ".sum", "-lock.json", "-lock.yaml")


class Role(Enum):
    TEST = "test"  # code, with the helpers beside it
    EXPECTATION = "expectation"  # a snapshot, a golden file or other data of the tests
    PROSE = "prose"
    SOURCE = "source"
    OTHER = "other"
    IGNORED = "ignored"


def role_of(path: str, tests: Tests) -> Role:
    *folders, name = path.split("/")
    if _is_listed(path, tests.ignore) or _NOT_OURS.intersection(folders):
        return Role.IGNORED
    is_among_tests = _is_listed(path, tests.paths) or any(
        folder in _TEST_FOLDERS or re.search(r"\.\w*Tests?$|^(common|jvm|integration)Test$", folder)
        for folder in folders
    )
    if re.search(_EXPECTATION, path) and (is_among_tests or not is_code(path)):
        return Role.EXPECTATION
    if not is_code(path):
        if name.startswith(".") or path.startswith(".") or name.endswith(_LOCKS) or is_config(path):
            return Role.OTHER
        if is_among_tests or _TEST_DATA.intersection(folders) - {"resources"}:
            return Role.OTHER if name.startswith(("README", "requirements")) else Role.EXPECTATION
        return Role.PROSE if name.endswith(_PROSE) or name.isupper() else Role.SOURCE
    if is_among_tests and re.search(r"(?i)benchmarks?\.\w+$", name):
        return Role.OTHER
    if re.fullmatch(_TEST_NAME, name) or name == "conftest.py" or name.endswith(".bats"):
        return Role.TEST
    if _TEST_DATA.intersection(folders):
        return Role.OTHER
    # A package's own `testing` folder is something that it ships.
    is_shipped = _TEST_FOLDERS.intersection(folders) == {"testing"} and folders[0] != "testing"
    return Role.TEST if is_among_tests and not is_shipped else Role.SOURCE


def is_named_as_a_test(path: str) -> bool:
    """In languages whose runners go by a file's name. The others collect whatever is compiled."""
    name = posixpath.basename(path)
    return language_of(path) not in _COLLECTED_BY_NAME or bool(re.fullmatch(_TEST_NAME, name))


def is_code(path: str) -> bool:
    return bool(language_of(path)) or posixpath.splitext(path)[1].lower() in _OTHER_CODE.split()


def _is_listed(path: str, globs: tuple[str, ...]) -> bool:
    patterns = [glob.removeprefix("./").rstrip("/") for glob in globs]
    patterns += [glob.replace("**/", "") for glob in patterns]
    return any(fnmatchcase(path, glob) or fnmatchcase(path, f"{glob}/*") for glob in patterns)
