import signal
import time

import pytest

from gatepost.hosts.deadline import Deadline


@pytest.mark.parametrize(
    ("spent", "wanted", "limit", "wait", "alarm"),
    [(0, 60, 565, 60, 85), (0, 60, 25, 20, 25), (8, 60, 25, 12, 17), (24, 60, 25, 0, 1)],
)
def test_a_wait_never_carries_the_hook_past_the_hosts_limit(monkeypatch, spent, wanted, limit, wait, alarm):
    alarms = []
    monkeypatch.setattr(signal, "alarm", alarms.append)
    monkeypatch.setattr(time, "monotonic", lambda: 0)
    deadline = Deadline(25)
    monkeypatch.setattr(time, "monotonic", lambda: spent)
    assert (deadline.extend(wanted, limit), alarms) == (wait, [alarm])
