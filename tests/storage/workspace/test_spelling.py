"""The disk of macOS is imitated: it finds a name under any capitals and any form of an accent."""

import os
import sys
from unicodedata import normalize

import pytest

from gatepost.storage.workspace.disk import DiskFacts
from gatepost.storage.workspace.paths import real_path


@pytest.fixture
def disk(tmp_path, monkeypatch):
    root = tmp_path.resolve()
    (root / ".ssh").mkdir()
    (root / ".ssh/cafe\u0301").touch()
    exists = os.path.lexists

    def finds(path):
        rest = path.removeprefix(str(root))
        return exists(path if rest == path else str(root) + normalize("NFD", rest).lower())

    monkeypatch.setattr(os.path, "lexists", finds)
    monkeypatch.setattr(sys, "platform", "darwin")
    return root


@pytest.mark.parametrize(
    ("typed", "stored"),
    [(".SSH", ".ssh"), (".Ssh/CAF\u00c9", ".ssh/cafe\u0301"), (".SSH/New/*", ".ssh/New/*"), ("New", "New")],
)
def test_a_path_gets_the_names_on_disk(disk, typed, stored):
    assert real_path(f"{disk}/{typed}") == f"{disk}/{stored}"
    assert DiskFacts(None, {}).real_path(f"{disk}/{typed}") == f"{disk}/{stored}"


def test_the_root_stays(disk):
    assert real_path("/") == "/"
