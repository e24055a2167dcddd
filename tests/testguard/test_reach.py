"""Which edits a test reaches, in a project too large to follow every name."""

from gatepost.testguard.edits import SourceChanges
from gatepost.testguard.model import FileChange

OTHERS = {f"m{n}.py": f"def f{n}(total):\n    return total + rate()\n" for n in range(60)}


def reached(before, after):
    source = SourceChanges([FileChange("fees.py", before, after)], lambda: OTHERS)
    return [edit.name.own for edit in source.reached_by({"unrelated"})]


def test_a_new_function_is_not_reached_because_its_name_is_common():
    assert reached("", "def total():\n    return 12\n") == []


def test_an_old_function_that_much_code_uses_is_taken_as_reached():
    assert reached("def rate():\n    return 10\n", "def rate():\n    return 12\n") == ["rate"]
