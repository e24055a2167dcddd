"""How many generated inputs a test tries."""

import os


def samples(count):
    """A quarter of `count`, or all of it under `THOROUGH=1 make test`."""
    return count if os.environ.get("THOROUGH") else count // 4
