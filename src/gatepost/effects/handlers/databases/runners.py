"""Which commands run tests, and in which language a command's project is."""

from __future__ import annotations

import re
from collections.abc import Sequence
from typing import NamedTuple

from gatepost.effects.engine.call import Call

PYTHON, JAVASCRIPT, RUBY, PHP, GO, RUST, OTHER = "python", "javascript", "ruby", "php", "go", "rust", "other"

_SCRIPT = r"(-\S+ )*(\S*/)?(tests?/\S+|test[-_.]\S+|\S+[-_.](test|spec)s?\.\w+)( |$)"
_ANYWHERE = r"(.* )?{}( |$)"
# A runner's language, and what its arguments begin with when it runs tests.
_TESTS = {
    name: (language, pattern)
    for names, language, pattern in [
        ("pytest py.test nosetests nose2 behave runtests.py", PYTHON, ""),
        ("manage.py django-admin", PYTHON, r"test( |$)"),
        ("python", PYTHON, rf"(-\S+ )*-m unittest( |$)|{_SCRIPT}"),
        ("jest vitest mocha ava jasmine tap uvu cucumber-js", JAVASCRIPT, ""),
        ("node tsx ts-node", JAVASCRIPT, rf"{_ANYWHERE.format('--test')}|{_SCRIPT}"),
        ("bun deno playwright react-scripts ace", JAVASCRIPT, _ANYWHERE.format("test")),
        ("rspec cucumber", RUBY, ""),
        ("rails rake", RUBY, r"(t|test|spec)(:\S+)?( |$)"),
        ("phpunit pest paratest behat codecept", PHP, ""),
        ("artisan", PHP, r"test( |$)"),
        ("go", GO, r"test( |$)"),
        ("gotestsum ginkgo", GO, ""),
        ("cargo", RUST, r"(\+\S+ )?(test|t|nextest run)( |$)"),
        ("mix dotnet sbt", OTHER, r"test( |$)"),
        ("mvn mvnw gradle gradlew", OTHER, r"(.* )?(?<!-x )(\S*:)?(test|verify|check|integrationTest)( |$)"),
    ]
    for name in names.split()
}
_RUNS_NONE = frozenset(
    "-h --help --version --collect-only --co --listTests --list --no-run --dry-run --fixtures".split()
)
_INTERPRETERS = dict.fromkeys(("node", "tsx", "ts-node"), JAVASCRIPT)
_MIGRATION_SCRIPT = re.compile(r"(-\S+ )*(\S*[/_-])?(migrate|migrations?|seed)([_-]\w+)?\.\w+( |$)")
_MIGRATORS = {
    name: language
    for names, language in [
        ("alembic aerich flask manage.py django-admin yoyo", PYTHON),
        ("knex sequelize sequelize-cli typeorm typeorm-ts-node-commonjs typeorm-ts-node-esm", JAVASCRIPT),
        ("mikro-orm migrate-mongo prisma drizzle-kit ace", JAVASCRIPT),
        ("rails rake", RUBY),
        ("artisan console", PHP),
    ]
    for name in names.split()
}


class Run(NamedTuple):
    language: str
    is_test: bool


def as_tests_or_script(call: Call) -> Run | None:
    """A migration that is a script of the project's own is known by its name."""
    language = PYTHON if call.name.startswith("python") else _INTERPRETERS.get(call.name)
    if language and _MIGRATION_SCRIPT.match(" ".join(call.arguments)[:2000]):
        return _as_tests(call) or Run(language, is_test=False)
    return _as_tests(call)


def _as_tests(call: Call) -> Run | None:
    return Run(_runner(call.name)[0], is_test=True) if runs_tests(call.name, call.arguments) else None


def runs_tests(program: str, arguments: Sequence[str]) -> bool:
    language, pattern = _runner(program)
    return bool(
        language and _RUNS_NONE.isdisjoint(arguments) and re.match(pattern, " ".join(arguments)[:2000])
    )


def _runner(program: str) -> tuple[str, str]:
    return _TESTS.get("python" if program.startswith("python") else program, ("", ""))


def as_migration(call: Call) -> Run:
    return Run(_MIGRATORS.get(call.name, OTHER), is_test=False)
