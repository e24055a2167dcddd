"""Compilers, linters and test runners. Their operands name code, so `pytest -k delete` deletes nothing."""

from __future__ import annotations

from collections.abc import Iterable

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.options import Options
from gatepost.effects.programs.launching import whole
from gatepost.effects.programs.verbs import Subcommand, cli
from gatepost.shell.values import is_known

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
_COMPILERS = "gcc g++ cc c++ clang clang++ gfortran ld rustc swiftc ghc nvcc tcc nasm"


def _runs(call: Call) -> None:
    call.add(Kind.RUN, call.name)


def affect_beyond(call: Call, kind: Kind, paths: Iterable[str]) -> None:
    """Build output and formatting are routine in the working folder, so only paths that leave it count."""
    call.add(Kind.RUN, call.name)
    call.affect(kind, *(path for path in paths if is_known(path) and path.startswith(("/", "../"))))


def writes_to(options: str, kind: Kind = Kind.WRITE) -> Subcommand:
    """These options name where the output goes."""
    return lambda call, rest: affect_beyond(call, kind, Options(rest, options, bundles=False).values(options))


def _cmake(call: Call) -> str | None:
    """`-E` is a portable shell."""
    _runs(call)
    match call.arguments:
        case ["-E", "rm" | "remove" | "remove_directory", *rest]:
            return call.run(["rm", "-r", *rest])
        case ["-E", "copy" | "copy_if_different" | "copy_directory", *rest]:
            return call.run(["cp", "-r", *rest])
        case ["-E", "rename", *rest]:
            return call.run(["mv", *rest])
        case ["-E", "env" | "time" | "touch" | "cat" as name, *rest]:
            return call.run([name, *rest])
    return None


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
    _COMPILERS: whole(writes_to("-o")),
    "tsc esbuild webpack": whole(writes_to("--outDir --outFile --outdir --outfile --output-path")),
    "cmake": _cmake,
    "vite": cli({"--emptyOutDir": writes_to("--outDir", Kind.DELETE)}, otherwise=Kind.RUN),
    "pytest py.test": _pytest,
    "coverage": _coverage,
    "ssh-agent": _ssh_agent,
}
