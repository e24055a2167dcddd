import pytest
from support.cases import CASES, misjudged, read_cases


@pytest.mark.parametrize("path", sorted(CASES.glob("*.txt")), ids=lambda path: path.name)
def test_verdicts(working, path):
    wrong = list(misjudged(working, read_cases([path])))
    assert not wrong, "\n".join(wrong)
