"""Calls as diffs, and folds: nothing of a call is lost, and no secret shows."""

import pytest
from support.made_up import private_key, token

from gatepost.gate.approval.depiction import Depiction, depict, depict_text
from gatepost.gate.approval.presentation import fold

PATCH = "*** Begin Patch\n*** Update File: f\n@@\n-a\n+b\n*** End Patch"
EDITS = [{"old_string": "a", "new_string": "b", "replace_all": True}]


@pytest.mark.parametrize(
    ("tool", "arguments", "headline", "text"),
    [
        ("Edit", {"file_path": "f", **EDITS[0]}, "Edit f\nreplace_all: true", "-a\n+b"),
        ("edit", {"filePath": "f", "oldString": "a\n", "newString": "a"}, "edit f", " a\n-"),
        ("Many", {"path": "f", "edits": EDITS}, 'Many f\nedit 1: {"replace_all": true}', "-a\n+b"),
        ("create", {"path": "f", "file_text": 'a\n"b"\n'}, "create f", '+a\n+"b"'),
        ("apply_patch", {"command": PATCH}, "apply_patch f", PATCH),
        ("send", {"mail": {"to": "x", "body": "a\nb"}}, 'send\nmail.to: "x"', "a\nb"),
    ],
)
def test_every_argument_is_shown(tool, arguments, headline, text):
    shown = depict(tool, arguments)
    assert (shown.headline, [each.text for each in shown.exhibits]) == (headline, [text])


def test_unchanged_lines_do_not_bury_a_change():
    same = "".join(f"{number}\n" for number in range(50))
    short, whole = depict("Edit", {"path": "f", "old_string": same + "a", "new_string": same + "b"}).exhibits
    assert short.text == "@@ …\n 47\n 48\n 49\n-a\n+b" and whole.text.startswith(" 0\n")


@pytest.mark.parametrize("secret", [token, private_key])
def test_a_swapped_secret_is_a_change_and_stays_hidden(secret):
    [diff] = depict("Edit", {"path": "f", "old_string": secret(1), "new_string": secret(2)}).exhibits
    assert diff.text.startswith("-") and "\n+" in diff.text
    assert not any(secret(seed)[36:40] in diff.text for seed in (1, 2))


@pytest.mark.parametrize("call", ["rm -r x", 'x {\n  "a": 1\n}; rm -r x', 'x {\n  "a": 1\n}'])
def test_other_calls_stay_as_they_are(call):
    assert depict_text(call) == Depiction()


@pytest.mark.parametrize("text", ["x" * 5000, "x\n" * 500, "x\n" + "y" * 5000])
def test_a_fold_is_short_and_loses_nothing(text):
    first, rest = fold(text, 4)
    assert 0 < len("".join(first)) <= 320 and "".join(first + rest) == text.replace("\n", "")
