"""Which lines to mutate: those that changed, or those that were named."""

from __future__ import annotations

import os
import re
from collections.abc import Container, Iterator
from difflib import SequenceMatcher
from pathlib import Path

from gatepost.core.errors import GatepostError
from gatepost.policy.settings import Tests
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.testguard.mutation.mutants import Mutant, can_mutate, find_mutants
from gatepost.testguard.outline import Unreadable
from gatepost.testguard.roles import Role, role_of
from gatepost.testguard.trees.commits import commit_tree, resolve
from gatepost.testguard.trees.compare import changes_between
from gatepost.testguard.trees.disk import disk_tree, list_files

Target = tuple[str, Container[int] | None]  # a path in the project, and its lines; None is all of them


def changed(git: Git, root: Path, revision: str) -> Iterator[Target]:
    if not repository_at(str(root)):
        raise GatepostError(f"{root} is not a git work tree; name what to mutate with --file")
    if not (commit := resolve(git, str(root), revision)):
        raise GatepostError(f"{revision} names no commit in {root}; try --base or --file")
    now = disk_tree(str(root), filter(can_mutate, list_files(git, str(root))))
    then = commit_tree(git, str(root), commit)
    then = then._replace(ids={path: name for path, name in then.ids.items() if path in now.ids})
    for path, before, after in changes_between(then, now):
        if after and not (root / path).is_symlink():
            edits = SequenceMatcher(None, (before or "").split("\n"), after.split("\n")).get_opcodes()
            yield (
                path,
                {n + 1 for tag, _, _, start, end in edits if tag != "equal" for n in range(start, end)},
            )


def named(root: Path, name: str) -> Target:
    """From `PATH` or `PATH:LINE`, relative to the current directory."""
    numbered = re.fullmatch(r"(.+):([0-9]+)", name)
    file = Path(os.path.realpath(numbered[1] if numbered else name))
    if not file.is_file():
        raise GatepostError(f"{name} is not a file")
    if not file.is_relative_to(root):
        raise GatepostError(f"{name} is outside the project, {root}")
    if not can_mutate(file.name):
        raise GatepostError(f"{name} is not Python, JavaScript, TypeScript, Go, Rust or Java")
    return file.relative_to(root).as_posix(), {int(numbered[2])} if numbered else None


def mutants_at(root: Path, target: Target) -> list[Mutant]:
    path, lines = target
    try:
        code = (root / path).read_bytes().decode()
        mutants = find_mutants(path, code, is_test=role_of(path, Tests()) is not Role.SOURCE)
    except (Unreadable, UnicodeDecodeError) as error:
        raise GatepostError(f"cannot mutate {path}: {error}") from None
    return [mutant for mutant in mutants if lines is None or any(line in lines for line in mutant.lines)]
