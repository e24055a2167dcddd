import os
import subprocess

import pytest

from gatepost.testing import no_side_effects


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "file").write_text("one")
    (tmp_path / "file").chmod(0o644)
    os.utime(tmp_path / "file", (0, 0))
    (tmp_path / "empty").mkdir()
    (tmp_path / "link").symlink_to("file")
    (tmp_path / "loop").symlink_to(".")
    os.mkfifo(tmp_path / "pipe")
    return tmp_path


def changes(folder, command, **options):
    try:
        with no_side_effects(folder, **options):
            subprocess.run(["sh", "-c", command], cwd=folder, check=True)
    except AssertionError as error:
        return [line.strip().removeprefix(f"{folder}/") for line in str(error).splitlines()[1:]]
    return []


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat file link; ls -R", []),
        ("touch empty/.new", ["empty/.new: created"]),
        ("mkdir new", ["new: created"]),
        ("rmdir empty", ["empty: deleted"]),
        ("mv file other", ["file: deleted", "other: created"]),
        ("printf two > file", ["file: content changed"]),
        ("touch file", ["file: touched"]),
        ("chmod 0 file", ["file: was -rw-r--r--, now ----------"]),
        ("ln -sf nowhere link", ["link: pointed to file, now to nowhere"]),
        ("touch 'a\nb'", ["a\\nb: created"]),
    ],
)
def test_names_each_change(folder, command, expected):
    assert changes(folder, command) == expected


def test_sees_new_content_behind_the_same_size_and_time(folder):
    with pytest.raises(AssertionError, match="content changed"), no_side_effects(folder):
        (folder / "file").write_text("two")
        os.utime(folder / "file", (0, 0))


@pytest.mark.parametrize("glob", ["state/gate", "state/gate/", "gate", "*.db", "state/*", "{}/state/gate"])
def test_ignoring_a_path_allows_its_parents_and_nothing_else(folder, glob):
    command = "mkdir -p state/gate; touch state/gate/ledger.db stray"
    assert changes(folder, command, ignore=[glob.format(folder)]) == ["stray: created"]


def test_one_glob_is_not_read_as_its_letters(folder):
    assert changes(folder, "touch a.db stray", ignore="*.db") == ["stray: created"]


def test_an_absent_directory_must_stay_absent(folder):
    with pytest.raises(AssertionError, match="later: created"), no_side_effects(folder, folder / "later"):
        (folder / "later").mkdir()


def test_a_failure_in_the_block_is_not_masked(folder):
    with pytest.raises(KeyError), no_side_effects(folder):
        (folder / "new").touch()
        raise KeyError


def test_watching_nothing_is_a_mistake():
    with pytest.raises(ValueError, match="at least one"), no_side_effects():
        pass
