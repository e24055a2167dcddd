"""Code formatters, and linters that mend what they find."""

from __future__ import annotations

from gatepost.action import Kind
from gatepost.effects.call import Call, Program
from gatepost.effects.programs.everyday import affect_beyond
from gatepost.effects.programs.rewriters import rewrites
from gatepost.effects.programs.subcommands import subcommand_places
from gatepost.effects.programs.usages import options_in


def _formats(when: str = "", *, unless: str = "--check --diff", switches: str = "") -> Program:
    """Edits its operands if one of the words in `when` is there, and none of those in `unless`.

    `switches` names further options that have no value.
    """

    def program(call: Call) -> None:
        words = options_in(call.arguments, bundles=False).union(call.arguments)
        edits = words.isdisjoint(unless.split()) and not (when and words.isdisjoint(when.split()))
        numbered = " ".join(word for word in call.arguments if word[-1:].isdigit())  # `-s4` has its value
        places = subcommand_places(call.arguments, switches=f"{when} {switches} {numbered}") if edits else []
        affect_beyond(call, Kind.WRITE, (call.arguments[place] for place in places))

    return program


PROGRAMS: dict[str, Program] = {
    # These edit unless they are told to check.
    "black isort rustfmt pint": _formats(unless="--check --diff -c --lint --test"),
    """astyle stylua scalafmt snakefmt tex-fmt phpcbf nixfmt nixpkgs-fmt alejandra swiftformat fprettify
    pyupgrade autotyping mdformat sort-package-json buildifier""": _formats(
        unless="--check --test --lint --diff --dry-run --stdout --stdin --mode=check --mode=diff",
        switches="-n -r -R",
    ),
    "indent gindent": rewrites(kind=Kind.WRITE, unless="-st|--standard-output", output="-o"),
    # These edit only when they are told to.
    "ruff biome php-cs-fixer dprint": _formats(
        "format fmt fix --fix --write", unless="--check --diff --dry-run"
    ),
    "prettier gofmt gofumpt goimports shfmt": _formats("-w --write"),
    "eslint stylelint ktlint": _formats("--fix -F"),
    "autopep8 autoflake yapf clang-format": _formats("-i --in-place"),
    "rubocop standardrb": _formats("-a -A --autocorrect --fix"),
    "docformatter cmake-format jsonnetfmt toml-sort ocamlformat ormolu fourmolu stylish-haskell": _formats(
        "-i --in-place --inplace --mode=inplace", switches="-r"
    ),
    "uncrustify": _formats("--replace --no-backup"),
    "tidy": _formats("-m -modify", switches="-i"),
    "perltidy": _formats("-b"),
    "latexindent": _formats("-w --overwrite", switches="-s -l -m"),
    "google-java-format": _formats("-i -r --replace", switches="-a --aosp"),
}
