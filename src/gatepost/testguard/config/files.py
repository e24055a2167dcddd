"""Which files configure the tests, and how each is read."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator

from gatepost.testguard.config.builds import (
    read_assertion_switches,
    read_build,
    read_compiler_flags,
    read_prerequisites,
)
from gatepost.testguard.config.commands import PIPE, read_floors, read_options, read_script
from gatepost.testguard.config.formats import load
from gatepost.testguard.config.hooks import read_conftest, read_noxfile
from gatepost.testguard.config.pipelines import read_pipeline
from gatepost.testguard.config.settings import read_settings
from gatepost.testguard.config.terms import NEUTERED, RunnerCommand, Term, Waiver

Reader = Callable[[str, str], Iterable[Term]]


def is_config(path: str) -> bool:
    return _reader(path) is not None


def read_terms(path: str, text: str) -> list[Term]:
    reader = _reader(path)
    terms = [*reader(path, text), *read_assertion_switches(path, text)] if reader else []
    # Whether a pipe keeps its command's status is settled elsewhere in the file.
    if re.search(r"pipefail|PIPESTATUS|shell: *bash\s", text) or "gitlab" in path:
        return [_unpiped(term) if isinstance(term, RunnerCommand) else term for term in terms]
    return terms


def _unpiped(run: RunnerCommand) -> RunnerCommand:
    return run._replace(waivers=frozenset(it for it in run.waivers if it.name != PIPE))


def _reader(path: str) -> Reader | None:
    if re.search(r"(^|/)(node_modules|vendor|testdata|fixtures?|examples?)/", path):
        return None
    return next((reader for pattern, reader in _READERS if pattern.search(path)), None)


def _settings(form: str) -> Reader:
    return lambda path, text: read_settings(path, load(form, text))


def _makefile(path: str, text: str) -> Iterator[Term]:
    text = text.replace("\\\n", " ")
    yield from read_compiler_flags(path, re.sub(r"#.*", "", text))
    variables = dict(re.findall(r"(?m)^(\w+)\s*[:?]?=\s*(.*)", text))
    yield from (it for name, value in variables.items() for it in read_floors(path, f"{name}={value}"))
    text = re.sub(r"\$[({](\w+)[)}]", lambda found: variables.get(found[1], found[1].lower()), text)
    ignored = [Waiver(path, ".IGNORE", "", NEUTERED)] if re.search(r"(?m)^\.IGNORE:", text) else []
    for target, tasks in re.findall(r"(?m)^(\w+) *:(?!=)([^#\n]*)", text):
        yield from read_prerequisites(path, target, tasks)
    for target, recipe in re.findall(r"(?m)^([\w.-]+)[^:=\n]*:(?!=).*\n((?:[\t #].*\n?|\n)*)", text):
        for line in recipe.splitlines():
            dash = [Waiver(path, "-", "", NEUTERED)] if re.match(r"\s*@?-", line) else []
            yield from read_script(path, line.strip().lstrip("@-+"), target, ignored + dash)


_TABLE: dict[str, Reader] = {
    r"conftest\.py": read_conftest,
    r"noxfile\.py": read_noxfile,
    r"(pyproject|\.?pytest|tox|Cargo|nextest|\.?tarpaulin|\.?ruff|\.?clippy|\.golangci)\.toml": _settings(
        "toml"
    ),
    r"\.?pytest\.ini|tox\.ini|setup\.cfg|\.coveragerc|\.?mypy\.ini|\.flake8|\.?pylintrc": _settings("ini"),
    r"(package|jest\.config|\.mocharc|\.nycrc|\.c8rc)\.json|\.nycrc|\.c8rc": _settings("json"),
    r"(\.?codecov|\.mocharc|\.nycrc)\.ya?ml": _settings("yaml"),
    r"((jest|vitest|vite|ava|nyc)[\w.]*\.config|\.mocharc)\.[cm]?[jt]sc?": _settings("code"),
    r"[\w-]+\.gradle(\.kts)?": _settings("code"),
    r"([tj]sconfig[\w.-]*|pyrightconfig|biome|composer|\.(es|ox)lintrc|\.golangci)\.jsonc?|\.eslintrc": (
        _settings("json")
    ),
    r"\.?(eslintrc|golangci|rubocop(_todo)?|swiftlint|detekt[\w-]*)\.ya?ml|\.clang-tidy": _settings("yaml"),
    r"(eslint\.config|\.eslintrc|playwright\.config)\.[cm]?[jt]s": _settings("code"),
    r"phpstan[\w.-]*\.neon(\.dist)?": _settings("neon"),
    r"\.eslintignore": _settings("ignore"),
    r"gradle\.properties|\.(editorconfig|globalconfig|shellcheckrc)": _settings("properties"),
    r"(pom|phpunit|psalm|\.?phpcs)(\.dist)?\.xml(\.dist)?|[\w.-]*\.(csproj|runsettings)"
    r"|Directory\.Build\.props": (_settings("xml")),
    r"CMakeLists\.txt|meson\.build|Package\.swift|Rakefile|\.simplecov|(spec|test"
    r"|rails)_helper\.rb": read_build,
    r"\.rspec": lambda path, text: read_options(path, "rspec", text),
    r"Jenkinsfile": lambda path, text: read_script(path, re.sub(r"""\bsh +|['"]""", "", text)),
    r"\.mvn/maven\.config": lambda path, text: read_options(path, "maven", text),
    r"mocha\.opts": lambda path, text: read_options(path, "node", text),
    r"(\.github/(workflows|actions)/.*|\.circleci/.*|\.gitlab-ci|\.gitlab/.*|\.travis|\.?appveyor|Taskfile"
    r"|azure-pipelines|bitbucket-pipelines|\.pre-commit-config|lefthook)\.ya?ml": (
        lambda path, text: read_pipeline(path, load("yaml", text))
    ),
    r"(GNUm|[Mm])akefile|[Jj]ustfile|\w+\.mk": _makefile,
    r"[\w-]*(test|check|ci|cover|lint|verify)[\w-]*\.(ba)?sh|(scripts?|ci|bin)/(test|check|lint)s?"
    r"|ci/.*\.sh": read_script,
    r"\.(husky|githooks)/pre-(commit|push)": read_script,
}
_READERS = [(re.compile(rf"(?:^|/)(?:{pattern})$"), reader) for pattern, reader in _TABLE.items()]
