"""Each framework is an extra, and a missing one says how to add it."""

from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def needs_extra(extra: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        message = f"{error}. Add it with: pip install 'gatepost[{extra}]'"
        raise ImportError(message, name=error.name) from error
