"""Code formatters, and linters that mend what they find."""

from __future__ import annotations

from gatepost.core.action import Kind
from gatepost.effects.catalog.development.compilers import affect_beyond
from gatepost.effects.catalog.files.text_rewriters import rewrites
from gatepost.effects.engine.call import Call, Program
from gatepost.effects.handlers.general.subcommands import subcommand_places


def _formats(*, given: str = "", unless: str = "--check --diff") -> Program:
    """Edits its operands if one of the words in `given` is there, and none of those in `unless`.

    Only paths that leave the working folder count.
    """

    def program(call: Call) -> None:
        words = set(call.arguments)
        edits = words.isdisjoint(unless.split()) and not (given and words.isdisjoint(given.split()))
        places = subcommand_places(call.arguments, switches=given) if edits else []
        affect_beyond(call, Kind.WRITE, (call.arguments[place] for place in places))

    return program


def _formats_files(when: str = "", *, unless: str = "") -> Program:
    """Every operand counts as written, wherever it is."""
    value_options = "-c --config --config-path --config-file --options --style"
    return rewrites(value_options, kind=Kind.WRITE, when=when, unless=unless)


PROGRAMS: dict[str, Program] = {
    # Run over whole projects, with too many options to list
    "black isort rustfmt pint": _formats(unless="--check --diff -c --lint --test"),
    "ruff biome php-cs-fixer dprint": _formats(
        given="format fmt fix --fix --write", unless="--check --diff --dry-run"
    ),
    "prettier gofmt gofumpt goimports shfmt": _formats(given="-w --write"),
    "eslint stylelint ktlint": _formats(given="--fix -F"),
    "autopep8 autoflake yapf clang-format": _formats(given="-i --in-place"),
    "rubocop standardrb": _formats(given="-a -A --autocorrect --fix"),
    # Given files
    "astyle stylua scalafmt snakefmt tex-fmt phpcbf nixfmt nixpkgs-fmt alejandra swiftformat fprettify "
    "pyupgrade autotyping mdformat sort-package-json buildifier": _formats_files(
        unless="--check|--test|--lint|--diff|--stdout|--stdin|--mode=check|--mode=diff"
    ),
    "indent gindent": rewrites(kind=Kind.WRITE, unless="-st|--standard-output", output="-o"),
    "uncrustify": _formats_files("--replace|--no-backup"),
    "tidy": _formats_files("-m|-modify"),
    "perltidy": _formats_files("-b"),
    "latexindent": _formats_files("-w|--overwrite"),
    "google-java-format": _formats_files("-i|-r|--replace"),
    "docformatter cmake-format jsonnetfmt toml-sort ocamlformat ormolu fourmolu "
    "stylish-haskell": _formats_files("-i|--in-place|--inplace|--mode=inplace"),
}
