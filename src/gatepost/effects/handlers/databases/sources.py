"""The project's files that a test run or a migration loads, found by following imports."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator

from gatepost.core.facts import FactsUnavailable
from gatepost.core.paths import covers, normal
from gatepost.core.projects import project_of
from gatepost.effects.engine.call import Call
from gatepost.effects.handlers.databases.runners import GO, JAVASCRIPT, PYTHON, RUBY, RUST, Run
from gatepost.effects.shell.values import is_known

MAX_FILES = 400
_SCRIPTS = ("js", "mjs", "cjs", "ts", "mts", "tsx", "jsx")
_TEST_FILES = {
    PYTHON: r"(^|/)(test[^/]*|[^/]*_test)\.py$",
    JAVASCRIPT: r"([._-](test|spec)|(^|/)(tests?|__tests__)/.*)\.[cm]?[jt]sx?$",
    RUBY: r"_(spec|test)\.rb$",
    GO: r"_test\.go$",
    RUST: r"\.rs$",
}
# What a runner loads whichever files it is given: for tests, and for migrations.
_SETTINGS = {
    (PYTHON, True): "conftest.py test*/conftest.py pytest.ini tox.ini setup.cfg pyproject.toml",
    (PYTHON, False): "alembic/env.py migrations/env.py */alembic/env.py */migrations/env.py",
    (JAVASCRIPT, True): "{}.config.* {}.setup.* .{}rc*",
    (
        JAVASCRIPT,
        False,
    ): """{}.config.* knexfile.* .sequelizerc config/config.js config/database.js ormconfig.*
        migrate-mongo-config.js""",
    (RUBY, True): "spec/*_helper.rb test/test_helper.rb",
}
_DJANGO = "manage.py */settings.py */settings/*.py"
_PYTHON_IMPORT = re.compile(
    r"(?m)^[ \t]*(?:from[ \t]+(\.*)([\w.]*)[ \t]+import[ \t(\n]+([\w, \t]*)|import[ \t]+([\w.]+))"
)
_SCRIPT_PATH = re.compile(r"""["'](\.{1,2}|[@~]|<rootDir>|src)/([^"'\n]+)["']""")


def peek(call: Call, path: str) -> str:
    """A file's text, to which no approval needs to be bound."""
    try:
        return call.overlay.texts.get(path) or call.facts.read_text(path) or ""
    except FactsUnavailable:
        return ""


def folders_of(call: Call) -> list[str]:
    """From where it runs up to the project's root."""
    folders = [normal(call.state.cwd)]
    project = project_of(folders[0], call.facts)
    while project and folders[-1] != project:
        folders.append(posixpath.dirname(folders[-1]))
    return folders


def loaded_texts(call: Call, run: Run) -> Iterator[str]:
    waiting = [*_entries(call, run)[: MAX_FILES // 2], *_settings(call, run)]
    seen = set(waiting)
    for _ in range(MAX_FILES):
        if not waiting:
            return
        path = waiting.pop()
        yield (text := peek(call, path))
        for each in _imports(call, path, text):
            if each not in seen and call.overlay.exists(each) and not call.overlay.is_directory(each):
                seen.add(each)
                waiting.append(each)


def _settings(call: Call, run: Run) -> list[str]:
    patterns = _SETTINGS.get(run, "").replace("{}", call.name.removesuffix("-kit"))
    if run.language == PYTHON and call.overlay.exists(call.path("manage.py")):
        patterns += f" {_DJANGO}"
    if call.name == "vitest":
        patterns += " vite.config.*"
    return [path for pattern in patterns.split() for path in call.facts.matches(normal(call.path(pattern)))]


def _entries(call: Call, run: Run) -> list[str]:
    """The files that the line names, or else all the tests."""
    words = [
        word.partition("::")[0].removesuffix("...") for word in call.arguments if not word.startswith("-")
    ]
    named = [normal(call.path(word)) for word in words if word and is_known(word)]
    named = [
        path for path in named if "*" in path or call.overlay.exists(path) or call.overlay.is_directory(path)
    ]
    files = [path for path in named if "*" not in path and not call.overlay.is_directory(path)]
    if not run.is_test or run.language not in _TEST_FILES:
        return files
    is_a_test = re.compile(_TEST_FILES[run.language]).search
    cwd = normal(call.state.cwd)
    places = [path for path in named if path not in files]
    if not places and not any(is_a_test(path.removeprefix(cwd)) for path in files):
        places = [cwd]
    listed = [*_listing(call, cwd), *call.overlay.texts] if places else []
    return files + [
        path
        for path in listed
        if is_a_test(path.removeprefix(cwd)) and any(covers(place, path) for place in places)
    ]


def _listing(call: Call, folder: str) -> list[str]:
    facts = call.facts
    if repository := facts.repository(folder):
        names = facts.git(repository, "ls-files", "-z", "--cached", "--others", "--exclude-standard") or ""
        return [f"{repository.root}/{name}" for name in names.split("\0")]
    return [
        path
        for pattern in ("*", "test*/**/*", "spec/**/*", "src/**/*")
        for path in facts.matches(f"{folder}/{pattern}")
    ]


def _imports(call: Call, path: str, text: str) -> Iterator[str]:
    """The paths that its imports may mean."""
    folder, cwd = posixpath.dirname(path), normal(call.state.cwd)
    if not path.endswith(".py"):
        for start, rest in _SCRIPT_PATH.findall(text):
            for base in [f"{folder}/{start}"] if start[0] == "." else [cwd, f"{cwd}/src"]:
                stem = re.sub(r"\.[cm]?[jt]sx?$", "", normal(f"{base}/{rest}"))
                yield from (f"{stem}{index}.{end}" for index in ("", "/index") for end in _SCRIPTS)
        return
    yield from (f"{folder}/conftest.py", f"{folder}/__init__.py")
    for dots, package, names, module in _PYTHON_IMPORT.findall(text):
        stem = (package or module).replace(".", "/")
        for base in [folder + "/.." * (len(dots) - 1)] if dots else [cwd, f"{cwd}/src", folder]:
            for name in ("", *re.findall(r"\w+", names)):
                whole = normal(f"{base}/{stem}/{name}")
                yield from (f"{whole}.py", f"{whole}/__init__.py")
