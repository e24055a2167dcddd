"""Finds the earlier tests, with all that they read, byte for byte."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from hashlib import file_digest
from pathlib import Path
from typing import NamedTuple

from gatepost.policy.settings import Tests
from gatepost.storage.snapshots import contents
from gatepost.storage.snapshots.store import Store
from gatepost.storage.workspace import objects
from gatepost.storage.workspace.git import Git
from gatepost.storage.workspace.layout import repository_at
from gatepost.testguard.config.files import is_config
from gatepost.testguard.languages import parse_loosely
from gatepost.testguard.roles import Role, role_of
from gatepost.testguard.trees.tree import Tree

_MORE_SETTINGS = re.compile(
    r"\.rspec|phpunit.*\.xml(\.dist)?|.*\.runsettings|Rakefile|(jest|vitest)\.setup\.\w+"
    r"|(karma|playwright|cypress)\.conf(ig)?\.\w+"
)
# Today's source may not build with the earlier one of these.
_BUILD_FILES = re.compile(
    r"Cargo\.toml|pom\.xml|.*\.gradle(\.kts)?|CMakeLists\.txt|.*\.csproj|Package\.swift"
)
_TEST_SCRIPT = re.compile(r"(.*[/_-])?(run)?(tests?|checks?|ci)([/_-].*)?\.(ba)?sh")
_RUST_TEST = re.compile(rb"#\[(cfg\((all\()?test\b|(\w+::)*test\b)")
_STAND_IN = re.compile(r"<(\d+ bytes, )?not read as text>")
_IS_ELSEWHERE = re.compile(r"\.\./|.*:")  # in another of the session's projects, or on another branch
_LFS_POINTER = b"version https://git-lfs."


class EarlierTests(NamedTuple):
    files: Mapping[str, bytes | None]  # those that differ from today's. None: there was no such file
    lost: list[str]  # they differ too, and nothing holds their earlier contents


class Project(NamedTuple):
    root: Path
    before: Tree
    after: Tree


def earlier_tests(
    project: Project, tests: Tests, flagged: Collection[str], git: Git, store: Store
) -> EarlierTests:
    """`flagged` are the paths in which the review found something to block."""
    root, before, after = project
    differing = {path for path, _ in before.ids.items() ^ after.ids.items()}
    changed = sorted(path for path in differing if not _IS_ELSEWHERE.match(path))
    whole = [path for path in changed if _is_of_the_tests(path, tests, path in flagged)]
    mixed = [p for p in changed if p.endswith(".rs") and role_of(p, tests) is Role.SOURCE and p in after.ids]
    wanted = before.ids.keys() & {*whole, *mixed}
    held = _contents(project, wanted, git, store)
    lost = {path for path in wanted if path not in held}
    files = {path: held.get(path) for path in whole if path not in lost}
    for path in held.keys() & files.keys():
        if held[path].startswith(_LFS_POINTER):
            del files[path]
            lost |= set() if _points_to(held[path], root / path) else {path}
    for path in set(mixed) - lost:
        source, tests_now = _split_rust((root / path).read_bytes())
        if (tests_then := _split_rust(held.get(path, b""))[1]) != tests_now:
            files[path] = b"\n".join([source, tests_then])
    return EarlierTests(files, sorted(lost))


def _is_of_the_tests(path: str, tests: Tests, is_flagged: bool) -> bool:
    name, role = path.rpartition("/")[2], role_of(path, tests)
    if role is Role.IGNORED:
        return False
    if _BUILD_FILES.fullmatch(name):
        return is_flagged
    if role is Role.SOURCE and name.endswith((".sh", ".bash")):  # putting source back would hide a failure
        return bool(_TEST_SCRIPT.fullmatch(path))
    return role in (Role.TEST, Role.EXPECTATION) or is_config(path) or bool(_MORE_SETTINGS.fullmatch(name))


def _contents(project: Project, paths: set[str], git: Git, store: Store) -> dict[str, bytes]:
    """A tree's own text comes last: its line endings are not the file's, and it has none for binary data."""
    root, ids = str(project.root), project.before.ids
    names = {ids[path] for path in paths}
    blobs = objects.read_blobs(git, root, objects.blob_sizes(git, root, names)) if repository_at(root) else {}
    with store.transaction(writes=False) as database:
        stored = ((name, contents.get(database, name)) for name in names - blobs.keys())
        blobs |= {name: data for name, data in stored if data is not None}
    found = {path: blobs[ids[path]] for path in paths if ids[path] in blobs}
    found |= {path: text.encode() for path, text in project.before.read(paths - found.keys()).items()}
    return {path: data for path, data in found.items() if not _STAND_IN.match(data[:80].decode("latin-1"))}


def _points_to(pointer: bytes, file: Path) -> bool:
    with suppress(OSError), file.open("rb") as opened:
        return file_digest(opened, "sha256").hexdigest().encode() in pointer
    return False


def _split_rust(code: bytes) -> tuple[bytes, bytes]:
    """A file without its top-level tests, and those tests."""
    code = code.decode(errors="replace").encode()
    source, tests, position = [], [], 0
    for start, end in _rust_tests(code):
        source.append(code[position:start])
        tests.append(code[start:end])
        position = end
    return b"".join([*source, code[position:]]), b"\n".join(tests)


def _rust_tests(code: bytes) -> Iterator[tuple[int, int]]:
    start, is_a_test = None, False
    for node in parse_loosely("lib.rs", code.decode()).named_children:
        if node.type == "attribute_item":
            start = node.start_byte if start is None else start
            is_a_test |= bool(_RUST_TEST.match(code, node.start_byte))
        elif not node.type.endswith("comment"):
            if is_a_test and start is not None:
                yield start, node.end_byte
            start, is_a_test = None, False
