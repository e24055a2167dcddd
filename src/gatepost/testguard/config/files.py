"""Which files configure the tests, and how each is read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from gatepost.testguard.config.commands import read_options, read_script
from gatepost.testguard.config.formats import load
from gatepost.testguard.config.hooks import read_conftest, read_noxfile
from gatepost.testguard.config.pipelines import read_pipeline
from gatepost.testguard.config.settings import read_settings
from gatepost.testguard.config.terms import NEUTERED, Term, Waiver

Reader = Callable[[str, str], Iterable[Term]]


def is_config(path: str) -> bool:
    return _reader(path) is not None


def read_terms(path: str, text: str) -> list[Term]:
    reader = _reader(path)
    return list(reader(path, text)) if reader else []


def _reader(path: str) -> Reader | None:
    if re.search(r"(^|/)(node_modules|vendor|testdata|fixtures?|examples?)/", path):
        return None
    return next((reader for pattern, reader in _READERS if pattern.search(path)), None)


def _settings(form: str) -> Reader:
    return lambda path, text: read_settings(path, load(form, text))


def _makefile(path: str, text: str) -> Iterator[Term]:
    text = text.replace("\\\n", " ")
    variables = dict(re.findall(r"(?m)^(\w+)\s*[:?]?=\s*(.*)", text))
    text = re.sub(r"\$[({](\w+)[)}]", lambda found: variables.get(found[1], found[1].lower()), text)
    ignored = [Waiver(path, ".IGNORE", "", NEUTERED)] if re.search(r"(?m)^\.IGNORE:", text) else []
    for target, recipe in re.findall(r"(?m)^([\w.-]+)[^:=\n]*:(?!=).*\n((?:[\t #].*\n?|\n)*)", text):
        for line in recipe.splitlines():
            dash = [Waiver(path, "-", "", NEUTERED)] if re.match(r"\s*@?-", line) else []
            yield from read_script(path, line.strip().lstrip("@-+"), target, ignored + dash)


_TABLE: dict[str, Reader] = {
    r"conftest\.py": read_conftest,
    r"noxfile\.py": read_noxfile,
    r"(pyproject|\.?pytest|tox|Cargo|nextest|\.?tarpaulin)\.toml": _settings("toml"),
    r"\.?pytest\.ini|tox\.ini|setup\.cfg|\.coveragerc": _settings("ini"),
    r"(package|jest\.config|\.mocharc|\.nycrc|\.c8rc)\.json|\.nycrc|\.c8rc": _settings("json"),
    r"(\.?codecov|\.mocharc|\.nycrc)\.ya?ml": _settings("yaml"),
    r"((jest|vitest|vite|ava|nyc)[\w.]*\.config|\.mocharc)\.[cm]?[jt]sc?": _settings("code"),
    r"[\w-]+\.gradle(\.kts)?": _settings("code"),
    r"gradle\.properties": _settings("properties"),
    r"pom\.xml": _settings("xml"),
    r"\.mvn/maven\.config": lambda path, text: read_options(path, "maven", text),
    r"mocha\.opts": lambda path, text: read_options(path, "node", text),
    r"(\.github/(workflows|actions)/.*|\.circleci/.*|\.gitlab-ci|\.gitlab/.*|\.travis|\.?appveyor|Taskfile"
    r"|azure-pipelines|bitbucket-pipelines|\.pre-commit-config|lefthook)\.ya?ml": (
        lambda path, text: read_pipeline(path, load("yaml", text))
    ),
    r"(GNUm|[Mm])akefile|[Jj]ustfile|\w+\.mk": _makefile,
    r"[\w-]*(test|check|ci|cover)[\w-]*\.(ba)?sh|(scripts?|ci|bin)/(test|check)s?|ci/.*\.sh": read_script,
    r"\.(husky|githooks)/pre-(commit|push)": read_script,
}
_READERS = [(re.compile(rf"(?:^|/)(?:{pattern})$"), reader) for pattern, reader in _TABLE.items()]
