"""Whether a branch's work has reached the trunk, under its own commits or squashed into another."""

from __future__ import annotations

from contextlib import suppress

from gatepost.core.facts import FactsUnavailable
from gatepost.effects.handlers.git.context import Git

_RAW = ("--raw", "--no-abbrev", "--no-renames")
_COMMITS_SEARCHED = 200


def trunk_of(git: Git, remote: str) -> str | None:
    """The remote's default branch, as it was last seen."""
    names = (f"refs/remotes/{remote}/{name}" for name in ("HEAD", "main", "master"))
    return next((name for name in names if git.ask("rev-parse", "--verify", "--quiet", name)), None)


def is_squashed(git: Git, reference: str, trunk: str | None) -> bool:
    """Whether the trunk has since had every file that the branch changed, exactly as the branch leaves it."""
    with suppress(FactsUnavailable):
        if trunk and (changed := _versions(git.ask("diff", *_RAW, f"{trunk}...{reference}", "--"))):
            newest = f"--max-count={_COMMITS_SEARCHED}"
            return changed <= _versions(
                git.ask("log", *_RAW, "--format=", newest, f"{reference}..{trunk}", "--")
            )
    return False


def _versions(raw: str | None) -> set[tuple[str, ...]]:
    """The new mode, new blob and path, from each `:MODE MODE BLOB BLOB STATUS<tab>PATH`."""
    rows = (line.partition("\t") for line in (raw or "").splitlines() if line.startswith(":"))
    return {(*details.split()[1:4:2], path) for details, _, path in rows}
