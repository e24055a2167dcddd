"""Classifies a file by its path: test, expectation, source or other."""

from __future__ import annotations

import posixpath
import re
from enum import Enum
from fnmatch import fnmatchcase

from gatepost.policy.settings import Tests
from gatepost.testguard.languages import language_of

_OTHER_CODE = """.rb .php .cs .fs .kt .kts .scala .groovy .swift .c .cc .cpp .h .hpp .m .ex .exs .erl .hs
    .ml .clj .dart .lua .pl .t .r .jl .zig .nim .bats .sh .feature .vue .svelte .sol .pyx"""
_TEST_FOLDERS = frozenset(
    {"test", "tests", "__tests__", "spec", "specs", "testing", "e2e", "test-d", "androidTest"}
)
_TEST_NAME = r"(?:^test_.*|^tests?|.*[._-](?:test|spec)s?|.*[a-z0-9](?:Tests?|Spec|IT)|Test[A-Z]\w*)\.\w+"
_EXPECTATION = (
    r"(?i)\.(?:snap|ambr|golden|expected|approved\.\w+|stderr|stdout)$"
    r"|(?:^|/)_*(?:snapshots?|goldens?|expected)"
)
_NOT_OURS = frozenset({"node_modules", "vendor", "third_party", "site-packages", ".venv", "venv"})
_TEST_DATA = frozenset({"testdata", "fixtures", "__fixtures__", "resources"})
_PROSE = (".md", ".rst", ".txt", ".adoc", ".lock", ".sum")


class Role(Enum):
    TEST = "test"  # code, with the helpers beside it
    EXPECTATION = "expectation"  # a snapshot or a golden file
    SOURCE = "source"
    OTHER = "other"
    IGNORED = "ignored"


def role_of(path: str, tests: Tests) -> Role:
    *folders, name = path.split("/")
    if _is_listed(path, tests.ignore) or _NOT_OURS.intersection(folders):
        return Role.IGNORED
    is_among_tests = bool(_TEST_FOLDERS.intersection(folders)) or _is_listed(path, tests.paths)
    if re.search(_EXPECTATION, path) and (is_among_tests or not is_code(path)):
        return Role.EXPECTATION
    if not is_code(path):
        is_inert = is_among_tests or name.endswith(_PROSE) or name.startswith(".") or path.startswith(".")
        return Role.OTHER if is_inert or _TEST_DATA.intersection(folders) else Role.SOURCE
    if re.fullmatch(_TEST_NAME, name) or name == "conftest.py":
        return Role.TEST
    if _TEST_DATA.intersection(folders):
        return Role.OTHER
    # A package's own `testing` folder is something that it ships.
    is_shipped = _TEST_FOLDERS.intersection(folders) == {"testing"} and folders[0] != "testing"
    return Role.TEST if is_among_tests and not is_shipped else Role.SOURCE


def is_code(path: str) -> bool:
    return bool(language_of(path)) or posixpath.splitext(path)[1].lower() in _OTHER_CODE.split()


def _is_listed(path: str, globs: tuple[str, ...]) -> bool:
    patterns = [glob.removeprefix("./").rstrip("/") for glob in globs]
    patterns += [glob.replace("**/", "") for glob in patterns]
    return any(fnmatchcase(path, glob) or fnmatchcase(path, f"{glob}/*") for glob in patterns)
