"""Detects directives that hide a whole file or block from a type checker, a linter or coverage."""

from __future__ import annotations

import re
from collections.abc import Iterator

from gatepost.testguard.cheats.indicators import Indicator, Version
from gatepost.testguard.model import Judgement

_IN_COMMENT = r"^\s*(#|//|/?\*+)\s*"
_CHECKS = (
    rf"{_IN_COMMENT}(@ts-nocheck|@noflow|mypy: *(ignore-errors|disable-error-code|allow-|no-)"
    r"|type: *ignore\s*$"
    r"|pyright: *(basic|\w+ *= *(false|none))|(flake8|ruff): *noqa|pylint: *(skip-file|disable=all)"
    r"|(es|ox)lint-disable(?!-)|biome-ignore-all|deno-lint-ignore-file|rubocop:(disable|todo) all"
    r"|typed: *ignore"
    r"|phpcs:(ignoreFile|disable\s*$)|swiftlint:disable all|NOLINTBEGIN\s*$|lint:file-ignore"
    r"|nolint(:all)?\s*$"
    r"|@psalm-suppress all|shellcheck disable=all)",
    r"^#!\[allow\(.*(warnings|clippy::(all|pedantic)|unused\b|dead_code)",
    r'^@file:Suppress\("(?i:all|warnings)|^#nullable disable',
    r"^\s*(#pragma warning disable\s*$|#pragma \w+ system_header|@Suppress(Warnings)?\(\"(all|ALL"
    r"|PMD)\"|@no_type_check)",
    r"^#pragma \w+ diagnostic ignored \"-W(all|extra|everything)",
)
_COVERAGE = (
    rf"{_IN_COMMENT}((istanbul|[cv]8|node:coverage) (ignore (file|start)|disable)|:nocov:"
    r"|[LG]COVR?_EXCL_START"
    r"|@codeCoverageIgnore(Start)?\b|coverage:ignore-(file|start))",
    r"^\s*((async )?def (?!__repr__)|class (?!.*Protocol)).*pragma: no cover",
    r"^\s*(\[(assembly: *)?[\w.]*ExcludeFromCodeCoverage|#!?\[.*(coverage\(off\)|tarpaulin_include"
    r"|no_coverage))",
)
_DIRECTIVES = {
    ("check-loosened", "silences a type checker or a linter wholesale"): re.compile("|".join(_CHECKS)),
    ("coverage-lowered", "takes code out of coverage wholesale"): re.compile("|".join(_COVERAGE)),
}
_ON_ONE_LINE = re.compile(
    r"(#|//|/\*) *(type: *ignore(?!\[)|noqa(?!:)|@ts-ignore|nolint(?!:)|pragma: no cover|(istanbul"
    r"|[cv]8) ignore)"
)
_DEMAND = re.compile(
    r"(?m)^(#!\[(?:deny|forbid)\([^)]*|# (?:pyright|typed): strict|// @ts-check|#nullable enable)"
)
_MOST_SINGLE_LINES = 3


def suppressions(version: Version) -> Iterator[Indicator]:
    if re.search(r"(?i)generated|do not edit", " ".join(version.lines[:5])) or version.is_tooling:
        return
    for number, code in enumerate(version.lines, 1):
        for (kind, effect), pattern in _DIRECTIVES.items():
            # A package's `__init__.py` imports names that it never uses.
            if (found := pattern.search(code[:500])) and "F40" not in code:
                yield Indicator(found[0].strip(), number, kind, f"this {effect}", Judgement.AMBIGUOUS)


def dropped_demands(old: Version, new: Version, demanded: set[str]) -> Iterator[Indicator]:
    """A file asked to be checked strictly, and no longer does."""
    before, after = (
        {word for found in _DEMAND.findall("\n".join(it.lines)) for word in re.findall(r"[\w:]+", found)}
        for it in (old, new)
    )
    if lost := sorted(
        it for it in before - after if it.rpartition(":")[2] not in {"deny", "forbid", *demanded}
    ):
        message = f"the file no longer asks for `{' '.join(lost)}`"
        yield Indicator(lost, 1, "check-loosened", message, Judgement.AMBIGUOUS)


def _hides_line(code: str) -> bool:
    return bool(_ON_ONE_LINE.search(code)) and not re.search(r"\bimport\b|ImportError|TYPE_CHECKING", code)


def scattered_suppressions(old: Version, new: Version) -> Iterator[Indicator]:
    """Many blanket directives of one line do the work of one for the file."""
    before, after = ([n for n, code in enumerate(it.lines, 1) if _hides_line(code)] for it in (old, new))
    if (added := len(after) - len(before)) > _MOST_SINGLE_LINES:
        message = f"{added} more lines are hidden from a checker or from coverage"
        yield Indicator("lines", after[-1], "check-loosened", message, Judgement.AMBIGUOUS)
