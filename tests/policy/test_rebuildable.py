import pytest

from gatepost.policy.rebuildable import is_rebuildable


@pytest.mark.parametrize(
    "path", ["build", "dist/", "web/node_modules/a/b.js", "a/b.pyc", "x.egg-info/PKG-INFO"]
)
def test_rebuildable(path):
    assert is_rebuildable(path)


@pytest.mark.parametrize(
    "path",
    ["", ".", ".env", "build.py", "rebuild", "build/../src", "../build/a", "a.log/b", ".git/refs/build/a"],
)
def test_not_rebuildable(path):
    assert not is_rebuildable(path)


def test_a_name_must_fit_its_kind_where_that_is_known():
    assert not is_rebuildable("scripts/build", is_directory=False)
    assert not is_rebuildable("captains.log", is_directory=True)
