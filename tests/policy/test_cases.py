import pytest
from support.cases import fits, read_cases


@pytest.mark.parametrize("case", read_cases(), ids=lambda case: case.place)
def test_verdict(working, case):
    decision = working.decide(case.command)
    assert fits(case.label, decision), (case, decision.verdict, [reason[1:3] for reason in decision.reasons])
