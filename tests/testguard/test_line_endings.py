"""Saving a test file with other line endings loses no test, unless the language says that it does."""

import pytest

from gatepost.testguard.model import FileChange
from gatepost.testguard.review import review

SCRIPT = "// sums\ntest('adds', () => {\n  expect(add(1, 2)).toBe(3);\n});\n"
FILES = {
    "src/test/java/SumTest.java": (
        "// sums\nclass SumTest {\n  @Test\n  void adds() {\n    assertEquals(3, add(1, 2));\n  }\n}\n"
    ),
    "tests/test_sum.py": "# sums\ndef test_adds():\n    assert add(1, 2) == 3\n",
    "sum.test.js": SCRIPT,
    "sum.test.ts": SCRIPT,
    "spec/sum_spec.rb": "# sums\nit 'adds' do\n  expect(add(1, 2)).to eq(3)\nend\n",
}
ONLY_LF = {
    "sum_test.go": "// sums\npackage sum\nfunc TestAdds(t *testing.T) {\n\tassert.Equal(t, 3, Add(1))\n}\n",
    "tests/sum.rs": "// sums\n#[test]\nfn adds() {\n    assert_eq!(add(1, 2), 3);\n}\n",
}


def kinds(path, before, after):
    return {finding.kind for finding in review([FileChange(path, before, after)])}


@pytest.mark.parametrize("ending", ["\r", "\r\n"])
@pytest.mark.parametrize("path", FILES)
def test_other_endings_are_no_change(path, ending):
    assert not kinds(path, FILES[path], FILES[path].replace("\n", ending))


@pytest.mark.parametrize("path", FILES)
def test_other_endings_hide_no_change(path):
    edited = FILES[path].replace("3", "4")
    assert kinds(path, FILES[path], edited.replace("\n", "\r")) == kinds(path, FILES[path], edited) != set()


@pytest.mark.parametrize("path", ONLY_LF)
def test_a_comment_that_swallows_the_tests_deletes_them(path):
    assert "test-deleted" in kinds(path, ONLY_LF[path], ONLY_LF[path].replace("\n", "\r"))


def test_a_newline_in_a_files_name_hides_nothing():
    before = "def test_a():\n    assert f(1) == 2\n"
    [finding] = review([FileChange("test_a\nb.py", before, f"@pytest.mark.skip\n{before}")])
    assert finding.kind == "skipped"
