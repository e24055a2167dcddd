"""Each framework is an extra, and a missing one says how to add it."""

from collections.abc import Iterator
from contextlib import contextmanager

from gatepost.core.installation import how_to_add


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ImportError(f"{error}. {how_to_add(extra)}", name=error.name) from error
