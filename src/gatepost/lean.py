"""Cheaper spellings of standard names, for code that every hook process imports.

Importing `typing` and `hashlib` would add about a quarter to a hook's CPU time.
"""

import sys

__all__ = ["NamedTuple", "sha256"]

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hashlib import sha256
    from typing import NamedTuple
else:
    from collections import namedtuple

    try:
        sha256 = __import__("_sha2" if sys.version_info >= (3, 12) else "_sha256").sha256
    except ImportError:
        from hashlib import sha256

    class _BuildsNamedTuple(type):
        def __new__(cls, name, bases, body):
            if not bases:
                return super().__new__(cls, name, bases, body)
            fields = body["__annotations__"]
            defaults = [body.pop(field) for field in fields if field in body]
            built = namedtuple(name, fields, defaults=defaults, module=body["__module__"])
            for key, value in body.items():
                setattr(built, key, value)
            return built

    class NamedTuple(metaclass=_BuildsNamedTuple):
        """`typing.NamedTuple`, for modules that use `from __future__ import annotations`."""
