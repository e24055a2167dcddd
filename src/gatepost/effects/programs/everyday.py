"""Linters, test runners and their kin. Their operands name code, so `pytest -k delete` deletes nothing."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options

_TOOLS = """flake8 pylint pyreverse mypy dmypy pyright basedpyright ty pyflakes pycodestyle pydocstyle
    bandit vulture pycln unimport eradicate nbqa pre-commit sphinx-build sphinx-apidoc pdoc pip-compile
    pip-sync pip-audit pip-autoremove pipdeptree deptry cython uvicorn gunicorn lint-imports runtests.py
    behave nosetests nose2 mutmut
    vue-tsc oxlint jest vitest mocha ava playwright cypress karma jasmine uvu wdio testcafe nightwatch
    stryker cucumber-js rollup tsup parcel swc babel next nuxt storybook tailwindcss postcss purgecss sass
    knip ts-prune ts-unused-exports ts-remove-unused depcheck madge npm-check syncpack typedoc jsdoc
    lint-staged
    golangci-lint staticcheck govulncheck gopls gotestsum mockgen dlv ginkgo richgo
    clang-tidy cppcheck include-what-you-use ctest ninja meson autoconf automake autoreconf pkg-config
    lcov gcovr doxygen zig protoc swiftlint xcodebuild
    javac kotlinc scalac detekt checkstyle pmd rspec cucumber brakeman reek hlint luacheck busted
    phpunit pest paratest phpspec behat codecept infection phpstan psalm phpcs phpmd rector
    shellcheck hadolint yamllint actionlint markdownlint codespell vale typos commitlint gitlint sqlfluff
    bats cloc tokei latexmk bcftools samtools vcftools plink"""


def _runs(call: Call) -> None:
    call.add(Kind.RUN, call.name)


def _pytest(call: Call) -> None:
    _runs(call)
    # It empties this folder before the first test.
    call.affect(Kind.DELETE, *Options(call.arguments, "--basetemp").values("--basetemp"))


def _coverage(call: Call) -> str | None:
    _runs(call)
    if call.arguments[:1] != ("run",):
        return None
    options = Options(call.arguments[1:], "--source --rcfile --include --omit --data-file", in_order=True)
    return call.run(["python", *["-m"] * options.has("-m"), *options.operands])


def _ssh_agent(call: Call) -> str:
    """Alone, it prints only variables for `eval`."""
    _runs(call)
    return call.run(Options(call.arguments, "-a -t -E -P", in_order=True).operands)


PROGRAMS: dict[str, Program] = {
    _TOOLS: _runs,
    "pytest py.test": _pytest,
    "coverage": _coverage,
    "ssh-agent": _ssh_agent,
}
