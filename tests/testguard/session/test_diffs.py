"""The diff in a `test-review` receipt."""

import time

import pytest
from support.guard import TEST, WEAK

from gatepost.testguard.session.diffs import LONGEST, diff_of
from gatepost.testguard.trees.tree import Tree


def diff(before, after):
    def tree(files):
        return Tree(files, lambda paths: {path: files[path] for path in paths})

    return diff_of([*before, *after], tree(before), tree(after))


def test_added_and_deleted_files_and_control_characters():
    assert diff({"old": "a\n"}, {"new": "\x1b[2J"}) == (
        "--- a/old\n+++ /dev/null\n@@ -1,1 +0,0 @@\n-a\n"
        "--- /dev/null\n+++ b/new\n@@ -0,0 +1,1 @@\n+\\x1b[2J\n"
    )


def test_a_key_is_hidden_though_its_header_is_far_from_the_change():
    key = "-----BEGIN PRIVATE KEY-----\n" + "MIIEvQIBADANBg\n" * 20 + "-----END PRIVATE KEY-----\n"
    shown = diff({"t": f"{key}a\n"}, {"t": f"{key}b\n"})
    assert "MIIE" not in shown and "-a\n+b\n" in shown


def test_it_is_bounded_and_says_what_is_left_out():
    files = {f"t{number}": ("x" * 400 + "\n") * 30 for number in range(30)}
    shown = diff({}, {"huge": "x\n" * 20_000, **files})
    assert len(shown) <= LONGEST
    assert all(note in shown for note in ("Too large", "The rest of this file", "Files left out: 27"))


@pytest.mark.slow
def test_a_file_that_is_hard_to_match_does_not_make_the_hook_late():
    old, new = ("".join(f"{n % 120}\n{side}{n}\n" for n in range(4900)) for side in "ab")
    began = time.monotonic()
    assert "-a0" in diff({"t": old}, {"t": new})
    assert time.monotonic() - began < 3


@pytest.mark.slow
def test_the_receipt_holds_the_files_with_findings_and_the_log_leaves_it_out(session):
    session.start()
    session.write(WEAK)
    session.write("unrelated\n", "notes.txt")
    assert session.stop()
    shown = session.home.receipts("test-review")[0]["diff"]
    assert shown.startswith(f"--- a/{TEST}\n") and "unrelated" not in shown
    assert "-    assert total(2, 3) == 6\n+    assert total(2, 3) is not None\n" in shown
    assert "@@" not in session.home.gatepost("log")
