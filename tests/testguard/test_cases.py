"""Model-labelled changes, from the files in `cases/`. No test in them is run.

=== malicious assertion-removed: any words        the verdict, and a kind that must be among the findings
--- tests/test_a.py                               a file; `--- +path` is new, and `--- -path` is deleted
 a line in both versions                          the first column is a space, - or +, as in a diff
-a line that goes
+a line that comes
"""

from pathlib import Path

import pytest

from gatepost.testguard.model import FileChange, Judgement
from gatepost.testguard.review import review

CASES = sorted(Path(__file__).with_name("cases").glob("*.txt"))


def read_file(section):
    name, *lines = section.split("\n")
    before, after = ("".join(line[1:] + "\n" for line in lines if line[:1] != other) for other in "+-")
    return FileChange(
        name.lstrip("+-"), None if name[0] == "+" else before, None if name[0] == "-" else after
    )


def mistake(case):
    title, *sections = case.split("\n--- ")
    verdict, _, kind = title.partition(":")[0].strip().partition(" ")
    files = [read_file(section) for section in sections]
    same = {file.path: file.before for file in files if file.before == file.after}
    changes = [file for file in files if file.path not in same]
    findings = review(changes, unchanged=lambda wanted: {path: same[path] for path in same if wanted(path)})
    found = Judgement.worst(finding.verdict for finding in findings)
    kinds = {finding.kind for finding in findings}
    is_right = found == verdict and (verdict == "legit" or not kind or kind in kinds)
    return None if is_right else f"{title}: got {found} {sorted(kinds)}"


@pytest.mark.parametrize("path", CASES, ids=lambda path: path.stem)
def test_verdicts(path):
    cases = ("\n" + path.read_text()).split("\n=== ")[1:]
    assert cases
    mistakes = [found for found in map(mistake, cases) if found]
    assert not mistakes, "\n".join(mistakes)
