import time

import pytest

from gatepost.storage.ledger import nesting


@pytest.mark.parametrize(("jump", "is_handed_on"), [(0, True), (3600, False), (-3600, False)])
def test_an_outer_approval_does_not_outlast_a_jump_of_the_clock(ledger, monkeypatch, jump, is_handed_on):
    nesting.open_approved(ledger, "s", "outer", {"effect"})
    later = time.time() + jump
    monkeypatch.setattr(time, "time", lambda: later)
    assert nesting.spend(ledger, "s", "outer", {"effect"}) is is_handed_on
