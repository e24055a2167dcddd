"""Compilers, linters and test runners. Their operands name code, so `pytest -k delete` deletes nothing."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options

_TOOLS = """ruff black isort flake8 pylint pyreverse mypy pyright basedpyright ty pyflakes pycodestyle bandit
    autopep8 autoflake yapf vulture tox nox pre-commit sphinx-build sphinx-apidoc pip-compile pip-sync
    pip-audit virtualenv cython uvicorn gunicorn lint-imports runtests.py
    tsc vue-tsc eslint prettier biome oxlint stylelint jest vitest mocha ava playwright cypress vite webpack
    rollup esbuild tsup parcel swc babel next nuxt ng storybook tailwindcss postcss purgecss sass knip
    ts-prune bcftools samtools vcftools plink
    gofmt gofumpt goimports golangci-lint staticcheck govulncheck gopls gotestsum mockgen dlv
    rustc rustfmt gcc g++ cc c++ clang clang++ clang-format clang-tidy gfortran ld cmake ctest ninja meson
    autoconf automake autoreconf pkg-config bazel bazelisk zig protoc swiftc swiftlint xcodebuild
    javac kotlinc scalac ktlint ghc rspec rubocop phpunit pest phpstan psalm php-cs-fixer
    shellcheck shfmt hadolint yamllint actionlint markdownlint codespell sqlfluff bats cloc tokei"""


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
    "dircolors lesspipe starship zoxide register-python-argcomplete": lambda call: "",
}
