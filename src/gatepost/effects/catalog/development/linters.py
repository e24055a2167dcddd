"""Linters and type checkers. Those that rewrite files are in `formatters`."""

from __future__ import annotations

from gatepost.effects.engine.call import Program
from gatepost.effects.handlers.builders.entries import runs_on_code

_LINTERS = """flake8 pylint mypy dmypy pyright basedpyright ty pyflakes pycodestyle pydocstyle bandit
    vulture pycln unimport eradicate nbqa pre-commit pip-audit deptry lint-imports vue-tsc
    oxlint knip ts-prune ts-unused-exports ts-remove-unused depcheck madge npm-check
    syncpack lint-staged golangci-lint staticcheck govulncheck clang-tidy cppcheck
    include-what-you-use swiftlint detekt checkstyle pmd brakeman reek hlint luacheck
    phpstan psalm phpcs phpmd rector shellcheck hadolint yamllint actionlint markdownlint
    codespell vale typos commitlint gitlint sqlfluff cloc tokei"""

PROGRAMS: dict[str, Program] = {_LINTERS: runs_on_code}
