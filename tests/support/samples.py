"""How many generated inputs a test tries."""

import os

from hypothesis import settings


def samples(count):
    """A quarter of `count`, or all of it under `THOROUGH=1 make test`."""
    return count if os.environ.get("THOROUGH") else count // 4


def seeded(count):
    """The same inputs in every run, so that a change alone can make a test fail."""
    return settings(max_examples=samples(count), derandomize=True, deadline=None, database=None)
